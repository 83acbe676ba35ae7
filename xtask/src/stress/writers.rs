//! Every command that writes, each with something new to write.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::user::User;

pub struct Writer {
    pub name: &'static str,
    pub prepare: fn(&User) -> Result<Job>,
}

/// One run, and what holds once it is acknowledged.
#[derive(Default)]
pub struct Job {
    pub args: Vec<String>,
    pub input: String,
    /// The words of a note that comes, and of one that goes.
    pub adds: Option<String>,
    pub removes: Option<String>,
    pub events: Vec<String>,
    pub check: Option<Check>,
    /// A purge, which is run again whatever the kill left.
    pub needs_finishing: bool,
    /// The remote's git is a child here, but no kill would reach a real one.
    pub has_a_remote: bool,
}

type Check = Box<dyn Fn(&User) -> Result<()>>;

macro_rules! writers {
    ($($prepare:ident),*) => { &[$(Writer { name: stringify!($prepare), prepare: $prepare }),*] };
}

pub const WRITERS: &[Writer] = writers![
    start_hook,
    prompt_hook,
    tool_hook,
    remember,
    remember_shared,
    remember_by_mcp,
    edit,
    forget,
    undo,
    mute,
    purge_note,
    purge_session,
    purge_project,
    ingest,
    maintain,
    background_job,
    salvage,
    backup,
    restore,
    sync,
    sync_a_purge,
    import,
    adopt,
    export,
    install,
    uninstall
];

const SETTINGS: &str = ".gemini/settings.json";
const OWN_SETTINGS: &str = "{\n  \"theme\": \"mine\"\n}\n";

impl Job {
    fn of(args: &[&str]) -> Self {
        Self { args: args.iter().map(|arg| (*arg).to_owned()).collect(), ..Self::default() }
    }

    fn hook(user: &User, event: &str, fields: Value) -> Self {
        Self { input: user.payload("live", event, fields), ..Self::of(&["hook"]) }
    }

    fn then(self, check: impl Fn(&User) -> Result<()> + 'static) -> Self {
        Self { check: Some(Box::new(check)), ..self }
    }

    fn purging(self, word: String) -> Self {
        Self { needs_finishing: true, ..self }.then(move |user| user.ensure_no_trace(&word))
    }
}

fn start_hook(user: &User) -> Result<Job> {
    Ok(Job::hook(user, "SessionStart", json!({"source": "resume"})))
}

/// After a new note, so that it has an index to write. A prompt that is sent twice is stored twice.
fn prompt_hook(user: &User) -> Result<Job> {
    let word = user.remember()?;
    let job = Job::hook(user, "UserPromptSubmit", json!({"prompt": user.sentence(&word)}));
    Ok(job.then(move |user| user.ensure_found(&word)))
}

fn tool_hook(user: &User) -> Result<Job> {
    let word = user.word();
    let job = Job::hook(user, "PostToolUse", user.call(&format!("echo {word}")));
    Ok(Job { events: vec![word], ..job })
}

fn remember(user: &User) -> Result<Job> {
    let word = user.word();
    Ok(Job { adds: Some(word.clone()), ..Job::of(&["remember", &user.sentence(&word)]) })
}

fn remember_shared(user: &User) -> Result<Job> {
    let mut job = remember(user)?;
    job.args.push("--shared".into());
    Ok(job)
}

fn remember_by_mcp(user: &User) -> Result<Job> {
    let (word, client) = (user.word(), json!({"name": "xtask", "version": "0"}));
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    let call = json!({"name": "remember", "arguments": {"text": user.sentence(&word)}});
    let messages = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call}),
    ];
    let input = messages.map(|message| format!("{message}\n")).concat();
    Ok(Job { input, adds: Some(word), ..Job::of(&["mcp"]) })
}

fn edit(user: &User) -> Result<Job> {
    let (old, new) = (user.remember()?, user.word());
    let job = Job::of(&["edit", &old, "--text", &user.sentence(&new)]);
    Ok(Job { adds: Some(new), removes: Some(old), ..job })
}

fn forget(user: &User) -> Result<Job> {
    let word = user.remember()?;
    Ok(Job { removes: Some(word.clone()), ..Job::of(&["forget", &word]) })
}

fn undo(user: &User) -> Result<Job> {
    let edit = edit(user)?;
    user.cleanly(user.program().args(edit.args), "")?;
    Ok(Job { adds: edit.removes, removes: edit.adds, ..Job::of(&["undo"]) })
}

fn mute(user: &User) -> Result<Job> {
    let word = user.word();
    let (when, text) = (format!("run {word}"), user.sentence(&word));
    user.wont(&["remember", "--id", &word, "--when", &when, "--action", "deny", &text])?;
    user.refusal("live", &word)?;
    Ok(Job::of(&["mute", &word]).then(move |user| {
        ensure!(user.hook("live", "PreToolUse", user.call(&word))?.is_null(), "it is not muted");
        Ok(())
    }))
}

fn purge_note(user: &User) -> Result<Job> {
    let (id, word) = (user.word(), user.word());
    let text = user.sentence(&word);
    user.wont(&["remember", "--id", &id, &text])?;
    quote(user, "live", &text, &word)?;
    Ok(Job { removes: Some(word.clone()), ..Job::of(&["forget", "--purge", &id]) }.purging(word))
}

fn purge_session(user: &User) -> Result<Job> {
    let (session, word) = (user.word(), user.word());
    quote(user, &session, &user.sentence(&word), &word)?;
    Ok(Job::of(&["forget", "--purge", &session]).purging(word))
}

fn purge_project(user: &User) -> Result<Job> {
    let (folder, word) = (user.home.join("side project"), user.word());
    fs::create_dir_all(&folder)?;
    let there = |args: &[&str], input: &str| {
        user.cleanly(user.program().current_dir(&folder).args(args), input)
    };
    there(&["remember", &user.sentence(&word)], "")?;
    let prompt = json!({
        "hook_event_name": "UserPromptSubmit", "session_id": user.word(), "cwd": folder,
        "prompt": user.sentence(&word),
    });
    there(&["hook"], &prompt.to_string())?;
    there(&["recall", &word], "")?;
    Ok(Job::of(&["forget", "--purge", "--project", "../side project"]).purging(word))
}

fn ingest(user: &User) -> Result<Job> {
    let events = user.transcript(&user.word(), 30)?;
    let last = events[events.len() - 1].clone();
    Ok(Job { events, ..Job::of(&["ingest"]) }.then(move |user| user.ensure_found(&last)))
}

fn maintain(user: &User) -> Result<Job> {
    Ok(Job { events: user.transcript(&user.word(), 5)?, ..Job::of(&["maintain"]) })
}

fn background_job(user: &User) -> Result<Job> {
    Ok(Job { events: user.transcript(&user.word(), 5)?, ..Job::of(&["ingest", "--background"]) })
}

/// The session's transcript is gone, so only the damaged database has it.
fn salvage(user: &User) -> Result<Job> {
    let session = user.word();
    let events = user.transcript(&session, 5)?;
    user.wont(&["ingest"])?;
    fs::remove_file(user.home.join(format!(".claude/projects/-shop/{session}.jsonl")))?;
    File::options().write(true).open(user.store.join("state.db"))?.write_all(b"Damaged")?;
    Ok(Job { events, needs_finishing: true, ..Job::of(&["ingest"]) })
}

/// What lies under that name is a whole backup, or nothing does.
fn backup(user: &User) -> Result<Job> {
    let file = "../backup.tar.gz";
    if user.project.join(file).exists() {
        ensure!(user.command("gzip").args(["--test", file]).status()?.success(), "a cut backup");
    }
    Ok(Job::of(&["backup", file]))
}

fn restore(user: &User) -> Result<Job> {
    let (machine, session, word) = (user.home.join("old machine"), user.word(), user.word());
    let events = user.transcript(&session, 5)?;
    let transcript = user.home.join(format!(".claude/projects/-shop/{session}.jsonl"));
    fs::rename(transcript, user.home.join("old.jsonl"))?;
    on(user, &machine, &["remember", &user.sentence(&word)])?;
    on(user, &machine, &["ingest", "../old.jsonl"])?;
    on(user, &machine, &["backup", "../old.tar.gz"])?;
    fs::remove_dir_all(machine)?;
    Ok(Job { adds: Some(word), events, ..Job::of(&["restore", "../old.tar.gz"]) })
}

fn sync(user: &User) -> Result<Job> {
    let (ours, theirs) = (user.remember()?, user.word());
    on_laptop(user, &["remember", &user.sentence(&theirs)])?;
    let job = syncing(user)?;
    Ok(Job { adds: Some(theirs), ..job }.then(move |user| {
        on_laptop(user, &["sync"])?;
        on_laptop(user, &["show", &ours]).map(drop)
    }))
}

fn sync_a_purge(user: &User) -> Result<Job> {
    let (id, word) = (user.word(), user.word());
    let text = user.sentence(&word);
    on_laptop(user, &["remember", "--id", &id, &text])?;
    user.cleanly(user.program().args(syncing(user)?.args), "")?;
    quote(user, "live", &text, &word)?;
    on_laptop(user, &["forget", "--purge", &id])?;
    Ok(Job { removes: Some(word.clone()), ..syncing(user)? }.purging(word))
}

fn import(user: &User) -> Result<Job> {
    let word = user.word();
    let project = user.project.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let memory = format!("---\nname: {word}\ntype: project\n---\n{}\n", user.sentence(&word));
    user.write(user.home.join(format!(".claude/projects/{project}/memory/{word}.md")), &memory)?;
    Ok(Job { adds: Some(word), ..Job::of(&["import"]) })
}

fn adopt(user: &User) -> Result<Job> {
    let (word, earlier) = (user.word(), user.read("CLAUDE.md").unwrap_or_default());
    user.write("CLAUDE.md", &format!("{earlier}- Never run `{word}`.\n"))?;
    let job = Job { adds: Some(word.clone()), ..Job::of(&["audit", "--adopt", "all"]) };
    Ok(job.then(move |user| user.refusal("live", &word).map(drop)))
}

fn export(user: &User) -> Result<Job> {
    let own = "# Our own words\n";
    match user.read("TEAM.md") {
        Some(text) => ensure!(text.starts_with(own), "the file's own text is lost"),
        None => user.write("TEAM.md", own)?,
    }
    user.cleanly(user.program().args(remember_shared(user)?.args), "")?;
    let is_current = |user: &User| user.wont(&["export", "--check", "TEAM.md"]).map(drop);
    Ok(Job::of(&["export", "TEAM.md"]).then(is_current))
}

fn install(user: &User) -> Result<Job> {
    if !user.home.join(SETTINGS).exists() {
        user.write(user.home.join(SETTINGS), OWN_SETTINGS)?;
    }
    user.wont(&["uninstall", "--agent", "gemini"])?;
    ensure_own_settings(user)?;
    Ok(Job { needs_finishing: true, ..Job::of(&["install", "--agent", "gemini"]) })
}

fn uninstall(user: &User) -> Result<Job> {
    let args = install(user)?.args;
    crate::sandbox::succeed(user.program().args(args), "")?;
    let job = Job { needs_finishing: true, ..Job::of(&["uninstall", "--agent", "gemini"]) };
    Ok(job.then(ensure_own_settings))
}

fn ensure_own_settings(user: &User) -> Result<()> {
    let settings = user.read(user.home.join(SETTINGS));
    ensure!(settings.as_deref() == Some(OWN_SETTINGS), "the settings are left as {settings:?}");
    Ok(())
}

/// Brings a text into a ledger, the database and the indexes.
fn quote(user: &User, session: &str, text: &str, word: &str) -> Result<()> {
    user.hook(session, "UserPromptSubmit", json!({"prompt": text}))?;
    user.ensure_found(word)
}

/// The laptop has sent what it has.
fn syncing(user: &User) -> Result<Job> {
    let remote = "../remote.git";
    user.git(&["init", "--bare", remote])?;
    on_laptop(user, &["sync", remote])?;
    Ok(Job { has_a_remote: true, ..Job::of(&["sync", remote]) })
}

fn on_laptop(user: &User, args: &[&str]) -> Result<String> {
    on(user, &user.home.join("laptop"), args)
}

/// Runs Wont with another store, and none of this machine's transcripts.
fn on(user: &User, machine: &Path, args: &[&str]) -> Result<String> {
    user.cleanly(user.program().env("WONT_HOME", machine).env("HOME", machine).args(args), "")
}
