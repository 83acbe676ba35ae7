//! The tokens that the grammar reads.
//!
//! Bash knows a keyword only in certain places, and has forms that the grammar lacks. The stream tracks where it is,
//! hides a keyword that is only a word, and rewrites those forms into ones that the grammar has.

use std::sync::Arc;

use brush_parser::{SourcePosition, SourceSpan, Token};

use crate::listed;

pub const KEYWORDS: &str =
    "! { } [[ ]] case coproc do done elif else esac fi for function if in select then until while";

#[derive(Clone, Copy, PartialEq)]
enum Open {
    Parenthesis,
    Array,
    Block,
    /// A `for` or `select` whose body has not begun.
    LoopHead,
    /// The body of a loop in braces, which the grammar is given as `do … done`.
    BracedLoop,
    CasePattern,
    CaseBody,
}

/// What the next word is.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Expect {
    #[default]
    Command,
    /// An option of `time`, or a command.
    Timed,
    /// Only a keyword can follow `[[ … ]]` and `(( … ))`, and it needs no `;`.
    AfterTest,
    Argument,
    FunctionName,
    FunctionBody,
    LoopVariable,
    /// `in`, or the start of the loop's body.
    LoopList,
    CaseSubject,
    CaseIn,
    /// The first pattern of an arm, or `esac`.
    Pattern,
}

#[derive(Default)]
pub struct Stream {
    pub tokens: Vec<Token>,
    /// Where each complete top-level line ends.
    pub line_ends: Vec<usize>,
    pub expect: Expect,
    open: Vec<Open>,
    /// The grammar takes a number for a file descriptor when it ends where the next token starts.
    positions: Option<[Arc<SourcePosition>; 2]>,
}

impl Stream {
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn case_depth(&self) -> usize {
        self.open.iter().filter(|open| matches!(open, Open::CasePattern | Open::CaseBody)).count()
    }

    pub fn at_command(&self) -> bool {
        matches!(self.expect, Expect::Command | Expect::Timed | Expect::FunctionBody)
    }

    /// Whether the grammar would take a word for a keyword where bash does not.
    pub fn must_hide(&self, word: &str) -> bool {
        let is_plain_word = match self.expect {
            Expect::Argument | Expect::CaseSubject => true,
            Expect::Pattern => word != "esac",
            _ => false,
        };
        is_plain_word && listed(KEYWORDS, word)
    }

    pub fn descriptor(&mut self, number: String) {
        let span = self.span(true);
        self.tokens.push(Token::Word(number, span));
    }

    /// `[[ … ]]` or `(( … ))`, as a program with one argument.
    pub fn test(&mut self, program: &str, argument: String) {
        let is_body = self.expect == Expect::FunctionBody;
        if is_body {
            self.push_word("{".into());
        }
        self.push_word(program.into());
        self.push_word(argument);
        self.expect = Expect::AfterTest;
        if is_body {
            self.push_operator(";");
            self.push_word("}".into());
            self.expect = Expect::Command;
        }
    }

    /// The `(( … ))` of a `for`, as a list with one value.
    pub fn counting_loop(&mut self, counter: &str, value: String) {
        for word in [counter.into(), "in".into(), value] {
            self.push_word(word);
        }
        self.expect = Expect::AfterTest;
    }

    pub fn operator(&mut self, operator: &str) {
        let (innermost, expected) = (self.open.last().copied(), self.expect);
        self.expect = Expect::Command;
        match operator {
            _ if operator.contains(['<', '>']) => self.expect = Expect::Argument,
            "(" | "|" if innermost == Some(Open::CasePattern) => self.expect = Expect::Argument,
            "(" if expected == Expect::Argument && self.back(1).ends_with('=') => {
                self.open.push(Open::Array);
                self.expect = Expect::Argument;
            }
            "(" => {
                // Keeps the grammar from reading two subshells as arithmetic.
                if self.back(1) == "(" {
                    self.push_operator("\n");
                }
                self.open.push(Open::Parenthesis);
            }
            ")" if innermost == Some(Open::CasePattern) => self.replace_open(Open::CaseBody),
            ")" => {
                self.open.pop();
                if innermost == Some(Open::Array) {
                    self.expect = Expect::Argument;
                } else if self.back(1) == "(" {
                    self.expect = Expect::FunctionBody;
                }
            }
            ";;" | ";&" | ";;&" if innermost == Some(Open::CaseBody) => {
                self.replace_open(Open::CasePattern);
                self.expect = Expect::Pattern;
            }
            "\n" if innermost == Some(Open::Array) => self.expect = Expect::Argument,
            "\n" if matches!(expected, Expect::LoopList | Expect::CaseIn | Expect::Pattern) => {
                self.expect = expected
            }
            "\n" if expected == Expect::FunctionBody
                || matches!(self.back(1), "&&" | "||" | "|" | "|&") =>
            {
                self.expect = expected;
                return;
            }
            "\n" if self.open.is_empty() => self.line_ends.push(self.tokens.len()),
            _ => {}
        }
        self.push_operator(operator);
    }

    pub fn word(&mut self, text: String) {
        self.expect = match self.expect {
            Expect::Timed if matches!(text.as_str(), "-p" | "--") => return,
            Expect::Command | Expect::Timed | Expect::FunctionBody => return self.first_word(text),
            Expect::AfterTest => {
                self.push_operator(";");
                return self.first_word(text);
            }
            Expect::LoopList if text != "in" => return self.first_word(text),
            Expect::Pattern if text == "esac" => return self.first_word(text),
            Expect::Argument | Expect::LoopList | Expect::Pattern => Expect::Argument,
            Expect::FunctionName => Expect::FunctionBody,
            Expect::LoopVariable => Expect::LoopList,
            Expect::CaseSubject => Expect::CaseIn,
            Expect::CaseIn => Expect::Pattern,
        };
        self.push_word(text);
    }

    /// A word where a command can start.
    fn first_word(&mut self, mut text: String) {
        let innermost = self.open.last().copied();
        self.expect = Expect::Command;
        match text.as_str() {
            "{" if innermost == Some(Open::LoopHead) => {
                self.replace_open(Open::BracedLoop);
                text = "do".into();
            }
            "do" if innermost == Some(Open::LoopHead) => self.replace_open(Open::Block),
            "}" if innermost == Some(Open::BracedLoop) => {
                self.open.pop();
                text = "done".into();
            }
            "if" | "while" | "until" | "{" => self.open.push(Open::Block),
            "for" | "select" => {
                self.open.push(Open::LoopHead);
                self.expect = Expect::LoopVariable;
                text = "for".into();
            }
            "case" => {
                self.open.push(Open::CasePattern);
                self.expect = Expect::CaseSubject;
                // Without braces around it all, the grammar takes `esac )` for one more pattern.
                self.push_word("{".into());
            }
            "esac" => {
                self.open.pop();
                self.push_word(text);
                text = "}".into();
            }
            "function" => self.expect = Expect::FunctionName,
            "fi" | "done" | "}" => drop(self.open.pop()),
            "then" | "else" | "elif" | "do" | "!" => {}
            // After a pipe it is a program.
            "time" if !matches!(self.back(1), "|" | "|&") => {
                self.expect = Expect::Timed;
                // The grammar takes it only once, and only before a `!`.
                if matches!(self.back(1), "!" | "time") {
                    return;
                }
            }
            "coproc" => return,
            _ => self.expect = Expect::Argument,
        }
        self.push_word(text);
    }

    fn span(&mut self, touches_next: bool) -> SourceSpan {
        let position = |index| Arc::new(SourcePosition { index, line: 1, column: 1 });
        let positions = self.positions.get_or_insert_with(|| [position(0), position(1)]);
        SourceSpan {
            start: Arc::clone(&positions[0]),
            end: Arc::clone(&positions[usize::from(!touches_next)]),
        }
    }

    fn push_word(&mut self, text: String) {
        let span = self.span(false);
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
}
