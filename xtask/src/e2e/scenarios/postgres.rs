//! The migration guard refuses just what a real PostgreSQL rejects.

use std::fs;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::prelude::*;
use crate::sandbox::succeed;

scenarios![the_migration_guard_agrees_with_postgresql];

const CASES: &str = include_str!("../../../../crates/wont-guards/src/sql_immutable/cases.sql");

fn the_migration_guard_agrees_with_postgresql(sandbox: &mut Sandbox) -> Result<()> {
    let server = Server::start()?;
    let mut cases = CASES.split("\n-- ");
    let preamble = cases.next().context("no preamble")?;
    for case in cases {
        let sql = format!("{preamble}\n-- {case}\n");
        let payload = json!({
            "hook_event_name": "PreToolUse",
            "session_id": "migrating",
            "cwd": sandbox.project,
            "tool_name": "Write",
            "tool_input": {"file_path": sandbox.project.join("migrations/1.sql"), "content": sql},
        });
        let answer = succeed(sandbox.command(&sandbox.binary).arg("hook"), &payload.to_string())?;
        let error = server.try_out(&sql).err().map(|error| error.to_string());
        let is_rejected = error.is_some();
        let reason =
            error.as_deref().and_then(|error| error.rsplit_once("ERROR:")).unwrap_or_default().1;
        ensure!(is_rejected == reason.to_lowercase().contains("immutable"), "{case}\n{error:?}");
        ensure!(
            is_rejected == answer.contains("\"deny\""),
            "{case}\nPostgreSQL: {error:?}\nWont: {answer}"
        );
    }
    Ok(())
}

/// A server on loopback that stops when it is dropped.
struct Server {
    programs: PathBuf,
    folder: TempDir,
    port: u16,
}

impl Server {
    fn start() -> Result<Self> {
        let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
        let server = Self { programs: programs()?, folder: TempDir::new()?, port };
        #[cfg(unix)]
        if server.needs_other_user() {
            std::os::unix::fs::chown(&server.folder, Some(NOBODY), Some(NOBODY))?;
        }
        succeed(
            server.command("initdb").args(["--no-sync", "--auth=trust", "--encoding=UTF8"]),
            "",
        )?;
        let options = format!("-h 127.0.0.1 -p {port} -k '' -F");
        let start = ["start", "--wait", "--log=log", "--options", &options];
        succeed(server.command("pg_ctl").args(start), "")?;
        Ok(server)
    }

    /// Runs the statements, and keeps none of their effects.
    fn try_out(&self, sql: &str) -> Result<String> {
        let mut psql = self.command("psql");
        psql.args([
            "--no-psqlrc",
            "--host=127.0.0.1",
            "--dbname=postgres",
            "--set=ON_ERROR_STOP=1",
        ]);
        succeed(psql.arg(format!("--port={}", self.port)), &format!("BEGIN;\n{sql}\nROLLBACK;"))
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.programs.join(program));
        command
            .env_clear()
            .env("PGDATA", self.folder.path().join("data"))
            .current_dir(&self.folder);
        #[cfg(unix)]
        if self.needs_other_user() {
            use std::os::unix::process::CommandExt;
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    /// PostgreSQL refuses to run as root.
    #[cfg(unix)]
    fn needs_other_user(&self) -> bool {
        use std::os::unix::fs::MetadataExt;
        fs::metadata(&self.folder).is_ok_and(|folder| matches!(folder.uid(), 0 | NOBODY))
    }
}

#[cfg(unix)]
const NOBODY: u32 = 65534;

impl Drop for Server {
    fn drop(&mut self) {
        // It may never have started.
        let _ = self.command("pg_ctl").args(["stop", "--mode=immediate"]).output();
    }
}

/// Debian keeps the server's programs off the `PATH`.
fn programs() -> Result<PathBuf> {
    let debian = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let installed =
        debian.map(|version| version.path().join("bin/initdb")).filter(|it| it.exists());
    let initdb = which::which("initdb")
        .ok()
        .and_then(|link| link.canonicalize().ok())
        .or_else(|| installed.max());
    let folder = initdb.as_deref().and_then(Path::parent).map(Path::to_owned);
    folder.context("PostgreSQL is needed: install the package postgresql")
}
