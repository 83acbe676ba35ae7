//! `loses-work`: judges what a command line would destroy, not how it is spelt.
//!
//! Files and git are asked what is really at stake. Where that cannot be seen, as on a server or in a database, a
//! command is judged by its reach.

mod advice;
mod catalog;
mod claims;
mod code;
mod copies;
mod database_clients;
mod databases;
mod disposable;
mod edits;
mod files;
mod find;
mod git;
mod http;
mod inferred;
mod machine;
mod outside;
mod processes;
mod push;
mod refs;
mod saved;
mod scratch;
mod scripts;
mod selection;
mod sql;
mod status;
mod tools;
mod unsaved;
mod warnings;
mod work;
mod worktrees;

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use wont_core::machine::Machine;
use wont_core::secrets::redact;
use wont_core::session::Origin;
use wont_shell::{Command, FileKind, Script, listed, unknown};

pub(crate) use self::claims::claims;
pub use self::claims::{NoPast, Past};
pub(crate) use self::code::self_contained_program;
pub use self::disposable::{
    can_be_made_again, is_build_product, is_cache, is_checkout_litter, is_generated, is_leftover,
    is_lock_file, is_output, is_source, is_web_file,
};
pub(crate) use self::edits::edits_as_script;
pub(crate) use self::inferred::{inferred_changes, may_infer};
use self::saved::Saves;
pub(crate) use self::warnings::warnings;
pub(crate) use self::work::files_in;

/// How many names a message spells out.
const SHOWN: usize = 4;
/// How many of the commands before one are searched for what bears on it.
const LOOK_BACK: usize = 256;
/// With more questions for git, the client would give up on the hook and run the line unchecked.
const MAX_QUESTIONS: usize = 1_000;
/// How many programs and scripts deep one that starts another is followed.
const MAX_DEPTH: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loss {
    /// Nobody means this, so it is refused rather than asked about.
    pub disaster: bool,
    /// False where it depends on what could not be seen, as on the state of files in a replay.
    pub certain: bool,
    /// Index of the command that causes it, unless that is the line as a whole.
    pub command: Option<usize>,
    /// A stable name for what is hit, under which a yes can be remembered.
    pub target: String,
    /// Digests of what the target holds, or of what is done to it. A yes covers only these.
    pub stakes: Vec<u64>,
    /// A sentence on what would be lost.
    pub what: String,
    /// A sentence on a safer way.
    pub safer: String,
}

/// What a command line would destroy.
pub fn judge(script: &Script, machine: &dyn Machine, past: &dyn Past) -> Vec<Loss> {
    let answers = Answers::default();
    let judge = Judge::new(script, machine, past, &answers);
    let mut losses = judge.losses();
    if judge.is_exhausted() {
        let what = "This line has too many destructive commands to check.";
        losses.push(Loss::new("the whole line", what, "Run them a few hundred at a time."));
    }
    losses.sort_by_key(|loss| (!loss.certain, !loss.disaster));
    let mut seen = HashSet::new();
    losses.retain(|loss| seen.insert((loss.target.clone(), loss.stakes.clone())));
    losses
}

struct Judge<'a> {
    script: &'a Script,
    machine: &'a dyn Machine,
    past: &'a dyn Past,
    answers: &'a Answers,
    saves: OnceCell<Saves>,
    author: Author,
    /// How many programs and scripts deep this script was found.
    depth: usize,
}

/// What git has printed, by folder and arguments.
type Answers = RefCell<HashMap<(PathBuf, String), Option<String>>>;

/// Where a script's text comes from, which tells which of its files are its own business.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Author {
    Line,
    /// A file that the agent made. Each run overwrites what the last one wrote.
    Agent,
    /// The project knows which of its files can be made again.
    Project,
}

/// One command of the script.
#[derive(Clone, Copy)]
struct Step<'a> {
    index: usize,
    command: &'a Command,
    /// Without a version: `python` for `python3.12`.
    program: &'a str,
}

impl<'a> Judge<'a> {
    fn new(
        script: &'a Script,
        machine: &'a dyn Machine,
        past: &'a dyn Past,
        answers: &'a Answers,
    ) -> Self {
        Self {
            script,
            machine,
            past,
            answers,
            saves: OnceCell::new(),
            author: Author::Line,
            depth: 0,
        }
    }

    /// The losses of a script that one of this script's commands starts.
    fn inner_losses(&self, script: &Script, author: Author) -> Vec<Loss> {
        let (author, depth) = (author.max(self.author), self.depth + 1);
        Judge { author, depth, ..Judge::new(script, self.machine, self.past, self.answers) }
            .losses()
    }

    fn losses(&self) -> Vec<Loss> {
        let mut losses = Vec::from_iter(self.script.forks_endlessly.then(machine::fork_bomb));
        losses.extend(self.file_losses());
        let steps = self.steps().filter(|step| !step.command.is_wrapper);
        for step in steps.take_while(|_| !self.is_exhausted()) {
            let named = match step.program {
                _ if step.only_shows() => None,
                "git" => self.git_loss(step),
                _ => self
                    .machine_loss(step)
                    .or_else(|| self.temp_folder_loss(step))
                    .or_else(|| self.reversed_diff_loss(step))
                    .or_else(|| self.database_loss(step))
                    .or_else(|| self.tool_loss(step))
                    .or_else(|| self.http_loss(step))
                    .or_else(|| self.process_loss(step))
                    .or_else(|| self.planned_loss(step)),
            };
            let found = match named {
                Some(loss) => vec![loss],
                None if self.depth < MAX_DEPTH => {
                    [self.code_losses(step), self.script_losses(step)].concat()
                }
                None => Vec::new(),
            };
            for mut loss in found {
                for chooser in self.earlier(step.index).filter(Step::chooses_place) {
                    loss = loss.at_stake(&chooser.command.text);
                }
                losses.push(loss.by(Some(step.index)));
            }
        }
        losses
    }

    /// What git prints. A loop may ask the same many times.
    fn git(&self, folder: &Path, args: &[&str]) -> Option<String> {
        let mut answers = self.answers.borrow_mut();
        let answer = answers.entry((folder.into(), args.join("\0")));
        answer.or_insert_with(|| self.machine.git(folder, args)).clone()
    }

    /// Whether a folder lies in a repository on this machine on which git will not answer, as in another owner's.
    fn git_refuses(&self, folder: &Path) -> bool {
        let root = self.machine.worktree(folder).filter(|root| self.machine.kind(root).is_some());
        root.is_some_and(|root| self.git(&root, &["status", "--porcelain", "-uno"]).is_none())
    }

    /// Whether nothing is lost with a path, because it holds just what the agent put there.
    fn is_own(&self, path: &Path) -> bool {
        match self.past.origin(path) {
            Some(Origin::Output) => true,
            // Anyone may have added to a folder since.
            Some(Origin::Agent | Origin::Copy { .. }) => {
                self.machine.kind(path) != Some(FileKind::Folder)
            }
            Some(Origin::Moved) | None => false,
        }
    }

    fn is_exhausted(&self) -> bool {
        self.answers.borrow().len() > MAX_QUESTIONS
            && self.machine.kind(self.machine.root()).is_some()
    }

    /// The text that a file would hold when a command starts.
    fn text_of(&self, step: Step, file: &Path) -> Option<String> {
        match self.saves().is_written_before(step.index, file) {
            true => self.script.text_before(step.index, file, self.machine),
            false => self.machine.read(file),
        }
    }

    /// The commands before the one at `index`, the nearest first.
    fn earlier(&self, index: usize) -> impl Iterator<Item = Step<'a>> {
        (0..index).rev().take(LOOK_BACK).filter_map(|index| self.step(index))
    }

    fn steps(&self) -> impl Iterator<Item = Step<'a>> + use<'a> {
        self.script.commands.iter().enumerate().map(|(index, command)| Step::new(index, command))
    }

    fn step(&self, index: usize) -> Option<Step<'a>> {
        self.script.commands.get(index).map(|command| Step::new(index, command))
    }

    /// A path as the user would name it: from the project, or from home.
    fn name(&self, path: &Path) -> String {
        let from_home = || Some(Path::new("~").join(path.strip_prefix(self.machine.home()?).ok()?));
        let inside =
            path.strip_prefix(self.machine.root()).ok().filter(|rest| !rest.as_os_str().is_empty());
        let short = inside.map(Path::to_owned).or_else(from_home).unwrap_or_else(|| path.into());
        unknown::display(&short.to_string_lossy())
    }
}

impl<'a> Step<'a> {
    fn new(index: usize, command: &'a Command) -> Self {
        let name = command.invocation.program.as_str();
        let bare = name.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.');
        Self {
            index,
            command,
            program: if matches!(bare, "python" | "php" | "ruby" | "perl") { bare } else { name },
        }
    }

    fn args(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.command.invocation.args.iter().map(String::as_str)
    }

    /// Whether it is a dry run or a call for help. A name after `--`, or an option's value, asks for neither.
    fn only_shows(&self) -> bool {
        const REHEARSALS: &str = "--dry-run --dryrun --pretend --what-if --preview-only";
        /// Here `-h` means something else.
        const WITHOUT_SHORT_HELP: &str =
            "shutdown halt poweroff reboot rsync chown chgrp chmod tar zip cp ln";
        let options = || self.args().take_while(|word| *word != "--");
        if self.args().last() == Some("-h") && options().last() == Some("-h") {
            return !listed(WITHOUT_SHORT_HELP, self.program);
        }
        let may_show = |word: &str| {
            let flag = word.split('=').next().unwrap_or(word);
            listed(REHEARSALS, flag) || flag == "--help"
        };
        if !options().any(may_show) {
            return options().any(|word| word == "-help");
        }
        let arguments = self.command.invocation.arguments();
        let is_on = |value: &str| !listed("none false 0 no", &value.to_ascii_lowercase());
        arguments.has("--help")
            || (arguments.has(REHEARSALS)
                && arguments.values(REHEARSALS).all(is_on)
                && !arguments.has("--no-dry-run"))
    }

    /// The same for a script, which does so only if its text has a word of it.
    fn only_shows_in(&self, script: &str) -> bool {
        const HELP: &str = "help usage argparse optparse getopt click typer commander yargs";
        if !self.only_shows() {
            return false;
        }
        let wants_help = self.args().any(|word| listed("-h -help --help", word));
        let (words, script) = (
            if wants_help { HELP } else { "dry pretend what-if preview \"$@\"" },
            script.to_lowercase(),
        );
        words.split(' ').any(|word| script.contains(word))
    }

    /// Whether it says which cluster, workspace or settings the commands after it reach.
    fn chooses_place(&self) -> bool {
        listed("source . kubectx kubens", self.program)
            || self.args().take(3).any(|word| listed("workspace use-context set-context", word))
            || (self.program != "git" && self.args().take(2).any(|word| listed("select use", word)))
    }

    /// What a yes covers. Options, variables and the folder say which server is meant, so they count too.
    fn target(&self) -> String {
        let Command { variables, cwd, .. } = self.command;
        let mut parts = vec![cwd.to_string_lossy().into_owned()];
        parts.extend(variables.iter().map(|(name, value)| format!("{name}={value}")));
        parts.push(self.program.into());
        parts.extend(self.args().filter(|word| !word.contains([' ', '\n'])).map(String::from));
        format!("{} {}", self.summary(), fingerprint(&redact(&parts.join(" "))))
    }

    /// The command without its options and statements, which may hold passwords.
    fn summary(&self) -> String {
        let words =
            self.args().filter(|word| !word.starts_with('-') && !word.contains([' ', '\n', '=']));
        let words = words.map(|word| {
            word.rsplit_once('@').filter(|_| word.contains("://")).map_or(word, |(_, host)| host)
        });
        let place = self.command.remote.iter().flat_map(|place| ["on", place]);
        unknown::display(
            &[self.program]
                .into_iter()
                .chain(words.take(8))
                .chain(place)
                .collect::<Vec<_>>()
                .join(" "),
        )
    }
}

impl Loss {
    fn new(target: impl Into<String>, what: impl Into<String>, safer: &str) -> Self {
        Self {
            disaster: false,
            certain: true,
            command: None,
            target: target.into(),
            stakes: Vec::new(),
            what: what.into(),
            safer: safer.into(),
        }
    }

    fn at_stake(mut self, what: &str) -> Self {
        self.stakes.push(xxhash_rust::xxh3::xxh3_64(what.as_bytes()));
        self
    }

    fn disaster(self) -> Self {
        Self { disaster: true, ..self }
    }

    fn by(self, command: Option<usize>) -> Self {
        Self { command, ..self }
    }

    fn uncertain(self) -> Self {
        Self { certain: false, ..self }
    }
}

/// A target of several names. Those that are not shown tell it from another all the same.
fn target_of(names: &[String]) -> String {
    match names.len() > SHOWN {
        true => format!("{} {}", enumerate(names), fingerprint(&names.join("\n"))),
        false => enumerate(names),
    }
}

fn fingerprint(text: &str) -> String {
    format!("#{:08x}", xxhash_rust::xxh3::xxh3_64(text.as_bytes()) >> 32)
}

/// The first few names, and how many more there are.
fn enumerate(names: &[String]) -> String {
    match names.split_at_checked(SHOWN) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{} and {} more", first.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}
