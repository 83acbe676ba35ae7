//! What a slow command shows on a terminal: a line for each step under way, gone when it is dropped.
//!
//! No step may be under way while the user is asked something, since it would draw over the question.

use std::io::{self, IsTerminal};
use std::sync::OnceLock;
use std::thread;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};

/// A command that ends sooner shows nothing.
const DELAY: Duration = Duration::from_millis(400);
const TICK: Duration = Duration::from_millis(100);

/// Unset in a hook, in the MCP server and without a terminal, where steps only count.
static SCREEN: OnceLock<MultiProgress> = OnceLock::new();

/// For a command that a person runs.
pub fn enable() {
    if io::stderr().is_terminal() {
        let screen =
            SCREEN.get_or_init(|| MultiProgress::with_draw_target(ProgressDrawTarget::hidden()));
        thread::spawn(|| {
            thread::sleep(DELAY);
            screen.set_draw_target(ProgressDrawTarget::stderr());
        });
    }
}

/// A step of unknown length.
#[must_use]
pub fn step(message: impl Into<String>) -> ProgressBar {
    start(message.into(), "{elapsed}")
}

/// A step whose caller sets its length and position. `counts` is an indicatif template.
#[must_use]
pub fn bar(message: impl Into<String>, counts: &str) -> ProgressBar {
    start(message.into(), &format!("{{bar:30}} {counts}"))
}

/// Takes the steps off the screen while something is printed.
pub fn aside<T>(print: impl FnOnce() -> T) -> T {
    match SCREEN.get() {
        Some(screen) => screen.suspend(print),
        None => print(),
    }
}

fn start(message: String, detail: &str) -> ProgressBar {
    let step = ProgressBar::with_draw_target(Some(0), ProgressDrawTarget::hidden());
    let Some(screen) = SCREEN.get() else { return step };
    let style = ProgressStyle::with_template(&format!("{{spinner}} {{msg}} {detail}"));
    let style = style.expect("the program's own templates are valid");
    let step = screen.add(step.with_style(style).with_message(message));
    step.enable_steady_tick(TICK);
    step
}
