//! A scan in words: for the terminal, and for the note that keeps it.

use std::fmt;

use wont_core::text::count;

use super::Report;
use super::scan::{Commands, Scan, Share};

impl Scan {
    /// `None` where nothing was found. Sizes are left out, since they would soon be untrue.
    pub fn note(&self) -> Option<String> {
        let sentence =
            |opening: &str, rest: String| (!rest.is_empty()).then(|| format!("{opening} {rest}."));
        let sentences = [
            sentence("Stack:", self.stack()),
            sentence("Test with", self.commands(|it| &it.test)),
            sentence("Build with", self.commands(|it| &it.build)),
            sentence("Commit subjects:", self.commit_convention.clone().unwrap_or_default()),
        ];
        let summary = sentences.into_iter().flatten().collect::<Vec<_>>().join(" ");
        let modules = sentence("\n\nMain modules:", names(&self.modules).join(", "));
        (!summary.is_empty()).then(|| summary + &modules.unwrap_or_default())
    }

    fn stack(&self) -> String {
        [names(&self.languages), self.frameworks.clone()].concat().join(", ")
    }

    fn commands(&self, which: fn(&Commands) -> &Option<String>) -> String {
        let in_words = |package: &Commands| {
            let place = if package.folder.is_empty() {
                String::new()
            } else {
                format!(" in {}", package.folder)
            };
            which(package).as_ref().map(|command| format!("`{command}`{place}"))
        };
        self.packages.iter().filter_map(in_words).collect::<Vec<_>>().join(", ")
    }
}

fn names(shares: &[Share]) -> Vec<&str> {
    shares.iter().map(|share| share.name.as_str()).collect()
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scan = &self.scan;
        let modules: Vec<_> =
            scan.modules.iter().map(|it| format!("{} ({})", it.name, it.source_files)).collect();
        let critical: Vec<_> =
            scan.critical_paths.iter().map(|it| format!("{} ({})", it.path, it.why)).collect();
        let rows = [
            (
                "Size",
                format!("{}, {} of them source", count(scan.files, "file"), scan.source_files),
            ),
            ("Stack", scan.stack()),
            ("Test", scan.commands(|it| &it.test)),
            ("Build", scan.commands(|it| &it.build)),
            ("Commits", scan.commit_convention.clone().unwrap_or_default()),
            ("Modules", modules.join(", ")),
            ("Critical?", critical.join(", ")),
        ];
        for (name, value) in rows.iter().filter(|(_, value)| !value.is_empty()) {
            writeln!(out, "{name:10} {value}")?;
        }
        let done = self.done.join("\n");
        writeln!(out, "\n{}", if done.is_empty() { "No note was changed." } else { &done })?;
        if !self.questions.is_empty() {
            writeln!(out, "\nStill open, and asked by /wont:init:")?;
        }
        self.questions.iter().try_for_each(|question| writeln!(out, "- {}", question.ask))
    }
}
