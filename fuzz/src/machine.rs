//! A machine that exists only in memory, so that no input can reach a real file.

use std::path::{Path, PathBuf};

use wont_core::config::Config;
use wont_core::event::{Purpose, ToolCall};
use wont_core::machine::Machine;
use wont_core::outcome::Failures;
use wont_core::place::Place;
use wont_core::session::{Failing, Session, TestResult};
use wont_core::world::World;
use wont_shell::{FileKind, Host};

pub const HOME: &str = "/home/you";
pub const PROJECT: &str = "/home/you/shop";

#[derive(Default)]
pub struct FakeMachine {
    files: Vec<(PathBuf, String)>,
    config: Config,
    session: Session,
    failing: Vec<Failing>,
}

impl FakeMachine {
    /// Paths are from the project.
    pub fn new<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let placed = |(path, text): (&str, &str)| {
            (wont_shell::normalize(Path::new(PROJECT).join(path)), text.to_owned())
        };
        Self { files: files.into_iter().map(placed).collect(), ..Self::default() }
    }

    /// Has work in it that a command could lose.
    pub fn with_a_project() -> Self {
        Self::new([
            (".git/HEAD", "ref: refs/heads/main\n"),
            (".env", "MODE=test\n"),
            ("package.json", r#"{"scripts": {"test": "vitest", "clean": "rm -r lib"}}"#),
            ("lib/edited.js", "export {};\n"),
            ("lib/new.js", "export {};\n"),
            ("../Documents/cv.txt", "Baker\n"),
        ])
    }

    /// The run counted a failure and named no test, so that every test is watched.
    pub fn with_failing_tests(self) -> Self {
        let run =
            TestResult { failures: Failures::read("1 failed in 1s"), ..TestResult::default() };
        Self { failing: vec![Failing { run, is_in_doubt: false }], ..self }
    }

    fn below<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a Path> {
        self.files.iter().filter_map(move |(path, _)| path.strip_prefix(folder).ok())
    }
}

impl Host for FakeMachine {
    fn home(&self) -> Option<&Path> {
        Some(Path::new(HOME))
    }

    fn variable(&self, _name: &str) -> Option<String> {
        Some(String::new())
    }

    fn kind(&self, path: &Path) -> Option<FileKind> {
        Some(match self.below(path).next() {
            None => FileKind::Missing,
            Some(rest) if rest == "" => FileKind::File,
            Some(_) => FileKind::Folder,
        })
    }

    fn list(&self, folder: &Path) -> Option<Vec<String>> {
        let name = |rest: &Path| Some(rest.iter().next()?.to_string_lossy().into_owned());
        let mut names: Vec<String> = self.below(folder).filter_map(name).collect();
        names.sort();
        names.dedup();
        Some(names)
    }

    fn read(&self, file: &Path) -> Option<String> {
        self.files.iter().find(|(path, _)| path == file).map(|(_, text)| text.clone())
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }

    fn worktree(&self, path: &Path) -> Option<PathBuf> {
        path.starts_with(PROJECT).then(|| PROJECT.into())
    }
}

impl Machine for FakeMachine {
    fn root(&self) -> &Path {
        Path::new(PROJECT)
    }

    fn temp_folders(&self) -> Vec<PathBuf> {
        vec!["/tmp".into()]
    }

    fn git(&self, _folder: &Path, args: &[&str]) -> Option<String> {
        Some(match args {
            _ if args.contains(&"status") => {
                " M lib/edited.js\0?? lib/new.js\0!! .env\0".to_owned()
            }
            ["for-each-ref", .., prefix] => format!("{prefix}main\n"),
            _ => "main\n".to_owned(),
        })
    }
}

impl World for FakeMachine {
    fn purpose_of(&self, call: &ToolCall) -> Purpose {
        wont_agents::purpose_of(call)
    }

    fn config(&self) -> &Config {
        &self.config
    }

    fn session(&self) -> &Session {
        &self.session
    }

    fn failing_tests(&self, _branch: Option<&str>) -> Vec<Failing> {
        self.failing.clone()
    }

    fn place(&self, path: &Path) -> Place {
        let worktree = self.worktree(path);
        Place::new(path, worktree.as_deref(), worktree.is_some(), self.home())
    }

    fn branch(&self, _folder: &Path) -> Option<String> {
        Some("main".to_owned())
    }
}
