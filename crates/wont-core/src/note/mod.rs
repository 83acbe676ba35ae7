//! A note: one Markdown file, with optional YAML front matter.

mod citation;
mod compose;
mod forbids;
mod front;
mod links;
mod misread;
mod revisit;
pub mod similar;
mod slug;
mod summary;
#[cfg(test)]
mod tests;
mod unknown_keys;
mod until;
mod values;
mod words;

use std::borrow::Cow;
use std::path::PathBuf;

use jiff::civil::{Date, DateTime};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

pub use self::citation::Citation;
pub use self::compose::NoteText;
pub use self::links::links;
pub use self::revisit::{Revisit, RevisitCondition};
pub use self::slug::slug;
pub use self::words::Words;
use crate::config::Profile;
use crate::rule::{Check, Fault, Rule};
use crate::spec::{Action, RuleSpec};

pub const SIZE_LIMIT: usize = 1 << 20;
/// Keys that name another note.
const LINKING_KEYS: [&str; 3] = ["supersedes", "superseded-by", "corrects"];

/// A note that parsed, with its rule compiled.
#[derive(Clone, Debug, Default)]
pub struct Note {
    pub kind: Kind,
    pub status: Status,
    pub author: Author,
    pub role: Option<Role>,
    pub due: Option<Date>,
    /// The last moment at which it holds.
    pub until: Option<DateTime>,
    /// The client's own file that says the same, and that this note is kept in step with.
    pub follows: Option<String>,
    pub priority: Option<String>,
    pub cites: Vec<String>,
    pub supersedes: Vec<String>,
    /// The notes that it names, by `[[link]]` or by a key.
    pub links: Vec<String>,
    pub decision: DecisionKeys,
    /// The key `stage`.
    pub stage: Option<Stage>,
    pub spec: RuleSpec,
    pub rule: Option<Box<Rule>>,
    /// The keys that the evaluator has no use for, in lower case.
    pub other: serde_json::Map<String, serde_json::Value>,
    /// All that follows the front matter.
    pub body: String,
    /// What the agent is told: the first paragraph, on one line.
    pub summary: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct NoteError {
    pub line: usize,
    pub message: String,
}

impl Note {
    /// Does not try the rule on its examples, which `wont_guards::validate` does for a note that is new or changed.
    pub fn parse(text: &str) -> Result<Self, NoteError> {
        Self::parse_with(text, |_, _| Ok(()))
    }

    pub fn parse_with(
        text: &str,
        check_rule: impl Fn(&mut Rule, &RuleSpec) -> Result<(), Fault>,
    ) -> Result<Self, NoteError> {
        if text.len() > SIZE_LIMIT {
            return Err(NoteError::too_large());
        }
        if text.contains('\0') {
            return Err(NoteError {
                line: 1,
                message: "a note must be text; take out its NUL bytes".into(),
            });
        }
        if let Some(error) = misread::conflict_markers(text) {
            return Err(error);
        }
        let text = NoteText::new(text)?;
        let mut note = front::read(&text)?;
        let at = |(key, message): (&str, String)| NoteError { line: text.line_of(key), message };
        note.body = text.body().trim().to_owned();
        note.links = [links(&note.body), LINKING_KEYS.map(|key| text.list(key)).concat()].concat();
        note.summary = summary::first_paragraph(&note.body);
        if let Some(mut rule) = Rule::compile(&note.spec, &note.body).map_err(at)? {
            rule.forbids = forbids::forbids(&rule, &note);
            check_rule(&mut rule, &note.spec).map_err(at)?;
            note.rule = Some(Box::new(rule));
        }
        if note.summary.is_empty() && note.rule.is_none() {
            return Err(NoteError {
                line: 1,
                message: "the note has no text; write what the agent should know".into(),
            });
        }
        Ok(note)
    }

    pub fn into_card(
        self,
        id: String,
        topic: String,
        scope: Scope,
        path: PathBuf,
        modified: i64,
    ) -> Card {
        let Self { kind, status, author, role, due, priority, cites, rule, summary, .. } = self;
        let is_emerging = kind == Kind::Convention
            && self.stage.map_or(author == Author::Agent, |stage| stage == Stage::Emerging);
        let summary = if summary.is_empty() { id.replace(['-', '_'], " ") } else { summary };
        Card {
            id,
            topic,
            scope,
            path,
            modified,
            stamp: 0,
            revision: 0,
            kind,
            status,
            author,
            role,
            due,
            until: self.until,
            follows: self.follows,
            priority,
            cites,
            links: self.links,
            decision: self.decision,
            corrects: self.other.get("corrects").and_then(|id| id.as_str()).map(Box::from),
            is_emerging,
            is_imported: self.other.contains_key("imported"),
            caveats: Vec::new(),
            summary,
            rule,
        }
    }
}

impl NoteError {
    pub fn too_large() -> Self {
        Self { line: 1, message: "a note may be at most 1 MiB; split it".into() }
    }
}

/// The keys that give a decision its life.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DecisionKeys {
    /// Each alternative, with why it lost: `MongoDB: no transactions`.
    pub rejected: Vec<String>,
    pub revisit: Vec<Revisit>,
    /// The side branch on which it was made.
    pub branch: Option<String>,
}

/// What hooks need of a note, in the form that is cached.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Card {
    pub id: String,
    /// The note's folder within its scope; empty at the top.
    pub topic: String,
    pub scope: Scope,
    pub path: PathBuf,
    /// When the file last changed, in Unix seconds.
    pub modified: i64,
    /// Differs after any change to the file, however soon.
    pub stamp: u64,
    /// Differs only with the text and the topic, so it is the same in every worktree.
    pub revision: u64,
    pub kind: Kind,
    pub status: Status,
    pub author: Author,
    pub role: Option<Role>,
    pub due: Option<Date>,
    /// The last moment at which it holds.
    pub until: Option<DateTime>,
    /// The client's own file that says the same, and that this note is kept in step with.
    pub follows: Option<String>,
    pub priority: Option<String>,
    pub cites: Vec<String>,
    pub links: Vec<String>,
    pub decision: DecisionKeys,
    /// The note that this stands beside as its correction.
    pub corrects: Option<Box<str>>,
    /// A convention that nobody has confirmed yet.
    pub is_emerging: bool,
    /// Brought in from another tool, and so older than its file.
    pub is_imported: bool,
    /// Why it may not hold in this worktree. Added on loading.
    #[serde(skip)]
    pub caveats: Vec<String>,
    pub summary: String,
    /// Boxed, since most notes have none.
    pub rule: Option<Box<Rule>>,
}

impl Card {
    /// The name that a session knows the note by. A repository's note never stands in for another scope's.
    pub fn key(&self) -> Cow<'_, str> {
        match self.scope {
            Scope::Shared => ["shared:", &self.id].concat().into(),
            _ => self.id.as_str().into(),
        }
    }

    /// The note's name as the agent reads it, with its caveats, and where it comes from unless that is the user.
    pub fn label(&self) -> String {
        let caveats = self.caveats_in_words();
        match self.scope {
            Scope::Shared => format!("[{}{caveats}, from the repository]", self.id),
            _ => format!("[{}{caveats}]", self.id),
        }
    }

    pub fn runs_in(&self, profile: Profile) -> bool {
        let check = self.rule.as_ref().and_then(|rule| rule.check);
        let is_extra = self.scope == Scope::Builtin && check.is_some_and(Check::reads_the_record);
        (self.role.is_none() && !self.is_implied() && !is_extra) || profile > Profile::Minimal
    }

    /// Whether its rule was derived from its `cites`, and written by nobody.
    pub fn is_implied(&self) -> bool {
        self.rule.as_ref().is_some_and(|rule| rule.is_implied)
    }

    /// Whether its rule's firing means that the agent did wrong, as opposed to bringing advice along.
    pub fn forbids(&self) -> bool {
        self.rule.as_ref().is_some_and(|rule| rule.forbids)
    }

    /// Whether the agent can go against it. Going on after advice or a nudge breaks nothing.
    pub fn can_be_broken(&self) -> bool {
        let binds =
            |rule: &Rule| rule.forbids || !rule.needs.is_empty() || rule.action >= Action::Ask;
        self.role != Some(Role::Nudge) && self.rule.as_deref().is_some_and(binds)
    }

    pub fn has_check(&self, check: Check) -> bool {
        self.rule.as_ref().is_some_and(|rule| rule.check == Some(check))
    }

    pub fn is_active(&self) -> bool {
        self.status == Status::Active
    }

    /// Whether it has `when: start`.
    pub fn is_standing(&self) -> bool {
        self.rule.as_ref().is_some_and(|rule| rule.at_start())
    }

    /// Whether the user wrote this, as opposed to the agent, the repository or Wont.
    pub fn is_users_own(&self) -> bool {
        self.author == Author::Person && matches!(self.scope, Scope::Project | Scope::Global)
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Kind {
    Profile,
    #[default]
    Fact,
    Preference,
    Correction,
    Lesson,
    Convention,
    Decision,
    Task,
    Page,
    Diary,
    Rule,
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Status {
    /// Counted, never shown.
    Draft,
    #[default]
    Active,
    Superseded,
    Abandoned,
    Done,
    Archived,
}

impl Status {
    pub const ENDINGS: [Self; 4] = [Self::Superseded, Self::Abandoned, Self::Done, Self::Archived];

    pub fn has_ended(self) -> bool {
        Self::ENDINGS.contains(&self)
    }

    /// The whole text of a correction that only asks for a note to end.
    pub fn as_correction_of(self, id: &str) -> String {
        format!("[[{id}]] is {self}.")
    }
}

/// In order of precedence: a note replaces one with the same id in a later private or built-in scope.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Scope {
    Project,
    Global,
    Shared,
    Builtin,
}

/// The key `by`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Author {
    #[default]
    Person,
    Agent,
    /// Mined from history.
    Wont,
}

/// How settled a convention is. Without the key, the agent's is emerging and a person's confirmed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Stage {
    Emerging,
    Confirmed,
}

/// Rules that the `minimal` profile leaves out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Role {
    /// Holds a stop only at wrap-up, unless the profile is `strict`.
    Gate,
    /// Told once a session.
    Nudge,
}
