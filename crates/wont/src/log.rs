//! Sends what the program traces to its log: warnings and errors, and with `WONT_LOG=debug` each call to git too.

use std::io::{self, Write};

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::clock;
use crate::system::{self, SYSTEM};

pub fn enable() {
    let level =
        SYSTEM.variable("WONT_LOG").and_then(|level| level.parse().ok()).unwrap_or(Level::WARN);
    let layer =
        tracing_subscriber::fmt::layer().without_time().with_target(false).with_writer(|| LogFile);
    tracing_subscriber::registry()
        .with(layer.with_filter(Targets::new().with_target("wont", level)))
        .init();
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        tracing::error!("{panic}");
        report(panic);
    }));
}

/// The file is opened only when there is something to write, which most hooks never have.
struct LogFile;

impl Write for LogFile {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        let line = format!("{:.0} {}", clock::now(), String::from_utf8_lossy(event).trim());
        // A log that cannot be written has nowhere to say so.
        let _ = system::folders().map(|folders| wont_store::log::append(&folders, &line));
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
