//! One entry of `revisit`: a condition that reopens a decision.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::citation::is_path;
use crate::rule::PathSet;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Revisit {
    /// As it was written.
    pub text: String,
    /// What Wont can check of it.
    pub sign: Option<RevisitCondition>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum RevisitCondition {
    After(Date),
    /// `exists` is more than none.
    MoreThan(usize, PathSet),
    Changed(PathSet),
}

impl Revisit {
    pub fn parse(text: &str) -> Self {
        Self { text: text.to_owned(), sign: RevisitCondition::parse(text) }
    }

    /// Whether it takes judgement. In `more than 1000 users` the last word may be a folder, or not.
    pub fn is_for_the_agent(&self) -> bool {
        match self.sign {
            None => true,
            Some(RevisitCondition::After(_)) => false,
            Some(_) => !self.text.split_whitespace().any(is_path),
        }
    }

    /// Whether it sets out to name a day, and fails.
    pub fn is_bad_date(&self) -> bool {
        let is_datelike = |rest: &str| {
            rest.contains(['-', '/', '.']) && rest.chars().all(|c| "0123456789-/.".contains(c))
        };
        self.sign.is_none() && after_word("after", &self.text).is_some_and(is_datelike)
    }
}

impl RevisitCondition {
    fn parse(text: &str) -> Option<Self> {
        if let Some(date) = after_word("after", text) {
            let date = date.trim_end_matches('.');
            return date.parse().or_else(|_| format!("{date}-01").parse()).ok().map(Self::After);
        }
        if let Some(rest) = after_word("more", text).and_then(|rest| after_word("than", rest)) {
            let (number, globs) = rest.split_once(char::is_whitespace)?;
            let number = number.replace([',', '_'], "").parse().ok()?;
            let globs = after_word("files", globs).and_then(|rest| after_word("in", rest));
            let globs = globs.or_else(|| rest.split_once(char::is_whitespace).map(|it| it.1))?;
            return Some(Self::MoreThan(number, files(globs)?));
        }
        if let Some(globs) = after_word("exists", text) {
            return Some(Self::MoreThan(0, files(globs)?));
        }
        files(after_word("changed", text)?).map(Self::Changed)
    }
}

fn after_word<'a>(word: &str, text: &'a str) -> Option<&'a str> {
    let (first, rest) = text.trim().split_once(char::is_whitespace)?;
    first.trim_end_matches(':').eq_ignore_ascii_case(word).then(|| rest.trim())
}

/// Several words are globs only if each looks like one.
fn files(globs: &str) -> Option<PathSet> {
    let words = shlex::split(&globs.replace('\\', "/"))?;
    let are_globs = words.len() == 1 || words.iter().all(|word| is_path(word));
    PathSet::parse(globs).ok().filter(|_| are_globs)
}
