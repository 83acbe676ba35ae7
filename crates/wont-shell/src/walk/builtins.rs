//! Commands that change the shell itself.

use std::path::PathBuf;
use std::rc::Rc;

use super::expand::Field;
use super::{Ran, Stream, Walk, Walker};
use crate::{FileKind, Invocation, absolute, syntax, unknown};

impl Walker<'_> {
    /// `None` when the program is no such builtin.
    pub(super) fn builtin(
        &mut self,
        invocation: &Invocation,
        fields: &[Field],
        input: &Stream,
    ) -> Walk<Option<Ran>> {
        let args = &invocation.args;
        let mut ran = Ran { output: Stream::empty(), ..Ran::default() };
        match invocation.program.as_str() {
            "cd" => self.change_folder(invocation, fields),
            "pushd" => {
                self.shell.pushed.truncate(super::MAX_DEPTH);
                self.shell.pushed.push(self.shell.cwd.clone());
                self.change_folder(invocation, fields);
            }
            "popd" => {
                let folder = self.shell.pushed.pop();
                self.return_to(folder);
            }
            "export" => {
                let names = args
                    .iter()
                    .map(|word| &word[..syntax::name_length(word)])
                    .filter(|name| !name.is_empty());
                let exported: Vec<_> =
                    names.map(|name| (name.to_owned(), self.variable(name))).collect();
                Rc::make_mut(&mut self.shell.exported).extend(exported);
                self.shell.doubts_empty |= args.iter().any(|word| word.starts_with(unknown::MARK));
            }
            "local" | "declare" | "typeset" | "readonly" | "shopt" | "wait" | "umask"
            | "ulimit" | "alias" => {}
            "unset" => invocation.words().iter().for_each(|name| self.set(name, String::new())),
            "read" | "mapfile" | "readarray" | "getopts" => {
                let text = input.clone().into_text();
                let line = text.trim_end_matches('\n');
                let names = invocation.arguments_with("-d -n -N -p -u").words;
                let value = if names.len() == 1 && !line.contains('\n') {
                    line.into()
                } else {
                    unknown::text()
                };
                self.spend(text.len())?;
                names.iter().for_each(|name| self.set(name, value.clone()));
            }
            "let" => self.shell.doubts_empty = true,
            "printf" if args.len() > 1 && args[0] == "-v" => self.set(&args[1], unknown::text()),
            "set" if args.first().is_some_and(|first| !first.starts_with(['-', '+'])) => {
                self.shell.positional = args[..].into()
            }
            "set" => self.set_options(args),
            "shift" => {
                let count = args.first().and_then(|count| count.parse().ok()).unwrap_or(1);
                self.shell.positional = self.shell.positional.get(count..).unwrap_or(&[]).into();
            }
            "exit" | "return" | "continue" | "break" => {
                ran.aborts = matches!(&*invocation.program, "exit" | "return")
                    && args.first().is_none_or(|status| status != "0");
                self.exits += 1;
            }
            "eval" => ran = self.run_text(&args.join(" "), input)?,
            "trap" if args.len() > 1 => {
                drop(self.subshell(|walker| walker.source(&args[0], input))?)
            }
            "source" | "." => {
                let script =
                    args.first().map_or(Stream::Unknown, |file| self.script_in(file, input));
                self.note_script(self.script.commands.len() - 1, &script);
                ran = self.run_text(&script.into_text(), &Stream::Unknown)?;
            }
            _ => return Ok(None),
        }
        Ok(Some(ran))
    }

    /// Runs text in this shell. Unknown text may set any variable.
    fn run_text(&mut self, text: &str, input: &Stream) -> Walk {
        if text.trim_end().starts_with(unknown::MARK) && unknown::display(text.trim_end()) == "…"
        {
            self.shell.doubts_empty = true;
            return Ok(Ran::default());
        }
        self.source(text, input)
    }

    pub(super) fn script_in(&self, file: &str, input: &Stream) -> Stream {
        if file == "/dev/stdin" {
            input.clone()
        } else {
            self.content(absolute(&self.shell.cwd, file))
        }
    }

    pub(super) fn set_options(&mut self, args: &[String]) {
        for (at, word) in args.iter().enumerate() {
            let is_on = word.starts_with('-');
            let name =
                if word.ends_with('o') { args.get(at + 1).map_or("", String::as_str) } else { "" };
            if word == "--" {
                self.shell.positional = args[at + 1..].into();
                return;
            }
            if word.starts_with(['-', '+']) && !word.starts_with("--") {
                if word.contains('e') || name == "errexit" {
                    self.shell.exits_on_error = is_on;
                }
                if name == "pipefail" {
                    self.shell.pipes_fail = is_on;
                }
                self.shell.doubts_empty |= is_on && (word.contains('u') || name == "nounset");
            }
        }
    }

    fn change_folder(&mut self, invocation: &Invocation, fields: &[Field]) {
        let target = match invocation.arguments().positions.first().map(|&at| &fields[at]) {
            Some(field) if field.text == "-" => return self.return_to(self.shell.previous.clone()),
            Some(field) => self.paths(&self.shell.cwd, field).into_iter().next(),
            None => Some(absolute(&self.shell.cwd, &self.variable("HOME"))),
        };
        let Some(target) = target else { return };
        let may_exist = self.script.opaque
            || unknown::within(&target.to_string_lossy())
            || self.made.contains(&target)
            || self.host().kind(&target) != Some(FileKind::Missing);
        let previous = std::mem::replace(&mut self.shell.cwd, target);
        self.shell.failed_cd =
            (!may_exist).then(|| (self.script.commands.len() - 1, previous.clone()));
        self.shell.previous = Some(previous);
    }

    fn return_to(&mut self, folder: Option<PathBuf>) {
        let folder = folder.unwrap_or_else(|| absolute(&self.shell.cwd, &unknown::text()));
        self.shell.previous = Some(std::mem::replace(&mut self.shell.cwd, folder));
        self.shell.failed_cd = None;
    }

    /// Whether a `test` succeeds, where that is plain beforehand.
    pub(super) fn holds(&self, invocation: &Invocation) -> Option<bool> {
        if !matches!(invocation.program.as_str(), "test" | "[")
            || invocation.args.iter().any(|word| unknown::within(word))
        {
            return None;
        }
        let words: Vec<&str> =
            invocation.args.iter().map(String::as_str).filter(|word| *word != "]").collect();
        let test = words.strip_prefix(&["!"]).unwrap_or(&words);
        let is_untouched =
            !self.script.opaque && self.script.changes.is_empty() && self.made.is_empty();
        let holds = match *test {
            [left, "=" | "==", right] => left == right,
            [left, "!=", right] => left != right,
            [flag @ ("-d" | "-f" | "-e"), name] if is_untouched && !name.is_empty() => {
                let path = absolute(&self.shell.cwd, name);
                match self
                    .host()
                    .kind(&path)
                    .filter(|_| !unknown::within(&path.to_string_lossy()))?
                {
                    FileKind::Missing => false,
                    FileKind::File => flag != "-d",
                    FileKind::Folder => flag != "-f",
                    FileKind::Link | FileKind::Special => return None,
                }
            }
            _ => return None,
        };
        Some(holds == (test.len() == words.len()))
    }
}
