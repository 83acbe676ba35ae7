//! A rough reading of Python, JavaScript, Ruby, Perl and PHP: enough to tell a call from a string or a comment.

use self::Token::{Mark, Name, Text};

/// An expression longer than this is not followed.
pub const MAX_EXPRESSION: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Token<'a> {
    Name(&'a str),
    Text(&'a str),
    /// Between backquotes, where those run a shell.
    Command(&'a str),
    Mark(char),
}

/// The tokens up to the end of one argument or statement.
pub fn expression<'a>(tokens: &'a [Token<'a>]) -> &'a [Token<'a>] {
    let mut depth = 0;
    let length = tokens.iter().take(MAX_EXPRESSION).take_while(|token| {
        depth += i32::from(matches!(token, Mark('(' | '[' | '{')))
            - i32::from(matches!(token, Mark(')' | ']' | '}')));
        depth > 0
            || (depth == 0 && !matches!(token, Mark(',' | ';' | ':' | '\n') | Name("or" | "if")))
    });
    &tokens[..length.count()]
}

/// What stands before the dot of a method call.
pub fn receiver<'a>(before: &'a [Token<'a>]) -> &'a [Token<'a>] {
    let Some(chain) = before.strip_suffix(&[Mark('.')]) else { return &[] };
    let mut depth = 0;
    let length = chain.iter().rev().take(MAX_EXPRESSION).take_while(|token| {
        depth += i32::from(matches!(token, Mark(')' | ']')))
            - i32::from(matches!(token, Mark('(' | '[')));
        depth > 0 || (depth == 0 && matches!(token, Name(_) | Mark('.' | '(' | '[')))
    });
    &chain[chain.len() - length.count()..]
}

pub fn tokens(code: &str, has_slash_comments: bool, has_hash_comments: bool) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = code;
    let is_name = |next: char| next.is_alphanumeric() || matches!(next, '_' | '$');
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        if (has_hash_comments && first == '#') || (has_slash_comments && rest.starts_with("//")) {
            length = rest.find('\n').unwrap_or(rest.len());
        } else if has_slash_comments && rest.starts_with("/*") {
            length = rest.find("*/").map_or(rest.len(), |end| end + 2);
        } else if matches!(first, '"' | '\'' | '`') {
            let quote = rest
                .get(..3)
                .filter(|three| three.chars().all(|next| next == first))
                .unwrap_or(&rest[..1]);
            let body = &rest[quote.len()..];
            let mut ends = body.match_indices(quote).map(|(end, _)| end);
            let end = ends
                .find(|&end| {
                    body[..end].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 0
                })
                .unwrap_or(body.len());
            let runs = first == '`' && (has_hash_comments || tokens.last() == Some(&Name("$")));
            tokens.push(if runs { Token::Command(&body[..end]) } else { Text(&body[..end]) });
            length = (end + 2 * quote.len()).min(rest.len());
        } else if is_name(first) {
            length = rest.find(|next| !is_name(next)).unwrap_or(rest.len());
            tokens.push(Name(&rest[..length]));
        } else if first == '\n' || !first.is_whitespace() {
            tokens.push(Mark(first));
        }
        rest = &rest[length..];
    }
    tokens
}
