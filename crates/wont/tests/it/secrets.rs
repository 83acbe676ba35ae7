//! No credential reaches git, and none stays in Wont's own files.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has, call};

const BODY: &str = "x7Kq2LmZ9pW4vB8nR3tY6uJ1hG5fD0sAc2Ve";

fn token() -> String {
    format!("ghp_{BODY}")
}

/// A project whose ignored `.env` holds the token.
fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.put(".gitignore", ".env\nlocal/\n");
    sandbox.put("app.js", "const token = 'TOKEN';\n");
    sandbox.commit("chore: add the app");
    sandbox.put(".env", format!("GITHUB_TOKEN={}\n", token()));
    sandbox.put("local/keys.txt", token());
    sandbox
}

/// `§` stands for the token.
#[track_caller]
fn assert_decisions(sandbox: &Sandbox, expected: &str, commands: &[&str]) {
    let is_wrong = |command: &&&str| {
        let answer = sandbox.propose(&command.replace('§', &token()));
        assert!(!answer.text.contains(BODY) && !answer.notice.contains(BODY), "{answer:?}");
        answer.decision != expected
    };
    assert_eq!(commands.iter().filter(is_wrong).collect::<Vec<_>>(), [&""; 0]);
}

#[test]
fn a_credential_is_kept_out_of_files_that_git_sees() {
    let sandbox = project();
    let answer =
        sandbox.write("config.js", &format!("// Settings\nexport const key = '{}';", token()));
    assert_eq!(answer.decision, "deny");
    assert_has(&answer.text, "config.js would hold a credential (GitHub token)");
    let file = sandbox.project.join("app.js");
    let edit =
        call("Edit", json!({ "file_path": file, "old_string": "TOKEN", "new_string": token() }));
    assert_eq!(sandbox.hook("PreToolUse", &edit).decision, "deny");
    assert_decisions(
        &sandbox,
        "deny",
        &[
            "echo § > token.txt",
            "printf 'key: %s\\n' § >> app.js",
            "cat > a.yml <<EOF\nkey: §\nEOF",
            "echo § | tee -a app.js",
            "KEY=§; echo \"$KEY\" > a.txt",
            "sed -i 's/TOKEN/§/' app.js",
            "perl -pi -e 's/TOKEN/§/' app.js",
            "bash -c 'echo § > a.txt'",
            "cp .env .env.example",
            "mv .env settings.txt",
            "cat .env >> README.md",
            "jq '.token = \"§\"' local/a.json > a.json",
            "jq '.token = \"§\"' a.json > /tmp/new.json && mv /tmp/new.json a.json",
            "yq -i '.token = \"§\"' a.yml",
            "echo § | tr -d '\\n' > a.txt",
            "echo § | sponge a.txt",
            "awk '{ sub(/TOKEN/, \"§\") } 1' app.js > /tmp/a && mv /tmp/a app.js",
            "awk -i inplace '1; END { print \"§\" }' app.js",
            "awk 'BEGIN { print \"§\" > \"a.txt\" }'",
            "sed 's/TOKEN/§/' app.js > a.js",
            "cat .env | tr -d '\\n' > a.txt",
            "npm pkg set config.token=§",
            "npm config set //registry.npmjs.org/:_authToken=§ --location=project",
            "claude mcp add github -s project -e TOKEN=§ -- npx server",
            "uv run python -c \"print('§')\" > a.txt",
            "node -e \"fs.writeFileSync('a.js', 'new Client({ url: https://a.b, token: § })')\"",
            "python3 -c \"import sys; open(sys.argv[1], 'w').write(sys.argv[2])\" a.txt §",
            "python3 - <<'E'\nopen('a.py', 'w').write('key = \"§\"')\nE",
        ],
    );
}

#[test]
fn a_program_may_use_a_credential_and_save_the_answer() {
    let uses = "python3 -c \"open('out.json', 'w').write(requests.get(url, auth='§').text)\"";
    assert_decisions(&project(), "", &[uses, "python3 -c \"open('local/k', 'w').write('§')\""]);
}

#[test]
fn ignored_files_placeholders_and_use_pass() {
    let sandbox = project();
    assert_eq!(sandbox.write(".env", &format!("KEY={}\n", token())).decision, "");
    assert_eq!(sandbox.write(".env.example", "GITHUB_TOKEN=ghp_your_token_here\n").decision, "");
    assert_decisions(
        &sandbox,
        "",
        &[
            "echo KEY=§ >> .env",
            "cp .env local/backup",
            "cat .env | awk -F= '{ print $1 }' > .env.example",
            "sed 's/§/TOKEN/' local/keys.txt > a.txt",
            "claude mcp add github -e TOKEN=§ -- npx server",
            "echo § > ../elsewhere.txt",
            "curl -H 'Authorization: Bearer §' https://api.example.com > answer.json",
            "GITHUB_TOKEN=§ node release.js > release.log",
            "echo .env.local >> .gitignore && echo KEY=§ > .env.local",
            "git add -A && git commit -m 'chore: tidy'",
        ],
    );
}

#[test]
fn a_weak_password_counts_only_in_a_file_for_credentials() {
    let sandbox = Sandbox::new();
    let setting = concat!("DB_PASSWORD=", "harbour77\n");
    assert_eq!(sandbox.write(".env", setting).decision, "deny");
    assert_eq!(sandbox.write("compose.md", setting).decision, "");
    assert_eq!(sandbox.write(".env", "POSTGRES_PASSWORD=postgres\n").decision, "");
}

#[test]
fn a_credential_is_kept_out_of_a_commit() {
    let sandbox = project();
    sandbox.put("app.js", token());
    sandbox.put("README.md", "Shop, now open\n");
    assert_decisions(
        &sandbox,
        "deny",
        &[
            "git commit -am 'fix: key'",
            "git add . && git commit -m 'fix: key'",
            "git commit app.js -m 'fix: key'",
            "git reset app.js && git add . && git commit -m 'fix: key'",
            "git diff --name-only | xargs git add && git commit -m 'fix: key'",
            "git add -f .env && git commit -m 'fix: key'",
            "git commit README.md -m 'fix: use §'",
        ],
    );
    assert_decisions(
        &sandbox,
        "",
        &[
            "git add README.md && git commit -m 'docs: open'",
            "git add . && git reset app.js && git commit -m 'docs: open'",
            "git add -A && git restore --staged '*.js' && git commit -m 'docs: open'",
            "git add -f . && git rm -r --cached .env local app.js && git commit -m 'docs: open'",
        ],
    );

    // What counts is the index, though the file has been cleaned since.
    sandbox.git("add app.js");
    sandbox.put("app.js", "const token = process.env.TOKEN;\n");
    assert_decisions(&sandbox, "deny", &["git commit -m 'fix: key'"]);
    assert_decisions(&sandbox, "", &["git commit -am 'fix: key'"]);
}

#[test]
fn a_credential_that_is_already_committed_does_not_block_its_file() {
    let sandbox = project();
    sandbox.put("app.js", token());
    sandbox.commit("fix: key");
    assert_eq!(sandbox.write("app.js", &format!("// Old\n{}", token())).decision, "");
    assert_decisions(
        &sandbox,
        "",
        &["git commit -am 'docs: mark it'", "git mv app.js main.js && git commit -m 'chore: move'"],
    );
}

#[test]
fn no_secret_stays_on_disk() {
    let mut sandbox = Sandbox::new();
    let key =
        format!("-----BEGIN PRIVATE {}-----\n{}", "KEY", format!("{BODY}{BODY}\n").repeat(2000));
    let texts = [
        token(),
        format!("password = \"{BODY}\""),
        format!("postgres://app:{BODY}@db/shop"),
        format!("Authorization: Bearer {BODY}"),
        json!({ "client_secret": BODY }).to_string(),
        key,
    ];
    sandbox.start("first");
    for text in &texts {
        let quoted = shlex::try_quote(text).unwrap();
        sandbox.prompt(&format!("Deploy with {text}"));
        sandbox.ran(&format!("deploy {quoted}"), true, text);
        sandbox.ran(&format!("npm test -- {quoted}"), false, text);
        sandbox.propose(&format!("echo {quoted} > a.txt"));
        sandbox.write("../outside.txt", text);
        sandbox.hook("PostToolUse", &call("mcp__vault__put", json!({ "text": text })));
        sandbox.hook("Stop", &json!({ "last_assistant_message": text }));
        sandbox.run(&["remember", "--file", "-"], format!("Deploy with {text}").as_bytes());
    }
    for command in [
        "mysql -u root -p§ shop",
        "deploy --password §",
        "curl -u me:§ https://example.com",
        "export API_KEY=§; deploy $API_KEY",
        "deploy --password '§'",
    ] {
        sandbox.ran(&command.replace('§', BODY), false, &format!("{BODY} refused"));
    }
    sandbox.ran(&format!("deploy --password 'my own {BODY}'"), false, "refused");
    sandbox.put("../outside.txt", BODY);
    sandbox.ran("deploy $(cat ../outside.txt)", true, "");
    sandbox.hook("SessionEnd", &json!({}));
    assert!(!sandbox.start("second").text.contains(BODY));
    assert_has(&sandbox.wont(&["list"]), "[redacted]");
    sandbox.run(&["recall", "deploy"], b"");

    std::fs::remove_file(sandbox.home.join("outside.txt")).unwrap();
    let holders =
        sandbox.command("grep").args(["-rlF", &BODY[..16]]).arg(&sandbox.home).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&holders.stdout), "");
    let history =
        sandbox.git(&format!("-C '{}' log --all --patch", sandbox.data().join("memory").display()));
    assert!(!history.contains(BODY));
}
