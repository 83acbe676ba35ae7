//! Printing. Stored text stays text: nothing in it can drive the terminal.

pub mod progress;

use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Read, Write};

use anyhow::{Context, Result, ensure};
use dialoguer::console::{self, Term};
use serde::Serialize;
use wont_core::text::printable;
use wont_store::files;

use crate::render::Render;

#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct Format {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

impl Format {
    pub fn print(self, report: &(impl Serialize + Render)) -> Result<()> {
        if self.json {
            write_line(&serde_json::to_string_pretty(report)?)
        } else {
            say(report.text())
        }
    }

    /// For sentences, which a terminal would break in the middle of a word.
    pub fn print_prose(self, report: &(impl Serialize + Render)) -> Result<()> {
        if self.json { self.print(report) } else { say_prose(report.text()) }
    }

    /// For a table, whose rows are cut at the edge of a terminal. One with indented lines under it is shown whole.
    pub fn print_rows(self, report: &(impl Serialize + Render)) -> Result<()> {
        let Some(width) = terminal_width().filter(|_| !self.json) else {
            return self.print(report);
        };
        let text = printable(&report.text());
        let mut rows = text.lines().peekable();
        while let Some(row) = rows.next() {
            if row.starts_with(' ') || rows.peek().is_some_and(|next| next.starts_with(' ')) {
                write_line(&wrapped(row, width))?;
            } else {
                write_line(&console::truncate_str(row, width, "…"))?;
            }
        }
        Ok(())
    }
}

pub fn say(text: impl Display) -> Result<()> {
    write_line(printable(&text.to_string()).trim_end())
}

pub fn say_prose(text: impl Display) -> Result<()> {
    write_line(fitted(&printable(&text.to_string())).trim_end())
}

pub fn warn(text: impl Display) {
    let text = printable(wont_core::secrets::redact(&text.to_string()).trim_end()).to_string();
    let _ = progress::aside(|| writeln!(io::stderr(), "wont: {text}"));
}

/// Asks a person at a terminal. Anywhere else the command that was given is the answer.
pub fn confirm(question: &str) -> Result<bool> {
    if !io::stdin().is_terminal() {
        return Ok(true);
    }
    write!(io::stderr(), "{question} [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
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
    files::decode_exactly(&bytes).with_context(|| format!("cannot read {name}"))
}

/// A reader that has gone, as `head` does, is no error.
pub fn write_line(text: &str) -> Result<()> {
    match progress::aside(|| writeln!(io::stdout().lock(), "{text}")) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Wrapped to the terminal, and as it is for any other reader.
pub fn fitted(text: &str) -> String {
    let Some(width) = terminal_width() else { return text.to_owned() };
    text.lines().map(|line| wrapped(line, width)).collect::<Vec<_>>().join("\n")
}

pub fn has_colour() -> bool {
    anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
}

fn terminal_width() -> Option<usize> {
    Term::stdout().size_checked().map(|(_, columns)| columns.into())
}

/// What is carried over stands under the line's last column, or under the text of its bullet.
fn wrapped(line: &str, width: usize) -> String {
    let plain = console::strip_ansi_codes(line);
    let head = &plain[..plain.floor_char_boundary(width / 2)];
    let gap = head.rfind("  ").map_or(0, |gap| gap + 2);
    let hang = console::measure_text_width(&head[..gap])
        + if plain[gap..].starts_with("- ") { 2 } else { 0 };
    let indent = " ".repeat(hang);
    let options = textwrap::Options::new(width)
        .subsequent_indent(&indent)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(line, options)
}

#[cfg(test)]
mod tests {
    use super::wrapped;

    #[test]
    fn a_line_is_carried_over_under_its_own_text() {
        for (line, rows) in [
            ("one two three four five six", "one two three four\nfive six"),
            ("Work  one two three four", "Work  one two three\n      four"),
            ("  - one two three four", "  - one two three\n    four"),
            ("see /a/very-long/path/to/a/file", "see\n/a/very-long/path/to/a/file"),
        ] {
            assert_eq!(wrapped(line, 20), rows);
        }
    }
}
