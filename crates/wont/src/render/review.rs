//! The questions that wait for the user.

use std::fmt;

use wont_core::text::count;
use wont_lib::questions::Question;
use wont_lib::review::ReviewList;

use super::Render;

impl Render for Question {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}", self.question)?;
        self.evidence.iter().try_for_each(|line| writeln!(out, "    {line}"))?;
        write!(out, "  Yes {}", self.change)
    }
}

impl Render for ReviewList {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.items.is_empty() {
            return out.write_str("Nothing needs you.");
        }
        self.items
            .iter()
            .try_for_each(|item| writeln!(out, "{}\n  Key: {}\n", item.text(), item.key))?;
        if self.more > 0 {
            writeln!(out, "`--all` shows {}.", count(self.more, "more item"))?;
        }
        out.write_str("Answer with `wont review --accept KEY` or `--reject KEY`. What you reject is not asked again.")
    }
}
