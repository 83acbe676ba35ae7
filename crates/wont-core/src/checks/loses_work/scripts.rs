//! Commands that stand for others: a script on disk, a package script, a task of make or just, and a git alias.
//!
//! Only what such a script does on every run counts, since its branches mostly serve other arguments.

use std::collections::HashMap;
use std::path::Path;

use wont_shell::git::Git;
use wont_shell::{Script, absolute, analyze, listed, unknown};

use super::code::quote;
use super::{Author, Judge, Loss, Step};
use crate::layout::runs_tests;
use crate::text::excerpt;

/// A longer script is a program, which a reading of this kind would get wrong.
pub const LONGEST_SCRIPT: usize = 1 << 16;
/// Git's own commands, as far as they are common. An alias cannot replace one.
const GIT_COMMANDS: &str = "add am apply archive bisect blame branch bundle cat-file check-ignore checkout cherry cherry-pick \
    clean clone commit config count-objects describe diff diff-tree fetch for-each-ref format-patch fsck gc grep hash-object help \
    init lfs log ls-files ls-remote ls-tree merge merge-base merge-tree mv notes pull push range-diff rebase reflog remote reset \
    restore rev-list rev-parse revert rm shortlog show show-ref sparse-checkout stash status submodule switch symbolic-ref tag \
    update-index update-ref version worktree";

impl Judge<'_> {
    pub(super) fn script_losses(&self, step: Step) -> Vec<Loss> {
        let Some((script, author)) = self.script_behind(step) else { return Vec::new() };
        let explained = |loss: Loss| {
            let cause = script.commands.get(loss.command?).filter(|cause| !cause.is_conditional)?;
            let what =
                format!("`{}` runs `{}`. {}", step.summary(), excerpt(&cause.text, 80), loss.what);
            // The script may know something that its text does not show.
            Some(Loss { what, disaster: false, ..loss })
        };
        self.inner_losses(&script, author).into_iter().filter_map(explained).collect()
    }

    fn script_behind(&self, step: Step) -> Option<(Script, Author)> {
        let command = step.command;
        let (text, author) = match (&command.script_file, step.program) {
            _ if command.remote.is_some() => return None,
            (Some(file), _) => self.shell_script(step, file)?,
            (_, "git") => (self.git_alias(step)?, Author::Line),
            (_, "npm" | "pnpm" | "yarn" | "bun") => (self.package_script(step)?, Author::Project),
            (_, "make" | "gmake" | "just") => (self.recipe(step)?, Author::Project),
            _ => return None,
        };
        let exports = command
            .variables
            .iter()
            .map(|(name, value)| format!("export {name}={}\n", quote(value)));
        Some((
            analyze(&(exports.collect::<String>() + &text), &command.cwd, self.ground).ok()?,
            author,
        ))
    }

    /// Tests set up and tear down what is theirs.
    fn text_unless_for_tests(&self, step: Step, file: &Path) -> Option<String> {
        let text = (!runs_tests(&step.command.invocation)).then(|| self.text_of(step, file))?;
        text.filter(|text| text.len() <= LONGEST_SCRIPT)
    }

    fn shell_script(&self, step: Step, file: &Path) -> Option<(String, Author)> {
        let text = self.text_unless_for_tests(step, file)?;
        let path = quote(&file.to_string_lossy());
        let text = ["\"$0\"", "\"${BASH_SOURCE[0]}\"", "$0"]
            .iter()
            .fold(text, |text, name| text.replace(name, &path));
        let author = if (self.is_own)(file) { Author::Agent } else { Author::Project };
        Some((format!("set -- {}\n{text}", quoted(step.args())), author))
    }

    fn git_alias(&self, step: Step) -> Option<String> {
        let git = Git::read(step.command).filter(|git| !listed(GIT_COMMANDS, git.subcommand))?;
        let key = format!("alias.{}", git.subcommand);
        let given = step.args().find_map(|word| word.strip_prefix(&key)?.strip_prefix('='));
        let set_earlier = || {
            let mut settings =
                self.earlier_git(step).filter(|earlier| earlier.subcommand == "config");
            settings
                .find(|setting| setting.arguments.word(0) == key)
                .map(|setting| setting.arguments.word(1))
        };
        let alias = given
            .or_else(set_earlier)
            .map(String::from)
            .or_else(|| self.query(&git, &["config", "--get", &key]))?;
        let line = alias.strip_prefix('!').map_or_else(|| format!("git {alias}"), String::from);
        let args = step.args().skip_while(|word| *word != git.subcommand).skip(1);
        Some(format!("cd {}\n{line} {}", quote(&git.folder.to_string_lossy()), quoted(args)))
    }

    fn package_script(&self, step: Step) -> Option<String> {
        let arguments = step.command.invocation.arguments();
        let (name, rest) = match (step.program, &arguments.words[..]) {
            _ if arguments.has("-w --workspace -F --filter") => return None,
            (_, ["run" | "run-script", name, rest @ ..]) => (name, rest),
            ("pnpm" | "yarn", [name, rest @ ..]) if !listed("install i add remove", name) => {
                (name, rest)
            }
            _ => return None,
        };
        let start =
            absolute(&step.command.cwd, arguments.value("--prefix -C --dir --cwd").unwrap_or("."));
        let (folder, manifest) = start.ancestors().find_map(|folder| {
            Some((folder, self.text_unless_for_tests(step, &folder.join("package.json"))?))
        })?;
        let manifest: serde_json::Value =
            serde_json::from_str(manifest.trim_start_matches('\u{feff}')).ok()?;
        let [before, own, after] =
            ["pre", "", "post"].map(|stage| manifest["scripts"][format!("{stage}{name}")].as_str());
        let (folder, rest) = (quote(&folder.to_string_lossy()), quoted(rest.iter().copied()));
        Some(format!(
            "cd {folder}\n{}\n{} {rest}\n{}",
            before.unwrap_or(""),
            own?,
            after.unwrap_or("")
        ))
    }

    fn recipe(&self, step: Step) -> Option<String> {
        let arguments = step.command.invocation.arguments();
        if arguments.words.is_empty() || arguments.has("-n -q -l --list -f --file --justfile") {
            return None;
        }
        let folder = absolute(&step.command.cwd, arguments.value("-C --directory").unwrap_or("."));
        let names = if step.program == "just" {
            ["justfile", "Justfile"]
        } else {
            ["Makefile", "makefile"]
        };
        let text =
            names.iter().find_map(|name| self.text_unless_for_tests(step, &folder.join(name)))?;
        let (settings, targets): (Vec<&str>, Vec<&str>) =
            arguments.words.iter().partition(|word| word.contains('='));
        let lines = recipe_lines(&text.replace("\\\n", " "), &settings, targets);
        Some(format!("cd {}\n{lines}", quote(&folder.to_string_lossy())))
    }
}

/// The commands of some targets and of all that they depend on, each in a subshell.
fn recipe_lines<'a>(file: &'a str, settings: &[&'a str], mut targets: Vec<&'a str>) -> String {
    let is_indented = |line: &&str| line.starts_with([' ', '\t']);
    let assignments =
        file.lines().filter(|line| !is_indented(line)).chain(settings.iter().copied());
    let variables: HashMap<&str, &str> = assignments
        .filter_map(|line| line.split_once('='))
        .map(|(name, value)| (name.trim_end_matches([':', '?', ' ']), value.trim()))
        .collect();
    let mut recipes: HashMap<&str, (&str, Vec<&str>)> = HashMap::new();
    let mut lines = file.lines().peekable();
    while let Some(line) = lines.next() {
        if let Some((name, needs)) = line.split_once(':').filter(|(_, rest)| !rest.starts_with('='))
        {
            let body = std::iter::from_fn(|| lines.next_if(is_indented)).collect();
            recipes.insert(
                name.trim_matches(['@', ' ']),
                (needs.split('#').next().unwrap_or(needs), body),
            );
        }
    }
    let mut script = Vec::new();
    while let Some(target) = targets.pop() {
        let Some((needs, body)) = recipes.remove(target) else { continue };
        targets.extend(needs.split_whitespace());
        let commands = body
            .iter()
            .map(|line| filled(line.trim_start_matches([' ', '\t', '@', '-']), &variables));
        script.push(commands.map(|command| format!("( :\n{command}\n)\n")).collect::<String>());
    }
    script.into_iter().rev().collect()
}

/// Fills in make's `$(NAME)` and just's `{{NAME}}`.
fn filled(line: &str, variables: &HashMap<&str, &str>) -> String {
    let line = line.replace("{{", "$(").replace("}}", ")").replace("$$", "\0");
    let mut parts = line.split('$');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (name, rest) = part
            .strip_prefix(['(', '{'])
            .and_then(|open| open.split_once([')', '}']))
            .unwrap_or(("", part));
        match variables.get(name.trim()).filter(|value| !value.contains('$') && value.len() < 256) {
            Some(value) => text.push_str(value),
            None if name == "MAKE" => text.push_str("make"),
            None => text.push(unknown::MARK),
        }
        text.push_str(rest);
    }
    text.replace('\0', "$")
}

fn quoted<'a>(words: impl Iterator<Item = &'a str>) -> String {
    words.map(quote).collect::<Vec<_>>().join(" ")
}
