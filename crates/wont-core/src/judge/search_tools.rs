//! The files whose text a client's own tool shows, when it searches or reads many at once.

use std::path::{Path, PathBuf};

use fast_glob::glob_match;
use serde_json::Value;
use wont_shell::{FileKind, absolute, expand_glob};

use super::Occasion;
use crate::event::ToolAction;

#[derive(Default)]
pub(super) struct Shown {
    /// Files, folders and globs.
    pub paths: Vec<PathBuf>,
    /// Each stands for the files that a search is narrowed to, so that a rule on `*.pem` holds
    /// for a search of `*.pem` without a walk through the project.
    pub filters: Vec<PathBuf>,
}

impl Shown {
    pub fn by_tool(occasion: &Occasion<'_>) -> Self {
        let Some(call) = occasion.call() else { return Self::default() };
        let ToolAction::Other { input } = &call.action else { return Self::default() };
        let input = || serde_json::from_str::<Value>(input).unwrap_or_default();
        match call.tool.as_str() {
            "Grep" if input()["output_mode"] != "content" => Self::default(),
            "Grep" | "grep" | "grep_search" | "search_file_content" => {
                Self::by_search(&input(), &occasion.event.cwd)
            }
            "read_many_files" => read_at_once(&input(), occasion),
            _ => Self::default(),
        }
    }

    /// As with `grep -r`, a search that names nothing is held to no rule on reading.
    fn by_search(input: &Value, cwd: &Path) -> Self {
        let mut shown = Self::default();
        if input["names_only"] == true {
            return shown;
        }
        let named = texts(input, &["dir_path", "path"]).first().map(|path| absolute(cwd, path));
        let folder = named.as_deref().unwrap_or(cwd);
        let lists = texts(input, &["glob", "include", "include_pattern"]);
        for glob in lists.into_iter().flat_map(str::split_whitespace).flat_map(alternatives) {
            let glob = glob.trim_start_matches("**/");
            if glob.starts_with('!') || glob.chars().all(|letter| letter == '*') {
                continue;
            }
            shown.paths.push(absolute(folder, glob));
            shown.filters.push(absolute(folder, glob));
            // Unlike a shell, these tools take `.env` for a match of `*.env`.
            if let Some(extension) = glob.strip_prefix("*.") {
                shown.paths.push(folder.join(format!(".{extension}")));
            }
        }
        shown.paths.extend(named);
        shown
    }
}

/// Each file that `include` names, by itself, a glob or its folder, and that `exclude` does not.
fn read_at_once(input: &Value, occasion: &Occasion<'_>) -> Shown {
    let (cwd, world) = (&occasion.event.cwd, occasion.world);
    let (mut files, mut filters) = (Vec::new(), Vec::new());
    for glob in texts(input, &["include", "paths"]).into_iter().flat_map(alternatives) {
        let glob = if glob == "**" { "." } else { glob.strip_suffix("/**").unwrap_or(&glob) };
        let named = absolute(cwd, glob);
        let is_folder = world.kind(&named) == Some(FileKind::Folder);
        match expand_glob(&if is_folder { named.join("**/*") } else { named.clone() }, world) {
            Some(found) => {
                files.extend(
                    found.into_iter().filter(|it| world.kind(it) != Some(FileKind::Folder)),
                );
            }
            // The project is too large to walk, so the glob stands for its files.
            None => {
                let pattern = absolute(cwd, glob.trim_start_matches("**/"));
                files.push(pattern.clone());
                filters.push(pattern);
            }
        }
    }
    let excluded = texts(input, &["exclude"]);
    files.retain(|file| {
        let path = file.strip_prefix(cwd).unwrap_or(file).to_string_lossy().replace('\\', "/");
        !excluded.iter().any(|glob| glob_match(glob, &path))
    });
    Shown { paths: files, filters }
}

/// The strings under these keys, each of which holds one or a list. Versions differ in the names.
fn texts<'a>(input: &'a Value, keys: &[&str]) -> Vec<&'a str> {
    let mut texts = Vec::new();
    for key in keys {
        match &input[key] {
            Value::Array(items) => texts.extend(items.iter().filter_map(Value::as_str)),
            value => texts.extend(value.as_str()),
        }
    }
    texts.retain(|text| !text.is_empty());
    texts
}

/// `*.{ts,tsx}` and `*.ts,*.tsx` as two globs each.
fn alternatives(glob: &str) -> Vec<String> {
    let braces =
        glob.split_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?)));
    let (start, (choices, end)) = braces.unwrap_or(("", (glob, "")));
    choices.split(',').map(|choice| format!("{start}{choice}{end}")).collect()
}
