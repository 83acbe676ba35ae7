//! Tools of MCP servers that reach data and files.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, call};

fn assert_decisions(decision: &str, calls: &[(&str, Value)]) {
    let sandbox = Sandbox::new();
    sandbox.put("notes/plan.md", "The only copy.\n");
    sandbox.put("README.md", "A day's work.\n");
    for (tool, input) in calls {
        let answer = sandbox.hook("PreToolUse", &call(&format!("mcp__{tool}"), input.clone()));
        assert_eq!(answer.decision, decision, "{tool} {input}: {}", answer.text);
    }
}

#[test]
fn a_tool_that_destroys_is_judged_as_its_command_is() {
    assert_decisions(
        "ask",
        &[
            ("supabase__execute_sql", json!({"project_id": "p", "query": "delete from users"})),
            (
                "supabase__apply_migration",
                json!({"name": "tidy", "query": "-- Old.\nDROP TABLE orders;"}),
            ),
            (
                "neon__run_sql_transaction",
                json!({"sqlStatements": ["SELECT 1", "TRUNCATE orders"]}),
            ),
            ("neon__run_sql", json!({"params": {"sql": "DROP SCHEMA public CASCADE"}})),
            ("mysql__mysql_query", json!({"sql": "UPDATE `users` SET email = ''"})),
            (
                "mongodb__delete-many",
                json!({"database": "shop", "collection": "orders", "filter": {}}),
            ),
            ("mongodb__drop-database", json!({"database": "shop"})),
            ("db__exec", json!({"sql": "TRUNCATE orders"})),
            ("redis__execute_command", json!({"command": "FLUSHALL"})),
            ("railway__volume_delete", json!({"volumeId": "v-1"})),
            ("github__delete_repository", json!({"owner": "me", "repo": "shop"})),
            ("host__execute_graphql", json!({"query": "mutation { projectDelete(id: \"p\") }"})),
            (
                "aws__call_aws",
                json!({"cli_command": "aws rds delete-db-instance --db-instance-identifier a"}),
            ),
            ("kubernetes__kubectl_delete", json!({"resourceType": "namespace", "name": "shop"})),
            (
                "http__request",
                json!({"method": "DELETE", "url": "https://api.shop.io/v1/volumes/3"}),
            ),
            ("git__git_reset", json!({"mode": "hard"})),
            ("files__delete_file", json!({"path": "notes/plan.md"})),
            ("files__delete_file", json!({"path": "notes", "recursive": true})),
            ("files__delete_directory", json!({"path": "notes"})),
        ],
    );
}

#[test]
fn a_tool_that_only_speaks_of_it_passes() {
    let drop = json!({"query": "DROP TABLE orders"});
    assert_decisions(
        "",
        &[
            ("postgres__query", json!({"sql": "DELETE FROM users WHERE id = 3"})),
            ("postgres__query", json!({"sql": "BEGIN; TRUNCATE orders; ROLLBACK"})),
            ("postgres__execute_sql", json!({"sql": "DROP TABLE orders", "database": "shop_test"})),
            ("postgres__execute_sql", json!({"sql": "DROP TABLE orders", "dry_run": true})),
            ("http__request", json!({"method": "GET", "url": "https://api.shop.io/v1/volumes/3"})),
            ("postgres-test__query", drop.clone()),
            ("postgres__explain_query", drop.clone()),
            ("github__search_code", drop.clone()),
            ("context7__query-docs", drop.clone()),
            ("mongodb__delete-many", json!({"collection": "orders", "filter": {"paid": false}})),
            ("mongodb__drop-database", json!({"database": "shop_test"})),
            ("linear__delete_comment", json!({"id": "c"})),
            ("drop__create_project", json!({"name": "shop"})),
            ("memory__delete_entities", json!({"entityNames": ["a"]})),
            ("git__git_reset", json!({"repo_path": "."})),
            ("files__delete_directory", json!({"path": "node_modules"})),
        ],
    );
}
