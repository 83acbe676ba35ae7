//! A change to one file, the same whichever tool makes it.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use wont_shell::{Change, FileChange, FileKind, Script};

use crate::event::{Edit, FileEdit, Prior, Replacement};
use crate::place::Place;
use crate::redacted::CUT_MARK;
use crate::world::World;

#[derive(Clone, Debug)]
pub struct Write {
    pub place: Place,
    /// The last command of the line that changes the file.
    pub command: Option<usize>,
    /// Where the file was, if it arrives by a rename.
    pub moved_from: Option<Place>,
    /// Whether the line does not name the file itself, as when `find` lists it.
    pub is_inferred: bool,
    /// Whether the command deletes all that a folder holds.
    is_recursive: bool,
    steps: Vec<Step>,
    prior: Prior,
    texts: OnceCell<Texts>,
}

#[derive(Clone, Debug)]
enum Step {
    Shell(Change),
    Replace(Replacement),
}

/// As much of a file, before and after a change, as can be known.
#[derive(Clone, Debug)]
pub struct Texts {
    pub before: String,
    pub after: String,
    /// Whether `before` has all that `after` could have taken over from the old file.
    pub knows_before: bool,
    /// Whether `after` has all the text that the change brings in.
    pub holds_all_added: bool,
    /// Whether `after` has all the text that stays from the old file.
    pub holds_all_kept: bool,
}

pub(super) fn of_edits(files: &[FileEdit], world: &dyn World) -> Vec<Write> {
    let writes = |file: &FileEdit| {
        let steps = match &file.edit {
            Edit::Write(text) => vec![Step::Shell(Change::Overwrite(Some(text.clone())))],
            Edit::Insert(text) => vec![Step::Shell(Change::Modify(Some(text.clone())))],
            Edit::Replace(replacements) => {
                replacements.iter().cloned().map(Step::Replace).collect()
            }
            Edit::Delete => vec![Step::Shell(Change::Delete)],
        };
        let write =
            |place| Write { prior: file.prior.clone(), ..Write::new(place, None, steps.clone()) };
        places(&file.path, world).into_iter().map(write).collect::<Vec<_>>()
    };
    files.iter().flat_map(writes).collect()
}

pub(super) fn of_changes(changes: &[FileChange], world: &dyn World) -> Vec<Write> {
    let mut writes: Vec<Write> = Vec::new();
    let mut index_of: HashMap<PathBuf, usize> = HashMap::new();
    let moved: std::collections::HashSet<&Path> = changes
        .iter()
        .filter(|each| each.change == Change::MoveAway)
        .map(|each| each.path.as_path())
        .collect();
    for each in changes {
        let mut steps = vec![Step::Shell(each.change.clone())];
        let mut moved_from = None;
        if let Change::Receive(source) = &each.change {
            match index_of.get(source).map(|&index| &writes[index]) {
                // The source was made earlier in the line, so the disk does not have its text yet.
                Some(made) if made.steps.iter().any(|step| !step.removes()) => {
                    steps
                        .extend(made.steps.iter().filter(|step| !step.removes()).take(64).cloned());
                }
                _ => moved_from = moved.contains(source.as_path()).then(|| world.place(source)),
            }
        }
        let targets = if steps[0].removes() {
            vec![world.place(&each.path)]
        } else {
            places(&each.path, world)
        };
        for (nth, place) in targets.into_iter().enumerate() {
            let key = if nth == 0 { each.path.clone() } else { place.absolute() };
            let index = *index_of.entry(key).or_insert(writes.len());
            if index == writes.len() {
                writes.push(Write::new(place, None, Vec::new()));
            }
            writes[index].steps.extend(steps.iter().cloned());
            writes[index].command = each.command;
            writes[index].is_recursive = each.recursive && each.change == Change::Delete;
            writes[index].moved_from.clone_from(&moved_from);
        }
    }
    writes
}

/// A path's place and, if it is a link, the place that it leads to.
pub(super) fn places(path: &Path, world: &dyn World) -> Vec<Place> {
    let behind =
        (world.kind(path) == Some(FileKind::Link)).then(|| world.place(&world.resolve(path)));
    std::iter::once(world.place(path)).chain(behind).collect()
}

impl Write {
    /// The first command of its pipeline. What `tee` writes is the output of the tests before it, and
    /// no change after them.
    pub fn begun_with(&self, script: &Script) -> Option<usize> {
        let commands = &script.commands;
        let before = |index: &usize| commands[*index].piped_from.filter(|earlier| earlier < index);
        std::iter::successors(self.command, before).last()
    }

    fn new(place: Place, command: Option<usize>, steps: Vec<Step>) -> Self {
        Self {
            place,
            command,
            moved_from: None,
            is_inferred: false,
            is_recursive: false,
            steps,
            prior: Prior::Unknown,
            texts: OnceCell::new(),
        }
    }

    /// Whether the file is gone afterwards.
    pub fn removes(&self) -> bool {
        self.steps.last().is_some_and(Step::removes)
    }

    /// Whether the call itself says all that it does to the file.
    pub fn is_spelt_out(&self) -> bool {
        !self.steps.iter().any(|step| {
            matches!(
                step,
                Step::Shell(Change::Overwrite(None) | Change::Append(None) | Change::Modify(None))
            )
        })
    }

    /// Whether it replaces or deletes the file as a whole.
    pub fn is_whole(&self) -> bool {
        self.steps
            .iter()
            .any(|step| step.removes() || matches!(step, Step::Shell(Change::Overwrite(_))))
    }

    /// Whether a program such as `sed -i` edits it, so that only what that may add is among its texts.
    pub fn is_edited_in_place(&self) -> bool {
        self.command.is_some()
            && self.steps.iter().any(|step| matches!(step, Step::Shell(Change::Modify(_))))
    }

    /// Whether the client reported that the file was new.
    pub fn was_absent(&self) -> bool {
        self.prior == Prior::Absent
    }

    pub fn creates(&self, world: &dyn World) -> Option<bool> {
        match (&self.prior, self.steps.first()) {
            _ if self.removes() => Some(false),
            (Prior::Absent, _) => Some(true),
            (Prior::Text(_), _) | (_, Some(Step::Shell(Change::Modify(_)))) => Some(false),
            (_, Some(Step::Replace(replacement))) if !replacement.old.is_empty() => Some(false),
            _ => world.kind(&self.place.absolute()).map(|kind| kind == FileKind::Missing),
        }
    }

    pub fn texts(&self, world: &dyn World) -> &Texts {
        self.texts.get_or_init(|| {
            let old = match &self.prior {
                Prior::Absent => Some(String::new()),
                Prior::Text(text) => Some(text.clone()),
                Prior::Unknown => current_text(&self.place.absolute(), world),
            };
            let known = old.as_ref().is_some_and(|text| !text.contains(CUT_MARK));
            let before = old.unwrap_or_default();
            let mut texts = Texts {
                after: before.clone(),
                before,
                knows_before: true,
                holds_all_added: true,
                holds_all_kept: known,
            };
            for step in &self.steps {
                step.apply(&mut texts, known, world);
            }
            texts.holds_all_added &= !texts.after.contains(CUT_MARK);
            texts
        })
    }

    /// The same change to each file inside, where this one is to a folder.
    pub fn inside(&self, world: &dyn World) -> Vec<Self> {
        let own = self.place.absolute();
        let (folder, received) = match self.steps.last() {
            Some(Step::Shell(Change::Receive(source))) => (source, true),
            Some(step) if step.removes() => (&own, false),
            _ => return Vec::new(),
        };
        let kind = world.kind(folder);
        if kind.map_or(!self.is_recursive, |kind| kind != FileKind::Folder) {
            return Vec::new();
        }
        let known_to_git =
            world.git(folder, &["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
        let names: Vec<String> = match known_to_git.filter(|names| !names.is_empty()) {
            Some(names) => names.split_terminator('\0').map(str::to_owned).collect(),
            None if kind.is_none() => vec!["…".to_owned()],
            None => world.list(folder).unwrap_or_default(),
        };
        let write = |name: String| {
            let change =
                if received { Change::Receive(folder.join(&name)) } else { Change::Delete };
            let from_home = self.place.from_home.as_ref().map(|path| format!("{path}/{name}"));
            let path = if self.place.path.is_empty() {
                name
            } else {
                format!("{}/{name}", self.place.path)
            };
            Self::new(
                Place { path, from_home, ..self.place.clone() },
                self.command,
                vec![Step::Shell(change)],
            )
        };
        names.into_iter().map(write).collect()
    }
}

impl Step {
    fn removes(&self) -> bool {
        matches!(self, Self::Shell(Change::Delete | Change::MoveAway))
    }

    fn apply(&self, texts: &mut Texts, old_is_known: bool, world: &dyn World) {
        let mut replace_all = |text: Option<String>| {
            texts.holds_all_added = text.is_some();
            texts.after = text.unwrap_or_default();
            texts.holds_all_kept = true;
            texts.knows_before = old_is_known;
        };
        match self {
            Self::Shell(Change::Overwrite(text)) => replace_all(text.clone()),
            Self::Shell(Change::Receive(source)) => replace_all(world.read(source)),
            Self::Shell(Change::Delete | Change::MoveAway) => replace_all(Some(String::new())),
            Self::Shell(Change::Append(None) | Change::Modify(None)) => {
                texts.holds_all_added = false
            }
            Self::Shell(Change::Append(Some(text))) => texts.after.push_str(text),
            Self::Shell(Change::Modify(Some(text))) => texts.after.extend(["\n", text]),
            Self::Replace(Replacement { old, new, all })
                if !old.is_empty() && texts.after.contains(old) =>
            {
                texts.after = texts.after.replacen(old, new, if *all { usize::MAX } else { 1 });
            }
            // A client matches a file's CRLF line ends with plain ones.
            Self::Replace(Replacement { old, new, all })
                if old.contains('\n') && texts.after.contains(&old.replace('\n', "\r\n")) =>
            {
                let [old, new] = [old, new].map(|text| text.replace('\n', "\r\n"));
                Self::Replace(Replacement { old, new, all: *all }).apply(
                    texts,
                    old_is_known,
                    world,
                );
            }
            // The file is not at hand, or the client matches more loosely than by bytes.
            Self::Replace(Replacement { old, new, .. }) => {
                for (text, part) in [(&mut texts.before, old), (&mut texts.after, new)] {
                    text.extend([if text.is_empty() { "" } else { "\n" }, part]);
                }
            }
        }
    }
}

/// A file that is missing, or is no text, holds nothing that a pattern could find.
fn current_text(file: &Path, world: &dyn World) -> Option<String> {
    world.read(file).or_else(|| world.kind(file).map(|_| String::new()))
}
