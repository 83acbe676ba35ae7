//! Where the client keeps its auto memory and its plans, which settings can move.
//!
//! A repository can name any folder for plans, so rules on writing still hold there. The folder of the auto memory is
//! outside the rules only if the user's own or managed settings name it.

use std::path::{Component, Path, PathBuf};

use super::Environment;
use super::environment::{list_setting, text_setting};

/// The longest name of a project's folder that the client leaves whole.
const LONGEST_SLUG: usize = 200;

/// The instruction files that `claudeMdExcludes` keeps from the agent.
pub struct SkippedInstructions(Vec<String>);

impl SkippedInstructions {
    pub fn has(&self, file: &Path) -> bool {
        self.0.iter().any(|glob| fast_glob::glob_match(glob, &*file.to_string_lossy()))
    }
}

impl Environment {
    /// The auto memory, which all worktrees share under the name of the main one.
    pub fn memory_folder(&self, root: &Path, main_root: &Path) -> PathBuf {
        // A repository could name any folder, such as the home, and have all of it read.
        let of_project = self.moved_memory(Some(root)).filter(|it| it.join("MEMORY.md").is_file());
        of_project.or_else(|| self.moved_memory(None)).unwrap_or_else(|| {
            let fixed = self.project_folder_name.clone().filter(|name| is_valid_slug(name));
            let name = fixed.unwrap_or_else(|| slug(&main_root.to_string_lossy()));
            self.config_folder().join("projects").join(name).join("memory")
        })
    }

    /// Whether the file is auto memory in a folder that the user chose. No rule holds for such a
    /// file, so a repository's settings have no say in this.
    pub fn is_moved_memory(&self, file: &Path) -> bool {
        is_markdown(file) && self.moved_memory(None).is_some_and(|it| file.parent() == Some(&it))
    }

    pub fn skipped_instructions(&self, root: &Path) -> SkippedInstructions {
        SkippedInstructions(list_setting(&self.settings_files(Some(root)), "claudeMdExcludes"))
    }

    /// Whether the file lies where the settings have the client write plans, inside the project.
    pub fn is_plan_in_project(&self, file: &Path, root: &Path) -> bool {
        if !is_markdown(file) {
            return false;
        }
        let start = self.project_folder().unwrap_or_else(|| root.to_owned());
        let Some(folder) = text_setting(&self.settings_files(Some(&start)), &["plansDirectory"])
        else {
            return false;
        };
        let folder = start.join(folder);
        folder != start && folder.starts_with(&start) && file.parent() == Some(&folder)
    }

    fn moved_memory(&self, project: Option<&Path>) -> Option<PathBuf> {
        let folder = text_setting(&self.settings_files(project), &["autoMemoryDirectory"])?;
        let folder = self.expand_home(&folder);
        let climbs = folder.components().any(|part| part == Component::ParentDir);
        (folder.is_absolute() && !climbs).then_some(folder)
    }
}

fn is_markdown(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "md")
}

fn is_valid_slug(name: &str) -> bool {
    name.len() <= 64 && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
}

/// The client's name for a project's path. It counts in UTF-16 units, and ends a name that it has
/// cut with Java's hash of the path, in base 36.
fn slug(path: &str) -> String {
    let mut name = String::new();
    let mut hash = 0_i32;
    for unit in path.encode_utf16() {
        name.push(char::from_u32(unit.into()).filter(char::is_ascii_alphanumeric).unwrap_or('-'));
        hash = hash.wrapping_mul(31).wrapping_add(unit.into());
    }
    if name.len() <= LONGEST_SLUG {
        return name;
    }
    name.truncate(LONGEST_SLUG);
    name.push('-');
    let hash = hash.unsigned_abs();
    for place in (0..=hash.checked_ilog(36).unwrap_or(0)).rev() {
        name.extend(char::from_digit(hash / 36_u32.pow(place) % 36, 36));
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_gets_the_name_that_the_client_gives_it() {
        assert_eq!(slug("/home/dev/my_shop.é🛒"), "-home-dev-my-shop----");
        let long = slug(&format!("/home/dev/{}", "a".repeat(200)));
        assert_eq!(long, format!("-home-dev-{}-dma8kl", "a".repeat(190)));
    }
}
