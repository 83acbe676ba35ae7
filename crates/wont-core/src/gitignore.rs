//! What the text of a `.gitignore` at a worktree's root names, for where git cannot be asked.

use ignore::gitignore::{Gitignore as Matcher, GitignoreBuilder};

#[derive(Clone, Debug)]
pub struct Gitignore(Matcher);

impl Gitignore {
    pub fn parse(text: &str) -> Option<Self> {
        let mut builder = GitignoreBuilder::new("");
        for line in text.lines() {
            // The library would read braces as alternatives, which git does not.
            let line = line.replace(r"\{", "{").replace(r"\}", "}");
            let line = line.replace('{', r"\{").replace('}', r"\}");
            // Git too passes over a line that is no pattern.
            let _ = builder.add_line(None, &line);
        }
        builder.build().ok().map(Self)
    }

    /// `file` is from the worktree's root.
    pub fn names(&self, file: &str) -> bool {
        self.0.matched_path_or_any_parents(file.trim_start_matches('/'), false).is_ignore()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn braces_stand_for_themselves() {
        let ignored = Gitignore::parse("*.{conf,pem}\n\\{draft\\}\n{{name}}/").unwrap();
        assert!(!ignored.names("app.conf"));
        for file in ["app.{conf,pem}", "{draft}", "{{name}}/a.txt"] {
            assert!(ignored.names(file), "{file}");
        }
    }
}
