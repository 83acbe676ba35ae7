//! A note's Markdown as a tree of a few known elements. The page builds those itself, so no stored text is ever
//! parsed as HTML.

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};
use serde::Serialize;

/// What lies deeper keeps its text and loses its form, so that no reader of the tree runs out of stack.
const DEEPEST: usize = 24;
const SAFE_SCHEMES: [&str; 3] = ["https://", "http://", "mailto:"];

#[derive(Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Node {
    Text(String),
    /// Its name, its content, and a link's target or a list's first number.
    Element(&'static str, Vec<Node>, String),
}

pub fn parse(text: &str) -> Vec<Node> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_WIKILINKS;
    // Each open element, with what came before it.
    let mut open: Vec<((&'static str, String), Vec<Node>)> = Vec::new();
    let (mut nodes, mut too_deep) = (Vec::new(), 0);
    let leaf = |name, nodes| Node::Element(name, nodes, String::new());
    for event in Parser::new_ext(text, options) {
        match event {
            Event::Start(_) if open.len() == DEEPEST => too_deep += 1,
            Event::End(_) if too_deep > 0 => {
                too_deep -= 1;
                push_text(&mut nodes, " ");
            }
            Event::Start(tag) => {
                let is_in_head = open.last().is_some_and(|((name, _), _)| *name == "thead");
                open.push((element_of(tag, is_in_head), std::mem::take(&mut nodes)));
            }
            Event::End(_) => {
                if let Some(((name, value), earlier)) = open.pop() {
                    let content = std::mem::replace(&mut nodes, earlier);
                    nodes.push(Node::Element(name, content, value));
                }
            }
            Event::Code(code) => nodes.push(leaf("code", vec![Node::Text(code.into_string())])),
            Event::HardBreak => nodes.push(leaf("br", Vec::new())),
            Event::Rule => nodes.push(leaf("hr", Vec::new())),
            Event::SoftBreak => push_text(&mut nodes, "\n"),
            Event::TaskListMarker(is_done) => {
                push_text(&mut nodes, if is_done { "☑ " } else { "☐ " })
            }
            Event::Text(text)
            | Event::Html(text)
            | Event::InlineHtml(text)
            | Event::InlineMath(text)
            | Event::DisplayMath(text)
            | Event::FootnoteReference(text) => push_text(&mut nodes, &text),
        }
    }
    nodes
}

fn push_text(nodes: &mut Vec<Node>, text: &str) {
    match nodes.last_mut() {
        Some(Node::Text(last)) => last.push_str(text),
        _ => nodes.push(Node::Text(text.to_owned())),
    }
}

/// `note` is a link to a note, and `target` a link or an image that the page only names.
fn element_of(tag: Tag<'_>, is_in_head: bool) -> (&'static str, String) {
    let name = match tag {
        Tag::Link { link_type: LinkType::WikiLink { .. }, dest_url, .. } => {
            return ("note", dest_url.split('#').next().unwrap_or_default().trim().to_owned());
        }
        Tag::Link { link_type: LinkType::Email, dest_url, .. } => {
            return ("a", format!("mailto:{dest_url}"));
        }
        Tag::Link { dest_url, .. }
            if dest_url.ends_with(".md") && !dest_url.contains([':', '/']) =>
        {
            return ("note", dest_url.trim_end_matches(".md").to_owned());
        }
        Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
            let is_safe =
                SAFE_SCHEMES.iter().any(|scheme| dest_url.to_lowercase().starts_with(scheme));
            return (if is_safe { "a" } else { "target" }, dest_url.into_string());
        }
        Tag::List(Some(first)) => return ("ol", first.to_string()),
        Tag::List(None) => "ul",
        Tag::Item => "li",
        Tag::Paragraph => "p",
        // The page's own title comes above them all.
        Tag::Heading { level, .. } => ["h2", "h3", "h4"][(level as usize - 1).min(2)],
        Tag::BlockQuote(_) => "blockquote",
        Tag::CodeBlock(_) | Tag::HtmlBlock => "pre",
        Tag::Table(_) => "table",
        Tag::TableHead => "thead",
        Tag::TableRow => "tr",
        Tag::TableCell if is_in_head => "th",
        Tag::TableCell => "td",
        Tag::Emphasis => "em",
        Tag::Strong => "strong",
        Tag::Strikethrough => "del",
        _ => "span",
    };
    (name, String::new())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn markup_stays_text_and_only_a_web_address_is_a_link() {
        let tree = parse("<b>x</b> [a](javascript:y) ![b](https://c.example/d.png) [[e#f|g]]");
        let inline = json!([
            "<b>x</b> ",
            ["target", ["a"], "javascript:y"],
            " ",
            ["a", ["b"], "https://c.example/d.png"],
            " ",
            ["note", ["g"], "e"]
        ]);
        assert_eq!(json!(tree), json!([["p", inline, ""]]));
    }

    #[test]
    fn endless_nesting_keeps_its_text() {
        let tree = serde_json::to_string(&parse(&format!("{} deep", ">".repeat(50_000)))).unwrap();
        assert_eq!((tree.matches("blockquote").count(), tree.contains("deep")), (DEEPEST, true));
    }
}
