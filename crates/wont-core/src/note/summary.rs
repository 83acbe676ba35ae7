//! The part of a note that the agent is told.

use pulldown_cmark::{Event, Parser, Tag};

use crate::secrets;
use crate::text::{clip, one_line};

const LIMIT: usize = 900;

/// The first paragraph on one line, after any title, and with the list or code that it introduces.
/// It is redacted here because a note that was edited by hand never passed through the store.
pub(super) fn first_paragraph(body: &str) -> String {
    let mut parts = Vec::new();
    let mut depth = 0;
    for (event, range) in Parser::new(body).into_offset_iter() {
        match event {
            Event::Start(tag) => {
                depth += 1;
                if depth > 1 {
                    continue;
                }
                let source = body[range].trim();
                match tag {
                    Tag::HtmlBlock if source.starts_with("<!--") => {}
                    Tag::Heading { .. } => {
                        let title = source.lines().next().unwrap_or_default();
                        parts.push(format!("{}:", title.trim_matches(['#', ' ', ':'])));
                    }
                    _ => {
                        parts.push(source.to_owned());
                        if !source.ends_with(':') {
                            break;
                        }
                    }
                }
            }
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    clip(one_line(&secrets::redact(&parts.join("\n"))).trim_end_matches(':'), LIMIT).into_owned()
}
