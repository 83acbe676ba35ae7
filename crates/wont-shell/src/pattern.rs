//! The command in `run CMD` and `ran CMD`.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::synonyms::{self, Synonym};
use crate::{Arguments, Flag, Invocation, listed, options, syntax, wildcard_match, wrappers};

/// A program, its leading words and the flags that must be present. `*` matches any text within a word.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommandPattern(Invocation, Option<String>);

impl CommandPattern {
    pub fn parse(text: &str) -> Result<Self, String> {
        let words = shlex::split(text)
            .ok_or_else(|| format!("`{text}` has a quote that is never closed"))?;
        if let Some(operator) = words.iter().find(|word| listed("&& || | ; & > >> <", word)) {
            return Err(format!(
                "`{text}` holds `{operator}`: name one command, and list others beside it; for a whole line write `line CMD` and a `match`"
            ));
        }
        let mut words = words.into_iter().skip_while(|word| syntax::assignment(word).is_some());
        let program = words.next();
        match program.as_ref().map(|program| Invocation::new(program, words)) {
            Some(invocation)
                if !invocation.program.is_empty() && !invocation.program.starts_with('-') =>
            {
                Ok(Self(invocation, program.filter(|program| program.contains('/'))))
            }
            _ => Err("the command must start with a program, as in `git push`".into()),
        }
    }

    /// The program's base name, which may hold a `*`.
    pub fn program(&self) -> &str {
        &self.0.program
    }

    /// The program as it was written, if that was a path.
    pub fn path(&self) -> Option<&str> {
        self.1.as_deref()
    }

    pub fn invocation(&self) -> &Invocation {
        &self.0
    }

    pub fn matches(&self, invocation: &Invocation) -> bool {
        self.matches_as_written(invocation) || invocation.synonyms().iter().any(|it| self.means(it))
    }

    pub fn matches_as_written(&self, invocation: &Invocation) -> bool {
        matches(&self.0, invocation)
    }

    /// A pattern must name the whole act: `git checkout -b` is also `git switch -c`, but `git checkout` is not.
    pub fn means(&self, synonym: &Synonym) -> bool {
        matches(&self.0, &synonym.invocation) && matches(&synonym.act, &self.0)
    }
}

impl From<Invocation> for CommandPattern {
    fn from(invocation: Invocation) -> Self {
        Self(invocation, None)
    }
}

impl fmt::Display for CommandPattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl fmt::Display for Invocation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.program)?;
        self.args.iter().try_for_each(|word| write!(formatter, " {}", quote(word)))
    }
}

/// Quotes a word only where it would otherwise read as several, or as none.
pub(crate) fn quote(word: &str) -> String {
    if word.is_empty()
        || word.contains(|next: char| next.is_whitespace() || "'\"\\;&|<>()`#".contains(next))
    {
        format!("'{}'", word.replace('\'', r"'\''"))
    } else {
        word.into()
    }
}

fn matches(pattern: &Invocation, actual: &Invocation) -> bool {
    if !word_matches(&pattern.program, &actual.program) {
        return false;
    }
    // Each side of `uv run pytest -x` has its own options.
    if let (Some(wanted), Some(given)) = (split_wrapper(pattern), split_wrapper(actual)) {
        return arguments_match(&wanted.0, &given.0) && matches(&wanted.1, &given.1);
    }
    arguments_match(pattern, actual)
}

fn split_wrapper(invocation: &Invocation) -> Option<(Invocation, Invocation)> {
    let wrapped = wrappers::unwrap(invocation)?;
    let (own, inner) = invocation.args.split_at(wrapped.start);
    Some((
        Invocation::new(&invocation.program, own),
        Invocation::new(&wrapped.program, inner.get(1..)?),
    ))
}

fn arguments_match(pattern: &Invocation, actual: &Invocation) -> bool {
    if pattern.args.is_empty() {
        return true;
    }
    let program = actual.program.as_str();
    let (wanted, given) = (pattern.arguments(), actual.arguments());
    let synonyms = synonyms::flag_groups(program, &given);
    let is_present = |wanted: &Flag| {
        let group = synonyms.iter().find(|group| wanted.is(group));
        let mut same = given.flags.iter().filter(|flag| {
            word_matches(wanted.name, flag.name) || group.is_some_and(|g| flag.is(g))
        });
        same.any(|flag| match (wanted.value, flag.value) {
            (None, _) => true,
            (Some(wanted), Some(given)) => word_matches(wanted, given),
            (Some(wanted), None) => follows(&actual.args, flag.name, wanted),
        })
    };
    wanted.flags.iter().all(is_present) && words_match(actual, &wanted, &given)
}

fn words_match(actual: &Invocation, wanted: &Arguments, given: &Arguments) -> bool {
    let program = actual.program.as_str();
    if options::valued(program).is_some() {
        let given_words = canonical(program, &given.words);
        let wanted = canonical(program, &wanted.words);
        return wanted.len() <= given_words.len()
            && wanted.iter().zip(given_words).all(|(a, b)| word_matches(a, b));
    }
    // We cannot tell this program's switches from its options, so a word after a flag may be that flag's value.
    let may_be_value = |position: usize| {
        actual.args[..position]
            .last()
            .is_some_and(|flag| flag.starts_with('-') && flag != "--" && !flag.contains('='))
    };
    let mut rest = given.words.iter().zip(&given.positions);
    wanted.words.iter().all(|wanted| {
        let next =
            rest.find(|(word, position)| word_matches(wanted, word) || !may_be_value(**position));
        next.is_some_and(|(word, _)| word_matches(wanted, word))
    })
}

fn follows(args: &[String], flag: &str, value: &str) -> bool {
    args.windows(2)
        .any(|pair| pair[0].trim_start_matches('-') == flag && word_matches(value, &pair[1]))
}

impl Invocation {
    /// Its positional words in one spelling: `run test` for `npm t`.
    pub fn canonical_words(&self) -> Vec<&str> {
        canonical(&self.program, &self.words())
    }
}

/// One spelling for words that a tool treats alike.
fn canonical<'a>(program: &str, words: &[&'a str]) -> Vec<&'a str> {
    const OWN_COMMANDS: &str = "add audit cache ci config create dedupe dlx exec fetch global import info init install \
        link list ls outdated pack patch pm prune publish rebuild remove run store unlink update upgrade version why \
        workspace workspaces x";
    let Some((first, rest)) = words.split_first() else { return Vec::new() };
    let first = synonyms::subcommand(program, first);
    let is_script = match (program, first, rest) {
        ("cargo", ..) if first.starts_with('+') => return canonical(program, rest),
        ("yarn", "workspace", [_, rest @ ..]) if !rest.is_empty() => {
            return canonical(program, rest);
        }
        ("npm", ..) => listed("test start stop restart", first),
        // `bun test` and `bun build` are Bun's own, whatever the package's scripts say.
        ("bun", "test" | "build", _) => false,
        ("pnpm" | "yarn" | "bun", ..) => !listed(OWN_COMMANDS, first),
        _ => false,
    };
    is_script.then_some("run").into_iter().chain([first]).chain(rest.iter().copied()).collect()
}

fn word_matches(pattern: &str, word: &str) -> bool {
    let is_same_path =
        || pattern.trim_start_matches("./") == word.trim_start_matches("./") && pattern != "./";
    pattern == word || is_same_path() || (pattern.contains('*') && wildcard_match(pattern, word))
}
