//! One question for the user, and what each answer does.

use anyhow::{Context, Result, ensure};
use wont_core::note::{Card, NoteText};
use wont_core::redacted::Redacted;
use wont_core::secrets::redact;
use wont_core::text::{clip, one_line};

use super::{Draft, Question};
use crate::app::App;

const LONGEST_LINE: usize = 400;

#[derive(Clone, Copy)]
pub enum Answer<'a> {
    /// With the agent's own text, for an item that writes one out.
    Yes(Option<&'a Draft>),
    No,
}

type Later<'a, T> = Box<dyn FnOnce() -> Result<T> + 'a>;
/// Makes the change, and says what it did.
type Yes<'a> = Box<dyn FnOnce(Option<&Draft>) -> Result<String> + 'a>;

pub struct Item<'a> {
    /// The same for as long as it is the same question. Once answered, a key is never asked again.
    pub(crate) key: String,
    pub(crate) is_minor: bool,
    is_for_all_projects: bool,
    question: String,
    evidence: Vec<String>,
    more: Option<Later<'a, Vec<String>>>,
    change: String,
    yes: Yes<'a>,
    no: Option<Later<'a, ()>>,
}

impl<'a> Item<'a> {
    /// `change` goes on from "Yes", as in "makes it active."
    pub fn new(
        key: String,
        question: String,
        change: impl Into<String>,
        yes: impl FnOnce() -> Result<String> + 'a,
    ) -> Self {
        Self::taking_a_draft(key, question, change, |draft| {
            ensure!(draft.is_none(), "only a `skill:` item takes `--draft`");
            yes()
        })
    }

    pub fn taking_a_draft(
        key: String,
        question: String,
        change: impl Into<String>,
        yes: impl FnOnce(Option<&Draft>) -> Result<String> + 'a,
    ) -> Self {
        let (change, yes, evidence) = (change.into(), Box::new(yes), Vec::new());
        Self {
            key,
            is_minor: false,
            is_for_all_projects: false,
            question,
            evidence,
            more: None,
            change,
            yes,
            no: None,
        }
    }

    pub fn evidence(mut self, lines: impl IntoIterator<Item = String>) -> Self {
        self.evidence.extend(lines);
        self
    }

    /// Evidence that is gathered only when the item is shown.
    pub fn more(self, lines: impl FnOnce() -> Result<Vec<String>> + 'a) -> Self {
        Self { more: Some(Box::new(lines)), ..self }
    }

    /// What a no does, beyond settling the question.
    pub fn on_no(self, no: impl FnOnce() -> Result<()> + 'a) -> Self {
        Self { no: Some(Box::new(no)), ..self }
    }

    /// It comes last, and the user is not told that it waits.
    pub fn minor(self, is_minor: bool) -> Self {
        Self { is_minor, ..self }
    }

    /// An answer in one project settles it in all.
    pub fn for_all_projects(self, is_for_all_projects: bool) -> Self {
        Self { is_for_all_projects, ..self }
    }

    pub(crate) fn home<'b>(&self, app: &'b App) -> &'b str {
        if self.is_for_all_projects { "" } else { &app.project.id }
    }

    pub(crate) fn into_question(mut self) -> Result<Question> {
        self.evidence.extend(self.more.map(|more| more()).transpose()?.unwrap_or_default());
        let clean = |text: &String| clip(&one_line(&redact(text)), LONGEST_LINE).into_owned();
        let evidence = self.evidence.iter().map(clean).collect();
        Ok(Question {
            key: self.key,
            question: clean(&self.question),
            evidence,
            change: clean(&self.change),
        })
    }

    pub(crate) fn answer(self, answer: Answer<'_>) -> Result<String> {
        match answer {
            Answer::Yes(draft) => (self.yes)(draft),
            Answer::No => {
                self.no.map(|no| no()).transpose()?;
                Ok(format!("Rejected {}, which will not be asked again.", self.key))
            }
        }
    }
}

/// Changes notes in one commit, which `wont undo` takes back.
pub fn rewrite<const N: usize>(
    app: &App,
    message: &str,
    cards: [&Card; N],
    change: impl FnOnce(&mut [NoteText; N]),
) -> Result<()> {
    let mut editor = app.notes.editor()?;
    let mut texts = cards.map(|_| NoteText::default());
    for (text, card) in texts.iter_mut().zip(cards) {
        *text = app.note_text(card)?;
    }
    change(&mut texts);
    for (text, card) in texts.iter().zip(cards) {
        let text = Redacted::new(text.to_string());
        wont_guards::validate(&text)
            .with_context(|| format!("[{0}] would not be valid; use `wont edit {0}`", card.id))?;
        editor.write(card.path.clone(), text);
    }
    editor.commit(message)?;
    Ok(())
}

/// A note as evidence.
pub fn quote(card: &Card) -> String {
    format!("{} {}", card.label(), card.summary)
}
