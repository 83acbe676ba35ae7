//! What a slow command shows on a terminal: a line for each step under way, gone when it is dropped.
//!
//! No step may be under way while the user is asked something, since it would draw over the question.

use std::io::{self, IsTerminal};
use std::sync::OnceLock;
use std::thread;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};
use wont_lib::progress::{Hidden, Progress, Unit};

/// A command that ends sooner shows nothing.
const DELAY: Duration = Duration::from_millis(400);
const TICK: Duration = Duration::from_millis(100);

/// Unset in a hook, in the MCP server and without a terminal.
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

/// Takes the steps off the screen while something is printed.
pub fn aside<T>(print: impl FnOnce() -> T) -> T {
    match SCREEN.get() {
        Some(screen) => screen.suspend(print),
        None => print(),
    }
}

pub fn start(message: &str, unit: Unit) -> Box<dyn Progress> {
    let Some(screen) = SCREEN.get() else { return Box::new(Hidden) };
    let detail = match unit {
        Unit::Time => "{elapsed}",
        Unit::Bytes => "{bar:30} {bytes}/{total_bytes}",
        Unit::Passages => "{bar:30} {pos}/{len} passages, {eta} left",
    };
    let style = ProgressStyle::with_template(&format!("{{spinner}} {{msg}} {detail}"));
    let style = style.expect("the program's own templates are valid");
    let bar = ProgressBar::with_draw_target(Some(0), ProgressDrawTarget::hidden());
    let bar = screen.add(bar.with_style(style).with_message(message.to_owned()));
    bar.enable_steady_tick(TICK);
    Box::new(Bar(bar))
}

struct Bar(ProgressBar);

impl Progress for Bar {
    fn add_length(&self, units: u64) {
        self.0.inc_length(units);
    }

    fn set_position(&self, units: u64) {
        self.0.set_position(units);
    }

    fn advance(&self, units: u64) {
        self.0.inc(units);
    }
}
