//! The files, scripts and commands that an instruction file names.

use wont_shell::toolchains::is_node_package_manager;

use super::markdown::passages;
use super::terms;

#[derive(Clone, Debug, PartialEq)]
pub struct Mention {
    pub line: usize,
    pub cited: Cited,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cited {
    /// One file or folder, relative.
    Path(String),
    /// A script, target or recipe, with the command that names it.
    Script { runner: Runner, name: String, command: String },
    /// A command, up to what is left to fill in.
    Command(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Runner {
    Package,
    Make,
    Just,
}

impl Runner {
    /// Whether a file of this name may define its scripts.
    pub fn reads(self, name: &str) -> bool {
        let name = name.to_lowercase();
        match self {
            Self::Package => name == "package.json",
            Self::Make => name.contains("makefile") || name.ends_with(".mk"),
            Self::Just => name.ends_with("justfile") || name.ends_with(".just"),
        }
    }

    /// Whether it is sure that none of these files defines the script.
    pub fn lacks(self, script: &str, files: &[String]) -> bool {
        let may_define = |text: &String| match self {
            Self::Package => text.contains(&format!("\"{script}\"")),
            Self::Make => {
                text.contains(script) || text.contains("%:") || text.contains("\ninclude ")
            }
            Self::Just => text.contains(script),
        };
        !files.is_empty() && !files.iter().any(may_define)
    }
}

/// Each thing once, where it is first named. What is named only to be avoided is left out.
pub fn mentions(markdown: &str) -> Vec<Mention> {
    let mut seen = std::collections::HashSet::new();
    let mut mentions = Vec::new();
    for passage in passages(markdown) {
        let lower = passage.text.to_lowercase();
        if ["never", "not ", "n't", "avoid", "instead of", "❌", "removed", "no longer"]
            .iter()
            .any(|word| lower.contains(word))
        {
            continue;
        }
        for cited in passage
            .text
            .split('`')
            .skip(1)
            .step_by(2)
            .flat_map(|code| code.split(" && "))
            .flat_map(cited)
        {
            if seen.insert(cited.clone()) {
                mentions.push(Mention { line: *passage.lines.start(), cited });
            }
        }
    }
    mentions
}

fn cited(code: &str) -> Vec<Cited> {
    let words = terms::fixed_words(code);
    let is_one_path = |word: &&&str| {
        terms::is_path(word) && !word.contains(['*', '{', '<', '[', '~']) && !word.starts_with('/')
    };
    let is_command = terms::is_command(code) && (words.len() > 1 || code.starts_with("./"));
    let paths = words.iter().filter(|_| is_command || words.len() == 1).filter(is_one_path);
    let mut cited: Vec<Cited> =
        paths.map(|path| Cited::Path(path.trim_start_matches("./").to_owned())).collect();
    let script = match words[..] {
        [program, "run", name, ..] if is_node_package_manager(program) => {
            Some((Runner::Package, name))
        }
        ["make", name, ..] => Some((Runner::Make, name)),
        ["just", name, ..] => Some((Runner::Just, name)),
        _ => None,
    };
    if let Some((runner, name)) =
        script.filter(|(_, name)| !name.contains(['.', '/', '*', '=']) && !terms::is_flag(name))
    {
        cited.push(Cited::Script { runner, name: name.to_owned(), command: words.join(" ") });
    }
    if is_command && words[0] != "cd" {
        cited.push(Cited::Command(words.join(" ")));
    }
    cited
}
