//! Finds the statements that may declare something, without making tokens of the rest. Data, such
//! as a huge `INSERT` or `COPY`, is only stepped over.

use wont_shell::listed;

/// The words with which a declaration begins. Inside a block one may follow `BEGIN` or `IF … THEN`.
const VERBS: [&str; 5] = ["create", "alter", "drop", "do", "execute"];

pub(super) struct Declarations<'a> {
    sql: &'a str,
    at: usize,
    /// The line of `counted`.
    line: usize,
    counted: usize,
    /// Whether a block has a handler that would catch the rejection.
    pub catches_errors: bool,
}

impl<'a> Declarations<'a> {
    pub fn new(sql: &'a str, first_line: usize) -> Self {
        let sql = sql.trim_start_matches('\u{feff}');
        Self { sql, at: 0, line: first_line, counted: 0, catches_errors: false }
    }

    /// Reads one statement, and returns the part of it that declares.
    fn statement(&mut self) -> Option<std::ops::Range<usize>> {
        let (mut start, mut end) = (None, None);
        let (mut depth, mut is_function, mut is_copy) = (0_usize, false, false);
        let mut recent = ["", ""];
        loop {
            let at = self.at;
            let token = self.token();
            let is = |word: &str| token.eq_ignore_ascii_case(word);
            match token {
                "" => break,
                ";" if depth == 0 => {
                    end.get_or_insert(at);
                    break;
                }
                "(" | "[" => depth += 1,
                ")" | "]" => depth = depth.saturating_sub(1),
                _ if depth > 0 || !token.starts_with(|it: char| it.is_ascii_alphabetic()) => {}
                _ => {
                    if start.is_none() && VERBS.into_iter().any(is) {
                        start = Some(at);
                    }
                    is_function |= is("function");
                    // The rows of `CREATE TABLE … AS` declare nothing.
                    if start.is_some() && !is_function && (is("values") || is("select")) {
                        end.get_or_insert(at);
                    }
                    let follows =
                        |place: usize, word: &str| recent[place].eq_ignore_ascii_case(word);
                    is_copy |= is("stdin") && follows(1, "from");
                    self.catches_errors |= follows(0, "exception")
                        && follows(1, "when")
                        && listed(
                            "others invalid_object_definition sqlstate",
                            &token.to_ascii_lowercase(),
                        );
                    recent = [recent[1], token];
                }
            }
        }
        let range = start.map(|start| start..end.unwrap_or(self.at));
        if is_copy {
            self.at = self.past(self.at, "\n\\.");
        }
        range
    }

    /// The next word, string, comment or single character. Empty at the end.
    fn token(&mut self) -> &'a str {
        let (start, rest) = (self.at, &self.sql[self.at..]);
        let is_in_word =
            |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
        let word_length = |text: &str| text.bytes().take_while(is_in_word).count();
        self.at = match rest.as_bytes() {
            [] => start,
            [b'-', b'-', ..] => self.past(start, "\n"),
            [b'/', b'*', ..] => self.past_comment(start),
            [b'e' | b'E', b'\'', ..] => self.past_escaped_string(start + 2),
            [b'\'' | b'"', ..] => self.past(start + 1, &rest[..1]),
            [b'$', ..] => match rest.get(..word_length(&rest[1..]) + 2) {
                Some(tag) if tag.ends_with('$') => self.past(start + tag.len(), tag),
                _ => start + 1,
            },
            [first, ..] if is_in_word(first) => {
                start + rest.bytes().take_while(|byte| is_in_word(byte) || *byte == b'$').count()
            }
            _ => start + 1,
        };
        &self.sql[start..self.at]
    }

    fn past(&self, from: usize, closing: &str) -> usize {
        self.sql[from..].find(closing).map_or(self.sql.len(), |at| from + at + closing.len())
    }

    /// PostgreSQL's comments nest.
    fn past_comment(&self, mut at: usize) -> usize {
        let mut open = 0;
        loop {
            match self.sql.as_bytes()[at..] {
                [] => return at,
                [b'/', b'*', ..] => (open, at) = (open + 1, at + 2),
                [b'*', b'/', ..] if open == 1 => return at + 2,
                [b'*', b'/', ..] => (open, at) = (open - 1, at + 2),
                _ => at += 1,
            }
        }
    }

    fn past_escaped_string(&self, mut at: usize) -> usize {
        loop {
            match self.sql.as_bytes()[at..] {
                [] => return at,
                [b'\\', _, ..] | [b'\'', b'\'', ..] => at += 2,
                [b'\'', ..] => return at + 1,
                _ => at += 1,
            }
        }
    }
}

impl<'a> Iterator for Declarations<'a> {
    /// The text, and the line on which it starts.
    type Item = (&'a str, usize);

    fn next(&mut self) -> Option<Self::Item> {
        while self.at < self.sql.len() {
            if let Some(range) = self.statement() {
                self.line += self.sql[self.counted..range.start].matches('\n').count();
                self.counted = range.start;
                return Some((&self.sql[range], self.line));
            }
        }
        None
    }
}
