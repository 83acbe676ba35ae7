//! Serves one repository on loopback, since the client takes no `file://` URL.

use std::io::Read;
use std::path::Path;
use std::process::Stdio;
use std::{io, thread};

use anyhow::{Context, Result, anyhow};
use tiny_http::{Header, Method, Request, Response, Server};

use crate::sandbox::Sandbox;

/// Calls `fetch` with the repository's URL.
pub fn serving<T>(
    sandbox: &Sandbox,
    repository: &Path,
    fetch: impl FnOnce(&str) -> Result<T>,
) -> Result<T> {
    let server = Server::http("127.0.0.1:0").map_err(|error| anyhow!(error))?;
    thread::scope(|scope| {
        scope.spawn(|| {
            server.incoming_requests().try_for_each(|it| answer(it, sandbox, repository))
        });
        let fetched = fetch(&format!("http://{}/wont.git", server.server_addr()));
        server.unblock();
        fetched
    })
}

fn answer(mut request: Request, sandbox: &Sandbox, repository: &Path) -> Result<()> {
    let mut git = sandbox.command("git");
    git.args(["upload-pack", "--stateless-rpc"]);
    let (kind, mut body) = if *request.method() == Method::Get {
        git.arg("--advertise-refs");
        ("advertisement", b"001e# service=git-upload-pack\n0000".to_vec())
    } else {
        ("result", Vec::new())
    };
    let mut git = git.arg(repository).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    io::copy(request.as_reader(), &mut git.stdin.take().context("no input pipe")?)?;
    git.stdout.take().context("no output pipe")?.read_to_end(&mut body)?;
    git.wait()?;
    let header =
        Header::from_bytes("Content-Type", format!("application/x-git-upload-pack-{kind}"));
    Ok(request
        .respond(Response::from_data(body).with_header(header.ok().context("bad header")?))?)
}
