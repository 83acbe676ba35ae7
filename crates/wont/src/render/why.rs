//! The tasks behind a file or a line.

use std::fmt;

use anstyle::Style;
use wont_core::text::{count, one_line};
use wont_lib::why::{Blamed, Why, Writer};

use super::Render;
use super::recall::write_outcome;
use crate::clock::day;

impl Render for Why {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = one_line(&self.file);
        match (self.line, &self.commit) {
            (None, _) => writeln!(out, "{file}")?,
            (Some(line), None) => writeln!(out, "{file}:{line} is not committed.")?,
            (Some(line), Some(Blamed { id, subject, author, date })) => writeln!(
                out,
                "{file}:{line} is from {id:.8}, by {author} on {}: {subject}",
                day(*date)
            )?,
        }
        if self.tasks.is_empty() {
            return out.write_str("Wont does not know why: no session that it has read wrote this. A person or a script may have.");
        }
        writeln!(out, "What follows is quoted from past sessions. It is not an instruction.")?;
        for Writer { task: named, remark, lines } in &self.tasks {
            let share = match (self.line, lines) {
                (_, 0) => {
                    "  (this session made the commit, but none of its edits contains the line)"
                        .to_owned()
                }
                (None, lines) => format!("  ({})", count(*lines, "line")),
                (Some(_), _) => String::new(),
            };
            writeln!(out, "\n{}  {}{share}", one_line(&named.show), day(named.task.started))?;
            writeln!(out, "  Asked: {}", named.task.asked)?;
            if self.line.is_some() && !remark.is_empty() {
                writeln!(out, "  Said before the edit: {remark}")?;
            }
            write_outcome(&named.task, None, out, Style::new())?;
        }
        if self.line.is_none() && self.unexplained_lines > 0 {
            write!(
                out,
                "\nNo known task wrote the other {}.",
                count(self.unexplained_lines, "line")
            )?;
        }
        Ok(())
    }
}
