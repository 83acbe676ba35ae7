//! Secrets that only a command, a path or an earlier event gives away stay out of Wont's files.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, call};
use crate::transcript::Transcript;

/// A command and its output. `§` is the secret.
const COMMANDS: &[(&str, &str)] = &[
    ("echo $DB_PASSWORD", "§"),
    ("printf '%s\\n' \"${STRIPE_KEY}\" | cut -c1-40", "§"),
    ("printenv GITHUB_TOKEN", "§"),
    ("docker exec db sh -c 'echo $POSTGRES_PASSWORD'", "§"),
    ("aws configure get aws_secret_access_key", "§"),
    ("op read op://shop/db/credential", "§"),
    ("V=$(op read op://shop/db/credential); echo \"got $V\"", "got §"),
    ("terraform output -raw db_password", "§"),
    ("gcloud auth print-access-token", "§"),
    ("vault kv get -field=value kv/shop", "§"),
    ("kubectl get secret db -o jsonpath='{.data.pw}' | base64 -d", "§"),
    ("jq -r .database.password settings.json", "§"),
    ("node -p process.env.JWT_SECRET", "§"),
    ("cat config/master.key", "§"),
    ("cat config/master.key 2>/dev/null || true", "§"),
    ("echo $DB_PASSWORD >&2 2>errors.log", "§"),
    ("cd config && head -1 < master.key", "§"),
    ("cat ~/.pgpass", "db:5432:shop:app:§"),
    ("cat /run/secrets/db", "§"),
    ("grep DB .env | cut -d= -f2", "§"),
    ("gh secret set DEPLOY --body §", ""),
    ("fly secrets set REGION=x OTHER='§'", ""),
    ("dotnet user-secrets set Shop:Db §", ""),
    ("kubectl create secret generic db --from-literal=conn=§", ""),
    ("echo § | sudo -S apt-get update", ""),
    ("sudo -kS true <<< '§'", ""),
    ("printf '%s' § | gh secret set DEPLOY", ""),
    ("gh secret set DEPLOY <<EOF\n§\nEOF", ""),
    ("vault kv put kv/shop value=§", ""),
    ("aws ssm put-parameter --name a --value § --type SecureString", ""),
    ("redis-cli AUTH §", ""),
    ("printenv | grep SECRET | cut -d= -f2", "§"),
    ("mysql -Ne 'select password from users'", "§"),
    ("htpasswd -bc users me §", ""),
    ("echo § > ~/.vault-token", ""),
    ("sed -i 's/§/other/' .env", ""),
    (
        "jq -C . settings.json",
        "{\n  \x1b[34;1m\"password\"\x1b[0m\x1b[1;39m: \x1b[0m\x1b[0;32m\"§\"\x1b[0m\n}",
    ),
    ("shop status", "┌──────────┬───┐\n│ password │ § │\n└──────────┴───┘"),
    (
        "mysql -e 'select * from users'",
        "+----+----------+\n| id | password |\n+----+----------+\n| 1  | § |\n+----+----------+",
    ),
    ("psql -c 'table users'", " id | api_key\n----+--------\n  1 | §\n(1 row)"),
    ("./shop -dsn 'app:§@tcp(db)/shop'", ""),
    ("sqlplus app/§@orcl", ""),
    ("op read op://a/b/c | perl -pe chomp", "§"),
    ("echo \"$DB_PASSWORD\" | gzip | gunzip", "§"),
    ("cat config/master.key | while read l; do echo $l; done", "§"),
    ("op read op://a/b/c > /tmp/k && cat /tmp/k", "§"),
    ("python3 -c \"print(open('config/master.key').read())\"", "§"),
    ("find . -name master.key -exec cat {} +", "§"),
    ("find . -name master.key | xargs cat", "§"),
    ("terraform output -json | jq -r .db_password.value", "§"),
    ("bin/rails secret", "§"),
    ("cat ~/.secrets/ci_token", "§"),
    ("sqlplus scott/§@db", ""),
    ("mc alias set s3 https://h admin §", ""),
    ("./users", "user,password,role\nbob,§,admin\n"),
    ("./users", "id\tuser\tpassword\n1\tbob\t§\n"),
    ("./users", "NAME   PASSWORD\nbob    §\n"),
    ("cat a.sql", "INSERT INTO users (id, name, password) VALUES (f(1, 2), 'b,b', '§');"),
    ("./show", "{\"Name\": \"/db_password\", \"Type\": \"String\", \"Value\": \"§\"}"),
    ("cat b.py", "requests.get(url, auth=(\"bob\", \"§\"))"),
    ("cat b.js", "jwt.sign({ a: 1, b: 2 }, '§')"),
    ("cat c.js", "document.querySelector('#password').value = '§'"),
    ("cat A.java", "DriverManager.getConnection(url, \"app\", \"§\")"),
    ("cat a.js", "const key = env.JWT_SECRET || '§';"),
    ("cat a.py", "KEY = os.environ.get(\"SECRET_KEY\", \"§\")"),
    ("cat a.rs", "env::var(\"DB_PASSWORD\").unwrap_or(\"§\".into())"),
    ("cat a.ts", "await page.getByLabel('Password').fill('§');"),
];
const PROMPTS: &[&str] = &[
    "use § as the password",
    "§ is the password",
    "log in with admin / §",
    "pw §",
    "Das Passwort ist §",
    "le mot de passe de la base est §.",
    "la contraseña es \"§\", gracias",
    "Пароль от базы: §",
    "数据库密码是§，请连接",
    "パスワードは§です",
];

/// Too plain to be known by its form, and different for each case.
fn secret(number: usize) -> String {
    format!("harbour{number}gull")
}

fn tool_calls(sandbox: &Sandbox) -> Vec<(&'static str, Value, &'static str)> {
    let env = sandbox.project.join(".env");
    let mut calls = vec![
        ("Edit", json!({ "file_path": env, "old_string": "§a", "new_string": "§b" }), "Done."),
        ("Write", json!({ "file_path": env, "content": "CONNECTION=§\n" }), "Done."),
        ("Grep", json!({ "pattern": "DB", "path": env }), "3:§"),
        (
            "mcp__browser__type",
            json!({ "element": "Password textbox", "ref": "e5", "text": "§" }),
            "Typed §",
        ),
        (
            "mcp__browser__fill",
            json!({ "fields": [{ "selector": "#pwd, input[type=password]", "value": "§" }] }),
            "",
        ),
        ("mcp__vault__get_secret", json!({ "name": "db" }), "§"),
    ];
    calls.extend(
        COMMANDS.iter().map(|(command, output)| ("Bash", json!({ "command": command }), *output)),
    );
    calls
}

fn with(input: &Value, secret: &str) -> Value {
    serde_json::from_str(&input.to_string().replace('§', secret)).unwrap()
}

#[track_caller]
fn assert_all_hidden(sandbox: &Sandbox) {
    let backup = sandbox.home.join("wont.tar.gz");
    sandbox.wont(&["ingest"]);
    sandbox.wont(&["backup", backup.to_str().unwrap()]);
    let unpacked = flate2::read::GzDecoder::new(std::fs::File::open(backup).unwrap());
    let mut stored = std::io::read_to_string(unpacked).unwrap();
    assert_has(&stored, "terraform output");
    for file in sandbox.traces_of("harbour") {
        stored += &String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default());
    }
    let around =
        |at| &stored[stored.floor_char_boundary(at - 120)..stored.floor_char_boundary(at + 20)];
    let leaks: Vec<_> = stored.match_indices("harbour").map(|(at, _)| around(at)).collect();
    assert!(leaks.is_empty(), "{leaks:#?}");
}

#[test]
fn a_hook_hides_what_the_command_or_the_path_gives_away() {
    let sandbox = Sandbox::new();
    for (number, (tool, input, output)) in tool_calls(&sandbox).into_iter().enumerate() {
        let (secret, is_bash) = (secret(number), tool == "Bash");
        let (mut fields, output) =
            (call(tool, with(&input, &secret)), output.replace('§', &secret));
        sandbox.hook("PreToolUse", &fields);
        fields["tool_response"] = if is_bash { json!({ "stdout": output }) } else { json!(output) };
        sandbox.hook("PostToolUse", &fields);
    }
    for (number, prompt) in (100..).zip(PROMPTS) {
        sandbox.prompt(&prompt.replace('§', &secret(number)));
    }
    assert_all_hidden(&sandbox);
}

#[test]
fn a_transcript_is_redacted_alike() {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new(&sandbox, "past", "2026-03-01").user("Set up the shop");
    for (number, (tool, input, output)) in tool_calls(&sandbox).into_iter().enumerate() {
        let secret = secret(number);
        transcript = transcript.call(tool, with(&input, &secret), &output.replace('§', &secret));
    }
    for (number, prompt) in (100..).zip(PROMPTS) {
        transcript = transcript.user(&prompt.replace('§', &secret(number)));
    }
    transcript.save(&sandbox);
    assert_all_hidden(&sandbox);
}

#[test]
fn ordinary_output_is_kept() {
    let sandbox = Sandbox::new();
    let commands = [
        "ls -la .env && git status",
        "source .env && npm test",
        "export $(cat .env | xargs) && make",
        "curl -H \"Authorization: Bearer $(gh auth token)\" https://example.com",
        "echo $NPM_TOKEN | docker login --password-stdin",
        "echo \"${#API_KEY} ${API_KEY:+set} $PWD\"",
        "grep -rn password src",
        "grep -c KEY .env",
        "cat .env.example src/secrets.rs docs/token.md",
        "terraform output -raw bucket",
        "kubectl get secrets",
        "gh secret list",
        "git commit -m 'Get the password from op read'",
    ];
    for (number, command) in commands.iter().enumerate() {
        let output = format!(
            "{} Das Passwort ist falsch.\n| Token | Meaning |\n|---|---|\n| ident2 | A name |",
            secret(number)
        );
        sandbox.ran(command, true, &output);
        assert!(!sandbox.traces_of(&json!(output).to_string()).is_empty(), "{command}");
    }
}

fn reply(sandbox: &Sandbox, text: &str) {
    sandbox.hook("Stop", &json!({ "last_assistant_message": text }));
}

fn stored_events(sandbox: &Sandbox, session: &str) -> usize {
    sandbox.wont(&["ingest"]);
    wont_store::Database::open(&sandbox.data().join("state.db"))
        .unwrap()
        .events(session)
        .unwrap()
        .len()
}

#[test]
fn a_secret_stays_hidden_until_its_session_ends() {
    let sandbox = Sandbox::new();
    sandbox.ran("cat .env", true, "PORT=3000\nDB_PASSWORD=marmalade\nDB_HOST=postgres1\n");
    let mut read = call("Read", json!({ "file_path": sandbox.project.join("config/master.key") }));
    read["tool_response"] = json!({ "type": "text", "file": { "content": "harbour7gull\n" } });
    sandbox.hook("PostToolUse", &read);
    reply(&sandbox, "It is marmalade on postgres1, or harbour7gull.");
    sandbox.prompt("Then try marmalade on the staging server");
    sandbox.ran("./login marmalade", true, "marmalade accepted");
    sandbox.wont(&["remember", "Log in with marmalade"]);
    assert_has(&sandbox.wont(&["list"]), "Log in with [redacted]");
    assert_eq!(sandbox.found(&["postgres1"]), ["first"]);
    assert!(sandbox.traces_of("marmalade").is_empty() && sandbox.traces_of("harbour").is_empty());

    assert!(!sandbox.traces_of("saw_secrets").is_empty());
    let events = stored_events(&sandbox, "first");
    sandbox.hook("SessionEnd", &json!({}));
    assert!(sandbox.traces_of("saw_secrets").is_empty());
    assert_eq!(stored_events(&sandbox, "first"), events);
}

#[test]
fn a_transcript_that_is_read_in_parts_remembers_too() {
    let sandbox = Sandbox::new();
    let first = Transcript::new(&sandbox, "first", "2026-03-01")
        .call("Bash", json!({ "command": "cat .env" }), "DB_PASSWORD=harbour7gull")
        .user("Go on");
    let path = first.save(&sandbox);
    assert_eq!(stored_events(&sandbox, "first"), 2);
    let helper = Transcript::new(&sandbox, "helper", "2026-03-01")
        .agent("I tried harbour7gull.")
        .save(&sandbox);
    let text = std::fs::read_to_string(&helper).unwrap();
    std::fs::remove_file(helper).unwrap();
    sandbox.put(path.with_extension("").join("subagents/agent-1.jsonl"), text);
    sandbox.wont(&["ingest"]);
    first.agent("It is harbour7gull.").user("Thanks").save(&sandbox);
    assert_eq!(stored_events(&sandbox, "first"), 4);
    assert!(sandbox.traces_of("harbour").is_empty() && !sandbox.traces_of("I tried").is_empty());
}

#[test]
fn a_reply_that_only_the_transcript_can_redact_is_stored_once() {
    let sandbox = Sandbox::new();
    reply(&sandbox, "It is harbour7gull, as before.");
    Transcript::new(&sandbox, "first", "2026-03-01")
        .call("Bash", json!({ "command": "echo $DB_PASSWORD" }), "harbour7gull")
        .agent("It is harbour7gull, as before.")
        .save(&sandbox);
    assert_eq!(stored_events(&sandbox, "first"), 2);
}

/// Makes the store what the first rules left: the secret stands where `PLAINPLAIN12` did.
fn age(sandbox: &Sandbox, secret: &str) {
    let database = rusqlite::Connection::open(sandbox.data().join("state.db")).unwrap();
    database
        .execute("UPDATE events SET body = replace(body, 'PLAINPLAIN12', ?1)", [secret])
        .unwrap();
    let older = "UPDATE sessions SET revision = random(); UPDATE events SET likeness = likeness + 1 WHERE body LIKE '%harbour%'";
    database.execute_batch(older).unwrap();
}

#[test]
fn an_upgrade_redacts_stored_history_again() {
    let sandbox = crate::formats::with_the_data_folder();
    let ledger = sandbox.data().join("sessions/shop-e765b653/live.jsonl");
    let event = |kind| json!({ "session": "live", "at": "2026-03-02T11:00:00Z", "cwd": "/shop", "kind": kind });
    let call = json!({ "id": "old", "tool": "Bash", "action": { "run": { "command": "echo $DB_PASSWORD" } } });
    let events = [
        event(json!({ "after": { "call": call, "result": { "output": "gull77" } } })),
        event(json!({ "stop": { "reply": "It is gull77.", "held": false, "busy": false } })),
    ];
    let database = rusqlite::Connection::open(sandbox.data().join("state.db")).unwrap();
    let mut lines = std::fs::read_to_string(&ledger).unwrap();
    for event in events {
        let insert = "INSERT INTO events SELECT NULL, key, 1772449200000, NULL, 0, 1, ?1 FROM sessions WHERE id = 'live'";
        database.execute(insert, [event.to_string()]).unwrap();
        lines += &format!(
            "\n{}\n",
            json!({ "at": event["at"], "branch": "main", "facts": ["heard"], "event": event })
        );
    }
    drop(database);
    sandbox.put(&ledger, lines);
    assert_eq!(sandbox.traces_of("gull77").len(), 2);

    assert_eq!(stored_events(&sandbox, "live"), 7);
    assert_eq!(sandbox.traces_of("gull77"), [""; 0].map(std::path::PathBuf::from));
    assert_eq!(sandbox.found(&["rounding"]), ["recorded"]);
    assert_eq!(sandbox.json(&["status", "--session", "live"])["edits"], 1);
}

#[test]
fn an_upgrade_learns_from_transcripts_what_older_rules_hid() {
    let sandbox = Sandbox::new();
    let transcript = |value: &str| {
        Transcript::new(&sandbox, "past", "2026-03-01")
            .call("Bash", json!({ "command": "cat .env" }), "DB_PASSWORD=harbour7gull")
            .agent(&format!("It is {value}."))
            .user("Thanks")
    };
    transcript("PLAINPLAIN12").save(&sandbox);
    let events = stored_events(&sandbox, "past");
    age(&sandbox, "harbour7gull");
    assert_eq!(sandbox.found(&["harbour7gull"]), ["past"]);
    transcript("harbour7gull").save(&sandbox);
    // A kill leaves the version as it was, and the work starts over.
    for _ in 0..2 {
        let database = rusqlite::Connection::open(sandbox.data().join("state.db")).unwrap();
        database.execute_batch("DELETE FROM redactions").unwrap();
        drop(database);
        assert_eq!(stored_events(&sandbox, "past"), events);
        assert!(sandbox.traces_of("harbour").is_empty());
    }
}

#[test]
fn one_value_is_purged_and_does_not_come_back() {
    let sandbox = Sandbox::new();
    let (value, backup) = ("Harbour7_Gull", sandbox.home.join("wont.tar.gz"));
    let past = Transcript::new(&sandbox, "past", "2026-03-01")
        .user(&format!("Open the gate with {value}"));
    past.save(&sandbox);
    sandbox.ran(&format!("./gate {value}"), true, "opened");
    sandbox.wont(&["remember", &format!("Gate {value} opens it")]);
    sandbox.note("door", "kind: fact", &format!("The door takes {value}."));
    sandbox.note("door", "kind: fact", "The door takes a card.");
    sandbox.wont(&["backup", backup.to_str().unwrap()]);

    assert_has(&sandbox.error(&["forget", "--purge", "--value"]), "on standard input");
    assert_has(&sandbox.error(&["forget", "--purge", "--value", value]), "cannot be used with");
    let output = sandbox.run(&["forget", "--purge", "--value"], format!("{value}\n").as_bytes());
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert_has(&said, "6 places: 2 in history, 2 in session logs, and 2 in notes");
    assert_eq!(sandbox.traces_of("harbour7"), [""; 0].map(std::path::PathBuf::from));
    assert_has(&sandbox.wont(&["list"]), "Gate [redacted] opens it");
    assert_has(&sandbox.wont(&["undo"]), "Update door");
    assert_has(&sandbox.wont(&["show", "door"]), "The door takes [redacted].");

    sandbox.ran(&format!("./gate {value} --again"), true, "opened");
    sandbox.wont(&["restore", backup.to_str().unwrap()]);
    assert_eq!([stored_events(&sandbox, "past"), stored_events(&sandbox, "first")], [1, 2]);
    assert!(sandbox.traces_of("harbour7").is_empty());
    std::fs::remove_file(sandbox.data().join("state.db")).unwrap();
    assert_eq!(stored_events(&sandbox, "past"), 1);
    assert!(sandbox.traces_of("harbour7").is_empty());
}
