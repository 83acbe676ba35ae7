//! The project in which the manual's examples take place: a shop with two weeks of history.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::sandbox::Sandbox;
use crate::transcript::Transcript;

/// The session that is under way.
pub const TODAY: &str = "c41d9a07-today";
const NOW: &str = "2025-11-14T15:00:00Z";
const OPENED: &str = "2025-11-01T09:00:00Z";
/// All that examples can start, so that none comes upon a client of the developer's own.
const PROGRAMS: [&str; 8] = ["bash", "cat", "git", "grep", "head", "mkdir", "sh", "tail"];

const FILES: [(&str, &str); 8] = [
    ("docs/schema.md", "# Tables\n"),
    ("package.json", r#"{"packageManager": "pnpm@9.0.0", "scripts": {"test": "vitest run"}}"#),
    ("CLAUDE.md", INSTRUCTIONS),
    (".gitignore", ".env\nnode_modules/\n"),
    ("src/cart.ts", "export const total = 0;\n"),
    ("src/cart.test.ts", "import { total } from './cart';\n"),
    ("src/export.ts", "export const poolSize = 2;\n"),
    ("migrations/001_orders.sql", "CREATE TABLE orders (id int);\n"),
];
const WIDER_POOL: &str = "export const poolSize = 8;\n";
const INSTRUCTIONS: &str = "# Shop

- Use `pnpm`, not `npm`.
- Run `pnpm test` before committing.
- Never use `as any`.
- Keep functions small and name them well.
";
/// Each session's id and day, what was asked, the file that changed, and the answer.
const SESSIONS: [(&str, u8, &str, &str, &str); 8] = [
    ("0b7c3f12", 3, "Add coupons", "coupon", "Coupons apply before tax."),
    (
        "19e4d8a5",
        4,
        "Number the invoices",
        "invoice",
        "Invoices take their number from a sequence.",
    ),
    ("2fa61c90", 5, "Warn when stock is low", "stock", "A warning goes out under ten items."),
    (
        "741b05e6",
        6,
        "The nightly export hangs",
        "export",
        "The export timed out because each worker waited on a connection pool of two.",
    ),
    ("83d2e7bb", 7, "Work out tax by line", "tax", "Tax is now rounded for each line."),
    ("9c05ab34", 11, "Let guests check out", "guest", "Guests need only an address."),
    ("a6f8104d", 12, "Search by product name", "search", "Search ignores case and accents."),
    ("be3957c1", 13, "Allow partial refunds", "refund", "A refund may now cover some lines."),
];

pub fn open() -> Sandbox {
    let sandbox = Sandbox::new();
    let bin = sandbox.home.join("bin");
    fs::create_dir(&bin).unwrap();
    symlink(env!("CARGO_BIN_EXE_wont"), bin.join("wont")).unwrap();
    for program in PROGRAMS {
        symlink(which::which(program).unwrap(), bin.join(program)).unwrap();
    }
    let mut sandbox = sandbox
        .with("PATH", bin.to_str().unwrap())
        .with("CI", "true")
        .with("TZ", "UTC")
        .with("WONT_NOW", NOW)
        .with("GIT_AUTHOR_DATE", OPENED)
        .with("GIT_COMMITTER_DATE", OPENED);
    FILES.iter().for_each(|(path, text)| sandbox.put(path, text));
    sandbox.git("add --all");
    sandbox.git("commit --amend --reset-author --no-edit");
    let widened = "2025-11-06T10:09:00Z";
    sandbox = sandbox.with("GIT_AUTHOR_DATE", widened).with("GIT_COMMITTER_DATE", widened);
    sandbox.put("src/export.ts", WIDER_POOL);
    sandbox.commit("The nightly export hangs");
    sandbox.add_remotes();
    (0..SESSIONS.len()).for_each(|number| sandbox.add_past_session(number));
    // An agent for `install` to find.
    fs::create_dir(sandbox.home.join(".codex")).unwrap();

    sandbox.start(TODAY);
    sandbox.write("src/cart.ts", "export const total = 100;\n");
    sandbox.ran("pnpm test", true, "");
    sandbox
}

impl Sandbox {
    /// `git@example.com:me/` leads to local repositories.
    fn add_remotes(&self) {
        let remotes = self.home.join("remotes");
        let remotes = remotes.display();
        self.git(&format!("config --global 'url.{remotes}/.insteadOf' git@example.com:me/"));
        self.git("init --bare ../remotes/notes.git");
        self.git("init --bare ../remotes/shop.git");
        self.git("remote add origin git@example.com:me/shop.git");
        self.git("push --set-upstream origin main");
    }

    /// The agent slips less as the days go by.
    fn add_past_session(&self, number: usize) {
        let (id, day, prompt, file, answer) = SESSIONS[number];
        let run = |session: Transcript, command: &str| {
            session.call("Bash", json!({ "command": command }), "Done.")
        };
        let mut session = Transcript::new(self, id, &format!("2025-11-{day:02}")).user(prompt);
        session =
            run(session, if number.is_multiple_of(3) { "npm install" } else { "pnpm install" });
        let code = if file == "export" { WIDER_POOL } else { "export {};\n" };
        session = session.write(&format!("src/{file}.ts"), code);
        if number > 2 && number != 4 {
            session = run(session, "pnpm test");
        }
        run(session, &format!("git commit -am '{prompt}'")).agent(answer).save(self);
    }
}
