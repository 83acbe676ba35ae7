//! Follows statements in order, noting what they declare and judging what must be immutable.

use std::collections::BTreeSet;

use wont_shell::listed;

use super::catalog::{Catalog, Table};
use super::expressions::Scope;
use super::split::Declarations;
use super::tokens::{self, Node, Spelt, after, items, past, qualified_name, skip};
use super::{EXPRESSION, GENERATED, PREDICATE, Rejection};

/// A block in a string in a block is followed this deep.
const MAX_DEPTH: usize = 4;
/// One report names the fault; thousands would only cost time.
const MOST_REJECTIONS: usize = 100;

#[derive(Default)]
pub(super) struct Reader {
    pub catalog: Catalog,
    pub rejections: Vec<Rejection>,
    /// The tables, in lower case, on which an expression has a call, a cast or arithmetic.
    pub computed_on: BTreeSet<String>,
    depth: usize,
}

impl Reader {
    pub(super) fn read(&mut self, sql: &str, first_line: usize) {
        if self.depth == MAX_DEPTH {
            return;
        }
        self.depth += 1;
        let earlier = self.rejections.len();
        let mut declarations = Declarations::new(sql, first_line);
        for (text, line) in declarations.by_ref() {
            for nodes in tokens::statements(text, line) {
                self.statement(&nodes);
            }
        }
        if declarations.catches_errors {
            self.rejections.truncate(earlier);
        }
        self.depth -= 1;
    }

    fn statement(&mut self, statement: &[Node]) -> Option<()> {
        let (verb, rest) = statement.split_first()?;
        let object =
            skip(rest, &["or replace", "unique", "unlogged", "global", "temporary", "temp"]);
        let (noun, subject) = object.split_first()?;
        let subject = skip(subject, &["if not exists", "if exists", "only"]);
        match (verb.word(), noun.word()) {
            ("create", "index") => self.index(statement, subject)?,
            ("create", "table") => {
                let (name, rest) = qualified_name(subject)?;
                let is_temporary = statement
                    .iter()
                    .take_while(|node| node.word() != "table")
                    .any(|node| node.word().starts_with("temp"));
                self.catalog.tables.insert(
                    name.clone(),
                    Table { lacks_row_security: !is_temporary, ..Table::default() },
                );
                self.columns(statement, &name, &items(rest.first()?.group()?).collect::<Vec<_>>());
            }
            ("alter", "table") => self.alter_table(statement, subject)?,
            ("drop", "table") => drop(self.catalog.tables.remove(&qualified_name(subject)?.0)),
            ("create", "type") => {
                let (name, rest) = qualified_name(subject)?;
                self.catalog.enums.extend(after(rest, "as enum").map(|_| name));
            }
            // A cast of the user's own may well be immutable.
            ("create", "cast") => self.catalog.enums.clear(),
            ("create" | "alter", "function") => self.function(verb.word(), subject)?,
            ("do" | "execute", _) => {
                let body = skip(rest, &["language plpgsql"]);
                // A statement that is put together at run time is not known.
                let is_whole = skip(&body[1.min(body.len())..], &["language plpgsql"]).is_empty();
                let text = body.first().filter(|_| is_whole)?;
                self.read(text.text()?, text.line);
            }
            _ => {}
        }
        Some(())
    }

    fn index(&mut self, statement: &[Node], subject: &[Node]) -> Option<()> {
        let (table, rest) = qualified_name(skip(past(subject, "on")?, &["only"]))?;
        self.index_parts(statement, &table, rest)
    }

    /// The keys and the predicate of an index or of an exclusion constraint.
    fn index_parts(&mut self, statement: &[Node], table: &str, nodes: &[Node]) -> Option<()> {
        self.judge(statement, table, nodes.iter().find_map(Node::group)?, EXPRESSION);
        self.judge(statement, table, past(nodes, "where")?, PREDICATE);
        Some(())
    }

    fn alter_table(&mut self, statement: &[Node], subject: &[Node]) -> Option<()> {
        let (name, actions) = qualified_name(subject)?;
        let mut changed = Vec::new();
        for action in items(actions) {
            let table = self.catalog.tables.entry(name.clone()).or_default();
            if let Some(definition) = after(action, "add") {
                changed.push(skip(definition, &["column", "if not exists"]));
            } else if let Some(definition) =
                after(action, "alter").map(|rest| skip(rest, &["column"]))
            {
                let (column, change) = definition.split_first()?;
                if let Some(new_type) = after(skip(change, &["set data"]), "type") {
                    let (new_type, _) = self.catalog.read_type(new_type)?;
                    self.catalog
                        .tables
                        .get_mut(&name)?
                        .columns
                        .insert(column.name()?.to_owned(), new_type);
                } else if let Some(expression) = after(change, "set expression as") {
                    self.judge(statement, &name, expression, GENERATED);
                }
            } else if after(action, "enable row level security").is_some() {
                table.lacks_row_security = false;
            } else if after(action, "rename").is_some() {
                table.columns.clear();
            }
        }
        self.columns(statement, &name, &changed);
        Some(())
    }

    /// Definitions of columns and constraints. An expression may name a column that is defined after it.
    fn columns(&mut self, statement: &[Node], table: &str, definitions: &[&[Node]]) {
        for definition in definitions {
            if let [column, rest @ ..] = definition
                && let (Some(column), Some((read, _))) =
                    (column.name(), self.catalog.read_type(rest))
            {
                self.catalog
                    .tables
                    .entry(table.to_owned())
                    .or_default()
                    .columns
                    .insert(column.to_owned(), read);
            }
        }
        for definition in definitions {
            if let Some(expression) =
                past(definition, "generated always as").and_then(|rest| rest.first()?.group())
            {
                self.judge(statement, table, expression, GENERATED);
            }
            let constraint = after(definition, "constraint")
                .and_then(|named| named.get(1..))
                .unwrap_or(definition);
            if let Some(rest) = after(constraint, "exclude using") {
                self.index_parts(statement, table, rest);
            }
        }
    }

    fn function(&mut self, verb: &str, subject: &[Node]) -> Option<()> {
        let (name, options) = qualified_name(subject)?;
        let parameters = options
            .first()
            .and_then(Node::group)
            .map(|list| Spelt(list).to_string())
            .unwrap_or_default();
        let is_immutable = past(options, "immutable").is_some();
        if verb == "alter" {
            if is_immutable {
                self.catalog.functions.insert(name, [(parameters, false)].into());
            }
            return Some(());
        }
        // PostgreSQL puts the body of a simple SQL function in place of the call, and judges that.
        let is_opaque = past(options, "language")
            .and_then(|rest| rest.first()?.name().or(rest.first()?.text()))
            .is_some_and(|language| language != "sql");
        let scope = Scope { catalog: &self.catalog, table: None };
        let has_mutable_body = || {
            let body =
                past(options, "as").and_then(|rest| rest.first()?.text()).unwrap_or_default();
            let selects = tokens::statements(body, 1);
            let mut expressions = selects
                .iter()
                .filter_map(|select| after(select, "select"))
                .chain(past(options, "return"));
            expressions.any(|expression| scope.first_mutable(expression).is_some())
        };
        let is_mutable = !is_immutable && (is_opaque || has_mutable_body());
        self.catalog.functions.entry(name).or_default().insert(parameters, is_mutable);
        Some(())
    }

    fn judge(&mut self, statement: &[Node], table: &str, expression: &[Node], place: &'static str) {
        if expression.iter().any(|node| node.group().is_some() || listed(":: + -", node.word())) {
            self.computed_on.insert(table.rsplit('.').next().unwrap_or(table).to_ascii_lowercase());
        }
        let scope = Scope { catalog: &self.catalog, table: self.catalog.tables.get(table) };
        if let Some(fault) =
            scope.first_mutable(expression).filter(|_| self.rejections.len() < MOST_REJECTIONS)
        {
            let statement = Spelt(statement).to_string();
            self.rejections.push(Rejection {
                line: fault.line,
                function: fault.function,
                place,
                statement,
            });
        }
    }
}
