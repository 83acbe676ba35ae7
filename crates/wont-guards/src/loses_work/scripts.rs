//! Commands that stand for others: a script on disk, a package script, a task of make or just, and a git alias.
//!
//! Only what such a script does on every run counts, since its branches mostly serve other arguments. Of the
//! agent's own script the branches count too, unless it takes arguments.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use wont_core::layout::runs_tests;
use wont_core::text::excerpt;
use wont_shell::git::Git;
use wont_shell::toolchains::is_node_package_manager;
use wont_shell::{Arguments, FileKind, absolute, analyze, listed, powershell, unknown};

use super::code::{LONGEST_SCRIPT, quote};
use super::{Author, Judge, Loss, Step, disposable};

/// Git's own commands, as far as they are common. An alias cannot replace one.
const GIT_COMMANDS: &str = "add am apply archive bisect blame branch bundle cat-file check-ignore checkout cherry cherry-pick \
    clean clone commit config count-objects describe diff diff-tree fetch for-each-ref format-patch fsck gc grep hash-object help \
    init lfs log ls-files ls-remote ls-tree merge merge-base merge-tree mv notes pull push range-diff rebase reflog remote reset \
    restore rev-list rev-parse revert rm shortlog show show-ref sparse-checkout stash status submodule switch symbolic-ref tag \
    update-index update-ref version worktree";

const MAKERS: &str = "make gmake just";

impl Judge<'_> {
    pub(super) fn script_losses(&self, step: Step) -> Vec<Loss> {
        if step.command.remote.is_some() {
            return Vec::new();
        }
        if step.program == "git" {
            return self.line_losses(step, self.git_alias(step), Author::Line);
        }
        let Some(file) = self.script_behind(step) else { return Vec::new() };
        // Tests set up and tear down what is theirs, but a name alone makes no test of the agent's script.
        if runs_tests(&step.command.invocation)
            && !(step.command.script_file.is_some() && self.is_own(&file))
        {
            return Vec::new();
        }
        let text = self.text_of(step, &file).filter(|text| text.len() <= LONGEST_SCRIPT);
        let Some(text) = text else { return Vec::new() };
        let judge = |text: &str, author| self.line_losses(step, line_of(step, &file, text), author);
        let mut losses = judge(&text, Author::Project);
        if self.is_written_by_agent(step, &file) {
            losses.extend(self.added_losses(&file, &text, |text| judge(text, Author::Agent)));
        }
        losses
    }

    pub(super) fn is_written_by_agent(&self, step: Step, file: &Path) -> bool {
        self.saves().is_written_before(step.index, file)
            || self.past.has_written(&self.machine.resolve(file))
    }

    /// The losses of a script that the agent wrote or edited, but for those that the project's version has too.
    pub(super) fn added_losses(
        &self,
        file: &Path,
        text: &str,
        judge: impl Fn(&str) -> Vec<Loss>,
    ) -> Vec<Loss> {
        let mut losses = judge(text);
        let Some(folder) = file.parent().filter(|_| !losses.is_empty() && !self.is_own(file))
        else {
            return losses;
        };
        let name = format!("HEAD:./{}", disposable::file_name(file));
        if let Some(committed) = self.git(folder, &["cat-file", "blob", &name]) {
            let known = judge(&committed);
            losses.retain(|loss| {
                known.iter().all(|old| (&old.target, &old.stakes) != (&loss.target, &loss.stakes))
            });
        }
        losses
    }

    /// The losses of the line that a command stands for.
    fn line_losses(&self, step: Step, line: Option<String>, author: Author) -> Vec<Loss> {
        let Some(line) = line else { return Vec::new() };
        let variables = step.command.variables.iter();
        let exports: String =
            variables.map(|(name, value)| format!("export {name}={}\n", quote(value))).collect();
        let script = match analyze(&(exports + &line), &step.command.cwd, self.machine) {
            Ok(script) => script,
            Err(_) if author == Author::Project => return Vec::new(),
            Err(error) => {
                let what =
                    format!("What `{}` runs cannot be checked, because {error}.", step.summary());
                return vec![
                    Loss::new(step.target(), what, "Split it into simpler scripts.")
                        .at_stake(&line),
                ];
            }
        };
        let takes_arguments = ["$1", "${1", "$@", "getopts"].iter().any(|word| line.contains(word));
        let counts_branches = author == Author::Agent && !takes_arguments;
        let explained = |loss: Loss| {
            let cause = script
                .commands
                .get(loss.command?)
                .filter(|cause| counts_branches || !cause.is_conditional)?;
            let what =
                format!("`{}` runs `{}`. {}", step.summary(), excerpt(&cause.text, 80), loss.what);
            // The script may know something that its text does not show.
            Some(Loss { what, disaster: false, ..loss })
        };
        self.inner_losses(&script, author).into_iter().filter_map(explained).collect()
    }

    /// The file that holds the commands that a command stands for.
    fn script_behind(&self, step: Step) -> Option<PathBuf> {
        let (command, program) = (step.command, step.program);
        let exists = |file: &PathBuf| {
            self.machine.kind(file) != Some(FileKind::Missing)
                || self.saves().is_written_before(step.index, file)
        };
        if let Some(file) = &command.script_file {
            return Some(file.clone());
        }
        if is_node_package_manager(program) {
            let arguments = command.invocation.arguments();
            package_script_name(program, &arguments)?;
            let start =
                absolute(&command.cwd, arguments.value("--prefix -C --dir --cwd").unwrap_or("."));
            return start.ancestors().map(|folder| folder.join("package.json")).find(exists);
        }
        if listed(MAKERS, program) {
            let arguments = command.invocation.arguments();
            let folder = absolute(&command.cwd, arguments.value("-C --directory").unwrap_or("."));
            let names =
                if program == "just" { ["justfile", "Justfile"] } else { ["Makefile", "makefile"] };
            return names.iter().map(|name| folder.join(name)).find(exists);
        }
        if listed("pwsh powershell", &program.to_lowercase()) {
            let name = step.args().find(|word| word.ends_with(".ps1"))?;
            return Some(absolute(&command.cwd, &name.replace('\\', "/")));
        }
        let is_for_windows = program.ends_with(".ps1") || program.ends_with(".bat");
        let file = command
            .program_file
            .clone()
            .or_else(|| is_for_windows.then(|| command.cwd.join(program)))?;
        // Any other file may be a large binary, which nobody should read.
        (is_for_windows || self.is_written_by_agent(step, &file)).then_some(file)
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
}

/// The bash that a command runs, given the text of the file behind it.
fn line_of(step: Step, file: &Path, text: &str) -> Option<String> {
    let folder = file.parent()?.to_string_lossy();
    if is_node_package_manager(step.program) {
        return Some(format!("cd {}\n{}", quote(&folder), package_script(step, text)?));
    }
    if listed(MAKERS, step.program) {
        return Some(format!("cd {}\n{}", quote(&folder), recipe(step, text)?));
    }
    if step.only_shows_in(text) {
        return None;
    }
    match file.extension().and_then(|ending| ending.to_str()) {
        Some("ps1") => powershell::to_bash(&format!(
            "$PSScriptRoot = '{}'\n{text}",
            folder.replace('\'', "''")
        ))
        .ok(),
        Some("bat" | "cmd") => powershell::batch_to_bash(text).ok(),
        _ if step.command.script_file.is_none()
            && super::code::language_of(file, text).is_some() =>
        {
            None
        }
        _ => {
            let path = quote(&file.to_string_lossy());
            let text = ["\"$0\"", "\"${BASH_SOURCE[0]}\"", "$0"]
                .iter()
                .fold(text.to_owned(), |text, name| text.replace(name, &path));
            let args = step
                .args()
                .skip(usize::from(step.program.ends_with("sh") && !step.program.contains('.')));
            Some(format!("set -- {}\n{text}", quoted(args)))
        }
    }
}

fn package_script_name<'a>(program: &str, arguments: &Arguments<'a>) -> Option<&'a str> {
    match (program, &arguments.words[..]) {
        _ if arguments.has("-w --workspace -F --filter") => None,
        ("npm", _) if arguments.has("-h --help") => None,
        (_, ["run" | "run-script", name, ..]) => Some(name),
        ("pnpm" | "yarn", [name, ..]) if !listed("install i add remove", name) => Some(name),
        _ => None,
    }
}

fn package_script(step: Step, manifest: &str) -> Option<String> {
    let name = package_script_name(step.program, &step.command.invocation.arguments())?;
    // npm keeps the options before a `--` for itself, where the others pass them on.
    let mut rest: Vec<&str> = step.args().skip_while(|word| *word != name).skip(1).collect();
    let separator = rest.iter().position(|word| *word == "--");
    let passed_on = separator.map(|at| rest.split_off(at)).unwrap_or_default();
    rest.retain(|word| step.program != "npm" || !word.starts_with('-'));
    let rest = quoted(rest.into_iter().chain(passed_on.into_iter().skip(1)));
    let manifest: serde_json::Value =
        serde_json::from_str(manifest.trim_start_matches('\u{feff}')).ok()?;
    let [before, own, after] =
        ["pre", "", "post"].map(|stage| manifest["scripts"][format!("{stage}{name}")].as_str());
    Some(format!("{}\n{} {rest}\n{}", before.unwrap_or(""), own?, after.unwrap_or("")))
}

fn recipe(step: Step, text: &str) -> Option<String> {
    let arguments = step.command.invocation.arguments();
    if arguments.words.is_empty()
        || step.only_shows()
        || arguments.has("-n -q -l --list -f --file --justfile")
    {
        return None;
    }
    let (settings, targets): (Vec<&str>, Vec<&str>) =
        arguments.words.iter().partition(|word| word.contains('='));
    Some(recipe_lines(&text.replace("\\\n", " "), &settings, targets))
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
