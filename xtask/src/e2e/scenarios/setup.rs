//! Install, upgrade, doctor and uninstall, through the client's own plugin commands.

use std::fs;
use std::path::PathBuf;

use super::prelude::*;
use crate::sandbox::succeed;

scenarios![
    install_and_uninstall_leave_everything_else_as_it_was,
    uninstall_leaves_no_settings_where_there_were_none,
    install_outlives_its_source_and_serves_the_agents_shell,
    install_is_also_the_upgrade,
    install_leaves_unreadable_settings_and_another_wont_alone,
    setting_up_works_without_the_client,
    uninstall_spares_another_config_folder,
    doctor_sees_hooks_fire_and_names_the_fix_for_a_fault,
];

const SETTINGS: &str = "{\r\n\t\"theme\": \"dark\",\r\n\t\"permissions\": {\"allow\": [\"Bash(ls)\"]},\
    \r\n\t\"enabledPlugins\": {},\r\n\t\"env\": {\"EDITOR\": \"vi\"}\r\n}\r\n";

fn settings(sandbox: &Sandbox) -> PathBuf {
    sandbox.home.join(".claude/settings.json")
}

fn link(sandbox: &Sandbox) -> PathBuf {
    sandbox.home.join(".local/bin/wont")
}

fn plugin_folder(sandbox: &Sandbox) -> Result<PathBuf> {
    let listed = succeed(sandbox.command("claude").args(["plugin", "list", "--json"]), "")?;
    let plugins: Vec<serde_json::Value> = serde_json::from_str(&listed)?;
    let ours = plugins.iter().find(|plugin| plugin["id"] == "wont@wont");
    Ok(ours.and_then(|it| it["readFromFolder"].as_str()).context("not installed")?.into())
}

/// The fixes for all that `doctor` finds at fault. Its exit status must agree.
fn fixes(sandbox: &Sandbox) -> Result<Text> {
    let report = sandbox.wont_json(&["doctor"])?;
    let checks = report["checks"].as_array().context("no checks")?;
    let faults = checks.iter().filter(|check| check["state"] == "fault");
    let fixes: String = faults.map(|check| format!("{}\n", check["mend"])).collect();
    ensure!(sandbox.wont(&["doctor"]).is_ok() == fixes.is_empty(), "{report:#}");
    Ok(Text(fixes))
}

fn is_healthy(sandbox: &Sandbox) -> Result<()> {
    sandbox.wont(&["doctor"]).map(drop)
}

fn install_and_uninstall_leave_everything_else_as_it_was(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.write(settings(sandbox), SETTINGS)?;
    let mode = fs::metadata(settings(sandbox))?.permissions();
    sandbox.wont(&["install"])?;
    let installed = Text(sandbox.read(settings(sandbox)).context("no settings")?);
    installed
        .has("{\r\n\t\"theme\": \"dark\",\r\n\t\"permissions\": {\"allow\"")?
        .has("wont@wont")?;
    sandbox.wont(&["install"])?;
    ensure!(sandbox.read(settings(sandbox)) == Some(installed.0), "a second install changed them");

    let plugin = plugin_folder(sandbox)?;
    for folder in plugin.ancestors().take(2) {
        succeed(
            sandbox.command("claude").args(["plugin", "validate", "--strict"]).arg(folder),
            "",
        )?;
    }
    sandbox.note("kind: correction", "Totals are whole cents.")?;

    let binary = link(sandbox).canonicalize()?;
    succeed(sandbox.command(link(sandbox)).arg("uninstall"), "")?;
    let left = sandbox.read(settings(sandbox));
    ensure!(left.as_deref() == Some(SETTINGS), "{left:?}");
    ensure!(fs::metadata(settings(sandbox))?.permissions() == mode, "their mode changed");
    for path in [plugin, binary, link(sandbox), sandbox.home.join(".claude/plugins/cache/wont")] {
        ensure!(path.symlink_metadata().is_err(), "{} is left", path.display());
    }
    ensure!(sandbox.git(&["status", "--porcelain", "--ignored"])?.is_empty());
    Text(sandbox.wont(&["list"])?).has("whole cents")?;
    sandbox.wont(&["uninstall"])?;
    sandbox.session().prompt("Hello", [say("Hello.")]).play()?.main[0]
        .whole
        .lacks("whole cents")?;
    Ok(())
}

fn uninstall_leaves_no_settings_where_there_were_none(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    sandbox.wont(&["install"])?;
    sandbox.wont(&["uninstall"])?;
    ensure!(!settings(sandbox).exists() && !sandbox.home.join(".local/bin").exists());
    Ok(())
}

fn install_outlives_its_source_and_serves_the_agents_shell(sandbox: &mut Sandbox) -> Result<()> {
    let download = sandbox.home.join("download");
    fs::copy(&sandbox.binary, &download)?;
    succeed(sandbox.command("sh").args(["-c", r#""$0" install"#]).arg(&download), "")?;
    fs::remove_file(download)?;
    sandbox.note("kind: correction", "Totals are whole cents.")?;
    let played = sandbox.session().prompt("Go", [bash("wont list"), say("Done.")]).play()?;
    played.main[0].whole.has("whole cents")?;
    played.main[1].news.has("whole cents")?;
    Ok(())
}

fn install_is_also_the_upgrade(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    let (plugin, binary) = (plugin_folder(sandbox)?, link(sandbox).canonicalize()?);
    fs::write(&binary, "an older build with the same version")?;
    fixes(sandbox)?.has("wont install")?;
    sandbox.wont(&["install"])?;
    ensure!(fs::read(&binary)? == fs::read(&sandbox.binary)?, "the binary was not replaced");

    let retired = plugin.join("skills/retired/SKILL.md");
    sandbox.write(&retired, "Gone in this version.")?;
    sandbox.write(plugin.join("hooks/hooks.json"), r#"{"hooks": {}}"#)?;
    fixes(sandbox)?.has("doctor --fix")?;
    // The installed copy replaces files while it runs.
    succeed(sandbox.command(link(sandbox)).arg("install"), "")?;
    ensure!(!retired.exists(), "a file of the older plugin is left");
    is_healthy(sandbox)
}

fn install_leaves_unreadable_settings_and_another_wont_alone(sandbox: &mut Sandbox) -> Result<()> {
    const BROKEN: &str = "{\"theme\": ";
    sandbox.write(settings(sandbox), BROKEN)?;
    let refusal = sandbox.wont(&["install"]).err().context("install went ahead")?;
    Text(refusal.to_string()).has("settings.json")?;
    ensure!(sandbox.read(settings(sandbox)).as_deref() == Some(BROKEN));

    sandbox.write(settings(sandbox), "{}")?;
    sandbox.write(link(sandbox), "someone else's")?;
    sandbox.wont(&["install"])?;
    sandbox.wont(&["uninstall"])?;
    ensure!(sandbox.read(link(sandbox)).as_deref() == Some("someone else's"));
    ensure!(sandbox.read(settings(sandbox)).as_deref() == Some("{}"));
    Ok(())
}

fn setting_up_works_without_the_client(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.write(settings(sandbox), SETTINGS)?;
    sandbox.wont(&["install"])?;
    sandbox.set("PATH", sandbox.home.join("empty"));
    sandbox.wont(&["uninstall"])?;
    Text(sandbox.wont(&["install"])?).has("wont demo")?;
    ensure!(sandbox.read(settings(sandbox)).as_deref() == Some(SETTINGS));
    Ok(())
}

fn uninstall_spares_another_config_folder(sandbox: &mut Sandbox) -> Result<()> {
    let (work, private) = (sandbox.home.join("work"), sandbox.home.join("private"));
    for folder in [&work, &private] {
        sandbox.set("CLAUDE_CONFIG_DIR", folder);
        sandbox.wont(&["install"])?;
    }
    sandbox.wont(&["uninstall"])?;
    sandbox.set("CLAUDE_CONFIG_DIR", &work);
    is_healthy(sandbox)?;
    sandbox.wont(&["uninstall"])?;
    ensure!(link(sandbox).symlink_metadata().is_err(), "the last uninstall left the link");
    Ok(())
}

fn doctor_sees_hooks_fire_and_names_the_fix_for_a_fault(sandbox: &mut Sandbox) -> Result<()> {
    fixes(sandbox)?.has("wont install")?;
    sandbox.wont(&["install"])?;
    let silent = |sandbox: &Sandbox| -> Result<Vec<String>> {
        let report = sandbox.wont_json(&["doctor"])?;
        let hooks = report["hooks"].as_object().context("no hooks")?;
        Ok(hooks.iter().filter(|(_, at)| at.is_null()).map(|(name, _)| name.clone()).collect())
    };
    ensure!(silent(sandbox)?.len() == 14);
    sandbox
        .session()
        .prompt("Go", [bash("true"), bash("false"), delegate("Look around."), say("Done.")])
        .subagent([say("Nothing here.")])
        .prompt("/compact", [])
        .play()?;
    ensure!(silent(sandbox)? == ["Interrupt", "PreSkillShellCommand"], "{:?}", silent(sandbox));
    is_healthy(sandbox)?;

    sandbox.write(".claude/settings.local.json", r#"{"disableAllHooks": true}"#)?;
    sandbox.write(".wont/notes/broken.md", "---\nkind: fact\naction: explode\n---\nText.\n")?;
    succeed(sandbox.command("claude").args(["plugin", "disable", "wont@wont"]), "")?;
    sandbox.write(sandbox.home.join(".local/share/wont/state.db"), &"damaged ".repeat(999))?;
    fixes(sandbox)?
        .has("disableAllHooks")?
        .has("broken")?
        .has("wont install")?
        .has("doctor --fix")?;
    Ok(())
}
