//! What a feature would like to say. `respond::Response::deliver` decides whether it is said, and records that.

use crate::session::Fact;

/// Topics that a released format has stored.
pub mod topics {
    pub const INIT: &str = "init";
    pub const DEEP_REVIEW: &str = "deep review";
}

#[derive(Clone, Debug)]
pub struct Advice {
    /// With no text, only the rest is recorded.
    pub text: String,
    pub reader: Reader,
    pub priority: Priority,
    /// It is dropped if this has been said.
    pub once: Option<Once>,
    /// What else counts as said along with it.
    pub covers: Vec<Once>,
    /// A line for the user, if it is said.
    pub notice: Option<String>,
    /// What the session's ledger records, if it is said.
    pub facts: Vec<Fact>,
    /// What to try in its place if the budget has no room for it.
    pub fallback: Option<Box<Advice>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reader {
    Agent,
    User,
}

/// In the order of delivery.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// It is said whatever the budget, and takes none of it.
    Required,
    /// It may use up the budget of the agent's context.
    High,
    /// It leaves room in that budget for later events.
    Normal,
    /// For the agent it leaves the last fifth of the budget, and for the user it waits for a quiet moment.
    Low,
}

/// The key under which something is said once, and for how long that holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Once {
    /// A note with its rule, until the agent's context is compacted.
    Rule(String),
    /// Until the context is compacted. A note that was told with its rule counts as said too.
    Context(String),
    Session(String),
    /// Until the project has another value for the topic.
    Project {
        topic: String,
        value: String,
    },
    /// For a week, in every project.
    Week(&'static str),
}

impl Advice {
    pub fn to_agent(priority: Priority, text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            reader: Reader::Agent,
            priority,
            once: None,
            covers: Vec::new(),
            notice: None,
            facts: Vec::new(),
            fallback: None,
        }
    }

    pub fn to_user(priority: Priority, text: impl Into<String>) -> Self {
        Self { reader: Reader::User, ..Self::to_agent(priority, text) }
    }

    /// Says nothing, but records what is added to it.
    pub fn silent() -> Self {
        Self::to_agent(Priority::Required, "")
    }

    pub fn once(self, once: Once) -> Self {
        Self { once: Some(once), ..self }
    }

    pub fn covering(mut self, keys: impl IntoIterator<Item = Once>) -> Self {
        self.covers.extend(keys);
        self
    }

    pub fn with_notice(self, notice: String) -> Self {
        Self { notice: Some(notice), ..self }
    }

    pub fn recording(mut self, facts: impl IntoIterator<Item = Fact>) -> Self {
        self.facts.extend(facts);
        self
    }

    pub fn or_else(self, fallback: Self) -> Self {
        Self { fallback: Some(Box::new(fallback)), ..self }
    }
}

impl Once {
    /// For what a project hears only once at all.
    pub fn in_project(topic: impl Into<String>) -> Self {
        Self::Project { topic: topic.into(), value: String::new() }
    }
}
