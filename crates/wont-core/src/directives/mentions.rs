//! The files, scripts and commands that an instruction file names.

use super::markdown::passages;
use super::terms;
use wont_shell::listed;

#[derive(Clone, Debug, PartialEq)]
pub struct Mention {
    pub line: usize,
    pub cited: Cited,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cited {
    /// One file or folder, relative.
    Path(String),
    /// A script of a `package.json`.
    Script(String),
    /// A command, up to what is left to fill in.
    Command(String),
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
    if let [manager, "run", script, ..] = words[..]
        && listed("npm pnpm yarn bun", manager)
        && !terms::is_path(script)
        && !terms::is_flag(script)
    {
        cited.push(Cited::Script(script.to_owned()));
    }
    if is_command && words[0] != "cd" {
        cited.push(Cited::Command(words.join(" ")));
    }
    cited
}
