//! Other ways to write a command, so that a rule names the act and not one spelling of it.

mod table;

use std::cell::LazyCell;

use self::table::{COMMANDS, FLAGS, Row, SUBCOMMANDS};
use crate::{Arguments, Flag, Invocation, listed, wildcard_match, wrappers};

/// No group of flags has more members.
const MOST_IN_A_GROUP: usize = 3;

/// A command in other words.
#[derive(Clone, Debug)]
pub struct Synonym {
    pub invocation: Invocation,
    /// The words that make it this act, as in `git checkout -b`.
    pub act: Invocation,
    /// What the call had in their place, as in `git switch`, in each way that someone who prefers it may name it.
    pub other_names: Vec<String>,
}

impl Invocation {
    pub fn synonyms(&self) -> Vec<Synonym> {
        let is_for_program = |row: &&Row| {
            // No row begins with a wildcard, so most are ruled out by one letter.
            row.given.as_bytes().first() == self.program.as_bytes().first()
                && wildcard_match(row.given.split(' ').next().unwrap_or_default(), &self.program)
        };
        let (rows, arguments) =
            (COMMANDS.iter().filter(is_for_program), LazyCell::new(|| self.arguments()));
        let mut all: Vec<Synonym> =
            rows.filter_map(|row| row.apply(self, &arguments)).flatten().collect();
        all.retain(|synonym| synonym.invocation != *self);
        all
    }

    /// Whether it succeeds without doing its work, as with `--dry-run` or `--help`.
    pub fn is_rehearsal(&self) -> bool {
        const FLAGS: &str =
            "--help --dry-run --dry-run=client --dry-run=server --no-run --collect-only";
        let has_flag = |invocation: &Self| invocation.args.iter().any(|arg| listed(FLAGS, arg));
        has_flag(self) || self.args == ["--version"] || self.respellings().iter().any(has_flag)
    }

    /// The same command with each of its subcommand's and its flags' other names.
    pub fn respellings(&self) -> Vec<Self> {
        let arguments = self.arguments();
        let groups = flag_groups(&self.program, &arguments);
        // The flags of a command that it wraps are that command's.
        let own = wrappers::unwrap(self).map_or(self.args.len(), |wrapped| wrapped.start);
        let mut all = Vec::new();
        for nth in 0..MOST_IN_A_GROUP {
            let respelt = |(position, argument): (usize, &String)| {
                let from = |position| arguments.flags.partition_point(|it| it.position < position);
                let flags = if position < own {
                    &arguments.flags[from(position)..from(position + 1)]
                } else {
                    &[]
                };
                if arguments.positions.first() == Some(&position) {
                    vec![subcommand(&self.program, argument).to_owned()]
                } else if flags.iter().any(|flag| groups.iter().any(|group| flag.is(group))) {
                    flags.iter().flat_map(|flag| respell(flag, argument, groups, nth)).collect()
                } else {
                    vec![argument.clone()]
                }
            };
            let other = Self::new(&self.program, self.args.iter().enumerate().flat_map(respelt));
            if other != *self && !all.contains(&other) {
                all.push(other);
            }
        }
        all
    }
}

pub(crate) fn flag_groups(program: &str, arguments: &Arguments) -> &'static [&'static str] {
    let leads = |words: &str| {
        words
            .split(' ')
            .enumerate()
            .all(|(at, it)| it.split('|').any(|it| arguments.word(at) == it))
    };
    let mut rows = FLAGS.iter().filter(|(programs, ..)| listed(programs, program));
    rows.find(|(_, words, _)| *words == "*" || leads(words)).map_or(&[], |(.., groups)| groups)
}

/// The full name of a subcommand.
pub(crate) fn subcommand<'a>(program: &str, word: &'a str) -> &'a str {
    let mut rows = SUBCOMMANDS.iter().filter(|(programs, ..)| listed(programs, program));
    rows.find(|(.., others)| listed(others, word)).map_or(word, |(_, name, _)| name)
}

/// One flag of an argument under its group's nth name, with any value that the argument holds.
fn respell(flag: &Flag, argument: &str, groups: &[&str], nth: usize) -> Vec<String> {
    let names = groups.iter().find(|group| flag.is(group));
    let name = names.and_then(|names| names.split(' ').take(nth + 1).last());
    let name = name.map_or_else(|| format!("-{}", flag.name), str::to_owned);
    match flag.value.filter(|value| argument.ends_with(value) && !argument.ends_with(flag.name)) {
        Some(value) if argument.ends_with(&format!("{}={value}", flag.name)) => {
            vec![format!("{name}={value}")]
        }
        Some(value) => vec![name, value.to_owned()],
        None => vec![name],
    }
}

impl Row {
    fn apply(&self, invocation: &Invocation, arguments: &Arguments) -> Option<Vec<Synonym>> {
        let has = |pattern: &str| invocation.args.iter().any(|arg| wildcard_match(pattern, arg));
        let (mut leading, mut value, mut flags) = (Vec::new(), "", String::new());
        for token in self.given.split(' ').skip(1) {
            let word = arguments.word(leading.len());
            let holds = match token {
                "$" => {
                    value = if flags.is_empty() { word } else { arguments.value(&flags)? };
                    !value.is_empty()
                }
                _ if token.starts_with('-') => {
                    flags = token.replace('|', " ");
                    arguments.has(&flags)
                }
                _ if token.contains(['*', '=']) => has(token),
                _ => {
                    leading.push(token);
                    word.rsplit('/').next() == Some(token)
                }
            };
            holds.then_some(())?;
        }
        if self.unless.split_whitespace().any(has) {
            return None;
        }
        let taken = &arguments.positions[..leading.len()];
        let rest = || {
            let args = invocation.args.iter().enumerate();
            args.filter(|(at, _)| !taken.contains(at)).map(|(_, arg)| arg.as_str())
        };
        let own: Vec<&str> =
            std::iter::once(&*invocation.program).chain(leading.first().copied()).collect();
        let synonym = |means: &&str| {
            let (program, tokens) = means.split_once(' ').unwrap_or((means, ""));
            let fixed = tokens.split(' ').filter(|token| !matches!(*token, "$" | "..."));
            let filled = tokens.split(' ').flat_map(|token| match token {
                "$" => vec![value],
                "..." => rest().collect(),
                word => vec![word],
            });
            let theirs: Vec<&str> = std::iter::once(program).chain(fixed.clone()).take(2).collect();
            let script = own.last().filter(|last| last.contains('.')).copied();
            let unversioned =
                own[0].split_once('.').map(|(name, _)| name).filter(|name| name.ends_with('3'));
            let mut other_names =
                Vec::from_iter(script.into_iter().chain(unversioned).map(str::to_owned));
            other_names.retain(|name| !theirs.contains(&name.as_str()));
            other_names.extend(
                (!own.ends_with(&theirs) && !theirs.ends_with(&own)).then(|| own.join(" ")),
            );
            Synonym {
                invocation: Invocation::new(program, filled),
                act: Invocation::new(program, fixed),
                other_names,
            }
        };
        Some(self.means.iter().map(synonym).collect())
    }
}
