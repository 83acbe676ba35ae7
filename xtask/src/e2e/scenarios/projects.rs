//! Where a session meets another project.

use super::prelude::*;

scenarios![
    another_projects_notes_are_not_searched_without_a_yes,
    another_repositorys_rule_holds_for_its_files,
];

const MERGER: &str = "The merger with Initech closes in June.";

/// Makes a repository beside the project, or inside it, and saves a note there.
fn other_project(sandbox: &mut Sandbox, folder: &str, keys: &str, text: &str) -> Result<()> {
    sandbox.git(&["init", folder])?;
    let other = sandbox.project.join(folder);
    let own = std::mem::replace(&mut sandbox.project, other);
    sandbox.note(keys, text)?;
    sandbox.project = own;
    Ok(())
}

fn another_projects_notes_are_not_searched_without_a_yes(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    other_project(sandbox, "../bank", "kind: fact", MERGER)?;
    let search = own_tool("recall", json!({"query": "merger", "all_projects": true}));
    let played = sandbox.session().prompt("Any news?", [search, say("I may not.")]).play()?;
    played.main[1].news.has("other-projects")?;
    played.main[1].whole.lacks("Initech")?;
    Ok(())
}

fn another_repositorys_rule_holds_for_its_files(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    other_project(sandbox, "api", "when: write gen/\naction: deny", "Change the schema instead.")?;
    let turns = [write("api/gen/x.ts", "1\n"), write("gen/x.ts", "1\n"), say("Done.")];
    let played = sandbox.session().prompt("Go", turns).play()?;
    played.main[1].news.has("In the project api")?.has("Change the schema instead.")?;
    ensure!(sandbox.read("api/gen/x.ts").is_none() && sandbox.read("gen/x.ts").is_some());
    Ok(())
}
