//! What a text has declared so far: tables, enums and functions.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::tokens::{Node, after, qualified_name, skip};

/// The types whose casts and operators may depend on a session's settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Type {
    Timestamptz,
    Timestamp,
    Date,
    Time,
    Interval,
    Text,
    Enum,
    Array,
    Other,
}

#[derive(Default)]
pub(super) struct Catalog {
    pub tables: BTreeMap<String, Table>,
    pub enums: HashSet<String>,
    /// By name, and then by the list of parameters, whether a function is surely not immutable.
    pub functions: HashMap<String, HashMap<String, bool>>,
}

#[derive(Default)]
pub(super) struct Table {
    pub columns: HashMap<String, Type>,
    pub lacks_row_security: bool,
}

impl Catalog {
    pub(super) fn unprotected_tables(self) -> Vec<String> {
        self.tables
            .into_iter()
            .filter(|(_, table)| table.lacks_row_security)
            .map(|(name, _)| name)
            .collect()
    }

    /// For a function that the text declares, whether every form of it is surely not immutable.
    pub(super) fn is_mutable(&self, function: &str) -> Option<bool> {
        Some(self.functions.get(function)?.values().all(|is_mutable| *is_mutable))
    }

    /// Reads a type's name, and gives what follows it.
    pub(super) fn read_type<'a>(&self, nodes: &'a [Node]) -> Option<(Type, &'a [Node])> {
        let (name, rest) = qualified_name(nodes)?;
        let rest = skip(rest, &["varying", "precision"]);
        let rest = if rest.first().and_then(Node::group).is_some() { &rest[1..] } else { rest };
        let has_zone = after(rest, "with time zone").is_some();
        let mut rest = skip(rest, &["with time zone", "without time zone"]);
        let mut read = match name.as_str() {
            "timestamp" if has_zone => Type::Timestamptz,
            "timestamptz" => Type::Timestamptz,
            "timestamp" => Type::Timestamp,
            "date" => Type::Date,
            "time" if !has_zone => Type::Time,
            "interval" => Type::Interval,
            "text" | "varchar" | "character" | "char" => Type::Text,
            _ if self.enums.contains(&name) => Type::Enum,
            _ => Type::Other,
        };
        while let Some([_, following @ ..]) = after(rest, "[") {
            (read, rest) = (Type::Array, following);
        }
        Some(after(rest, "array").map_or((read, rest), |rest| (Type::Array, rest)))
    }
}
