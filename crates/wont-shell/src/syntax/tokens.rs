//! Splits source into the operators and words that the grammar reads.

use std::rc::Rc;

use super::stream::{Expect, Stream};
use super::word::{Within, ends_word};
use super::{Lexer, MAX_DEPTH, Piece, REFERENCE, Word, name_length, unclosed};
use crate::{ShellError, listed};

/// Longest first.
const OPERATORS: &[&str] = &[
    ";;&", "<<<", "<<-", "&>>", "&&", "||", ";;", ";&", "|&", "<<", ">>", "<&", ">&", "<>", ">|",
    "&>", "&", "|", ";", "<", ">", "(", ")", "\n",
];

/// The grammar may read the last arm of a `case` twice, which doubles with each level.
const MAX_CASE_DEPTH: usize = 6;
/// Each quote that is never closed costs a scan to the end of the text.
const MAX_UNCLOSED: usize = 8;

pub struct Heredoc {
    word: usize,
    tag: String,
    expands: bool,
    strips_tabs: bool,
}

impl Lexer<'_> {
    pub(super) fn tokens(
        &mut self,
        stream: &mut Stream,
        in_substitution: bool,
    ) -> Result<(), ShellError> {
        let mut unclosed_words = 0;
        loop {
            self.skip_blanks();
            self.spend()?;
            if self.depth + stream.depth() > MAX_DEPTH || stream.case_depth() > MAX_CASE_DEPTH {
                return Err(ShellError::TooDeep);
            }
            if self.rest.is_empty() {
                return if in_substitution { Err(unclosed("a `$(`")) } else { Ok(()) };
            }
            if in_substitution && stream.depth() == 0 && self.eat(")") {
                return Ok(());
            }
            let start = self.rest;
            match self.token(stream, in_substitution) {
                Err(error @ ShellError::Syntax(_))
                    if !in_substitution && unclosed_words < MAX_UNCLOSED =>
                {
                    unclosed_words += 1;
                    self.words.syntax_error.get_or_insert(error);
                    self.rest = start;
                    self.unclosed_word(stream);
                }
                other => other?,
            }
        }
    }

    fn token(&mut self, stream: &mut Stream, in_substitution: bool) -> Result<(), ShellError> {
        if self.test_or_arithmetic(stream)? {
            return Ok(());
        }
        // Where a command starts, `!(` negates a subshell and is no pattern.
        if stream.at_command() && self.rest.starts_with("!(") {
            stream.word(self.take(1).into());
            return Ok(());
        }
        match self.operator() {
            Some(operator @ ("<<" | "<<-")) => self.heredoc(stream, operator == "<<-"),
            Some("\n") => {
                stream.operator("\n");
                self.heredoc_bodies(in_substitution)
            }
            Some(operator) => {
                stream.operator(operator);
                Ok(())
            }
            None => self.word_token(stream),
        }
    }

    /// Reads a word as if its quotes were not there, so that what follows it can still be read.
    fn unclosed_word(&mut self, stream: &mut Stream) {
        let mut text = self.take_until(ends_word);
        if text.is_empty() {
            text = self.take_character();
        }
        let text = text.replace(['\'', '"', '`'], "");
        let word = Word { pieces: vec![Piece::Quoted(text.clone())], source: text };
        stream.word(format!("{REFERENCE}{}", self.words.add(word)));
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
            [Piece::Bare(text)] if !text.contains('[') && !stream.must_hide(text) => {
                Some(text.clone())
            }
            _ => None,
        };
        match plain {
            Some(text) if self.rest.starts_with(['<', '>']) && is_descriptor(&text) => {
                // Bash gives `{name}` a free descriptor from 10 on.
                stream.descriptor(if text.starts_with('{') { "10".into() } else { text });
            }
            Some(text) if text == "coproc" && stream.at_command() => self.skip_coprocess_name(),
            Some(text) => stream.word(text),
            None => {
                let target = assignment_target(&word.source);
                stream.word(format!("{target}{REFERENCE}{}", self.words.add(word)));
            }
        }
        Ok(())
    }

    /// The word after `coproc` is a name only before a compound command.
    fn skip_coprocess_name(&mut self) {
        self.skip_blanks();
        let (name, after) = self.rest.split_at(name_length(self.rest));
        let body = after.trim_start_matches([' ', '\t']).trim_start_matches("\\\n");
        let opens = |word: &str| listed("{ [[ if while until for select case", word);
        if !opens(name)
            && (body.starts_with('(') || body.split(ends_word).next().is_some_and(opens))
        {
            self.rest = body;
        }
    }

    /// Reads `[[ … ]]` and `(( … ))`, which have grammars of their own, as a command with one argument.
    fn test_or_arithmetic(&mut self, stream: &mut Stream) -> Result<bool, ShellError> {
        let start = self.rest;
        let is_loop = stream.expect == Expect::LoopVariable;
        let opens_test = |after: &str| after.starts_with(ends_word) || after.starts_with("\\\n");
        let pieces = if (stream.at_command() || is_loop) && self.at_arithmetic() {
            self.arithmetic()?
        } else if stream.at_command() && start.strip_prefix("[[").is_some_and(opens_test) {
            self.take(2);
            self.pieces(Within::Test)?
        } else {
            return Ok(false);
        };
        let source = start[..start.len() - self.rest.len()].to_owned();
        let index = self.words.add(Word { pieces: vec![Piece::Computed(pieces)], source });
        let reference = format!("{REFERENCE}{index}");
        if is_loop {
            let counter = start.trim_start_matches(['(', ' ']);
            stream.counting_loop(&counter[..name_length(counter)], reference);
        } else {
            stream.test(if start.starts_with('(') { "let" } else { "test" }, reference);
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
            self.words.table[heredoc.word] = Rc::new(Word { pieces, source: String::new() });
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
        None if rest.starts_with('[') && (rest.contains("]=") || rest.contains("]+=")) => {
            format!("{name}[0]=")
        }
        None => String::new(),
    }
}

/// Whether a word before a redirect is a file descriptor: `2`, or `{name}`.
fn is_descriptor(word: &str) -> bool {
    match word.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
        Some(name) => !name.is_empty() && name_length(name) == name.len(),
        None => word.bytes().all(|byte| byte.is_ascii_digit()) && word.parse::<i32>().is_ok(),
    }
}
