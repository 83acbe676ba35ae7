//! Which project a checkout belongs to.

use std::path::Path;

use super::checkout::{Checkout, Origin};
use super::marks::{Marks, line, path_mark};
use super::registry::{self, Registry, checkouts_of, marks_of};
use crate::files;
use crate::log::OrLog;

/// The project's id. One is made where none has a claim.
pub(super) fn project_of(checkout: &Checkout, registry: &mut Registry) -> String {
    if let Some(id) = known_project(checkout, registry) {
        return id;
    }
    let id = claimant(checkout, registry).unwrap_or_else(|| registry.new_id(checkout));
    let mut marks = marks_of(registry.folders, &id);
    marks.record(checkout);
    save(registry, &id, &marks);
    id
}

/// The project that has met this very folder, unless the checkout has left it since.
fn known_project(checkout: &Checkout, registry: &mut Registry) -> Option<String> {
    let holders = checkout.ids().flat_map(|id| registry.having(&line("folder", id)));
    let holders = holders.filter(|(_, marks)| marks.holds(checkout));
    // Another machine's copy of the project may have come to hold this folder too.
    let (id, _) = holders.min_by_key(|(id, _)| !registry::has_notes(registry.folders, id))?;
    let has_new_origin = earlier_origin(checkout, &marks_of(registry.folders, &id)).is_some();
    if !follow_origin(checkout, &id, registry) {
        return None;
    }
    Some(if has_new_origin { rejoined(checkout, id, registry) } else { id })
}

/// When a repository is renamed, its clones get the new origin one by one. A clone that was parted
/// meanwhile and has saved no note goes back, and its sessions follow when history is next read.
fn rejoined(checkout: &Checkout, id: String, registry: &mut Registry) -> String {
    let marks = marks_of(registry.folders, &id);
    let is_alone = marks.origins().len() == 1 && !registry::has_notes(registry.folders, &id);
    let origin = checkout.origin.as_ref().filter(|_| is_alone);
    let Some(holder) = origin.and_then(|origin| holder_of(origin, registry, Some(&id))) else {
        return id;
    };
    let mut joined = marks_of(registry.folders, &holder);
    joined.add_all(&marks);
    joined.add("from", &id);
    save(registry, &holder, &joined);
    save(registry, &id, &Marks::default());
    holder
}

/// Brings a project up to date with one of its checkouts, and says whether that is still in it.
///
/// Checkouts that shared an origin and no longer do are parted, and the first keeps the project.
fn follow_origin(checkout: &Checkout, id: &str, registry: &mut Registry) -> bool {
    let mut marks = marks_of(registry.folders, id);
    let mut leavers = Vec::new();
    if let Some(earlier) = earlier_origin(checkout, &marks) {
        // The folder may have moved as well.
        marks.add("path", &checkout.path.display().to_string());
        let mut group = checkouts_of(&marks);
        // A fork that was joined on request, or by format 1, never shared the origin.
        if marks.earlier_ids().chain(marks.values("remote").skip(1)).next().is_some() {
            group.retain(|it| marks.origin_of(&it.id).is_none_or(|origin| origin == earlier));
        }
        let is_stranger = |other: &Checkout| other.origin != checkout.origin;
        if is_replaced(checkout, &marks) || group.first().is_some_and(is_stranger) {
            leavers.push(checkout.clone());
        } else {
            leavers.extend(group.into_iter().filter(is_stranger));
        }
    }
    for leaver in &leavers {
        marks.remove(leaver);
    }
    if !leavers.is_empty() {
        files::remove_folder(&registry::cache_folder(registry.folders))
            .or_log("clear the cache of projects");
    }
    let stays = leavers.iter().all(|leaver| leaver.id != checkout.id);
    if stays {
        marks.record(checkout);
    }
    save(registry, id, &marks);
    stays
}

/// The origin that the checkout had, if it has another now.
fn earlier_origin(checkout: &Checkout, marks: &Marks) -> Option<Origin> {
    let origin = checkout.origin.as_ref()?;
    if let Some(earlier) = marks.origin_of(&checkout.id) {
        return (earlier != *origin).then_some(earlier);
    }
    // Format 1 listed the origins that have a host, and did not say whose each was.
    let Origin::Remote(remote) = origin else { return None };
    if Path::new(remote).is_absolute() || marks.has("remote", remote) {
        return None;
    }
    marks.values("remote").next().map(|first| Origin::Remote(first.to_owned()))
}

/// Whether another repository has been cloned into the folder.
fn is_replaced(checkout: &Checkout, marks: &Marks) -> bool {
    let has_other_history = checkout.first_commit.as_ref().is_some_and(|commit| {
        marks.values("commit").next().is_some() && !marks.has("commit", commit)
    });
    has_other_history && marks.has_remote() && matches!(checkout.origin, Some(Origin::Remote(_)))
}

/// The project that a checkout joins when Wont first meets it.
fn claimant(checkout: &Checkout, registry: &mut Registry) -> Option<String> {
    if let Some(source) = &checkout.source {
        // Each step down a chain of clones has one source less, but a loop of them has no end.
        let source = Checkout { source: None, ..Checkout::of_worktree(source) };
        if source.id != checkout.id {
            return Some(project_of(&source, registry));
        }
    }
    let relatives = match &checkout.first_commit {
        Some(commit) => registry.having(&line("commit", commit)),
        None => Vec::new(),
    };
    if let Some(origin @ Origin::Remote(_)) = &checkout.origin {
        // Their checkouts may have been given other origins since Wont last ran in them.
        let unpublished = relatives.iter().filter(|(_, marks)| !marks.has_remote()).cloned();
        for (id, marks) in registry.having(&origin.to_mark()).into_iter().chain(unpublished) {
            for other in checkouts_of(&marks) {
                if marks_of(registry.folders, &id).holds(&other) {
                    follow_origin(&other, &id, registry);
                }
            }
        }
        if let Some(id) = holder_of(origin, registry, None) {
            return Some(id);
        }
    }
    let moved = relatives.into_iter().find(|(_, marks)| has_moved_to(checkout, marks));
    let in_its_place = || {
        let mut projects = registry.having(&path_mark(&checkout.path)).into_iter();
        projects.find(|(_, marks)| marks.is_plain_folder())
    };
    moved.or_else(in_its_place).map(|(id, _)| id)
}

/// The project, other than `except`, in which some checkout has this origin.
pub(super) fn holder_of(
    origin: &Origin,
    registry: &Registry,
    except: Option<&str>,
) -> Option<String> {
    let projects = registry.having(&origin.to_mark()).into_iter();
    let holders =
        projects.filter(|(id, marks)| Some(&**id) != except && marks.origins().contains(origin));
    holders.map(|(id, _)| id).min_by_key(|id| !registry::has_notes(registry.folders, id))
}

/// Whether a project of the same first commit, with no origin to know it by, was carried here from
/// another disk or machine.
fn has_moved_to(checkout: &Checkout, marks: &Marks) -> bool {
    let was_cloned_from_it =
        matches!(&checkout.origin, Some(Origin::Remote(path)) if marks.has("path", path));
    (was_cloned_from_it || (!marks.has_remote() && marks.has_name_of(&checkout.path)))
        && checkouts_of(marks).is_empty()
}

/// With a read-only home the marks are not kept, and the same id is worked out each time.
fn save(registry: &mut Registry, id: &str, marks: &Marks) {
    registry.save(id, marks).or_log("keep what identifies a project");
}
