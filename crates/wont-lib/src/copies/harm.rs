//! Whether a change to a file destroyed work: what neither git nor another file still has.

use std::cell::OnceCell;
use std::collections::HashSet;

use wont_git::{Blobs, Commit};
use wont_shell::listed;
use wont_store::copies::{Content, Copies, Harm, History, LARGEST_FILE, State, Version};
use wont_store::files;

use super::words::Words;
use crate::app::App;

/// How far back one call is taken to have moved `HEAD`, or pushed the stash down.
const RECENT_COMMITS: &str = "--max-count=8";
/// Each harmed file is held against this many new ones, in case it was renamed and touched up.
const MOST_ARRIVALS: usize = 50;
const ARCHIVE_ENDINGS: &str = "gz bz2 xz zst lz4 br zip";
const LARGEST_ARRIVAL: u64 = 1 << 20;

/// Git is asked only once a file has lost words.
pub(super) struct Assessor<'a> {
    app: &'a App,
    copies: &'a Copies,
    state: &'a State,
    /// The versions that are being judged.
    fresh: Vec<(&'a str, &'a Version)>,
    blobs: Blobs<'a>,
    commits: OnceCell<Vec<String>>,
    present: OnceCell<HashSet<&'a str>>,
    arrivals: OnceCell<Vec<(String, Words)>>,
}

impl<'a> Assessor<'a> {
    pub fn new(
        app: &'a App,
        copies: &'a Copies,
        state: &'a State,
        fresh: Vec<(&'a str, &'a Version)>,
    ) -> Self {
        let blobs = Blobs::new(&app.project.root, LARGEST_FILE);
        let (commits, present, arrivals) = Default::default();
        Self { app, copies, state, fresh, blobs, commits, present, arrivals }
    }

    /// What `after` has done to the version before it.
    pub fn harm(&self, path: &str, before: &Version, after: &Version) -> Option<Harm> {
        if !before.is_unsaved() || before.size == 0 || before.is_same_as(after) {
            return None;
        }
        let kind = match after.content {
            Content::Gone => Harm::Deleted,
            _ if after.size == 0 => Harm::Emptied,
            _ => Harm::Replaced,
        };
        if kind == Harm::Deleted && self.is_packed_or_unpacked(path) {
            return None;
        }
        let can_compare = kind != Harm::Replaced || after.is_stored();
        let Some(id) = before.content.id().filter(|_| can_compare) else {
            // With no text to compare, only the size tells.
            let is_lost = after.size * 3 < before.size * 2 && !self.may_be_elsewhere(path, before);
            return is_lost.then_some(kind);
        };
        if self.present().contains(id) {
            return None;
        }
        let (old, new) = (self.text(before)?, self.text(after).unwrap_or_default());
        if kind == Harm::Replaced && is_same_but_for_spaces(&old, &new) {
            return None;
        }
        let [old_words, new_words] = [&old, &new].map(|text| Words::of(text.as_bytes()));
        if kind == Harm::Replaced && !after.is_saved && old_words.is_within(&new_words) {
            return None;
        }
        let mut committed = self.blob("HEAD", path);
        // A commit's hook may have formatted the file, so the work is what that commit added.
        if committed.as_ref() == Some(&new) && self.has_committed_since(before) {
            committed = self.blob("HEAD^", path);
        }
        let base = Words::of(committed.as_deref().unwrap_or_default().as_bytes());
        let kind = match kind {
            Harm::Replaced if committed.as_ref() == Some(&new) => Harm::Reverted,
            Harm::Replaced if !old_words.is_mostly_lost(&base, &new_words) => return None,
            kind => kind,
        };
        let has_words = !old_words.is_within(&base);
        let lives_on_in = |other: &Words| has_words && old_words.lives_on_in(&base, other);
        let is_kept =
            self.in_git(path).any(|text| {
                is_same_but_for_spaces(&old, &text) || lives_on_in(&Words::of(text.as_bytes()))
            }) || self.arrivals().iter().any(|(other, words)| other != path && lives_on_in(words));
        (!is_kept).then_some(kind)
    }

    /// Whether the file has just become an archive of the same name, or the other way round.
    fn is_packed_or_unpacked(&self, path: &str) -> bool {
        let packs = |archive: &str, file: &str| {
            let ending = archive.strip_prefix(file).and_then(|rest| rest.strip_prefix('.'));
            ending.is_some_and(|ending| listed(ARCHIVE_ENDINGS, ending))
        };
        let mut written = self.fresh.iter().filter(|(_, version)| version.size > 0);
        written.any(|(other, _)| packs(other, path) || packs(path, other))
    }

    /// Whether the last commit has the file.
    pub fn is_committed(&self, path: &str) -> bool {
        self.blob("HEAD", path).is_some()
    }

    /// With no content to go by, a move is known by the size and the time that it keeps.
    fn may_be_elsewhere(&self, path: &str, before: &Version) -> bool {
        let is_twin =
            |other: &Version| (other.size, other.modified) == (before.size, before.modified);
        self.state.histories().filter_map(History::unsaved).any(is_twin)
            || self.in_git(path).any(|text| text.is_empty() || text.len() as u64 == before.size)
    }

    /// A commit's own time is in whole seconds, and the log of `HEAD` also grows with a reset, so it takes both.
    fn has_committed_since(&self, version: &Version) -> bool {
        let Some(worktree) = &self.app.project.worktree else { return false };
        let log = worktree.git_folder.join("logs/HEAD").metadata();
        let is_later = |commit: &Commit| {
            commit.at.as_second().unsigned_abs() >= version.noticed / 1_000_000_000
        };
        log.is_ok_and(|log| files::modified(&log) > version.noticed)
            && wont_git::log(&worktree.root, &["--max-count=1"])
                .is_ok_and(|head| head.iter().any(is_later))
    }

    /// The file's texts in the index, in the stash, and in the commits where `HEAD` has lately been.
    fn in_git(&self, path: &str) -> impl Iterator<Item = String> {
        let commits = self.commits.get_or_init(|| {
            let mut commits = vec![String::new(), "HEAD".to_owned()];
            for stash in self.reflog("refs/stash") {
                // Its third parent has the untracked files.
                commits.extend([format!("{stash}^3"), stash]);
            }
            commits.extend(self.reflog("HEAD"));
            commits
        });
        commits.iter().filter_map(move |commit| self.blob(commit, path))
    }

    fn reflog(&self, reference: &str) -> Vec<String> {
        if self.app.project.worktree.is_none() {
            return Vec::new();
        }
        // Git fails where there is no such reference.
        let log = wont_git::log(
            &self.app.project.root,
            &["--walk-reflogs", RECENT_COMMITS, reference, "--"],
        );
        log.unwrap_or_default().into_iter().map(|commit| commit.id).collect()
    }

    /// With no commit it is the index's.
    fn blob(&self, commit: &str, path: &str) -> Option<String> {
        self.app.project.worktree.as_ref()?;
        self.blobs.read(&format!("{commit}:./{path}"))
    }

    /// The contents that some file of the project has now.
    fn present(&self) -> &HashSet<&'a str> {
        self.present.get_or_init(|| {
            let latest = self.state.histories().filter_map(|history| history.0.last());
            latest.filter_map(|version| version.content.id()).collect()
        })
    }

    /// The files that have just been written, or added by the last commit.
    fn arrivals(&self) -> &[(String, Words)] {
        self.arrivals.get_or_init(|| {
            let mut texts = Vec::new();
            let small =
                self.fresh.iter().filter(|(_, it)| it.is_stored() && it.size <= LARGEST_ARRIVAL);
            for (path, version) in small.take(MOST_ARRIVALS) {
                texts.extend(self.text(version).map(|text| ((*path).to_owned(), text)));
            }
            if self.app.project.worktree.is_some()
                && let Ok([added, _]) =
                    wont_git::added_and_deleted_since(&self.app.project.root, "HEAD^")
            {
                for path in added.into_iter().take(MOST_ARRIVALS) {
                    texts.extend(self.blob("HEAD", &path).map(|text| (path, text)));
                }
            }
            texts.into_iter().map(|(path, text)| (path, Words::of(text.as_bytes()))).collect()
        })
    }

    /// It is decoded as git's blobs are, so that the two compare.
    fn text(&self, version: &Version) -> Option<String> {
        self.copies.read(version).ok().map(|bytes| files::decode(&bytes))
    }
}

fn is_same_but_for_spaces(one: &str, other: &str) -> bool {
    let is_seen = |byte: &u8| !byte.is_ascii_whitespace();
    one.bytes().filter(is_seen).eq(other.bytes().filter(is_seen))
}
