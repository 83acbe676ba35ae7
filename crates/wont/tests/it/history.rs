//! Ingest, the database and the background job.

use std::fs;
use std::time::Duration;

use serde_json::json;

use crate::sandbox::{Sandbox, assert_has};
use crate::transcript::Transcript;

fn timeouts(sandbox: &Sandbox) -> Transcript {
    Transcript::new(sandbox, "timeouts", "2026-03-02")
        .user("Why does the pipeline time out?")
        .agent("The pool is too small.")
}

#[test]
fn ingest_reads_only_what_is_new_and_outlives_the_transcript() {
    let sandbox = Sandbox::new();
    let first = timeouts(&sandbox);
    first.save(&sandbox);
    assert_has(&sandbox.wont(&["ingest"]), "Added 2 events from 1 session.");
    assert_eq!(sandbox.json(&["ingest"])["transcripts"], 0);

    let path = first.user("Raise it to forty.").save(&sandbox);
    sandbox.put(&path, fs::read_to_string(&path).unwrap() + "not json\n{\"type\":");
    assert_has(&sandbox.wont(&["ingest"]), "Added 1 event from 1 session. Skipped 1 bad line.");

    fs::remove_file(path).unwrap();
    fs::remove_dir_all(sandbox.home.join(".cache")).unwrap();
    assert_eq!(sandbox.found(&["forty"]), ["timeouts"]);
    assert_has(&sandbox.error(&["ingest", "nowhere"]), "cannot read nowhere");
}

#[test]
fn a_fork_and_a_live_session_are_stored_once() {
    let mut sandbox = Sandbox::new();
    sandbox.start("timeouts");
    sandbox.prompt("Why does the pipeline time out?");
    assert_eq!(sandbox.found(&["pipeline"]), ["timeouts"]);
    let mut fork = timeouts(&sandbox);
    fork.save(&sandbox);
    sandbox.wont(&["ingest"]);
    fork.session = "forked".into();
    fork.user("Try batching instead.").save(&sandbox);
    assert_eq!(
        [sandbox.found(&["pipeline"]), sandbox.found(&["batching"])],
        [["timeouts"], ["forked"]]
    );
    assert_eq!(sandbox.wont(&["show", "timeouts"]).matches("pipeline").count(), 1);
}

#[test]
fn sessions_are_filed_by_where_they_ran_unless_a_project_is_given() {
    let sandbox = Sandbox::new();
    let mut elsewhere = timeouts(&sandbox);
    elsewhere.cwd = "/long/gone".into();
    let path = elsewhere.save(&sandbox);
    assert!(sandbox.found(&["pipeline"]).is_empty());
    assert_has(&sandbox.wont(&["recall", "pipeline", "--all-projects"]), "in gone-");
    sandbox.wont(&["ingest", path.to_str().unwrap(), "--project", "."]);
    assert_eq!(sandbox.found(&["pipeline", "--all-projects"]), ["timeouts"]);
    assert_eq!(sandbox.found(&["pipeline"]), ["timeouts"]);
}

#[test]
fn an_excluded_folder_stays_out_even_while_the_config_is_broken() {
    let sandbox = Sandbox::new();
    let config = sandbox.home.join(".config/wont/config.toml");
    sandbox.put(&config, "exclude = ['~/sh*']");
    timeouts(&sandbox).save(&sandbox);
    sandbox.ran("make", true, "the pool is drained");
    assert!(sandbox.found(&["pool"]).is_empty());
    sandbox.put(&config, "exclude = ['~/shop'");
    assert_has(&sandbox.error(&["ingest"]), "may exclude folders");
    assert!(sandbox.found(&["pool"]).is_empty() && sandbox.traces_of("the pool").is_empty());
    sandbox.put(&config, "exclude = ['~/sho']");
    assert_eq!(sandbox.found(&["pool"]), ["timeouts"]);
}

#[test]
fn no_secret_in_a_transcript_reaches_the_disk() {
    let sandbox = Sandbox::new();
    let secrets: Vec<String> =
        (0..5).map(|n| format!("{}{n}{}", "Zq8vK", "x7Lm2Pw9Rt4Yb6Nc3Hd5Fg1Js0AeUi")).collect();
    let key = format!(
        "-----BEGIN {0}-----\n{1}-----END {0}-----",
        "PRIVATE KEY",
        format!("{}\n", secrets[4]).repeat(900)
    );
    Transcript::new(&sandbox, "keys", "2026-03-02")
        .user(&format!("Deploy with DB_PASSWORD=\"{}\"", secrets[0]))
        .agent(&format!("Using postgres://app:{}@db/shop", secrets[1]))
        .call(
            "Bash",
            json!({"command": format!("curl -H 'Authorization: Bearer {}' api", secrets[2])}),
            &key,
        )
        .call("mcp__api__post", json!({"body": json!({"api_key": secrets[3]}).to_string()}), "")
        .save(&sandbox);
    assert_eq!(sandbox.found(&["deploy"]), ["keys"]);
    for secret in secrets {
        assert_eq!(sandbox.traces_of(&secret), [""; 0].map(std::path::PathBuf::from), "{secret}");
    }
    #[cfg(unix)]
    for file in walkdir::WalkDir::new(sandbox.data())
        .into_iter()
        .chain(walkdir::WalkDir::new(sandbox.home.join(".cache/wont")))
    {
        let metadata = file.unwrap().metadata().unwrap();
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&metadata) & 0o077, 0);
    }
}

#[test]
fn damage_inside_the_database_or_the_index_fixes_itself() {
    let sandbox = Sandbox::new();
    timeouts(&sandbox).save(&sandbox);
    let garble = |path: &std::path::Path, from: usize| {
        let mut bytes = fs::read(path).unwrap();
        let end = bytes.len() * 2 / 3;
        bytes[from..end].fill(0xa5);
        fs::write(path, bytes).unwrap();
    };
    sandbox.wont(&["ingest"]);
    garble(&sandbox.data().join("state.db"), 16384);
    assert_eq!(sandbox.found(&["pipeline"]), ["timeouts"]);
    assert!(
        fs::read_dir(sandbox.data()).unwrap().any(|it| it
            .unwrap()
            .file_name()
            .to_string_lossy()
            .contains("damaged"))
    );

    let files =
        walkdir::WalkDir::new(sandbox.home.join(".cache/wont/search")).into_iter().flatten();
    files
        .filter(|it| it.path().extension().is_some_and(|end| end == "idx"))
        .for_each(|it| garble(it.path(), 8));
    sandbox.prompt("Why does the pipeline time out when the pool is small?");
    sandbox.wont(&["ingest"]);
    assert!(sandbox.found(&["pool"]).contains(&"timeouts".to_owned()));
}

#[test]
fn the_end_of_a_session_starts_a_job_that_makes_history_known_to_the_hook() {
    let sandbox = Sandbox::new();
    timeouts(&sandbox).save(&sandbox);
    sandbox.hook("SessionEnd", &json!({}));
    let is_offered = |_| {
        std::thread::sleep(Duration::from_millis(50));
        sandbox.prompt("The pipeline pool is too small").text.contains("timeouts@")
    };
    assert!((0..600).any(is_offered));
    // The job ends by itself, and must not outlive the sandbox.
    fs::File::open(sandbox.data().join("locks/upkeep")).unwrap().lock().unwrap();
}

#[test]
fn show_counts_a_rules_firings() {
    let mut sandbox = Sandbox::new();
    sandbox.note("pnpm", "when: run npm\naction: deny", "Use pnpm.");
    for session in ["one", "two", "two"] {
        session.clone_into(&mut sandbox.session);
        sandbox.propose("npm ci");
    }
    assert_has(&sandbox.wont(&["show", "pnpm"]), "Triggered 3 times in 2 sessions");
}
