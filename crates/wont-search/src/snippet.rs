//! The part of a passage that shows why it was found.

use std::ops::Range;

use wont_core::text::one_line;

use crate::query::Query;
use crate::terms::{term, words};

/// One line, safe to print.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snippet {
    pub text: String,
    /// Where the query's words stand, in order and apart.
    pub highlights: Vec<Range<usize>>,
}

impl Snippet {
    /// About `limit` bytes of `text`, where most of the query's words are.
    pub fn new(text: &str, query: &Query, limit: usize) -> Self {
        let line = one_line(text);
        let found = found(&line, query);
        let variety = |first: &&(Range<usize>, usize)| {
            let reach = first.0.start..first.0.start + limit * 3 / 4;
            let within = found.iter().filter(|(span, _)| reach.contains(&span.start));
            within.fold(0u64, |seen, (_, which)| seen | 1 << (which % 64)).count_ones()
        };
        let anchor = found.iter().rev().max_by_key(variety).map_or(0, |(span, _)| span.start);
        let start = line.floor_char_boundary(
            anchor.saturating_sub(limit / 4).min(line.len().saturating_sub(limit)),
        );
        let start = if start == 0 {
            0
        } else {
            line[start..anchor].find(' ').map_or(start, |gap| start + gap + 1)
        };
        let text = format!(
            "{}{}",
            if start > 0 { "…" } else { "" },
            wont_core::text::clip(&line[start..], limit)
        );
        let mut highlights: Vec<Range<usize>> = Vec::new();
        for (span, _) in self::found(&text, query) {
            match highlights.last_mut() {
                Some(last) if span.start <= last.end => last.end = last.end.max(span.end),
                _ => highlights.push(span),
            }
        }
        Self { text, highlights }
    }
}

/// Where the query's words stand, and which word each is.
fn found(text: &str, query: &Query) -> Vec<(Range<usize>, usize)> {
    let which = |written: &str| {
        let term = term(written);
        query.terms().position(|asked| asked == term)
    };
    words(text)
        .into_iter()
        .filter_map(|word| Some((word.span.clone(), which(&text[word.span])?)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snippet_shows_where_most_words_are() {
        let text = format!(
            "timeout {0} the pipelineRunner\ntimed out: timeouts {0}",
            "filler ".repeat(30)
        );
        let snippet = Snippet::new(&text, &Query::new("pipeline timeout"), 60);
        assert_eq!(snippet.text, "…filler the pipelineRunner timed out: timeouts filler…");
        let marked: Vec<_> =
            snippet.highlights.iter().map(|span| &snippet.text[span.clone()]).collect();
        assert_eq!(marked, ["pipeline", "timeouts"]);
    }
}
