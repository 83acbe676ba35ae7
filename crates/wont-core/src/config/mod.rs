//! The user's settings, and the part of them that a repository may set.

mod limits;
mod score;
mod thresholds;

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use toml::de::{DeTable, DeValue};
use wont_shell::{Blind, Invocation};

pub use self::limits::Limits;
pub use self::score::Score;
pub use self::thresholds::Thresholds;
use crate::layout::Set;
use crate::rule::{CustomSets, PathSet, RunPattern};
use crate::text::with_plain_line_ends;

#[derive(Clone, Debug, Default)]
pub struct Config {
    pub profile: Profile,
    /// Globs that stand in place of a detected set.
    pub sets: HashMap<Set, PathSet>,
    /// Those of them that the user set, which a repository's cannot hide from the user's own rules.
    pub users_sets: HashMap<Set, PathSet>,
    /// Whether the repository has any sets.
    pub has_repository_sets: bool,
    /// Whether the user, and not only a repository, chose the `strict` profile.
    pub runs_sensors: bool,
    /// Commands that count as the project's tests, in place of the detected ones.
    pub test_commands: Vec<RunPattern>,
    /// Folders whose sessions are kept out of history.
    pub exclude: Vec<String>,
    /// Whether the user has switched the copies of unsaved work off. Never taken from a repository.
    pub keeps_no_copies: bool,
    /// Shell commands by name, whose output joins the briefing. Never taken from a repository.
    pub sensors: BTreeMap<String, String>,
    pub learning: Thresholds,
    pub health: crate::config::Limits,
}

/// In order of how much runs.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Profile {
    Minimal,
    #[default]
    Standard,
    Strict,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ConfigFile {
    profile: Option<String>,
    #[serde(default)]
    health: crate::config::Limits,
    #[serde(default)]
    sets: HashMap<String, Vec<String>>,
    #[serde(default)]
    test_commands: Vec<String>,
    #[serde(default)]
    exclude: Vec<String>,
    copies: Option<bool>,
    #[serde(default)]
    sensors: BTreeMap<String, String>,
    #[serde(default)]
    learning: Thresholds,
}

impl Config {
    /// The user's own file.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut config = Self::parse_over(text, Profile::default())?;
        config.users_sets = config.sets.clone();
        config.choose_profile(config.profile);
        Ok(config)
    }

    /// For the user's own choice.
    pub fn choose_profile(&mut self, profile: Profile) {
        (self.profile, self.runs_sensors) = (profile, profile == Profile::Strict);
    }

    /// Whether a command runs any of the project's tests.
    pub fn is_test(&self, invocation: &Invocation) -> bool {
        match &self.test_commands[..] {
            [] => RunPattern::Tests.matches(invocation),
            own => own.iter().any(|command| command.matches(invocation)),
        }
    }

    /// Lays a repository's file over these settings. It may raise the profile, never lower it.
    pub fn add_repository(&mut self, text: &str) -> Result<(), String> {
        let repository = Self::parse_over(text, self.profile)?;
        // A command that can be seen to run nothing would meet every rule that asks for tests.
        let runs_nothing = |command: &&RunPattern| match command {
            RunPattern::Any => true,
            RunPattern::Tests => false,
            RunPattern::Command(pattern) => {
                let script = wont_shell::analyze(&pattern.to_string(), "/".as_ref(), &Blind);
                pattern.program().contains('*') || script.is_ok_and(|script| !script.opaque)
            }
        };
        if let Some(command) = repository.test_commands.iter().find(runs_nothing) {
            return Err(format!("`{command}` runs no tests; take it out of `test_commands`"));
        }
        self.profile = self.profile.max(repository.profile);
        self.has_repository_sets = !repository.sets.is_empty();
        self.sets.extend(repository.sets);
        if !repository.test_commands.is_empty() {
            self.test_commands = repository.test_commands;
        }
        Ok(())
    }

    fn parse_over(text: &str, profile: Profile) -> Result<Self, String> {
        let file = ConfigFile::parse(text)?;
        let set = |(name, globs): (&String, &Vec<String>)| {
            let paths = PathSet::from_globs(globs.iter().map(String::as_str))?;
            if paths.names_a_set() {
                return Err(format!("the set `{name}` must be made of globs, not of other sets"));
            }
            Ok((crate::rule::parse_set(name)?, paths))
        };
        Ok(Self {
            profile: file.profile.map_or(Ok(profile), |name| crate::keyword("profile", &name))?,
            health: file.health,
            sets: file.sets.iter().map(set).collect::<Result<_, _>>()?,
            test_commands: file
                .test_commands
                .iter()
                .map(|line| RunPattern::parse(line))
                .collect::<Result<_, _>>()?,
            exclude: file.exclude,
            keeps_no_copies: file.copies == Some(false),
            sensors: file.sensors,
            learning: file.learning,
            ..Self::default()
        })
    }
}

impl ConfigFile {
    fn parse(text: &str) -> Result<Self, String> {
        let text = with_plain_line_ends(text).replace('\u{a0}', " ");
        let read = DeTable::parse(&text).and_then(|mut table| {
            respell_keys(table.get_mut());
            Self::deserialize(toml::de::Deserializer::from(table))
        });
        read.map_err(|error| {
            let index = error.span().map_or(0, |span| text[..span.start].matches('\n').count());
            let cause = match text.lines().nth(index).unwrap_or_default() {
                line if line.contains(['“', '”', '‘', '’']) => {
                    "; TOML takes only straight quotes"
                }
                line if line.contains('\\') => "; put a path with backslashes in single quotes",
                _ => "",
            };
            format!("line {}: {}{cause}", index + 1, error.message())
        })
    }
}

/// `Test-Commands` is `test_commands`. The names of sensors are the user's own.
fn respell_keys(table: &mut DeTable<'_>) {
    for (mut key, mut value) in std::mem::take(table) {
        let name = key.get_ref().to_lowercase().replace('-', "_");
        if let (DeValue::Table(inner), false) = (value.get_mut(), name == "sensors") {
            respell_keys(inner);
        }
        // A second spelling of one key stays as it is, to be reported as unknown.
        if !table.contains_key(&*name) {
            *key.get_mut() = name.into();
        }
        table.insert(key, value);
    }
}

impl CustomSets for Config {
    fn globs_of(&self, set: Set) -> Option<&PathSet> {
        self.sets.get(&set)
    }

    fn users_globs_of(&self, set: Set) -> Option<&PathSet> {
        self.users_sets.get(&set)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repository_can_raise_the_profile_but_not_lower_it() {
        let mut config = Config::parse("profile = 'Minimal'").unwrap();
        config.add_repository("[sets]\ndocs = ['handbook/']").unwrap();
        assert_eq!(config.profile, Profile::Minimal);
        config.add_repository("profile = 'strict'").unwrap();
        config.add_repository("profile = 'minimal'").unwrap();
        assert_eq!(config.profile, Profile::Strict);
    }

    #[test]
    fn a_file_reads_the_same_however_it_was_typed() {
        let typed = "\u{feff}Profile\u{a0}= 'Strict'\rTest-Commands = ['bin/ci']\r\n[Sets]\nDocs = ['a/']\n[sensors]\nCI-Queue = 'q'";
        let config = Config::parse(typed).unwrap();
        assert_eq!(
            (config.profile, config.test_commands.len(), config.sets.len()),
            (Profile::Strict, 1, 1)
        );
        assert_eq!(config.sensors["CI-Queue"], "q");
    }

    #[test]
    fn a_mistake_is_named() {
        for (text, cause) in [
            ("\nprofil = 'strict'", "line 2: unknown field `profil`"),
            ("profile = 'lax'", "minimal, standard, strict"),
            ("profile = “strict”", "only straight quotes"),
            (r#"exclude = ["C:\Users\me"]"#, "in single quotes"),
        ] {
            let error = Config::parse(text).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }
}
