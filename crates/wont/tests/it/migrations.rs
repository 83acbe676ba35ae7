//! The migration guard, through the hook.

use crate::sandbox::{Sandbox, assert_has};

const RECENT: &str = "CREATE INDEX recent ON jobs (id)\n  WHERE at > now();\n";

#[test]
fn a_volatile_index_is_refused_by_any_route() {
    let sandbox = Sandbox::new();
    let answer = sandbox.write("db/1.sql", RECENT);
    assert_eq!(answer.decision, "deny");
    assert_has(&answer.text, "Line 2: PostgreSQL rejects now() in an index predicate");
    assert_eq!(sandbox.propose(&format!("cat > 1.sql <<'SQL'\n{RECENT}SQL")).decision, "deny");
    assert_eq!(
        sandbox.write("migrations/1_a.js", &format!("knex.raw(`{RECENT}`)")).decision,
        "deny"
    );
    assert_eq!(sandbox.write("notes.md", RECENT).decision, "");
    assert_eq!(sandbox.write("db/2.sql", "DELETE FROM jobs WHERE at < now();").decision, "");
}

#[test]
fn an_old_fault_does_not_block_work_on_its_file() {
    let sandbox = Sandbox::new();
    sandbox.put("db/1.sql", RECENT);
    assert_eq!(sandbox.write("db/1.sql", &format!("SELECT 1;\n{RECENT}")).decision, "");
}

#[test]
fn a_project_on_another_database_passes() {
    let sandbox = Sandbox::new();
    sandbox.put("package.json", r#"{"dependencies": {"mysql2": "3"}}"#);
    assert_eq!(sandbox.write("db/1.sql", RECENT).decision, "");
}

#[test]
fn a_column_has_the_type_that_earlier_migrations_gave_it() {
    for name in ["db/migrations/V%__step.sql", "prisma/migrations/%_step/migration.sql"] {
        let sandbox = Sandbox::new();
        let step = |number: &str| name.replace('%', number);
        let index = "CREATE INDEX ON jobs ((due::date));";
        sandbox.put(step("2"), "CREATE TABLE jobs (due timestamptz);");
        sandbox.put(step("10"), "ALTER TABLE jobs ALTER due TYPE timestamp;\n-- migrate:down\nALTER TABLE jobs ALTER due TYPE timestamptz;");
        assert_has(&sandbox.write(&step("3"), index).text, "rejects timestamptz::date");
        assert_eq!(sandbox.write(&step("11"), index).decision, "");
    }
}

#[test]
fn only_migrations_for_postgresql_are_judged() {
    let sandbox = Sandbox::new();
    sandbox.put("package.json", r#"{"dependencies": {"pg": "8"}}"#);
    sandbox.put("apps/desktop/package.json", r#"{"dependencies": {"better-sqlite3": "9"}}"#);
    sandbox.put("apps/edge/package.json", r#"{"dependencies": {"pg": "8"}}"#);
    sandbox.put("apps/edge/drizzle.config.ts", "export default { dialect: 'sqlite' }");
    let sqlite = format!("CREATE TABLE jobs (id INTEGER PRIMARY KEY AUTOINCREMENT);\n{RECENT}");
    let caught =
        format!("DO $$ BEGIN {RECENT} EXCEPTION WHEN invalid_object_definition THEN NULL; END $$;");
    for (decision, path, sql) in [
        ("", "db/sqlite/migrations/1.sql", RECENT),
        ("", "db/schema.mysql.sql", RECENT),
        ("", "apps/desktop/migrations/1.sql", RECENT),
        ("", "cache/schema.sql", &sqlite),
        ("", "tests/rejects.sql", RECENT),
        ("", "supabase/tests/index.test.sql", RECENT),
        ("", "db/check.sql", &caught),
        ("", "apps/edge/drizzle/1.sql", RECENT),
        ("", "migrations/5.sql", &format!("-- SQLite\n{RECENT}")),
        ("", "migrations/6.sql", &format!("CREATE TABLE a (b varchar2(9));\n{RECENT}")),
        ("", "docs/migrations/1.sql", RECENT),
        ("deny", "services/docs/migrations/1.sql", RECENT),
        ("deny", "migrations/7.sql", &format!("-- Ported from MySQL\n{RECENT}")),
        ("deny", "migrations/2_import_from_sqlite.sql", RECENT),
        ("deny", "migrations/3_ab_test.sql", RECENT),
        ("deny", "migrations/4.sql", &format!("-- No AUTOINCREMENT here.\n{RECENT}")),
    ] {
        assert_eq!(sandbox.write(path, sql).decision, decision, "{path}");
    }
}

#[test]
fn data_is_stepped_over() {
    let data = "INSERT INTO t VALUES ('a;b', E'it\\'s', $x$ ; $x$) /* a /* nested */ ; */;\n\
                COPY t FROM stdin;\nit's (open\n\\.\n";
    let answer = Sandbox::new().write("db/1.sql", &format!("{data}{RECENT}"));
    assert_has(&answer.text, "Line 6: PostgreSQL rejects now()");
}
