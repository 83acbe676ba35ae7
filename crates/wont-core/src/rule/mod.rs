//! The rule language: a note's keys, compiled.

mod check;
mod clause;
mod folders;
mod mistakes;
mod named;
mod paths;
mod pattern;
mod spelling;
mod words;

use serde::{Deserialize, Serialize};

pub use self::check::Check;
pub use self::clause::{Condition, Need, RunPattern, Touch, Trigger};
pub use self::folders::Folders;
use self::named::Named;
pub(crate) use self::paths::parse_set;
pub use self::paths::{CustomSets, PathSet, RelativeGlob};
pub use self::pattern::Pattern;
use crate::restrictions::recommends;
use crate::spec::{Action, RuleSpec};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rule {
    pub triggers: Vec<Trigger>,
    pub pattern: Option<Pattern>,
    pub unless: Option<Pattern>,
    /// Within how many lines of a match `unless` counts, where not in the whole file.
    pub near: Option<usize>,
    pub conditions: Vec<Condition>,
    pub needs: Vec<Need>,
    pub check: Option<Check>,
    pub action: Action,
    /// Derived from what a decision or a convention cites. Nobody breaks it, so it is not counted.
    pub is_implied: bool,
    /// Whether firing means that the agent did wrong.
    pub forbids: bool,
    /// The tasks and the other spellings that the note offers in place of what it forbids.
    pub named: Named,
    pub literal: Literal,
}

/// The ways in which a rule is taken just as it is written, since its text or its examples show that it is meant so.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Literal {
    /// A command under another name is not caught.
    pub names: bool,
    /// `match` and `unless` see only the flags that were typed.
    pub flags: bool,
    /// No server's tool stands for a command.
    pub tools: bool,
    /// A dry run is caught too.
    pub rehearsals: bool,
}

/// The key at fault, and what is wrong with it.
pub type Fault = (&'static str, String);

impl Rule {
    /// `None` for a note that is no rule. `text` may name what to use instead.
    pub fn compile(spec: &RuleSpec, text: &str) -> Result<Option<Self>, Fault> {
        if spec.when.is_empty() {
            return match first_key(spec) {
                Some(key) => Err((
                    key,
                    format!("`{key}` does nothing without `when`; add one, like `when: run npm`"),
                )),
                None => Ok(None),
            };
        }
        let pattern = |key, source: &Option<String>| {
            if let Some(source) = source.as_ref().filter(|_| spec.breaks.is_empty()) {
                mistakes::in_regex(source)
                    .map_err(|cause| (key, format!("in `{key}`, {cause}")))?;
            }
            let compiled = source.as_deref().map(Pattern::parse).transpose();
            compiled.map_err(|cause| (key, format!("`{key}` is not a valid regex: {cause}")))
        };
        if spec.action != Action::Ask
            && spec.needs.iter().any(|need| matches!(Need::parse(need), Ok(Need::Approval)))
        {
            return Err(("needs", "`needs: approval` works only with `action: ask`".to_owned()));
        }
        if spec.near.is_some() && (spec.pattern.is_none() || spec.unless.is_none()) {
            return Err(("near", "`near` needs both `match` and `unless`".to_owned()));
        }
        let triggers = each("when", &spec.when, Trigger::parse)?;
        let is_on_commands =
            triggers.iter().any(|it| matches!(it, Trigger::Run(_) | Trigger::Line(_)));
        Ok(Some(Self {
            named: if is_on_commands { Named::new(text, spec) } else { Named::default() },
            literal: Literal {
                tools: is_on_commands
                    && spec.pattern.is_none()
                    && spec.unless.is_none()
                    && recommends(text, "mcp"),
                ..Literal::default()
            },
            near: spec.near,
            triggers,
            pattern: pattern("match", &spec.pattern)?,
            unless: pattern("unless", &spec.unless)?,
            conditions: with_branches_as_choices(each("if", &spec.conditions, Condition::parse)?),
            needs: each("needs", &spec.needs, Need::parse)?,
            check: each("check", spec.check.as_slice(), |name| crate::keyword("check", name))?
                .pop(),
            action: spec.action,
            ..Self::default()
        }))
    }

    /// Each thing that `needs` names, be it one of a choice.
    pub fn each_need(&self) -> impl Iterator<Item = &Need> {
        self.needs.iter().flat_map(Need::choices)
    }

    pub fn reads_text(&self) -> bool {
        self.pattern.is_some() || self.unless.is_some()
    }

    /// Whether at a stop it turns on what the reply says.
    pub fn reads_claims(&self) -> bool {
        self.pattern.is_some() || self.check == Some(Check::FalseClaim)
    }

    /// Whether a yes covers only the call that it was given for.
    pub fn asks_each_time(&self) -> bool {
        self.needs.iter().any(|need| matches!(need, Need::Approval))
    }

    pub fn at_start(&self) -> bool {
        self.triggers.iter().any(|trigger| matches!(trigger, Trigger::Start))
    }

    /// Whether reading one of its files tells the note: true of advice that holds for any change to them.
    pub fn is_told_on_reading(&self) -> bool {
        let is_unconditional =
            self.pattern.is_none() && self.check.is_none() && self.conditions.is_empty();
        self.action <= Action::Remind
            && is_unconditional
            && self.unless.is_none()
            && self.needs.is_empty()
    }

    /// Whether the rule turns on what the session has done.
    pub fn is_about_work(&self) -> bool {
        !self.conditions.is_empty() || !self.needs.is_empty() || self.check.is_some()
    }

    /// The rule as it would be without the repository's sets. `None` if it names no set.
    pub fn with_users_sets(&self) -> Option<Self> {
        let (mut rule, mut names_a_set) = (self.clone(), false);
        for trigger in &mut rule.triggers {
            if let Trigger::Write(_, paths) | Trigger::Read(paths) | Trigger::CommitOf(paths) =
                trigger
            {
                names_a_set |= paths.use_users_sets();
            }
        }
        for mut condition in &mut rule.conditions {
            while let Condition::Not(inner) = condition {
                condition = inner;
            }
            if let Condition::Wrote(paths) | Condition::Staged(paths) = condition {
                names_a_set |= paths.use_users_sets();
            }
        }
        for need in &mut rule.needs {
            let choices =
                if let Need::Any(choices) = need { choices } else { std::slice::from_mut(need) };
            for need in choices {
                if let Need::Wrote(paths) | Need::WroteThisTurn(paths) | Need::Read(paths) = need {
                    names_a_set |= paths.use_users_sets();
                }
            }
        }
        names_a_set.then_some(rule)
    }

    /// The sets of files that the rule's triggers name.
    pub fn files(&self) -> impl Iterator<Item = &PathSet> {
        self.triggers.iter().filter_map(|trigger| match trigger {
            Trigger::Write(_, paths) | Trigger::Read(paths) => Some(paths),
            _ => None,
        })
    }
}

/// Work is on one branch at a time, so several that are named can only be meant as a choice.
fn with_branches_as_choices(conditions: Vec<Condition>) -> Vec<Condition> {
    let mut merged = Vec::new();
    for condition in conditions {
        let choice = merged.iter_mut().find_map(|earlier| match (earlier, &condition) {
            (Condition::Branch(earlier), Condition::Branch(names))
                if earlier.shares_no_branch_with(names) =>
            {
                Some((earlier, names))
            }
            _ => None,
        });
        match choice {
            Some((earlier, names)) => earlier.add(names),
            None => merged.push(condition),
        }
    }
    merged
}

fn each<T>(
    key: &'static str,
    clauses: &[String],
    parse: fn(&str) -> Result<T, String>,
) -> Result<Vec<T>, Fault> {
    clauses.iter().map(|clause| parse(clause).map_err(|message| (key, message))).collect()
}

fn first_key(spec: &RuleSpec) -> Option<&'static str> {
    let given = [
        ("action", spec.action != Action::Tell),
        ("match", spec.pattern.is_some()),
        ("unless", spec.unless.is_some()),
        ("if", !spec.conditions.is_empty()),
        ("needs", !spec.needs.is_empty()),
        ("check", spec.check.is_some()),
    ];
    given.into_iter().find_map(|(key, is_given)| is_given.then_some(key))
}
