//! The npm packages: one for each platform with its native binary, and `wont`, which depends on
//! them all and leaves it to npm to fetch the one that fits.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};

use crate::sandbox::succeed;
use crate::toolchain;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A system and a processor.
type Platform = (&'static str, &'static str);

/// Rust's names, then Node's.
const PLATFORMS: [(Platform, Platform); 5] = [
    (("linux", "x86_64"), ("linux", "x64")),
    (("linux", "aarch64"), ("linux", "arm64")),
    (("macos", "x86_64"), ("darwin", "x64")),
    (("macos", "aarch64"), ("darwin", "arm64")),
    (("windows", "x86_64"), ("win32", "x64")),
];

#[derive(clap::Args)]
pub struct Options {
    /// The binary to pack [default: a release build]
    #[arg(long, value_name = "PATH")]
    wont: Option<PathBuf>,
    /// Where to put the tarballs
    #[arg(long, value_name = "FOLDER", default_value = "target/npm")]
    out: PathBuf,
}

pub fn run(options: &Options) -> Result<()> {
    let binary = toolchain::wont(options.wont.as_deref(), "release")?;
    let npm = which::which("npm").context("npm is needed: install Node.js")?;
    for tarball in pack(&binary, &std::path::absolute(&options.out)?, || Command::new(&npm))? {
        println!("{}", tarball.display());
    }
    Ok(())
}

/// Writes the tarballs of `wont` and of this platform's package.
pub fn pack(binary: &Path, out: &Path, npm: impl Fn() -> Command) -> Result<[PathBuf; 2]> {
    let (_, (os, cpu)) = PLATFORMS
        .into_iter()
        .find(|(rust, _)| *rust == (OS, ARCH))
        .with_context(|| format!("there is no package for {OS} on {ARCH}"))?;
    let package_for = |os, cpu| format!("wont-{os}-{cpu}");
    let checkout = toolchain::checkout();
    fs::create_dir_all(out)?;

    let pack_one = |name: &str, program: &Path, file: &str, mut manifest: Value| {
        let folder = tempfile::tempdir_in(out)?;
        let folder = folder.path();
        manifest["name"] = json!(name);
        manifest["version"] = json!(VERSION);
        manifest["description"] = json!("Memory, enforcement and learning for AI coding agents");
        manifest["license"] = json!(env!("CARGO_PKG_LICENSE"));
        fs::write(folder.join("package.json"), format!("{manifest:#}\n"))?;
        fs::create_dir(folder.join("bin"))?;
        fs::copy(program, folder.join("bin").join(file))?;
        for text in ["LICENSE", "README.md"] {
            fs::copy(checkout.join(text), folder.join(text))?;
        }
        succeed(npm().args(["pack", "--pack-destination"]).arg(out).current_dir(folder), "")?;
        anyhow::Ok(out.join(format!("{name}-{VERSION}.tgz")))
    };

    let platforms: Map<_, _> = PLATFORMS
        .into_iter()
        .map(|(_, (os, cpu))| (package_for(os, cpu), json!(VERSION)))
        .collect();
    let launcher = json!({
        "type": "module",
        "bin": {"wont": "bin/wont.js"},
        "optionalDependencies": platforms,
    });
    let native = json!({"os": [os], "cpu": [cpu], "preferUnplugged": true});
    Ok([
        pack_one("wont", &checkout.join("crates/wont/npm/wont.js"), "wont.js", launcher)?,
        pack_one(&package_for(os, cpu), binary, &format!("wont{EXE_SUFFIX}"), native)?,
    ])
}
