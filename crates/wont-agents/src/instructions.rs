//! Where each agent keeps the instructions that it is given, and how those files refer to others.

use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use wont_core::text::is_markdown;

use crate::claude::{Claude, Environment};
use crate::codex::Codex;
use crate::gemini::Gemini;
use crate::opencode::OpenCode;
use crate::{Agent, GUESTS, Guest, Home};

/// Each speaks for the folder that it is in. In the order in which a repeated rule is credited.
const FOLDER_FILES: [&str; 8] = [
    ".claude/CLAUDE.md",
    "CLAUDE.md",
    "CLAUDE.local.md",
    "AGENTS.md",
    "AGENTS.override.md",
    "GEMINI.md",
    ".cursorrules",
    ".github/copilot-instructions.md",
];
/// Those of a folder that Claude Code loads.
pub const CLAUDE_FILES: [&str; 3] = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];
pub const CLAUDE_RULES: &str = ".claude/rules/";
const RULE_FOLDERS: [&str; 2] = [CLAUDE_RULES, ".cursor/rules/"];
/// Where rules are written for teammates, by preference.
pub const SHARED_FILES: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];
/// How many imports deep Claude Code follows.
pub const IMPORT_DEPTH: usize = 4;

/// What a file's front matter says of when it is loaded.
#[derive(Debug, PartialEq)]
pub enum Loading {
    Always,
    ForFiles(Vec<String>),
    /// When the agent or the user asks for it by name.
    OnRequest,
}

/// Files, and folders of Markdown files, that hold the user's own instructions for every project, each with the
/// agent that loads it.
pub fn of_user(client: &Environment, home: &Home) -> Vec<(PathBuf, &'static str)> {
    let own = ["CLAUDE.md", "rules"].map(|name| (client.config_folder().join(name), Claude.name()));
    let others =
        GUESTS.iter().map(|guest| (guest.folder(home).join(guest.instructions()), guest.name()));
    let mut files: Vec<_> = own.into_iter().chain(others).collect();
    // Without a file of its own, OpenCode takes Claude Code's from the usual folder.
    if !OpenCode.folder(home).join(OpenCode.instructions()).exists() {
        files.push((home.folder.join(".claude/CLAUDE.md"), OpenCode.name()));
    }
    files
}

/// The same for a project's root, whether or not git tracks them, and for the folders above it.
pub fn of_root(root: &Path) -> Vec<PathBuf> {
    let above = root.ancestors().skip(1).flat_map(|folder| {
        CLAUDE_FILES.iter().chain(&[CLAUDE_RULES]).map(|path| folder.join(path))
    });
    FOLDER_FILES.iter().chain(&RULE_FOLDERS).map(|path| root.join(path)).chain(above).collect()
}

/// Whether a hidden folder of this name may hold instructions.
pub fn may_be_in(folder: &str) -> bool {
    let mut paths = FOLDER_FILES.iter().chain(&RULE_FOLDERS);
    paths.any(|path| path.split_once('/').is_some_and(|(first, _)| first == folder))
}

/// The project's and the user's folders of Claude Code's rules.
pub fn rule_folders(client: &Environment, root: &Path) -> [PathBuf; 2] {
    [root.join(CLAUDE_RULES), client.config_folder().join("rules")]
}

/// The agents that are sure to be given a project's instruction file, when they work where it speaks.
pub fn readers(file: &Path, root: &Path) -> Vec<&'static str> {
    let has = |name: &str| file.with_file_name(name).is_file();
    let is_at_root = file.parent() == Some(root);
    let below = file.strip_prefix(root).unwrap_or(file);
    let is_in = |folder: &str| below.iter().any(|name| name == folder);
    let loads: [(&dyn Agent, bool); 3] = match file.file_name().and_then(|name| name.to_str()) {
        _ if is_in(".cursor") => return Vec::new(),
        Some("AGENTS.override.md") => return Vec::from_iter(is_at_root.then(|| Codex.name())),
        Some("GEMINI.md") => return vec![Gemini.name()],
        name => {
            let (is_shared, is_claudes) = (name == Some("AGENTS.md"), name == Some("CLAUDE.md"));
            let is_passed_over = has("CLAUDE.md") || has(".claude/CLAUDE.md");
            let is_own = is_claudes || name == Some("CLAUDE.local.md") || is_in(".claude");
            [
                (&Claude, is_own || (is_shared && !is_passed_over)),
                (&Codex, is_at_root && is_shared && !has("AGENTS.override.md")),
                (&OpenCode, is_at_root && (is_shared || (is_claudes && !has("AGENTS.md")))),
            ]
        }
    };
    loads.iter().filter(|(_, loads)| *loads).map(|(agent, _)| agent.name()).collect()
}

/// Whether an agent's client loads what an instruction file imports.
pub fn follows_imports(agent: &str) -> bool {
    [Claude.name(), Gemini.name()].contains(&agent)
}

/// The folder that a file speaks for, if it is an instruction file. Both are from the root, with forward slashes.
pub fn folder_spoken_for(path: &str) -> Option<&str> {
    let is_folder = |folder: &&str| folder.is_empty() || folder.ends_with('/');
    let by_name = FOLDER_FILES.iter().filter_map(|name| path.strip_suffix(name));
    let by_folder = RULE_FOLDERS.iter().filter_map(|rules| Some(path.split_once(rules)?.0));
    let folder = by_name.chain(by_folder.filter(|_| is_markdown(path.as_ref()))).find(is_folder)?;
    Some(folder.trim_end_matches('/'))
}

/// Whether an agent's client gives it this file of instructions or of memory by itself.
pub fn is_loaded_by(agent: &dyn Agent, file: &Path) -> bool {
    let is_named = |name: &str| file.ends_with(name);
    if let Some(guest) = GUESTS.iter().find(|guest| guest.name() == agent.name()) {
        return is_named(guest.instructions());
    }
    let is_passed_over = || {
        let own = file.with_file_name("CLAUDE.md");
        let imports_it = |text: String| {
            imports(&text).iter().any(|path| path.trim_start_matches("./") == "AGENTS.md")
        };
        own.exists() && !own.is_symlink() && !std::fs::read_to_string(own).is_ok_and(imports_it)
    };
    let is_anothers =
        ["GEMINI.md", ".cursorrules", "copilot-instructions.md"].into_iter().any(is_named)
            || file.iter().any(|name| name == ".cursor")
            || (is_named("AGENTS.md") && is_passed_over());
    !is_anothers
}

/// All that follows the front matter.
pub fn body(text: &str) -> &str {
    let rest = text.strip_prefix("---").and_then(|rest| rest.split_once("\n---"));
    rest.map_or(text, |(_, body)| body)
}

/// The paths after `@`, outside code. Only those that name a file turn out to be imports.
pub fn imports(markdown: &str) -> Vec<String> {
    let mut prose = String::new();
    let mut is_in_code = false;
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_in_code = true,
            Event::End(TagEnd::CodeBlock) => is_in_code = false,
            Event::Text(text) if !is_in_code => prose.push_str(&text),
            _ => prose.push(' '),
        }
    }
    let prose = prose.replace("\\ ", "\0");
    let words = prose.split_whitespace().filter_map(|word| word.strip_prefix('@'));
    let paths = words.filter_map(|word| word.split('#').next());
    paths.map(|path| path.trim_end_matches(['.', ',', ';', ':', ')']).replace('\0', " ")).collect()
}

/// Read line by line, because Cursor writes `globs: *.ts,*.tsx`, which is not YAML.
pub fn loading(text: &str) -> Loading {
    let mut lines = text.lines().map(str::trim_end);
    if lines.next() != Some("---") {
        return Loading::Always;
    }
    let (mut globs, mut always, mut key) = (Vec::new(), None, "");
    for line in lines.take_while(|line| *line != "---") {
        let value = match line.trim_start().strip_prefix("- ") {
            Some(item) => item,
            None => {
                let (name, value) = line.split_once(':').unwrap_or_default();
                key = name;
                value
            }
        };
        match key.to_lowercase().as_str() {
            "paths" | "globs" => globs.extend(listed_globs(value)),
            "alwaysapply" => always = Some(value.trim().eq_ignore_ascii_case("true")),
            _ => {}
        }
    }
    match always {
        Some(true) => Loading::Always,
        _ if !globs.is_empty() => Loading::ForFiles(globs),
        Some(false) => Loading::OnRequest,
        None => Loading::Always,
    }
}

fn listed_globs(value: &str) -> Vec<String> {
    let value = value.split(" #").next().unwrap_or_default().trim();
    let value = value.strip_prefix('[').and_then(|list| list.strip_suffix(']')).unwrap_or(value);
    let mut depth = 0;
    let parts_list = |c: char| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth == 0
    };
    let globs = value.split(parts_list).map(|glob| glob.trim().trim_matches(['"', '\'']));
    globs.filter(|glob| !glob.is_empty()).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_speaks_for_the_folder_around_it() {
        for (path, folder) in [
            ("CLAUDE.md", Some("")),
            ("web/.claude/CLAUDE.md", Some("web")),
            ("web/app/AGENTS.md", Some("web/app")),
            ("web/.cursor/rules/a/b.mdc", Some("web")),
            (".claude/rules/notes.txt", None),
            ("docs/NOT_CLAUDE.md", None),
        ] {
            assert_eq!(folder_spoken_for(path), folder, "{path}");
        }
    }

    #[test]
    fn imports_are_read_outside_code() {
        let text =
            "See @docs/my_rules.md.\n- @~/a.md, `@types/node`, me@example.com\n```\n@b.md\n```";
        assert_eq!(imports(text), ["docs/my_rules.md", "~/a.md"]);
        assert_eq!(imports(r"@my\ rules.md and @b.md#tests"), ["my rules.md", "b.md"]);
    }

    #[test]
    fn front_matter_reads_in_each_spelling() {
        let for_both = Loading::ForFiles(vec!["src/**/*.{ts,tsx}".into(), "*.md".into()]);
        for front in [
            "paths:\r\n  - \"src/**/*.{ts,tsx}\"\r\n  - '*.md' # prose",
            "globs: src/**/*.{ts,tsx},*.md\nalwaysApply: false",
            "paths: [\"src/**/*.{ts,tsx}\", \"*.md\"]\ntags:\n  - a",
        ] {
            assert_eq!(loading(&format!("---\n{front}\n---\n")), for_both, "{front}");
        }
        assert_eq!(loading("---\nglobs: *.md\nalwaysApply: true\n---"), Loading::Always);
        assert_eq!(loading("---\nglobs:\nalwaysApply: false\n---"), Loading::OnRequest);
    }
}
