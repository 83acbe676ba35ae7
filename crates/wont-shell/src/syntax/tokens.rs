//! Splits source into the operators and words that the grammar reads.

use std::rc::Rc;
use std::sync::Arc;

use brush_parser::{SourcePosition, SourceSpan, Token};

use super::word::Within;
use super::{Lexer, MAX_DEPTH, Piece, REFERENCE, Word, name_length, unclosed};
use crate::ShellError;

/// Longest first.
const OPERATORS: &[&str] = &[
    ";;&", "<<<", "<<-", "&>>", "&&", "||", ";;", ";&", "|&", "<<", ">>", "<&", ">&", "<>", ">|",
    "&>", "&", "|", ";", "<", ">", "(", ")", "\n",
];

/// The grammar may read the last arm of a `case` twice, which doubles with each level.
const MAX_CASE_DEPTH: usize = 6;

pub struct Heredoc {
    word: usize,
    tag: String,
    expands: bool,
    strips_tabs: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Open {
    Parenthesis,
    Block,
    CasePattern,
    CaseBody,
}

#[derive(Default)]
pub struct Stream {
    pub tokens: Vec<Token>,
    /// Where each complete top-level line ends.
    pub line_ends: Vec<usize>,
    open: Vec<Open>,
    /// Whether the next word is an argument, and so no keyword.
    in_arguments: bool,
    /// The grammar takes a number for a file descriptor when it ends where the next token starts.
    positions: Option<[Arc<SourcePosition>; 2]>,
}

impl Stream {
    fn span(&mut self, touches_next: bool) -> SourceSpan {
        let position = |index| Arc::new(SourcePosition { index, line: 1, column: 1 });
        let positions = self.positions.get_or_insert_with(|| [position(0), position(1)]);
        SourceSpan {
            start: Arc::clone(&positions[0]),
            end: Arc::clone(&positions[usize::from(!touches_next)]),
        }
    }

    fn push_word(&mut self, text: String, is_descriptor: bool) {
        let span = self.span(is_descriptor);
        self.tokens.push(Token::Word(text, span));
    }

    fn push_operator(&mut self, text: &str) {
        let span = self.span(false);
        self.tokens.push(Token::Operator(text.into(), span));
    }

    /// The token so many places before the next one.
    fn back(&self, places: usize) -> &str {
        self.tokens.len().checked_sub(places).map_or("", |index| self.tokens[index].to_str())
    }

    fn replace_open(&mut self, open: Open) {
        self.open.pop();
        self.open.push(open);
    }

    fn operator(&mut self, operator: &str) {
        let innermost = self.open.last().copied();
        self.in_arguments = operator.contains(['<', '>']);
        match operator {
            "(" if innermost == Some(Open::CasePattern) => {}
            "(" => {
                // Keeps the grammar from reading two subshells as arithmetic.
                if self.back(1) == "(" {
                    self.push_operator("\n");
                }
                self.open.push(Open::Parenthesis);
            }
            ")" if innermost == Some(Open::CasePattern) => self.replace_open(Open::CaseBody),
            ")" => drop(self.open.pop()),
            ";;" | ";&" | ";;&" if innermost == Some(Open::CaseBody) => {
                self.replace_open(Open::CasePattern)
            }
            "\n" if self.open.is_empty() => {
                let names_function =
                    self.back(2) == "function" || (self.back(2), self.back(1)) == ("(", ")");
                if matches!(self.back(1), "&&" | "||" | "|" | "|&") || names_function {
                    return;
                }
                self.line_ends.push(self.tokens.len());
            }
            _ => {}
        }
        self.push_operator(operator);
    }

    fn word(&mut self, text: String) {
        if self.open.last() == Some(&Open::CasePattern) {
            if text == "esac" {
                self.open.pop();
            }
        } else if !self.in_arguments
            || self.back(2) == "function"
            || (self.back(2) == "for" && text == "do")
        {
            self.in_arguments = false;
            match text.as_str() {
                "if" | "while" | "until" | "{" => self.open.push(Open::Block),
                "for" | "select" => {
                    self.open.push(Open::Block);
                    self.in_arguments = true;
                    return self.push_word("for".into(), false);
                }
                "case" => self.open.push(Open::CasePattern),
                "fi" | "done" | "esac" | "}" => drop(self.open.pop()),
                "then" | "else" | "elif" | "do" | "!" | "time" => {}
                "coproc" => return,
                _ => self.in_arguments = true,
            }
        }
        self.push_word(text, false);
    }
}

impl Lexer<'_> {
    pub(super) fn tokens(
        &mut self,
        stream: &mut Stream,
        in_substitution: bool,
    ) -> Result<(), ShellError> {
        loop {
            self.skip_blanks();
            self.spend()?;
            let cases = stream
                .open
                .iter()
                .filter(|open| matches!(open, Open::CasePattern | Open::CaseBody));
            if self.depth + stream.open.len() > MAX_DEPTH || cases.count() > MAX_CASE_DEPTH {
                return Err(ShellError::TooDeep);
            }
            if self.rest.is_empty() {
                return if in_substitution { Err(unclosed("a `$(`")) } else { Ok(()) };
            }
            if in_substitution && stream.open.is_empty() && self.eat(")") {
                return Ok(());
            }
            if (!stream.in_arguments || stream.back(1) == "for")
                && self.test_or_arithmetic(stream)?
            {
                continue;
            }
            match self.operator() {
                Some(operator @ ("<<" | "<<-")) => self.heredoc(stream, operator == "<<-")?,
                Some(operator) => {
                    stream.operator(operator);
                    if operator == "\n" {
                        self.heredoc_bodies(in_substitution)?;
                    }
                }
                None => self.word_token(stream)?,
            }
        }
    }

    fn skip_blanks(&mut self) {
        loop {
            self.take_until(|next| !matches!(next, ' ' | '\t' | '\r' | REFERENCE));
            if self.rest.starts_with('#') {
                self.take_until(|next| next == '\n');
            }
            if !self.eat("\\\n") {
                return;
            }
        }
    }

    fn operator(&mut self) -> Option<&'static str> {
        if self.at_process_substitution()
            || !self.rest.starts_with([';', '<', '>', '&', '|', '(', ')', '\n'])
        {
            return None;
        }
        OPERATORS.iter().copied().find(|operator| self.eat(operator))
    }

    fn word_token(&mut self, stream: &mut Stream) -> Result<(), ShellError> {
        let word = self.word()?;
        let plain = match word.pieces.as_slice() {
            [Piece::Bare(text)] if !text.contains('[') => Some(text.clone()),
            _ => None,
        };
        match plain {
            Some(text) if text.parse::<u16>().is_ok() && self.rest.starts_with(['<', '>']) => {
                stream.push_word(text, true);
            }
            Some(text) => stream.word(text),
            None => {
                let target = assignment_target(&word.source);
                stream.word(format!("{target}{REFERENCE}{}", self.words.add(word)));
            }
        }
        Ok(())
    }

    /// Reads `[[ … ]]` and `(( … ))`, which have grammars of their own, as a command with one argument.
    fn test_or_arithmetic(&mut self, stream: &mut Stream) -> Result<bool, ShellError> {
        let start = self.rest;
        let pieces = if self.at_arithmetic() {
            self.arithmetic()?
        } else if self.eat("[[ ") || self.eat("[[\n") {
            self.pieces(Within::Test)?
        } else {
            return Ok(false);
        };
        let source = start[..start.len() - self.rest.len()].to_owned();
        let index = self.words.add(Word { pieces: vec![Piece::Computed(pieces)], source });
        if stream.back(1) == "for" {
            let counter = start.trim_start_matches(['(', ' ']);
            stream.word(counter[..name_length(counter)].into());
            stream.word("in".into());
        } else {
            stream.word(if start.starts_with('(') { "let" } else { "test" }.into());
        }
        stream.word(format!("{REFERENCE}{index}"));
        self.skip_blanks();
        if ["do", "then"].iter().any(|keyword| self.rest.starts_with(keyword)) {
            stream.operator(";");
        }
        Ok(true)
    }

    /// Stands a here-string in for a heredoc; its word is filled in at the end of the line.
    fn heredoc(&mut self, stream: &mut Stream, strips_tabs: bool) -> Result<(), ShellError> {
        self.skip_blanks();
        let source = self.word()?.source;
        let tag = brush_parser::unquote_str(&source);
        let word = self.words.add(Word::default());
        self.heredocs.push(Heredoc { word, expands: tag == source, tag, strips_tabs });
        stream.operator("<<<");
        stream.word(format!("{REFERENCE}{word}"));
        Ok(())
    }

    fn heredoc_bodies(&mut self, in_substitution: bool) -> Result<(), ShellError> {
        for heredoc in std::mem::take(&mut self.heredocs) {
            let mut body = String::new();
            while !self.rest.is_empty() {
                if heredoc.strips_tabs {
                    self.take_until(|next| next != '\t');
                }
                if in_substitution
                    && self
                        .rest
                        .strip_prefix(&heredoc.tag)
                        .is_some_and(|rest| rest.starts_with(')'))
                {
                    self.take(heredoc.tag.len());
                    break;
                }
                let line = self.take(self.rest.find('\n').map_or(self.rest.len(), |end| end + 1));
                if line.trim_end_matches(['\r', '\n']) == heredoc.tag {
                    break;
                }
                body.push_str(line);
            }
            // A here-string adds the last line break again.
            body.truncate(body.strip_suffix('\n').unwrap_or(&body).len());
            let expanded = heredoc
                .expands
                .then(|| Lexer::new(&body, self.depth, self.words).pieces(Within::Heredoc));
            let pieces = match expanded {
                None | Some(Err(ShellError::Syntax(_))) => vec![Piece::Quoted(body)],
                Some(pieces) => pieces?,
            };
            self.words.0[heredoc.word] = Rc::new(Word { pieces, source: String::new() });
        }
        Ok(())
    }
}

/// The start of a word by which the grammar knows it for an assignment.
fn assignment_target(source: &str) -> String {
    let (name, rest) = source.split_at(name_length(source));
    match ["=", "+="].into_iter().find(|operator| rest.starts_with(operator)) {
        _ if name.is_empty() => String::new(),
        Some(operator) => format!("{name}{operator}"),
        None if rest.starts_with('[') && rest.contains("]=") => format!("{name}[0]="),
        None => String::new(),
    }
}
