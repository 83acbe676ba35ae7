//! A scratch home and git project, with nothing of the developer's own environment.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

pub struct Sandbox {
    pub home: PathBuf,
    /// Where commands and hooks run.
    pub project: PathBuf,
    pub session: String,
    pub variables: Vec<(&'static str, String)>,
    _folder: Folder,
}

/// Fails the test that leaves a process running in it.
struct Folder(tempfile::TempDir);

impl Drop for Folder {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            crate::leftovers::wait_for_none(&wont_store::files::resolve(self.0.path())).unwrap();
        }
    }
}

/// What a hook answered.
#[derive(Debug, Default, PartialEq)]
pub struct Answer {
    /// `deny`, `ask`, `allow`, or empty.
    pub decision: String,
    /// All that the model would read.
    pub text: String,
    /// What only the user sees.
    pub notice: String,
}

impl Sandbox {
    /// Made in the build folder, because guards take the temp folder for disposable.
    pub fn new() -> Self {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let home = wont_store::files::resolve(folder.path());
        let project = home.join("shop");
        fs::create_dir(&project).unwrap();
        fs::write(home.join(".gitconfig"), "[user]\nname = Dev\nemail = dev@example.com\n")
            .unwrap();
        // On Windows a test has no way to wait for a job.
        let variables =
            if cfg!(unix) { Vec::new() } else { vec![("WONT_BACKGROUND", "off".to_owned())] };
        let sandbox =
            Self { home, project, session: "first".into(), variables, _folder: Folder(folder) };
        sandbox.git("init -b main");
        sandbox.put("README.md", "Shop\n");
        sandbox.commit("chore: open the shop");
        sandbox
    }

    pub fn with(mut self, name: &'static str, value: &str) -> Self {
        self.variables.push((name, value.to_owned()));
        self
    }

    /// For a test of what happens before a job has run, or with none.
    pub fn without_jobs(self) -> Self {
        self.with("WONT_BACKGROUND", "off")
    }

    pub fn data(&self) -> PathBuf {
        self.home.join(".local/share/wont")
    }

    pub fn folders(&self) -> wont_store::Folders {
        let folders = wont_store::Folders::under(&self.data(), self.home.clone());
        wont_store::Folders { cache: self.home.join(".cache/wont"), ..folders }
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("HOME", &self.home).env("PATH", std::env::var_os("PATH").unwrap());
        if cfg!(windows) {
            // Windows finds the home folder through this, and starts little without the others.
            command.env("USERPROFILE", &self.home);
            for name in ["SystemRoot", "PATHEXT", "TEMP"] {
                command.envs(std::env::var_os(name).map(|value| (name, value)));
            }
        }
        command.envs(self.variables.iter().cloned()).current_dir(&self.project);
        command
    }

    /// Returns once the command and every job that it started have ended.
    pub fn run(&self, args: &[&str], input: &[u8]) -> Output {
        let binary = env!("CARGO_BIN_EXE_wont");
        let mut wont = self.command(if cfg!(unix) { "/bin/sh" } else { binary });
        if cfg!(unix) {
            // A job inherits this copy of the pipe, which is read to its end.
            wont.args(["-c", r#"exec "$0" "$@" 3>&2"#, binary]);
        }
        let mut child = wont
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // Input past a limit is refused before it has all been read.
        let _ = child.stdin.take().unwrap().write_all(input);
        child.wait_with_output().unwrap()
    }

    /// The output of a command that must succeed.
    pub fn wont(&self, args: &[&str]) -> String {
        let output = self.run(args, b"");
        assert!(output.status.success(), "{args:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// The error of a command that must fail.
    pub fn error(&self, args: &[&str]) -> String {
        let output = self.run(args, b"");
        assert!(!output.status.success(), "{args:?} succeeded");
        String::from_utf8(output.stderr).unwrap()
    }

    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.wont(&[args, &["--json"]].concat())).unwrap()
    }

    /// Saves a private note with this front matter.
    pub fn note(&self, id: &str, front: &str, text: &str) {
        let output = self.run(
            &["remember", "--id", id, "--file", "-"],
            format!("---\n{front}\n---\n{text}\n").as_bytes(),
        );
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    pub fn git(&self, args: &str) -> String {
        let args = &args.replace(std::path::MAIN_SEPARATOR, "/");
        let output = self.command("git").args(shlex::split(args).unwrap()).output().unwrap();
        assert!(output.status.success(), "git {args}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn commit(&self, message: &str) {
        self.git("add -A");
        self.git(&format!("commit --allow-empty -m '{message}'"));
    }

    pub fn put(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let file = self.project.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
    }

    pub fn payload(&self, event: &str, fields: &Value) -> Vec<u8> {
        let mut payload =
            json!({ "session_id": self.session, "cwd": self.project, "hook_event_name": event });
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        payload.to_string().into_bytes()
    }

    /// Runs the hooks that the plugin has for an event, and joins their answers.
    pub fn hook(&self, event: &str, fields: &Value) -> Answer {
        let payload = self.payload(event, fields);
        let mut answer = Answer::of(&self.run(&["hook"], &payload));
        if ["SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure"]
            .contains(&event)
        {
            let afterwards = Answer::of(&self.run(&["hook", "--afterwards"], &payload));
            answer.text += &afterwards.text;
            answer.notice += &afterwards.notice;
        }
        answer
    }

    /// Begins a new session.
    pub fn start(&mut self, session: &str) -> Answer {
        session.clone_into(&mut self.session);
        self.hook("SessionStart", &json!({ "source": "startup" }))
    }

    pub fn prompt(&self, text: &str) -> Answer {
        self.hook("UserPromptSubmit", &json!({ "prompt": text }))
    }

    pub fn stop(&self) -> Answer {
        self.reply("Done.")
    }

    pub fn end_batch(&self) {
        self.hook("PostToolBatch", &json!({ "tool_calls": [] }));
    }

    /// Asks about a command, which is never run.
    pub fn propose(&self, command: &str) -> Answer {
        self.hook("PreToolUse", &call("Bash", json!({ "command": command })))
    }

    /// Holds commands to the strictest action that `wont check` gives each.
    #[track_caller]
    pub fn assert_verdicts(&self, verdict: &str, commands: &[&str]) {
        for command in commands {
            assert_eq!(self.json(&["check", command])["verdict"], verdict, "{command}");
        }
    }

    /// Reports any tool's call as it would go, unless the hook stops it.
    pub fn use_tool(&self, tool: &str, input: Value) -> Answer {
        let mut fields = call(tool, input);
        let answer = self.hook("PreToolUse", &fields);
        if answer.decision.is_empty() {
            fields["tool_response"] = json!({});
            self.hook("PostToolUse", &fields);
        }
        self.end_batch();
        answer
    }

    pub fn read(&self, path: &str) -> Answer {
        self.use_tool("Read", json!({ "file_path": self.project.join(path) }))
    }

    pub fn reply(&self, text: &str) -> Answer {
        self.hook("Stop", &json!({ "stop_hook_active": false, "last_assistant_message": text }))
    }

    /// Reports a command as run, with this exit status and output.
    pub fn ran(&self, command: &str, succeeded: bool, output: &str) -> Answer {
        let mut fields = call("Bash", json!({ "command": command }));
        fields["tool_response"] = json!({ "stdout": output });
        fields["error"] = json!(format!("Exit code 1\n{output}"));
        self.hook(if succeeded { "PostToolUse" } else { "PostToolUseFailure" }, &fields)
    }

    /// Writes a file as the Write tool would, unless the hook stops it.
    pub fn write(&self, path: &str, content: &str) -> Answer {
        let file = self.project.join(path);
        let mut fields = call("Write", json!({ "file_path": file, "content": content }));
        let answer = self.hook("PreToolUse", &fields);
        if answer.decision.is_empty() {
            fields["tool_response"] =
                json!({ "type": if file.exists() { "update" } else { "create" } });
            self.put(path, content);
            self.hook("PostToolUse", &fields);
        }
        self.end_batch();
        answer
    }
}

pub fn call(tool: &str, input: Value) -> Value {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    json!({ "tool_name": tool, "tool_input": input, "tool_use_id": format!("toolu_{}", CALLS.fetch_add(1, Ordering::Relaxed)) })
}

impl Answer {
    /// Holds every hook to its contract: exit 0, and nothing or one JSON object.
    pub fn of(output: &Output) -> Self {
        assert_eq!(output.status.code(), Some(0), "{}", String::from_utf8_lossy(&output.stderr));
        if output.stdout.is_empty() {
            return Self::default();
        }
        let reply: Value = serde_json::from_slice(&output.stdout).unwrap();
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let inner = &reply["hookSpecificOutput"];
        Self {
            decision: text(&inner["permissionDecision"]),
            text: text(&inner["permissionDecisionReason"]) + &text(&inner["additionalContext"]),
            notice: text(&reply["systemMessage"]),
        }
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is missing from:\n{text}");
}
