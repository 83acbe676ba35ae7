//! Finds what a test has left running. `cargo xtask` shares this file.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

/// A background job ends by itself, also on a machine that is busy.
const PATIENCE: Duration = Duration::from_secs(60);

/// Waits until neither Wont nor its git runs within a folder, or else names what still does. Only
/// Linux shows that.
pub fn wait_for_none(folder: &Path) -> Result<(), String> {
    let start = Instant::now();
    while let Some(process) = find(folder) {
        if start.elapsed() > PATIENCE {
            return Err(format!("{process} is still running in {}", folder.display()));
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    Ok(())
}

fn find(folder: &Path) -> Option<String> {
    fs::read_dir("/proc").ok()?.flatten().find_map(|process| {
        fs::read_link(process.path().join("cwd")).ok().filter(|cwd| cwd.starts_with(folder))?;
        let name = fs::read_to_string(process.path().join("comm")).ok()?;
        (name.starts_with("wont") || name.starts_with("git"))
            .then(|| format!("{} ({})", name.trim(), process.file_name().display()))
    })
}
