//! The clauses of `when`, `if` and `needs`: a keyword and what it names.

use std::fmt;

use serde::{Deserialize, Serialize};
use wont_shell::{CommandPattern, Invocation, listed};

use super::{Folders, PathSet, mistakes};
use crate::layout;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Trigger {
    Run(RunPattern),
    /// As `Run`, with the whole line as its text.
    Line(RunPattern),
    Commit,
    /// `commit GLOB`: what a commit brings into these files.
    CommitOf(PathSet),
    Write(Touch, PathSet),
    Read(PathSet),
    /// A glob over tool names, in lower case.
    Tool(String),
    Fail(RunPattern),
    Prompt,
    Start,
    Stop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Touch {
    Any,
    Create,
    Edit,
    /// Takes the file away, or with `match` some of its text.
    Delete,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Condition {
    Wrote(PathSet),
    Staged(PathSet),
    Branch(PathSet),
    /// Where the command runs.
    In(Folders),
    /// The file that the call touches is in the last commit.
    Committed,
    Not(Box<Condition>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Need {
    Ran(RunPattern),
    Wrote(PathSet),
    Read(PathSet),
    /// `wrote GLOB this turn`: since the user last spoke.
    WroteThisTurn(PathSet),
    /// `read it`: the file that the call changes.
    ReadIt,
    /// The user's yes to this very call.
    Approval,
    /// One of several.
    Any(Vec<Need>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum RunPattern {
    Any,
    /// `@tests`
    Tests,
    Command(CommandPattern),
}

impl Trigger {
    pub fn parse(clause: &str) -> Result<Self, String> {
        let (keyword, rest) = split(clause);
        let bare = |trigger| match rest {
            "" => Ok(trigger),
            _ => Err(format!(
                "`{keyword}` takes nothing after it; use `match` for text, and [a, b] for several triggers"
            )),
        };
        match keyword.trim_end_matches(',') {
            "run" => Ok(Self::Run(RunPattern::parse(rest)?)),
            "line" => Ok(Self::Line(RunPattern::parse(rest)?)),
            "fail" => Ok(Self::Fail(RunPattern::parse(rest)?)),
            "write" => Ok(Self::Write(Touch::Any, PathSet::parse(rest)?)),
            "create" => Ok(Self::Write(Touch::Create, PathSet::parse(rest)?)),
            "edit" => Ok(Self::Write(Touch::Edit, PathSet::parse(rest)?)),
            "delete" => Ok(Self::Write(Touch::Delete, PathSet::parse(rest)?)),
            "read" => Ok(Self::Read(PathSet::parse(rest)?)),
            "tool" => tool(rest).map(Self::Tool),
            "commit" if keyword == "commit" && rest.contains(['*', '.', '/', '@']) => {
                Ok(Self::CommitOf(PathSet::parse(rest)?))
            }
            "commit" => bare(Self::Commit),
            "prompt" => bare(Self::Prompt),
            "start" => bare(Self::Start),
            "stop" | "reply" => bare(Self::Stop),
            _ => Err(unknown(
                clause,
                "run, line, commit, write, create, edit, delete, read, tool, fail, prompt, start, reply or stop",
            )),
        }
    }
}

impl Condition {
    pub fn parse(clause: &str) -> Result<Self, String> {
        let (keyword, rest) = split(clause);
        match keyword.as_str() {
            "wrote" => Ok(Self::Wrote(PathSet::parse(rest)?)),
            "staged" => Ok(Self::Staged(PathSet::parse(rest)?)),
            "branch" => {
                let names = rest.replace("refs/heads/", "");
                let words = names.split(' ').map(|name| name.trim_start_matches("origin/"));
                Ok(Self::Branch(PathSet::parse(&words.collect::<Vec<_>>().join(" "))?))
            }
            "in" => Folders::parse(rest).map(Self::In),
            "committed" if rest.is_empty() => Ok(Self::Committed),
            "not" if !rest.to_lowercase().starts_with("not ") => {
                Ok(Self::Not(Self::parse(rest)?.into()))
            }
            _ => Err(unknown(clause, "wrote, staged, branch, in or not, or be `committed`")),
        }
    }
}

impl Need {
    pub fn parse(clause: &str) -> Result<Self, String> {
        let choices = Self::split_choices(clause).into_iter().map(Self::parse_one);
        let mut choices = choices.collect::<Result<Vec<_>, _>>()?;
        if choices.len() == 1 {
            return Ok(choices.remove(0));
        }
        if choices.iter().any(|choice| matches!(choice, Self::Approval)) {
            return Err("`approval` cannot be joined with `or`".to_owned());
        }
        Ok(Self::Any(choices))
    }

    pub(super) fn split_choices(clause: &str) -> Vec<&str> {
        let (mut choices, mut start) = (Vec::new(), 0);
        for (at, or) in clause.match_indices(" or ") {
            if listed("ran wrote read", &split(&clause[at + or.len()..]).0) {
                choices.push(&clause[start..at]);
                start = at + or.len();
            }
        }
        choices.push(&clause[start..]);
        choices
    }

    pub fn choices(&self) -> &[Self] {
        if let Self::Any(choices) = self { choices } else { std::slice::from_ref(self) }
    }

    fn parse_one(clause: &str) -> Result<Self, String> {
        let (keyword, rest) = split(clause);
        match keyword.as_str() {
            "ran" if rest.is_empty() => {
                Err("`ran` needs a command, like `ran cargo test`".to_owned())
            }
            "ran" if rest.split(['"', '\'']).step_by(2).any(|part| part.contains(" or ")) => {
                Err(format!("in `{clause}`, begin each choice with its own `ran`"))
            }
            "wrote" if let Some(globs) = rest.strip_suffix("this turn") => {
                Ok(Self::WroteThisTurn(PathSet::parse(globs)?))
            }
            "read" if rest == "it" => Ok(Self::ReadIt),
            "ran" => Ok(Self::Ran(RunPattern::parse(rest)?)),
            "wrote" => Ok(Self::Wrote(PathSet::parse(rest)?)),
            "read" => Ok(Self::Read(PathSet::parse(rest)?)),
            "approval" if rest.is_empty() => Ok(Self::Approval),
            _ => Err(unknown(clause, "ran, wrote, read or approval")),
        }
    }
}

impl RunPattern {
    pub fn parse(line: &str) -> Result<Self, String> {
        let line = line.trim_matches('`');
        // Quotes around the whole command would make one word of it.
        let words = shlex::split(line).unwrap_or_default();
        let line = match &words[..] {
            [whole] if whole.split(' ').next().is_some_and(|it| !it.contains(['/', '\\'])) => whole,
            _ => line,
        };
        mistakes::in_command(line)?;
        match line {
            "" | "*" => Ok(Self::Any),
            set if set.eq_ignore_ascii_case("@tests") => Ok(Self::Tests),
            command => CommandPattern::parse(command).map(Self::Command),
        }
    }

    /// Whether this matches the other's command as it stands, with nothing added.
    pub fn covers(&self, other: &Self) -> bool {
        match (self, other) {
            (_, Self::Command(other)) => self.matches(other.invocation()),
            // Any program may be the one that runs the tests.
            (Self::Command(own), _) => own.invocation().args.is_empty(),
            _ => true,
        }
    }

    pub fn matches(&self, invocation: &Invocation) -> bool {
        match self {
            Self::Any => true,
            Self::Tests => layout::runs_tests(invocation),
            Self::Command(pattern) => pattern.matches(invocation),
        }
    }
}

impl fmt::Display for RunPattern {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => out.write_str("*"),
            Self::Tests => out.write_str("@tests"),
            Self::Command(pattern) => pattern.fmt(out),
        }
    }
}

fn tool(name: &str) -> Result<String, String> {
    let name = name.trim_matches(['`', '"', '\'']);
    mistakes::in_tool(name)?;
    let is_a_server =
        name.strip_prefix("mcp__").is_some_and(|it| !it.contains("__") && !it.contains('*'));
    Ok(match name {
        "" => "*".to_owned(),
        _ if is_a_server => format!("{name}__*").to_lowercase(),
        _ => name.to_lowercase(),
    })
}

pub(super) fn split(clause: &str) -> (String, &str) {
    let (keyword, rest) =
        clause.trim().split_once(char::is_whitespace).unwrap_or((clause.trim(), ""));
    (keyword.trim_end_matches(':').to_lowercase(), rest.trim())
}

fn unknown(clause: &str, keywords: &str) -> String {
    format!("`{clause}` must begin with {keywords}")
}
