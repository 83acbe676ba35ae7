//! Finds where history quotes a purged note, and blanks the quotation.

use wont_core::event::{Event, EventKind, ToolAction};
use wont_core::note::NoteText;
use wont_core::redacted::Redact;
use wont_core::session::{Entry, Fact};

const BLANK: &str = "[purged]";
/// A shorter piece of a note could stand in history by chance.
const SHORTEST_PIECE: usize = 16;
/// A quotation may have been cut short, so it is found by no more than this of its start.
const LONGEST_START: usize = 60;

pub struct Quotes {
    id: String,
    /// An event that holds the start of one of these quotes the note.
    openings: Vec<String>,
    /// All that is blanked in such an event, the longest first.
    pieces: Vec<String>,
}

impl Quotes {
    /// `texts` are all that the note's file has held.
    pub fn new(id: &str, texts: &[String]) -> Self {
        let lines = texts.iter().flat_map(|text| text.lines());
        let mut pieces: Vec<String> = lines
            .flat_map(|line| plain_runs(line).chain([line.trim()]))
            .filter(|piece| piece.len() >= SHORTEST_PIECE)
            .map(str::to_owned)
            .collect();
        pieces.sort_by(|a, b| (b.len(), b).cmp(&(a.len(), a)));
        pieces.dedup();
        let openings = texts.iter().filter_map(|text| opening(text)).collect();
        Self { id: id.to_owned(), openings, pieces }
    }

    pub fn blank_event(&self, event: &mut Event) {
        let is_own_call = matches!(&event.kind, EventKind::After { call, .. }
            if matches!(call.action, ToolAction::Own { .. }));
        let (label, mut is_quoted) = (format!("[{}]", self.id), false);
        event.each_text(&mut |text| {
            is_quoted |= self.is_quoted_in(text) || (is_own_call && text.contains(&label));
        });
        if !is_quoted {
            return;
        }
        match &mut event.kind {
            // What went to or from Wont's tools is about the note from end to end.
            EventKind::After { call, result } if is_own_call => {
                call.action = ToolAction::Own { input: "{}".to_owned() };
                BLANK.clone_into(&mut result.output);
            }
            _ => event.each_text(&mut |text| self.blank(text)),
        }
    }

    pub fn blank_entry(&self, entry: &mut Entry) {
        entry.facts.retain(|fact| !self.is_named_by(fact));
        let mut event = entry.event.take();
        entry.each_text(&mut |text| self.blank_text(text));
        event.iter_mut().for_each(|event| self.blank_event(event));
        entry.event = event;
    }

    pub fn blank_text(&self, text: &mut String) {
        if self.is_quoted_in(text) {
            self.blank(text);
        }
    }

    /// The id may be an ordinary word, so it counts only where Wont wrote it.
    fn is_quoted_in(&self, text: &str) -> bool {
        self.openings.iter().any(|opening| text.contains(start_of(opening)))
            || self.own_line_in(text).is_some()
    }

    fn own_line_in(&self, text: &str) -> Option<usize> {
        let names_it = |at: &usize| {
            let rest = text[at + "Wont [".len()..].strip_prefix(&self.id);
            rest.is_some_and(|rest| rest.starts_with([']', ',']))
        };
        text.match_indices("Wont [").map(|(at, _)| at).find(names_it)
    }

    fn blank(&self, text: &mut String) {
        while let Some(start) = self.own_line_in(text) {
            let end = text[start..].find('\n').map_or(text.len(), |length| start + length);
            text.replace_range(start..end, BLANK);
        }
        for piece in &self.pieces {
            let mut from = 0;
            while let Some(start) = text[from..].find(start_of(piece)).map(|at| from + at) {
                let same = text[start..].chars().zip(piece.chars()).take_while(|(a, b)| a == b);
                let length: usize = same.map(|(character, _)| character.len_utf8()).sum();
                text.replace_range(start..start + length, BLANK);
                from = start + BLANK.len();
            }
        }
        *text = text.replace(&format!("[{}]", self.id), BLANK);
    }

    fn is_named_by(&self, fact: &Fact) -> bool {
        match fact {
            Fact::Handled { note }
            | Fact::Remembered { note, .. }
            | Fact::Fired { note, .. }
            | Fact::Told { note }
            | Fact::Mentioned { note }
            | Fact::Carried { note }
            | Fact::Postponed { note: Some(note), .. }
            | Fact::Asked { note, .. } => note.trim_start_matches("shared:") == self.id,
            _ => false,
        }
    }
}

/// The longest plain run of a note's first line.
fn opening(text: &str) -> Option<String> {
    let note = NoteText::new(text).ok()?;
    let mut lines = note.body().lines();
    let line = lines.find(|line| line.len() >= SHORTEST_PIECE && !line.starts_with('#'))?;
    let run = plain_runs(line).max_by_key(|run| run.len())?;
    (run.len() >= SHORTEST_PIECE).then(|| run.to_owned())
}

/// The parts of a line that read the same inside a tool's JSON input.
fn plain_runs(line: &str) -> impl Iterator<Item = &str> {
    line.split(['"', '\\', '\t']).map(str::trim)
}

fn start_of(piece: &str) -> &str {
    &piece[..piece.floor_char_boundary(LONGEST_START)]
}
