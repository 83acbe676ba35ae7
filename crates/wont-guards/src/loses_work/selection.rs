//! The files that one command lists for another to delete: `find`, `ls`, `grep -l`, `git ls-files` and their kind.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use regex::{Regex, RegexBuilder};
use wont_shell::git::{Git, Pathspecs};
use wont_shell::{Change, FileChange, absolute, expand_glob, listed, unknown, wildcard_match};

use super::find::Find;
use super::unsaved::State;
use super::{Judge, Step, disposable};

/// Programs that pass on some of their input lines, or parts of them.
const FILTERS: &str = "grep egrep rg head tail sort uniq tr cut awk sed tac xargs";

type Test<'a> = Rc<dyn Fn(&Path, State) -> bool + 'a>;

#[derive(Clone)]
pub struct Selection<'a> {
    test: Test<'a>,
    /// Whether it asks by name for nothing but caches, logs and their kind.
    pub only_leftovers: bool,
}

impl<'a> Selection<'a> {
    pub fn new(test: impl Fn(&Path, State) -> bool + 'a) -> Self {
        Self { test: Rc::new(test), only_leftovers: false }
    }

    pub fn by_state(test: fn(State) -> bool) -> Self {
        Self::new(move |_, state| test(state))
    }

    /// All below a folder but what passes through one of these names.
    pub fn excluding<'p>(folder: &Path, patterns: impl Iterator<Item = &'p str>) -> Self {
        let (folder, patterns): (_, Vec<String>) =
            (folder.to_owned(), patterns.map(|text| text.trim_matches('/').into()).collect());
        Self::new(move |path, _| {
            let mut names = disposable::names(path.strip_prefix(&folder).unwrap_or(path));
            !names.any(|name| patterns.iter().any(|pattern| wildcard_match(pattern, name)))
        })
    }

    pub fn selects(&self, path: &Path, state: State) -> bool {
        (self.test)(path, state)
    }
}

/// The `grep`s between a listing and its reader.
#[derive(Default)]
pub struct Filter(Vec<(Regex, bool)>);

impl Filter {
    pub fn passes(&self, line: &str) -> bool {
        self.0.iter().all(|(pattern, inverted)| pattern.is_match(line) != *inverted)
    }
}

/// Whether a listed path, or a folder above it that is listed, is hit.
type Lists = Box<dyn Fn(&Path, bool, State) -> bool>;

struct Listing {
    roots: Vec<PathBuf>,
    /// Given a path, whether it is a folder, and its state.
    lists: Lists,
    only_leftovers: bool,
}

impl<'a> Judge<'a> {
    /// The command that first printed an unknown argument, and the filters that it has passed since.
    pub(super) fn origin(&self, argument: &str) -> Option<(Step<'a>, Filter)> {
        let mut step = self.step(unknown::source(argument)?)?;
        let mut filter = Filter::default();
        while let Some(earlier) = step.command.piped_from.filter(|_| listed(FILTERS, step.program))
        {
            if listed("grep egrep rg", step.program) {
                filter.0.extend(grep_pattern(step));
            }
            step = self.step(earlier)?;
        }
        Some((step, filter))
    }

    /// What a hit comes to whose path another command prints. `None` where we cannot read that command.
    pub(super) fn selected(&self, hit: &Hit<'a>) -> Option<Vec<Hit<'a>>> {
        let text = hit.path.to_string_lossy();
        let (step, filter) = self.origin(&text)?;
        let (folder, after) = unknown::around(&text)?;
        // A path built from a listed one, as `{}.bak`, is a different file.
        if !folder.ends_with(['/', '\\']) || !matches!(after, "" | "/*") {
            return None;
        }
        let Listing { mut roots, lists, only_leftovers } = self.listing(step)?;
        let is_listed_folder =
            |folder: &Path| folder == step.command.cwd || roots.iter().any(|root| root == folder);
        if Path::new(folder).parent().is_some() && !is_listed_folder(Path::new(folder)) {
            return None;
        }
        let (cwd, recursive) = (step.command.cwd.clone(), hit.recursive);
        if step.command.remote.is_none() {
            roots = roots.into_iter().flat_map(|root| self.matches(root)).collect();
        }
        let is_listed = move |path: &Path, is_folder, state| {
            lists(path, is_folder, state)
                && filter.passes(&path.strip_prefix(&cwd).unwrap_or(path).to_string_lossy())
        };
        let is_listed = Rc::new(is_listed);
        let hits = roots.into_iter().map(|root| {
            let (is_listed, top) = (Rc::clone(&is_listed), root.clone());
            let selection = Selection::new(move |path, state| {
                let mut folders =
                    path.ancestors().skip(1).take_while(|folder| folder.starts_with(&top));
                is_listed(path, false, state)
                    || (recursive && folders.any(|folder| is_listed(folder, true, state)))
            });
            Hit {
                path: root,
                recursive: true,
                selection: Some(Selection { only_leftovers, ..selection }),
                ..hit.clone()
            }
        });
        Some(hits.collect())
    }

    pub(super) fn matches(&self, pattern: PathBuf) -> Vec<PathBuf> {
        let found = expand_glob(&pattern, self.machine).filter(|found| !found.is_empty());
        found
            .unwrap_or_else(|| vec![pattern])
            .iter()
            .map(|path| self.machine.resolve(path))
            .collect()
    }

    fn listing(&self, step: Step) -> Option<Listing> {
        let cwd = &step.command.cwd;
        let roots = |words: &[&str]| -> Vec<PathBuf> {
            words
                .iter()
                .chain(words.is_empty().then_some(&"."))
                .map(|word| absolute(cwd, word))
                .collect()
        };
        let plain = |roots, lists| Some(Listing { roots, lists, only_leftovers: false });
        let invocation = &step.command.invocation;
        match step.program {
            "find" => {
                let find = Find::parse(&invocation.args, cwd);
                let (roots, only_leftovers) = (find.roots(), find.only_leftovers());
                Some(Listing {
                    roots,
                    only_leftovers,
                    lists: Box::new(move |path, is_folder, _| find.may_list(path, is_folder)),
                })
            }
            "ls" | "du" => {
                let arguments = invocation.arguments();
                let shows_hidden = arguments.has("-a -A");
                let named: Vec<PathBuf> = roots(&arguments.words)
                    .into_iter()
                    .flat_map(|root| self.matches(root))
                    .collect();
                let (tops, lists_folders) = (named.clone(), arguments.has("-d -s"));
                let lists = move |path: &Path, is_folder: bool, _| {
                    let is_visible = shows_hidden || !disposable::file_name(path).starts_with('.');
                    let is_top = |path: &Path| tops.iter().any(|top| top == path);
                    (is_top(path) && (lists_folders || !is_folder))
                        || (is_visible && path.parent().is_some_and(is_top))
                };
                plain(named, Box::new(lists))
            }
            "grep" | "egrep" | "rg" | "ag" => {
                let arguments =
                    invocation.arguments_with("-e -g --glob -t --include --exclude --exclude-dir");
                let words = arguments.words_from(usize::from(!arguments.has("-e --files")));
                let names: Vec<String> =
                    arguments.values("-g --glob --include").map(Into::into).collect();
                let lists = move |path: &Path, is_folder: bool, state| {
                    let is_named = names.is_empty()
                        || names
                            .iter()
                            .any(|name| wildcard_match(name, disposable::file_name(path)));
                    is_named
                        && !is_folder
                        && (state != State::Ignored || disposable::is_precious(path))
                };
                plain(roots(words), Box::new(lists))
            }
            "fd" | "fdfind" => fd_listing(step),
            "git" => git_listing(&Git::read(step.command)?),
            _ => None,
        }
    }
}

fn fd_listing(step: Step) -> Option<Listing> {
    let own = step.args().take_while(|word| !listed("-x -X --exec --exec-batch", word));
    let invocation = wont_shell::Invocation::new("fd", own);
    let arguments = invocation
        .arguments_with("-e --extension -t --type -d --max-depth -E --exclude --changed-before");
    let mut globs: Vec<String> =
        arguments.values("-e --extension").map(|ending| format!("*.{ending}")).collect();
    let mut pattern = arguments.word(0);
    if arguments.has("-g --glob") {
        globs.push(std::mem::take(&mut pattern).into());
    }
    let is_leftover = |name: &str| {
        disposable::is_leftover(Path::new(name)) || disposable::is_cache(Path::new(name))
    };
    let only_leftovers = is_leftover(&pattern.replace(['^', '$', '\\'], ""))
        || (!globs.is_empty() && globs.iter().all(|glob| is_leftover(glob)));
    let (pattern, sees_ignored) = (Regex::new(pattern).ok()?, arguments.has("-I -u --no-ignore"));
    let folders = arguments.words_from(1);
    let roots = folders
        .iter()
        .chain(folders.is_empty().then_some(&"."))
        .map(|word| absolute(&step.command.cwd, word))
        .collect();
    let lists = move |path: &Path, _, state| {
        let name = disposable::file_name(path);
        (sees_ignored || state != State::Ignored)
            && pattern.is_match(name)
            && (globs.is_empty() || globs.iter().any(|glob| wildcard_match(glob, name)))
    };
    Some(Listing { roots, lists: Box::new(lists), only_leftovers })
}

fn git_listing(git: &Git) -> Option<Listing> {
    let arguments = &git.arguments;
    let states: fn(State) -> bool = match git.subcommand {
        "ls-files" if arguments.has("-d --deleted") => |_| false,
        "ls-files" if arguments.has("-i --ignored") => |state| state == State::Ignored,
        "ls-files" if arguments.has("-o --others") && !arguments.has("--exclude-standard") => {
            |state| !state.is_tracked()
        }
        "ls-files"
            if arguments.has("-o --others") && !arguments.has("-m --modified -c --cached") =>
        {
            |state| state == State::Untracked
        }
        "ls-files" if !arguments.has("-o --others") => State::is_tracked,
        "diff" | "grep" => State::is_tracked,
        "ls-files" | "status" | "clean" => |state| state != State::Ignored,
        _ => return None,
    };
    let first =
        arguments.separator.unwrap_or(if git.subcommand == "ls-files" { 0 } else { usize::MAX });
    let pathspecs = Pathspecs::new(&git.folder, arguments.words_from(first));
    let lists = move |path: &Path, is_folder: bool, state| {
        let is_worktree_file = !is_folder && !disposable::names(path).any(|name| name == ".git");
        is_worktree_file && states(state) && pathspecs.take(path)
    };
    Some(Listing { roots: vec![git.folder.clone()], lists: Box::new(lists), only_leftovers: false })
}

/// A `grep`'s pattern and whether it is inverted. One that we cannot read filters nothing.
pub(super) fn grep_pattern(step: Step) -> Option<(Regex, bool)> {
    let arguments = step
        .command
        .invocation
        .arguments_with("-e --regexp -g --glob -t --include --exclude --exclude-dir");
    let mut patterns: Vec<&str> = arguments.values("-e --regexp").collect();
    patterns.extend(arguments.words.first().filter(|_| patterns.is_empty()));
    // A pattern for the decoration around a name, as `^??` in a status, says nothing of the name.
    if patterns.iter().any(|pattern| unknown::within(pattern) || pattern.contains([' ', '?', ':']))
    {
        return None;
    }
    let is_basic = step.program == "grep" && !arguments.has("-E -P");
    let pattern = match patterns.join("|") {
        _ if arguments.has("-F --fixed-strings") => {
            patterns.iter().map(|text| regex::escape(text)).collect::<Vec<_>>().join("|")
        }
        // In a basic regex, a bracket is special only after a backslash.
        basic if is_basic => basic
            .replace('(', "[(]")
            .replace(')', "[)]")
            .replace("\\[(]", "(")
            .replace("\\[)]", ")"),
        extended => extended,
    };
    let pattern = pattern.replace("\\|", "|");
    let regex = RegexBuilder::new(&pattern)
        .case_insensitive(arguments.has("-i"))
        .multi_line(true)
        .size_limit(1 << 20)
        .build()
        .ok()?;
    Some((regex, arguments.has("-v --invert-match")))
}

/// A path that a command deletes or overwrites.
#[derive(Clone)]
pub struct Hit<'a> {
    pub path: PathBuf,
    pub command: Option<usize>,
    pub deletes: bool,
    pub recursive: bool,
    /// Which of the files below the path are hit, if not all.
    pub selection: Option<Selection<'a>>,
}

impl Hit<'_> {
    pub fn of(change: &FileChange) -> Option<Self> {
        let FileChange { path, change, command, recursive } = change;
        let deletes = *change == Change::Delete;
        (deletes || matches!(change, Change::Overwrite(_) | Change::Receive(_))).then(|| Self {
            path: path.clone(),
            command: *command,
            deletes,
            recursive: *recursive,
            selection: None,
        })
    }

    pub fn verb(&self) -> &'static str {
        if self.deletes { "deletes" } else { "overwrites" }
    }

    pub fn selects(&self, path: &Path, state: State) -> bool {
        self.selection.as_ref().is_none_or(|selection| selection.selects(path, state))
    }
}
