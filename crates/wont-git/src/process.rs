//! Runs git under a time limit.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::io::{self, BufReader};
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use process_control::{ChildExt, Control, Output};

/// The client waits two minutes for a guard.
const QUESTION_TIME: Duration = Duration::from_secs(30);
/// A checkout or a fetch may be large, and git may be waiting for a password.
const WORK_TIME: Duration = Duration::from_mins(15);

static QUESTIONS: Questions = Questions::new(QUESTION_TIME);

/// Git as the user would run it, hooks and filters included. It is for a checkout that they asked for, never for a
/// question. It ignores the repository that the caller's environment points to.
pub fn unguarded(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.arg("-C").arg(folder).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    for name in [
        "GIT_DIR",
        "GIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_COMMON_DIR",
        "GIT_OBJECT_DIRECTORY",
        "GIT_PREFIX",
    ] {
        git.env_remove(name);
    }
    // A status must never hold the index against the user's own git, nor a query go to the network.
    git.env("GIT_OPTIONAL_LOCKS", "0")
        .env("GIT_NO_LAZY_FETCH", "1")
        .env("GIT_TERMINAL_PROMPT", "0");
    git
}

/// Runs git to its end and returns what it printed. The error carries git's own words.
pub fn run(git: &mut Command) -> io::Result<String> {
    run_within(git, WORK_TIME)
}

pub fn run_within(git: &mut Command, limit: Duration) -> io::Result<String> {
    Ok(decode(&printed(output_within(git, limit)?)?))
}

/// As [`run`], for output that is not text.
pub fn run_for_bytes(git: &mut Command) -> io::Result<Vec<u8>> {
    printed(output_within(git, WORK_TIME)?)
}

/// `None` where git did not start, or did not end by itself.
pub fn exit_code(git: &mut Command) -> Option<i64> {
    output_within(git, WORK_TIME).ok()?.status.code()
}

/// Runs a git that should answer at once, and returns what it printed.
pub(crate) fn ask(git: &mut Command) -> io::Result<Vec<u8>> {
    printed(QUESTIONS.ask(git)?)
}

/// A guard may have many questions. After one that hung, the next fail at once for a while, so that the guard still
/// answers before the client gives up on it.
struct Questions {
    limit: Duration,
    last_hung: Mutex<Option<Instant>>,
}

impl Questions {
    const fn new(limit: Duration) -> Self {
        Self { limit, last_hung: Mutex::new(None) }
    }

    fn ask(&self, git: &mut Command) -> io::Result<Output> {
        let last_hung = || self.last_hung.lock().unwrap_or_else(PoisonError::into_inner);
        if last_hung().is_some_and(|at| at.elapsed() < QUESTION_TIME) {
            return Err(no_answer(self.limit));
        }
        let output = output_within(git, self.limit);
        if output.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::TimedOut) {
            *last_hung() = Some(Instant::now());
        }
        output
    }
}

fn output_within(git: &mut Command, limit: Duration) -> io::Result<Output> {
    let start = Instant::now();
    let child = git.spawn().map_err(cannot_start)?;
    #[cfg(unix)]
    let id = rustix::process::Pid::from_child(&child);
    let output = child.controlled_with_output().time_limit(limit).terminate_for_timeout().wait()?;
    let Some(output) = output else {
        // Where git leads a group, what hangs is the ssh or the helper that it started.
        #[cfg(unix)]
        let _ = rustix::process::kill_process_group(id, rustix::process::Signal::KILL);
        tracing::warn!("git {} was ended after {limit:?}", subcommand(git));
        return Err(no_answer(limit));
    };
    tracing::debug!("git {} took {:?}, {}", subcommand(git), start.elapsed(), output.status);
    Ok(output)
}

/// All that is logged of a call. The other arguments may hold a secret, or the name of a private file.
fn subcommand(git: &Command) -> Cow<'_, str> {
    let mut words = git.get_args().map(OsStr::to_string_lossy);
    while let Some(word) = words.next() {
        if word == "-c" || word == "-C" {
            words.next();
        } else if !word.starts_with('-') {
            return word;
        }
    }
    Cow::default()
}

fn no_answer(limit: Duration) -> io::Error {
    let message = format!("git gave no answer in {} seconds", limit.as_secs());
    io::Error::new(io::ErrorKind::TimedOut, message)
}

/// A git that is fed and read in turns. It is ended when this is dropped or its time is up.
pub struct Conversation {
    pub input: ChildStdin,
    pub output: BufReader<ChildStdout>,
    has_ended: mpsc::Sender<bool>,
    watchdog: JoinHandle<io::Result<()>>,
}

impl Conversation {
    pub fn start(git: &mut Command) -> io::Result<Self> {
        let mut child = git.stdin(Stdio::piped()).spawn().map_err(cannot_start)?;
        let (Some(input), Some(output)) = (child.stdin.take(), child.stdout.take()) else {
            return Err(io::Error::other("cannot talk to git"));
        };
        let (has_ended, end) = mpsc::channel();
        let watchdog = thread::spawn(move || {
            let limit =
                if end.recv_timeout(WORK_TIME) == Ok(true) { WORK_TIME } else { Duration::ZERO };
            let control = child.controlled_with_output().time_limit(limit).terminate_for_timeout();
            printed(control.wait()?.ok_or(io::ErrorKind::TimedOut)?).map(drop)
        });
        Ok(Self { input, output: BufReader::new(output), has_ended, watchdog })
    }

    /// Closes git's input, and waits for its result.
    pub fn finish(self) -> io::Result<()> {
        drop(self.input);
        // The watchdog is gone only once the time is up, which it reports below.
        let _ = self.has_ended.send(true);
        self.watchdog.join().map_err(|_| io::Error::other("cannot wait for git"))?
    }
}

pub fn failure(errors: &[u8]) -> io::Error {
    io::Error::other(format!("git failed: {}", decode(errors).trim()))
}

pub(crate) fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

fn printed(output: Output) -> io::Result<Vec<u8>> {
    if output.status.success() { Ok(output.stdout) } else { Err(failure(&output.stderr)) }
}

fn cannot_start(error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot start git: {error}"))
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::process::CommandExt;

    use super::*;

    #[test]
    fn a_git_that_hangs_is_ended_and_the_next_question_is_not_put() {
        let mut git = unguarded(Path::new("."));
        git.args(["-c", "alias.hang=!sleep 600", "hang"]).process_group(0);
        let questions = Questions::new(Duration::from_millis(50));
        assert_eq!(questions.ask(&mut git).unwrap_err().kind(), io::ErrorKind::TimedOut);
        let unstarted = questions.ask(&mut Command::new("no-such-program"));
        assert_eq!(unstarted.unwrap_err().kind(), io::ErrorKind::TimedOut);
    }
}
