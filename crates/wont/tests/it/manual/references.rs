//! What the manual names must be there: commands, options, skills, pages and headings.

use std::collections::BTreeMap;

use pulldown_cmark::{Event, Tag};

use super::{Page, checkout, pages};
use crate::sandbox::Sandbox;

/// The command reference has no section for these.
const HIDDEN_COMMANDS: [&str; 4] = ["help", "hook", "mcp", "statusline"];

#[test]
fn the_command_reference_is_the_programs_own_help() {
    let mut reference =
        "# Commands\n\nGenerated from the program's own help. Daily use needs none of them.\n"
            .to_owned();
    for (name, help) in helps() {
        let (about, usage) = help.split_once("\n\nUsage: ").unwrap();
        let is_telling = |line: &&str| {
            !matches!(*line, "" | "Options:" | "Arguments:") && !line.contains("-h, --help")
        };
        let lines: Vec<&str> = usage.lines().map(str::trim_end).filter(is_telling).collect();
        let usage = lines.join("\n").replace("\n      --", "\n  --");
        reference += &format!("\n## {name}\n\n{about}.\n\n```text\n{usage}\n```\n");
    }
    Page::read(checkout().join("docs/reference/commands.md")).assert_reads(reference);
}

#[test]
fn every_command_option_and_skill_in_the_text_exists() {
    let helps = BTreeMap::from_iter(helps());
    let plugin = checkout().join("crates/wont/plugin");
    let exists = |code: &str| {
        let words: Vec<&str> = code.split([' ', '=']).collect();
        match words[..] {
            ["wont", command, ref rest @ ..] if !HIDDEN_COMMANDS.contains(&command) => {
                let mut options = rest.iter().filter(|word| word.starts_with("--"));
                helps.get(command).is_some_and(|help| options.all(|it| help.contains(it)))
            }
            [name, ..] => match name.split_once("wont:") {
                Some(("/", skill)) => plugin.join("skills").join(skill).is_dir(),
                Some(("", agent)) => plugin.join(format!("agents/{agent}.md")).is_file(),
                _ => true,
            },
            [] => true,
        }
    };
    for page in pages() {
        for (event, _) in page.events() {
            if let Event::Code(code) = event {
                assert!(exists(&code), "{} names `{code}`", page.name());
            }
        }
    }
}

#[test]
fn every_link_leads_somewhere_and_the_readme_names_every_page() {
    let readme = Page::read(checkout().join("README.md"));
    for page in pages() {
        let name = page.name();
        let is_named = readme.links().any(|link| checkout().join(link) == page.path);
        assert!(is_named || name == readme.name(), "the README lacks {name}");
        for link in page.links().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target = page.path.with_file_name(if file.is_empty() { name } else { file });
            let is_there = target.exists()
                && (anchor.is_empty() || Page::read(target).anchors().any(|it| it == anchor));
            assert!(is_there, "{name} links to {link}");
        }
    }
}

impl Page {
    fn links(&self) -> impl Iterator<Item = String> {
        self.events().filter_map(|(event, _)| match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                Some(dest_url.to_string())
            }
            _ => None,
        })
    }

    /// As GitHub makes them.
    fn anchors(&self) -> impl Iterator<Item = String> {
        let headings =
            self.events().filter(|(event, _)| matches!(event, Event::Start(Tag::Heading { .. })));
        headings.map(|(_, place)| {
            let words = self.text[place].trim_start_matches('#').trim().to_lowercase();
            words.replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && c != '-', "")
        })
    }
}

/// Each command that `wont --help` lists, with its own help.
fn helps() -> Vec<(String, String)> {
    let sandbox = Sandbox::new();
    let overview = sandbox.wont(&["--help"]);
    let listed = overview.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let names = listed.filter(|name| name.starts_with(char::is_lowercase) && *name != "help");
    names.map(|name| (name.to_owned(), sandbox.wont(&[name, "-h"]))).collect()
}
