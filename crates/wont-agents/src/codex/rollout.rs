//! What a hook's payload leaves out, from the end of the transcript that the client is writing.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use memchr::{memchr, memmem};

use crate::json::Object;

/// How much of the end is read, each time that less was not enough.
const WINDOWS: [u64; 3] = [16 << 10, 256 << 10, 8 << 20];

/// Where the last result stands that the model had read when it made the call. The client records
/// all the calls of one answer before any of their results.
pub fn batch_of(transcript: &Path, call: &str) -> Option<u64> {
    let own = format!(r#""call_id":"{call}""#);
    search(transcript, |tail, offset| {
        let end = memmem::rfind(tail, own.as_bytes()).unwrap_or(tail.len());
        let result = memmem::rfind(&tail[..end], br#"_call_output","#);
        result.map(|at| offset + at as u64).or((offset == 0).then_some(0))
    })
}

/// The exit code of a command that has just ended.
pub fn exit_code(transcript: &Path, call: &str) -> Option<i64> {
    let ended = format!(r#"{{"type":"CommandExecution","id":"{call}""#);
    search(transcript, |tail, _| {
        let rest = &tail[memmem::rfind(tail, ended.as_bytes())?..];
        let line = str::from_utf8(&rest[..memchr(b'\n', rest)?]).ok()?;
        let item: Object = serde_json::Deserializer::from_str(line).into_iter().next()?.ok()?;
        item.get("exit_code").source().parse().ok()
    })
}

/// Gives `find` more and more of the file's end, with the offset at which that begins.
fn search<T>(transcript: &Path, find: impl Fn(&[u8], u64) -> Option<T>) -> Option<T> {
    let length = transcript.metadata().ok().filter(|it| it.is_file())?.len();
    let mut file = File::open(transcript).ok()?;
    for window in WINDOWS {
        let offset = file.seek(SeekFrom::Start(length.saturating_sub(window))).ok()?;
        let mut tail = vec![0; usize::try_from(length - offset).ok()?];
        file.read_exact(&mut tail).ok()?;
        let found = find(&tail, offset);
        if found.is_some() || offset == 0 {
            return found;
        }
    }
    None
}
