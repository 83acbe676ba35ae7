//! What one event says of a secret that a later one holds: the question for a password, the id of a
//! page's password field, the id of a background task that prints a secret.
//!
//! A cue is kept among the session's hashes, so it is stored, learned again and blanked with them.

use super::context::describes_secret_field;
use super::{Found, names, values};
use crate::event::CallResult;

/// No text holds a cue, since it starts with a null.
fn cue(kind: &str, id: &str) -> String {
    format!("\0{kind} {id}")
}

impl Found {
    /// Notes a reply that ends by asking for a secret.
    pub fn in_reply(&mut self, text: &str) {
        let Some(question) = text.trim_end().strip_suffix('?') else { return };
        let sentence = question.rsplit(['\n', '.']).next().unwrap_or_default();
        if names::has_word(sentence, "password passphrase token key secret") {
            self.seen.add(&cue("question", ""));
        }
    }

    /// Takes a prompt of one varied word for the answer to such a question.
    pub fn in_prompt(&mut self, text: &str) {
        let word = text.trim();
        let is_answer = values::is_real_password(word) && !word.contains(['/', '.']);
        if is_answer && self.seen.has(&cue("question", "")) {
            self.add_certain(word);
        }
    }

    /// In a page's snapshot: `uid=1_5 textbox "Password"`, `textbox "Password" [ref=e5]`.
    pub(super) fn note_secret_fields(&mut self, snapshot: &str) {
        for (at, mark) in snapshot.match_indices("textbox \"") {
            let before = snapshot[..at].rsplit('\n').next().unwrap_or_default();
            let after = snapshot[at + mark.len()..].lines().next().unwrap_or_default();
            let (label, after) = after.split_once('"').unwrap_or_default();
            if let Some(id) = word_after(before, "uid=").or(word_after(after, "ref="))
                && describes_secret_field(label)
            {
                self.seen.add(&cue("field", id));
            }
        }
    }

    pub(super) fn is_secret_field(&self, id: &str) -> bool {
        self.seen.has(&cue("field", id))
    }

    /// `result` is that of a command that prints a secret.
    pub(super) fn note_background_task(&mut self, result: &CallResult) {
        if let Some(id) = &result.background {
            self.seen.add(&cue("task", id));
        }
    }

    pub(super) fn is_secret_task(&self, id: &str) -> bool {
        self.seen.has(&cue("task", id))
    }
}

fn word_after<'a>(text: &'a str, mark: &str) -> Option<&'a str> {
    let (_, after) = text.split_once(mark)?;
    after.split([' ', '\n', ']', '.']).next()
}
