//! The programs under test: Wont, built from this checkout, and pinned packages from npm.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// The given binary, or else one built now with the given Cargo profile.
pub fn wont(given: Option<&Path>, profile: &str) -> Result<PathBuf> {
    if let Some(path) = given {
        return which::which(path).with_context(|| format!("cannot run {}", path.display()));
    }
    let output = cargo_build(profile)
        .arg("--message-format=json-render-diagnostics")
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "the build failed");
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    let executables = messages.flatten().filter_map(|it| it["executable"].as_str().map(Into::into));
    executables.last().context("Cargo named no executable")
}

/// The command that builds `wont` from this checkout.
pub fn cargo_build(profile: &str) -> Command {
    // What `cargo run` tells this program of itself would make Cargo rebuild `ring` each time.
    let is_own = |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo
        .env_clear()
        .envs(env::vars_os().filter(|(name, _)| !name.to_str().is_some_and(is_own)))
        .args(["build", "--locked", "--bin", "wont", "--profile", profile])
        .current_dir(checkout());
    cargo
}

/// A program of an npm package, installed under `target/` on first use.
pub fn npm_program(package: &str, version: &str, program: &str) -> Result<PathBuf> {
    Ok(npm_package(package, version, program)?.join("node_modules/.bin").join(program))
}

/// The folder, called after `name`, whose `node_modules` holds the package.
pub fn npm_package(package: &str, version: &str, name: &str) -> Result<PathBuf> {
    let folder = work_folder()?.join(format!("{name}-{version}"));
    let done = folder.join("installed");
    if !done.exists() {
        let npm = which::which("npm").context("npm is needed: install Node.js")?;
        let status = Command::new(npm)
            .args(["install", "--no-audit", "--no-fund", "--prefix"])
            .arg(&folder)
            .arg(format!("{package}@{version}"))
            .status()?;
        ensure!(status.success(), "npm could not install {package}@{version}");
        fs::write(done, "")?;
    }
    Ok(folder)
}

/// Fetches the embedding model into [`model_folder`], unless it is there.
pub fn download_model() -> Result<()> {
    let endpoint = env::var("HF_ENDPOINT").unwrap_or(wont_search::embed::DEFAULT_ENDPOINT.into());
    Ok(wont_search::embed::download(&endpoint, &model_folder()?, &|_| ())?)
}

pub fn model_folder() -> Result<PathBuf> {
    Ok(work_folder()?.join("model"))
}

/// Not the temp folder, where the guards take everything for disposable.
pub fn work_folder() -> Result<PathBuf> {
    let folder = checkout().join("target/xtask");
    fs::create_dir_all(&folder)?;
    Ok(folder.canonicalize()?)
}

pub fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}
