//! Holds the manual to the program: the command reference is generated, and every example must parse.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser};
use wont_core::config::Config;
use wont_core::note::Note;

use super::Cli;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs
        .chain([root().join("README.md")])
        .filter(|path| path.extension().is_some_and(|end| end == "md"));
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap().replace("\r\n", "\n")))
}

#[test]
fn the_command_reference_is_current() {
    let mut reference =
        "# Commands\n\nGenerated from the program's own help. Daily use needs none of them.\n"
            .to_owned();
    let mut cli =
        Cli::command().bin_name("wont").disable_help_flag(true).disable_help_subcommand(true);
    cli.build();
    for command in cli.get_subcommands_mut().filter(|command| !command.is_hide_set()) {
        let help = command.render_help().to_string();
        let help: Vec<&str> = help.trim().lines().map(str::trim_end).collect();
        write!(reference, "\n## {}\n\n```text\n{}\n```\n", command.get_name(), help.join("\n"))
            .unwrap();
    }
    let page = root().join("docs/commands.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&page, &reference).unwrap();
    }
    let is_current = fs::read_to_string(page).unwrap().replace("\r\n", "\n") == reference;
    assert!(is_current, "run `UPDATE_DOCS=1 cargo test command_reference`");
}

/// A note's own `breaks` and `keeps` are judged as it parses.
#[test]
fn every_example_parses() {
    for (path, page) in pages() {
        for (language, example) in
            page.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
        {
            let commands = || {
                example
                    .lines()
                    .filter_map(|line| line.trim_start_matches("$ ").strip_prefix("wont "))
            };
            let parse = |args: &str| {
                Cli::try_parse_from(shlex::split(&format!("wont {args}")).unwrap()).err()
            };
            let fault = match language {
                "markdown" => Note::parse(example).err().map(|error| error.to_string()),
                "toml" => Config::parse(example).err(),
                "sh" | "console" => commands().find_map(parse).map(|error| error.to_string()),
                _ => None,
            };
            assert_eq!(fault, None, "{}:\n{example}", path.display());
        }
    }
}

#[test]
fn every_link_leads_somewhere_and_the_readme_names_every_page() {
    let readme = fs::read_to_string(root().join("README.md")).unwrap();
    for (path, page) in pages() {
        let name = path.file_name().unwrap().to_str().unwrap();
        assert!(
            name == "README.md" || readme.contains(&format!("(docs/{name})")),
            "the README lacks {name}"
        );
        for link in page
            .split("](")
            .skip(1)
            .filter_map(|rest| Some(rest.split_once(')')?.0))
            .filter(|link| !link.contains("://"))
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let text = fs::read(&target).unwrap_or_else(|_| panic!("{name} links to {link}"));
            let anchor = |line: &str| {
                line.trim_start_matches(['#', ' '])
                    .to_lowercase()
                    .replace(' ', "-")
                    .replace(['`', ',', '\''], "")
            };
            let is_there = String::from_utf8_lossy(&text)
                .lines()
                .any(|line| line.starts_with('#') && anchor(line) == heading);
            assert!(heading.is_empty() || is_there, "{name} links to {link}");
        }
    }
}
