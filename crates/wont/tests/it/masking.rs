//! Credentials are masked in what the model reads, and nothing else is.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_has, call};

pub const PASSWORD: &str = "k7Qw2xVn9Lp4Zr8TbM3c";

pub fn token() -> String {
    ["ghp", "R8tLq2Vx7NbK4mZc9WdH3sJy6PfA1gUe5ToX"].join("_")
}

pub fn with_dotenv() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.put(".gitignore", ".env\n");
    sandbox.put(".env", format!("PORT=3000\nDB_PASSWORD={PASSWORD}\n"));
    sandbox
}

/// What takes the place of a tool's response, or null.
fn replaced(sandbox: &Sandbox, tool: &str, input: Value, response: Value) -> Value {
    let mut fields = call(tool, input);
    fields["tool_response"] = response;
    let output = sandbox.run(&["hook"], &sandbox.payload("PostToolUse", &fields)).stdout;
    let answer: Value = serde_json::from_slice(&output).unwrap_or_default();
    answer["hookSpecificOutput"]["updatedToolOutput"].clone()
}

/// What the model reads of a command's output.
fn shown(sandbox: &Sandbox, command: &str, output: &str) -> String {
    let masked = replaced(sandbox, "Bash", json!({"command": command}), json!({"stdout": output}));
    masked["stdout"].as_str().unwrap_or(output).to_owned()
}

#[test]
fn a_credential_file_shows_its_names_its_settings_and_its_placeholders() {
    let sandbox = Sandbox::new();
    let open = "PORT=3000\nDEBUG=true\nMODEL=gpt-4o-mini-2024-07-18\nAPI_KEY=your-api-key-here\n\
        POSTGRES_PASSWORD=postgres\nLOCAL_URL=postgres://app:postgres@localhost/shop\nDEV_SECRET=shared1for2all\n\
        NEXT_PUBLIC_KEY=Zx81Kq7Lm3Np9Rt5Vw2Y\nTENANT_ID=Qa81Kq7Lm3Np9Rt5Vw2Y\n";
    let text = format!(
        "{open}SMTP_PASS=\"seagulls\"\nDATABASE_URL=postgres://app:{PASSWORD}@db.shop.io/shop\nGH={}\n",
        token()
    );
    sandbox.put("api/.env", &text);
    sandbox.put("api/.env.example", "DEV_SECRET=shared1for2all\n");
    let masked = format!(
        "{open}SMTP_PASS=\"[masked by Wont: use $SMTP_PASS]\"\n\
        DATABASE_URL=postgres://app:[masked by Wont: use $DATABASE_URL]@db.shop.io/shop\nGH=[masked by Wont: use $GH]\n"
    );
    assert_eq!(shown(&sandbox, "cat api/.env", &text), masked);
    let response = |text: &str| json!({"type": "text", "file": {"content": text, "numLines": 12}});
    let input = json!({"file_path": sandbox.project.join("api/.env")});
    assert_eq!(replaced(&sandbox, "Read", input, response(&text)), response(&masked));
    let found = shown(
        &sandbox,
        "grep -r seagulls .",
        "./api/.env:SMTP_PASS=\"seagulls\"\n./a.md:Of seagulls",
    );
    assert_eq!(
        found,
        "./api/.env:SMTP_PASS=\"[masked by Wont: use $SMTP_PASS]\"\n./a.md:Of seagulls"
    );
}

#[test]
fn a_value_is_masked_whichever_call_prints_it() {
    let sandbox = with_dotenv()
        .with("MAIL_API_KEY", "b41c9e07d2f85a63c7e1")
        .with("EDITOR", "nano-7.2-static");
    let output =
        format!("login {PASSWORD}, mail b41c9e07d2f85a63c7e1, nano-7.2-static, {}", token());
    assert_eq!(
        shown(&sandbox, "node debug.js", &output),
        "login [masked by Wont: use $DB_PASSWORD], mail [masked by Wont: use $MAIL_API_KEY], nano-7.2-static, \
        [masked by Wont: GitHub token]"
    );
    let blocks =
        |text: &str| json!([{"type": "text", "text": text}, {"type": "image", "data": PASSWORD}]);
    let masked = replaced(&sandbox, "mcp__logs__tail", json!({}), blocks(PASSWORD));
    assert_eq!(masked, blocks("[masked by Wont: use $DB_PASSWORD]"));
    let listed = shown(&sandbox, "docker exec db env", "HOME=/root\nROOT_PASSWORD=harbour1gull\n");
    assert_eq!(listed, "HOME=/root\nROOT_PASSWORD=[masked by Wont: use $ROOT_PASSWORD]\n");
}

#[test]
fn source_and_fixtures_stay_as_they_are() {
    let sandbox = with_dotenv();
    let code = "const password = 'Zx81Kq7Lm3Np9Rt5Vw2Y';\nconst key = 'ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx';\nlisten(3000);";
    let fixture = format!("expect(scan('{}')).toBe(true);", token());
    let found = format!("tests/scan.test.js:3:{fixture}");
    for (command, output) in [
        ("cat src/app.js", code),
        ("cat tests/scan.test.js", &fixture),
        ("grep -rn scan .", &found),
    ] {
        assert_eq!(shown(&sandbox, command, output), output);
    }
}

#[test]
fn masking_is_explained_once_and_can_be_muted() {
    let sandbox = with_dotenv();
    assert_has(&sandbox.ran("cat .env", true, PASSWORD).text, "set -a");
    assert_eq!(sandbox.ran("cat .env", true, PASSWORD).text, "");
    sandbox.wont(&["mute", "secret-shown", "--target", ".env"]);
    assert_eq!(shown(&sandbox, "cat .env", PASSWORD), PASSWORD);
    assert_ne!(shown(&sandbox, "node debug.js", PASSWORD), PASSWORD);
    sandbox.wont(&["mute", "secret-shown"]);
    assert_eq!(shown(&sandbox, "node debug.js", PASSWORD), PASSWORD);
}

#[test]
fn a_line_that_prints_a_credential_and_may_fail_is_turned_back() {
    let sandbox = with_dotenv();
    sandbox.assert_verdicts(
        "remind",
        &[
            "cat .env && npm test",
            "cat .env .env.local",
            "sed -n 1,20p .env && npm test",
            "source .env; echo $DB_PASSWORD; ./connect",
        ],
    );
    sandbox.assert_verdicts(
        "pass",
        &[
            "cat .env",
            "cat .env .env.local || true",
            "grep PASSWORD .env | head -1",
            "source .env && npm test",
            "cat api/.env && npm test",
        ],
    );
}

#[test]
fn a_marker_is_never_written_over_the_value() {
    let sandbox = with_dotenv();
    let line = shown(&sandbox, "cat .env", &format!("DB_PASSWORD={PASSWORD}"));
    let answer = sandbox.write(".env", &format!("PORT=3001\n{line}\n"));
    assert_eq!(answer.decision, "deny");
    assert_has(&answer.text, "masked-value");
    for command in [
        format!("cat > .env <<'EOF'\n{line}\nEOF"),
        format!("echo '{line}' >> .env.local"),
        format!("sed -i 's/^DB_PASSWORD=.*/{line}/' .env"),
        format!("python3 -c \"open('.env', 'a').write('{line}')\""),
        format!("git remote set-url origin 'https://me:{}@example.com/shop'", &line[12..]),
        format!("psql -c \"update settings set value = '{}'\"", &line[12..]),
        format!("fly secrets set '{line}'"),
        "gh secret set DB_PASSWORD --body '[masked by Wont: use $DB_PASSWORD]'".to_owned(),
    ] {
        assert_eq!(sandbox.propose(&command).decision, "deny", "{command}");
    }
    for command in
        ["echo DEBUG=1 >> .env", "sed -i s/3000/3001/ .env", "grep -r '[masked by Wont:' ."]
    {
        assert_eq!(sandbox.propose(command).decision, "", "{command}");
    }
    let update = json!({"key": "DB_PASSWORD", "value": &line[12..]});
    assert_eq!(sandbox.use_tool("mcp__host__update_env", update).decision, "deny");
    let edit = |new: &str| {
        let input = json!({"file_path": sandbox.project.join(".env"), "old_string": "PORT=3000", "new_string": new});
        sandbox.use_tool("Edit", input).decision
    };
    assert_eq!([edit("PORT=3000\nDEBUG=1"), edit(&line)], ["", "deny"]);
    assert_eq!(sandbox.write("notes.md", &format!("It showed {line}.\n")).decision, "");
}

#[test]
fn settings_of_any_name_and_folder_are_masked_once_they_are_known_to_hold_a_credential() {
    let mut sandbox = Sandbox::new();
    let settings = format!("production:\n  password: {PASSWORD}\n");
    sandbox.put("config/secrets.yml", &settings);
    assert!(!shown(&sandbox, "cat config/secrets.yml", &settings).contains(PASSWORD));
    sandbox.rename("config/secrets.yml", "config/database.yml");
    sandbox.start("first");
    assert!(!shown(&sandbox, "./connect", &format!("Tried {PASSWORD}")).contains(PASSWORD));
}

#[test]
fn a_listing_of_variables_is_masked_in_each_programs_form() {
    for (command, line) in [
        ("export -p", format!("declare -x DB_PASSWORD=\"{PASSWORD}\"")),
        ("docker inspect db", format!("    \"DB_PASSWORD={PASSWORD}\",")),
        ("docker compose config", format!("      DB_PASSWORD: {PASSWORD}")),
    ] {
        let masked = line.replace(PASSWORD, "[masked by Wont: use $DB_PASSWORD]");
        assert_eq!(shown(&Sandbox::new(), command, &line), masked);
    }
}
