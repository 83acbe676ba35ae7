//! What someone asks Wont to remember.

use wont_core::note::{Author, NoteText, Scope};

#[derive(Debug)]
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
