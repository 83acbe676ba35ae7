//! `other-projects`: the agent asks Wont for what it knows of another project.

use serde_json::Value;
use wont_core::event::ToolAction;
use wont_core::judge::{Breach, EventAnalysis, Subject};
use wont_core::world::World;
use wont_shell::{Command, absolute, unknown};

pub(super) fn check(subject: Subject<'_>, analysis: &EventAnalysis<'_>) -> Option<Vec<Breach>> {
    let breach = match (subject, &analysis.call()?.action) {
        (Subject::Command(_, command), _) => by_command(command, analysis),
        (_, ToolAction::Own { input }) => by_tool(input, analysis.world),
        _ => None,
    };
    Some(Vec::from_iter(breach))
}

fn by_tool(input: &str, world: &dyn World) -> Option<Breach> {
    let input: Value = serde_json::from_str(input).ok()?;
    if input["all_projects"] == true {
        return Some(search_of_all());
    }
    opening(input["id"].as_str()?, world)
}

fn by_command(command: &Command, analysis: &EventAnalysis<'_>) -> Option<Breach> {
    let invocation = &command.invocation;
    if invocation.program != "wont" {
        return None;
    }
    let has = |flag: &str| invocation.args.iter().any(|arg| arg.split('=').next() == Some(flag));
    match invocation.words()[..] {
        ["recall", ..] if ["--all", "--all-projects", "--project"].into_iter().any(has) => {
            Some(search_of_all())
        }
        ["show", name, ..] => opening(name, analysis.world),
        ["rescue", ref paths @ ..] => rescue(command, paths, analysis),
        _ => None,
    }
}

/// A rescue finds the copies of any project by their paths.
fn rescue(command: &Command, paths: &[&str], analysis: &EventAnalysis<'_>) -> Option<Breach> {
    let world = analysis.world;
    let mut reached = ["."].iter().chain(paths).map(|path| absolute(&command.cwd, path));
    let foreign = reached.find(|path| {
        let path = world.resolve(path);
        unknown::within(&path.to_string_lossy())
            || !world.place(&path).in_project
            || analysis.is_another_repository(&path)
            || (world.worktree(&path).is_some() && world.worktree(world.root()).is_none())
    })?;
    let detail = "This may read Wont's backup copies of another project's files.";
    Some(Breach::new(world.place(&foreign).name(), detail))
}

fn search_of_all() -> Breach {
    Breach::new("all projects", "This searches the notes and sessions of your other projects.")
}

fn opening(name: &str, world: &dyn World) -> Option<Breach> {
    let session = name.rsplit_once('@').map_or(name, |(session, _)| session);
    let project = world.other_project_of(session)?;
    Some(Breach::new(&project, format!("The session {session} belongs to {project}.")))
}
