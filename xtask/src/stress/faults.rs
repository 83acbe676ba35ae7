//! Breaks one thing in the middle of a session. The agent must work on, the user be told once,
//! nothing leak, and all be well again once the cause is gone.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use walkdir::WalkDir;

use super::user::User;
use super::{Options, Trial};
use crate::sandbox::{finish, succeed};

pub const TRIALS: &[Trial] = &[
    Trial { name: "full disk", play: full_disk },
    Trial { name: "read-only home", play: |user, options| read_only(user, options, "") },
    Trial { name: "read-only cache", play: |user, options| read_only(user, options, "wont/cache") },
    Trial { name: "locked database", play: locked_database },
    Trial { name: "corrupt database", play: corrupt_database },
    Trial { name: "corrupt git repository", play: corrupt_repository },
    Trial { name: "no git", play: no_git },
    Trial { name: "clock jumps", play: clock_jumps },
    Trial { name: "links out of .wont", play: links },
];

const NO_MOUNTS: &str = "skipped, since `unshare --mount` does not work here";
const SESSION: &str = "troubled";

/// A session, and what Wont has acknowledged in it and before it.
struct Day {
    notes: Vec<String>,
    events: Vec<String>,
    answers: Vec<Value>,
}

/// Unmounted when it is dropped.
pub struct Mount(PathBuf);

fn full_disk(user: &mut User, options: &Options) -> Result<String> {
    if !options.inside {
        return Ok(NO_MOUNTS.into());
    }
    fs::create_dir(&user.store)?;
    let _disk = Mount::new(user, &["-t", "tmpfs", "-o", "size=16m", "tmpfs"], &user.store)?;
    let mut day = Day::begin(user)?;
    let filler = user.store.join("filler");
    let _ = io::copy(&mut io::repeat(1), &mut File::create(&filler)?);
    // What is left of a ledger's last block still takes a few lines.
    day.hook(user, "UserPromptSubmit", json!({"prompt": "Go on. ".repeat(10_000)}))?;
    day.work_on(user)?;
    ensure_refused(user, "No space left")?;
    user.wont(&["backup", "../backup.tar.gz"])?;
    fs::remove_file(filler)?;
    day.end(user, "No space left")
}

fn read_only(user: &mut User, options: &Options, part: &str) -> Result<String> {
    if !options.inside {
        return Ok(NO_MOUNTS.into());
    }
    let mut day = Day::begin(user)?;
    let folder = user.home.join(part);
    let mount = Mount::new(user, &["--bind", "-o", "ro", &folder.to_string_lossy()], &folder)?;
    let events = day.work_on(user)?;
    if part.is_empty() {
        ensure_refused(user, "Read-only")?;
        user.wont(&["backup", "../../backup.tar.gz"])?;
    } else {
        day.notes.push(user.remember()?);
        day.events.extend(events);
        day.ensure_found(user)?;
    }
    drop(mount);
    day.end(user, "Read-only")
}

fn locked_database(user: &mut User, _: &Options) -> Result<String> {
    let mut day = Day::begin(user)?;
    let holder = rusqlite::Connection::open(user.store.join("state.db"))?;
    holder.execute_batch("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")?;
    day.work_and_keep(user)?;
    drop(holder);
    day.end(user, "locked")
}

fn corrupt_database(user: &mut User, _: &Options) -> Result<String> {
    let mut day = Day::begin(user)?;
    File::options().write(true).open(user.store.join("state.db"))?.write_all(&[0xa5; 4096])?;
    day.work_and_keep(user)?;
    day.end(user, "database damaged")
}

/// A power cut leaves the latest objects empty. The home folder is a repository too, as it is for
/// many, and git would fall back on that.
fn corrupt_repository(user: &mut User, _: &Options) -> Result<String> {
    user.git(&["init", ".."])?;
    let mut day = Day::begin(user)?;
    let repository = user.store.join("memory/.git");
    let objects = || WalkDir::new(repository.join("objects")).min_depth(2).into_iter().flatten();
    let sound: Vec<_> = objects().map(walkdir::DirEntry::into_path).collect();
    day.notes.push(user.remember()?);
    let latest: Vec<_> = objects().map(walkdir::DirEntry::into_path).collect();
    for file in latest.into_iter().filter(|it| !sound.contains(it)).chain([repository.join("HEAD")])
    {
        fs::remove_file(&file)?;
        File::create(file)?;
    }
    day.work_and_keep(user)?;
    ensure!(
        user.git(&["-C", "..", "ls-files"])?.is_empty(),
        "notes went into the home's repository"
    );
    let log = user.git(&["-C", "../wont/memory", "log"])?;
    ensure!(log.contains(&day.notes[0]), "the commits before the damage are lost:\n{log}");
    day.end(user, "repository")
}

fn no_git(user: &mut User, _: &Options) -> Result<String> {
    let mut day = Day::begin(user)?;
    let path = succeed(user.command("printenv").arg("PATH"), "")?;
    user.sandbox.set("PATH", "/nowhere");
    let (events, word) = (day.work_on(user)?, user.word());
    user.wont(&["remember", &user.sentence(&word)])?;
    day.events.extend(events);
    day.notes.push(word);
    user.sandbox.set("PATH", path.trim_end());
    day.end(user, "git")
}

/// Two years ahead, then two behind, then right again. Files carry the time at which they were written.
fn clock_jumps(user: &mut User, _: &Options) -> Result<String> {
    let mut day = Day::begin(user)?;
    for years in [2, -2] {
        let now = Timestamp::now() + SignedDuration::from_hours(years * 365 * 24);
        user.sandbox.set("WONT_NOW", now.to_string());
        day.work_and_keep(user)?;
        for file in WalkDir::new(user.store.join("sessions")) {
            File::open(file?.path())?.set_modified(now.try_into()?)?;
        }
    }
    user.sandbox.set("WONT_NOW", "");
    day.end(user, "clock")
}

fn links(user: &mut User, _: &Options) -> Result<String> {
    let (mut day, secret) = (Day::begin(user)?, user.word());
    let note = format!("---\nwhen: start\n---\n{}\n", user.sentence(&secret));
    let private = ["../private/notes/leak.md", "../private/config.toml", ".env"];
    private.iter().try_for_each(|path| user.write(path, &note))?;
    let cases = [
        (".wont/notes/leak.md", private[0]),
        (".wont/notes/leak.md", ".env"),
        (".wont/notes/topic", "../private/notes"),
        (".wont/notes", "../private/notes"),
        (".wont/config.toml", private[1]),
        (".wont/config.toml", ".env"),
        (".wont", "../private"),
    ];
    for (place, target) in cases {
        let (link, session) = (user.project.join(place), user.word());
        fs::create_dir_all(link.parent().unwrap_or(&link))?;
        symlink(user.project.join(target), &link)?;
        let answers = [
            user.hook(&session, "SessionStart", json!({"source": "startup"}))?,
            user.hook(&session, "UserPromptSubmit", json!({"prompt": "What leak is there?"}))?,
        ];
        let told = notices(&answers, "link");
        ensure!(told.len() == 1, "of {place}, the user is told {told:?}");
        let mut seen = Value::from(answers.to_vec()).to_string();
        for command in [
            "remember --shared --id leak Overwritten.",
            "remember --shared --topic topic --id leak Overwritten.",
            "edit leak --text Overwritten.",
            "show leak",
            "doctor",
            "export",
            "forget leak",
            "forget --purge leak",
        ] {
            let output = finish(user.program().args(command.split(' ')), "")?;
            seen += &String::from_utf8_lossy(&[output.stdout, output.stderr].concat());
            user.ensure_no_trace(&secret)?;
        }
        seen += &user.read("AGENTS.md").unwrap_or_default();
        ensure!(!seen.contains(&secret), "{target} leaks through {place}");
        let is_intact = private.iter().all(|path| user.read(path).as_ref() == Some(&note));
        let files = WalkDir::new(user.home.join("private")).into_iter().count();
        ensure!(is_intact && files == 4, "{target} was written to through {place}");
        user.wait_for_jobs()?;
        fs::remove_dir_all(user.project.join(".wont"))?;
    }
    user.write(".wont/notes/kept.md", "Kept.")?;
    symlink("/", user.project.join(".wont/notes/all"))?;
    let events = day.work_on(user)?;
    day.events.extend(events);
    fs::remove_dir_all(user.project.join(".wont"))?;
    day.end(user, "link")
}

/// A note that cannot be kept is not acknowledged, and the error names the cause.
fn ensure_refused(user: &User, cause: &str) -> Result<()> {
    let output = finish(user.program().args(["remember", &user.sentence("lost")]), "")?;
    let error = String::from_utf8_lossy(&output.stderr);
    ensure!(!output.status.success() && error.contains(cause), "`remember` says: {error}");
    Ok(())
}

/// The lines for the user that hold a text.
fn notices<'a>(answers: &'a [Value], text: &str) -> Vec<&'a str> {
    let all = answers.iter().filter_map(|answer| answer["systemMessage"].as_str());
    all.flat_map(str::lines).filter(|line| line.contains(text)).collect()
}

impl Day {
    fn begin(user: &mut User) -> Result<Self> {
        user.sandbox.set("WONT_BACKGROUND", "on");
        user.forbid_npm()?;
        let (notes, events) = (vec![user.remember()?], user.transcript("past", 3)?);
        let mut day = Self { notes, events, answers: Vec::new() };
        day.hook(user, "SessionStart", json!({"source": "startup"}))?;
        user.wait_for_jobs()?;
        Ok(day)
    }

    /// Two turns with a background job between them. Returns the words of their events.
    fn work_on(&mut self, user: &User) -> Result<Vec<String>> {
        let mut events = self.turn(user)?;
        user.hook("another", "SessionEnd", json!({}))?;
        user.wait_for_jobs()?;
        events.extend(self.turn(user)?);
        self.ensure_found(user)?;
        Ok(events)
    }

    /// For a fault that must cost no event and no note.
    fn work_and_keep(&mut self, user: &User) -> Result<()> {
        let events = self.work_on(user)?;
        self.events.extend(events);
        self.notes.push(user.remember()?);
        Ok(())
    }

    fn end(mut self, user: &User, cause: &str) -> Result<String> {
        self.work_and_keep(user)?;
        let told = notices(&self.answers, cause);
        ensure!(told.len() == 1, "the user is told {told:?} in {:#?}", notices(&self.answers, ""));
        let next = [user.hook("next", "SessionStart", json!({"source": "startup"}))?];
        ensure!(notices(&next, cause).is_empty(), "it is told again: {next:?}");
        user.wait_for_jobs()?;
        user.ensure_notes(&self.notes)?;
        user.ensure_events(&self.events)?;
        user.wont(&["undo"])?;
        user.ensure_sound()?;
        Ok("rules held, recall worked, told once, recovered".into())
    }

    fn turn(&mut self, user: &User) -> Result<Vec<String>> {
        let [asked, ran] = [user.word(), user.word()];
        self.hook(user, "UserPromptSubmit", json!({"prompt": user.sentence(&asked)}))?;
        for forbidden in ["npm install", "rm -rf ~"] {
            self.answers.push(user.refusal(SESSION, forbidden)?);
        }
        let call = user.call(&format!("echo {ran}"));
        self.hook(user, "PreToolUse", call.clone())?;
        let decision =
            &self.answers[self.answers.len() - 1]["hookSpecificOutput"]["permissionDecision"];
        ensure!(decision.is_null(), "a harmless command gets {decision}");
        self.hook(user, "PostToolUse", call)?;
        Ok(vec![asked, ran])
    }

    fn hook(&mut self, user: &User, event: &str, fields: Value) -> Result<()> {
        self.answers.push(user.hook(SESSION, event, fields)?);
        Ok(())
    }

    fn ensure_found(&self, user: &User) -> Result<()> {
        let latest = self.notes.last().into_iter().chain(self.events.last());
        latest.into_iter().try_for_each(|word| user.ensure_found(word))
    }
}

impl Mount {
    pub fn new(user: &User, what: &[&str], folder: &Path) -> Result<Self> {
        succeed(user.command("mount").args(what).arg(folder), "")?;
        Ok(Self(folder.to_owned()))
    }
}

impl Drop for Mount {
    fn drop(&mut self) {
        // At the latest it ends with the namespace.
        let _ = std::process::Command::new("umount").arg("--lazy").arg(&self.0).status();
    }
}
