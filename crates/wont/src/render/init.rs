//! The scan of a project.

use std::fmt;

use wont_core::text::count;
use wont_lib::init::InitReport;

use super::Render;

impl Render for InitReport {
    fn render(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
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
            writeln!(out, "\nQuestions that /wont:init will ask you:")?;
        }
        self.questions.iter().try_for_each(|question| writeln!(out, "- {}", question.ask))
    }
}
