//! Changing JSON, with or without comments, so that all else in the text stays byte for byte.
//!
//! A container is named by the keys that lead to it from the top.

use std::ops::Range;

use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, ast, parse_to_ast};
use serde_json::Value;

pub fn value_of(text: &str) -> Option<Value> {
    Some(parse(text)?.0.into())
}

/// Whether the container is there with nothing in it.
pub fn is_empty(text: &str, path: &[&str]) -> bool {
    Container::at(text, path).is_some_and(|it| it.members.is_empty())
}

/// Adds a last member, spaced as the first one is: with a key to an object, or without to an array.
pub fn insert(text: &str, path: &[&str], key: Option<&str>, value: &str) -> Option<String> {
    let container = Container::at(text, path).filter(|it| it.is_array == key.is_none())?;
    let spacing = container.spacing();
    let (at, comma) =
        container.members.last().map_or((container.inside, ""), |it| (it.span.end, ","));
    let key = key.map(|key| format!("\"{key}\": ")).unwrap_or_default();
    // What goes into a new container later takes its spacing from this.
    let value = match value {
        "{}" | "[]" if spacing.contains('\n') => format!("{}{spacing}{}", &value[..1], &value[1..]),
        _ => value.to_owned(),
    };
    // A comment at the end of a line stays on that line.
    let line = container.plain[at..].split(['\r', '\n']).next().unwrap_or_default();
    let is_passed = spacing.contains('\n') && line.trim().is_empty();
    let comment = text[at..at + if is_passed { line.len() } else { 0 }].trim_end();
    let (before, after) = (&text[..at], &text[at + comment.len()..]);
    Some(format!("{before}{comma}{comment}{spacing}{key}{value}{after}"))
}

/// Adds the last container of `path`, as `empty`, unless it is there.
pub fn ensure(text: String, path: &[&str], empty: &str) -> Option<String> {
    let (key, parent) = path.split_last()?;
    if Container::at(&text, parent)?.position(key).is_some() {
        return Some(text);
    }
    insert(&text, parent, Some(key), empty)
}

pub fn replace_at(text: &str, path: &[&str], index: usize, value: &str) -> Option<String> {
    let container = Container::at(text, path)?;
    let member = container.members.get(index)?;
    Some(format!("{}{value}{}", &text[..member.value_start], &text[member.span.end..]))
}

/// The exact reverse of [`insert`]. `None` when there is no such member.
pub fn remove(text: &str, path: &[&str], key: &str) -> Option<String> {
    remove_at(text, path, Container::at(text, path)?.position(key)?)
}

pub fn remove_at(text: &str, path: &[&str], index: usize) -> Option<String> {
    let Container { plain, members, .. } = Container::at(text, path)?;
    let Range { start, end } = members.get(index)?.span;
    let own_start = end - plain[start..end].trim_start_matches([',', ' ', '\t', '\r', '\n']).len();
    let has_comments = plain[start..own_start] != text[start..own_start];
    let is_last = index + 1 == members.len();
    let comma = match index {
        0 if is_last => None,
        _ if !is_last && (index == 0 || has_comments) => Some(end + plain[end..].find(',')?),
        _ => Some(start + plain[start..].find(',')?),
    };
    let ends_line = plain[end..].trim_start_matches([',', ' ', '\t']).starts_with(['\r', '\n']);
    let gone = match has_comments {
        true if ends_line => start + text[start..own_start].trim_end().len()..end,
        true => own_start..end,
        false => start..end,
    };
    let kept = text.char_indices().filter(|(at, _)| !gone.contains(at) && Some(*at) != comma);
    Some(kept.map(|(_, character)| character).collect())
}

struct Container {
    /// The whole text, without comments.
    plain: String,
    is_array: bool,
    /// Just after the opening bracket.
    inside: usize,
    members: Vec<Member>,
}

struct Member {
    key: String,
    /// From the end of the member before to the end of its own value.
    span: Range<usize>,
    value_start: usize,
}

impl Container {
    fn at(text: &str, path: &[&str]) -> Option<Self> {
        let (top, plain) = parse(text)?;
        let mark = text.len() - text.trim_start_matches('\u{feff}').len();
        let mut found = top.as_object().map(|_| &top)?;
        for key in path {
            found =
                &found.as_object()?.properties.iter().rfind(|it| it.name.as_str() == *key)?.value;
        }
        let values: Vec<(&str, &ast::Value<'_>)> = match found {
            ast::Value::Object(object) => {
                object.properties.iter().map(|it| (it.name.as_str(), &it.value)).collect()
            }
            ast::Value::Array(array) => array.elements.iter().map(|value| ("", value)).collect(),
            _ => return None,
        };
        let inside = mark + found.start() + 1;
        let mut members: Vec<Member> = Vec::new();
        for (key, value) in values {
            let start = members.last().map_or(inside, |before| before.span.end);
            members.push(Member {
                key: key.to_owned(),
                span: start..mark + value.end(),
                value_start: mark + value.start(),
            });
        }
        Some(Self { plain, is_array: found.as_array().is_some(), inside, members })
    }

    fn position(&self, key: &str) -> Option<usize> {
        self.members.iter().rposition(|member| member.key == key)
    }

    /// What stands before the first member, or would.
    fn spacing(&self) -> String {
        let rest = &self.plain[self.inside..];
        let space = &rest[..rest.len() - rest.trim_start().len()];
        match space.rsplit_once('\n') {
            Some((before, indent)) => {
                let line_end = if before.ends_with('\r') { "\r\n" } else { "\n" };
                let deeper = if self.members.is_empty() { "  " } else { "" };
                format!("{line_end}{indent}{deeper}")
            }
            None if self.members.is_empty() => String::new(),
            None => space.to_owned(),
        }
    }
}

/// The text's value, and the text with spaces in place of its comments, so that offsets hold for both.
fn parse(text: &str) -> Option<(ast::Value<'_>, String)> {
    let collect = CollectOptions { comments: CommentCollectionStrategy::Separate, tokens: false };
    let options = ParseOptions {
        allow_comments: true,
        allow_loose_object_property_names: false,
        allow_trailing_commas: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_extended_string_escapes: false,
        allow_non_finite_numbers: false,
    };
    let json = text.trim_start_matches('\u{feff}');
    let parsed = parse_to_ast(json, &collect, &options).ok()?;
    let mut plain = json.to_owned();
    for comment in
        parsed.comments.iter().flat_map(|all| all.values()).flat_map(|comments| comments.iter())
    {
        plain.replace_range(comment.start()..comment.end(), &" ".repeat(comment.width()));
    }
    Some((parsed.value?, text[..text.len() - json.len()].to_owned() + &plain))
}
