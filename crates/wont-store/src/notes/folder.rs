//! One scope's folder of notes, and its two caches: every note's card, and the rules alone for tool hooks.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, thread};

use serde::{Deserialize, Serialize};
use wont_core::judge::RuleBook;
use wont_core::note::{Card, NoteError, SIZE_LIMIT, Scope, Status};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::broken::BrokenNote;
use super::misplaced;
use super::scan::Scan;
use crate::files::{self, digest};
use crate::log::OrLog;
use crate::notes::conflict;
use crate::{Folders, Lock, cache};

/// From a cache of this size on, a second thread pays for itself.
const BYTES_FOR_A_THREAD: usize = 40 << 10;
/// Whoever gives up rebuilds without the lock, and many hooks that do so at once take far longer than the wait.
const LOCK_PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Debug)]
pub(crate) struct NoteFolder {
    pub scope: Scope,
    pub folder: PathBuf,
    /// A link that leads out of this folder is not followed.
    pub boundary: Option<PathBuf>,
    /// Of its caches.
    name: String,
    folders: Folders,
}

/// What one scan of the folder found.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Contents {
    /// Changes whenever any file does.
    fingerprint: u64,
    pub cards: Vec<Card>,
    pub broken: Vec<BrokenNote>,
}

impl NoteFolder {
    pub fn new(
        scope: Scope,
        folder: PathBuf,
        boundary: Option<PathBuf>,
        folders: &Folders,
    ) -> Self {
        let name = digest(folder.as_os_str().as_encoded_bytes());
        Self { scope, folder, boundary, name, folders: folders.clone() }
    }

    /// Every card, as the files are now.
    pub fn contents(&self) -> Contents {
        if !self.folder.exists() {
            return Contents::default();
        }
        let waited_for = || self.waits_for_a_rebuild().then(|| self.cached())?;
        self.cached().or_else(waited_for).unwrap_or_else(|| self.rebuild())
    }

    /// How many notes are active and the encoded rules, as of the last scan.
    pub fn rules(&self) -> (usize, Vec<u8>) {
        let Some(stamp) = self.stamp() else { return Default::default() };
        let cached = || cache::read_bytes(&self.cache("rules"), stamp);
        let waited_for = || self.waits_for_a_rebuild().then(cached)?;
        let rebuilt = || encode_rules(&self.rebuild().cards);
        let mut rules = cached().or_else(waited_for).unwrap_or_else(rebuilt);
        let active = rules.split_off(rules.len() - size_of::<usize>());
        (active.try_into().map_or(0, usize::from_le_bytes), rules)
    }

    /// Reads the files that changed, under a lock, so that an older scan never overwrites a newer one.
    pub fn rebuild(&self) -> Contents {
        let _lock = self.folders.lock(Lock::Cache(&self.name), LOCK_PATIENCE);
        let folder_stamp = self.stamp().unwrap_or_default();
        let earlier: Contents = cache::read(&self.cache("cards"), 0).unwrap_or_default();
        let mut unchanged: HashMap<u64, Card> =
            earlier.cards.into_iter().map(|card| (card.stamp, card)).collect();
        let (mut cards, mut broken) = (Vec::new(), Vec::new());
        let fingerprint = self.scan().run(|entry, stamp| {
            let path = entry.path();
            let is_markdown = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("md"));
            if !is_markdown && !self.is_stray_link(&path) {
                return broken.extend(misplaced::with_wrong_ending(&path));
            }
            // Whether a conflict's copy applies turns on another file.
            let known =
                unchanged.remove(&stamp).filter(|card| conflict::original_of(&card.path).is_none());
            match known.map_or_else(|| self.read(path), Ok) {
                Ok(card) => cards.push(Card { stamp, ..card }),
                Err(fault) => broken.push(fault),
            }
        });
        name_apart(&mut cards);
        cache::write_bytes(&self.cache("rules"), encode_rules(&cards), folder_stamp);
        let contents = Contents { fingerprint, cards, broken };
        cache::write(&self.cache("cards"), &contents, 0);
        contents
    }

    /// A linked folder in a repository could loop, or multiply the scan without end.
    pub fn is_stray_link(&self, path: &Path) -> bool {
        self.boundary.is_some() && path.is_symlink() && (path.is_dir() || self.leads_outside(path))
    }

    pub fn leads_outside(&self, path: &Path) -> bool {
        self.boundary.as_ref().is_some_and(|boundary| !files::resolve(path).starts_with(boundary))
    }

    /// `None` unless the files are as the cache has them. A second thread starts the scan while this one decodes.
    fn cached(&self) -> Option<Contents> {
        let (bytes, scan) = (cache::read_bytes(&self.cache("cards"), 0)?, self.scan());
        thread::scope(|scope| {
            let help = || thread::Builder::new().spawn_scoped(scope, || scan.run(|_, _| ())).ok();
            let helper = (bytes.len() >= BYTES_FOR_A_THREAD).then(help).flatten();
            let contents: Contents = postcard::from_bytes(&bytes).ok()?;
            let own_share = scan.run(|_, _| ());
            let other_share = helper.and_then(|helper| helper.join().ok()).unwrap_or(0);
            (own_share.wrapping_add(other_share) == contents.fingerprint).then_some(contents)
        })
    }

    /// Whether another process was at it, so that many hooks need not each rebuild in turn.
    fn waits_for_a_rebuild(&self) -> bool {
        let lock = |patience| self.folders.lock(Lock::Cache(&self.name), patience).is_ok();
        !lock(Duration::ZERO) && lock(LOCK_PATIENCE)
    }

    /// `None` where there is no folder.
    fn stamp(&self) -> Option<u64> {
        Some(cache::stamp(&fs::metadata(&self.folder).ok()?, 0))
    }

    fn scan(&self) -> Scan<impl Fn(&Path) -> bool + Sync> {
        let top = (!self.leads_outside(&self.folder)).then(|| self.folder.clone());
        Scan::new(top, |link: &Path| self.is_stray_link(link))
    }

    fn cache(&self, part: &str) -> PathBuf {
        cache_file(&self.folders, &self.name, part)
    }

    fn read(&self, path: PathBuf) -> Result<Card, BrokenNote> {
        if self.is_stray_link(&path) {
            let error = NoteError { line: 1, message: super::STRAY_LINK.to_owned() };
            return Err(BrokenNote { path, error });
        }
        let unreadable = |error: std::io::Error| {
            error
                .downcast()
                .unwrap_or_else(|error| NoteError { line: 1, message: error.to_string() })
        };
        let parsed = fs::metadata(&path).map_err(unreadable).and_then(|metadata| {
            if metadata.len() > SIZE_LIMIT as u64 {
                return Err(NoteError::too_large());
            }
            let text = files::read_hand_written(&path).map_err(unreadable)?;
            Ok((
                wont_guards::validate(&text)?,
                xxh3_64(text.as_bytes()),
                files::modified(&metadata) / 1_000_000_000,
            ))
        });
        let (mut note, text, modified) =
            parsed.map_err(|error| BrokenNote { path: path.clone(), error })?;
        // Of a conflict's two texts only one applies, until the user has chosen.
        if conflict::original_of(&path).is_some_and(|original| original.exists()) {
            note.status = Status::Superseded;
        }
        let inside = path
            .parent()
            .and_then(|folder| folder.strip_prefix(&self.folder).ok())
            .unwrap_or(Path::new(""));
        let topic = wont_core::text::one_line(&inside.to_string_lossy().replace('\\', "/"));
        let revision = xxh3_64_with_seed(topic.as_bytes(), text);
        Ok(Card {
            revision,
            ..note.into_card(stem_of(&path), topic, self.scope, path, modified as i64)
        })
    }
}

pub(super) fn cache_file(folders: &Folders, name: &str, part: &str) -> PathBuf {
    folders.cache.join("notes").join(name).with_extension(part)
}

/// The rules, and after them the number of active notes.
fn encode_rules(cards: &[Card]) -> Vec<u8> {
    let mut rules: Vec<Card> = cards.iter().filter(|card| card.rule.is_some()).cloned().collect();
    rules.extend(cards.iter().filter_map(Card::implied_by_cites));
    let mut bytes = RuleBook::encode(&rules).or_log("encode the rules").unwrap_or_default();
    bytes.extend(cards.iter().filter(|card| card.is_active()).count().to_le_bytes());
    bytes
}

/// Where two files have one stem, the first by path keeps it and the others go by topic and stem.
fn name_apart(cards: &mut [Card]) {
    cards.sort_unstable_by(|a, b| {
        (&a.topic, a.path.as_os_str()).cmp(&(&b.topic, b.path.as_os_str()))
    });
    let mut taken = std::collections::HashSet::new();
    for card in cards {
        let stem = stem_of(&card.path);
        card.id = if taken.insert(stem.clone()) { stem } else { format!("{}/{stem}", card.topic) };
    }
}

fn stem_of(path: &Path) -> String {
    wont_core::text::one_line(&path.file_stem().unwrap_or_default().to_string_lossy())
}
