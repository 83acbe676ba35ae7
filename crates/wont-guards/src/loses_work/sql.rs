//! Statements that destroy stored data, read by tokens so that strings and comments stay text.

use sqlparser::dialect::{Dialect, MySqlDialect, PostgreSqlDialect};
use sqlparser::tokenizer::{Token, Tokenizer};
use wont_core::secrets::redact;
use wont_shell::{listed, unknown};

use super::disposable::is_scratch_name;
use super::scratch::Scratch;
use super::{Loss, Step, advice};

const VERBS: [&str; 5] = ["drop", "truncate", "delete", "update", "replace"];
const DROPPED: &str =
    "table tables database schema keyspace owned tablespace measurement series collection";

pub struct Harm {
    /// As in "drops table orders".
    pub what: String,
    /// What it is done to, in full. A yes covers only this.
    pub subject: String,
}

/// What the destructive statements in a text do. `scratch` tells of the database in which they start.
pub fn harms(text: &str, is_mysql: bool, mut scratch: Scratch) -> Vec<Harm> {
    let lower = text.to_ascii_lowercase();
    if scratch == Scratch::Server || !VERBS.iter().any(|verb| lower.contains(verb)) {
        return Vec::new();
    }
    let words =
        words(&lower, if is_mysql { &MySqlDialect {} } else { &PostgreSqlDialect {} }, true);
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let mut reader = Reader::default();
    let mut harms: Vec<Harm> = Vec::new();
    // How many harms came before the open transaction.
    let mut transaction = None;
    for statement in words.split(|word| *word == ";") {
        let names_scratch = || {
            let text = statement.concat();
            text.contains(":memory:") || is_scratch_name(&statement.join(" "))
        };
        match statement {
            ["begin" | "start", ..] if statement.len() <= 2 => {
                transaction.get_or_insert(harms.len());
            }
            ["rollback"] | ["rollback", "transaction" | "work"] => {
                let start = transaction.take().unwrap_or(harms.len());
                // MySQL can undo changes to rows, but one to a table commits all before it.
                if !is_mysql || harms[start..].iter().all(|harm| harm.what.contains("every row")) {
                    harms.truncate(start);
                }
            }
            ["commit" | "end", ..] => transaction = None,
            ["use", ..] if names_scratch() => scratch = Scratch::Database,
            ["use" | "attach", ..] if !names_scratch() => scratch = Scratch::No,
            _ => {
                let Some(what) = reader.statement(statement) else { continue };
                let target = what.rsplit(' ').next().unwrap_or("");
                let is_whole = listed("database keyspace", statement.get(1).unwrap_or(&""));
                let is_spared = match target.split_once('.') {
                    Some((database, _)) if is_mysql => is_scratch_name(database),
                    _ if is_whole => is_scratch_name(target),
                    _ => scratch == Scratch::Database,
                };
                // The values that an update sets may be secrets.
                let subject = statement.split(|word| *word == "set").next().unwrap_or(statement);
                if !is_spared {
                    harms.push(Harm { what, subject: subject.join(" ") });
                }
            }
        }
    }
    harms
}

/// Keywords, names and punctuation. A string is one word that starts with a quote.
fn words(text: &str, dialect: &dyn Dialect, opens_blocks: bool) -> Vec<String> {
    // The clients' own commands, such as `\c shop` and `.mode csv`, end at the line break.
    let lines = text.lines().map(|line| match line.trim().split_once(' ') {
        Some(("\\c" | "\\connect" | ".open", database)) => format!("; use {database} ;"),
        _ if line.trim().starts_with(['\\', '.']) || matches!(line.trim(), "go" | "/") => {
            ";".into()
        }
        _ => line.to_owned(),
    });
    let text = unknown::display(&lines.collect::<Vec<_>>().join("\n")).replace('…', "unknown");
    let mut tokens = Vec::new();
    // A client runs the statements before a fault, so the tokens before it count.
    let _ = Tokenizer::new(dialect, &text).tokenize_with_location_into_buf(&mut tokens);
    let mut words: Vec<String> = Vec::new();
    for token in tokens {
        match token.token {
            Token::Whitespace(_) => {}
            Token::Word(word) if word.quote_style.is_some() => {
                words.push(format!("\"{}\"", word.value))
            }
            Token::DollarQuotedString(block)
                if opens_blocks && words.last().is_some_and(|last| last == "do") =>
            {
                words.push(";".into());
                words.extend(self::words(&block.value, dialect, false));
            }
            other => words.push(other.to_string()),
        }
    }
    words
}

#[derive(Default)]
struct Reader {
    /// Tables that the text itself creates, or copies elsewhere.
    expendable: std::collections::HashSet<String>,
}

impl Reader {
    fn statement(&mut self, words: &[&str]) -> Option<String> {
        let start = words.iter().position(|word| !listed("begin analyze verbose", word))?;
        match &words[start..] {
            ["explain", "analyze", ..]
            | ["explain", "(", "analyze", ..]
            | ["with" | "if" | "for" | "match", ..] => {
                let starts = (start + 1..words.len())
                    .filter(|&at| listed("( ) then loop analyze detach", words[at - 1]));
                let mut inner =
                    starts.filter(|&at| listed("drop truncate delete update", words[at])).take(32);
                inner.find_map(|at| {
                    self.change(
                        &words[at..],
                        words[start] == "match" && words.iter().any(|word| listed("where {", word)),
                    )
                })
            }
            ["create", "or", "replace", "table", rest @ ..] => {
                Some(format!("replaces table {}", name(rest)))
            }
            ["create", "table", "if", ..] => None,
            ["create", "table", rest @ ..] | ["create", _, "table", rest @ ..] => {
                self.expendable.insert(name(rest));
                self.note_copy(rest);
                None
            }
            ["insert", rest @ ..] => {
                self.note_copy(rest);
                None
            }
            other => self.change(other, false),
        }
    }

    fn note_copy(&mut self, words: &[&str]) {
        if let Some(from) =
            words.iter().position(|word| *word == "from").filter(|_| !words.contains(&"where"))
        {
            self.expendable.insert(name(&words[from + 1..]));
        }
    }

    fn change(&self, words: &[&str], is_narrowed: bool) -> Option<String> {
        let (what, table) = match words {
            _ if is_narrowed => return None,
            ["drop", kind, rest @ ..] if listed(DROPPED, kind) => {
                (format!("drops {kind}"), name(rest))
            }
            ["drop", kind, rest @ .., "cascade"] if listed("type domain extension user", kind) => {
                (format!("drops, with all data that depends on it, {kind}"), name(rest))
            }
            ["truncate", rest @ ..] => ("empties table".into(), name(rest)),
            ["delete", rest @ ..] if reaches_all(rest) => {
                ("deletes every row of".into(), name(rest))
            }
            ["update", rest @ ..] if rest.contains(&"set") && reaches_all(rest) => {
                ("overwrites every row of".into(), name(rest))
            }
            ["alter", "table", rest @ ..] if rest.windows(2).any(drops_data) => {
                ("drops a column or partition of".into(), name(rest))
            }
            _ => return None,
        };
        let is_expendable = self.expendable.contains(&table)
            || table.starts_with("tmp_")
            || table.starts_with("temp_");
        (!is_expendable || words.contains(&",") && words[0] != "update")
            .then(|| format!("{what} {table}"))
    }
}

fn drops_data(pair: &[&str]) -> bool {
    pair[0] == "drop"
        && !listed(
            "constraint index key primary foreign check default not identity expression",
            pair[1],
        )
}

fn name(words: &[&str]) -> String {
    let mut words = words
        .iter()
        .skip_while(|word| listed("table from if exists only by * ignore", word))
        .peekable();
    let mut name = words.next().map_or("", |word| word.trim_matches('"')).to_owned();
    while words.next_if(|word| **word == ".").is_some() {
        name = format!("{name}.{}", words.next().map_or("", |word| word.trim_matches('"')));
    }
    name
}

/// Whether a statement has no condition, or one that every row meets.
fn reaches_all(words: &[&str]) -> bool {
    let mut depth = 0;
    let mut outer = Vec::new();
    for (at, word) in words.iter().enumerate() {
        depth += i32::from(*word == "(") - i32::from(*word == ")");
        if depth < 0 || *word == "returning" {
            break;
        }
        outer.push((at, depth));
    }
    let words = &words[..outer.len()];
    let find = |wanted| {
        outer
            .iter()
            .find(|&&(at, depth)| depth == 0 && listed(wanted, words[at]))
            .map(|&(at, _)| at)
    };
    if find("limit top").is_some() {
        return false;
    }
    let Some(at) = find("where") else { return find("join").is_none() };
    let condition: Vec<&str> =
        words[at + 1..].iter().copied().filter(|word| !listed("( )", word)).collect();
    condition
        .split(|word| *word == "or")
        .any(|choice| choice.split(|word| *word == "and").all(is_always_true))
}

fn is_always_true(condition: &[&str]) -> bool {
    match condition {
        ["true" | "1"]
        | ["id", "is", "not", "null"]
        | ["id", ">" | ">=" | "<>" | "!=", "0"]
        | [_, "like", "'%'"] => true,
        [left, "=", right] => left == right,
        _ => false,
    }
}

/// The loss of some harms. `client` is the usual client of the database that they are done to.
pub fn data_loss(step: Step, client: &str, harms: &[Harm]) -> Option<Loss> {
    let what = &harms.first()?.what;
    let loss = Loss::new(
        format!("{}: {what}", step.target()),
        format!("This {what}, which cannot be undone."),
        &advice::back_up(client, "narrow it to the data that should change"),
    );
    Some(harms.iter().fold(loss, |loss, harm| loss.at_stake(&redact(&harm.subject))))
}
