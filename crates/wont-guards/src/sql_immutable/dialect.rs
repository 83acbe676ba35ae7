//! Whether a text of SQL is written for PostgreSQL, as far as its own words tell.

use wont_core::layout::Database;
use wont_shell::listed;

/// What PostgreSQL would reject before it came to immutability.
const OF_OTHERS: [&str; 19] = [
    "autoincrement",
    "auto_increment",
    "pragma ",
    "without rowid",
    "collate nocase",
    "strftime(",
    "julianday(",
    "unixepoch(",
    "datetime(",
    "json_extract(",
    "ifnull(",
    "insert or ",
    "using fts5",
    "engine=",
    "engine =",
    "nvarchar",
    "varchar2",
    "sysdate",
    "table `",
];
const OF_POSTGRES: [&str; 7] =
    ["timestamptz", "jsonb", "::", "serial ", "create extension", "with time zone", "plpgsql"];

pub fn of(sql: &str) -> Database {
    let mut found = if is_headed_by_another(sql) { Database::Other } else { Database::Unknown };
    for line in sql.lines() {
        let code = line.split("--").next().unwrap_or_default().to_ascii_lowercase();
        let has = |mark: &&str| {
            // `to_datetime(` is another function.
            let is_start = |(at, _): (usize, &str)| {
                !code[..at].ends_with(|it: char| it == '_' || it.is_alphabetic())
            };
            code.match_indices(mark).any(is_start)
        };
        if OF_POSTGRES.iter().any(|mark| code.contains(mark)) {
            return Database::Postgres;
        }
        if OF_OTHERS.iter().any(has) {
            found = Database::Other;
        }
    }
    found
}

/// `-- SQLite` or `-- Dialect: MySQL 8`, but not `-- Ported from MySQL`.
fn is_headed_by_another(sql: &str) -> bool {
    let header = sql.trim_start().lines().next().and_then(|line| line.strip_prefix("--"));
    let header = header.unwrap_or_default().to_ascii_lowercase();
    let mut words = header.split(|letter: char| !letter.is_ascii_alphabetic()).filter(|word| {
        !word.is_empty() && !listed("dialect database engine for only schema migration", word)
    });
    let others = "sqlite mysql mariadb oracle mssql duckdb clickhouse snowflake bigquery";
    words.next().is_some_and(|word| listed(others, word)) && words.next().is_none()
}
