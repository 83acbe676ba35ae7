//! A scratch home with real repositories in it.

use std::cell::RefCell;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use wont_core::machine::Machine;
use wont_core::session::Origin;
use wont_guards::loses_work::{Loss, Past, judge};
use wont_shell::{FileKind, Host, analyze};

/// The stem of the files that count as made by the agent.
const OWN: &str = "probe";

pub struct Home {
    folder: PathBuf,
    project: PathBuf,
    /// Each question put to git.
    pub queries: RefCell<Vec<String>>,
    _cleanup: TempDir,
}

impl Home {
    /// The project `app` is on `main`, with every state that a file or a branch can be in.
    pub fn new() -> Self {
        let cleanup = tempfile::tempdir().unwrap();
        let folder = cleanup.path().canonicalize().unwrap().join("me");
        let home = Self {
            project: folder.join("app"),
            folder,
            queries: RefCell::default(),
            _cleanup: cleanup,
        };
        home.append("", ".zshrc .ssh/id_rsa .cache/pip/a Documents/cv.txt Music/a.ogg archive/old.db sketch/a/probe.js site/page.md");
        home.run("site", &["init -b main", "add -A", "commit -m one"]);
        home.append("site", "page.md node_modules/a/b.js");
        home.run("", &["init --bare -b main origin.git"]);
        home.append("app", "README.md package.json package-lock.json lib/edited.js lib/staged.js lib/clean.js test/a.js");
        fs::write(
            home.project.join(".gitignore"),
            "node_modules/\ndist/\ntarget/\n.env\n*.sqlite3\nuploads/\n*.log\n",
        )
        .unwrap();
        home.run(
            "app",
            &[
                "init -b main",
                "remote add origin ../origin.git",
                "add -A",
                "commit -m one",
                "branch merged",
                "tag v1.0",
            ],
        );
        home.run(
            "app",
            &[
                "commit --allow-empty -m two",
                "worktree add -b side ../app-side",
                "worktree add --detach ../app-clean",
            ],
        );
        home.run(
            "app",
            &["switch -c pushed", "commit --allow-empty -m pushed", "push -u origin main pushed"],
        );
        home.run(
            "app",
            &["switch -c theirs", "commit --allow-empty -m theirs", "push origin theirs"],
        );
        home.run(
            "app",
            &[
                "switch -c unmerged main",
                "commit --allow-empty -m mine",
                "switch main",
                "branch -D theirs",
            ],
        );
        home.append("app-side", "lib/clean.js");
        home.append("app", "README.md");
        home.run("app", &["stash"]);
        home.append("app", "lib/edited.js lib/staged.js lib/new.js todo.md drafts/idea.md probe.js package-lock.json");
        home.append("app", ".env dev.sqlite3 uploads/a.png debug.log node_modules/a/b.js dist/a.js target/debug/a.o lib/a.js.orig");
        home.run("app", &["add lib/staged.js"]);
        std::os::unix::fs::symlink("../Documents", home.project.join("linked")).unwrap();
        home
    }

    /// The losses of a line, which is never run. `/HOME` in it stands for this folder, and `⏎` for a line break.
    pub fn losses(&self, line: &str) -> Vec<Loss> {
        let line = line.replace("/HOME", &self.folder.to_string_lossy()).replace('⏎', "\n");
        let script =
            analyze(&line, &self.project, self).unwrap_or_else(|error| panic!("{line}: {error}"));
        judge(&script, self, self)
    }

    pub fn append(&self, folder: &str, names: &str) {
        for path in names.split(' ').map(|name| self.folder.join(folder).join(name)) {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            writeln!(
                fs::File::options().create(true).append(true).open(&path).unwrap(),
                "{}",
                path.display()
            )
            .unwrap();
        }
    }

    /// Sets the scene with git.
    pub fn run(&self, folder: &str, commands: &[&str]) {
        for command in commands {
            let args: Vec<&str> = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
                .into_iter()
                .chain(command.split(' '))
                .collect();
            assert!(self.git(&self.folder.join(folder), &args).is_some(), "git {command}");
        }
        self.queries.take();
    }
}

impl Past for Home {
    fn origin(&self, path: &Path) -> Option<Origin> {
        path.file_stem().is_some_and(|stem| stem == OWN).then_some(Origin::Agent)
    }
}

impl Host for Home {
    fn home(&self) -> Option<&Path> {
        Some(&self.folder)
    }

    fn variable(&self, name: &str) -> Option<String> {
        Some(if name == "TMPDIR" { "/tmp" } else { "" }.into())
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        Some(match path.symlink_metadata() {
            Err(_) => FileKind::Missing,
            Ok(found) if found.is_dir() => FileKind::Folder,
            Ok(found) if found.is_file() => FileKind::File,
            Ok(found) if found.is_symlink() => FileKind::Link,
            Ok(_) => FileKind::Special,
        })
    }

    fn list(&self, folder: &Path) -> Option<Vec<String>> {
        let mut names: Vec<String> = folder
            .read_dir()
            .ok()?
            .flatten()
            .map(|entry| entry.file_name().to_string_lossy().into())
            .collect();
        names.sort();
        Some(names)
    }

    fn read(&self, file: &Path) -> Option<String> {
        fs::read_to_string(file).ok()
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| path.into())
    }

    fn worktree(&self, path: &Path) -> Option<PathBuf> {
        path.ancestors().find(|folder| folder.join(".git").exists()).map(Path::to_owned)
    }
}

impl Machine for Home {
    fn root(&self) -> &Path {
        &self.project
    }

    fn temp_folders(&self) -> Vec<PathBuf> {
        vec![self.resolve(Path::new("/tmp"))]
    }

    fn git(&self, folder: &Path, args: &[&str]) -> Option<String> {
        self.queries.borrow_mut().push(args.join(" "));
        let mut git = Command::new("git");
        git.env_clear().env("PATH", std::env::var_os("PATH")?).env("GIT_CONFIG_NOSYSTEM", "1");
        let output = git.args(args).current_dir(folder).output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into())
    }
}
