//! All that happens, in one type, whether it came from a live hook or from an old transcript.
//!
//! The serialised form is stored, so a field may be added but never renamed.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub session: String,
    /// The subagent that acts, or `None` for the main agent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subagent: Option<String>,
    pub at: Timestamp,
    pub cwd: PathBuf,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    pub kind: EventKind,
}

impl Event {
    /// Another event at the same time and place.
    pub fn with_kind(&self, kind: EventKind) -> Self {
        let Self { session, subagent, at, cwd, branch, .. } = self;
        Self {
            session: session.clone(),
            subagent: subagent.clone(),
            at: *at,
            cwd: cwd.clone(),
            branch: branch.clone(),
            kind,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    Start {
        source: StartSource,
    },
    SubagentStart {
        role: String,
    },
    SubagentStop,
    /// Words of a person.
    Prompt {
        text: String,
    },
    /// A turn that a machine began, such as the notice of a finished background task.
    Notice,
    /// Words of the agent in the middle of a turn.
    Reply {
        text: String,
    },
    Before {
        call: ToolCall,
    },
    /// A call with its result. History keeps only these: a replay derives `Before` from them.
    After {
        call: ToolCall,
        result: CallResult,
    },
    /// The agent is about to read the results of a batch of calls.
    BatchEnd {
        /// The calls that the user rejected, which have no `After` of their own.
        rejected: Vec<(ToolCall, CallResult)>,
    },
    Interrupt,
    Stop {
        /// The agent's last words.
        reply: String,
        /// Whether a hook has already held this turn.
        held: bool,
        /// Whether work that the agent waits for is still running.
        busy: bool,
    },
    Compacting,
    Compacted {
        summary: String,
    },
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StartSource {
    Startup,
    Resume,
    Fork,
    Clear,
    Compact,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    /// The client's id for the call, the same in a hook and in a transcript.
    pub id: String,
    /// The tool's name, as `when: tool NAME` sees it.
    pub tool: String,
    pub action: ToolAction,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolAction {
    Run {
        command: String,
    },
    Change {
        files: Vec<FileEdit>,
    },
    Read {
        path: PathBuf,
    },
    /// One of Wont's own four MCP tools.
    Own {
        input: String,
    },
    /// Any other tool, with its arguments as JSON.
    Other {
        input: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileEdit {
    /// Absolute.
    pub path: PathBuf,
    pub edit: Edit,
    #[serde(default, skip_serializing_if = "Prior::is_unknown")]
    pub prior: Prior,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Edit {
    Write(String),
    Replace(Vec<Replacement>),
    /// New text at a place that the call does not spell out, such as a notebook's cell.
    Insert(String),
    Delete,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    pub all: bool,
}

/// What a file held before a whole-file write, where the client reported it afterwards.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Prior {
    #[default]
    Unknown,
    Absent,
    Text(String),
}

impl Prior {
    fn is_unknown(&self) -> bool {
        *self == Self::Unknown
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CallResult {
    pub status: CallStatus,
    /// A command's output, an error, or the user's words on rejecting. Empty for a file that was read,
    /// but for a credential file, until redaction has learned its secrets.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub output: String,
    /// The file in which the client kept all of an output that it cut.
    #[serde(skip)]
    pub whole_output: Option<PathBuf>,
    /// The client's id for the command, where it goes on in the background.
    #[serde(skip)]
    pub background: Option<String>,
    /// The id of a commit that the client saw the command make.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// Files that the client saw the command change.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changed: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CallStatus {
    /// The tool reported no error. A pipe may still hide a failed command.
    #[default]
    Succeeded,
    Failed,
    /// A command that ran to its end, in a client that did not say how it ended.
    Unreported,
    /// Interrupted, or gone on in the background.
    Unfinished,
    /// Stopped by a hook or a permission rule, so it never ran.
    Blocked,
    /// Turned down by the user, so it never ran.
    Rejected,
    /// Dropped by the client, as when a call beside it failed, so it never ran.
    Cancelled,
}

impl CallStatus {
    pub fn never_ran(self) -> bool {
        matches!(self, Self::Blocked | Self::Rejected | Self::Cancelled)
    }
}

/// What a call is for, where its action does not say. Only `wont-agents` knows the tools' names.
#[derive(Clone, Debug, PartialEq)]
pub enum Purpose {
    /// A command in PowerShell's language.
    PowerShell,
    /// A command that a skill runs as it is loaded. The client passes on no advice about it.
    SkillCommand,
    Skill {
        name: String,
    },
    /// Hands work to a subagent.
    Delegation,
    /// Sets down a plan or a task.
    Plan,
    /// Asks the user to choose or to approve.
    Question {
        has_plan: bool,
    },
    /// Shows the lines that match, in one file or folder and among the files of these globs.
    Search {
        place: Option<String>,
        globs: Vec<String>,
    },
    /// Shows whole files, named by themselves, a glob or their folder.
    ReadMany {
        include: Vec<String>,
        exclude: Vec<String>,
    },
    Other,
}
