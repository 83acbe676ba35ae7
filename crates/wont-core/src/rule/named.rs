//! The commands that a note names. "Use `make test`, not `pytest`" must not forbid the task that runs pytest.

use serde::{Deserialize, Serialize};
use wont_shell::Command;

use crate::spec::RuleSpec;
use crate::tasks::Task;

/// A note says what to do at its start.
const BYTES_READ: usize = 2000;

/// Texts as their words, each between blanks.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Named {
    /// The note's text and its `keeps`.
    offered: String,
    /// Its `breaks`.
    forbidden: String,
}

impl Named {
    pub(super) fn new(text: &str, spec: &RuleSpec) -> Self {
        let start = &text[..text.floor_char_boundary(BYTES_READ)];
        let all =
            |examples: &[String]| examples.iter().map(|it| words(it)).collect::<Vec<_>>().join(";");
        Self {
            offered: format!("{};{}", words(start), all(&spec.keeps)),
            forbidden: all(&spec.breaks),
        }
    }

    pub fn spares_spelling(&self, name: &str) -> bool {
        self.spares(&[words(name)])
    }

    pub fn spares_task(&self, task: &Command) -> bool {
        let program = &task.invocation.program;
        let Some(Task { names, .. }) = Task::of(&task.invocation) else {
            return self.spares(&[words(program)]);
        };
        let is_node = wont_shell::toolchains::is_node_package_manager(program);
        let runners =
            if is_node { vec!["npm", "pnpm", "yarn", "bun"] } else { vec![program.as_str()] };
        let is_named = |name: &&str| {
            let calls = runners.iter().map(|runner| format!("{runner} {name}"));
            let prose = ["script", "task", "target", "recipe"].map(|noun| format!("{name} {noun}"));
            self.spares(&Vec::from_iter(calls.chain(prose).map(|it| words(&it))))
        };
        // As in "use make", and "go through the Makefile".
        let ways = ["use", "through", "via"].iter().flat_map(|verb| {
            [
                format!("{verb} {program} not"),
                format!("{verb} {program} instead"),
                format!("{verb} {program} ;"),
                format!("{verb} the {program}file"),
            ]
        });
        let offers_all = || {
            ways.clone().any(|way| self.offered.contains(&format!(" {way}")))
                && !self.forbidden.contains(&words(program))
        };
        if names.is_empty() {
            self.spares(&[words(program)])
        } else {
            names.iter().any(is_named) || (!is_node && offers_all())
        }
    }

    fn spares(&self, spellings: &[String]) -> bool {
        let names = |text: &str| spellings.iter().any(|spelling| text.contains(spelling));
        names(&self.offered) && !names(&self.forbidden)
    }
}

/// Without `run`, and with a path cut to its last name, since a task is written with these and without.
fn words(text: &str) -> String {
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || "-_.:/".contains(c);
    let names = text
        .split(|c| !is_in_word(c))
        .filter_map(|word| word.trim_end_matches(['.', ':']).rsplit('/').next());
    let words = names.filter(|word| !word.is_empty() && *word != "run");
    words.fold(" ".to_owned(), |text, word| text + &word.to_ascii_lowercase() + " ")
}
