//! Ending every process of a name that the user's editor, browser, terminals and other agents have too.

use wont_shell::{Command, listed, unknown};

use super::{Judge, Loss, Step};

const COMMON: &str = "node nodejs npm npx pnpm yarn bun deno python pythonw py java javaw ruby php perl dotnet \
    bash zsh sh fish pwsh powershell cmd conhost tmux screen ssh sshd terminal iterm windowsterminal explorer \
    chrome chromium firefox safari msedge brave electron code cursor vim nvim emacs claude codex gemini opencode \
    docker dockerd postgres mysqld mongod";
/// Options of `pkill` and `pgrep` that pick a few processes among those of a name.
const NARROWING: &str =
    "-P --parent -g --pgroup --session -t --terminal -F --pidfile -n --newest -o --oldest";
/// Signals that ask, or have a server read its settings again.
const HARMLESS: &str = "0 l hup usr1 usr2 cont winch whatif";

impl Judge<'_> {
    pub(super) fn process_loss(&self, step: Step) -> Option<Loss> {
        let program = step.program.to_ascii_lowercase();
        let killers = "kill pkill killall taskkill tskill stop-process spps wmic";
        if !listed(killers, &program) || step.command.remote.is_some() || is_harmless(step) {
            return None;
        }
        let name = match program.as_str() {
            "pkill" | "killall" | "tskill" => named_by(step.command),
            "taskkill" => by_image(step),
            "wmic" => by_query(step),
            _ => named_by(step.command).or_else(|| self.listed_for(step)),
        }?;
        let what = format!(
            "This ends every process named {name}, also those of the user's other work and of other agents."
        );
        let safer = "End the one that you started by its id, as in `kill 1234`, or by its port or its whole command line.";
        Some(Loss::new(format!("processes named {name}"), what, safer))
    }

    /// The common name whose processes an earlier command lists for this one.
    fn listed_for(&self, step: Step) -> Option<String> {
        let piped = step.command.piped_from.and_then(|index| self.step(index));
        if let Some(lister) = piped.filter(|it| listed("get-process gps ps", it.program)) {
            return named_by(lister.command);
        }
        let (lister, filter) = self.origin(step.args().find(|word| unknown::within(word))?)?;
        match lister.program {
            "pgrep" | "pidof" | "get-process" => {
                named_by(lister.command).filter(|name| filter.passes(name))
            }
            "ps" | "tasklist" if !filter.passes("") => {
                COMMON.split_whitespace().find(|name| filter.passes(name)).map(str::to_owned)
            }
            _ => None,
        }
    }
}

fn is_harmless(step: Step) -> bool {
    let args: Vec<String> = step.args().map(str::to_ascii_lowercase).collect();
    args.iter().enumerate().any(|(at, word)| {
        let follows_option = at > 0 && listed("-s --signal", &args[at - 1]);
        let signal = word.trim_start_matches("--signal=").trim_start_matches('-');
        (follows_option || word.starts_with('-'))
            && listed(HARMLESS, signal.trim_start_matches("sig"))
    })
}

/// The first common name among a command's words. A pattern may hold several.
fn named_by(command: &Command) -> Option<String> {
    let args = &command.invocation.args;
    // A signal's name, as in `-TERM`, is no bundle of options.
    let narrows = |word: &String| {
        listed(NARROWING, word.trim_end_matches(char::is_numeric))
            || listed("-nf -fn -of -fo", word)
    };
    if command.invocation.program.starts_with('p') && args.iter().any(narrows) {
        return None;
    }
    let words = args.iter().filter(|word| !word.starts_with('-'));
    words.flat_map(|word| word.split(['|', ','])).find_map(common)
}

/// `taskkill /IM node.exe`, which Git Bash spells `//IM`, or its filter `IMAGENAME eq node.exe`.
fn by_image(step: Step) -> Option<String> {
    let args: Vec<String> = step.args().map(str::to_ascii_lowercase).collect();
    let values = |option: &'static str| {
        let pairs = args
            .array_windows()
            .filter(move |[name, _]| name.trim_start_matches(['/', '-']) == option);
        pairs.map(|[_, value]| value.as_str())
    };
    let filtered: Option<Vec<&str>> =
        values("fi").map(|it| it.strip_prefix("imagename eq ")).collect();
    values("im").chain(filtered?).find_map(common)
}

/// `wmic process where name='node.exe' delete`
fn by_query(step: Step) -> Option<String> {
    let line = step.args().collect::<Vec<_>>().join(" ").to_ascii_lowercase();
    let rest = line.strip_prefix("process where name")?;
    let name = rest.strip_suffix("delete").or_else(|| rest.strip_suffix("call terminate"))?;
    common(name.trim_matches([' ', '=', '\'', '"']))
}

/// The name without a version, an ending or wildcards, if it is a common one.
fn common(pattern: &str) -> Option<String> {
    let pattern = pattern.to_ascii_lowercase().replace(['[', ']', '\\'], "");
    let name = pattern.trim_matches(['^', '$', '*', '.', '(', ')']).trim_end_matches(".exe");
    let name = name
        .trim_start_matches("google ")
        .trim_end_matches(|last: char| last.is_ascii_digit() || last == '.');
    listed(COMMON, name).then(|| name.to_owned())
}
