//! Reads one passage: which statements have a sure form, and whether their neighbours limit them.

use wont_core::spec::Action;

use super::document::{Document, Entry};
use super::doubt::{self, Doubt};
use super::grammar::{phrase, words};
use super::place::Reach;
use super::proposal::Proposal;
use super::setting::{Lead, Setting};
use super::shapes::{self, Context, Found};
use super::statement::{self, Joint, Statement};
use super::terms::Terms;

/// A passage with more is an essay, in which no sentence stands alone.
const MOST_STATEMENTS: usize = 16;
const LONGEST_LABEL: usize = 4;

#[derive(Default)]
pub(super) struct Reading {
    pub proposals: Vec<Proposal>,
    /// Whether it gives an order that no proposal covers.
    pub has_more: bool,
}

pub(super) fn read(entry: &Entry, document: &Document, reach: &Reach) -> Reading {
    let mut reading = Reading::default();
    let mut untaken = Vec::new();
    let mut setting = entry.setting.clone();
    if entry.passage.is_excerpt || entry.statements.len() > MOST_STATEMENTS {
        setting.doubt = Doubt::Limit;
    }
    for (at, statement) in entry.statements.iter().enumerate() {
        let proposals = propose(at, entry, &setting, document, reach).unwrap_or_default();
        if proposals.is_empty() {
            if is_a_label(statement, entry.statements.get(at + 1)) {
                setting.enter_title(&statement.text, &document.terms);
            } else {
                setting.enter_prose(&statement.text, &document.terms);
                untaken.push(statement);
            }
        }
        reading.proposals.extend(proposals);
    }
    reading.has_more = if reading.proposals.is_empty() {
        is_a_directive(entry)
    } else {
        untaken.into_iter().any(is_another_order)
    };
    reading
}

fn is_a_label(statement: &Statement, next: Option<&Statement>) -> bool {
    let is_short = statement.text.split(' ').count() <= LONGEST_LABEL;
    let is_an_order = statement::is_an_order(&statement.text);
    match next.map(|next| next.joint) {
        Some(Joint::Colon) => true,
        _ => is_short && !is_an_order,
    }
}

fn propose(
    at: usize,
    entry: &Entry,
    setting: &Setting,
    document: &Document,
    reach: &Reach,
) -> Option<Vec<Proposal>> {
    let (statement, later) = entry.statements[at..].split_first()?;
    let is_subordinate = matches!(statement.joint, Joint::Aside | Joint::Resumed | Joint::Reason);
    if setting.doubt == Doubt::Limit || is_subordinate {
        return None;
    }
    let terms = &document.terms;
    let context = Context {
        terms,
        reach,
        setting,
        instead: alternatives(later, terms),
        commands: &document.commands,
        passage: &entry.skeleton,
    };
    let Found { mut proposals, bears } = shape(at, entry, &context)?;
    let forbids = proposals.iter().any(|proposal| proposal.spec.needs.is_empty());
    let asks = proposals.iter().all(|proposal| proposal.spec.action == Action::Ask);
    let speaks_of_consent = words!("ask|asks|asked|approval|approves?|permission|confirm|told");
    if setting.doubt.max(doubt_after(later, entry, terms)) > bears
        || forbids && !asks && speaks_of_consent.is_match(&entry.skeleton)
        || forbids && !asks && document.excuses(statement, entry)
    {
        return None;
    }
    for proposal in &mut proposals {
        proposal.confine(reach);
        if asks && wants_each_approval(&entry.passage.text) {
            proposal.spec.needs.push("approval".to_owned());
        }
    }
    proposals.iter().all(Proposal::proves_itself).then_some(proposals)
}

/// The statement's shape, with what its list's lead adds.
fn shape(at: usize, entry: &Entry, context: &Context) -> Option<Found> {
    let text = entry.statements[at].text.as_str();
    let is_an_item = at == 0 && entry.passage.is_item;
    let completes_a_ban = is_an_item && !entry.passage.text.starts_with(['✅', '✓', '✔']);
    let own_stance = phrase!("(BAD )?(?<text>(never|no|avoid|always) .+)").parse(text);
    match (&context.setting.lead, own_stance) {
        (Lead::Due(timing), _) => shapes::read_due(text, timing, context)
            .filter(|_| entry.passage.is_item && (is_an_item || !entry.passage.is_fenced)),
        _ if entry.passage.is_fenced => None,
        (Lead::None, None) => shapes::read(text, context),
        (Lead::Never, None) if completes_a_ban => {
            shapes::read(&format!("never {}", text.trim_start_matches("BAD ")), context)
        }
        (Lead::NeverRun, None) if completes_a_ban => {
            shapes::read(&format!("never run {text}"), context)
        }
        (_, Some(parts)) => shapes::read(&parts["text"], context),
        (_, None) => None,
    }
}

fn doubt_after(later: &[Statement], entry: &Entry, terms: &Terms) -> Doubt {
    let own = later.iter().take_while(|statement| statement.joint != Joint::Sentence).count();
    let (remarks, sentences) = later.split_at(own);
    let of_remark = |remark: &Statement| match remark.joint {
        Joint::Resumed => Doubt::Limit,
        // A comment on a command says what it does, and may say for which part.
        _ if entry.passage.is_fenced && doubt::of_prose(&remark.text, terms) > Doubt::Prose => {
            Doubt::Limit
        }
        _ => doubt::of_remark(&remark.text, terms),
    };
    let limits = |sentence: &Statement| {
        doubt::sets_a_condition(&sentence.text)
            || sentence.joint == Joint::Sentence && doubt::opens_a_limit(&sentence.text)
    };
    if sentences.iter().any(limits) {
        return Doubt::Limit;
    }
    remarks.iter().map(of_remark).max().unwrap_or_default()
}

/// What the next statement says to use instead.
fn alternatives<'a>(later: &[Statement], terms: &'a Terms) -> Vec<&'a str> {
    let form = phrase!("(always )?(use|prefer|run) (?<instead>{terms})( instead)?");
    let parts = later.first().and_then(|next| form.parse(&next.text));
    parts.map(|parts| terms.within(&parts["instead"])).unwrap_or_default()
}

fn wants_each_approval(text: &str) -> bool {
    words!("(each|every) time|before (each|every)|carry over").is_match(&text.to_lowercase())
}

fn is_a_directive(entry: &Entry) -> bool {
    let completes_its_lead = match entry.setting.lead {
        Lead::None => entry.setting.lists_orders,
        Lead::Faults => !entry.passage.is_fenced,
        _ => true,
    };
    if entry.passage.is_item && completes_its_lead {
        return true;
    }
    if entry.passage.is_fenced {
        return words!("never|must|always|before (commit|push)").is_match(&entry.skeleton);
    }
    entry.statements.iter().any(|statement| statement::is_an_order(&statement.text))
}

/// Beside a statement that was taken, an order that is not just its reason or alternative.
fn is_another_order(statement: &Statement) -> bool {
    let text = &statement.text;
    match statement.joint {
        Joint::Sentence => statement::is_an_order(text) && !text.ends_with(" instead"),
        _ => words!("^(never|no|always|avoid)|must").is_match(text),
    }
}
