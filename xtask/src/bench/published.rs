//! The Claude Code transcripts that a repository publishes, as checkpoints on a branch.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

const BRANCH: &str = "entire/checkpoints/v1";
const LINES_AT_THE_TOP: usize = 60;

/// A folder with the longest checkpoint of each session.
pub fn transcripts(clone: &Path) -> Result<TempDir> {
    let listing = git(clone, &["ls-tree", "-r", BRANCH])
        .or_else(|_| git(clone, &["ls-tree", "-r", &format!("origin/{BRANCH}")]))
        .with_context(|| format!("{} has no branch {BRANCH}", clone.display()))?;
    let listing = String::from_utf8_lossy(&listing);
    let checkpoints = listing.lines().filter(|line| line.ends_with("full.jsonl"));
    let blobs: BTreeSet<_> =
        checkpoints.filter_map(|line| line.split_whitespace().nth(2)).collect();
    let (folder, mut missing) = (tempfile::tempdir()?, 0);
    for blob in blobs {
        let Ok(transcript) = git(clone, &["cat-file", "blob", blob]) else {
            missing += 1;
            continue;
        };
        let Some(session) = session_of(&transcript) else { continue };
        let path = folder.path().join(session).with_extension("jsonl");
        if fs::metadata(&path).map_or(0, |file| file.len()) < transcript.len() as u64 {
            fs::write(path, transcript)?;
        }
    }
    if missing > 0 {
        eprintln!("The clone lacks {missing} checkpoints.");
    }
    Ok(folder)
}

/// The last one named near the top, since a resumed session starts with its parent's records.
fn session_of(transcript: &[u8]) -> Option<String> {
    let lines = transcript.split(|&byte| byte == b'\n').take(LINES_AT_THE_TOP);
    let records = lines.filter_map(|line| serde_json::from_slice::<Value>(line).ok());
    let messages = records.filter(|record| record["uuid"].is_string());
    let session =
        messages.filter_map(|record| Some(record["sessionId"].as_str()?.to_owned())).last();
    // It becomes a file's name.
    session.filter(|id| id.chars().all(|it| it.is_ascii_alphanumeric() || it == '-'))
}

fn git(clone: &Path, arguments: &[&str]) -> Result<Vec<u8>> {
    let mut command = Command::new("git");
    let output =
        command.arg("-C").arg(clone).args(arguments).env("GIT_NO_LAZY_FETCH", "1").output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(output.stdout)
}
