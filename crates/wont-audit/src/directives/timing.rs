//! When a step is due: before what, and after which change.

use super::files;
use super::grammar::{lookup, phrase, words};
use super::place::Place;
use super::terms::{self, Terms};

#[derive(Clone, Debug)]
pub(super) struct Timing {
    pub gates: Vec<Gate>,
    /// The files whose change makes the step due. With nothing included, any code.
    pub changed: Option<Place>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Gate {
    Commit,
    Push,
    PullRequest,
    Finish,
    Command(String),
}

impl Timing {
    /// "before committing", "whenever `x` changes"
    pub fn parse(text: &str, terms: &Terms) -> Option<Self> {
        if let Some(gates) = text.strip_prefix("before ") {
            let gates = words!("or|and").replace_all(gates, ",").replace('/', ",");
            let each = gates.split(',').map(str::trim).filter(|gate| !gate.is_empty());
            let gates: Vec<Gate> =
                each.map(|gate| Gate::parse(gate, terms)).collect::<Option<_>>()?;
            return (!gates.is_empty()).then_some(Self { gates, changed: None });
        }
        Some(Self { gates: vec![Gate::Finish], changed: Some(changed_files(text, terms)?) })
    }

    /// Each way to read a statement as an order with its timing before or after it.
    pub fn split<'a>(text: &'a str, terms: &Terms) -> Vec<(Self, &'a str)> {
        let starts = words!("before|after|when|whenever|if").find_iter(text);
        let trailing = starts.map(|at| (&text[at.start()..], &text[..at.start()]));
        let orders = words!("always|must|also|run|ensure|update|edit").find_iter(text);
        let ends = text.match_indices(", ").map(|(at, _)| at).chain(orders.map(|at| at.start()));
        let trim = |part: &'a str| part.trim_matches([',', ' ']);
        // The bound keeps the work on a run-on sentence linear.
        (trailing.chain(ends.map(|at| text.split_at(at))).take(16))
            .filter_map(|(timing, order)| Some((Self::parse(trim(timing), terms)?, trim(order))))
            .collect()
    }
}

impl Gate {
    fn parse(text: &str, terms: &Terms) -> Option<Self> {
        let named = lookup!(text,
            "(make |create |git )?commits?( (changes?|code|work|anything))?" => Self::Commit,
            "(git )?push( (changes?|code|work|anything|commits?))?" => Self::Push,
            "((open|create|submit) )?{pull request}" => Self::PullRequest,
            "(finish|complete)( (task|work|changes?))?|handoff|(consider|mark|declare) \
             ((task|work|changes?) )?(as )?(done|complete|finished)" => Self::Finish,
        );
        named.or_else(|| {
            let command = terms.get(text.trim_start_matches("run "))?;
            let is_sure = terms::is_command(command) && terms::is_whole_command(command);
            is_sure.then(|| match command {
                "git commit" => Self::Commit,
                command => Self::Command(command.to_owned()),
            })
        })
    }

    pub fn trigger(&self) -> String {
        match self {
            Self::Commit => "commit".to_owned(),
            Self::Push => "run git push".to_owned(),
            Self::PullRequest => "run gh pr create".to_owned(),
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
            Self::Finish => "finishing".to_owned(),
            Self::Command(command) => format!("`{command}`"),
        }
    }
}

fn changed_files(text: &str, terms: &Terms) -> Option<Place> {
    if phrase!("after (make )?(code )?(changes?|edits?|modifications?)").is(text) {
        return Some(Place::default());
    }
    let forms = phrase!(
        "(after|when|whenever|if) ((make )?(changes?|edits?) (to|in|under)|{change}) (?<files>.+)",
        "(after|when|whenever|if) (?<files>.+?) (changes?|(is|are) (changed|edited|modified))",
    );
    forms.readings(text).find_map(|parts| files::parse(&parts["files"], terms))
}
