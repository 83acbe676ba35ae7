//! Plays each page's blocks from top to bottom, in a shop of its own.

use std::io::{Seek, Write};
use std::{fs, thread};

use serde_json::{Value, json};
use wont_core::config::Config;

use self::Cover::{Reason, Scenario};
use super::{Block, Page, checkout, pages, shop};
use crate::sandbox::{Sandbox, assert_has};

/// The lines that cannot run here, by how they begin.
const NOT_RUN_HERE: [(&str, Cover); 10] = [
    ("cargo run --release -- install", Scenario("install_outlives_its_source")),
    ("claude plugin ", Scenario("packaged_plugin_never_runs_beside_an_install")),
    ("cargo xtask package", Scenario("packaged_for_npm")),
    ("npm install --global", Scenario("packaged_for_npm")),
    ("wont install --semantic", Scenario("by_meaning_the_agent_finds_a_past_session")),
    ("wont run ", Scenario("run_works_in_a_worktree")),
    ("cargo test --locked", Reason("it is what runs this test")),
    ("cargo xtask bench", Reason("it times a release build, for minutes")),
    ("cargo xtask stress", Reason("`.ci/run` runs its short form")),
    ("hook payload ─┐", Reason("it is a diagram")),
];

enum Cover {
    /// The start of the name of a scenario in which the real client does it.
    Scenario(&'static str),
    Reason(#[expect(dead_code, reason = "it is for the reader")] &'static str),
}

#[test]
fn every_example_does_what_its_page_shows() {
    let has_examples = |page: &Page| page.name() != "commands.md" && page.blocks().count() > 0;
    thread::scope(|scope| {
        for page in pages().into_iter().filter(has_examples) {
            let named = thread::Builder::new().name(page.name().to_owned());
            named.spawn_scoped(scope, move || play(&page)).unwrap();
        }
    });
}

#[test]
fn what_cannot_run_here_has_its_scenario() {
    let scenarios = scenarios();
    for (_, cover) in NOT_RUN_HERE {
        if let Scenario(name) = cover {
            assert!(scenarios.contains(&format!("fn {name}")), "no scenario is named {name}");
        }
    }
}

fn play(page: &Page) {
    let mut sandbox = shop::open();
    let (mut played, mut copied) = (String::new(), 0);
    for Block { language, code, place } in page.blocks() {
        match language.as_str() {
            "sh" => sandbox.run_script(code),
            "console" => {
                played += &(page.text[copied..place.start].to_owned() + &sandbox.transcribe(code));
                copied = place.end;
            }
            "crontab" => code.lines().for_each(|line| sandbox.run_cron_line(line)),
            "markdown" => sandbox.prove_note(code),
            "toml" => sandbox.load_config(code),
            "json" => sandbox.start_server(code),
            "sql" => code.lines().for_each(|line| sandbox.judge_statement(line)),
            "rust" => assert!(scenarios().contains(code), "this is no scenario:\n{code}"),
            _ => assert!(!runs_here(code), "nothing tests this block; make it `console`:\n{code}"),
        }
    }
    page.assert_reads(played + &page.text[copied..]);
}

impl Sandbox {
    /// Every line must succeed. Of one that cannot run here, Wont must at least take the arguments.
    fn run_script(&self, script: &str) {
        let line = |line: &str| match shlex::split(line) {
            _ if runs_here(line) => line.to_owned(),
            Some(words) if words[0] == "wont" => {
                shlex::try_join(words.iter().map(String::as_str)).unwrap() + " --help"
            }
            _ => String::new(),
        };
        let (succeeded, output) =
            self.bash(&script.lines().map(line).collect::<Vec<_>>().join("\n"));
        assert!(succeeded, "{script}failed:\n{output}");
    }

    /// The block's commands, each with what it really prints.
    fn transcribe(&self, block: &str) -> String {
        let commands = block.lines().filter_map(|line| line.strip_prefix("$ "));
        commands.map(|command| format!("$ {command}\n{}", self.bash(command).1)).collect()
    }

    fn run_cron_line(&self, line: &str) {
        if !line.starts_with("PATH=") {
            let command: Vec<&str> = line.split_whitespace().skip(5).collect();
            self.run_script(&command.join(" ").replace(" && ", "\n"));
        }
    }

    fn load_config(&self, text: &str) {
        let file = self.home.join(".config/wont/config.toml");
        self.put(&file, text);
        assert_eq!(String::from_utf8_lossy(&self.run(&["list"], b"").stderr), "", "{text}");
        fs::remove_file(file).unwrap();
        if text.starts_with("# The defaults") {
            let (shown, real) = (Config::parse(text).unwrap(), Config::default());
            assert_eq!((shown.learning, shown.health), (real.learning, real.health));
        }
    }

    /// Greets the server that an MCP client's settings name.
    fn start_server(&self, settings: &str) {
        let settings = settings.replace("${workspaceFolder}", self.project.to_str().unwrap());
        let server = &serde_json::from_str::<Value>(&settings).unwrap()["mcpServers"]["wont"];
        assert_eq!(server["command"], "wont");
        let args = server["args"].as_array().unwrap().iter().filter_map(Value::as_str);
        let greeting = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {
            "protocolVersion": "2025-06-18", "capabilities": {},
            "clientInfo": {"name": "editor", "version": "1"},
        }});
        let output = self.run(&args.collect::<Vec<_>>(), format!("{greeting}\n").as_bytes());
        assert_has(&String::from_utf8_lossy(&output.stdout), "serverInfo");
    }

    /// The line's comment begins with the verdict.
    fn judge_statement(&self, line: &str) {
        let (statement, verdict) = line.split_once("-- ").unwrap();
        let migration = format!("CREATE TABLE jobs (id int, due timestamptz);\n{statement}");
        let answer = self.write("migrations/002_jobs.sql", &migration);
        assert_eq!(answer.decision == "deny", verdict.starts_with("refused"), "{line}");
    }

    /// Whether it succeeded, and all that it printed. Its input is what a status line gets.
    fn bash(&self, script: &str) -> (bool, String) {
        let mut input = tempfile::tempfile().unwrap();
        write!(input, "{}", json!({"session_id": shop::TODAY, "cwd": self.project})).unwrap();
        input.rewind().unwrap();
        let mut bash = self.command("bash");
        bash.args(["-e", "-o", "pipefail", "-c", &format!("exec 2>&1\n{script}")]);
        let output = bash.stdin(input).output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        (output.status.success(), printed.replace(self.home.to_str().unwrap(), "/home/dev"))
    }
}

fn runs_here(line: &str) -> bool {
    !NOT_RUN_HERE.iter().any(|(start, _)| line.starts_with(start))
}

/// The source of all scenarios.
fn scenarios() -> String {
    let files = fs::read_dir(checkout().join("xtask/src/e2e/scenarios")).unwrap();
    files.filter_map(|file| fs::read_to_string(file.ok()?.path()).ok()).collect()
}
