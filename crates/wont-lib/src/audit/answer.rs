//! Takes in the agent's answer, which is data: each draft must be a valid note that passes its own examples.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};
use wont_core::note::{Note, NoteText};
use wont_core::secrets::redact;
use wont_core::spec::{Action, RuleSpec};
use wont_core::text::{count, excerpt, one_line, printable};

use super::drafts::{Answered, Draft};
use super::material::Material;
use super::request::Request;
use crate::app::App;

pub const LARGEST_ANSWER: usize = 1 << 20;
const LONGEST_TEXT: usize = 400;
const MOST_FALSE_STARTS: usize = 20;

/// What became of an answer's drafts.
#[derive(Debug, Default)]
pub struct Outcome {
    pub kept: usize,
    /// These are in the next request.
    pub sent_back: usize,
    pub dropped: usize,
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "The agent drafted {} that passed the checks.", count(self.kept, "rule"))?;
        if self.dropped > 0 {
            write!(out, " Wont dropped {} that did not.", self.dropped)?;
        }
        if self.sent_back > 0 {
            write!(out, " `wont audit --prompt` sends back {} to be fixed.", self.sent_back)?;
        }
        Ok(())
    }
}

/// Every key is required, as the strictest client demands.
pub fn schema() -> String {
    let object = |properties: Value| {
        let required =
            Vec::from_iter(properties.as_object().into_iter().flat_map(|it| it.keys().cloned()));
        json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
    };
    let (text, regex) = (json!({"type": "string"}), json!({"type": ["string", "null"]}));
    let list = json!({"type": "array", "items": text});
    let rule = object(json!({
        "from": text, "text": text, "when": list, "match": regex, "unless": regex,
        "near": {"type": ["integer", "null"]}, "if": list, "needs": list,
        "action": {"type": "string", "enum": ["tell", "remind", "ask", "deny"]},
        "breaks": list, "keeps": list,
    }));
    object(json!({"request": text, "rules": {"type": "array", "items": rule}})).to_string()
}

/// Takes an answer to `wont audit --prompt`, since when the files and the history may have moved on.
pub fn take_later(
    app: &App,
    material: &mut Material,
    mut request: Request,
    answer: &str,
) -> Result<Outcome> {
    let answer = parse(answer)?;
    let id = answer["request"].as_str().unwrap_or_default();
    ensure!(
        id.split('-').next() == request.id.split('-').next(),
        "this is not an answer to request {}; the instructions may have changed since `wont audit --prompt`",
        request.id
    );
    if id != request.id {
        // What has begun to recur meanwhile was not asked about.
        let answered =
            Vec::from_iter(answer["rules"].as_array().into_iter().flatten().map(number_of));
        request.items.retain(|number, item| item.is_passage || answered.contains(number));
    }
    take(app, material, &request, &answer)
}

/// An answer that cannot be read changes nothing.
pub(super) fn take(
    app: &App,
    material: &mut Material,
    request: &Request,
    answer: &Value,
) -> Result<Outcome> {
    let rules = answer["rules"].as_array().map_or(&[][..], Vec::as_slice);
    ensure!(
        rules.is_empty() || rules.iter().any(|rule| request.items.contains_key(&number_of(rule))),
        "no rule of the answer says in `from` which passage it is for"
    );
    let mut outcome = Outcome::default();
    let mut answers: BTreeMap<&str, Answered> =
        request.items.values().map(|item| (&*item.key, Answered::default())).collect();
    for rule in rules {
        let item = request.items.get(&number_of(rule));
        let Some((item, answered)) = item.and_then(|it| Some((it, answers.get_mut(&*it.key)?)))
        else {
            outcome.dropped += 1;
            continue;
        };
        match draft(app, rule, item.is_passage) {
            Ok(draft) => {
                outcome.kept += 1;
                answered.drafts.push(draft);
            }
            Err(_) if !material.drafts.sent_back(&item.key).is_empty() => outcome.dropped += 1,
            Err(fault) => {
                outcome.sent_back += 1;
                let [rule, fault] =
                    [rule.to_string(), fault.to_string()].map(|it| excerpt(&redact(&it), 1500));
                answered.sent_back.push((rule, fault));
            }
        }
    }
    for (key, Answered { drafts, sent_back }) in answers {
        let kept = material.drafts.0.entry(key.to_owned()).or_default();
        let new = Vec::from_iter(drafts.into_iter().filter(|it| !kept.drafts.contains(it)));
        kept.drafts.extend(new);
        kept.sent_back = sent_back;
    }
    material.drafts.save(app)?;
    crate::health::setbacks::mark_read(app);
    Ok(outcome)
}

fn number_of(rule: &Value) -> String {
    rule["from"].to_string().trim_matches(['"', '[', ']']).to_owned()
}

/// A model may put its JSON in a fence, or after a sentence.
pub(super) fn parse(answer: &str) -> Result<Value> {
    ensure!(!answer.trim().is_empty(), "the answer is empty");
    let starts = answer.match_indices('{').take(MOST_FALSE_STARTS);
    let value_at = |(at, _): (usize, &str)| {
        serde_json::Deserializer::from_str(&answer[at..]).into_iter::<Value>().next()?.ok()
    };
    let found = starts.filter_map(value_at).find(|value| value["rules"].is_array());
    found.ok_or_else(|| {
        anyhow!(
            "the answer is not JSON with a list of `rules`: \"{}\"",
            excerpt(&redact(answer), 80)
        )
    })
}

fn draft(app: &App, rule: &Value, is_passage: bool) -> Result<Draft> {
    let list = |key: &str| {
        let items = rule[key].as_array().map_or(std::slice::from_ref(&rule[key]), Vec::as_slice);
        let texts = items.iter().filter_map(Value::as_str).filter(|text| !text.is_empty());
        Vec::from_iter(texts.map(|text| redact(text).into_owned()))
    };
    let text = one_line(&printable(&list("text").concat()));
    ensure!(
        !text.is_empty() && text.chars().count() <= LONGEST_TEXT,
        "`text` must be one short sentence"
    );
    let action: Action = list("action")
        .concat()
        .parse()
        .map_err(|_| anyhow!("`action` must be tell, remind, ask or deny"))?;
    ensure!(
        list("match").len() < 2 && list("unless").len() < 2,
        "`match` and `unless` are one regex each"
    );
    let spec = RuleSpec {
        when: list("when"),
        pattern: list("match").pop(),
        unless: list("unless").pop(),
        near: rule["near"].as_u64().and_then(|lines| lines.try_into().ok()),
        conditions: list("if"),
        needs: list("needs"),
        check: None,
        action: if is_passage { action.max(Action::Remind) } else { action },
        breaks: list("breaks"),
        keeps: list("keeps"),
    };
    let mut note = NoteText::from_body(&text);
    note.set_rule(&spec);
    let note = Note::parse_with(&note.to_string(), |rule, spec| app.examples().check(rule, spec))
        .and_then(|_| wont_guards::validate(&note.to_string()))
        .map_err(|error| anyhow!(error.message))?;
    let rule = note.rule.context("it has no `when`")?;
    let is_standing = rule.at_start() && !is_passage;
    ensure!(is_standing || !spec.breaks.is_empty(), "it has no example in `breaks`");
    ensure!(
        !is_passage || rule.forbids || !rule.needs.is_empty(),
        "it checks nothing, and the agent reads the file anyway"
    );
    Ok(Draft { text, spec })
}
