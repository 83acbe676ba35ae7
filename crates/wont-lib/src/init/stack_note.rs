//! A scan in the words of the note that keeps it.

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

    pub fn stack(&self) -> String {
        [names(&self.languages), self.frameworks.clone()].concat().join(", ")
    }

    pub fn commands(&self, which: fn(&Commands) -> &Option<String>) -> String {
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
