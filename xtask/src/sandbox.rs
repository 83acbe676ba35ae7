//! A scratch home with a git project in it. What runs there inherits no variable, so nothing can
//! reach the developer's own settings, keys or memory.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use crate::toolchain;

pub struct Sandbox {
    pub home: PathBuf,
    /// A repository on the branch `work`, with one commit.
    pub project: PathBuf,
    /// The binary under test.
    pub binary: PathBuf,
    variables: Vec<(String, OsString)>,
    root: TempDir,
}

impl Sandbox {
    /// `PATH` holds any stand-ins, the folders of `programs`, then those of git and the system.
    pub fn new(binary: &Path, programs: &[PathBuf]) -> Result<Self> {
        let root = TempDir::with_prefix_in("sandbox-", toolchain::work_folder()?)?;
        // The space shows up any path that is put into a command unquoted.
        let home = root.path().join("my home");
        let (project, temp) = (home.join("shop"), root.path().join("tmp"));
        fs::create_dir_all(&project)?;
        fs::create_dir(&temp)?;
        fs::write(home.join(".gitconfig"), "[user]\nname = Dev\nemail = dev@example.com\n")?;

        let git = which::which("git").context("git is needed")?;
        let stand_in = home.join("bin/any");
        let folders = [&stand_in]
            .into_iter()
            .chain(programs)
            .chain([&git])
            .filter_map(|program| program.parent());
        let path = env::join_paths(folders.chain(["/usr/bin", "/bin"].map(Path::new)))?;
        let variables = [
            ("PATH", path),
            ("HOME", home.clone().into()),
            ("TMPDIR", temp.into()),
            ("LANG", "C.UTF-8".into()),
            ("GIT_CEILING_DIRECTORIES", root.path().into()),
            ("GIT_CONFIG_NOSYSTEM", "1".into()),
            ("WONT_BACKGROUND", "off".into()),
        ];
        let variables = variables.map(|(name, value)| (name.to_owned(), value)).into();
        let sandbox = Self { home, project, binary: binary.to_owned(), variables, root };
        sandbox.git(&["init", "--initial-branch=work"])?;
        sandbox.write("README.md", "# Shop\n")?;
        sandbox.commit("Start the shop")?;
        Ok(sandbox)
    }

    /// Sets a variable for everything started from now on.
    pub fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.variables.push((name.to_owned(), value.into()));
    }

    /// Puts a shell script first on `PATH`, in place of a program.
    pub fn stand_in(&self, program: &str, script: &str) -> Result<()> {
        let path = self.home.join("bin").join(program);
        self.write(&path, &format!("#!/bin/sh\n{script}\n"))?;
        succeed(self.command("chmod").arg("+x").arg(path), "").map(drop)
    }

    /// A command that starts in the project.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.variables.iter().cloned()).current_dir(&self.project);
        command
    }

    /// Runs `wont`, which must succeed, and returns what it printed.
    pub fn wont(&self, args: &[&str]) -> Result<String> {
        succeed(self.command(&self.binary).args(args), "")
    }

    /// The JSON that `wont` prints with `--json`, whether or not it reports a fault.
    pub fn wont_json(&self, args: &[&str]) -> Result<Value> {
        let output = finish(self.command(&self.binary).args(args).arg("--json"), "")?;
        serde_json::from_slice(&output.stdout)
            .with_context(|| format!("wont {args:?}: {}", String::from_utf8_lossy(&output.stderr)))
    }

    pub fn git(&self, args: &[&str]) -> Result<String> {
        succeed(self.command("git").args(args), "")
    }

    pub fn commit(&self, message: &str) -> Result<()> {
        self.git(&["add", "--all"])?;
        self.git(&["commit", "--message", message]).map(drop)
    }

    /// Saves a private note of the project, from its front matter and its text.
    pub fn note(&self, front_matter: &str, text: &str) -> Result<()> {
        let note = format!("---\n{front_matter}\n---\n{text}\n");
        succeed(self.command(&self.binary).args(["remember", "--file", "-"]), &note).map(drop)
    }

    /// Writes a file, taking a relative path from the project.
    pub fn write(&self, path: impl AsRef<Path>, content: &str) -> Result<()> {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().context("a file needs a folder")?)?;
        Ok(fs::write(path, content)?)
    }

    /// A file's text, or `None` when it is not there.
    pub fn read(&self, path: impl AsRef<Path>) -> Option<String> {
        fs::read_to_string(self.project.join(path)).ok()
    }

    /// Waits for Wont's background jobs, which must end by themselves.
    pub fn wait_for_jobs(&self) -> Result<()> {
        crate::leftovers::wait_for_none(self.root.path()).map_err(anyhow::Error::msg)
    }

    /// Leaves the files in place for a look, and says where.
    pub fn keep(self) -> PathBuf {
        self.root.keep()
    }
}

/// Runs a command that must succeed, and returns what it printed.
pub fn succeed(command: &mut Command, input: &str) -> Result<String> {
    let output = finish(command, input)?;
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    ensure!(
        output.status.success(),
        "{:?} {:?}: {}\n{printed}{}",
        command.get_program(),
        command.get_args().collect::<Vec<_>>(),
        output.status,
        String::from_utf8_lossy(&output.stderr),
    );
    Ok(printed)
}

pub fn finish(command: &mut Command, input: &str) -> Result<Output> {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child =
        piped.spawn().with_context(|| format!("cannot start {:?}", piped.get_program()))?;
    child.stdin.take().context("no input pipe")?.write_all(input.as_bytes())?;
    Ok(child.wait_with_output()?)
}
