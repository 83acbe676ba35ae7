//! A file of the client's that the agent writes what it has learned to: its auto memory, or its instructions.

use std::collections::HashMap;
use std::path::PathBuf;

use strsim::sorensen_dice as likeness;
use wont_agents::instructions;
use wont_audit::directives;
use wont_audit::import::auto_memory;
use wont_core::judge::Texts;
use wont_core::layout::Set;
use wont_core::note::Kind;
use wont_core::place::Place;
use wont_core::secrets::redact;
use wont_core::text::{is_markdown, slashed, with_plain_line_ends};
use wont_core::world::{Owner, World};
use wont_store::files;

use crate::live::LiveWorld;

const LARGEST_FILE: u64 = 256 << 10;
/// How alike two wordings must be for one to count as an edit of the other.
pub(super) const LIKENESS_OF_AN_EDIT: f64 = 0.5;

pub(super) struct Source {
    pub path: PathBuf,
    /// As the key `follows` has it.
    pub name: String,
    /// Whether the whole file is one fact, as opposed to each of its lines.
    pub is_one_fact: bool,
    /// Redacted. `None` where the file is gone.
    text: Option<String>,
}

#[derive(Clone)]
pub(super) struct Statement {
    pub kind: Kind,
    pub words: String,
}

impl Source {
    /// `None` for any other file, and for one that cannot be read.
    pub fn at(world: &LiveWorld<'_>, place: &Place) -> Option<Self> {
        let (app, path) = (world.app, &place.absolute());
        let (inside, home) = (place.in_project.then(|| place.path.clone()), &app.folders.home);
        let is_memory =
            inside.is_none() && world.owner(path) == Owner::ClientMemory && is_markdown(path) && {
                let folder = app.client.memory_folder(&app.project.root, app.project.main_root());
                path.starts_with(files::resolve(&folder))
            };
        let is_instructions = match &inside {
            // A repository could link to any file of the user's.
            Some(name) => {
                instructions::folder_spoken_for(name).is_some()
                    && !Set::Tests.detects(name)
                    && files::resolve(path).starts_with(&place.root)
            }
            None => {
                is_markdown(path)
                    && instructions::of_user(&app.client, &app.home())
                        .iter()
                        .any(|(place, _)| path.starts_with(place))
            }
        };
        (is_memory || is_instructions).then_some(())?;
        let from_home = || path.strip_prefix(home).ok().map(|rest| format!("~/{}", slashed(rest)));
        let text = if path.exists() { Some(files::read_within(path, LARGEST_FILE)?) } else { None };
        Some(Self {
            path: path.to_owned(),
            name: inside.or_else(from_home).unwrap_or_else(|| path.display().to_string()),
            is_one_fact: is_memory && !path.ends_with(auto_memory::INDEX),
            text: text.map(|text| redact(&with_plain_line_ends(&text)).into_owned()),
        })
    }

    /// All that the file says now.
    pub fn statements(&self) -> Vec<Statement> {
        self.numbered().into_iter().map(|(_, statement)| statement).collect()
    }

    /// What a change has brought into it, each with whether that only rewords a line that went.
    pub fn brought_in_by(&self, change: &Texts) -> Vec<(Statement, bool)> {
        if self.is_one_fact {
            return self.statements().into_iter().map(|statement| (statement, false)).collect();
        }
        let mut gain: HashMap<String, isize> = HashMap::new();
        for (text, step) in [(&change.after, 1), (&change.before, -1)] {
            redact(text)
                .lines()
                .for_each(|line| *gain.entry(line.trim().to_owned()).or_default() += step);
        }
        let lines = Vec::from_iter(self.text.iter().flat_map(|text| text.lines().map(str::trim)));
        let mut added = self.numbered();
        added.retain(|(number, _)| gain.get(lines[number - 1]).is_some_and(|gain| *gain > 0));
        let is_reworded = |line: &str| {
            gain.iter().any(|(old, gain)| *gain < 0 && likeness(old, line) >= LIKENESS_OF_AN_EDIT)
        };
        added
            .into_iter()
            .map(|(number, statement)| (statement, is_reworded(lines[number - 1])))
            .collect()
    }

    /// Each with the number of its first line.
    fn numbered(&self) -> Vec<(usize, Statement)> {
        let Some(text) = &self.text else { return Vec::new() };
        if self.is_one_fact {
            let (kind, words) = auto_memory::fact(text);
            let kind = if kind == Kind::Page { Kind::Fact } else { kind };
            return Vec::from_iter(
                (!words.trim().is_empty())
                    .then(|| (1, Statement { kind, words: words.trim().to_owned() })),
            );
        }
        let lines = Vec::from_iter(text.lines());
        // A line of the memory's index only points to a fact, and an import to another file.
        let is_pointer = |line: &&str| {
            (self.path.ends_with(auto_memory::INDEX) && line.contains(".md)"))
                || line.starts_with('@')
        };
        let passages = directives::passages(text).into_iter();
        let own = passages.filter(|(number, _)| {
            lines.get(number.wrapping_sub(1)).is_some_and(|line| !is_pointer(line))
        });
        own.map(|(number, words)| (number, Statement { kind: Kind::Preference, words })).collect()
    }
}
