//! The files whose text a client's own tool shows, when it searches or reads many at once.

use std::path::{Path, PathBuf};

use fast_glob::glob_match;
use wont_shell::{FileKind, absolute, expand_glob};

use crate::event::Purpose;
use crate::world::World;

#[derive(Default)]
pub(super) struct Shown {
    /// Files, folders and globs.
    pub paths: Vec<PathBuf>,
    /// Each stands for the files that a search is narrowed to, so that a rule on `*.pem` holds
    /// for a search of `*.pem` without a walk through the project.
    pub filters: Vec<PathBuf>,
}

impl Shown {
    pub fn by_tool(purpose: Purpose, cwd: &Path, world: &dyn World) -> Self {
        match purpose {
            Purpose::Search { place, globs } => Self::by_search(place, &globs, cwd),
            Purpose::ReadMany { include, exclude } => read_at_once(&include, &exclude, cwd, world),
            _ => Self::default(),
        }
    }

    /// As with `grep -r`, a search that names nothing is held to no rule on reading.
    fn by_search(place: Option<String>, globs: &[String], cwd: &Path) -> Self {
        let mut shown = Self::default();

        let named = place.map(|path| absolute(cwd, &path));
        let folder = named.as_deref().unwrap_or(cwd);

        for glob in globs.iter().flat_map(|list| list.split_whitespace()).flat_map(alternatives) {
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
fn read_at_once(include: &[String], exclude: &[String], cwd: &Path, world: &dyn World) -> Shown {
    let (mut files, mut filters) = (Vec::new(), Vec::new());
    for glob in include.iter().flat_map(|glob| alternatives(glob)) {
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

    files.retain(|file| {
        let path = file.strip_prefix(cwd).unwrap_or(file).to_string_lossy().replace('\\', "/");
        !exclude.iter().any(|glob| glob_match(glob, &path))
    });
    Shown { paths: files, filters }
}

/// `*.{ts,tsx}` and `*.ts,*.tsx` as two globs each.
fn alternatives(glob: &str) -> Vec<String> {
    let braces =
        glob.split_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?)));
    let (start, (choices, end)) = braces.unwrap_or(("", (glob, "")));
    choices.split(',').map(|choice| format!("{start}{choice}{end}")).collect()
}
