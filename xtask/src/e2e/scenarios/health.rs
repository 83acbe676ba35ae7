//! The mood, the status line, repair of the plugin, and the plugin's skills and agents.

use std::fs;

use super::prelude::*;
use crate::sandbox::succeed;

scenarios![
    skills_and_agents_add_at_most_300_tokens,
    the_cautious_line_reaches_the_model,
    no_agent_has_a_tool_that_writes,
    the_users_own_skills_expand,
    a_decision_is_challenged_and_then_saved,
    a_skills_command_meets_the_rules,
    the_status_line_is_set_only_where_there_is_none,
    a_start_brings_the_plugin_back_in_step,
];

const BUDGET_BYTES: usize = 300 * 4;
const AGENTS: [&str; 4] = ["curator", "planner", "reviewer", "challenger"];
const PLUGIN: &str = ".local/share/wont/claude/plugin";

fn start_agent(name: &str) -> Turn {
    let role = format!("wont:{name}");
    call(
        "Agent",
        json!({"description": "Help", "prompt": "Go.", "subagent_type": role, "run_in_background": false}),
    )
}

/// The whole first request is measured, with the skills and agents and then without.
fn skills_and_agents_add_at_most_300_tokens(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    let first_request = || {
        Ok::<_, anyhow::Error>(
            sandbox.session().prompt("Hello", [say("Hello.")]).play()?.main.remove(0).body,
        )
    };
    // The first session of all has news of its own. It also does the day's repair, which would restore the folders.
    first_request()?;
    let with = first_request()?;
    for name in AGENTS {
        with.has(&format!("wont:{name}"))?;
    }
    with.has("wont:wrap")?.lacks("wont:status")?;
    for folder in ["skills", "agents"] {
        fs::remove_dir_all(sandbox.home.join(PLUGIN).join(folder))?;
    }
    let without = first_request()?;
    without.lacks("wont:wrap")?.lacks("wont:planner")?;
    let added = with.0.len() - without.0.len();
    eprintln!("skills and agents add {added} bytes");
    ensure!(added <= BUDGET_BYTES, "they add {added} bytes, and {BUDGET_BYTES} is the limit");
    Ok(())
}

fn the_cautious_line_reaches_the_model(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    sandbox.write("package.json", r#"{"scripts": {"test": "vitest run"}}"#)?;
    for name in ["cart", "tax", "till"] {
        let turns = [write(&format!("src/{name}.ts"), "export {};\n"), say("Done.")];
        sandbox.session().prompt("Add a module", turns).play()?.main[0]
            .whole
            .lacks("Plan first")?;
    }
    let played = sandbox.session().prompt("Hello", [say("Hello.")]).play()?;
    played.main[0].whole.has("(ending without passing tests). Plan first")?;
    Ok(())
}

fn no_agent_has_a_tool_that_writes(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    let turns = AGENTS.map(start_agent).into_iter().chain([say("Done.")]);
    let played =
        sandbox.session().prompt("Go", turns).subagent(AGENTS.map(|_| say("Nothing."))).play()?;
    for (name, request) in AGENTS.iter().zip(&played.subagent) {
        let body: serde_json::Value = serde_json::from_str(&request.body.0)?;
        let tools = body["tools"].as_array().context("no tools")?;
        let tools: Vec<&str> = tools.iter().filter_map(|tool| tool["name"].as_str()).collect();
        let is_harmless = |tool: &&str| {
            tool.starts_with(OWN_TOOL)
                || ["Read", "Grep", "Glob", "DeferredToolPlaceholder"].contains(tool)
        };
        ensure!(tools.iter().all(is_harmless), "{name} has {tools:?}");
        ensure!(tools.iter().any(|tool| tool.ends_with("recall")), "{name} has only {tools:?}");
        ensure!(*name != "planner" || tools.contains(&"Grep"), "{name} has only {tools:?}");
    }
    Ok(())
}

fn the_users_own_skills_expand(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    let played = sandbox
        .session()
        .prompt("/wont:status", [say("Here.")])
        .prompt("/wont:remember totals are cents", [say("Saved.")])
        .prompt("/wont:recall the till", [say("Nothing.")])
        .play()?;
    played.main[0].news.has("too little data")?;
    played.main[1].news.has("remembered: totals are cents")?;
    played.main[2].news.has("looking for: the till")?;
    Ok(())
}

fn a_decision_is_challenged_and_then_saved(sandbox: &mut Sandbox) -> Result<()> {
    const OBJECTION: &str = "One server needs no network database.";
    sandbox.wont(&["install"])?;
    sandbox.note("kind: decision", "Orders live in SQLite.")?;
    let recall = || own_tool("recall", json!({"query": "orders"}));
    let decision = json!({
        "text": "Orders live in PostgreSQL.", "kind": "decision", "id": "postgres",
        "rejected": "SQLite: one writer", "revisit": "we go back to one server",
    });
    let played = sandbox
        .session()
        .prompt("/wont:challenge use PostgreSQL", [recall(), start_agent("challenger"), say("So?")])
        .subagent([recall(), say(OBJECTION)])
        .prompt("It stands", [remember(decision), say("Saved.")])
        .play()?;
    played.main[0].news.has("The decision: use PostgreSQL")?.has("`wont:challenger`")?;
    played.subagent[0].body.has("claude-opus")?.has("strongest honest case")?;
    played.subagent[1].news.has("Orders live in SQLite.")?;
    played.main[2].news.has(OBJECTION)?;
    Text(sandbox.wont(&["show", "postgres"])?).has("SQLite: one writer")?;
    Ok(())
}

fn a_skills_command_meets_the_rules(sandbox: &mut Sandbox) -> Result<()> {
    const RULE: &str = "Leave the marker alone.";
    sandbox.wont(&["install"])?;
    sandbox.note("when: write marker\naction: deny", RULE)?;
    let skill =
        "---\nallowed-tools: Bash(touch *)\n---\nFirst !`touch marker` then !`touch other`\n";
    sandbox.write(".claude/skills/mark/SKILL.md", skill)?;
    let played = sandbox.session().prompt("/mark", [say("It was refused.")]).play()?;
    played.main[0].whole.has("blocked by hook: Wont [leave-marker-alone]")?;
    ensure!(sandbox.read("marker").is_none() && sandbox.read("other").is_some());
    Ok(())
}

fn the_status_line_is_set_only_where_there_is_none(sandbox: &mut Sandbox) -> Result<()> {
    const OWN: &str = r#"{"statusLine": {"type": "command", "command": "date"}}"#;
    let file = sandbox.home.join(".claude/settings.json");
    let settings = || {
        Ok::<serde_json::Value, anyhow::Error>(serde_json::from_str(&fs::read_to_string(&file)?)?)
    };
    sandbox.wont(&["install"])?;
    let mut installed = settings()?;
    let command = installed["statusLine"]["command"].as_str().context("no status line")?;
    Text(succeed(sandbox.command("sh").args(["-c", command]), "{}")?).has("0 edits")?;

    installed.as_object_mut().context("no settings")?.remove("statusLine");
    sandbox.write(&file, &installed.to_string())?;
    sandbox.wont(&["install"])?;
    ensure!(settings()?["statusLine"].is_null(), "an upgrade brought it back");
    sandbox.wont(&["uninstall"])?;

    sandbox.write(&file, OWN)?;
    Text(sandbox.wont(&["install"])?).has("Your own status line stays")?;
    ensure!(settings()?["statusLine"]["command"] == "date");
    sandbox.wont(&["uninstall"])?;
    ensure!(sandbox.read(&file).as_deref() == Some(OWN));
    Ok(())
}

fn a_start_brings_the_plugin_back_in_step(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    let skill = sandbox.home.join(PLUGIN).join("skills/wrap/SKILL.md");
    let current = sandbox.read(&skill);
    sandbox.write(&skill, "From an older build.")?;
    // The job does the repair, so the user hears of it in this session or in the next.
    let notices =
        || anyhow::Ok(sandbox.session().prompt("Hello", [say("Hello.")]).play()?.notices.0);
    Text(notices()? + &notices()?).has("repaired its plugin")?;
    ensure!(sandbox.read(&skill) == current, "the skill is still the old one");
    sandbox.wont(&["doctor"]).map(drop)
}
