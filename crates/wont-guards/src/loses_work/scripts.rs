//! Commands that stand for others: a script on disk, a package script, a task, and a git alias.
//!
//! Only what such a script does on every run counts, since its branches mostly serve other arguments. Of the
//! agent's own script the branches count too, unless it takes arguments.

use std::path::{Path, PathBuf};

use wont_core::layout::runs_tests;
use wont_core::tasks::{Prerequisites, Task, quote, quoted, script_line};
use wont_core::text::excerpt;
use wont_shell::git::Git;
use wont_shell::{FileKind, absolute, analyze, listed, powershell};

use super::code::LONGEST_SCRIPT;
use super::{Author, Judge, Loss, Step, disposable};

/// Git's own commands, as far as they are common. An alias cannot replace one.
const GIT_COMMANDS: &str = "add am apply archive bisect blame branch bundle cat-file check-ignore checkout cherry cherry-pick \
    clean clone commit config count-objects describe diff diff-tree fetch for-each-ref format-patch fsck gc grep hash-object help \
    init lfs log ls-files ls-remote ls-tree merge merge-base merge-tree mv notes pull push range-diff rebase reflog remote reset \
    restore rev-list rev-parse revert rm shortlog show show-ref sparse-checkout stash status submodule switch symbolic-ref tag \
    update-index update-ref version worktree";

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
        if let Some(task) = Task::of(&command.invocation) {
            return task.files(&command.cwd).into_iter().find(exists);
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
    if let Some(task) = Task::of(&step.command.invocation) {
        return task.line(file, &task.recipes(text)?, Prerequisites::Inlined);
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
            let args = step
                .args()
                .skip(usize::from(step.program.ends_with("sh") && !step.program.contains('.')));
            Some(script_line(file, text, args))
        }
    }
}
