//! A command whose error blames the invocation, followed by a form of it that works.

use std::collections::{BTreeMap, BTreeSet};

use wont_shell::{Command, CommandPattern, Invocation, listed};

use super::complaint::{About, Complaint, complaints};
use super::{MinedLesson, draft, id_of};
use crate::event::{CallStatus, Event, EventKind, ToolAction};
use crate::judge::EventAnalysis;
use crate::outcome::Outcome;
use crate::spec::RuleSpec;
use crate::text::excerpt;
use crate::world::World;

/// How many commands later a fix may come.
const CALLS_TO_FIX: usize = 4;
const MOST_WORDS_ADDED: usize = 6;
const LONGEST_NAME: usize = 40;
/// Programs whose first word picks what they do, and those that have a second level.
const WITH_SUBCOMMANDS: &str = "git cargo npm pnpm yarn bun deno go uv pip pip3 poetry brew apt apt-get terraform \
    helm dotnet mix systemctl jj";
const WITH_TWO_LEVELS: &str = "gh glab docker podman kubectl aws gcloud az";
const INTERPRETERS: &str = "python python3 node ruby perl php bash sh zsh tsx";

pub fn in_session(events: &[Event], world: &dyn World) -> Vec<MinedLesson> {
    let calls: Vec<Call<'_>> = events.iter().filter_map(|event| Call::of(event, world)).collect();
    let mut mined_lessons: BTreeMap<String, MinedLesson> = BTreeMap::new();
    let mut disproved = BTreeSet::new();
    for (place, call) in calls.iter().enumerate() {
        let Some(mistake) = call.complaints.iter().find_map(|it| Mistake::of(it, call)) else {
            continue;
        };
        let (id, event) =
            (id_of(&format!("{} fails", mistake.name), &mistake.spec), call.analysis.event);
        if disproved.contains(&id) {
            continue;
        }
        // The same form worked later, so it was the state that was wrong: a folder, or something not yet installed.
        if !mined_lessons.contains_key(&id)
            && calls[place + 1..].iter().any(|later| mistake.worked_in(later))
        {
            disproved.insert(id);
            continue;
        }
        let own = calls[place + 1..]
            .iter()
            .filter(|later| later.analysis.event.subagent == event.subagent);
        let fix = own.take(CALLS_TO_FIX).find_map(|later| mistake.fix_in(later));
        let unseen = MinedLesson { id: id.clone(), at: event.at, times: 0, draft: None };
        let mined_lesson = mined_lessons.entry(id).or_insert(unseen);
        mined_lesson.times += 1;
        mined_lesson.draft = mined_lesson.draft.take().or_else(|| Some(mistake.lesson(&fix?)));
    }
    mined_lessons.into_values().collect()
}

/// A command line that ran.
struct Call<'a> {
    analysis: EventAnalysis<'a>,
    line: &'a str,
    succeeded: bool,
    complaints: Vec<Complaint>,
}

impl<'a> Call<'a> {
    fn of(event: &'a Event, world: &'a dyn World) -> Option<Self> {
        let EventKind::After { call, result } = &event.kind else { return None };
        let ToolAction::Run { command } = &call.action else { return None };
        let succeeded = result.status == CallStatus::Succeeded;
        (succeeded || result.status == CallStatus::Failed).then(|| Self {
            analysis: EventAnalysis::without_guards(event, world),
            line: command,
            succeeded,
            complaints: complaints(&result.output),
        })
    }

    fn commands(&self) -> impl Iterator<Item = (&Command, Outcome)> {
        self.analysis.script().commands.iter().zip(self.analysis.outcomes().iter().copied())
    }

    /// Its commands that did not fail, if nothing in the line was complained of.
    fn working(&self) -> impl Iterator<Item = &Command> {
        let is_clean = self.succeeded && self.complaints.is_empty();
        let commands = is_clean.then(|| self.commands()).into_iter().flatten();
        commands.filter(|(_, outcome)| *outcome != Outcome::Failed).map(|(command, _)| command)
    }
}

struct Mistake<'a> {
    complaint: &'a Complaint,
    command: &'a Command,
    fault: Fault,
    /// The word at fault.
    culprit: String,
    /// The part of the command that makes it this mistake.
    name: String,
    spec: RuleSpec,
}

/// What is wrong with a command.
#[derive(Clone, Copy, PartialEq)]
enum Fault {
    Program,
    Module,
    Subcommand,
    Flag,
    /// A value, or one item of a list.
    Value,
}

impl<'a> Mistake<'a> {
    fn of(complaint: &'a Complaint, call: &'a Call<'_>) -> Option<Self> {
        let (command, culprit) = accused(complaint, call)?;
        let invocation = &command.invocation;
        let (program, words) = (&invocation.program, invocation.words());
        let leading = words.iter().take(3).take_while(|word| is_plain(word));
        let place = leading.clone().position(|word| *word == culprit);
        let (fault, name) = match (complaint.about, place) {
            (About::Program, _) => (Fault::Program, culprit.clone()),
            (About::Module, _) => (Fault::Module, format!("import {culprit}")),
            // What a script of the project accepts changes with the work on it.
            _ if listed(INTERPRETERS, program) => return None,
            (_, Some(place)) => {
                (Fault::Subcommand, format!("{program} {}", words[..=place].join(" ")))
            }
            // As in `git -C`, which is the same mistake whatever follows.
            _ if invocation.args.first() == Some(&culprit) => {
                (Fault::Flag, format!("{program} {culprit}"))
            }
            _ if culprit.starts_with('-') => {
                (Fault::Flag, format!("{} {culprit}", head(invocation)))
            }
            _ => (Fault::Value, format!("{} … {culprit}", head(invocation))),
        };
        let word = regex::escape(&culprit);
        let (when, pattern) = match fault {
            Fault::Module => ("fail".to_owned(), Some(format!("No module named '?{word}\\b"))),
            Fault::Value => {
                (format!("run {}", head(invocation)), Some(format!("[ ,=]{word}(,| |$)")))
            }
            Fault::Program | Fault::Subcommand | Fault::Flag => (format!("run {name}"), None),
        };
        let spec = RuleSpec { when: vec![when], pattern, ..RuleSpec::default() };
        Some(Self { complaint, command, fault, culprit, name, spec })
            .filter(|it| it.is_made_by(command))
    }

    fn is_made_by(&self, command: &Command) -> bool {
        let Some(pattern) = self.spec.when[0].strip_prefix("run ") else {
            return command.invocation == self.command.invocation;
        };
        CommandPattern::parse(pattern)
            .is_ok_and(|pattern| pattern.matches_as_written(&command.invocation))
            && (self.fault != Fault::Value
                || words_of(&command.invocation).any(|word| word == self.culprit))
    }

    /// A wrapper may bring along what the bare command lacks, so that proves nothing.
    fn worked_in(&self, call: &Call<'_>) -> bool {
        let is_started_alike = |command: &Command| match self.fault {
            Fault::Module => command.wrapped_text == self.command.wrapped_text,
            _ => command.wrapped_text.is_empty() == self.command.wrapped_text.is_empty(),
        };
        call.line.contains(&self.command.invocation.program)
            && call.working().any(|it| self.is_made_by(it) && is_started_alike(it))
    }

    /// The working form among a later call's commands, as it is shown.
    fn fix_in(&self, call: &Call<'_>) -> Option<String> {
        let fix = &call.working().find(|command| self.is_fixed_by(command))?.invocation;
        let respelt =
            words_of(fix).find(|word| is_respelling(&self.culprit, word) && is_plain(word));
        Some(match respelt {
            Some(word) if self.fault == Fault::Value => format!("{} … {word}", head(fix)),
            _ => outline(fix),
        })
    }

    fn is_fixed_by(&self, command: &Command) -> bool {
        let (failed, invocation) = (&self.command.invocation, &command.invocation);
        let (before, after): (BTreeSet<&str>, BTreeSet<&str>) =
            (words_of(failed).collect(), words_of(invocation).collect());
        let added: Vec<&str> = after.difference(&before).copied().collect();
        let shared = before.intersection(&after).filter(|word| **word != self.culprit).count();
        let rest = before.len() - usize::from(before.contains(&*self.culprit));
        let is_same_job = shared * 5 >= rest * 3 && added.len() <= MOST_WORDS_ADDED;
        let is_respelt = added.iter().any(|word| is_respelling(&self.culprit, word));
        let takes_its_place = match self.fault {
            // The module has to come from the command line itself.
            Fault::Module => command.is_wrapper && is_respelt,
            _ if self.is_made_by(command) || !is_same_job => false,
            Fault::Program => is_respelt || shared >= 2,
            Fault::Subcommand => is_respelt || after.contains(&*self.culprit) || shared >= 3,
            Fault::Flag | Fault::Value => head(invocation) == head(failed),
        };
        let only_looks = invocation.has_flag("--help --version")
            || listed("which type command man whereis echo", &invocation.program);
        takes_its_place && !only_looks && !added.iter().any(|word| listed("install add", word))
    }

    fn lesson(&self, fix: &str) -> String {
        let text =
            format!("`{}` fails here ({}); `{fix}` works.", self.name, self.complaint.phrase);
        let example = (self.fault != Fault::Module).then(|| self.name.replace(" … ", " "));
        draft(&RuleSpec { breaks: Vec::from_iter(example), ..self.spec.clone() }, &text)
    }
}

/// The command that the complaint is about and its word at fault, unless it could be about several programs.
fn accused<'a>(complaint: &Complaint, call: &'a Call<'_>) -> Option<(&'a Command, String)> {
    let suspects =
        call.commands().filter(|(it, outcome)| *outcome != Outcome::Passed && it.remote.is_none());
    let accused = suspects.filter_map(|(it, _)| Some((it, culprit(complaint, &it.invocation)?)));
    let mut accused: Vec<(&Command, String)> = accused.collect();
    // A wrapper holds all the words of what it wraps.
    let rank = |it: &Command| (it.invocation.program != complaint.speaker, it.is_wrapper);
    let best = accused.iter().map(|(it, _)| rank(it)).min()?;
    accused.retain(|(it, _)| rank(it) == best);
    let program = &accused[0].0.invocation.program;
    let is_clear =
        accused.iter().all(|(it, _)| it.invocation.program == *program) && is_plain(program);
    accused.into_iter().next().filter(|(_, culprit)| is_clear && is_plain(culprit))
}

fn is_plain(word: &str) -> bool {
    word.len() <= LONGEST_NAME
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_:.".contains(c))
}

/// The word of this command that the complaint names.
fn culprit(complaint: &Complaint, invocation: &Invocation) -> Option<String> {
    let first = complaint.names.first()?;
    match complaint.about {
        About::Program => (*first == invocation.program).then(|| first.clone()),
        About::Module => {
            let is_python = invocation.program.starts_with("python")
                || invocation.program.ends_with(".py")
                || listed("pytest uv", &invocation.program);
            is_python.then(|| first.clone())
        }
        // `illegal option -- A` and `unknown option 'force'` leave the dashes out.
        About::Argument => complaint
            .names
            .iter()
            .filter(|name| !name.trim_matches('-').is_empty())
            .find_map(|name| {
                let name = name.split('=').next().unwrap_or(name);
                let is_of_a_flag =
                    ["flag", "option", "switch"].iter().any(|part| complaint.phrase.contains(part));
                let is_given = |word: &str| words_of(invocation).skip(1).any(|given| given == word);
                match (name.starts_with('-') || !is_of_a_flag, name.len()) {
                    (true, _) => is_given(name).then(|| name.to_owned()),
                    (false, 1) => Some(format!("-{name}")).filter(|flag| invocation.has_flag(flag)),
                    (false, _) => Some(format!("--{name}")).filter(|flag| is_given(flag)),
                }
            }),
    }
}

/// The program and its arguments, with lists and `--key=value` taken apart.
fn words_of(invocation: &Invocation) -> impl Iterator<Item = &str> {
    let parts = invocation
        .args
        .iter()
        .flat_map(|arg| arg.split(|c| !arg.contains(' ') && matches!(c, ',' | '=')));
    std::iter::once(invocation.program.as_str()).chain(parts)
}

/// The program with its subcommand.
fn head(invocation: &Invocation) -> String {
    let program = invocation.program.as_str();
    let depth = usize::from(listed(WITH_SUBCOMMANDS, program))
        + 2 * usize::from(listed(WITH_TWO_LEVELS, program));
    let is_name = |word: &&str| word.chars().all(|c| c.is_ascii_lowercase() || c == '-');
    let words = invocation.words().into_iter().take(depth).take_while(is_name);
    std::iter::once(program).chain(words).collect::<Vec<_>>().join(" ")
}

fn is_respelling(wrong: &str, right: &str) -> bool {
    let (wrong, right) = (wrong.to_lowercase(), right.to_lowercase());
    right.len() <= LONGEST_NAME
        && wrong.len() >= 2
        && (right.contains(&wrong) || strsim::jaro_winkler(&wrong, &right) >= 0.85)
}

/// A command without the operands of its one occasion.
fn outline(invocation: &Invocation) -> String {
    let is_operand = |arg: &str| {
        arg.contains(|c: char| c.is_whitespace() || "/`".contains(c))
            || (!arg.starts_with('-')
                && (arg.contains('.')
                    || arg.chars().filter(char::is_ascii_digit).count() * 3 > arg.len()))
    };
    let mut words = vec![invocation.program.as_str()];
    words.extend(invocation.args.iter().map(|arg| if is_operand(arg) { "…" } else { arg }));
    words.dedup_by(|a, b| a == b && *a == "…");
    excerpt(
        words.join(" ").trim_end_matches(" …").trim_end_matches(" --").trim_end_matches(" …"),
        100,
    )
}
