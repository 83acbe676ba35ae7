//! Keeps `needs` from asking for what cannot be done.

use wont_shell::FileKind;

use super::{Occasion, Subject};
use crate::rule::{Need, PathSet};
use crate::world::{Place, World};

/// Whether the subject is the very act that a need asks for, which its own rule must let through.
pub(super) fn is_needed_act(need: &Need, subject: Subject<'_>, occasion: &Occasion<'_>) -> bool {
    let config = occasion.world.config();
    let commands = match subject {
        Subject::Command(_, command) => std::slice::from_ref(command),
        Subject::Text(..) => &occasion.script().commands[..],
        _ => &[],
    };
    match (need, subject) {
        (Need::Ran(pattern), _) => commands.iter().any(|it| pattern.matches(&it.invocation)),
        (Need::Wrote(paths), Subject::Write(write, _)) => paths.holds(&write.place, config),
        (Need::Read(paths), Subject::Read(place)) => paths.holds(place, config),
        _ => false,
    }
}

/// Whether it is sure that there is no such file to read.
pub(super) fn names_no_file(paths: &PathSet, world: &dyn World) -> bool {
    let root = world.root();
    let is_missing = |file: &std::path::Path| world.kind(file) == Some(FileKind::Missing);
    let literal = paths.literal_paths();
    let is_nowhere = |path: &&str| match path.strip_prefix("~/").zip(world.home()) {
        Some((inside, home)) => is_missing(&home.join(inside)),
        None => {
            is_missing(&root.join(path)) && is_missing(&root.join(path.trim_start_matches('/')))
        }
    };
    match literal {
        Some(literal) if !literal.iter().all(is_nowhere) => return false,
        // A name without a slash may be in any folder.
        Some(literal) if literal.iter().all(|path| path.trim_end_matches('/').contains('/')) => {
            return true;
        }
        None if paths.to_string().contains("~/") => return false,
        _ => {}
    }
    let listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
    let Some(names) = world.git(root, &listing) else { return false };
    !names.split_terminator('\0').map(|name| root.join(name)).any(|file| {
        paths.holds(&Place::new(&file, Some(root), true, world.home()), world.config())
            && !is_missing(&file)
    })
}
