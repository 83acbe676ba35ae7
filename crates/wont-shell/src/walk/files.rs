//! What common programs do to the files that they name.

use std::path::{Path, PathBuf};

use super::expand::Field;
use super::{Stream, Walk, Walker};
use crate::git::Git;
use crate::{Arguments, Change, FileChange, FileKind, Invocation, absolute, listed, unknown};

/// Programs that change no file, other than through the options read below.
const HARMLESS: &str = ": [ base64 basename cal cksum cmp column comm command cut date df diff dig dirname du echo egrep \
    env expr false fd fgrep file free grep hostname id jq kill ls lsof md5sum mktemp nproc od paste pgrep ping printenv \
    printf ps pwd readlink realpath rev rg rmdir seq sha1sum sha256sum shasum sleep stat test tr tree true type uname \
    uniq uptime wc which whoami yes";
const HARMLESS_GIT: &str = "add blame branch cat-file check-ignore commit config describe diff fetch for-each-ref grep \
    help log ls-files ls-remote ls-tree merge-base push reflog remote rev-list rev-parse shortlog show show-ref status tag";
const VIEWERS: &str = "cat bat head tail less more nl tac strings xxd hexdump";

/// The command at hand.
pub struct Use<'a> {
    pub index: usize,
    pub invocation: &'a Invocation,
    pub fields: &'a [Field],
    pub folder: PathBuf,
}

impl Walker<'_> {
    pub(super) fn touch_files(
        &mut self,
        index: usize,
        fields: &[Field],
        input: &Stream,
    ) -> Walk<()> {
        let invocation = self.script.commands[index].invocation.clone();
        let used = Use { index, invocation: &invocation, fields, folder: self.shell.cwd.clone() };
        let program = invocation.program.as_str();
        let before =
            self.script.changes.len() + self.script.unplaced.len() + self.script.reads.len();
        if invocation.args == ["--help"] || invocation.args == ["--version"] {
            return Ok(());
        }
        match program {
            "rm" | "grm" | "unlink" | "shred" | "srm" | "rimraf" | "del-cli" => self.remove(&used),
            "cp" | "mv" | "install" | "ln" => {
                let arguments =
                    invocation.arguments_with("-t --target-directory -S --suffix -m --mode -o -g");
                self.copy_here(&used, &arguments, program == "mv");
            }
            "rsync" | "scp" | "docker" | "podman" | "kubectl" | "aws" | "gsutil" => {
                self.copy_across(&used)
            }
            "sponge" if input.known().is_none() => {
                self.change_each(&used, &invocation.arguments(), 0, &Change::Modify(None))
            }
            "npm" | "pnpm" | "bun" | "claude" | "dotenv" => self.edit_settings(&used),
            "yq" if invocation.has_flag("-i --inplace --in-place") => {
                let arguments = invocation.arguments_with("-o -p -I");
                let skip = 1 + usize::from(listed("e eval", arguments.word(0)));
                self.change_each(&used, &arguments, skip, &Change::Modify(None));
            }
            "tee" | "sponge" => {
                let arguments = invocation.arguments();
                for path in self.operands(&used, &arguments, 0) {
                    self.write(path, input, arguments.has("-a --append"), Some(index))?;
                }
            }
            "touch" => {
                let arguments = invocation.arguments_with("-d --date -r --reference -t");
                self.change_each(&used, &arguments, 0, &Change::Append(Some(String::new())));
            }
            "truncate" => {
                let arguments = invocation.arguments_with("-s --size -r --reference");
                let change = match arguments.value("-s --size") {
                    Some("0") => Change::Overwrite(Some(String::new())),
                    Some(size) if size.starts_with(['+', '>']) => Change::Append(None),
                    _ => Change::Overwrite(None),
                };
                self.change_each(&used, &arguments, 0, &change);
            }
            "mkdir" => {
                for path in self.operands(&used, &invocation.arguments_with("-m --mode"), 0) {
                    self.made.extend(path.ancestors().take(super::MAX_DEPTH).map(Path::to_owned));
                }
            }
            "sed" | "gsed" | "perl" | "ruby" | "awk" | "gawk" => self.edit_in_place(&used),
            "dd" => self.copy_blocks(&used, input)?,
            "curl" => self.download(&used),
            "wget" => self.output_option(&used, "-O --output-document", "-o -P -U"),
            "ssh-keygen" if invocation.has_flag("-t") => {
                self.output_option(&used, "-f", "-t -b -N -C")
            }
            "tar" | "gtar" | "bsdtar" => self.archive(&used),
            "sort" => self.output_option(&used, "-o --output", "-k -t"),
            "find" if invocation.args.iter().any(|argument| argument == "-delete") => {
                self.change(
                    absolute(&used.folder, &unknown::output_of(index)),
                    Change::Delete,
                    Some(index),
                    false,
                );
            }
            "git" => self.git(used, input),
            "patch" => {
                let arguments =
                    invocation.arguments_with("-p --strip -i --input -d --directory -F -z");
                let file = arguments.value("-i --input").or(arguments.words.get(1).copied());
                self.apply_patch(&used, &arguments, file, input);
            }
            _ if listed(VIEWERS, program) => {
                let valued =
                    if listed("head tail", program) { "-n --lines -c --bytes" } else { "" };
                self.show(&used, &invocation.arguments_with(valued), 0);
                if let Stream::File(file) = input {
                    self.note_read(file.clone());
                }
            }
            "find" | "chmod" | "chown" => {}
            _ => self.script.opaque |= !listed(HARMLESS, program) && self.shell.remote.is_none(),
        }
        self.spend(
            (self.script.changes.len() + self.script.unplaced.len() + self.script.reads.len()
                - before)
                * 32,
        )
    }

    pub(super) fn write(
        &mut self,
        path: PathBuf,
        content: &Stream,
        appends: bool,
        command: Option<usize>,
    ) -> Walk<()> {
        let text = content.known().map(String::from);
        let earlier = self.written.remove(&path).filter(|_| appends).unwrap_or_else(Stream::empty);
        self.spend(text.as_ref().map_or(0, String::len))?;
        let change = match content {
            _ if appends => Change::Append(text),
            Stream::File(source) if *source != path => Change::Receive(source.clone()),
            _ => Change::Overwrite(text),
        };
        self.change(path.clone(), change, command, false);
        self.written.insert(path, earlier.followed_by(content.clone()));
        Ok(())
    }

    pub(super) fn change(
        &mut self,
        path: PathBuf,
        change: Change,
        command: Option<usize>,
        recursive: bool,
    ) {
        let text = path.to_string_lossy();
        let is_stream = ["null", "stdout", "stderr", "tty", "zero", "fd/", "pts/", "tcp/", "udp/"];
        if text
            .strip_prefix("/dev/")
            .is_some_and(|device| is_stream.iter().any(|name| device.starts_with(name)))
        {
            return;
        }
        let is_unknown = unknown::within(&text);
        self.script.opaque |= is_unknown && self.shell.remote.is_none();
        let is_placed = !is_unknown && self.shell.remote.is_none();
        let list = if is_placed { &mut self.script.changes } else { &mut self.script.unplaced };
        list.push(FileChange { path, change, command, recursive });
    }

    pub(super) fn operands(&self, used: &Use, arguments: &Arguments, skip: usize) -> Vec<PathBuf> {
        let fields = arguments.positions.iter().skip(skip).map(|&at| &used.fields[at]);
        fields
            .filter(|field| field.text != "-")
            .flat_map(|field| self.paths(&used.folder, field))
            .collect()
    }

    /// Changes the file that an option names, unless that is standard output.
    pub(super) fn change_one(&mut self, used: &Use, file: &str, change: Change) {
        if !matches!(file, "" | "-") {
            self.change(absolute(&used.folder, file), change, Some(used.index), false);
        }
    }

    pub(super) fn change_each(
        &mut self,
        used: &Use,
        arguments: &Arguments,
        skip: usize,
        change: &Change,
    ) {
        for path in self.operands(used, arguments, skip) {
            self.change(path, change.clone(), Some(used.index), false);
        }
    }

    pub(super) fn show(&mut self, used: &Use, arguments: &Arguments, skip: usize) {
        self.operands(used, arguments, skip).into_iter().for_each(|path| self.note_read(path));
    }

    fn note_read(&mut self, path: PathBuf) {
        let is_here = self.shell.remote.is_none() && !unknown::within(&path.to_string_lossy());
        if is_here && self.script.reads.last() != Some(&path) {
            self.script.reads.push(path);
        }
    }

    fn remove(&mut self, used: &Use) {
        let program = used.invocation.program.as_str();
        let arguments = used.invocation.arguments_with(if program == "shred" {
            "-n --iterations -s --size"
        } else {
            ""
        });
        if arguments.has("--dry-run") {
            return;
        }
        let is_package = matches!(program, "rimraf" | "del-cli");
        let recursive = is_package || arguments.has("-r -R --recursive");
        // Where a `cd` that will fail is not checked, the delete happens in the folder before it.
        let stayed = self.shell.failed_cd.clone().filter(|(cd, _)| !self.required.contains(cd));
        for &at in &arguments.positions {
            let field = Field {
                is_glob: used.fields[at].is_glob || is_package,
                ..Field::new(&used.fields[at].text)
            };
            let mut paths = self.paths(&used.folder, &field);
            if let Some((_, folder)) =
                stayed.as_ref().filter(|_| !Path::new(&field.text).has_root())
            {
                paths.extend(self.paths(folder, &field));
            }
            for mut path in paths {
                // With a trailing slash, it is the link's target that is emptied.
                if field.text.ends_with('/') && self.host().kind(&path) == Some(FileKind::Link) {
                    path = self.host().resolve(&path);
                }
                self.change(path, Change::Delete, Some(used.index), recursive);
            }
        }
    }

    fn copy_blocks(&mut self, used: &Use, input: &Stream) -> Walk<()> {
        let operand = |name| used.invocation.args.iter().find_map(|word| word.strip_prefix(name));
        let Some(target) = operand("of=") else { return Ok(()) };
        let content = if operand("if=").is_some() { &Stream::Unknown } else { input };
        let appends = operand("oflag=").is_some_and(|flags| flags.contains("append"));
        self.write(absolute(&used.folder, target), content, appends, Some(used.index))
    }

    fn archive(&mut self, used: &Use) {
        let arguments = used.invocation.arguments();
        match arguments.value("-f --file").filter(|_| arguments.has("-c --create")) {
            Some(file) => self.change_one(used, file, Change::Overwrite(None)),
            None => self.script.opaque |= arguments.has("-x --extract"),
        }
    }

    fn download(&mut self, used: &Use) {
        let arguments = used
            .invocation
            .arguments_with("-o --output --output-dir -X -H -d -u -A -e -w -F -b -c -m -x");
        let urls = arguments
            .words
            .iter()
            .filter(|word| arguments.has("-O --remote-name") && word.contains("://"));
        let names = urls.filter_map(|url| url.split(['?', '#']).next()?.rsplit('/').next());
        let folder = absolute(&used.folder, arguments.value("--output-dir").unwrap_or("."));
        for name in arguments.values("-o --output").chain(names) {
            self.change_one(
                &Use { folder: folder.clone(), ..*used },
                name,
                Change::Overwrite(None),
            );
        }
    }

    fn output_option(&mut self, used: &Use, names: &str, others: &str) {
        let program = used.invocation.program.as_str();
        let arguments = used.invocation.arguments_with(&format!("{names} {others}"));
        match arguments.value(names) {
            Some(file) if program == "sort" && arguments.words.contains(&file) => {
                self.change_one(used, file, Change::Modify(None))
            }
            Some(file) => self.change_one(used, file, Change::Overwrite(None)),
            None => self.script.opaque |= program == "wget",
        }
    }

    fn git(&mut self, used: Use, input: &Stream) {
        let command = self.script.commands[used.index].clone();
        let Some(git) = Git::read(&command) else { return };
        let used = Use { folder: git.folder, ..used };
        match git.subcommand {
            "rm" | "mv" if git.arguments.has("-n --dry-run --cached") => {}
            "rm" => {
                for path in self.operands(&used, &git.arguments, 0) {
                    self.change(path, Change::Delete, Some(used.index), git.arguments.has("-r"));
                }
            }
            "apply" => {
                let file = git.arguments.words.last().copied().filter(|file| *file != "-");
                self.apply_patch(&used, &git.arguments, file, input);
            }
            "mv" => self.copy_here(&used, &git.arguments, true),
            "archive" => self.change_one(
                &used,
                git.arguments.value("-o --output").unwrap_or("-"),
                Change::Overwrite(None),
            ),
            other => self.script.opaque |= !listed(HARMLESS_GIT, other),
        }
    }
}
