//! When a step is due: before what, and after which change.

use wont_shell::listed;

use super::grammar::{lookup, phrase, tidy, words};
use super::place::{Fit, Place};
use super::terms::{self, Terms};

/// Bounds the work on a run-on sentence.
const MOST_CUTS: usize = 12;

#[derive(Clone, Debug, Default)]
pub(super) struct Timing {
    pub gates: Vec<Gate>,
    /// The files whose change makes the step due.
    pub changed: Option<Place>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Gate {
    Commit,
    Push,
    PullRequest,
    Merge,
    Finish,
    Command(String),
}

impl Timing {
    /// Takes "before committing" and "whenever `x` changes" out of a clause, and returns the rest.
    pub fn split(clause: &str, terms: &Terms) -> (Self, String) {
        let mut timing = Self::default();
        let mut rest = clause.to_owned();
        // One of each, in either order.
        for _ in 0..2 {
            let Some((found, without)) =
                Self::leading(&rest, terms).or_else(|| Self::trailing(&rest, terms))
            else {
                break;
            };
            timing.add(found);
            rest = without;
        }
        (timing, rest)
    }

    /// What is said later, or further in, wins.
    pub fn add(&mut self, other: Self) {
        if !other.gates.is_empty() {
            self.gates = other.gates;
        }
        self.changed = other.changed.or(self.changed.take());
    }

    pub fn is_empty(&self) -> bool {
        self.gates.is_empty() && self.changed.is_none()
    }

    fn leading(clause: &str, terms: &Terms) -> Option<(Self, String)> {
        if !words!(
            "^({must}(before|after|when|whenever|if|once|on|at|pre|post|for)|{terms} changed|\
             definition|done|completion|pr|pull)"
        )
        .is_match(clause)
        {
            return None;
        }
        let starts_the_order = words!(
            "must|always|also|then|run|re run|rerun|ensure|update|regenerate|rebuild|add|need"
        );
        let commas = clause.match_indices(" , ").map(|(at, _)| at);
        let mut ends: Vec<usize> =
            commas.chain(starts_the_order.find_iter(clause).map(|at| at.start())).collect();
        ends.push(clause.len());
        ends.sort_unstable();
        let is_the_order = |&at: &usize| {
            let (head, next) =
                (&clause[..at], clause[at + 3..].split(' ').next().unwrap_or_default());
            listed("run execute must always", next)
                || head.contains('X')
                    && !next.starts_with('X')
                    && !listed("or and like except", next)
        };
        let order = clause.match_indices(" , ").map(|(at, _)| at).find(is_the_order);
        ends.retain(|&end| order.is_none_or(|order| end <= order));
        // The longest reading, so that a list of files is not cut at its first comma.
        ends.into_iter().take(MOST_CUTS).rev().find_map(|end| {
            Some((Self::parse(&tidy(&clause[..end]), terms)?, tidy(&clause[end..])))
        })
    }

    fn trailing(clause: &str, terms: &Terms) -> Option<(Self, String)> {
        let starts = words!(
            "(right |just |once )?(before|after|when|whenever|if|at end|(for|on) \
             (changes?|edits?))"
        );
        starts.find_iter(clause).take(MOST_CUTS).find_map(|start| {
            let (rest, phrase) = clause.split_at(start.start());
            let parts =
                phrase!("(?<timing>.+?)( (, )?and (fix|address|resolve|commit|ensure|check) .*)?")
                    .parse(phrase.trim_end_matches(" , always"))?;
            Some((
                Self::parse(&parts["timing"], terms)?,
                tidy(rest).trim_end_matches(" and").to_owned(),
            ))
        })
    }

    fn parse(text: &str, terms: &Terms) -> Option<Self> {
        let finished = phrase!(
            "definition of done|done means|completion checklist|at \
             end( of (task|session|turn|work|change))?|(when|once|after) \
             (are |have )?(done|finished|finish|complete|completed)( \
             (with )?(task|work|changes?|make changes|edit|coding|feature))?"
        );
        if finished.is(text) {
            return Some(Self { gates: vec![Gate::Finish], changed: None });
        }
        let before = phrase!(
            "{must}(right |just |once )?before (?<gates>.+?)( (checklist|checks|steps))?",
            "pre (?<gates>commit|push|pr|merge)( \
             (checklist|checks?|steps|requirements|workflow|routine|validation|verification))?",
            "(?<gates>pr|pull request) checklist",
            "(when|once) (are )?(ready|about) to (?<gates>.+)",
        );
        let of_some_changes = phrase!(
            "before (?<gates>commit|push) (changes?|edits?) (to|in|under) (?<files>.+)",
            "before (?<gates>commit|push) (?<files>.+) (changes?|code|files)",
        );
        if let Some(parts) = of_some_changes.parse(text)
            && let Some(files) = Place::parse(&parts["files"], terms, Fit::Loose)
        {
            return Some(Self {
                gates: Gate::parse_all(&parts["gates"], terms)?,
                changed: Some(files),
            });
        }
        match before.parse(text) {
            Some(parts) => {
                Some(Self { gates: Gate::parse_all(&parts["gates"], terms)?, changed: None })
            }
            None => Some(Self { gates: Vec::new(), changed: Some(changed_files(text, terms)?) }),
        }
    }
}

impl Gate {
    /// "committing or pushing"
    pub fn parse_all(text: &str, terms: &Terms) -> Option<Vec<Self>> {
        let joined = text.replace(" , ", " or ").replace(" / ", " or ");
        let mut gates: Vec<Self> = words!("or|and")
            .split(&joined)
            .map(str::trim)
            .filter(|gate| !gate.is_empty())
            .map(|gate| Self::parse(gate, terms))
            .collect::<Option<_>>()?;
        gates.dedup();
        // In "before pushing, `x` must pass" the command is the step.
        let is_command = |gate: &Self| matches!(gate, Self::Command(_));
        let runs_on = text.contains(", X") && !is_command(gates.first()?);
        (!gates.is_empty() && !runs_on).then_some(gates)
    }

    fn parse(text: &str, terms: &Terms) -> Option<Self> {
        let named = lookup!(text,
            "(make |create |git |can |single )?commits?( (changes?|code|work|anything|them|it|\
             result))?( to (repo|repository|git)| goes in| lands)?|(code|changes?|anything|it) (is|are) \
             committed" => Self::Commit,
            "(git |can )?(push|pushes)( (changes?|code|work|anything|commits?|branch|them|\
             it))?( to (remote|origin|github))?|(code|changes?|anything|it) (is|are) pushed" => Self::Push,
            "((open|create|submit|raise|send|make|file|filing|put up|putting up|update) \
             )?{pull request}( (is opened|creation|for review))?|mark {pull request} \
             (as )?ready( for review)?|submit for review|(request|ask for) review"
                => Self::PullRequest,
            "merge( {pull request})?" => Self::Merge,
            "(finish|complete|end|stop|wrap up|hand (off|back|over)|handoff|return|submit)( \
             (up|task|work|turn|session|changes?|code|control|response))*( \
             (back|to (user|me)))?( that (edits|changes|touches) code)?|\
             ((consider|mark|declare|call|report|claim|say|tell (me|user)) \
             )?((that|task|work|it|changes?|feature|anything|job) )*(as |is |are |its )?(done|\
             complete|completed|finished|ready|success|victory|completion)|\
             (final (answer|response|message|summary)|report( back)?|respond|responding|reply|\
             replying|call it day|hand (work|it|task) (back|off|over))" => Self::Finish,
        );
        if named.is_some() {
            return named;
        }
        let parts =
            phrase!("({run} |use |{word} (with|via|like) )?(?<command>{term})").parse(text)?;
        let command = terms
            .get(&parts["command"])
            .filter(|term| terms::is_command(term) || term.contains(' '))?;
        terms::program(command)?;
        Some(match terms::fixed_words(command).join(" ").as_str() {
            "git commit" => Self::Commit,
            command => Self::Command(command.to_owned()),
        })
    }

    pub fn trigger(&self) -> String {
        match self {
            Self::Commit => "commit".to_owned(),
            Self::Push => "run git push".to_owned(),
            Self::PullRequest => "run gh pr create".to_owned(),
            Self::Merge => "run gh pr merge".to_owned(),
            Self::Finish => "stop".to_owned(),
            Self::Command(command) => format!("run {command}"),
        }
    }

    /// As it reads after "before".
    pub fn describe(&self) -> String {
        match self {
            Self::Commit => "committing".to_owned(),
            Self::Push => "pushing".to_owned(),
            Self::PullRequest => "opening a pull request".to_owned(),
            Self::Merge => "merging a pull request".to_owned(),
            Self::Finish => "finishing".to_owned(),
            Self::Command(command) => format!("`{command}`"),
        }
    }
}

fn changed_files(text: &str, terms: &Terms) -> Option<Place> {
    let any_code = phrase!(
        "{must}(after|when|whenever) (make |have made )?((code|source|file) )?(changes?|edits?|\
         modifications?)( to code)?"
    );
    if any_code.is(text) {
        return Some(Place::default());
    }
    let forms = phrase!(
        "{must}(after|when|whenever|if|once|on|for|with) \
         (have )?((add|create|remove|delete|rename) (, |or |, or |/ ))*((make )?(changes?|\
         edits?|modifications?|updates?) (to|in|under|of)|{change}|changed|edited|modified|\
         touched|updated)( (,|or|, or|/) (add|create|remove|delete|rename|{change}))* \
         (?<files>.+)",
        "{must}(after|when|whenever|if|once) (?<files>.+?) \
         (changes?|changed|(has|have) changed|(is|are|gets?|was|were|has been|have been) \
         (changed|edited|modified|updated|touched))",
        "(?<files>{terms}) changed",
        "{must}after ({word} )?(changes?|edits?) like (?<files>{terms})",
        "{must}(after|when|whenever|if) (add|create) (?<files>(new )?(files?|migrations?) .+)",
    );
    forms.readings(text).find_map(|parts| Place::parse(&parts["files"], terms, Fit::Loose))
}
