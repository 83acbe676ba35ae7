//! What the guard must not take on trust. Commands are only ever text here: none is run.

mod databases;
mod edits;
mod git;
mod names;
mod own_files;
mod scripts;
mod servers;
mod subagents;
mod unreadable;
mod warnings;
mod yeses;

use serde_json::json;

use crate::sandbox::{Sandbox, call};

impl Sandbox {
    /// Each line of the table is a verdict and a command, in which `⏎` is a line break.
    #[track_caller]
    fn judges(&self, table: &str) {
        let mut wrong = Vec::new();
        for line in table.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let (expected, command) = line.split_once(' ').unwrap();
            let answer = self.propose(&command.replace('⏎', "\n"));
            if answer.decision != expected.replace("pass", "") {
                wrong.push(format!("{line}: {answer:?}"));
            }
        }
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }

    /// Plays a command through both hooks, as after a yes. `effect` does to the files what it would have.
    fn plays(&self, command: &str, effect: impl FnOnce()) -> String {
        let fields = call("Bash", json!({ "command": command }));
        let decision = self.hook("PreToolUse", &fields).decision;
        effect();
        self.hook("PostToolUse", &fields);
        decision
    }

    pub fn rename(&self, from: &str, to: &str) {
        let to = self.project.join(to);
        std::fs::create_dir_all(to.parent().unwrap()).unwrap();
        std::fs::rename(self.project.join(from), to).unwrap();
    }
}

/// A project whose README has an uncommitted change.
fn edited() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.put(".gitignore", "node_modules/\ndist/\n.env\n");
    sandbox.put("src/app.js", "one");
    sandbox.commit("Start");
    sandbox.put("README.md", "Edited\n");
    sandbox
}
