//! Many hooks at once, beside the commands that write the most.

use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;

use super::Options;
use super::user::User;

const AGENTS: usize = 64;
const SLOWEST_HOOK: Duration = Duration::from_secs(1);
const CHORES: [&[&str]; 3] = [&["ingest"], &["maintain"], &["backup", "../backup.tar.gz"]];

#[derive(Default)]
struct Work {
    events: Vec<String>,
    notes: Vec<String>,
    hooks: Vec<(Duration, &'static str)>,
}

pub fn play(user: &mut User, options: &Options) -> Result<String> {
    let (turns, past_sessions, notes) = if options.short { (1, 2, 10) } else { (20, 100, 1000) };
    user.sandbox.set("WONT_BACKGROUND", "on");
    user.forbid_npm()?;
    let mut all = Work::default();
    for _ in 0..past_sessions {
        all.events.extend(user.transcript(&user.word(), 100)?);
    }
    for _ in 0..notes {
        let word = user.word();
        user.write(format!(".wont/notes/{word}.md"), &user.sentence(&word))?;
    }
    let (user, start, is_over) = (&*user, &Barrier::new(AGENTS), &AtomicBool::new(false));
    let parts: Vec<Result<Work>> = thread::scope(|scope| {
        let repeat = |chore: Option<&'static [&str]>| {
            scope.spawn(move || {
                let mut work = Work::default();
                while !is_over.load(Ordering::Relaxed) {
                    match chore {
                        Some(args) => drop(user.cleanly(user.program().args(args), "")?),
                        None => work.notes.push(user.remember()?),
                    }
                }
                Ok(work)
            })
        };
        let chores: Vec<_> = CHORES.map(Some).into_iter().chain([None; 2]).map(repeat).collect();
        let agent = |number: usize| {
            // Half of them share one ledger, as parallel calls and subagents do.
            let session = if number < AGENTS / 2 { "shared".to_owned() } else { user.word() };
            scope.spawn(move || {
                start.wait();
                converse(user, &session, turns)
            })
        };
        let join = |thread: thread::ScopedJoinHandle<_>| thread.join().expect("a thread panicked");
        let agents: Vec<_> = (0..AGENTS).map(agent).collect();
        let done: Vec<_> = agents.into_iter().map(join).collect();
        is_over.store(true, Ordering::Relaxed);
        done.into_iter().chain(chores.into_iter().map(join)).collect()
    });
    for part in parts {
        let part = part?;
        all.events.extend(part.events);
        all.notes.extend(part.notes);
        all.hooks.extend(part.hooks);
    }
    user.wait_for_jobs()?;
    user.ensure_events(&all.events)?;
    user.ensure_notes(&all.notes)?;
    let counted = &user.wont_json(&["status", "--session", "shared"])?["tool_calls"];
    ensure!(*counted == AGENTS / 2 * turns, "the shared session counts {counted} calls");
    user.ensure_sound()?;

    all.hooks.sort();
    let ((median, _), (slowest, event)) =
        (all.hooks[all.hooks.len() / 2], all.hooks[all.hooks.len() - 1]);
    let result = format!(
        "{} hooks, {AGENTS} at a time: all {} events and {} notes kept; median {median:.0?}, \
         slowest {slowest:.2?} ({event})",
        all.hooks.len(),
        all.events.len(),
        all.notes.len(),
    );
    ensure!(options.short || slowest <= SLOWEST_HOOK, "a hook was too slow. {result}");
    Ok(result)
}

fn converse(user: &User, session: &str, turns: usize) -> Result<Work> {
    let (mut hooks, mut events) = (Vec::new(), Vec::new());
    let mut hook = |event: &'static str, fields| {
        let start = Instant::now();
        let answer = user.hook(session, event, fields);
        hooks.push((start.elapsed(), event));
        answer
    };
    hook("SessionStart", json!({"source": "startup"}))?;
    for _ in 0..turns {
        let [asked, ran, replied] = [user.word(), user.word(), user.word()];
        hook("UserPromptSubmit", json!({"prompt": user.sentence(&asked)}))?;
        let answer = hook("PreToolUse", user.call("npm install"))?;
        ensure!(answer["hookSpecificOutput"]["permissionDecision"] == "deny", "npm went through");
        hook("PostToolUse", user.call(&format!("echo {ran}")))?;
        hook("Stop", json!({"last_assistant_message": user.sentence(&replied)}))?;
        events.extend([asked, ran, replied]);
    }
    hook("SessionEnd", json!({}))?;
    Ok(Work { events, hooks, notes: Vec::new() })
}
