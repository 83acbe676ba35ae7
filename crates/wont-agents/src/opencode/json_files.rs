//! The JSON files in which early versions kept sessions, and which current ones no longer take over:
//! `session/PROJECT/ID.json`, `message/SESSION/ID.json` and `part/MESSAGE/ID.json`.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::session::{Header, Session};
use crate::decoder::{BadLine, Decoder, Item};
use crate::json::Object;
use crate::settings::text_of;

/// Ends the search for a main session among files that name each other as parents.
const DEEPEST_SUBAGENT: usize = 32;

pub struct SessionFile {
    path: PathBuf,
    bad_records: usize,
}

impl SessionFile {
    pub fn at(file: &Path) -> Option<Self> {
        let name = file.file_name()?.to_str()?;
        let is_one = name.starts_with("ses_")
            && name.ends_with(".json")
            && file.parent()?.parent()?.ends_with("session");
        is_one.then(|| Self { path: file.to_owned(), bad_records: 0 })
    }

    fn header(&self) -> Option<Header> {
        let text = text_of(&self.path);
        let fields = Object::parse(&text).ok()?;
        let id = fields.get("id").string()?;
        let mut root = id.clone();
        for _ in 0..DEEPEST_SUBAGENT {
            let text = text_of(&self.path.with_file_name(format!("{root}.json")));
            let Some(parent) = Object::parse(&text).ok().and_then(|it| it.get("parentID").string())
            else {
                break;
            };
            root = parent;
        }
        Some(Header {
            id,
            root,
            folder: fields.get("directory").text(),
            title: fields.get("title").text(),
        })
    }

    fn read(&self) -> Option<Session> {
        let storage = self.path.ancestors().nth(3)?;
        let mut session = Session::default();
        let mut speaker = session.begin(self.header()?);
        for message in files_in(&storage.join("message").join(self.path.file_stem()?)) {
            let parts = files_in(&storage.join("part").join(message.file_stem()?));
            let parts: Vec<_> = parts.iter().map(|part| text_of(part)).collect();
            speaker.message(&text_of(&message), &parts);
        }
        Some(session)
    }
}

impl Decoder for SessionFile {
    fn decode(&mut self, _: &str, _: u64, _: &mut VecDeque<Item>) -> Result<(), BadLine> {
        Ok(())
    }

    fn finish(&mut self, items: &mut VecDeque<Item>) -> Option<u64> {
        let session = self.read();
        self.bad_records = session.as_ref().map_or(1, Session::bad_records);
        session.unwrap_or_default().finish(items)
    }

    fn bad_records(&self) -> usize {
        self.bad_records
    }
}

/// Ids, and so the files' names, rise with time.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
    files.sort();
    files
}
