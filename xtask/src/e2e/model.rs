//! A model's API on loopback that answers from a script and records what it is sent.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

const COMPACTION_PHRASE: &str = "create a detailed summary of the conversation";
/// Marks the one request without tools that the script answers.
const AUDIT_PHRASE: &str = "into rules for Wont";
/// Where a message of any dialect holds text.
const TEXT_KEYS: &str = "text content output parts functionResponse response error";

/// One answer of the model.
#[derive(Clone)]
pub enum Turn {
    Say(String),
    /// Tool calls made at once, each a name and its input.
    Call(Vec<(String, Value)>),
    /// No answer ever comes.
    Hang,
}

pub fn say(text: &str) -> Turn {
    Turn::Say(text.to_owned())
}

pub fn call(tool: &str, input: Value) -> Turn {
    Turn::Call(vec![(tool.to_owned(), input)])
}

pub fn bash(command: &str) -> Turn {
    call("Bash", json!({"command": command}))
}

/// The client takes a relative path from its working folder.
pub fn write(path: &str, content: &str) -> Turn {
    call("Write", json!({"file_path": path, "content": content}))
}

/// The calls of several turns as one batch.
pub fn together(turns: impl IntoIterator<Item = Turn>) -> Turn {
    let calls = turns.into_iter().flat_map(|turn| match turn {
        Turn::Call(calls) => calls,
        Turn::Say(_) | Turn::Hang => Vec::new(),
    });
    Turn::Call(calls.collect())
}

#[derive(Default)]
pub struct Script {
    pub main: VecDeque<Turn>,
    pub subagent: VecDeque<Turn>,
}

/// The requests that the model got. Request `n` is the one that turn `n` answered, so it holds
/// the results of turn `n - 1`.
#[derive(Default)]
pub struct Requests {
    pub main: Vec<Request>,
    pub subagent: Vec<Request>,
}

pub struct Request {
    /// All the text of the conversation.
    pub whole: Text,
    /// The part that came after the model's last answer.
    pub news: Text,
    /// The request as it was sent, with the system prompt and the tools.
    pub body: Text,
}

/// Text to assert on.
pub struct Text(pub String);

impl Text {
    pub fn has(&self, part: &str) -> Result<&Self> {
        ensure!(self.0.contains(part), "{part:?} is missing from:\n{}", self.0);
        Ok(self)
    }

    pub fn lacks(&self, part: &str) -> Result<&Self> {
        ensure!(!self.0.contains(part), "{part:?} should not be in:\n{}", self.0);
        Ok(self)
    }
}

/// How one maker's API spells requests and answers.
pub struct Dialect {
    /// How the path of a request for an answer ends.
    pub path: &'static str,
    pub read: fn(&Value) -> Result<Request>,
    /// Takes the name of the model that was asked.
    pub stream: fn(&Turn, &Value) -> String,
}

pub struct Model {
    server: Arc<Server>,
    worker: JoinHandle<Result<Requests>>,
}

impl Model {
    pub fn speaking(
        dialect: &'static Dialect,
        script: Script,
    ) -> Result<(Self, mpsc::Receiver<()>)> {
        let server = Arc::new(Server::http("127.0.0.1:0").map_err(|error| anyhow!(error))?);
        let (hang, hung) = mpsc::channel();
        let shared = Arc::clone(&server);
        let worker = thread::spawn(move || serve(&shared, dialect, script, &hang));
        Ok((Self { server, worker }, hung))
    }

    pub fn address(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    /// Stops serving. It is an error unless the script was played exactly to its end.
    pub fn finish(self) -> Result<Requests> {
        self.server.unblock();
        self.worker.join().map_err(|_| anyhow!("the scripted model panicked"))?
    }
}

fn serve(
    server: &Server,
    dialect: &Dialect,
    mut script: Script,
    hang: &mpsc::Sender<()>,
) -> Result<Requests> {
    let mut requests = Requests::default();
    let mut unanswered = Vec::new();
    let mut unscripted = None;
    for mut http in server.incoming_requests() {
        if !http.url().split('?').next().is_some_and(|path| path.ends_with(dialect.path)) {
            http.respond(Response::empty(404))?;
            continue;
        }
        let body: Value = serde_json::from_reader(std::io::BufReader::new(http.as_reader()))?;
        let request = (dialect.read)(&body)?;
        let of_subagent = http.headers().iter().any(|it| it.field.equiv("x-claude-code-agent-id"));
        let turn = if request.news.0.contains(COMPACTION_PHRASE) {
            say("<summary>The work so far.</summary>")
        } else if !offers_tools(&body) && !request.whole.0.contains(AUDIT_PHRASE) {
            // Titles and other housekeeping.
            say("ok")
        } else {
            let (turns, seen) = match of_subagent {
                true => (&mut script.subagent, &mut requests.subagent),
                false => (&mut script.main, &mut requests.main),
            };
            let turn = turns.pop_front().unwrap_or_else(|| {
                unscripted.get_or_insert_with(|| request.news.0.clone());
                say("The script has ended.")
            });
            seen.push(request);
            turn
        };
        if matches!(turn, Turn::Hang) {
            unanswered.push(http);
            // Nobody listens when the product itself is to end the client.
            let _ = hang.send(());
            continue;
        }
        let kind: Header =
            "Content-Type: text/event-stream".parse().map_err(|()| anyhow!("header"))?;
        http.respond(
            Response::from_string((dialect.stream)(&turn, &body["model"])).with_header(kind),
        )?;
    }
    ensure!(
        unscripted.is_none(),
        "a request came after the script's end:\n{}",
        unscripted.unwrap_or_default()
    );
    let unused = script.main.len() + script.subagent.len();
    let last = requests.main.last().map_or("", |request| &request.news.0);
    ensure!(unused == 0, "{unused} turns were never asked for. The last request brought:\n{last}");
    Ok(requests)
}

/// In code mode, Codex lists them among its messages.
fn offers_tools(body: &Value) -> bool {
    let mut holders = body["input"].as_array().into_iter().flatten().chain([body]);
    holders.any(|holder| holder["tools"].as_array().is_some_and(|tools| !tools.is_empty()))
}

impl Request {
    /// `key` names the conversation, in which `is_answer` knows the model's own messages.
    pub fn of(body: &Value, key: &str, is_answer: fn(&Value) -> bool) -> Result<Self> {
        let messages = body[key].as_array().context("a request without messages")?;
        let answered = messages.iter().rposition(is_answer);
        let text = |messages: &[Value]| Text(messages.iter().map(text_of).collect());
        Ok(Self {
            body: Text(body.to_string()),
            whole: text(messages),
            news: text(&messages[answered.map_or(0, |it| it + 1)..]),
        })
    }
}

fn text_of(content: &Value) -> String {
    match content {
        Value::String(text) => format!("{text}\n"),
        Value::Array(blocks) => blocks.iter().map(text_of).collect(),
        Value::Object(_) => TEXT_KEYS.split(' ').map(|key| text_of(&content[key])).collect(),
        _ => String::new(),
    }
}

/// An id that no other has.
pub fn serial(kind: &str) -> String {
    static SERIAL: AtomicUsize = AtomicUsize::new(0);
    format!("{kind}_{:024}", SERIAL.fetch_add(1, Ordering::Relaxed))
}

pub fn frames(events: &[Value]) -> String {
    let frame = |it: &Value| format!("event: {}\ndata: {it}\n\n", text_of(&it["type"]).trim());
    events.iter().map(frame).collect()
}
