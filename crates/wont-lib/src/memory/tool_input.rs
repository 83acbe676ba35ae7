//! The arguments of the agent's `remember`.

use anyhow::{Result, bail, ensure};
use serde_json::{Map, Value};
use wont_core::keyword;
use wont_core::note::{Author, NoteText, Scope};

use super::Request;

/// In the order in which a note has them.
const SINGLE: [&str; 5] = ["kind", "status", "action", "match", "unless"];
const LISTS: [&str; 8] = ["when", "if", "needs", "breaks", "keeps", "cites", "rejected", "revisit"];
/// Only Wont sets these.
const RESERVED: [&str; 3] = ["by", "role", "follows"];

impl Request {
    /// Some models fill every field, and leave empty those that they do not mean.
    pub(super) fn of_tool(mut input: Map<String, Value>) -> Result<Self> {
        input.retain(|_, value| {
            !value.is_null() && value.as_str().is_none_or(|text| !text.trim().is_empty())
        });
        let mut take = |key: &str| match input.remove(key) {
            None => Ok(None),
            Some(Value::String(text)) => Ok(Some(text)),
            Some(_) => bail!("`{key}` takes one string"),
        };
        let (body, id, topic, scope) = (take("text")?, take("id")?, take("topic")?, take("scope")?);
        ensure!(
            id.is_some() || body.is_some(),
            "give the note as `text`, or the `id` of one to update"
        );
        let mut text = NoteText::new(&body.unwrap_or_default())?;
        for key in SINGLE {
            text.set_list(key, take(key)?.as_slice());
        }
        let scope = scope.map(|word| keyword("scope", &word)).transpose();
        let mut scope = scope.map_err(anyhow::Error::msg)?.unwrap_or(Scope::Project);
        for wider in [Scope::Global, Scope::Shared] {
            if input.remove(&wider.to_string()).is_some_and(|flag| flag == true) {
                scope = wider;
            }
        }
        for key in LISTS {
            let list = match input.remove(key).unwrap_or(Value::Array(Vec::new())) {
                // Where a field may be either, models often send the list as a string of JSON.
                Value::String(one) => Ok(serde_json::from_str(&one).unwrap_or_else(|_| vec![one])),
                several => serde_json::from_value::<Vec<String>>(several),
            };
            let Ok(list) = list else {
                bail!("for `{key}`, expected a string or a list of strings")
            };
            text.set_list(key, &list);
        }
        if !text.has("unless") && (id.is_none() || text.has("when")) {
            input.remove("near");
        }
        input.sort_keys();
        for (key, value) in &input {
            text.set(super::request::key(key)?, value);
        }
        RESERVED.iter().for_each(|key| text.remove(key));
        Ok(Self { text, author: Author::Agent, scope, topic, id, name: None })
    }
}
