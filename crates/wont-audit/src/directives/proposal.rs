//! A proposed rule, and how one is put together.

use wont_core::judge::Examples;
use wont_core::rule::Rule;
use wont_core::spec::{Action, RuleSpec};

use super::place::{Place, Reach};

#[derive(Clone, Debug, PartialEq)]
pub struct Proposal {
    /// What the rule enforces, in words that need no context.
    pub sentence: String,
    pub spec: RuleSpec,
}

impl Proposal {
    pub(super) fn new(
        sentence: impl Into<String>,
        when: impl IntoIterator<Item = impl Into<String>>,
        action: Action,
    ) -> Self {
        let when = when.into_iter().map(Into::into).collect();
        Self { sentence: sentence.into(), spec: RuleSpec { when, action, ..RuleSpec::default() } }
    }

    pub(super) fn matching(mut self, pattern: impl Into<Option<String>>) -> Self {
        self.spec.pattern = pattern.into();
        self
    }

    pub(super) fn unless(mut self, pattern: impl Into<Option<String>>) -> Self {
        self.spec.unless = pattern.into();
        self
    }

    pub(super) fn armed_by(mut self, condition: impl Into<Option<String>>) -> Self {
        self.spec.conditions.extend(condition.into());
        self
    }

    pub(super) fn needing(mut self, need: String) -> Self {
        self.spec.needs.push(need);
        self
    }

    pub(super) fn broken_by(
        mut self,
        examples: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        self.spec.breaks.extend(examples.into_iter().map(Into::into));
        self
    }

    pub(super) fn kept_by(mut self, examples: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.spec.keeps.extend(examples.into_iter().map(Into::into));
        self
    }

    /// A rule on commands from a file that speaks for part of the project holds once that part was
    /// worked on.
    pub fn confine(&mut self, reach: &Reach) {
        let part = Place::default().rooted(reach);
        let names_files = |clause: &String| {
            [
                "write ", "create ", "edit ", "delete ", "read ", "commit ", "in ", "wrote ",
                "staged ",
            ]
            .iter()
            .any(|keyword| clause.starts_with(keyword))
        };
        if !part.included.is_empty()
            && !self.spec.when.iter().chain(&self.spec.conditions).any(names_files)
        {
            self.spec.conditions.push(format!("wrote {}", part.globs()));
            self.sentence = format!(
                "{} when working on {}.",
                self.sentence.trim_end_matches('.'),
                part.describe()
            );
        }
    }

    pub(super) fn proves_itself(&self) -> bool {
        let examples = Examples { guards: &wont_guards::Guards, tasks: None };
        let rule = Rule::compile(&self.spec, &self.sentence).ok().flatten();
        rule.is_some_and(|mut rule| examples.check(&mut rule, &self.spec).is_ok())
    }
}
