//! Reads one word into its pieces: quotes, parameters and substitutions.

use super::{Lexer, Parameter, Piece, Program, REFERENCE, Word, name_length, unclosed};
use crate::ShellError;

/// No system passes a longer argument, and expanding one takes many times its size. A heredoc may be longer.
const MAX_WORD_BYTES: usize = 2 << 20;

/// Longest first.
const PARAMETER_OPERATORS: &[&str] =
    &[":-", ":=", ":?", ":+", "##", "%%", "//", "-", "=", "?", "+", "#", "%", "/"];

/// How far to look for the `))` that tells arithmetic from a subshell in a subshell.
const MAX_ARITHMETIC: usize = 1_024;

#[derive(Clone, Copy, PartialEq)]
pub enum Within {
    Word,
    DoubleQuotes,
    Heredoc,
    Braces,
    Test,
}

impl Lexer<'_> {
    pub(super) fn word(&mut self) -> Result<Word, ShellError> {
        let start = self.rest;
        let pieces = self.pieces(Within::Word)?;
        if start.len() - self.rest.len() > MAX_WORD_BYTES {
            return Err(ShellError::TooLarge);
        }
        Ok(Word { pieces, source: start[..start.len() - self.rest.len()].to_owned() })
    }

    /// Reads up to and including whatever closes the context.
    pub(super) fn pieces(&mut self, within: Within) -> Result<Vec<Piece>, ShellError> {
        let quoted = matches!(within, Within::DoubleQuotes | Within::Heredoc);
        let mut pieces = Vec::new();
        while !self.closes(within)? {
            if self.eat("\\") {
                let escaped = self.take_character();
                let is_special = matches!(escaped, "$" | "`" | "\\")
                    || (escaped == "\"" && within != Within::Heredoc);
                if quoted && !is_special && escaped != "\n" {
                    push_text(&mut pieces, "\\", true);
                }
                if escaped != "\n" {
                    push_text(&mut pieces, escaped, true);
                }
            } else if self.eat("`") {
                pieces.push(Piece::Substitution { program: self.backquoted()?, quoted });
            } else if self.eat("$") {
                match self.dollar(quoted)? {
                    Some(piece) => pieces.push(piece),
                    None if !quoted && self.rest.starts_with('"') => {}
                    None => push_text(&mut pieces, "$", quoted),
                }
            } else if quoted {
                let is_heredoc = within == Within::Heredoc;
                let text = self.take_until(|next| {
                    matches!(next, '\\' | '`' | '$') || (next == '"' && !is_heredoc)
                });
                push_text(&mut pieces, text, true);
            } else {
                self.unquoted(within, &mut pieces)?;
            }
        }
        Ok(pieces)
    }

    fn closes(&mut self, within: Within) -> Result<bool, ShellError> {
        let (closer, what) = match within {
            Within::Word => {
                return Ok(self.peek().is_none_or(ends_word) && !self.at_process_substitution());
            }
            Within::Heredoc => return Ok(self.rest.is_empty()),
            Within::DoubleQuotes => ("\"", "a double quote"),
            Within::Braces => ("}", "a `${`"),
            Within::Test if self.rest.is_empty() => return Err(unclosed("a `[[`")),
            Within::Test => return Ok(self.closes_test()),
        };
        if self.rest.is_empty() { Err(unclosed(what)) } else { Ok(self.eat(closer)) }
    }

    /// `]]` closes a test only as a word of its own. Comments on the way are skipped.
    fn closes_test(&mut self) -> bool {
        while self
            .rest
            .strip_prefix([' ', '\t', '\n', '&'])
            .is_some_and(|after| after.starts_with('#'))
        {
            self.take(1);
            self.take_until(|next| next == '\n');
        }
        let Some(after) = self.rest.strip_prefix([' ', '\t', '\n', ')']) else { return false };
        match after.trim_start_matches("\\\n").strip_prefix("]]") {
            Some(rest) if rest.trim_start_matches("\\\n").chars().next().is_none_or(ends_word) => {
                self.rest = rest;
                true
            }
            _ => false,
        }
    }

    fn unquoted(&mut self, within: Within, pieces: &mut Vec<Piece>) -> Result<(), ShellError> {
        if self.eat("'") {
            let text = self.take_until(|next| next == '\'');
            push_text(pieces, text, true);
            return if self.eat("'") { Ok(()) } else { Err(unclosed("a single quote")) };
        }
        if self.eat("\"") {
            let inner = self.nested(|lexer| lexer.pieces(Within::DoubleQuotes))?;
            if inner.is_empty() {
                push_text(pieces, "", true);
            }
            pieces.extend(inner);
        } else if self.at_process_substitution() {
            self.take(2);
            pieces.push(Piece::Process(self.substitution()?));
        } else {
            push_text(pieces, self.take_character(), false);
            let text = self.take_until(|next| {
                ends_word(next) || matches!(next, '\\' | '`' | '$' | '\'' | '"' | '}')
            });
            push_text(pieces, text, false);
            let opens_glob = matches!(pieces.last(), Some(Piece::Bare(text)) if text.ends_with(['!', '@', '*', '?', '+']));
            if within == Within::Word && opens_glob && self.rest.starts_with('(') {
                let group =
                    self.take(balanced(self.rest, usize::MAX).ok_or_else(|| unclosed("a `(`"))?);
                push_text(pieces, &group.replace(REFERENCE, ""), false);
            }
        }
        Ok(())
    }

    pub(super) fn at_process_substitution(&self) -> bool {
        self.rest.starts_with("<(") || self.rest.starts_with(">(")
    }

    pub(super) fn at_arithmetic(&self) -> bool {
        self.rest.starts_with("((")
            && balanced(&self.rest[1..], MAX_ARITHMETIC)
                .is_some_and(|end| self.rest[1 + end..].starts_with(')'))
    }

    pub(super) fn arithmetic(&mut self) -> Result<Vec<Piece>, ShellError> {
        self.computed(balanced(self.rest, usize::MAX).unwrap_or(0))
    }

    /// The length of the brackets in `$[1 + 2]`.
    fn old_arithmetic_length(&self) -> Option<usize> {
        let mut inside = self.rest.strip_prefix('[')?.bytes().take(MAX_ARITHMETIC);
        inside
            .position(|byte| matches!(byte, b']' | b'"' | b'\''))
            .map(|end| end + 2)
            .filter(|&length| self.rest[..length].ends_with(']'))
    }

    fn computed(&mut self, length: usize) -> Result<Vec<Piece>, ShellError> {
        let text = self.take(length);
        self.nested(|lexer| Lexer::new(text, lexer.depth, lexer.words).pieces(Within::Heredoc))
    }

    /// What follows a dollar sign, unless that is plain text.
    fn dollar(&mut self, quoted: bool) -> Result<Option<Piece>, ShellError> {
        self.spend()?;
        Ok(Some(if self.at_arithmetic() {
            Piece::Computed(self.arithmetic()?)
        } else if self.eat("(") {
            Piece::Substitution { program: self.substitution()?, quoted }
        } else if let Some(length) = self.old_arithmetic_length() {
            Piece::Computed(self.computed(length)?)
        } else if ["{ ", "{\t", "{\n", "{|"].iter().any(|opener| self.eat(opener)) {
            // Bash 5.3 runs `${ command; }` as a substitution.
            let text = self.until_unescaped('}').ok_or_else(|| unclosed("a `${`"))?;
            let program = self.nested(|lexer| lexer.words.parse(text, lexer.depth))?;
            Piece::Substitution { program, quoted }
        } else if self.eat("{") {
            self.nested(|lexer| lexer.braced_parameter(quoted))?
        } else if !quoted && self.eat("'") {
            let text = self.until_unescaped('\'').ok_or_else(|| unclosed("a `$'`"))?;
            Piece::Quoted(unescape(text))
        } else {
            let name = self.parameter_name().to_owned();
            if name.is_empty() {
                return Ok(None);
            }
            Piece::Parameter(Parameter {
                name,
                subscript: None,
                operator: "",
                operand: Vec::new(),
                quoted,
            })
        }))
    }

    fn parameter_name(&mut self) -> &str {
        let is_special =
            self.peek().is_some_and(|next| next.is_ascii_digit() || "@*#?-$!".contains(next));
        self.take(if is_special { 1 } else { name_length(self.rest) })
    }

    fn braced_parameter(&mut self, quoted: bool) -> Result<Piece, ShellError> {
        let name = self.parameter_name().to_owned();
        let is_plain = |next: char| next.is_ascii_alphanumeric() || matches!(next, '@' | '*');
        let subscript = self.eat("[").then(|| self.take_until(|next| !is_plain(next)).to_owned());
        self.eat("]");
        let operator =
            PARAMETER_OPERATORS.iter().copied().find(|operator| self.eat(operator)).unwrap_or("");
        let operand = self.pieces(Within::Braces)?;
        Ok(if name.is_empty() || (operator.is_empty() && !operand.is_empty()) {
            Piece::Computed(operand)
        } else {
            Piece::Parameter(Parameter { name, subscript, operator, operand, quoted })
        })
    }

    fn substitution(&mut self) -> Result<Program, ShellError> {
        let outer = std::mem::take(&mut self.heredocs);
        let program = self.nested(|lexer| lexer.program(true));
        let inner = std::mem::replace(&mut self.heredocs, outer);
        self.heredocs.extend(inner);
        program
    }

    fn backquoted(&mut self) -> Result<Program, ShellError> {
        self.spend()?;
        let text = self.until_unescaped('`').ok_or_else(|| unclosed("a backquote"))?;
        let source = text
            .split("\\\\")
            .map(|part| part.replace("\\`", "`").replace("\\$", "$"))
            .collect::<Vec<_>>();
        // Bash reads what stands between backquotes only when it runs it, so a fault there is not the line's.
        let outer_error = self.words.syntax_error.take();
        let program = self.nested(|lexer| lexer.words.parse(&source.join("\\"), lexer.depth));
        self.words.syntax_error = outer_error;
        program
    }
}

impl<'a> Lexer<'a> {
    fn until_unescaped(&mut self, closer: char) -> Option<&'a str> {
        let (text, rest) = super::delimited(self.rest, closer)?;
        self.rest = rest;
        Some(text)
    }
}

pub(super) fn ends_word(character: char) -> bool {
    matches!(
        character,
        ' ' | '\t' | '\r' | '\n' | ';' | '&' | '|' | '<' | '>' | '(' | ')' | REFERENCE
    )
}

fn push_text(pieces: &mut Vec<Piece>, text: &str, quoted: bool) {
    match (pieces.last_mut(), quoted) {
        (Some(Piece::Quoted(last)), true) | (Some(Piece::Bare(last)), false) => last.push_str(text),
        (_, true) => pieces.push(Piece::Quoted(text.into())),
        (_, false) => pieces.push(Piece::Bare(text.into())),
    }
}

/// The length of the parenthesised group that a text starts with.
fn balanced(text: &str, limit: usize) -> Option<usize> {
    let mut depth = 0_isize;
    let end = text.bytes().take(limit).position(|byte| {
        depth += isize::from(byte == b'(') - isize::from(byte == b')');
        depth == 0
    });
    end.map(|end| end + 1)
}

/// Reads the backslash escapes of `$'…'`, `printf` and `echo -e`.
pub fn unescape(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        plain.push_str(before);
        let mut characters = after.chars();
        let escape = characters.next();
        rest = characters.as_str();
        let (digits, radix, most) = match escape {
            Some('x') => (rest, 16, 2),
            Some('u') => (rest, 16, 4),
            _ => (after, 8, 3),
        };
        let length = digits.chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
        if let Some(coded) =
            u32::from_str_radix(&digits[..length], radix).ok().and_then(char::from_u32)
        {
            plain.push(coded);
            rest = &digits[length..];
            continue;
        }
        match escape {
            Some('n') => plain.push('\n'),
            Some('t') => plain.push('\t'),
            Some('r') => plain.push('\r'),
            Some(itself @ ('\\' | '\'' | '"')) => plain.push(itself),
            other => plain.extend(std::iter::once('\\').chain(other)),
        }
    }
    plain + rest
}
