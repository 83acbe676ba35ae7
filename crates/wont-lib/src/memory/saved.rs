//! What the writer of a note is told.

use std::path::PathBuf;

use serde::Serialize;
use wont_core::note::{Note, Scope, Status};
use wont_core::session::saved::SaveOutcome;
use wont_core::spec::Action;
use wont_core::text::{excerpt, printable, some_of};

use super::naming::Place;

const LONGEST_TRIGGERS: usize = 60;

#[derive(Debug, Serialize)]
pub struct Saved {
    pub id: String,
    pub outcome: SaveOutcome,
    pub scope: Scope,
    pub status: Status,
    pub path: PathBuf,
    pub text: String,
    /// What else the writer should know.
    pub remarks: Vec<String>,
    /// The whole rule as a sentence.
    pub in_words: Option<String>,
    #[serde(skip)]
    action: Option<Action>,
    /// The action and the triggers, in the keys that the agent writes.
    #[serde(skip)]
    pub rule: Option<String>,
    /// The keys of the rule that `rule` leaves out.
    #[serde(skip)]
    clauses: Vec<String>,
    #[serde(skip)]
    body: String,
}

impl Saved {
    pub(super) fn new(
        outcome: SaveOutcome,
        place: Place,
        note: &Note,
        remarks: Vec<String>,
    ) -> Self {
        let Place { id, scope, path } = place;
        let (spec, triggers) = (&note.spec, some_of(&note.spec.when, 2));
        let rule = note
            .rule
            .as_ref()
            .map(|rule| format!("{} when: {}", rule.action, excerpt(&triggers, LONGEST_TRIGGERS)));
        let is_cut = spec.when.len() > 2 || triggers.len() > LONGEST_TRIGGERS;
        let clauses = [
            ("when", if is_cut { spec.when.join(", ") } else { String::new() }),
            ("match", spec.pattern.clone().unwrap_or_default()),
            ("unless", spec.unless.clone().unwrap_or_default()),
            ("near", spec.near.map(|lines| lines.to_string()).unwrap_or_default()),
            ("if", spec.conditions.join(", ")),
            ("needs", spec.needs.join(", ")),
            ("check", spec.check.clone().unwrap_or_default()),
            ("until", note.until.map(|end| end.strftime("%F %R").to_string()).unwrap_or_default()),
        ];
        let given = clauses.into_iter().filter(|(_, value)| !value.is_empty());
        let clauses =
            given.map(|(key, value)| format!("  {key}: {}", value.replace('\n', " "))).collect();
        let (status, text, body) = (note.status, note.summary.clone(), note.body.clone());
        let (in_words, action) = (spec.in_words(note.until), rule.as_ref().map(|_| spec.action));
        Self {
            id,
            outcome,
            scope,
            status,
            path,
            text,
            remarks,
            in_words,
            action,
            rule,
            clauses,
            body,
        }
    }

    /// For the user, before the agent's note is saved.
    pub(super) fn to_question(&self) -> String {
        let verb = if self.outcome == SaveOutcome::Added { "save" } else { "change" };
        let place = match self.scope {
            Scope::Global => "for all your projects",
            Scope::Shared => "in the repository, for the whole team",
            Scope::Project | Scope::Builtin => "for this project",
        };
        let marks = marks(self.scope, self.status, self.action.map(|it| it.to_string()));
        let heading = format!("Wont: may the agent {verb} [{}]{marks}, {place}?", self.id);
        let lines = [&[heading, self.body.clone()], self.in_words.as_slice(), &self.remarks];
        printable(&lines.concat().join("\n"))
    }

    pub fn for_person(&self) -> String {
        let heading = self.heading(self.action.map(|it| it.to_string()), 400);
        [&[heading], self.in_words.as_slice(), &self.remarks].concat().join("\n")
    }

    /// With the rule in the keys that the agent would have to correct.
    pub fn for_agent(&self) -> String {
        [&[self.heading(self.rule.clone(), 100)], &self.clauses[..], &self.remarks]
            .concat()
            .join("\n")
    }

    fn heading(&self, rule: Option<String>, most_bytes: usize) -> String {
        format!(
            "{} [{}]{}: {}",
            self.outcome,
            self.id,
            marks(self.scope, self.status, rule),
            excerpt(&self.text, most_bytes)
        )
    }
}

/// What sets a note apart from an active one of this project, in brackets after a space.
pub fn marks(scope: Scope, status: Status, rule: Option<String>) -> String {
    let marks = [
        (scope != Scope::Project).then(|| scope.to_string()),
        (status != Status::Active).then(|| status.to_string()),
        rule,
    ];
    let marks = marks.into_iter().flatten().collect::<Vec<_>>().join(", ");
    if marks.is_empty() { marks } else { format!(" ({marks})") }
}
