//! Gemini CLI's transcripts, in which a message is written again each time that it changes.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use wont_core::event::{Event, EventKind};

use super::{ROOT_FILE, hook, tools};
use crate::decoder::{BadLine, Decoder, Item, LINE_LIMIT};
use crate::json::Object;
use crate::settings::text_of;
use crate::tools::content_text;

const COPYING_TAKES: SignedDuration = SignedDuration::from_secs(1);

pub struct Transcript {
    /// Who acts, where and when, as of the latest line.
    place: Event,
    /// The agent's latest words, with their record and line. Only what follows shows whether they
    /// ended the turn.
    words: Option<(Event, String, u64)>,
    given: HashSet<String>,
    /// When a compaction began to write the messages that it keeps once more, under new ids.
    copying_since: Option<Timestamp>,
}

/// The one JSON document that earlier versions wrote, and rewrote whole as it grew.
pub struct Document {
    file: PathBuf,
    text: String,
}

impl Document {
    pub fn at(file: &Path) -> Option<Self> {
        let name = file.file_name()?.to_str()?;
        let is_one = name.starts_with("session-") && name.ends_with(".json");
        is_one.then(|| Self { file: file.to_owned(), text: String::new() })
    }
}

impl Decoder for Document {
    fn decode(&mut self, line: &str, _: u64, _: &mut VecDeque<Item>) -> Result<(), BadLine> {
        let fits = (self.text.len() + line.len()) as u64 <= LINE_LIMIT;
        fits.then(|| self.text.push_str(line)).ok_or(BadLine)
    }

    fn finish(&mut self, items: &mut VecDeque<Item>) -> Option<u64> {
        let document = Object::parse(&self.text).unwrap_or_default();
        if let Some(mut transcript) = Transcript::begun_by(&self.file, &document) {
            transcript.title(&document, items);
            for message in document.get("messages").items() {
                transcript.message(&message.object(), 0, items);
            }
            transcript.release_words(true, items);
        }
        Some(0)
    }
}

impl Transcript {
    pub fn begun_by(file: &Path, first_line: &Object) -> Option<Self> {
        first_line.get("projectHash").string()?;
        let id = first_line.get("sessionId").string()?;
        // The project's folder is named only beside `chats`, where a subagent's file lies in a
        // folder named for its parent.
        let root = file.ancestors().skip(2).take(2).map(|it| text_of(&it.join(ROOT_FILE)));
        let parent = file.parent().and_then(Path::file_name).and_then(|name| name.to_str());
        let parent = parent.filter(|name| *name != "chats").map(str::to_owned);
        let subagent = (first_line.get("kind").text() == "subagent").then(|| id.clone());
        let place = Event {
            session: parent.filter(|_| subagent.is_some()).unwrap_or(id),
            subagent,
            at: first_line.get("startTime").text().parse().unwrap_or_default(),
            cwd: root.into_iter().find(|it| !it.is_empty()).unwrap_or_default().trim().into(),
            branch: None,
            kind: EventKind::Notice,
        };
        Some(Self { place, words: None, given: HashSet::new(), copying_since: None })
    }

    fn title(&self, fields: &Object, items: &mut VecDeque<Item>) {
        let title = fields.get("summary").string().filter(|_| self.place.subagent.is_none());
        items.extend(title.map(|title| Item::Title { session: self.place.session.clone(), title }));
    }

    fn message(&mut self, message: &Object, offset: u64, items: &mut VecDeque<Item>) {
        self.place.at = message.get("timestamp").text().parse().unwrap_or(self.place.at);
        let (id, text) = (message.get("id").text(), content_text(message.get("content")));
        // The copies end with a patch that takes out the originals.
        let is_patch = !message.get("$patch").is_null();
        self.copying_since
            .take_if(|since| is_patch || self.place.at.duration_since(*since) > COPYING_TAKES);
        match message.get("type").text().as_str() {
            _ if self.copying_since.is_some() => {}
            "user" if text.contains("<state_snapshot>") => {
                self.copying_since = Some(self.place.at);
                self.give(self.place.with_kind(EventKind::Compacted { summary: text }), id, items);
            }
            "user" if self.place.subagent.is_none() => {
                // This is what was typed, without the files that it named.
                let typed = message.get("displayContent");
                let kind = hook::prompt(&if typed.is_null() { text } else { content_text(typed) });
                if kind != EventKind::Notice {
                    self.release_words(true, items);
                    self.give(self.place.with_kind(kind), id, items);
                }
            }
            "gemini" => {
                self.words.take_if(|(_, record, _)| *record == id);
                self.release_words(false, items);
                let has_words = !text.trim().is_empty();
                let words = self.place.with_kind(EventKind::Reply { text });
                self.words = has_words.then(|| (words, id.clone(), offset));
                for entry in message.get("toolCalls").items() {
                    self.release_words(false, items);
                    self.call(&id, &entry.object(), items);
                }
            }
            _ => {}
        }
    }

    fn call(&mut self, message: &str, entry: &Object, items: &mut VecDeque<Item>) {
        let status = entry.get("status").text();
        if !matches!(status.as_str(), "success" | "error" | "cancelled") {
            return;
        }
        let mut event = self.place.clone();
        let mut call = tools::call(entry.get("name").text(), entry.get("args"), &mut event.cwd);
        let first = entry.get("result").items().first().copied().unwrap_or_default();
        let response = first.object().get("functionResponse").object().get("response").object();
        let has_failed = status != "success";
        let content =
            response.get(if response.get("error").is_null() { "output" } else { "error" });
        let result = tools::result(&mut call, content, entry.get("resultDisplay"), has_failed);
        event.at = entry.get("timestamp").text().parse().unwrap_or(event.at);
        event.kind = EventKind::After { call, result };
        self.give(event, format!("{message} {}", entry.get("id").text()), items);
    }

    fn release_words(&mut self, ended_turn: bool, items: &mut VecDeque<Item>) {
        let Some((mut event, record, _)) = self.words.take() else { return };
        if let EventKind::Reply { text } = &mut event.kind
            && ended_turn
        {
            event.kind = EventKind::Stop { reply: std::mem::take(text), held: false, busy: false };
        }
        self.give(event, record, items);
    }

    fn give(&mut self, event: Event, record: String, items: &mut VecDeque<Item>) {
        if self.given.insert(record.clone()) {
            items.push_back(Item::Event { event: Box::new(event), record });
        }
    }
}

impl Decoder for Transcript {
    fn decode(
        &mut self,
        line: &str,
        offset: u64,
        items: &mut VecDeque<Item>,
    ) -> Result<(), BadLine> {
        let message = Object::parse(line).map_err(|_| BadLine)?;
        self.title(&message.get("$set").object(), items);
        self.message(&message, offset, items);
        Ok(())
    }

    fn finish(&mut self, items: &mut VecDeque<Item>) -> Option<u64> {
        let open = self.words.as_ref().map(|(.., offset)| *offset);
        self.release_words(false, items);
        open
    }
}
