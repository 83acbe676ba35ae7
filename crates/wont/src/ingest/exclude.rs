//! The folders that the user keeps out of history.

use std::path::Path;

use wont_store::files::resolve;

use crate::app::App;

/// An entry of `exclude` is a folder, from the home folder unless it is absolute, and may hold
/// wildcards.
pub fn is_excluded(app: &App, cwd: &Path) -> bool {
    app.config.exclude.iter().any(|entry| {
        let entry = entry
            .strip_prefix('~')
            .map_or(entry.as_str(), |rest| rest.trim_start_matches(['/', '\\']));
        let folder = resolve(&app.folders.home.join(entry));
        let pattern = folder.to_string_lossy().replace('\\', "/");
        let is_it = |above: &Path| {
            above == folder
                || fast_glob::glob_match(&pattern, above.to_string_lossy().replace('\\', "/"))
        };
        resolve(cwd).ancestors().any(is_it)
    })
}
