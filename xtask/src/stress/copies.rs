//! Changes unsaved files at random while their copying is killed and the disk fills. Every state that Wont
//! acknowledged must come back, and so must every other that it lists.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use jiff::Timestamp;
use serde_json::json;

use super::Options;
use super::faults::Mount;
use super::user::User;

const NAMES: [&str; 6] =
    ["plan.md", "README.md", "data/a.csv", "data/b.csv", "src/deep/new.ts", "two words"];
const FIRST_SECOND: i64 = 1_800_000_000;

/// Each file's bytes and mode.
type Tree = BTreeMap<&'static str, (Vec<u8>, u32)>;

pub fn play(user: &mut User, options: &Options) -> Result<String> {
    let steps = if options.short { 40 } else { 600 };
    fs::create_dir(&user.store)?;
    let mount = || Mount::new(user, &["-t", "tmpfs", "-o", "size=64m", "tmpfs"], &user.store);
    let disk = options.inside.then(mount).transpose()?;
    user.write(".gitignore", "data/\n")?;
    user.commit("Ignore the data")?;
    user.write("README.md", "# Shop, unsaved\n")?;

    let (mut random, filler) = (user.random(), user.store.join("filler"));
    let (mut trees, mut promised) = (Vec::new(), BTreeSet::new());
    let (mut span, mut kills, mut full) = (Duration::from_millis(50), 0, 0);
    for step in 0..steps {
        user.sandbox.set("WONT_NOW", time_of(step)?.to_string());
        for _ in 0..random.usize(1..4) {
            change(user, &mut random)?;
        }
        trees.push(read_tree(user)?);
        match random.u8(..4) {
            0 => kills += usize::from(copy(user, Some(span.mul_f64(random.f64())))?),
            1 if disk.is_some() => {
                let mut file = File::create(&filler)?;
                let _ = io::copy(&mut io::repeat(1), &mut file);
                // With a little room left, the disk fills in the middle of a copy.
                file.set_len(file.metadata()?.len().saturating_sub(random.u64(..60_000)))?;
                copy(user, None)?;
                // A process that another trial is starting may hold the file open, and so keep its room taken.
                file.set_len(0)?;
                fs::remove_file(&filler)?;
                full += 1;
            }
            _ => {
                let start = Instant::now();
                copy(user, None)?;
                span = start.elapsed();
                let is_new = |name: &&str| {
                    !promised.iter().any(|(own, at): &(&str, usize)| {
                        own == name && trees[*at][name] == trees[step][name]
                    })
                };
                let new: Vec<_> = trees[step].keys().copied().filter(is_new).collect();
                promised.extend(new.into_iter().map(|name| (name, step)));
            }
        }
    }

    user.sandbox.set("WONT_NOW", time_of(steps)?.to_string());
    let acknowledged = promised.len();
    for row in
        user.wont_json(&["rescue", "--list", "."])?["versions"].as_array().context("no versions")?
    {
        let at: Timestamp = row["at"].as_str().context("no time")?.parse()?;
        let step = usize::try_from((at.as_second() - FIRST_SECOND) / 60)?;
        if let Some(name) = NAMES
            .into_iter()
            .find(|name| row["path"] == *name && row["size"].is_u64() && step < steps)
        {
            promised.insert((name, step));
        }
    }
    for (name, step) in &promised {
        user.wont(&["rescue", name, "--at", &time_of(*step)?.to_string()])?;
        ensure!(
            read_tree(user)?.get(name) == trees[*step].get(name),
            "{name} of step {step} is not back"
        );
    }
    Ok(format!(
        "{steps} steps, {kills} kills and {full} full disks: all {acknowledged} acknowledged states came back, and {} more that were listed",
        promised.len() - acknowledged
    ))
}

fn time_of(step: usize) -> Result<Timestamp> {
    Ok(Timestamp::from_second(FIRST_SECOND + 60 * i64::try_from(step)?)?)
}

fn change(user: &User, random: &mut Rng) -> Result<()> {
    let [file, other] = [(); 2].map(|()| user.project.join(NAMES[random.usize(..NAMES.len())]));
    for path in [&file, &other] {
        fs::create_dir_all(path.parent().context("no folder")?)?;
    }
    match random.u8(..8) {
        0 if file.exists() => fs::remove_file(file)?,
        1 if file.exists() => fs::rename(file, other)?,
        2 if file.exists() => fs::set_permissions(
            file,
            Permissions::from_mode([0o600, 0o644, 0o755][random.usize(..3)]),
        )?,
        3 => fs::write(file, "")?,
        4 => File::options()
            .create(true)
            .append(true)
            .open(file)?
            .write_all(user.word().as_bytes())?,
        _ => {
            let length = random.usize(..40_000);
            fs::write(
                file,
                std::iter::repeat_with(|| random.u8(..)).take(length).collect::<Vec<_>>(),
            )?;
        }
    }
    Ok(())
}

fn read_tree(user: &User) -> Result<Tree> {
    let mut tree = Tree::new();
    for name in NAMES {
        let file = user.project.join(name);
        if let Ok(metadata) = file.metadata() {
            tree.insert(name, (fs::read(file)?, metadata.permissions().mode()));
        }
    }
    Ok(tree)
}

/// Runs the hook that copies at a prompt. Returns whether a kill after `lifetime` came in time.
fn copy(user: &User, lifetime: Option<Duration>) -> Result<bool> {
    let mut hook = user.program();
    hook.args(["hook", "--afterwards"]).env_remove("WONT_BACKGROUND");
    let mut child = hook.stdin(Stdio::piped()).stdout(Stdio::null()).spawn()?;
    let payload = user.payload("busy", "UserPromptSubmit", json!({"prompt": "Go on"}));
    child.stdin.take().context("no input pipe")?.write_all(payload.as_bytes())?;
    if let Some(lifetime) = lifetime {
        std::thread::sleep(lifetime);
        child.kill()?;
    }
    let status = child.wait()?;
    ensure!(status.success() || lifetime.is_some(), "the hook ended with {status}");
    Ok(status.signal().is_some())
}
