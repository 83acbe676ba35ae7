//! Writes sessions as OpenCode stores them.

use std::cell::Cell;
use std::path::PathBuf;

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

pub const DATA: &str = ".local/share/opencode";
pub const BEGINNING: i64 = 1_770_000_000_000;

const TABLES: &str = "PRAGMA journal_mode = WAL;
    CREATE TABLE session (id TEXT PRIMARY KEY, parent_id, directory, title, time_created, time_updated);
    CREATE TABLE message (id TEXT PRIMARY KEY, session_id, time_created, time_updated, data);
    CREATE TABLE part (id TEXT PRIMARY KEY, message_id, session_id, time_updated, data);";

pub struct Store {
    pub path: PathBuf,
    pub connection: Connection,
    /// Where the next session runs.
    pub folder: PathBuf,
    clock: Cell<i64>,
}

impl Store {
    pub fn new(sandbox: &Sandbox) -> Self {
        let path = sandbox.home.join(DATA).join("opencode.db");
        sandbox.put(&path, "");
        let connection = Connection::open(&path).unwrap();
        connection.execute_batch(TABLES).unwrap();
        Self { path, connection, folder: sandbox.project.clone(), clock: BEGINNING.into() }
    }

    fn tick(&self) -> i64 {
        self.clock.replace(self.clock.get() + 1000)
    }

    pub fn session(&self, id: &str, parent: Option<&str>) {
        let insert = "INSERT INTO session VALUES (?1, ?2, ?3, 'Rounding', ?4, ?4)";
        self.connection.execute(insert, (id, parent, self.folder.to_str(), self.tick())).unwrap();
    }

    pub fn message(&self, session: &str, mut message: Value, parts: &[Value]) {
        let now = self.tick();
        let id = format!("msg_{now}");
        message["time"] = json!({"created": now, "completed": now + 1});
        let insert = "INSERT INTO message VALUES (?1, ?2, ?3, ?3, ?4)";
        self.connection.execute(insert, (&id, session, now, message.to_string())).unwrap();
        for (index, part) in parts.iter().enumerate() {
            let row = (format!("prt_{now}_{index:02}"), &id, session, now, part.to_string());
            self.connection.execute("INSERT INTO part VALUES (?1, ?2, ?3, ?4, ?5)", row).unwrap();
        }
    }

    pub fn user(&self, session: &str, parts: &[Value]) {
        self.message(session, json!({"role": "user"}), parts);
    }

    pub fn agent(&self, session: &str, parts: &[Value]) {
        self.message(session, json!({"role": "assistant", "finish": "stop"}), parts);
    }

    /// A session of one prompt and its answer.
    pub fn chat(&self, id: &str, answer: &str) {
        self.session(id, None);
        self.user(id, &[text("Tell me")]);
        self.agent(id, &[text(answer)]);
    }

    pub fn fork(&self, from: &str, id: &str) {
        self.session(id, None);
        for copy in [
            "INSERT INTO message SELECT id || ?2, ?2, time_created, time_updated, data FROM message",
            "INSERT INTO part SELECT id || ?2, message_id || ?2, ?2, time_updated, data FROM part",
        ] {
            self.connection.execute(&format!("{copy} WHERE session_id = ?1"), [from, id]).unwrap();
        }
    }
}

pub fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

pub fn synthetic(text: &str) -> Value {
    json!({"type": "text", "text": text, "synthetic": true})
}

pub fn tool(id: &str, tool: &str, state: Value) -> Value {
    json!({"type": "tool", "callID": id, "tool": tool, "state": state})
}

/// The command is the call's id too.
pub fn ran(command: &str, exit: Option<i32>, output: &str) -> Value {
    let (input, metadata) = (json!({"command": command}), json!({"exit": exit}));
    let state =
        json!({"status": "completed", "input": input, "output": output, "metadata": metadata});
    tool(command, "bash", state)
}

pub fn failed(command: &str, error: &str) -> Value {
    tool(command, "bash", json!({"status": "error", "input": {"command": command}, "error": error}))
}
