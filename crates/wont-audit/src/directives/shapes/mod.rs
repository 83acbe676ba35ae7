//! The kinds of directive that become rules, one a file.

mod branch;
mod changed_together;
mod forbidden_command;
mod forbidden_content;
mod idioms;
mod message;
mod needed_flag;
mod new_file;
mod protected_path;
mod required_content;
mod required_reading;
mod required_step;

use wont_core::judge::Examples;
use wont_core::rule::Rule;
use wont_core::spec::{Action, RuleSpec};

use super::Proposal;
use super::ban::Ban;
use super::clause::{Clause, Surroundings};
use super::context::Standing;
use super::place::Place;

/// `None` where the clause is not of the shape.
type Shape = fn(&Clause, &Surroundings) -> Option<Vec<Proposal>>;
type BanShape = fn(&Ban, &Clause, &Surroundings) -> Option<Vec<Proposal>>;

const SHAPES: [Shape; 8] = [
    required_reading::read,
    required_step::read,
    needed_flag::read,
    changed_together::read,
    required_content::read,
    branch::read,
    message::read,
    forbidden_command::read_package_manager,
];
const BAN_SHAPES: [BanShape; 6] = [
    branch::read_ban,
    message::read_ban,
    new_file::read,
    protected_path::read,
    forbidden_command::read,
    forbidden_content::read,
];

pub(super) fn propose(clause: &Clause, around: &Surroundings) -> Vec<Proposal> {
    if clause.context.standing != Standing::InForce || clause.text.starts_with("or ") {
        return Vec::new();
    }
    let of_ban = |ban: &Ban| BAN_SHAPES.iter().find_map(|shape| shape(ban, clause, around));
    let mut proposals =
        SHAPES.iter().find_map(|shape| shape(clause, around)).unwrap_or_else(|| {
            // "When `x` changes: never …" is a condition that no ban can carry.
            let holds_always = clause
                .context
                .timing
                .changed
                .as_ref()
                .is_none_or(|files| files.included.is_empty());
            Ban::parse(clause, around)
                .iter()
                .filter(|_| holds_always)
                .filter_map(of_ban)
                .flatten()
                .collect()
        });
    proposals.iter_mut().for_each(|proposal| proposal.confine(around));
    proposals.retain(Proposal::proves_itself);
    proposals
}

impl Proposal {
    fn new(
        sentence: impl Into<String>,
        when: impl IntoIterator<Item = impl Into<String>>,
        action: Action,
    ) -> Self {
        let when = when.into_iter().map(Into::into).collect();
        Self { sentence: sentence.into(), spec: RuleSpec { when, action, ..RuleSpec::default() } }
    }

    fn matching(mut self, pattern: impl Into<Option<String>>) -> Self {
        self.spec.pattern = pattern.into();
        self
    }

    fn unless(mut self, pattern: impl Into<Option<String>>) -> Self {
        self.spec.unless = pattern.into();
        self
    }

    fn armed_by(mut self, condition: impl Into<Option<String>>) -> Self {
        self.spec.conditions.extend(condition.into());
        self
    }

    fn needing(mut self, need: String) -> Self {
        self.spec.needs.push(need);
        self
    }

    fn broken_by(mut self, examples: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.spec.breaks.extend(examples.into_iter().map(Into::into));
        self
    }

    fn kept_by(mut self, examples: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.spec.keeps.extend(examples.into_iter().map(Into::into));
        self
    }

    /// A rule on commands from a file that speaks for part of the project holds once that part was
    /// worked on.
    fn confine(&mut self, around: &Surroundings) {
        let part = Place::default().rooted(around.reach);
        let names_files = |clause: &String| {
            ["write ", "create ", "edit ", "read ", "wrote ", "staged "]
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

    fn proves_itself(&self) -> bool {
        let examples = Examples { guards: &wont_guards::Guards, tasks: None };
        let rule = Rule::compile(&self.spec, &self.sentence).ok().flatten();
        rule.is_some_and(|mut rule| examples.check(&mut rule, &self.spec).is_ok())
    }
}

/// A regex for any of several, grouped so that more may follow.
fn any_of(patterns: impl IntoIterator<Item = String>) -> String {
    let patterns: Vec<String> = patterns.into_iter().collect();
    if patterns.len() == 1 { patterns.concat() } else { format!("(?:{})", patterns.join("|")) }
}

/// A regex for exactly this text. Unlike `regex::escape` it leaves `-`, `#` and `&` readable.
fn literal(text: &str) -> String {
    text.chars()
        .flat_map(|c| r"\.+*?()|[]{}^$".contains(c).then_some('\\').into_iter().chain([c]))
        .collect()
}

/// As [`literal`], where `'` and `"` stand for each other.
fn with_either_quote(text: &str) -> String {
    literal(text).replace('"', "'").replace('\'', r#"['"]"#)
}

/// A regex for one word of a command line: a flag, which may carry a value, or a variable.
fn argument(word: &str) -> String {
    match word.strip_prefix('-') {
        Some(letter) if letter.len() == 1 => format!(r"\s-[a-zA-Z]*{letter}"),
        _ if word.ends_with('=') => format!(r"(?:^|\s){}", literal(word)),
        _ => format!(r"(?:^|\s){}(?:[\s=]|$)", literal(word).replace('=', r#"[= ]['"]?"#)),
    }
}

fn non_empty<T>(items: Vec<T>) -> Option<Vec<T>> {
    (!items.is_empty()).then_some(items)
}
