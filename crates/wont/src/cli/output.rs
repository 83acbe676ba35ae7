//! Printing. Stored text stays text: nothing in it can drive the terminal.

use std::fmt::Display;
use std::io::{self, ErrorKind, Read, Write};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use wont_core::text::printable;
use wont_store::files;

use crate::progress;

#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct Format {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

impl Format {
    pub fn print(self, report: &(impl Serialize + Display)) -> Result<()> {
        if self.json { write_line(&serde_json::to_string_pretty(report)?) } else { say(report) }
    }
}

pub fn say(text: impl Display) -> Result<()> {
    write_line(printable(&text.to_string()).trim_end())
}

pub fn warn(text: impl Display) {
    let text = printable(wont_core::secrets::redact(&text.to_string()).trim_end()).to_string();
    let _ = progress::aside(|| writeln!(io::stderr(), "wont: {text}"));
}

/// The text of a file, or of standard input for `-`, refused without reading on if it is past `limit` bytes.
pub fn read_input(name: &str, limit: usize) -> Result<String> {
    let source: Box<dyn Read> = match name {
        "-" => Box::new(io::stdin()),
        path => Box::new(std::fs::File::open(path).with_context(|| format!("cannot open {path}"))?),
    };
    let mut bytes = Vec::new();
    source
        .take(limit as u64 + 1)
        .read_to_end(&mut bytes)
        .with_context(|| format!("cannot read {name}"))?;
    ensure!(
        bytes.len() <= limit,
        "{name} is larger than {} MiB, which is the limit; split it",
        limit >> 20
    );
    Ok(files::decode(&bytes))
}

/// A reader that has gone, as `head` does, is no error.
pub(super) fn write_line(text: &str) -> Result<()> {
    match progress::aside(|| writeln!(io::stdout().lock(), "{text}")) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
