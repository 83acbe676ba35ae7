//! Which database each query of a program goes to, so that a scratch one excuses only its own.

use wont_shell::{listed, unknown};

use super::calls::Reader;
use super::model_harm;
use super::tokens::Token::{self, Mark, Name};
use super::tokens::{MAX_EXPRESSION, expression};
use crate::loses_work::scratch::Scratch;
use crate::loses_work::sql::{self, Harm, data_loss};
use crate::loses_work::{Judge, Loss, Step};

const OPENERS: &str = "connect Database DatabaseSync create_engine createConnection createPool MongoClient Pool PDO \
    SQLite3 Sequelize";
const ADDRESS_KEYS: &str = "database dbname db connectionString filename storage url";
/// A word that gives a driver away, and the usual client of its database.
const DRIVERS: [(&str, &str); 7] = [
    ("sqlite", "sqlite3"),
    ("duckdb", "duckdb"),
    ("psycopg", "psql"),
    ("postgres", "psql"),
    ("mysql", "mysql"),
    ("mongo", "mongosh"),
    ("redis", "redis-cli"),
];

impl<'a> Reader<'a> {
    /// Notes a connection that is opened, or given a name, where `rest` starts.
    pub(super) fn follow_connections(&mut self, before: &'a [Token<'a>], rest: &'a [Token<'a>]) {
        if let Some(address) = self.opened(rest) {
            self.connections.all.push(address);
        }
        let (name, value) = match rest {
            [Name(name), Mark('='), value @ ..] => (name, expression(value)),
            [Name("as"), Name(name), ..] => {
                let nearest = before.iter().rev().take(MAX_EXPRESSION);
                let length = nearest
                    .take_while(|token| !matches!(token, Name("with" | "as") | Mark('\n')))
                    .count();
                (name, &before[before.len() - length..])
            }
            _ => return,
        };
        match self.database_in(value) {
            Some(address) => self.connections.named.insert(name, address),
            None => self.connections.named.remove(name),
        };
    }

    /// The address of the connection that an expression uses or opens.
    pub(super) fn database_in(&self, tokens: &'a [Token<'a>]) -> Option<String> {
        (0..tokens.len()).find_map(|at| match tokens[at] {
            Name(name) if let Some(address) = self.connections.named.get(name) => {
                Some(address.clone())
            }
            _ => self.opened(&tokens[at..]),
        })
    }

    /// The address in a call such as `connect("shop.db")` or `new Pool({ database: "shop" })`.
    fn opened(&self, tokens: &'a [Token<'a>]) -> Option<String> {
        let ([Name(name), Mark('('), args @ ..]
        | [Name(name), Mark('.'), Name("new" | "open"), Mark('('), args @ ..]) = tokens
        else {
            return None;
        };
        if !listed(OPENERS, name) {
            // Whatever is given such an address opens it.
            let [Token::Text(_), ..] = args else { return None };
            return Some(self.path(expression(args)))
                .filter(|address| address == ":memory:" || address.starts_with("sqlite:"));
        }
        let length =
            args.iter().take(MAX_EXPRESSION).take_while(|token| **token != Mark(')')).count();
        let by_key = (0..length).find_map(|at| match &args[at..] {
            [Name(key), Mark('=' | ':'), value @ ..] if listed(ADDRESS_KEYS, key) => {
                Some(expression(value))
            }
            _ => None,
        });
        let first = Some(expression(args))
            .filter(|first| !first.contains(&Mark('=')) && !first.contains(&Mark('{')));
        Some(self.path(by_key.or(first).unwrap_or(&[])))
    }
}

impl Judge<'_> {
    /// The loss of what a program's queries and models destroy.
    pub(super) fn stored_data_loss(
        &self,
        step: Step,
        code: &str,
        tokens: &[Token],
        reader: &Reader,
    ) -> Option<Loss> {
        let is_scratch = |address: &String| match address.trim_matches(['/', unknown::MARK]) {
            "" => self.scratch(step) != Scratch::No,
            _ => self.is_scratch_address(step, address),
        };
        // A query that cannot be tied to one connection may go to any.
        let all = &reader.connections.all;
        let is_all_scratch =
            || if all.is_empty() { is_scratch(&String::new()) } else { all.iter().all(is_scratch) };
        let mut by_database: Vec<(&Option<String>, String)> = Vec::new();
        for (address, query) in &reader.queries {
            match by_database.iter_mut().find(|(known, _)| *known == address) {
                Some((_, text)) => text.extend(["\n;\n", query]),
                None => by_database.push((address, query.clone())),
            }
        }
        let mut harms = Vec::new();
        for (address, text) in by_database {
            let is_spared = address.as_ref().map_or_else(is_all_scratch, is_scratch);
            let scratch = if is_spared { Scratch::Database } else { Scratch::No };
            let place = address.clone().unwrap_or_else(|| all.concat());
            for Harm { what, subject } in sql::harms(&text, false, scratch) {
                harms.push(Harm { what, subject: format!("{place} {subject}") });
            }
        }
        if let Some(what) = model_harm(tokens).filter(|_| !is_all_scratch()) {
            harms.push(Harm { what, subject: code.to_owned() });
        }
        harms.first()?;
        let code = code.to_lowercase();
        let client =
            DRIVERS.iter().find(|(word, _)| code.contains(word)).map_or("", |(_, client)| client);
        data_loss(step, client, &harms)
    }
}
