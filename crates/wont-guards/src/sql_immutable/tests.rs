use super::*;

#[test]
fn each_case_gets_its_verdict() {
    let mut cases = include_str!("cases.sql").split("\n-- ");
    let preamble = cases.next().unwrap();
    for case in cases {
        let (verdict, sql) = case.split_once('\n').unwrap();
        let found: Vec<_> =
            judge(&format!("{preamble}\n{sql}")).into_iter().map(|it| it.function).collect();
        assert_eq!(found, Vec::from_iter(verdict.trim().strip_prefix("rejects ")), "{sql}");
    }
}

#[test]
fn a_rejection_names_the_line_the_cause_and_the_fix() {
    let rejections =
        judge("\u{feff}SELECT 1;\r\nCREATE INDEX i ON t (a) -- fresh\r\n  WHERE at > NOW();");
    assert_eq!(rejections[0].statement, "create index i on t (a) where at > now ()");
    assert_eq!(
        rejections[0].to_string(),
        "Line 3: PostgreSQL rejects now() in an index predicate, because it is not IMMUTABLE. \
         Index the column itself, and put the condition into the query."
    );
}

#[test]
fn a_column_of_unknown_type_passes() {
    assert_eq!(judge("CREATE INDEX ON jobs ((at::date), date_trunc('day', at));"), []);
}

#[test]
fn sql_is_found_in_migrations_of_other_languages() {
    let cases = [
        (
            "db/migrate/1_a.rb",
            "# It's new\nexecute <<~SQL\n  CREATE INDEX ON t (a)\n  WHERE at > now()\nSQL\n",
            4,
        ),
        ("db/migrate/1_a.rb", "add_index :t, :a,\n  name: 'fresh', where: \"at > now()\"", 2),
        ("db/migrate/1_a.rb", "t.virtual :old, type: :boolean, as: 'at < now()', stored: true", 1),
        (
            "alembic/versions/a.py",
            "\"\"\"Don't wait.\"\"\"\nop.execute(\n  \"CREATE INDEX ON t (a) \"\n  \"WHERE at > now()\")",
            4,
        ),
        (
            "alembic/versions/a.py",
            "op.create_index('i', 't', ['a'], postgresql_where=sa.text('at > now()'))",
            1,
        ),
        (
            "migrations/1-a.ts",
            "await run.query(`CREATE INDEX \"i\" ON ${table} (a)\n WHERE at > now()`);",
            2,
        ),
        (
            "migrations/1_a.js",
            "knex.raw('CREATE INDEX ON t (a) ' +\n 'WHERE at > now() - interval \\'1 day\\'')",
            2,
        ),
        (
            "database/migrations/2024_a.php",
            "DB::statement('CREATE INDEX ON t (a)\n WHERE at > now()');",
            2,
        ),
    ];
    for (path, source, line) in cases {
        let found: Vec<_> = judge_file(path, source).iter().map(|it| it.line).collect();
        assert_eq!(found, [line], "{source}");
    }
}

#[test]
fn prose_comments_and_queries_pass() {
    let sql = "CREATE INDEX ON t (a) WHERE at > now();";
    for (path, text) in [
        ("migrations/README.md", sql.to_owned()),
        ("src/guard_test.py", format!("assert refused('{sql}')")),
        ("migrations/1_a.js", format!("// Not '{sql}'\n/* nor \"{sql}\" */")),
        ("db/migrate/1_a.rb", "add_index :t, :a\nJob.where('at < now()').delete_all".to_owned()),
    ] {
        assert_eq!(judge_file(path, &text), [], "{text}");
    }
}

#[test]
fn broken_or_deep_sql_is_read_as_far_as_it_goes() {
    assert_eq!(judge("CREATE INDEX ON t (a) WHERE at > now(); SELECT 'never closed").len(), 1);
    let (open, close) = ("(".repeat(50_000), ")".repeat(50_000));
    assert_eq!(judge(&format!("CREATE INDEX ON t (a) WHERE {open}now{close}")), []);
    let whole = include_str!("cases.sql");
    let last_line = whole.lines().count();
    for (cut, _) in whole.match_indices(' ').step_by(7) {
        assert!(
            judge(&whole[cut..whole.len().min(cut + 200)]).iter().all(|it| it.line <= last_line)
        );
    }
}

#[test]
fn tables_without_row_security_are_named() {
    let sql = "CREATE TABLE a (); CREATE TABLE IF NOT EXISTS public.b (); CREATE TEMP TABLE c ();
        ALTER TABLE ONLY public.a ENABLE ROW LEVEL SECURITY; ALTER TABLE d ADD e int;";
    assert_eq!(unprotected_tables(sql), ["b"]);
}
