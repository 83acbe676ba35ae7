//! Reading a transcript line by line, from any place in it. What a line means is up to each agent's
//! [`Decoder`].

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use ruzstd::decoding::StreamingDecoder;

use crate::claude::{self, Environment};
pub use crate::decoder::{BadLine, Decoder, Item, LINE_LIMIT};
use crate::json::Object;
use crate::opencode::OpenCode;
pub use crate::opencode::store;
use crate::{Agent, Claude, GUESTS, Home, gemini, opencode};

const BUFFER_BYTES: usize = 128 << 10;

/// The folders in which the agents keep their transcripts, and their stores of sessions.
pub fn folders(home: &Home, client: &Environment) -> Vec<PathBuf> {
    let of_guests = GUESTS.iter().flat_map(|it| it.transcript_folders(&it.folder(home)));
    of_guests
        .chain(opencode::history_places(home))
        .chain([claude::transcript::folder(client)])
        .collect()
}

/// Whether some agent gives its transcripts such a name.
pub fn is_named_like_one(file: &Path) -> bool {
    plain_name(file).extension().is_some_and(|end| end.eq_ignore_ascii_case("jsonl"))
        || gemini::Document::at(file).is_some()
        || opencode::SessionFile::at(file).is_some()
}

/// Codex can compress its old transcripts. Such a file is only ever read from its start.
pub fn is_compressed(file: &Path) -> bool {
    file.extension().is_some_and(|end| end.eq_ignore_ascii_case("zst"))
}

fn plain_name(file: &Path) -> &Path {
    file.file_stem().filter(|_| is_compressed(file)).map_or(file, Path::new)
}

/// A transcript's text from byte `offset` on, which is 0 for a compressed one.
pub fn open(path: &Path, offset: u64) -> io::Result<Box<dyn BufRead>> {
    let mut file = BufReader::with_capacity(BUFFER_BYTES, File::open(path)?);
    if is_compressed(path) {
        let text = StreamingDecoder::new(file).map_err(io::Error::other)?;
        return Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, text)));
    }
    file.seek(SeekFrom::Start(offset))?;
    Ok(Box::new(file))
}

/// A transcript, which may be compressed or lie in a store.
pub type Items = Reader<Box<dyn BufRead>>;

/// Reads from byte `offset` on. `modified` stands in for missing times.
pub fn read(
    path: &Path,
    offset: u64,
    modified: Timestamp,
) -> io::Result<(&'static dyn Agent, Items)> {
    if let Some((store, session)) = store::holding(path) {
        let session = store::read(store, session)?;
        return Ok((&OpenCode, Reader::new(Box::new(io::empty()), 0, Box::new(session))));
    }
    let (agent, decoder) = recognise(path, open(path, 0)?, modified)?;
    Ok((agent, Reader::new(open(path, offset)?, offset, decoder)))
}

/// Whether there is such a file, or a store that may hold such a session.
pub fn exists(path: &Path) -> bool {
    path.exists() || store::holding(path).is_some()
}

/// Tells from its first line whose transcript `source` is. `modified` stands in for missing times.
pub fn recognise(
    file: &Path,
    source: impl BufRead,
    modified: Timestamp,
) -> io::Result<(&'static dyn Agent, Box<dyn Decoder>)> {
    let mut line = Vec::new();
    source.take(LINE_LIMIT).read_until(b'\n', &mut line)?;
    let line = String::from_utf8_lossy(&line);
    let first = Object::parse(&line).unwrap_or_default();
    let of_guest =
        GUESTS.iter().find_map(|it| Some((*it as &dyn Agent, it.decoder(file, &first)?)));
    Ok(of_guest.unwrap_or_else(|| {
        let session = session_of(file).to_owned();
        (&Claude, Box::new(claude::transcript::Transcript::new(session, modified)))
    }))
}

/// The session that a transcript is named for.
pub fn session_of(file: &Path) -> &str {
    let stem = plain_name(file).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
    let after_time = |rest: &'_ str| rest.len().checked_sub("2027-01-02T07-48-05-".len());
    let id_length = stem.strip_prefix("rollout-").and_then(after_time);
    id_length.and_then(|length| stem.get(stem.len() - length..)).unwrap_or(stem)
}

/// OpenCode's ids do, after their prefix, and so do Codex's, which are UUIDs of version 7.
pub fn id_begins_with_time(session: &str) -> bool {
    session.starts_with("ses_") || session.get(13..15) == Some("-7")
}

/// A transcript's items in order. Reading on from [`Reader::resume`] may repeat some, under the
/// same `record`.
pub struct Reader<R> {
    source: R,
    decoder: Box<dyn Decoder>,
    line: Vec<u8>,
    items: VecDeque<Item>,
    offset: u64,
    ended: bool,
    pub bad_lines: usize,
}

impl<R: BufRead> Reader<R> {
    /// `source` stands at byte `offset` of the file.
    pub fn new(source: R, offset: u64, decoder: Box<dyn Decoder>) -> Self {
        Self {
            source,
            decoder,
            line: Vec::new(),
            items: VecDeque::new(),
            offset,
            ended: false,
            bad_lines: 0,
        }
    }

    /// Once all is read, where to begin when the file has grown.
    pub fn resume(&self) -> u64 {
        self.offset
    }

    fn read_line(&mut self) -> io::Result<()> {
        self.line.clear();
        let length =
            self.source.by_ref().take(LINE_LIMIT).read_until(b'\n', &mut self.line)? as u64;
        let is_whole = self.line.ends_with(b"\n");
        if !is_whole && length == LINE_LIMIT {
            self.offset += length + self.source.skip_until(b'\n')? as u64;
            self.bad_lines += 1;
            return Ok(());
        }
        // The lossy form is much slower to check.
        let text = str::from_utf8(&self.line)
            .map_or_else(|_| String::from_utf8_lossy(&self.line), Into::into);
        let text = text.trim_start_matches('\u{feff}').trim();
        let is_bad =
            !text.is_empty() && self.decoder.decode(text, self.offset, &mut self.items).is_err();
        if is_whole {
            self.offset += length;
            self.bad_lines += usize::from(is_bad);
        } else {
            // The client may still be writing this line, so it is read again next time.
            self.offset = self.decoder.finish(&mut self.items).unwrap_or(self.offset);
            self.bad_lines += self.decoder.bad_records();
            self.ended = true;
        }
        Ok(())
    }
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = io::Result<Item>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.items.is_empty() && !self.ended {
            if let Err(error) = self.read_line() {
                return Some(Err(error));
            }
        }
        self.items.pop_front().map(Ok)
    }
}
