//! A node of a syntax tree together with its text.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use crate::Symbol;

#[derive(Clone, Copy)]
pub struct Node<'a> {
    node: tree_sitter::Node<'a>,
    source: &'a str,
}

impl<'a> Node<'a> {
    pub fn root(tree: &'a tree_sitter::Tree, source: &'a str) -> Self {
        Self { node: tree.root_node(), source }
    }

    pub fn kind(self) -> &'a str {
        self.node.kind()
    }

    pub fn span(self) -> Range<usize> {
        self.node.byte_range()
    }

    pub fn text(self) -> &'a str {
        self.source.get(self.span()).unwrap_or_default()
    }

    pub fn unquoted(self) -> &'a str {
        self.text().trim_matches(['"', '\'', '`'])
    }

    pub fn has_error(self) -> bool {
        self.node.has_error()
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.node.child_by_field_name(name).map(|node| self.with(node))
    }

    pub fn text_of(self, field: &str) -> &'a str {
        self.field(field).map_or("", Self::text)
    }

    pub fn fields(self, name: &str) -> Vec<Self> {
        let cursor = &mut self.node.walk();
        let nodes = self.node.children_by_field_name(name, cursor);
        nodes.filter(tree_sitter::Node::is_named).map(|node| self.with(node)).collect()
    }

    /// Keywords and punctuation too.
    pub fn children(self) -> Vec<Self> {
        self.node.children(&mut self.node.walk()).map(|node| self.with(node)).collect()
    }

    pub fn child(self, kind: &str) -> Option<Self> {
        self.children().into_iter().find(|child| child.kind() == kind)
    }

    pub fn parent(self) -> Option<Self> {
        self.node.parent().map(|node| self.with(node))
    }

    /// The smallest node that covers these bytes.
    pub fn covering(self, span: Range<usize>) -> Option<Self> {
        self.node.descendant_for_byte_range(span.start, span.end).map(|node| self.with(node))
    }

    /// Visits this node and all below it in order, with their depth. `visit` says whether to go into one.
    pub fn walk(self, mut visit: impl FnMut(Self, usize) -> bool) {
        let (mut cursor, mut depth) = (self.node.walk(), 0);
        loop {
            if visit(self.with(cursor.node()), depth) && cursor.goto_first_child() {
                depth += 1;
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return;
                }
                depth -= 1;
            }
        }
    }

    /// The symbol that this node defines. `inside` is the part that its users do not depend on.
    pub fn symbol(self, name: &str, inside: Option<Self>) -> Symbol {
        let (mut signature, mut whole) = (DefaultHasher::new(), DefaultHasher::new());
        let inside = inside.map_or(0..0, Self::span);
        let own_name = self.field("name").map(Self::span);
        let mut is_sound = true;
        self.walk(|node, depth| {
            let (kind, is_outside) = (node.kind(), !inside.contains(&node.span().start));
            is_sound &= !(is_outside && (node.node.is_error() || node.node.is_missing()));
            if kind.contains("comment") || matches!(kind, "," | ";") {
                return false;
            }
            let is_token = node.node.child_count() == 0 || kind.contains("string");
            if is_token && is_outside && Some(node.span()) != own_name {
                node.unquoted().hash(&mut signature);
            }
            if is_token {
                (node.unquoted(), depth).hash(&mut whole);
            }
            !is_token
        });
        Symbol {
            name: name.to_owned(),
            span: self.span(),
            signature: is_sound.then(|| signature.finish()),
            whole: whole.finish(),
            ..Symbol::default()
        }
    }

    fn with(self, node: tree_sitter::Node<'a>) -> Self {
        Self { node, source: self.source }
    }
}

/// One digest for two.
pub fn combine(first: impl Hash, second: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    (first, second).hash(&mut hasher);
    hasher.finish()
}

pub fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_in_word(c)).filter(|word| !word.is_empty())
}

/// Where the text has this word whole.
pub fn places_of<'a>(word: &'a str, text: &'a str) -> impl Iterator<Item = usize> + 'a {
    text.match_indices(word).map(|(at, _)| at).filter(move |&at| {
        !text[..at].ends_with(is_in_word) && !text[at + word.len()..].starts_with(is_in_word)
    })
}
