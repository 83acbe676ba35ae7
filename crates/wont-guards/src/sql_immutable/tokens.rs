//! SQL as statements of tokens, nested by their brackets.

use std::fmt;

use sqlparser::dialect::PostgreSqlDialect;
use sqlparser::tokenizer::{Token, Tokenizer};

/// Deeper brackets are read as one group, which bounds the recursion of every reader.
const MAX_DEPTH: usize = 64;

pub(super) struct Node {
    pub line: usize,
    pub kind: Kind,
}

pub(super) enum Kind {
    /// A keyword or a bare name, in lower case.
    Word(String),
    QuotedName(String),
    Text(String),
    /// An operator, a number or punctuation.
    Symbol(String),
    Group(Vec<Node>),
}

pub(super) fn statements(sql: &str, first_line: usize) -> Vec<Vec<Node>> {
    let mut tokens = Vec::new();
    // Up to a string that never closes, the tokens are good, and the server would get no further.
    let _ = Tokenizer::new(&PostgreSqlDialect {}, sql.trim_start_matches('\u{feff}'))
        .tokenize_with_location_into_buf(&mut tokens);
    let mut statements = Vec::new();
    let mut nodes = Vec::new();
    let mut outer: Vec<Vec<Node>> = Vec::new();
    let mut excess_depth = 0;
    for token in tokens {
        let line = first_line + (token.span.start.line as usize).saturating_sub(1);
        let kind = match token.token {
            Token::Whitespace(_) | Token::CopyData { .. } => continue,
            Token::SemiColon if outer.is_empty() => {
                statements.push(std::mem::take(&mut nodes));
                continue;
            }
            Token::LParen | Token::LBracket if outer.len() == MAX_DEPTH => {
                excess_depth += 1;
                continue;
            }
            Token::RParen | Token::RBracket if excess_depth > 0 => {
                excess_depth -= 1;
                continue;
            }
            bracket @ (Token::LParen | Token::LBracket) => {
                if bracket == Token::LBracket {
                    nodes.push(Node { line, kind: Kind::Symbol("[".into()) });
                }
                outer.push(std::mem::take(&mut nodes));
                continue;
            }
            Token::RParen | Token::RBracket => match outer.pop() {
                Some(around) => Kind::Group(std::mem::replace(&mut nodes, around)),
                None => continue,
            },
            Token::Word(word) if word.quote_style.is_some() => Kind::QuotedName(word.value),
            Token::Word(word) => Kind::Word(word.value.to_lowercase()),
            Token::SingleQuotedString(text) | Token::EscapedStringLiteral(text) => Kind::Text(text),
            Token::DollarQuotedString(text) => Kind::Text(text.value),
            other => Kind::Symbol(other.to_string()),
        };
        nodes.push(Node { line, kind });
    }
    statements.push(nodes);
    statements
}

impl Node {
    /// The keyword, bare name or symbol, and for anything else nothing.
    pub(super) fn word(&self) -> &str {
        match &self.kind {
            Kind::Word(word) | Kind::Symbol(word) => word,
            _ => "",
        }
    }

    pub(super) fn name(&self) -> Option<&str> {
        match &self.kind {
            Kind::Word(name) | Kind::QuotedName(name) => Some(name),
            _ => None,
        }
    }

    pub(super) fn group(&self) -> Option<&[Node]> {
        if let Kind::Group(nodes) = &self.kind { Some(nodes) } else { None }
    }

    pub(super) fn text(&self) -> Option<&str> {
        if let Kind::Text(text) = &self.kind { Some(text) } else { None }
    }
}

/// What follows these space-separated words, if the nodes start with them.
pub(super) fn after<'a>(nodes: &'a [Node], words: &str) -> Option<&'a [Node]> {
    words.split(' ').try_fold(nodes, |nodes, word| {
        nodes.split_first().filter(|(first, _)| first.word() == word).map(|(_, rest)| rest)
    })
}

/// What follows the first place where these words stand.
pub(super) fn past<'a>(nodes: &'a [Node], words: &str) -> Option<&'a [Node]> {
    (0..nodes.len()).find_map(|start| after(&nodes[start..], words))
}

/// Steps over each of these phrases that is there, in order.
pub(super) fn skip<'a>(nodes: &'a [Node], phrases: &[&str]) -> &'a [Node] {
    phrases.iter().fold(nodes, |nodes, words| after(nodes, words).unwrap_or(nodes))
}

pub(super) fn items(list: &[Node]) -> impl Iterator<Item = &[Node]> {
    list.split(|node| node.word() == ",")
}

/// A name with its schema, unless that is one that is searched anyway, and what follows it.
pub(super) fn qualified_name(nodes: &[Node]) -> Option<(String, &[Node])> {
    let (first, rest) = nodes.split_first()?;
    let first = first.name()?;
    match after(rest, ".") {
        Some([second, rest @ ..]) if wont_shell::listed("public pg_catalog extensions", first) => {
            Some((second.name()?.to_owned(), rest))
        }
        Some([second, rest @ ..]) => Some((format!("{first}.{}", second.name()?), rest)),
        _ => Some((first.to_owned(), rest)),
    }
}

pub(super) struct Spelt<'a>(pub &'a [Node]);

impl fmt::Display for Spelt<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, node) in self.0.iter().enumerate() {
            let gap = if index == 0 { "" } else { " " };
            match &node.kind {
                Kind::Symbol(bracket) if bracket == "[" => {}
                Kind::Word(word) | Kind::Symbol(word) => write!(formatter, "{gap}{word}")?,
                Kind::QuotedName(name) => write!(formatter, "{gap}{name:?}")?,
                Kind::Text(text) => write!(formatter, "{gap}'{}'", text.escape_debug())?,
                Kind::Group(inner) if index > 0 && self.0[index - 1].word() == "[" => {
                    write!(formatter, "[{}]", Spelt(inner))?
                }
                Kind::Group(inner) => write!(formatter, "{gap}({})", Spelt(inner))?,
            }
        }
        Ok(())
    }
}
