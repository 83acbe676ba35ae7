//! One question to the user's own model through their client: no tools, no hooks and no saved session.

mod claude;
mod codex;
mod gemini;

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Home;

pub struct Question<'a> {
    /// In place of the client's own system prompt.
    pub role: &'a str,
    /// The JSON schema of the answer.
    pub schema: &'a str,
    /// In US dollars.
    pub max_cost: f64,
    /// An empty folder to work in, which the caller removes.
    pub folder: &'a Path,
}

/// What a client printed.
pub struct Printed<'a> {
    pub output: &'a str,
    pub errors: &'a str,
}

pub trait Answerer {
    fn title(&self) -> &'static str;

    fn find(&self, home: &Path) -> Option<PathBuf>;

    /// Whether it stops at a cost.
    fn limits_cost(&self) -> bool {
        false
    }

    /// A command that reads the question's text on standard input.
    fn command(&self, program: &Path, question: &Question<'_>) -> io::Result<Command>;

    /// The model's answer, or the client's own words for what went wrong.
    fn read(&self, printed: &Printed<'_>) -> Result<String, String>;

    /// The folders in which it has saved the conversation all the same.
    fn leftovers(&self, _home: &Home, _question: &Question<'_>) -> Vec<PathBuf> {
        Vec::new()
    }
}

/// The first client that is installed, and its program.
pub fn find(home: &Path) -> Option<(&'static dyn Answerer, PathBuf)> {
    let all: [&dyn Answerer; 3] =
        [&crate::claude::Claude, &crate::codex::Codex, &crate::gemini::Gemini];
    all.into_iter().find_map(|client| Some((client, client.find(home)?)))
}

impl Question<'_> {
    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        // A client may leave the question in a temporary file.
        command.current_dir(self.folder).env("TMPDIR", self.folder).env("WONT_OFF", "1");
        command
    }

    fn file(&self, name: &str, text: &str) -> io::Result<PathBuf> {
        let file = self.folder.join(name);
        std::fs::write(&file, text)?;
        Ok(file)
    }
}

impl Printed<'_> {
    fn last_error(&self) -> String {
        let mut lines = self.errors.lines().rev().chain(self.output.lines().rev());
        lines.find(|line| !line.trim().is_empty()).unwrap_or("it printed nothing").to_owned()
    }
}
