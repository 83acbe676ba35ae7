//! The places where code, and not a comment or a string, has a name.

use crate::Source;
use crate::syntax::{Node, is_in_word, places_of};

/// How far above a key the name of its type may stand, as in `&Cart{total: 1}`.
const KEY_DEPTH: usize = 4;

pub enum Mention<'a> {
    /// `total`
    Bare,
    /// `shop::cart::total` or `shop.cart.total`, as far as plain names lead up to it. `make().total` has none.
    Qualified { by: Vec<&'a str>, is_path: bool },
    /// `Cart { total: 1 }` or `Cart(total=1)`, with what stands before the bracket.
    Key { of: &'a str },
}

impl Source {
    pub(crate) fn mentions<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Mention<'a>> {
        places_of(name, &self.text).filter_map(|at| {
            let node = self.root().covering(at..at + name.len())?;
            let names_a_module = node.parent()?.kind() == "dotted_name";
            let is_code = node.kind().contains("identifier") && !names_a_module;
            is_code.then(|| Mention::read(node, &self.text[..at]))
        })
    }
}

impl<'a> Mention<'a> {
    /// Read from the text, which serves for every language and within Rust's macros.
    fn read(node: Node<'a>, before: &'a str) -> Self {
        let Some(mut rest) = without_separator(before) else {
            return key_owner(node).map_or(Self::Bare, |of| Self::Key { of });
        };
        let mut by = Vec::new();
        loop {
            let start = rest.trim_end_matches(is_in_word).len();
            if start == rest.len() {
                break;
            }
            by.insert(0, &rest[start..]);
            let Some(earlier) = without_separator(&rest[..start]) else { break };
            rest = earlier;
        }
        Self::Qualified { by, is_path: before.ends_with("::") }
    }
}

/// The text before a closing `::`, `.` or `?.`, but not before a range or a spread.
fn without_separator(text: &str) -> Option<&str> {
    let dotted = || text.strip_suffix('.').filter(|rest| !rest.ends_with('.'));
    Some(text.strip_suffix("::").or_else(dotted)?.trim_end().trim_end_matches(['?', '!']))
}

fn key_owner(node: Node<'_>) -> Option<&str> {
    let parent = node.parent()?;
    let is_first_of = |kind: &str, holder: Node<'_>| {
        holder.kind() == kind && holder.span().start == node.span().start
    };
    let is_key = matches!(node.kind(), "field_identifier" | "property_identifier")
        || parent.kind() == "shorthand_field_initializer"
        || is_first_of("keyword_argument", parent)
        || parent.parent().is_some_and(|above| is_first_of("keyed_element", above));
    let holders = ["struct_expression", "struct_pattern", "composite_literal", "call"];
    let mut above = std::iter::successors(Some(parent), |node| node.parent()).take(KEY_DEPTH);
    let holder = is_key.then(|| above.find(|node| holders.contains(&node.kind())))?;
    Some(holder.and_then(|holder| holder.text().split(['{', '(']).next()).unwrap_or_default())
}
