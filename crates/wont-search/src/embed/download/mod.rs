//! Fetches the model from Hugging Face, or from a mirror of it.

mod proxy;
#[cfg(test)]
mod tests;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use ring::digest::{Context, SHA256};
use ureq::http::{Response, StatusCode};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

use crate::embed::model::{CONFIG, VOCABULARY, WEIGHTS};
use crate::embed::{Error, Result};

pub const MODEL_NAME: &str = "sentence-transformers/all-MiniLM-L6-v2";
pub const DEFAULT_ENDPOINT: &str = "https://huggingface.co";
pub const DOWNLOAD_BYTES: u64 = PUBLISHED[0].size + PUBLISHED[1].size + PUBLISHED[2].size;

/// The commit whose files have the hashes below. A branch moves.
const REVISION: &str = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41";

const PUBLISHED: [Published; 3] = [
    Published {
        name: CONFIG,
        size: 612,
        sha256: "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
    },
    Published {
        name: VOCABULARY,
        size: 231_508,
        sha256: "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3",
    },
    Published {
        name: WEIGHTS,
        size: 90_868_376,
        sha256: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    },
];

const PATIENCE: Duration = Duration::from_secs(60);
const TRIES: u32 = 5;

/// Why a file did not arrive.
enum Failure {
    /// Another try may do better, after the pause that the server asked for.
    Passing {
        cause: String,
        pause: Option<Duration>,
    },
    Lasting(String),
}

struct Downloader<'a> {
    agent: Agent,
    sleep: &'a dyn Fn(Duration),
}

struct Published<'a> {
    name: &'a str,
    size: u64,
    sha256: &'a str,
}

/// Puts the model into `folder`, telling `progress` how many of [`DOWNLOAD_BYTES`] are there.
///
/// A file gets its name only once it is whole and checked. Right files are kept, damaged ones are
/// replaced, and an interrupted download goes on where it stopped.
pub fn download(endpoint: &str, folder: &Path, progress: &dyn Fn(u64)) -> Result<()> {
    let base = format!("{}/{MODEL_NAME}/resolve/{REVISION}", endpoint.trim_end_matches('/'));
    let proxy = proxy::from_variables(endpoint, &|name| std::env::var(name).ok())
        .map_err(|cause| Error::Download { url: base.clone(), cause })?;
    let downloader = Downloader { agent: agent(proxy), sleep: &std::thread::sleep };
    downloader.fetch_all(&base, &PUBLISHED, folder, progress)
}

/// Whether `folder` holds the model that [`download`] fetches, whole or not.
pub fn is_published_in(folder: &Path) -> bool {
    PUBLISHED[0].is_at(&folder.join(CONFIG))
}

/// It trusts the system's certificates.
fn agent(proxy: Option<Proxy>) -> Agent {
    let system = rustls_native_certs::load_native_certs().certs;
    let roots: Vec<_> = system.iter().map(|der| Certificate::from_der(der).to_owned()).collect();
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange, which public, hashed files do not need"
    )]
    let cryptography = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::new_with_certs(&roots))
        .unversioned_rustls_crypto_provider(cryptography);
    let config =
        Agent::config_builder().tls_config(tls.build()).proxy(proxy).http_status_as_error(false);
    config.timeout_connect(Some(PATIENCE)).timeout_per_read(Some(PATIENCE)).build().into()
}

impl Downloader<'_> {
    fn fetch_all(
        &self,
        base: &str,
        files: &[Published],
        folder: &Path,
        progress: &dyn Fn(u64),
    ) -> Result<()> {
        fs::create_dir_all(folder).map_err(Error::file(folder))?;
        let mut done = 0;
        for file in files {
            let path = folder.join(file.name);
            if !file.is_at(&path) {
                let url = format!("{base}/{}", file.name);
                let failed = |cause: String| Error::Download { url: url.clone(), cause };
                let part = path.with_added_extension("part");
                self.fetch_with_retries(&url, file.size, &part, &|bytes| progress(done + bytes))
                    .map_err(failed)?;
                if !file.is_at(&part) {
                    fs::remove_file(&part).map_err(Error::file(&part))?;
                    return Err(failed("what arrived is not the published file".into()));
                }
                fs::rename(&part, &path).map_err(Error::file(&path))?;
            }
            done += file.size;
            progress(done);
        }
        Ok(())
    }

    fn fetch_with_retries(
        &self,
        url: &str,
        size: u64,
        part: &Path,
        progress: &dyn Fn(u64),
    ) -> std::result::Result<(), String> {
        let mut tries = 0;
        loop {
            tries += 1;
            match self.fetch(url, size, part, progress) {
                Ok(()) => return Ok(()),
                Err(Failure::Lasting(cause)) => return Err(cause),
                Err(Failure::Passing { cause, .. }) if tries == TRIES => {
                    return Err(format!("{cause} (tried {TRIES} times)"));
                }
                Err(Failure::Passing { pause, .. }) => {
                    let doubling = Duration::from_secs(1 << (tries - 1));
                    (self.sleep)(pause.unwrap_or(doubling).min(PATIENCE));
                }
            }
        }
    }

    /// Adds to `part` what it lacks of `size` bytes.
    fn fetch(
        &self,
        url: &str,
        size: u64,
        part: &Path,
        progress: &dyn Fn(u64),
    ) -> std::result::Result<(), Failure> {
        let mut have =
            fs::metadata(part).map(|part| part.len()).ok().filter(|&have| have < size).unwrap_or(0);
        let mut request = self.agent.get(url);
        if have > 0 {
            request = request.header("Range", format!("bytes={have}-"));
        }
        let response = request.call().map_err(ureq::Error::into_io)?;
        let mut file = match response.status() {
            StatusCode::PARTIAL_CONTENT => File::options().append(true).open(part)?,
            StatusCode::OK => {
                have = 0;
                File::create(part)?
            }
            _ => return Err(Failure::of_answer(&response)),
        };
        for_each_block(response.into_body().into_reader().take(size - have), |block| {
            have += block.len() as u64;
            progress(have);
            file.write_all(block)
        })?;
        Ok(file.sync_all()?)
    }
}

impl Failure {
    fn of_answer<B>(response: &Response<B>) -> Self {
        let status = response.status();
        let cause = format!("the server answered {status}");
        let is_busy = matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::REQUEST_TIMEOUT);
        if !is_busy && !status.is_server_error() {
            return Self::Lasting(cause);
        }
        let seconds = response.headers().get("Retry-After").and_then(|it| it.to_str().ok());
        let pause = seconds.and_then(|it| it.trim().parse().ok()).map(Duration::from_secs);
        Self::Passing { cause, pause }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::{
            BrokenPipe, ConnectionAborted, ConnectionReset, TimedOut, UnexpectedEof,
        };
        let of_client = error.get_ref().and_then(|inner| inner.downcast_ref());
        let is_cut = matches!(
            error.kind(),
            BrokenPipe | ConnectionAborted | ConnectionReset | TimedOut | UnexpectedEof
        );
        if is_cut || matches!(of_client, Some(ureq::Error::Timeout(_))) {
            Self::Passing { cause: error.to_string(), pause: None }
        } else {
            Self::Lasting(error.to_string())
        }
    }
}

impl Published<'_> {
    fn is_at(&self, path: &Path) -> bool {
        File::open(path).and_then(sha256).is_ok_and(|found| found == self.sha256)
    }
}

fn sha256(source: impl Read) -> io::Result<String> {
    let mut hash = Context::new(&SHA256);
    for_each_block(source, |block| {
        hash.update(block);
        Ok(())
    })?;
    Ok(hash.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect())
}

fn for_each_block(
    mut source: impl Read,
    mut take: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<()> {
    let mut block = vec![0; 1 << 16];
    loop {
        match source.read(&mut block)? {
            0 => return Ok(()),
            length => take(&block[..length])?,
        }
    }
}
