//! Wont as people get it: from the repository's marketplace, and from npm.

use std::fs;

use super::prelude::*;
use crate::e2e::git_server::serving;
use crate::sandbox::succeed;
use crate::{package, record, toolchain};

scenarios![
    packaged_plugin_offers_its_binary_once_and_then_finds_it,
    packaged_plugin_never_runs_beside_an_install,
    packaged_for_npm_the_hooks_start_no_node,
    the_readmes_recording_is_what_the_demo_prints,
];

fn plugin(sandbox: &Sandbox, args: &[&str]) -> Result<String> {
    succeed(sandbox.command("claude").arg("plugin").args(args), "")
}

/// Installs the plugin from a git URL, whose repository holds the marketplace's part of the checkout.
fn install_from_git(sandbox: &Sandbox) -> Result<()> {
    let repository = sandbox.home.join("upstream");
    fs::create_dir_all(repository.join("crates/wont"))?;
    for part in [".claude-plugin", "crates/wont/plugin", "crates/wont/Cargo.toml"] {
        let (from, to) = (toolchain::checkout().join(part), repository.join(part));
        succeed(sandbox.command("cp").arg("-R").args([from, to]), "")?;
    }
    for args in ["init", "add --all", "commit --message Release"] {
        succeed(sandbox.command("git").args(args.split(' ')).current_dir(&repository), "")?;
    }
    succeed(
        sandbox.command("claude").args(["plugin", "validate", "--strict"]).arg(&repository),
        "",
    )?;
    serving(sandbox, &repository, |url| {
        plugin(sandbox, &["marketplace", "add", url])?;
        plugin(sandbox, &["install", "wont@wont"]).map(drop)
    })
}

/// The agent is briefed once, is refused with the reason, and has `wont` in its shell.
fn does_the_main_job(sandbox: &Sandbox) -> Result<()> {
    let turns = [bash("touch made"), bash("wont list"), say("I see.")];
    let played = sandbox.session().prompt("Go", turns).play()?;
    let briefings = played.main[0].whole.0.matches("whole cents").count();
    ensure!(briefings == 1, "briefed {briefings} times");
    played.main[0].body.has("mcp__plugin_wont_wont__remember")?;
    played.main[1].news.has("Use the generator.")?;
    played.main[2].news.has("whole cents")?;
    ensure!(sandbox.read("made").is_none());
    Ok(())
}

fn save_notes(sandbox: &Sandbox) -> Result<()> {
    sandbox.note("kind: correction", "Totals are whole cents.")?;
    sandbox.note("when: run touch\naction: deny", "Use the generator.")
}

fn packaged_plugin_offers_its_binary_once_and_then_finds_it(sandbox: &mut Sandbox) -> Result<()> {
    install_from_git(sandbox)?;
    let crate_folder = sandbox.home.join(".claude/plugins/marketplaces/wont/crates/wont");
    ensure!(crate_folder.join("Cargo.toml").exists());
    let offer = format!("cargo install --locked --path '{}'", crate_folder.display());
    let greet = || sandbox.session().prompt("Hello", [bash("true"), say("Hello.")]).play();
    let first = greet()?;
    first.notices.has(&offer)?;
    first.main[0].whole.has(&offer)?;
    greet()?.notices.lacks("install")?;

    fs::create_dir_all(sandbox.home.join(".cargo/bin"))?;
    fs::copy(&sandbox.binary, sandbox.home.join(".cargo/bin/wont"))?;
    save_notes(sandbox)?;
    does_the_main_job(sandbox)?;
    let started_by_hooks = fs::read_link(sandbox.home.join(".claude/plugins/data/wont-wont/wont"))?;
    ensure!(started_by_hooks.ends_with(".cargo/bin/wont"), "{started_by_hooks:?}");
    sandbox.wont(&["doctor"]).map(drop)
}

fn packaged_plugin_never_runs_beside_an_install(sandbox: &mut Sandbox) -> Result<()> {
    save_notes(sandbox)?;
    install_from_git(sandbox)?;
    sandbox.wont(&["install"])?;
    does_the_main_job(sandbox)?;
    Text(sandbox.wont(&["doctor"])?).lacks("from the repository")?;

    // The checkout as a marketplace takes the place back, and finds the installed copy.
    let checkout = toolchain::checkout().canonicalize()?;
    plugin(sandbox, &["marketplace", "add", &checkout.to_string_lossy()])?;
    plugin(sandbox, &["install", "wont@wont"])?;
    does_the_main_job(sandbox)?;
    Text(sandbox.wont(&["doctor"])?).has("from the repository")?;
    sandbox.wont(&["uninstall"])?;
    Text(plugin(sandbox, &["list"])?).lacks("wont@wont").map(drop)
}

fn packaged_for_npm_the_hooks_start_no_node(sandbox: &mut Sandbox) -> Result<()> {
    let out = sandbox.home.join("tarballs");
    let tarballs = package::pack(&sandbox.binary, &out, || sandbox.command("npm"))?;
    let mut npm = sandbox.command("npm");
    npm.args(["install", "--global", "--offline", "--prefix"]).arg(&sandbox.home).args(tarballs);
    succeed(&mut npm, "")?;
    save_notes(sandbox)?;
    let without_node = |sandbox: &Sandbox| {
        sandbox.stand_in("node", r#"echo "$@" >> ~/node.log; exit 1"#)?;
        let played = sandbox.session().prompt("Go", [bash("touch made"), say("I see.")]).play()?;
        played.main[1].news.has("Use the generator.")?;
        ensure!(sandbox.read(sandbox.home.join("node.log")).is_none(), "Node was started");
        anyhow::Ok(fs::remove_file(sandbox.home.join("bin/node"))?)
    };

    install_from_git(sandbox)?;
    without_node(sandbox)?;
    succeed(sandbox.command(sandbox.home.join("bin/wont")).arg("install"), "")?;
    without_node(sandbox)?;
    does_the_main_job(sandbox)
}

fn the_readmes_recording_is_what_the_demo_prints(sandbox: &mut Sandbox) -> Result<()> {
    let shown = fs::read_to_string(toolchain::checkout().join("docs/demo.svg"))?;
    ensure!(shown == record::recording(sandbox)?, "it is out of date: run `cargo xtask record`");
    Ok(())
}
