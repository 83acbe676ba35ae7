//! The way in for someone who does not know the commands yet.

use std::fmt::Write;

use clap::Command;
use clap::builder::StyledStr;
use clap::error::{ContextKind, ContextValue, ErrorKind};

const GROUPS: [(&str, &[&str]); 7] = [
    ("Most used", &["status", "remember", "list", "recall", "audit", "report"]),
    ("Notes", &["show", "edit", "forget", "undo", "review", "maintain"]),
    ("Rules", &["check", "replay", "mute", "unmute"]),
    ("Past work", &["rescue", "why", "digest", "ingest"]),
    ("The agent", &["brief", "run", "demo"]),
    ("Sharing", &["backup", "restore", "sync", "export", "import"]),
    ("Setting up", &["install", "uninstall", "init", "doctor", "project", "completions", "man"]),
];

/// Words that people try, each with the command that they were looking for.
const GUESSES: [(&[&str], &str); 9] = [
    (
        &["search", "find", "grep", "query", "history"],
        "`wont recall WORDS` searches notes and past sessions",
    ),
    (
        &["rules", "notes", "ls", "memory"],
        "`wont list` shows your notes and rules, and `--builtin` Wont's own",
    ),
    (
        &["off", "disable", "pause", "stop"],
        "`wont mute` silences all notes here, `wont mute ID` one, and `wont uninstall` disconnects Wont",
    ),
    (&["on", "enable", "resume"], "`wont unmute` ends a mute, and `wont install` connects Wont"),
    (
        &["add", "new", "save", "note", "rule"],
        "`wont remember \"TEXT\"` saves a note, and `--when` makes it a rule",
    ),
    (&["rm", "remove", "delete"], "`wont forget ID` deletes a note"),
    (&["setup", "update", "upgrade"], "`wont install` connects Wont, or upgrades it to this build"),
    (&["stats", "dashboard"], "`wont report` shows what Wont has done for you"),
    (&["recover"], "`wont rescue` brings back unsaved work that vanished"),
];

/// Lists the commands in groups, which clap cannot do by itself.
pub fn grouped(command: Command) -> Command {
    let (heading, literal) =
        (command.get_styles().get_header(), command.get_styles().get_literal());
    let width = GROUPS.iter().flat_map(|(_, names)| *names).map(|it| it.len()).max().unwrap_or(0);
    let mut page = String::from("{about}\n\n{usage-heading} {usage}\n");
    for (title, names) in GROUPS {
        let _ = writeln!(page, "\n{heading}{title}:{heading:#}");
        for name in names {
            let about = command.find_subcommand(name).and_then(Command::get_about);
            let about = about.map(StyledStr::to_string).unwrap_or_default();
            let _ = writeln!(page, "  {literal}{name:width$}{literal:#}  {about}");
        }
    }
    let _ = write!(
        page,
        "\n{heading}Options:{heading:#}\n{{options}}\n\n`wont` alone says how things stand, and `wont help COMMAND` \
         explains a command."
    );
    command.help_template(page)
}

/// Puts the right command in the place of clap's guess by spelling.
pub fn with_pointer(mut error: clap::Error) -> clap::Error {
    let word = match error.get(ContextKind::InvalidSubcommand) {
        Some(ContextValue::String(word)) if error.kind() == ErrorKind::InvalidSubcommand => word,
        _ => return error,
    };
    if let Some((_, tip)) = GUESSES.iter().find(|(words, _)| words.contains(&word.as_str())) {
        error.remove(ContextKind::SuggestedSubcommand);
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![(*tip).into()]));
    }
    error
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn each_command_is_in_one_group() {
        let command = super::super::Cli::command();
        let shown = command.get_subcommands().filter(|it| !it.is_hide_set());
        let mut names = Vec::from_iter(shown.map(Command::get_name));
        let mut grouped = GROUPS.map(|(_, names)| names).concat();
        names.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, names);
    }
}
