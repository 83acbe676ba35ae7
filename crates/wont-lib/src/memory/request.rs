//! What someone asks Wont to remember.

use anyhow::{Result, ensure};
use wont_core::note::{Author, NoteText, Scope};

#[derive(Clone, Debug)]
pub struct Request {
    pub text: NoteText,
    pub author: Author,
    pub scope: Scope,
    pub topic: Option<String>,
    /// The note to rewrite, or the id for a new one.
    pub id: Option<String>,
    /// What to name a new note after, in place of its first words.
    pub name: Option<String>,
}

/// The name, if a note can have it as a key.
pub fn key(name: &str) -> Result<&str> {
    let is_plain = name.starts_with(char::is_alphabetic)
        && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    ensure!(is_plain, "`{name}` cannot be a key; use letters, digits and dashes");
    Ok(name)
}
