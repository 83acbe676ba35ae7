//! Source text to syntax tree.
//!
//! The grammar is brush-parser's, but the tokens are ours. Its own tokenizer and word parser recurse without limit,
//! take exponential time on nested substitutions and lose their place in a heredoc inside `$(…)`, which is how agents
//! write commit messages. We read each word once into pieces and hand the grammar a reference to it.

mod stream;
mod tokens;
pub(crate) mod word;

use std::rc::Rc;

use brush_parser::{ParserOptions, Token, ast, parse_tokens};

use crate::{ShellError, listed};

pub const MAX_DEPTH: usize = 64;
const MAX_WORDS: usize = 200_000;

/// Precedes an index into the table of words. No shell word can hold it.
const REFERENCE: char = '\0';

pub type Program = Rc<[ast::CompoundList]>;

#[derive(Default)]
pub struct Word {
    pub pieces: Vec<Piece>,
    /// As it was written. A heredoc has none.
    pub source: String,
}

pub enum Piece {
    /// Unquoted text, in which braces, a tilde and globs are active.
    Bare(String),
    Quoted(String),
    Parameter(Parameter),
    Substitution {
        program: Program,
        quoted: bool,
    },
    Process(Program),
    /// Arithmetic and its kind: the value is unknown, but substitutions inside it run.
    Computed(Vec<Piece>),
}

pub struct Parameter {
    pub name: String,
    pub subscript: Option<String>,
    /// Such as `:-` or `%%`; empty for a plain `$name`.
    pub operator: &'static str,
    pub operand: Vec<Piece>,
    pub quoted: bool,
}

/// The words of everything parsed for one command line.
#[derive(Default)]
pub struct Words {
    table: Vec<Rc<Word>>,
    /// The first fault in text that could only be read command by command.
    pub syntax_error: Option<ShellError>,
}

impl Words {
    /// Parses a script that is already `depth` levels deep.
    pub fn parse(&mut self, source: &str, depth: usize) -> Result<Program, ShellError> {
        Lexer::new(source, depth, self).program(false)
    }

    pub fn get(&self, word: &ast::Word) -> Rc<Word> {
        let index =
            word.value.split_once(REFERENCE).and_then(|(_, index)| index.parse::<usize>().ok());
        match index.and_then(|index| self.table.get(index)) {
            Some(word) => Rc::clone(word),
            None => Rc::new(Word {
                pieces: vec![Piece::Bare(word.value.clone())],
                source: word.value.clone(),
            }),
        }
    }

    fn add(&mut self, word: Word) -> usize {
        self.table.push(Rc::new(word));
        self.table.len() - 1
    }
}

/// The length of the variable name that a text starts with.
pub fn name_length(text: &str) -> usize {
    if text.starts_with(|first: char| first.is_ascii_digit()) {
        return 0;
    }
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
}

/// Splits `NAME=value`.
pub fn assignment(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = text.split_at(name_length(text));
    rest.strip_prefix('=').filter(|_| !name.is_empty()).map(|value| (name, value))
}

/// Splits at the first delimiter that no backslash escapes.
pub fn delimited(text: &str, delimiter: char) -> Option<(&str, &str)> {
    let mut escaped = false;
    text.split_once(|next| {
        let ends = next == delimiter && !escaped;
        escaped = next == '\\' && !escaped;
        ends
    })
}

struct Lexer<'a> {
    rest: &'a str,
    depth: usize,
    words: &'a mut Words,
    /// Heredocs whose text starts after the next line break.
    heredocs: Vec<tokens::Heredoc>,
    count: usize,
}

impl<'a> Lexer<'a> {
    fn new(source: &'a str, depth: usize, words: &'a mut Words) -> Self {
        Self { rest: source, depth, words, heredocs: Vec::new(), count: 0 }
    }

    /// Reads to the end, or to the parenthesis that closes a substitution.
    fn program(&mut self, in_substitution: bool) -> Result<Program, ShellError> {
        let mut stream = stream::Stream::default();
        self.tokens(&mut stream, in_substitution)?;
        stream.line_ends.push(stream.tokens.len());
        let mut lists = Vec::new();
        let mut start = 0;
        for end in stream.line_ends {
            let line = &stream.tokens[start..end];
            match parse_line(line) {
                Ok(parsed) => lists.extend(parsed),
                Err(error) => {
                    self.words.syntax_error.get_or_insert(error);
                    lists.extend(simple_commands(line));
                }
            }
            start = end;
        }
        Ok(lists.into())
    }

    fn nested<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, ShellError>,
    ) -> Result<T, ShellError> {
        if self.depth >= MAX_DEPTH {
            return Err(ShellError::TooDeep);
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Counts a token or a piece of a word against the limit on size.
    fn spend(&mut self) -> Result<(), ShellError> {
        self.count += 1;
        if self.count > MAX_WORDS { Err(ShellError::TooLarge) } else { Ok(()) }
    }

    fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn take_until(&mut self, stop: impl FnMut(char) -> bool) -> &'a str {
        self.take(self.rest.find(stop).unwrap_or(self.rest.len()))
    }

    fn take_character(&mut self) -> &'a str {
        self.take(self.peek().map_or(0, char::len_utf8))
    }
}

fn parse_line(tokens: &[Token]) -> Result<Vec<ast::CompoundList>, ShellError> {
    match parse_tokens(tokens, &ParserOptions::default()) {
        Ok(program) => Ok(program.complete_commands),
        Err(_) => Err(ShellError::Syntax(
            "a keyword, bracket or operator is missing or out of place".into(),
        )),
    }
}

/// The pipelines and commands in a line that does not parse. Another shell may run it, or the grammar may be wrong.
fn simple_commands(line: &[Token]) -> Vec<ast::CompoundList> {
    let separates = |token: &Token| match token {
        Token::Operator(operator, _) => operator != "|" && !operator.contains(['<', '>']),
        Token::Word(word, _) => listed(stream::KEYWORDS, word),
    };
    let mut lists = Vec::new();
    for pipeline in line.split(separates) {
        if let Ok(parsed) = parse_line(pipeline) {
            lists.extend(parsed);
            continue;
        }
        for words in pipeline.split(|token| matches!(token, Token::Operator(..))) {
            lists.extend(parse_line(words).unwrap_or_default());
        }
    }
    lists
}

fn unclosed(what: &str) -> ShellError {
    ShellError::Syntax(format!("{what} is never closed"))
}
