//! Paths and globs as the shell reads them.

use std::path::{Component, Path, PathBuf, is_separator};

use crate::{FileKind, Host, unknown};

/// How many folders one glob may list before it counts as unknown.
const MAX_LISTINGS: usize = 2_000;

/// Resolves `.` and `..` without asking the file system. On Windows too the result has forward
/// slashes, as it would in the shell, where a backslash escapes.
pub fn normalize(path: impl AsRef<Path>) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.as_ref().components() {
        match (component, normal.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(last)))
                if !last.to_str().is_some_and(unknown::within) =>
            {
                normal.pop();
            }
            _ => normal.push(component),
        }
    }
    match cfg!(windows).then(|| normal.to_str()).flatten() {
        Some(text) if !text.starts_with(r"\\?\") => text.replace('\\', "/").into(),
        _ => normal,
    }
}

/// The path that an argument names. One that starts with an unknown part is not placed under `cwd`.
pub fn absolute(cwd: &Path, argument: &str) -> PathBuf {
    if argument.starts_with(unknown::MARK) {
        return normalize(Path::new("/").join(argument));
    }
    match cfg!(windows).then(|| from_git_bash(argument)).flatten() {
        Some(path) => normalize(path),
        // Git Bash's `/dev` and `/tmp` are on no drive.
        None if argument.starts_with('/') => normalize(argument),
        None => normalize(cwd.join(argument)),
    }
}

/// `C:/work` for `/c/work`, as Git Bash spells it, and for Cygwin's `/cygdrive/c/work`.
pub fn from_git_bash(path: &str) -> Option<String> {
    let path = path.strip_prefix("/cygdrive").unwrap_or(path).strip_prefix('/')?;
    let (drive, rest) = path.split_once('/').unwrap_or((path, ""));
    matches!(drive.as_bytes(), [letter] if letter.is_ascii_alphabetic())
        .then(|| format!("{}:/{rest}", drive.to_ascii_uppercase()))
}

/// The existing paths that an absolute glob matches, or `None` where the host cannot tell.
pub fn expand_glob(pattern: &Path, host: &dyn Host) -> Option<Vec<PathBuf>> {
    let mut found = vec![PathBuf::new()];
    let mut listings = 0;
    let mut components = pattern.components().peekable();
    while let Some(component) = components.next() {
        let wanted = component.as_os_str().to_string_lossy();
        let mut next = Vec::new();
        while let Some(folder) = found.pop() {
            // As in zsh, and in bash with `globstar`.
            if wanted == "**" && components.peek().is_some() {
                listings += 1;
                if listings > MAX_LISTINGS {
                    return None;
                }
                let names = host.list(&folder).unwrap_or_default().into_iter();
                let inner = names
                    .filter(|name| !name.starts_with('.') && name != "node_modules")
                    .map(|name| folder.join(name));
                found.extend(inner.filter(|path| host.kind(path) == Some(FileKind::Folder)));
                next.push(folder);
                continue;
            }
            let literal = folder.join(component);
            // Folders such as `[id]` are common, and mostly quoted.
            if !wanted.contains(['*', '?', '[', '(']) || host.kind(&literal)? != FileKind::Missing {
                next.push(literal);
            } else if matches!(host.kind(&folder)?, FileKind::Folder | FileKind::Link) {
                listings += 1;
                if listings > MAX_LISTINGS {
                    return None;
                }
                let names = host.list(&folder).unwrap_or_default().into_iter();
                let visible =
                    names.filter(|name| !name.starts_with('.') || wanted.starts_with('.'));
                next.extend(
                    visible
                        .filter(|name| name_matches(&wanted, name))
                        .map(|name| folder.join(name)),
                );
            }
        }
        found = next;
    }
    found.retain(|path| host.kind(path) != Some(FileKind::Missing));
    found.sort();
    Some(found)
}

fn name_matches(pattern: &str, name: &str) -> bool {
    match pattern.strip_suffix(')').and_then(|open| open.split_once('(')) {
        Some((kind @ ("!" | "@" | "+" | "*" | "?"), choices)) => {
            choices.split('|').any(|choice| wildcard_match(choice, name)) != (kind == "!")
        }
        _ => wildcard_match(pattern, name),
    }
}

/// Matches `*`, `?` and `[a-z]` as `case` does: a slash is a character like any other.
pub fn wildcard_match(pattern: &str, text: &str) -> bool {
    let (mut pattern, mut text) = (pattern, text);
    let mut after_star = None;
    loop {
        if let Some(rest) = pattern.strip_prefix('*') {
            pattern = rest;
            after_star = Some((pattern, text));
            continue;
        }
        let Some(next) = text.chars().next() else { return pattern.is_empty() };
        if let Some(rest) = match_character(pattern, next) {
            (pattern, text) = (rest, &text[next.len_utf8()..]);
            continue;
        }
        let Some((resume, from)) = after_star else { return false };
        (pattern, text) = (resume, &from[from.chars().next().map_or(0, char::len_utf8)..]);
        after_star = Some((pattern, text));
    }
}

/// The rest of the pattern, if its first element matches the character.
fn match_character(pattern: &str, character: char) -> Option<&str> {
    let mut elements = pattern.chars();
    let first = elements.next()?;
    if first == '['
        && let Some((set, rest)) = elements.as_str().split_once(']')
    {
        let members: Vec<char> = set.trim_start_matches(['!', '^']).chars().collect();
        let in_range = members
            .windows(3)
            .any(|range| range[1] == '-' && (range[0]..=range[2]).contains(&character));
        return ((in_range || members.contains(&character)) != set.starts_with(['!', '^']))
            .then_some(rest);
    }
    let hit = if first == '\\' {
        elements.next()? == character
    } else {
        first == '?' || first == character || (first == '/' && is_separator(character))
    };
    hit.then_some(elements.as_str())
}
