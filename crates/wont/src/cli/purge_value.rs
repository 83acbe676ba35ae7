//! The questions of `wont forget --purge --value`.

use std::io::{IsTerminal, stdin};

use anyhow::{Result, ensure};
use dialoguer::console::Term;
use wont_lib::app::App;
use wont_lib::purge::value::Value;

use crate::render::Render;
use crate::terminal::{confirm, read_input, say};

const LONGEST_INPUT: usize = 1 << 20;

pub fn run(app: &App, is_confirmed: bool) -> Result<()> {
    let input =
        if stdin().is_terminal() { read_unseen()? } else { read_input("-", LONGEST_INPUT)? };
    let value = Value::new(&input)?;
    say(value.count(app)?.text())?;
    ensure!(is_confirmed || confirm("Purge it?")?, "nothing was purged");
    say(value.purge(app)?)
}

fn read_unseen() -> Result<String> {
    let terminal = Term::stderr();
    terminal.write_str("Value to purge (not shown): ")?;
    Ok(terminal.read_secure_line()?)
}
