//! What a hook answers, in no client's words.

use std::borrow::Cow;

use crate::text::{clip, count};

/// About 2,000 tokens, for a decision's reason and again for the context.
const MODEL_BYTES: usize = 8000;
const USER_BYTES: usize = 2000;
const NOTE_OF_CUT_BYTES: usize = 32;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    pub decision: Decision,
    /// Text for the model that stops nothing.
    pub context: Vec<String>,
    /// Lines for the user alone.
    pub notices: Vec<String>,
    /// What the model reads in place of the tool's response, in the same shape.
    pub output: Option<serde_json::Value>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Decision {
    /// No objection: the client's own permissions decide.
    #[default]
    None,
    /// Run without a prompt. Only ever for Wont's own tools.
    Approve,
    Ask(String),
    Deny(String),
    /// Go on with the turn instead of stopping.
    Hold(String),
}

impl Reply {
    /// Keeps each part within its limit, however many rules fire and however long their notes are.
    pub fn cap(&mut self) {
        if let Decision::Ask(reason) | Decision::Deny(reason) | Decision::Hold(reason) =
            &mut self.decision
        {
            cap(reason, MODEL_BYTES);
        }
        for (texts, limit) in [(&mut self.context, MODEL_BYTES), (&mut self.notices, USER_BYTES)] {
            if texts.iter().map(String::len).sum::<usize>() > limit {
                let mut all = texts.join("\n");
                cap(&mut all, limit);
                *texts = vec![all];
            }
        }
    }
}

/// The first lines are the strictest rules', and the last says what became of the call.
fn cap(text: &mut String, limit: usize) {
    if text.len() <= limit {
        return;
    }
    let mut lines: Vec<_> = text.lines().map(|line| clip(line, limit / 4)).collect();
    let last = lines.pop().unwrap_or_default();
    let (mut room, total) = (limit - last.len() - NOTE_OF_CUT_BYTES, lines.len());
    let fits =
        |line: &Cow<'_, str>| room.checked_sub(line.len() + 1).map(|rest| room = rest).is_some();
    let mut kept: Vec<_> = lines.into_iter().take_while(fits).collect();
    if kept.len() < total {
        kept.push(format!("And {}.", count(total - kept.len(), "more line")).into());
    }
    kept.push(last);
    *text = kept.join("\n");
}
