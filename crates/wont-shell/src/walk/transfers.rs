//! Copies and renames, on this machine and to it.

use std::path::{Path, PathBuf};

use super::Walker;
use super::files::Use;
use crate::{Arguments, Change, FileKind, absolute};

struct Transfer<'a> {
    sources: Vec<Source>,
    target: &'a str,
    /// Whether the target is a folder, whatever stands there now.
    into_folder: bool,
    keeps_existing: bool,
    recursive: bool,
    moves: bool,
}

struct Source {
    path: PathBuf,
    /// Whether what a folder holds is copied, and not the folder.
    spills: bool,
    /// False for a file on another machine, and for what a link leads to.
    gives_text: bool,
}

impl Walker<'_> {
    /// `cp`, `mv`, `install` and `ln`.
    pub(super) fn copy_here(&mut self, used: &Use, arguments: &Arguments, moves: bool) {
        let program = used.invocation.program.as_str();
        let mut named = arguments.clone();
        let folder = arguments.value("-t --target-directory");
        let target =
            folder.or_else(|| named.positions.pop().map(|at| used.fields[at].text.as_str()));
        let Some(target) = target.filter(|_| !(program == "install" && arguments.has("-d"))) else {
            return;
        };
        let spills = arguments.has("-T --no-target-directory")
            || matches!(arguments.word(0).rsplit('/').next(), Some("."));
        let source = |path| Source { path, spills, gives_text: program != "ln" };
        let transfer = Transfer {
            sources: self.operands(used, &named, 0).into_iter().map(source).collect(),
            target,
            into_folder: folder.is_some(),
            keeps_existing: match program {
                "ln" => !arguments.has("-f --force"),
                _ => arguments.has("-n --no-clobber -i --interactive -b --backup"),
            },
            recursive: moves || arguments.has("-r -R --recursive -a --archive"),
            moves,
        };
        self.transfer(used, transfer);
    }

    /// `rsync`, `scp` and the `cp` of containers and clouds, where a path with a colon is on another machine.
    pub(super) fn copy_across(&mut self, used: &Use) {
        self.script.opaque |= self.shell.remote.is_none();
        let (program, arguments) = (used.invocation.program.as_str(), used.invocation.arguments());
        let first = match (program, &arguments.words[..]) {
            ("rsync" | "scp", _) => 0,
            (_, ["cp", ..]) => 1,
            (_, ["s3" | "compose", "cp", ..]) => 2,
            _ => return,
        };
        let is_remote = |word: &str| {
            word.split('/').next().is_some_and(|host| host.len() > 2 && host.contains(':'))
        };
        let is_rsync = program == "rsync";
        let [positions @ .., last] = &arguments.positions[first..] else { return };
        let target = used.fields[*last].text.as_str();
        if is_remote(target)
            || target == "-"
            || arguments.has("--dry-run --dryrun --list-only")
            || (is_rsync && arguments.has("-n"))
        {
            return;
        }
        let mut sources = Vec::new();
        for field in positions.iter().map(|&at| &used.fields[at]) {
            let name = field.text.rsplit(['/', ':']).next().unwrap_or("");
            let spills = name == "." || (name.is_empty() && program != "scp");
            let gives_text = !is_remote(&field.text);
            let paths =
                if gives_text { self.paths(&used.folder, field) } else { vec![name.into()] };
            sources.extend(paths.into_iter().map(|path| Source { path, spills, gives_text }));
        }
        let transfer = Transfer {
            sources,
            target,
            into_folder: false,
            keeps_existing: is_rsync && arguments.has("--ignore-existing -u --update -b --backup"),
            recursive: first == 1 || arguments.has("-r --recursive -a --archive"),
            moves: false,
        };
        self.transfer(used, transfer);
    }

    fn transfer(&mut self, used: &Use, transfer: Transfer) {
        let Transfer { sources, target, into_folder, keeps_existing, recursive, moves } = transfer;
        let (host, destination) = (self.host(), absolute(&used.folder, target));
        let is_folder = into_folder
            || sources.len() > 1
            || target.ends_with(['/', '.'])
            || self.made.contains(&destination)
            || host.kind(&host.resolve(&destination)) == Some(FileKind::Folder);
        for Source { path: source, spills, gives_text } in sources {
            let path = match source.file_name() {
                Some(name) if is_folder && !spills => destination.join(name),
                _ => destination.clone(),
            };
            if keeps_existing && host.kind(&path).is_some_and(|kind| kind != FileKind::Missing) {
                continue;
            }
            if moves {
                let is_discarded = destination == Path::new("/dev/null");
                let change = if is_discarded { Change::Delete } else { Change::MoveAway };
                self.change(source.clone(), change, Some(used.index), true);
            }
            self.written.insert(
                path.clone(),
                if gives_text { self.content(source.clone()) } else { Default::default() },
            );
            if recursive && self.made.contains(&source) {
                self.made.insert(path.clone());
            }
            let change = if gives_text { Change::Receive(source) } else { Change::Overwrite(None) };
            self.change(path, change, Some(used.index), recursive);
        }
    }
}
