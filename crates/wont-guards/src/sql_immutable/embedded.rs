//! The SQL in the strings of a migration that is written in another language.

use wont_shell::listed;

/// Each string's SQL, with the line on which it starts. Comments of the language are left out.
pub(super) fn sql_in(source: &str, extension: &str) -> Vec<(usize, String)> {
    let comment = if listed("py rb ex exs", extension) { "#" } else { "//" };
    let mut strings: Vec<(usize, String)> = Vec::new();
    let mut code = String::new();
    let (mut rest, mut line) = (source, 1);
    let mut call = "";
    while let Some(next) = rest.chars().next() {
        let length = if rest.starts_with(comment) {
            rest.find('\n').unwrap_or(rest.len())
        } else if comment == "//" && rest.starts_with("/*") {
            rest.find("*/").map_or(rest.len(), |end| end + 2)
        } else if let Some(string) = heredoc(rest).or_else(|| quoted(rest)) {
            let sql = unescaped(string.content);
            call = call_in(&code).unwrap_or(call);
            let is_continuation = !code
                .contains(|letter: char| !letter.is_whitespace() && !"+.\\fr".contains(letter));
            match strings.last_mut() {
                // Joined by `+` or by standing side by side. The line breaks between keep lines counted.
                Some((_, earlier)) if is_continuation => {
                    earlier.extend(code.matches('\n').chain([sql.as_str()]))
                }
                _ => strings.push((line + string.lines_before, as_statement(call, &code, sql))),
            }
            code.clear();
            string.length
        } else {
            code.push(next);
            next.len_utf8()
        };
        line += rest[..length].matches('\n').count();
        rest = &rest[length..];
    }
    strings
}

struct Literal<'a> {
    content: &'a str,
    /// With its quotes.
    length: usize,
    lines_before: usize,
}

fn quoted(text: &str) -> Option<Literal<'_>> {
    let quotes = [
        ("\"\"\"", "\"\"\""),
        ("'''", "'''"),
        ("r#\"", "\"#"),
        ("\"", "\""),
        ("'", "'"),
        ("`", "`"),
    ];
    let (open, close) = quotes.into_iter().find(|(open, _)| text.starts_with(open))?;
    let body = &text[open.len()..];
    let mut is_escaped = false;
    let is_end = |&(at, letter): &(usize, char)| {
        // An apostrophe that no other closes on its line, as in a Rust lifetime, opens no string.
        let ends = !is_escaped
            && (body[at..].starts_with(close)
                || (letter == '\n' && open == "'" && !starts_statement(body)));
        is_escaped = !is_escaped && letter == '\\';
        ends
    };
    let end = body.char_indices().find(is_end).map_or(body.len(), |(at, _)| at);
    let closing = if body[end..].starts_with(close) { close.len() } else { 0 };
    Some(Literal { content: &body[..end], length: open.len() + end + closing, lines_before: 0 })
}

fn starts_statement(text: &str) -> bool {
    let mut words = text[..text.floor_char_boundary(80)].split_whitespace();
    words.next().is_some_and(|word| listed("create alter do", &word.to_ascii_lowercase()))
}

/// Ruby's `<<~SQL` and PHP's `<<<'SQL'`.
fn heredoc(text: &str) -> Option<Literal<'_>> {
    let opener = text.strip_prefix("<<")?;
    let opener = opener.strip_prefix(['<', '~', '-']).unwrap_or(opener);
    let opener = opener.strip_prefix(['\'', '"']).unwrap_or(opener);
    let tag = opener
        .split(|letter: char| !letter.is_ascii_uppercase() && letter != '_')
        .next()
        .filter(|tag| tag.len() > 1)?;
    let start = text.find('\n').map_or(text.len(), |end| end + 1);
    let lines = text[start..].split_inclusive('\n');
    let length: usize =
        lines.take_while(|line| !line.trim_start().starts_with(tag)).map(str::len).sum();
    Some(Literal { content: &text[start..start + length], length: start + length, lines_before: 1 })
}

/// Resolves escapes, and puts a plain name in place of each `${…}`, `#{…}` and `{…}`.
fn unescaped(content: &str) -> String {
    let escapes = [
        ("\\n", " "),
        ("\\t", " "),
        ("\\\"", "\""),
        ("\\'", "'"),
        ("\\\n", "\n"),
        ("${", "{"),
        ("#{", "{"),
    ];
    let plain = escapes
        .iter()
        .fold(content.to_owned(), |text, (escape, meaning)| text.replace(escape, meaning));
    let pieces = plain.split_inclusive('}');
    pieces
        .flat_map(|piece| {
            piece
                .rsplit_once('{')
                .filter(|_| piece.ends_with('}'))
                .map_or([piece, ""], |(before, _)| [before, "_"])
        })
        .collect()
}

/// The kind of definition that this stretch of code begins, if it begins one.
fn call_in(code: &str) -> Option<&'static str> {
    let code = code.to_ascii_lowercase();
    let latest = ["index", "virtual", "execute", "query", "raw(", "constraint", "select", "update"]
        .into_iter()
        .max_by_key(|word| code.rfind(word));
    latest.filter(|word| code.contains(word))
}

/// Makes a whole statement of an expression that a migration library takes as an option.
fn as_statement(call: &str, code: &str, sql: String) -> String {
    let option = code
        .trim_end()
        .trim_end_matches(['(', ':', '=', ' '])
        .trim_end_matches("sa.text")
        .trim_end_matches("text")
        .trim_end_matches('=');
    let ends_with = |endings: &[&str]| endings.iter().any(|ending| option.ends_with(ending));
    if ends_with(&["postgresql_where"])
        || (call == "index" && !option.ends_with(".where") && ends_with(&["where", "filter"]))
    {
        format!("create index on _ (_) where {sql}")
    } else if ends_with(&["Computed", "storedAs", "computedColumnSql"])
        || (call == "virtual" && ends_with(&[" as"]))
    {
        format!("alter table _ add _ _ generated always as ({sql})")
    } else {
        sql
    }
}
