//! A note in the manual is saved, and its `breaks` and `keeps` are put to the real hook.

use serde_json::{Value, json};
use wont_core::note::Note;

use crate::sandbox::{Sandbox, assert_has, call};

impl Sandbox {
    pub(super) fn prove_note(&mut self, text: &str) {
        let saved = self.run(&["remember", "--json", "--file", "-"], text.as_bytes());
        assert!(saved.status.success(), "{text}{}", String::from_utf8_lossy(&saved.stderr));
        let saved: Value = serde_json::from_slice(&saved.stdout).unwrap();
        let id = saved["id"].as_str().unwrap();
        let Note { spec, summary, .. } = wont_guards::validate(text).unwrap();
        assert_has(&self.wont(&["show", id]), &summary);

        let breaks = spec.breaks.iter().map(|example| (example, true));
        let examples = breaks.chain(spec.keeps.iter().map(|example| (example, false)));
        for (number, (example, must_fire)) in examples.enumerate() {
            self.start(&format!("{id}-{number}"));
            spec.conditions.iter().for_each(|condition| self.make_true(condition));
            let (event, fields) = self.event_of(&spec.when[0], example);
            let reply = self.run(&["hook"], &self.payload(event, &fields)).stdout;
            let reply = String::from_utf8(reply).unwrap();
            assert_eq!(reply.contains(&format!("[{id}]")), must_fire, "{text}{example}\n{reply}");
            self.git("reset --hard");
        }
    }

    fn make_true(&self, condition: &str) {
        match condition.split_once(' ').unwrap() {
            ("wrote", "@source") => drop(self.write("src/cart.ts", "export const total = 1;\n")),
            ("wrote", file) => drop(self.write(file, "changed\n")),
            ("staged", file) => {
                self.put(file, "changed\n");
                self.git(&format!("add {file}"));
            }
            // An example begins in the root.
            ("not", "in web") => {}
            ("branch", name) => drop(self.git(&format!("switch {name}"))),
            _ => panic!("`{condition}` cannot be made true here"),
        }
    }

    fn event_of(&self, trigger: &str, example: &str) -> (&'static str, Value) {
        let before = |tool, input| ("PreToolUse", call(tool, input));
        let run = |command: &str| before("Bash", json!({ "command": command }));
        let (path, content) = example.split_once(": ").unwrap_or((example, ""));
        let file = self.project.join(path);
        match trigger.split(' ').next().unwrap() {
            "commit" if !example.contains("git ") => {
                run(&format!("git commit -m {}", shlex::try_quote(example).unwrap()))
            }
            "write" | "create" | "edit" if !path.contains(' ') => {
                before("Write", json!({ "file_path": file, "content": content }))
            }
            "delete" => {
                self.put(path, content);
                before("Write", json!({ "file_path": file, "content": "" }))
            }
            "read" if !path.contains(' ') => before("Read", json!({ "file_path": file })),
            "tool" => before(example, json!({})),
            "fail" => {
                let mut fields = call("Bash", json!({ "command": "pnpm dev" }));
                fields["error"] = json!(format!("Exit code 1\n{example}"));
                ("PostToolUseFailure", fields)
            }
            "prompt" => ("UserPromptSubmit", json!({ "prompt": example })),
            "reply" => ("Stop", json!({ "last_assistant_message": example })),
            _ => run(example),
        }
    }
}
