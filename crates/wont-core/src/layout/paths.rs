//! Paths inside a worktree, as text.

pub(super) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

pub(super) fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// A file's name without its last extension, and that extension.
pub(super) fn stem_and_extension(path: &str) -> (&str, &str) {
    let name = name(path);
    name.rsplit_once('.').unwrap_or((name, ""))
}

/// The folder and each one above it, up to the root.
pub(super) fn upward(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| parent(folder)))
}

/// Whether `path` is `folder` or lies beneath it.
pub(super) fn is_within(path: &str, folder: &str) -> bool {
    upward(path).any(|above| above == folder)
}

/// Follows a relative path from a folder. `None` if it leaves the worktree.
pub(super) fn join(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}
