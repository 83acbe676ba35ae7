//! What the text of a `.gitignore` at a worktree's root names, for where git cannot be asked.

use ignore::gitignore::{Gitignore as Matcher, GitignoreBuilder};

#[derive(Clone, Debug)]
pub struct Gitignore(Matcher);

impl Gitignore {
    pub fn parse(text: &str) -> Option<Self> {
        let mut builder = GitignoreBuilder::new("");
        for line in text.lines() {
            // Git too passes over a line that is no pattern.
            let _ = builder.add_line(None, line);
        }
        builder.build().ok().map(Self)
    }

    /// `file` is from the worktree's root.
    pub fn names(&self, file: &str) -> bool {
        self.0.matched_path_or_any_parents(file.trim_start_matches('/'), false).is_ignore()
    }
}
