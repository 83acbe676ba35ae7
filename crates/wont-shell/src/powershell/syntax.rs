//! Splits PowerShell into statements and words. It refuses no text: what is left open ends with the line.

use crate::ShellError;
use crate::syntax::MAX_DEPTH;

pub type Block = Vec<Statement>;

/// The commands between pipes, and the `&&` or `||` that follows them.
#[derive(Default)]
pub struct Statement {
    pub stages: Vec<Vec<Item>>,
    pub then: Option<&'static str>,
}

pub enum Item {
    Word(Word),
    Braces(Block),
    /// `&` before a command.
    Call,
    /// `=`, or with `true` an operator such as `+=`.
    Assign(bool),
    Comma,
    /// `>` or `2>>`, as bash spells it.
    Redirect(String),
}

pub type Word = Vec<Part>;

pub enum Part {
    Bare(String),
    Quoted(String),
    /// Its name in lower case, with any properties: `env:temp`, `_.fullname`.
    Variable(String),
    /// `(…)`, `$(…)` or `@(…)`.
    Group(Block),
}

pub fn parse(line: &str) -> Result<Block, ShellError> {
    Reader { rest: line, depth: 0 }.block(None)
}

struct Reader<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Reader<'a> {
    fn block(&mut self, close: Option<char>) -> Result<Block, ShellError> {
        self.depth += 1;
        // The translation nests up to twice as deep.
        if self.depth > MAX_DEPTH / 2 {
            return Err(ShellError::TooDeep);
        }
        let (mut block, mut stages, mut items) = (Vec::new(), Vec::new(), Vec::new());
        loop {
            self.skip_blanks();
            let then = ["&&", "||"].into_iter().find(|operator| self.eat(operator));
            let is_last = then.is_none()
                && (self.rest.is_empty() || close.is_some_and(|it| self.eat(&it.to_string())));
            let is_open = matches!(items.last(), None | Some(Item::Comma | Item::Assign(_)));
            if then.is_none() && !is_last && is_open && self.eat("\n") {
                continue;
            }
            if then.is_some() || is_last || [";", "\n", ")", "}"].iter().any(|end| self.eat(end)) {
                stages.push(std::mem::take(&mut items));
                stages.retain(|items| !items.is_empty());
                if !stages.is_empty() {
                    block.push(Statement { stages: std::mem::take(&mut stages), then });
                }
                if is_last {
                    self.depth -= 1;
                    return Ok(block);
                }
            } else if self.eat("|") {
                stages.push(std::mem::take(&mut items));
            } else if let Some(item) = self.item(&items)? {
                items.push(item);
            }
        }
    }

    fn item(&mut self, before: &[Item]) -> Result<Option<Item>, ShellError> {
        let is_after_variable =
            matches!(before, [Item::Word(word)] if matches!(word[..], [Part::Variable(_)]));
        if is_after_variable && let Some(it) = ["=", "+=", "-="].iter().find(|it| self.eat(it)) {
            return Ok(Some(Item::Assign(*it != "=")));
        }
        let stream = self.rest.strip_prefix(['1', '2', '3', '4', '5', '6', '*']);
        if let Some(rest) = stream.unwrap_or(self.rest).strip_prefix('>') {
            let is_output = stream.is_none() || self.rest.starts_with(['1', '*']);
            self.rest = rest;
            let appends = self.eat(">");
            let merges = self.eat("&1") || self.eat("&2");
            let (from, to) = (if is_output { "" } else { "2" }, if appends { ">>" } else { ">" });
            return Ok((!merges).then(|| Item::Redirect(format!("{from}{to}"))));
        }
        Ok(Some(if self.eat("{") || self.eat("@{") {
            Item::Braces(self.block(Some('}'))?)
        } else if self.eat("&") {
            Item::Call
        } else if self.eat(",") {
            Item::Comma
        } else {
            Item::Word(self.word(before.is_empty())?)
        }))
    }

    fn word(&mut self, is_first: bool) -> Result<Word, ShellError> {
        let mut word = Word::new();
        while let Some(next) = self.rest.chars().next() {
            let is_assigned = is_first
                && matches!(word[..], [Part::Variable(_)])
                && ["=", "+="].iter().any(|it| self.rest.starts_with(it));
            // In `if(…)` and `Remove-Item(…)` the name ends at the bracket.
            let is_name = next == '('
                && is_first
                && matches!(&word[..], [Part::Bare(text)] if !text.starts_with('['));
            if next.is_whitespace() || ";|&,){}".contains(next) || is_assigned || is_name {
                break;
            }
            if self.eat("@'\n") || self.eat("@'\r\n") {
                word.push(Part::Quoted(self.until("\n'@").trim_end_matches('\r').into()));
            } else if self.eat("@\"\n") || self.eat("@\"\r\n") {
                self.expandable("\n\"@", &mut word)?;
            } else if self.eat("'") {
                word.push(Part::Quoted(self.until("'").into()));
                if self.rest.starts_with('\'') {
                    word.push(Part::Quoted("'".into()));
                }
            } else if self.eat("\"") {
                self.expandable("\"", &mut word)?;
                if self.rest.starts_with('"') {
                    word.push(Part::Quoted("\"".into()));
                }
            } else if self.eat("(") || self.eat("@(") {
                word.push(Part::Group(self.block(Some(')'))?));
            } else if let Some(part) = self.special(true)? {
                word.push(part);
            } else {
                self.rest = &self.rest[next.len_utf8()..];
                match word.last_mut() {
                    Some(Part::Bare(text)) => text.push(next),
                    _ => word.push(Part::Bare(next.into())),
                }
            }
        }
        Ok(word)
    }

    fn expandable(&mut self, close: &str, word: &mut Word) -> Result<(), ShellError> {
        word.push(Part::Quoted(String::new()));
        while !self.eat(close) {
            if let Some(part) = self.special(false)? {
                word.push(part);
                continue;
            }
            let Some(next) = self.next() else { break };
            match word.last_mut() {
                Some(Part::Quoted(text)) => text.push(next),
                _ => word.push(Part::Quoted(next.into())),
            }
        }
        Ok(())
    }

    /// An escape, a variable or a subexpression. Inside quotes a variable has no properties.
    fn special(&mut self, has_properties: bool) -> Result<Option<Part>, ShellError> {
        let in_name = |it: char| {
            it.is_alphanumeric() || "_:".contains(it) || (has_properties && ".[]".contains(it))
        };
        Ok(Some(if self.eat("`") {
            Part::Quoted(String::from_iter(self.next().map(|escaped| match escaped {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            })))
        } else if self.eat("$(") {
            Part::Group(self.block(Some(')'))?)
        } else if self.eat("${") {
            Part::Variable(self.until("}").to_lowercase())
        } else if let Some(rest) = self.rest.strip_prefix('$').filter(|it| it.starts_with(in_name))
        {
            let (name, rest) = rest.split_at(rest.find(|it| !in_name(it)).unwrap_or(rest.len()));
            self.rest = rest;
            Part::Variable(name.to_lowercase())
        } else {
            return Ok(None);
        }))
    }

    fn skip_blanks(&mut self) {
        loop {
            self.rest = self.rest.trim_start_matches(|it: char| it.is_whitespace() && it != '\n');
            if self.eat("<#") {
                self.until("#>");
            } else if self.rest.starts_with('#') {
                self.rest = self.rest.trim_start_matches(|it| it != '\n');
            } else if !self.eat("`\n") && !self.eat("`\r\n") {
                return;
            }
        }
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self) -> Option<char> {
        self.rest.chars().next().inspect(|next| self.rest = &self.rest[next.len_utf8()..])
    }

    fn until(&mut self, close: &str) -> &'a str {
        let (text, rest) = self.rest.split_once(close).unwrap_or((self.rest, ""));
        self.rest = rest;
        text
    }
}
