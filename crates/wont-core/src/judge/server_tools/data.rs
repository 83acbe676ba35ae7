//! Tools that reach stored data. Their names differ too much for a list, so they are known by their words.

use serde_json::Value;
use wont_shell::listed;

use super::input::{items, text, value};
use crate::resources::{Worth, deleted_by, words_of, worth};
use crate::tasks::quote;

/// A tool with one of these words only looks at the statement that it is given, or tries it on a copy.
const LOOKING: &str = "search docs documentation explain analyze validate lint format translate generate prepare \
    estimate parse check suggest optimize save saved";
const RUNNING: &str = "sql query execute exec migration statement ddl dml cypher";
const STATEMENT: &str =
    "sql query statement statements queries sqlStatements sql_query sqlQuery ddl";
const DATABASE: &str = "database databaseName database_name db dbname";
const MYSQL: &str = "mysql mariadb planetscale clickhouse bigquery tidb";

const ENGINES: &str =
    "postgres postgresql pg sqlite duckdb mssql oracle snowflake sql db database redis valkey";

/// To such a server a command is a statement, and no line for a shell.
pub(super) fn is_of_a_database(tool: &str) -> bool {
    words_of(tool).iter().any(|word| listed(ENGINES, word) || listed(MYSQL, word))
}

/// A tool that sends any request has the method in its input or in its name.
fn http_delete(words: &[String], input: &impl Fn() -> Option<Value>) -> Option<String> {
    let input = input()?;
    let method =
        text(&input, "method http_method httpMethod").or(words.last().map(String::as_str))?;
    let url = text(&input, "url uri").filter(|_| method.eq_ignore_ascii_case("delete"))?;
    Some(format!("curl -X DELETE {}", quote(url)))
}

/// The command that does what the tool does. The tool's name stands for its server.
pub(super) fn line(tool: &str, input: impl Fn() -> Option<Value>) -> Option<String> {
    let words = words_of(tool);
    let has = |wanted: &str| words.iter().any(|word| listed(wanted, word));
    // A server may be named for search, so only the end of the name says what the tool does.
    let only_looks = words.iter().rev().take(3).any(|word| listed(LOOKING, word));
    let deleted = deleted_by(tool.rsplit("__").next()?).filter(|_| !has("get list describe"));
    if has("http https rest api fetch request curl")
        && let Some(line) = http_delete(&words, &input)
    {
        return Some(line);
    }
    if only_looks || !(has(RUNNING) || has("many flushall flushdb") || deleted.is_some()) {
        return None;
    }
    let input = input().filter(|input| *value(input, "dry_run dryRun") != true)?;
    let (server, database) = (quote(tool), text(&input, DATABASE).map(quote).unwrap_or_default());
    let mut statements = items(value(&input, STATEMENT)).join(";\n");
    if statements.is_empty() && is_of_a_database(tool) {
        statements = items(&input["command"]).join(" ");
    }
    if has(RUNNING) && statements.trim_start().starts_with("mutation") {
        Some(format!("curl https://{server}/graphql -d {}", quote(&statements)))
    } else if has(RUNNING) && !statements.is_empty() {
        let clients = [(MYSQL, "mysql"), ("redis valkey", "redis-cli")];
        let client = clients.iter().find(|(names, _)| has(names)).map_or("psql", |it| it.1);
        Some(format!("{client} -h {server} {database} <<< {}", quote(&statements)))
    } else if has("flushall flushdb") {
        Some(format!("redis-cli -h {server} flushdb"))
    } else if has("many") && has("delete update") && input["collection"].is_string() {
        let filter = input.get("filter").map_or("{}".to_owned(), Value::to_string);
        let verb = if has("delete") { "deleteMany" } else { "updateMany" };
        let code = format!("db.getCollection({}).{verb}({filter})", input["collection"]);
        Some(format!("mongosh --host {server} {database} --eval {}", quote(&code)))
    } else {
        let kind = deleted.filter(|kind| worth(kind) == Worth::Lasting)?;
        let names: Vec<String> = input.as_object()?.values().flat_map(items).collect();
        let name = names.join(",").replace(['/', ' ', '?'], "-");
        Some(format!("curl -X DELETE {}", quote(&format!("https://{tool}/{kind}/{name}"))))
    }
}
