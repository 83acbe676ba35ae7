//! SQL that PostgreSQL rejects because an index or a generated column is not immutable.
//!
//! Only what is sure is reported. Types and functions are known as far as the same text, or an earlier
//! migration, declares them.

mod catalog;
pub mod dialect;
mod embedded;
mod expressions;
mod functions;
mod split;
mod statements;
#[cfg(test)]
mod tests;
mod tokens;

use std::fmt;

use statements::Reader;
use wont_core::layout::Set;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejection {
    /// Counted from 1.
    pub line: usize,
    /// The function, cast or operator at fault: `now()`, `timestamptz::date`.
    pub function: String,
    /// "an index predicate", "an index expression" or "a generated column".
    pub place: &'static str,
    /// On one line, without comments.
    pub statement: String,
}

const SQL_EXTENSIONS: &str = "sql pgsql psql ddl";
const PREDICATE: &str = "an index predicate";
const EXPRESSION: &str = "an index expression";
const GENERATED: &str = "a generated column";

/// What PostgreSQL would reject in a text of SQL, in order.
pub fn judge(sql: &str) -> Vec<Rejection> {
    judge_after(sql, Vec::new)
}

/// The same for a migration that follows others. `earlier` is called only where an expression may turn on what they
/// declare, and gives their texts in order.
pub fn judge_after(sql: &str, earlier: impl FnOnce() -> Vec<String>) -> Vec<Rejection> {
    let mut alone = Reader::default();
    if may_hold_expressions(sql) {
        alone.read(sql, 1);
    }
    if alone.computed_on.is_empty() {
        return alone.rejections;
    }
    let mut reader = Reader::default();
    for whole in earlier() {
        let text = whole.to_ascii_lowercase();
        // What undoes a migration does not run.
        let end = ["+goose down", "migrate:down", "+migrate down", "!downs"]
            .iter()
            .find_map(|mark| text.find(mark));
        let mut subjects =
            alone.computed_on.iter().map(String::as_str).chain(["function", "enum", "cast"]);
        if subjects.any(|subject| text.contains(subject)) {
            reader.read(&whole[..end.unwrap_or(text.len())], 1);
        }
    }
    reader.rejections.clear();
    reader.read(sql, 1);
    reader.rejections
}

/// The same for a file of SQL, or for the SQL in a migration in another language. Any other file passes.
pub fn judge_file(path: &str, text: &str) -> Vec<Rejection> {
    let extension = extension(path);
    if wont_shell::listed(SQL_EXTENSIONS, &extension) {
        return judge(text);
    }
    let mut reader = Reader::default();
    if may_hold_expressions(text) && Set::Migrations.detects(path) {
        for (line, sql) in embedded::sql_in(text, &extension) {
            reader.read(&sql, line);
        }
    }
    reader.rejections
}

/// Whether a file is worth reading at all.
pub fn may_hold_sql(path: &str) -> bool {
    wont_shell::listed(SQL_EXTENSIONS, &extension(path)) || Set::Migrations.detects(path)
}

fn extension(path: &str) -> String {
    path.rsplit('.').next().unwrap_or_default().to_ascii_lowercase()
}

/// The lasting tables that a text creates without enabling row-level security on them.
pub fn unprotected_tables(sql: &str) -> Vec<String> {
    let mut reader = Reader::default();
    reader.read(sql, 1);
    reader.catalog.unprotected_tables()
}

fn may_hold_expressions(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    ["index", "generated", "exclude", "expression", "computed", "stored"]
        .iter()
        .any(|word| text.contains(word))
}

impl fmt::Display for Rejection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { line, function, place, .. } = self;
        let fix = functions::fix(function).unwrap_or(match *place {
            GENERATED => {
                "Use a plain column with a DEFAULT or a trigger, or compute the value in a view."
            }
            _ => "Index the column itself, and put the condition into the query.",
        });
        write!(
            formatter,
            "Line {line}: PostgreSQL rejects {function} in {place}, because it is not IMMUTABLE. {fix}"
        )
    }
}
