//! Whether a text of SQL is written for PostgreSQL, as far as its own words tell.

use crate::layout::Database;

/// What PostgreSQL would reject before it came to immutability.
const OF_OTHERS: [&str; 17] = [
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
    "table `",
];
const OF_POSTGRES: [&str; 7] =
    ["timestamptz", "jsonb", "::", "serial ", "create extension", "with time zone", "plpgsql"];

pub fn of(sql: &str) -> Database {
    let mut found = Database::Unknown;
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
