//! A command whose error blames the invocation, followed by a form of it that works.

use std::collections::{BTreeMap, BTreeSet};

use wont_shell::{Command, CommandPattern, Invocation, listed};

use super::complaint::{About, Complaint, complaints};
use super::{Sighting, draft, id_of};
use crate::event::{CallStatus, Event, EventKind, ToolAction};
use crate::judge::Occasion;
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

pub fn in_session(events: &[Event], world: &dyn World) -> Vec<Sighting> {
    let calls: Vec<Call<'_>> = events.iter().filter_map(|event| Call::of(event, world)).collect();
    let mut sightings: BTreeMap<String, Sighting> = BTreeMap::new();
    let mut disproved = BTreeSet::new();
    for (place, call) in calls.iter().enumerate() {
        let Some(mistake) = call.complaints.iter().find_map(|it| Mistake::of(it, call)) else {
            continue;
        };
        let (id, event) =
            (id_of(&format!("{} fails", mistake.name), &mistake.spec), call.occasion.event);
        if disproved.contains(&id) {
            continue;
        }
        // The same form worked later, so it was the state that was wrong: a folder, or something not yet installed.
        if !sightings.contains_key(&id)
            && calls[place + 1..].iter().any(|later| mistake.worked_in(later))
        {
            disproved.insert(id);
            continue;
        }
        let own = calls[place + 1..]
            .iter()
            .filter(|later| later.occasion.event.subagent == event.subagent);
        let fix = own.take(CALLS_TO_FIX).find_map(|later| mistake.fix_in(later));
        let unseen = Sighting { id: id.clone(), at: event.at, times: 0, draft: None };
        let sighting = sightings.entry(id).or_insert(unseen);
        sighting.times += 1;
        sighting.draft = sighting.draft.take().or_else(|| Some(mistake.lesson(&fix?)));
    }
    sightings.into_values().collect()
}

/// A command line that ran.
struct Call<'a> {
    occasion: Occasion<'a>,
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
            occasion: Occasion::new(event, world),
            line: command,
            succeeded,
            complaints: complaints(&result.output),
        })
    }

    fn commands(&self) -> impl Iterator<Item = (&Command, Outcome)> {
        self.occasion.script().commands.iter().zip(self.occasion.outcomes().iter().copied())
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
    /// The word at fault.
    culprit: String,
    /// The part of the command that makes it this mistake.
    name: String,
    spec: RuleSpec,
}

impl<'a> Mistake<'a> {
    fn of(complaint: &'a Complaint, call: &'a Call<'_>) -> Option<Self> {
        let suspects = call.commands().filter(|(command, outcome)| {
            *outcome != Outcome::Passed && command.remote.is_none() && !command.is_wrapper
        });
        let mut accused: Vec<(&Command, String)> = suspects
            .filter_map(|(command, _)| Some((command, culprit(complaint, &command.invocation)?)))
            .collect();
        if accused.iter().any(|(command, _)| command.invocation.program == complaint.speaker) {
            accused.retain(|(command, _)| command.invocation.program == complaint.speaker);
        }
        let (command, culprit) = accused.first()?.clone();
        let invocation = &command.invocation;
        let is_plain = |word: &str| {
            word.len() <= LONGEST_NAME
                && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_:.".contains(c))
        };
        let is_clear =
            accused.iter().all(|(other, _)| other.invocation.program == invocation.program);
        if !is_clear || !is_plain(&culprit) || !is_plain(&invocation.program) {
            return None;
        }
        let run =
            |name: &str| RuleSpec { when: vec![format!("run {name}")], ..RuleSpec::default() };
        let (name, spec) = match complaint.about {
            About::Program => (culprit.clone(), run(&culprit)),
            About::Module => {
                let pattern = Some(format!("No module named '?{}\\b", regex::escape(&culprit)));
                (
                    format!("import {culprit}"),
                    RuleSpec { when: vec!["fail".into()], pattern, ..RuleSpec::default() },
                )
            }
            // What a script of the project accepts changes with the work on it.
            About::Argument if listed(INTERPRETERS, &invocation.program) => return None,
            About::Argument => {
                let words = invocation.words();
                match words.iter().take(3).position(|word| *word == culprit) {
                    Some(place) if words[..place].iter().all(|word| is_plain(word)) => {
                        let name = format!("{} {}", invocation.program, words[..=place].join(" "));
                        (name.clone(), run(&name))
                    }
                    _ if culprit.starts_with('-') => {
                        let name = format!("{} {culprit}", head(invocation));
                        (name.clone(), run(&name))
                    }
                    _ => {
                        let pattern = Some(format!("[ ,=]{}(,| |$)", regex::escape(&culprit)));
                        (
                            format!("{} … {culprit}", head(invocation)),
                            RuleSpec { pattern, ..run(&head(invocation)) },
                        )
                    }
                }
            }
        };
        let mistake = Self { complaint, command, culprit, name, spec };
        (complaint.about == About::Module || mistake.is_made_by(command)).then_some(mistake)
    }

    fn is_made_by(&self, command: &Command) -> bool {
        let Some(pattern) = self.spec.when[0].strip_prefix("run ") else {
            return command.invocation == self.command.invocation
                && command.wrapped_text == self.command.wrapped_text;
        };
        CommandPattern::parse(pattern).is_ok_and(|pattern| pattern.matches(&command.invocation))
            && (self.spec.pattern.is_none()
                || words_of(&command.invocation).any(|word| word == self.culprit))
    }

    fn worked_in(&self, call: &Call<'_>) -> bool {
        let program = self.command.invocation.program.as_str();
        let is_started_alike = |command: &Command| {
            command.wrapped_text.is_empty() == self.command.wrapped_text.is_empty()
        };
        call.line.contains(program)
            && call.working().any(|it| self.is_made_by(it) && is_started_alike(it))
    }

    /// The working form among a later call's commands, as it is shown.
    fn fix_in(&self, call: &Call<'_>) -> Option<String> {
        let failed: Vec<&str> = words_of(&self.command.invocation).collect();
        let kept: BTreeSet<&str> =
            failed.iter().copied().filter(|word| *word != self.culprit).collect();
        let is_fix = |command: &&Command| {
            let invocation = &command.invocation;
            let words: BTreeSet<&str> = words_of(invocation).collect();
            let added: Vec<&str> =
                words.iter().copied().filter(|word| !failed.contains(word)).collect();
            let shared = kept.intersection(&words).count();
            let is_same_job = shared * 5 >= kept.len() * 3 && added.len() <= MOST_WORDS_ADDED;
            let is_respelt = added.iter().any(|word| is_respelling(&self.culprit, word));
            let only_looks = invocation.has_flag("--help --version")
                || listed("which type command man whereis echo", &invocation.program);
            let installs =
                words.iter().any(|word| listed("install add", word) && !failed.contains(word));
            let takes_its_place = match self.complaint.about {
                // The module has to come from the command line itself.
                About::Module => {
                    return command.is_wrapper
                        && !installs
                        && added.iter().any(|word| is_respelling(&self.culprit, word));
                }
                _ if self.is_made_by(command) => false,
                About::Program => is_respelt || shared >= 2,
                About::Argument
                    if self.name.ends_with(&format!(" {}", self.culprit))
                        && !self.culprit.starts_with('-')
                        && self.spec.pattern.is_none() =>
                {
                    is_respelt || words.contains(&*self.culprit) || shared >= 3
                }
                About::Argument => head(invocation) == head(&self.command.invocation),
            };
            takes_its_place && is_same_job && !only_looks && !installs
        };
        call.working().find(is_fix).map(|command| outline(&command.invocation))
    }

    fn lesson(&self, fix: &str) -> String {
        let text =
            format!("`{}` fails here ({}); `{fix}` works.", self.name, self.complaint.phrase);
        let example =
            (self.complaint.about != About::Module).then(|| self.name.replace(" … ", " "));
        draft(&RuleSpec { breaks: Vec::from_iter(example), ..self.spec.clone() }, &text)
    }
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
    excerpt(words.join(" ").trim_end_matches(" …"), 100)
}
