//! Shell completions and the man page, made from the command line's own definition.

use anyhow::Result;
use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::terminal::say;

pub fn completions(mut command: Command, shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "wont", &mut script);
    say(String::from_utf8(script)?)
}

/// One page, with a section for each command.
pub fn man(command: Command) -> Result<()> {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let mut page = Vec::new();
    let whole = Man::new(command.clone());
    whole.render_title(&mut page)?;
    whole.render_name_section(&mut page)?;
    whole.render_synopsis_section(&mut page)?;
    whole.render_options_section(&mut page)?;
    page.extend(b".SH COMMANDS\n");
    for subcommand in command.get_subcommands().filter(|it| !it.is_hide_set()) {
        let (part, mut text) = (Man::new(subcommand.clone()), Vec::new());
        part.render_synopsis_section(&mut text)?;
        part.render_description_section(&mut text)?;
        part.render_options_section(&mut text)?;
        page.extend(format!(".SS {}\n", subcommand.get_name()).bytes());
        for line in String::from_utf8(text)?.lines() {
            page.extend(if line.starts_with(".SH") { ".PP" } else { line }.bytes().chain([b'\n']));
        }
    }
    say(String::from_utf8(page)?)
}
