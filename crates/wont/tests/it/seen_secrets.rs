//! What a session learns to hide, and how far that reaches.

use serde_json::json;

use crate::masking::{PASSWORD, with_dotenv};
use crate::sandbox::{Sandbox, assert_has, call};
use crate::transcript::Transcript;

fn reply(sandbox: &Sandbox, text: &str) {
    sandbox.hook("Stop", &json!({ "last_assistant_message": text }));
}

#[track_caller]
fn assert_gone(sandbox: &Sandbox, text: &str) {
    assert_eq!(sandbox.traces_of(text), [""; 0].map(std::path::PathBuf::from));
}

#[test]
fn a_word_that_stood_beside_a_secret_is_kept_in_notes() {
    let sandbox = Sandbox::new();
    for (command, output, word) in [
        ("cat .env", "MODEL=gpt-4o-mini\nS3_BUCKET=shop-assets-2024", "gpt-4o-mini"),
        ("cat .env", "BASE=node20-alpine", "node20-alpine"),
        ("cat .env", "DB_NAME=shop_local\nDB_PASSWORD=shop_local", "shop_local"),
        ("grep ZONE .env | cut -d= -f2", "eu-central-1", "eu-central-1"),
        ("cat .npmrc", "save-exact=true", "save-exact=true"),
        ("cat .npmrc; git branch --show-current", "fix-checkout-flow", "fix-checkout-flow"),
        ("grep -rn STRIPE src .env", "src/a.ts:3:const stripeClient2 = a", "stripeClient2"),
        ("grep -rn STRIPE src .env", "src/a.ts:4:7:x:handleWebhook", "handleWebhook"),
        ("vault kv get -field=username kv/db", "reporting", "reporting"),
    ] {
        sandbox.ran(command, true, output);
        assert_has(
            &sandbox.wont(&["remember", &format!("Prefer {word}")]),
            &format!("Prefer {word}"),
        );
    }
    sandbox.ran("echo $DB_PASSWORD", true, "correct-horse-battery");
    assert_has(&sandbox.wont(&["remember", "Try correct-horse-battery"]), "replaced by a marker");
    assert_gone(&sandbox, "correct-horse");
}

#[test]
fn a_resumed_session_learns_its_secrets_again() {
    let sandbox = Sandbox::new();
    let path = Transcript::new(&sandbox, "first", "2026-03-01")
        .call("Bash", json!({ "command": "cat .env" }), "DB_PASSWORD=harbour7gull")
        .save(&sandbox);
    sandbox.ran("cat .env", true, "DB_PASSWORD=harbour7gull");
    sandbox.hook("SessionEnd", &json!({}));
    sandbox.hook("SessionStart", &json!({ "source": "resume", "transcript_path": path }));
    sandbox.ran("./login bob harbour7gull", true, "");
    sandbox.wont(&["remember", "Log in using harbour7gull"]);
    assert_gone(&sandbox, "harbour");
}

#[test]
fn a_secret_that_is_recognised_late_is_hidden_in_earlier_events() {
    let sandbox = Sandbox::new();
    let (said, command) = ("I generated harbour7gull.", "gh secret set X --body harbour7gull");
    reply(&sandbox, said);
    let past = Transcript::new(&sandbox, "past", "2026-03-01").agent(said).user("Store it");
    past.save(&sandbox);
    assert_eq!(sandbox.found(&["harbour7gull"]).len(), 2);
    sandbox.ran(command, true, "");
    sandbox.hook("SessionEnd", &json!({}));
    past.call("Bash", json!({ "command": command }), "").save(&sandbox);
    sandbox.wont(&["ingest"]);
    assert_gone(&sandbox, "harbour");
    assert_gone(&sandbox, "saw_secrets");
    assert_eq!(sandbox.found(&["generated"]).len(), 2);
}

#[test]
fn an_earlier_event_marks_where_a_secret_will_stand() {
    let sandbox = Sandbox::new();
    for (tool, input, response) in [
        ("mcp__page__snapshot", json!({}), json!("uid=1_5 textbox \"Password\"")),
        ("mcp__page__fill", json!({ "uid": "1_5", "value": "harbour1gull" }), json!("Done.")),
        ("mcp__page__fill", json!({ "uid": "1_4", "value": "lantern1" }), json!("Done.")),
        ("Bash", json!({ "command": "op read op://a/b/c" }), json!({ "backgroundTaskId": "b1" })),
        ("TaskOutput", json!({ "task_id": "b1" }), json!("harbour2gull")),
    ] {
        let mut fields = call(tool, input);
        fields["tool_response"] = response;
        sandbox.hook("PostToolUse", &fields);
    }
    reply(&sandbox, "What is the database password?");
    sandbox.prompt("Gull3harbour");
    assert_gone(&sandbox, "harbour");
    assert!(!sandbox.traces_of("lantern1").is_empty());
}

#[test]
fn a_purge_reaches_names_urls_and_later_sessions() {
    let mut sandbox = Sandbox::new();
    let hex = "9f8e7d6c5b4a39281706f5e4d3c2b1a0".repeat(2);
    sandbox.ran("./gate", true, "u=Zq7%23harbour%C3%A4 or \"Zq7#harbour\\u00e4\"");
    for value in [&hex, "My-Dog-Is-Rex77", "Zq7#harbourä"] {
        sandbox.wont(&["remember", &format!("{value} opens gate {}", value.len())]);
    }
    for value in [&hex, "My-Dog-Is-Rex77", "Zq7#harbourä"] {
        assert!(sandbox.run(&["forget", "--purge", "--value"], value.as_bytes()).status.success());
    }
    let list = sandbox.wont(&["list"]);
    assert_eq!(list.matches("[redacted] opens gate").count(), 3, "{list}");
    sandbox.start("second");
    sandbox.prompt("Try Zq7#harbourä again");
    for part in ["9f8e7d6c", "rex77", "harbour"] {
        assert!(!list.contains(part), "{list}");
        assert_gone(&sandbox, part);
    }
}

#[test]
fn a_bare_value_of_the_projects_dotenv_is_stored_by_no_route() {
    let routes: [fn(&Sandbox); 9] = [
        |it| _ = it.prompt(&format!("Does {PASSWORD} open the marigold?")),
        |it| _ = it.ran(&format!("./marigold {PASSWORD}"), true, ""),
        |it| _ = it.ran("./marigold", false, &format!("{PASSWORD} was refused")),
        |it| reply(it, &format!("The marigold takes {PASSWORD}.")),
        |it| _ = it.wont(&["remember", &format!("The marigold takes {PASSWORD}.")]),
        |it| {
            it.wont(&["remember", "Of the marigold.", "--id", "gate"]);
            it.wont(&["edit", "gate", "--text", &format!("The marigold takes {PASSWORD}.")]);
        },
        |it| {
            it.wont(&["remember", "Of the marigold.", "--id", "gate"]);
            let trigger = format!("when=run ./open {PASSWORD}");
            assert_has(&it.error(&["edit", "gate", "--set", &trigger]), "its `when` holds");
            assert_has(&it.error(&["mute", "gate", "--target", PASSWORD]), "does not store");
        },
        |it| {
            let answer = it.propose(&format!("gh issue create -t marigold -b 'try {PASSWORD}'"));
            assert_eq!(answer.decision, "deny");
        },
        |it| {
            let transcript = Transcript::new(it, "old", "2026-03-01").user("Open the marigold");
            transcript.run(&format!("./open {PASSWORD}")).agent("Done.").save(it);
        },
    ];
    for route in routes {
        let sandbox = with_dotenv();
        route(&sandbox);
        assert_gone(&sandbox, PASSWORD);
        sandbox.wont(&["ingest"]);
        assert!(!sandbox.traces_of("marigold").is_empty());
        assert_gone(&sandbox, PASSWORD);
    }
}

#[test]
fn a_dotenv_in_a_subfolder_counts_without_any_copies() {
    let sandbox = Sandbox::new().without_jobs();
    sandbox.put(".gitignore", ".env\n");
    sandbox.put("apps/api/.env", format!("DB_PASSWORD={PASSWORD}\n"));
    let refusal = sandbox.write("apps/api/src/db.py", &format!("connect('{PASSWORD}')\n"));
    assert_eq!(refusal.decision, "deny");
    assert_has(&refusal.text, "the value of DB_PASSWORD");
    sandbox.prompt(&format!("Does {PASSWORD} open it?"));
    sandbox.wont(&["remember", &format!("The gate takes {PASSWORD}.")]);
    Transcript::new(&sandbox, "old", "2026-03-01").user(&format!("Try {PASSWORD}")).save(&sandbox);
    sandbox.wont(&["ingest"]);
    assert_gone(&sandbox, PASSWORD);
}

#[test]
fn a_transcript_does_not_bring_back_what_its_running_session_has_hidden() {
    let sandbox = with_dotenv().without_jobs();
    sandbox.prompt(&format!("Try {PASSWORD}"));
    sandbox.put(".env", "PORT=3000\n");
    let transcript = Transcript::new(&sandbox, &sandbox.session, "2026-03-01");
    transcript.user(&format!("The marigold takes {PASSWORD}")).save(&sandbox);
    sandbox.wont(&["ingest"]);
    assert!(!sandbox.traces_of("marigold").is_empty());
    assert_gone(&sandbox, PASSWORD);
}

#[test]
fn a_value_of_the_projects_dotenv_is_not_copied_to_where_git_could_take_it() {
    let sandbox = with_dotenv();
    sandbox.put(".gitignore", ".env\nlocal.py\n");
    let others = "CACHE_PASSWORD=localdev123456\nSHEET=Qa81Kq7Lm3Np9Rt5Vw2Y";
    sandbox.put(".env", format!("DB_PASSWORD={PASSWORD}\n{others}\n"));
    let code = format!("connect('db', '{PASSWORD}')\n");
    assert_eq!(sandbox.write("src/db.py", &code).decision, "deny");
    assert_eq!(sandbox.write("local.py", &code).decision, "");
    let open = "connect('localdev123456', 'Qa81Kq7Lm3Np9Rt5Vw2Y')\n";
    assert_eq!(sandbox.write("src/cache.py", open).decision, "");
    let compose =
        format!("services:\n  db:\n    environment:\n      POSTGRES_PASSWORD: {PASSWORD}\n");
    assert_eq!(sandbox.write("docker-compose.yml", &compose).decision, "");
    sandbox.assert_verdicts("deny", &[r#". ./.env; echo "connect('$DB_PASSWORD')" > src/db.js"#]);
    sandbox.assert_verdicts(
        "pass",
        &[
            r#". ./.env; echo "$DB_PASSWORD" > local.py; echo "$PORT" > port.txt"#,
            "echo '$DB_PASSWORD' > run.sh",
        ],
    );
    let refusal = sandbox.propose(&format!("echo {PASSWORD} > src/db.txt"));
    assert_has(
        &refusal.notice,
        "`echo [redacted] > src/db.txt`: src/db.txt would hold a credential",
    );
    sandbox.put("src/db.py", &code);
    assert_eq!(sandbox.propose("git add src/db.py && git commit -m 'Connect'").decision, "deny");
    assert_gone(&sandbox, PASSWORD);
}

#[test]
fn what_a_guard_knew_from_a_far_folder_is_not_stored_with_the_refused_call() {
    let sandbox = Sandbox::new().without_jobs();
    sandbox.put(".gitignore", ".env\n");
    sandbox.put("a/b/c/d/e/f/g/.env", format!("DB_PASSWORD={PASSWORD}\n"));
    let answer = sandbox.propose(&format!("echo {PASSWORD} > a/b/c/d/e/f/g/pw.txt"));
    assert_eq!(answer.decision, "deny");
    assert_gone(&sandbox, PASSWORD);
}

#[test]
fn a_value_of_a_committed_dotenv_may_be_copied() {
    let sandbox = Sandbox::new();
    sandbox.put(".env", format!("JWT_SECRET={PASSWORD}\n"));
    sandbox.commit("Add the local settings");
    assert_eq!(sandbox.write("src/auth.js", &format!("sign('{PASSWORD}');\n")).decision, "");
}

#[test]
fn a_rule_may_name_a_kind_of_key_but_gets_no_marker_in_its_pattern() {
    let sandbox = with_dotenv();
    let live = "run stripe --api-key sk_live_*";
    sandbox.wont(&["remember", "No live keys.", "--when", live, "--action", "deny"]);
    sandbox.assert_verdicts("deny", &["stripe --api-key sk_live_x charges list"]);
    let error = sandbox.error(&["remember", "Not so.", "--when", "run psql", "--match", PASSWORD]);
    assert_has(&error, "its `match` holds what looks like a secret");
}
