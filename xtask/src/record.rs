//! The README's recording: what `wont demo` prints, played line by line in an SVG picture of a terminal.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use crate::sandbox::Sandbox;
use crate::toolchain;

const COLUMNS: usize = 100;
/// The demo sets each speaker's name in this many columns.
const MARGIN: usize = 12;
/// In pixels.
const LETTER_WIDTH: usize = 8;
const LINE_HEIGHT: usize = 18;
const PADDING: usize = 20;
/// Each speech waits so long for the one before it, and a little more for each further line of that.
const SECONDS_A_SPEECH: f32 = 0.7;
const SECONDS_A_LINE: f32 = 0.15;

/// A viewer that plays no animation shows the end.
const STYLE: &str = "text { font: 13px ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace; \
    fill: #e6edf3; white-space: pre; animation: appear 0.1s backwards }
@keyframes appear { from { opacity: 0 } }
@media (prefers-reduced-motion) { text { animation: none } }
.agent { fill: #9198a1 } .you { fill: #79c0ff } .wont { fill: #7ee787 } .stopped { fill: #ff7b72 } .asks { fill: #e3b341 }";

#[derive(clap::Args)]
pub struct Options {
    /// The binary to record [default: a debug build]
    #[arg(long, value_name = "PATH")]
    wont: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<()> {
    let mut sandbox = Sandbox::new(&toolchain::wont(options.wont.as_deref(), "dev")?, &[])?;
    Ok(fs::write(toolchain::checkout().join("docs/demo.svg"), recording(&mut sandbox)?)?)
}

pub fn recording(sandbox: &mut Sandbox) -> Result<String> {
    // The briefing speaks of yesterday, which turns on the day and the hour.
    sandbox.set("WONT_NOW", "2026-03-04T12:00:00Z");
    sandbox.set("TZ", "UTC0");
    let printed = format!("$ wont demo\n{}", sandbox.wont(&["demo"])?);
    let indent = " ".repeat(MARGIN);
    let wrapping = textwrap::Options::new(COLUMNS).subsequent_indent(&indent);
    let (mut rows, mut y, mut seconds, mut speaker) = (String::new(), PADDING, 0.0, "");
    for line in printed.lines() {
        if !line.starts_with(&indent) {
            let name = line.split_whitespace().next().filter(|_| line.starts_with(' '));
            (speaker, seconds) = (name.unwrap_or_default(), seconds + SECONDS_A_SPEECH);
        }
        for row in textwrap::wrap(line, &wrapping) {
            (y, seconds) = (y + LINE_HEIGHT, seconds + SECONDS_A_LINE);
            let row = row.replace('&', "&amp;").replace('<', "&lt;");
            writeln!(
                rows,
                r#"<text x="{PADDING}" y="{y}" class="{speaker}" style="animation-delay: {seconds:.1}s">{row}</text>"#
            )?;
        }
    }
    let (width, height) = (COLUMNS * LETTER_WIDTH + 2 * PADDING, y + PADDING + LINE_HEIGHT / 2);
    Ok(format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" xml:space="preserve">
<style>
{STYLE}
</style>
<rect width="100%" height="100%" rx="8" fill="#0d1117"/>
{rows}</svg>
"##
    ))
}
