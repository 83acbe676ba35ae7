//! All that Wont says in a day, word for word. `SNAPSHOTS=overwrite cargo test messages` writes it anew.

use std::fmt::Write;

use serde_json::json;
use snapbox::{assert_data_eq, file};

use crate::sandbox::{Answer, Sandbox};

struct Transcript {
    sandbox: Sandbox,
    text: String,
}

impl Transcript {
    fn new() -> Self {
        let sandbox = Sandbox::new().with("WONT_NOW", "2027-03-01T10:00:00Z").with("TZ", "UTC");
        sandbox.put("package.json", r#"{"scripts": {"test": "vitest"}}"#);
        sandbox.put("src/cart.js", "export function total(items) { return 0; }\n");
        sandbox.put("src/checkout.js", "import { total } from './cart.js';\ntotal([]);\n");
        sandbox.commit("feat: add the cart");
        Self { sandbox, text: String::new() }
    }

    fn hook(&mut self, what: &str, act: impl FnOnce(&mut Sandbox) -> Answer) {
        let Answer { decision, text, notice } = act(&mut self.sandbox);
        writeln!(self.text, "# {what}").unwrap();
        for (name, text) in [("decision", decision), ("agent", text), ("user", notice)] {
            if !text.is_empty() {
                writeln!(self.text, "{name}: {text}").unwrap();
            }
        }
        self.text.push('\n');
    }

    fn command(&mut self, line: &str) {
        let words = shlex::split(line).unwrap();
        let output = self.sandbox.run(&Vec::from_iter(words.iter().map(String::as_str)), b"");
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        writeln!(self.text, "$ wont {line}\n{printed}").unwrap();
    }

    fn into_text(self) -> String {
        self.text.replace(self.sandbox.home.to_str().unwrap(), "~")
    }
}

#[test]
fn what_the_hooks_say() {
    let mut day = Transcript::new();
    let note = |id, keys, text| day.sandbox.note(id, keys, text);
    note("pnpm", "kind: correction\nwhen: run npm\naction: remind", "Use pnpm, not npm.");
    note("no-console", "when: write src/**\nmatch: console\\.log\naction: deny", "Use the logger.");
    note("deploys", "when: run make deploy\naction: ask", "Only a person deploys.");
    note(
        "cents",
        "kind: decision\ncites: src/cart.js\nrejected: 'Decimals: they drifted'\nrevisit: after 2027-02-01",
        "Totals are whole cents.",
    );
    note("refunds", "kind: task\ndue: 2027-03-01", "Partial refunds round each line.");
    day.hook("A start", |it| it.start("first"));
    day.hook("A prompt that names what was rejected", |it| {
        it.prompt("Switch the totals to decimals")
    });
    day.hook("A reminder", |it| it.propose("npm install"));
    day.hook("A refusal", |it| it.write("src/log.js", "console.log(1)"));
    day.hook("A question", |it| it.propose("make deploy"));
    day.hook("An edit of a cited file", |it| {
        it.write("src/cart.js", "export function total() { return 1; }\n")
    });
    day.hook("Unsaved work", |it| it.propose("git reset --hard"));
    day.hook("A secret", |it| {
        it.write(
            "src/key.js",
            &["const key = 'ghp_", "Zx81kQm3Vb7LpT0aHs5dJw9RcY2nE6uFg4Ki';"].concat(),
        )
    });
    day.hook("A stop with work left", |it| it.stop());
    day.hook("Wrapping up", |it| it.prompt("That's all for today"));
    day.hook("The stop after it", |it| it.stop());
    day.hook("The end", |it| it.hook("SessionEnd", &json!({})));
    day.hook("The next start", |it| it.start("second"));
    assert_data_eq!(day.into_text(), file!["messages/hooks.txt"]);
}

#[test]
fn what_commands_say_when_they_work_and_when_they_cannot() {
    let mut day = Transcript::new();
    for line in [
        "list",
        "remember --id pnpm --when 'run npm' --action remind Use pnpm, not npm.",
        "remember --when 'run npm' --action remind Use pnpm, not npm.",
        "remember --when 'runs npm' Use pnpm.",
        "remember --when 'run npm' --set breaks=yarn Use pnpm here.",
        "list",
        "check 'npm ci'",
        "check 'pnpm ci'",
        "mute pnpm",
        "unmute pnpm",
        "unmute pnpm",
        "edit pnpm --set action=deny",
        "show pnpn",
        "show @nothing",
        "replay",
        "audit",
        "review",
        "review --accept nothing",
        "recall zebras",
        "sync",
        "export",
        "digest",
        "forget pnpm",
        "undo",
        "forget secret",
    ] {
        day.command(line);
    }
    assert_data_eq!(day.into_text(), file!["messages/commands.txt"]);
}
