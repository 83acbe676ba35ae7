//! What keeps coming back in a project's sessions: requests, errors with their fix, and objections to calls.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use serde::Serialize;
use wont_shell::listed;

use crate::event::{CallResult, CallStatus, Event, EventKind, ToolAction, ToolCall};
use crate::outcome::without_escapes;
use crate::restrictions::sentences;
use crate::text::{excerpt, stem};

/// A longer prompt is pasted or generated, and its sentences recur for that reason.
const LONGEST_PROMPT: usize = 600;
const LONGEST_QUOTATION: usize = 200;
const FEWEST_SESSIONS: usize = 3;
/// How many commands later a fix may come.
const CALLS_TO_FIX: usize = 3;
/// Only the commonest wordings gather others around them, which keeps the work linear.
const MOST_GROUPS: usize = 300;
const FILLER: &str = "a an the is are was be do does did can could would will should shall i we you me us it its this \
    that these those them there here to of for in on at and or so now then also too any some please pls just ok okay \
    yes yeah yep no let lets s ll m re our my your with if all again up";
/// A request of these words alone steers the work along, and says nothing of how it is to be done.
const ROUTINE: &str = "commit push pr open create make merge branch main change changes continue go ahead proceed next \
    step thanks thank good great looks sounds nice perfect cool done fix try what why how about think work works \
    start new one both first way right sure not don t know";
const ERROR_WORDS: &str = "error fatal denied cannot unknown unrecognized invalid illegal refused found such bad \
    unexpected missing unable permitted";
/// Errors with these words are the work itself.
const WORK_WORDS: &str =
    "test tests assert assertion assertionerror expect expected script exited lint elifecycle";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Request,
    Error,
    Objection,
}

/// One time that something was said, or failed.
#[derive(Debug)]
pub struct Sighting {
    kind: Kind,
    words: BTreeSet<String>,
    session: String,
    at: Timestamp,
    text: String,
    call: Option<String>,
    fix: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Recurrence {
    pub kind: Kind,
    /// The user's words, or the error's line.
    pub text: String,
    pub times: usize,
    pub sessions: usize,
    /// The call that failed or was rejected.
    pub call: Option<String>,
    /// The command that worked next.
    pub fix: Option<String>,
    /// Stays the same as history grows.
    #[serde(skip)]
    pub key: String,
}

pub fn sightings(events: &[Event]) -> Vec<Sighting> {
    let mut seen = Vec::new();
    let mut rejected: Option<&ToolCall> = None;
    for (place, event) in events.iter().enumerate() {
        let sighting = |kind, words, text: &str, call: Option<&ToolCall>| Sighting {
            kind,
            words,
            session: event.session.clone(),
            at: event.at,
            text: excerpt(text, LONGEST_QUOTATION),
            call: call.map(describe),
            fix: None,
        };
        let objection = |text: &str, call| sighting(Kind::Objection, words(text), text, Some(call));
        match &event.kind {
            EventKind::Prompt { text } if event.subagent.is_none() => {
                let call = rejected.take();
                if text.len() > LONGEST_PROMPT || text.starts_with(['/', '<']) {
                    continue;
                }
                seen.extend(call.map(|call| objection(text, call)));
                let requests = sentences(text).filter(|_| call.is_none());
                seen.extend(requests.map(|it| sighting(Kind::Request, words(it), it, None)));
            }
            EventKind::After { call, result } => {
                rejected = None;
                if result.status == CallStatus::Rejected && result.output.trim().is_empty() {
                    rejected = Some(call);
                } else if result.status == CallStatus::Rejected {
                    seen.push(objection(&result.output, call));
                } else if let Some(line) = error_line(call, result) {
                    let fix = fix_of(call, event, &events[place + 1..]);
                    seen.push(Sighting {
                        fix,
                        ..sighting(Kind::Error, signature(&line), &line, Some(call))
                    });
                }
            }
            _ => {}
        }
    }
    let routine = words(ROUTINE);
    seen.retain(|it| {
        // A language without spaces has a sentence for a word.
        let says_enough = it.words.len() > 1 || it.words.iter().any(|word| word.len() > 14);
        says_enough && !it.words.is_subset(&routine)
    });
    seen
}

/// The strongest first. An objection counts even once, since the user stopped the work for it.
pub fn recurrences(mut sightings: Vec<Sighting>) -> Vec<Recurrence> {
    sightings.sort_by(|a, b| (a.at, &a.text).cmp(&(b.at, &b.text)));
    let mut same: HashMap<_, Vec<&Sighting>> = HashMap::new();
    for sighting in &sightings {
        same.entry((sighting.kind, &sighting.words)).or_default().push(sighting);
    }
    let mut wordings = Vec::from_iter(same.into_values());
    wordings.sort_by_key(|it| (std::cmp::Reverse(it.len()), it[0].at, &it[0].text));
    let mut groups: Vec<Vec<&Sighting>> = Vec::new();
    for wording in wordings {
        match groups.iter_mut().take(MOST_GROUPS).find(|group| are_alike(group[0], wording[0])) {
            Some(group) => group.extend(wording),
            None => groups.push(wording),
        }
    }
    let mut all = Vec::from_iter(groups.iter().filter_map(|group| Some((sum_up(group)?, group))));
    all.sort_by_key(|(it, _)| std::cmp::Reverse((it.sessions, it.times)));
    // The sentences of a prompt that is used again and again are one request.
    let (mut found, mut owners) = (Vec::<Recurrence>::new(), HashMap::<_, usize>::new());
    for (recurrence, group) in all {
        let prompts = || group.iter().map(|it| (&it.session, it.at));
        let taken = Vec::from_iter(prompts().filter_map(|prompt| owners.get(&prompt).copied()));
        match taken.first().filter(|_| taken.len() * 4 > group.len() * 3) {
            Some(&owner) => {
                let text = &mut found[owner].text;
                *text = excerpt(&format!("{text} {}", recurrence.text), 2 * LONGEST_QUOTATION);
            }
            None => {
                let requests = prompts().filter(|_| recurrence.kind == Kind::Request);
                owners.extend(requests.map(|prompt| (prompt, found.len())));
                found.push(recurrence);
            }
        }
    }
    found
}

fn sum_up(group: &[&Sighting]) -> Option<Recurrence> {
    let sessions = BTreeSet::from_iter(group.iter().map(|it| &it.session)).len();
    let fixed = Vec::from_iter(group.iter().filter(|it| it.fix.is_some()));
    let shown = match group[0].kind {
        Kind::Objection => group[0],
        _ if sessions < FEWEST_SESSIONS => return None,
        Kind::Request => group[0],
        Kind::Error if fixed.len() < 2 => return None,
        Kind::Error => fixed.iter().min_by_key(|it| it.call.as_ref().map(String::len))?,
    };
    let first = group.iter().min_by_key(|it| it.at)?;
    Some(Recurrence {
        kind: shown.kind,
        text: shown.text.clone(),
        times: group.len(),
        sessions,
        call: shown.call.clone(),
        fix: shown.fix.clone(),
        key: format!("{:?} {:?}", first.kind, first.words),
    })
}

/// Two thirds of all their words are in both.
fn are_alike(one: &Sighting, other: &Sighting) -> bool {
    let shared = || one.words.intersection(&other.words).count();
    one.kind == other.kind
        && one.kind != Kind::Error
        && shared() * 5 >= (one.words.len() + other.words.len()) * 2
}

fn words(text: &str) -> BTreeSet<String> {
    let text = text.to_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric());
    let telling = words.filter(|word| !word.is_empty() && !listed(FILLER, word));
    telling.map(|word| stem(word).to_owned()).collect()
}

/// The line in which a failed command says why.
fn error_line(call: &ToolCall, result: &CallResult) -> Option<String> {
    command_of(call).filter(|_| result.status == CallStatus::Failed)?;
    let has = |line: &str, list| {
        let mut words =
            line.split_whitespace().map(|word| word.trim_matches([':', ',', '.', '[', ']', '"']));
        words.any(|word| listed(list, &word.to_lowercase()))
    };
    // An error stands at either end, and between them may be any file that the line printed.
    let lines = result.output.lines();
    let ends = lines.clone().take(3).chain(lines.rev().take(3)).map(without_escapes);
    let mut errors = ends.filter(|line| line.len() <= LONGEST_QUOTATION && has(line, ERROR_WORDS));
    errors.next().map(|line| line.trim().to_owned()).filter(|line| !has(line, WORK_WORDS))
}

/// An error's plain words, without the paths, numbers and patterns that differ each time.
fn signature(line: &str) -> BTreeSet<String> {
    // Two files that are missing have nothing in common.
    if line.contains("such file") {
        return words(line);
    }
    let words = line.split_whitespace().map(|word| word.trim_matches([':', ',', '.']));
    let plain = words.filter(|word| !word.is_empty() && word.chars().all(char::is_alphabetic));
    plain.map(str::to_lowercase).collect()
}

/// A changed form of the command that the same agent got to work soon after.
fn fix_of(failed: &ToolCall, event: &Event, later: &[Event]) -> Option<String> {
    let failed = command_of(failed)?;
    let failed_words = words(failed);
    let own = later.iter().filter(|it| it.subagent == event.subagent);
    let runs = own.filter_map(|it| match &it.kind {
        EventKind::After { call, result } => Some((command_of(call)?, result.status)),
        _ => None,
    });
    let (fix, _) = runs.take(CALLS_TO_FIX).find(|(command, status)| {
        let words = words(command);
        *status == CallStatus::Succeeded
            && *command != failed
            && words.intersection(&failed_words).count() * 2 >= words.len().max(failed_words.len())
    })?;
    Some(excerpt(fix, LONGEST_QUOTATION))
}

fn command_of(call: &ToolCall) -> Option<&str> {
    if let ToolAction::Run { command } = &call.action { Some(command) } else { None }
}

fn describe(call: &ToolCall) -> String {
    let name = |path: &std::path::Path| path.file_name().unwrap_or_default().display().to_string();
    let text = match &call.action {
        ToolAction::Run { command } => command.clone(),
        ToolAction::Change { files } => {
            format!(
                "{} {}",
                call.tool,
                Vec::from_iter(files.iter().map(|it| name(&it.path))).join(" ")
            )
        }
        ToolAction::Read { path } => format!("{} {}", call.tool, name(path)),
        ToolAction::Own { .. } | ToolAction::Other { .. } => call.tool.clone(),
    };
    excerpt(&text, LONGEST_QUOTATION)
}
