//! Notes that a new one repeats, resembles or contradicts.

use wont_core::knowledge::contradictions;
use wont_core::note::similar::Gist;
use wont_core::note::{Card, Kind, Note, NoteText, Scope, Words};
use wont_core::spec::{Action, RuleSpec};
use wont_core::text::excerpt;
use wont_store::notes::Catalog;

/// Keys that a repeated note may give anew, since the earlier value is not lost or is of no use.
const RENEWABLE_KEYS: [&str; 6] = ["by", "date", "stage", "action", "breaks", "keeps"];
/// Keys whose values are compared as the rule or the citations that they make.
const COMPARED_KEYS: [&str; 7] = ["when", "match", "unless", "if", "needs", "check", "cites"];

/// The active notes that a new one in this scope would stand beside.
pub(super) fn neighbours(catalog: &Catalog, scope: Scope) -> impl Iterator<Item = &Card> {
    catalog.cards.iter().filter(move |card| {
        card.is_active()
            && card.kind != Kind::Diary
            && (card.scope == scope || (scope == Scope::Project && card.scope != Scope::Builtin))
    })
}

/// Whether `old` can take in `new` with nothing of either lost: the words are the same, and no key
/// is given another value.
pub(super) fn can_take(old: (&Note, &NoteText), new: (&Note, &NoteText)) -> bool {
    let ((old, old_text), (new, new_text)) = (old, new);
    let reach = |spec: &RuleSpec| RuleSpec {
        action: Action::Tell,
        breaks: Vec::new(),
        keeps: Vec::new(),
        ..spec.clone()
    };
    let rules_agree = old.rule.is_none()
        || new.rule.is_none()
        || (reach(&old.spec) == reach(&new.spec)
            && (new.spec.action >= old.spec.action || !new_text.has("action")));
    // Citations narrow a convention to some files, and Wont adds them by itself to a decision.
    let cites_agree = old.cites == new.cites
        || (new.kind != Kind::Convention && (old.cites.is_empty() || new.cites.is_empty()));
    let key_agrees = |key: &str| {
        let key = key.to_lowercase();
        RENEWABLE_KEYS.contains(&&*key)
            || COMPARED_KEYS.contains(&&*key)
            || !old_text.has(&key)
            || old_text.list(&key) == new_text.list(&key)
    };
    Words::of(&old.body) == Words::of(&new.body)
        && rules_agree
        && cites_agree
        && new_text.keys().all(key_agrees)
}

/// What the writer of `new` should know of the notes beside it.
pub(super) fn remark(catalog: &Catalog, new: &Card, supersedes: &[String]) -> Option<String> {
    if !new.is_active() || new.kind == Kind::Diary {
        return None;
    }
    let mut others: Vec<&Card> = neighbours(catalog, new.scope).collect();
    others.retain(|other| {
        other.id != new.id
            && !supersedes.contains(&other.id)
            && new.corrects.as_deref() != Some(&other.id)
    });
    let quoted = |card: &Card| format!("[{}]: {:?}", card.id, excerpt(&card.summary, 100));
    let fix = |card: &Card| format!("set `supersedes: {}` on [{}]", card.id, new.id);
    let pairs = contradictions(&[&others[..], &[new]].concat());
    let opposed = pairs.into_iter().find_map(|pair| match pair {
        [own, other] | [other, own] if std::ptr::eq(own, new) => Some(other),
        _ => None,
    });
    if let Some(other) = opposed {
        let (quoted, fix) = (quoted(other), fix(other));
        return Some(format!("It may contradict {quoted}. If that no longer holds, {fix}."));
    }
    let gist = Gist::of(&new.summary);
    let alike = others.into_iter().find(|other| gist.same_as(&Gist::of(&other.summary)))?;
    Some(format!("It is much like {}. Both apply; to keep one, {}.", quoted(alike), fix(alike)))
}
