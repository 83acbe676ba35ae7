//! One scope's folder of notes, and its two caches: every note's card, and the rules alone for tool
//! hooks.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use wont_core::note::{Card, Note, NoteError, SIZE_LIMIT, Scope};
use wont_core::rule::RuleBook;

use super::scan::Scan;
use crate::Folders;
use crate::files::{self, digest};

/// A cache larger than this stands for so many files that a second thread pays for itself.
const LARGE_CACHE_BYTES: u64 = 32 << 10;
const LOCK_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Debug)]
pub(crate) struct Shelf {
    pub scope: Scope,
    pub folder: PathBuf,
    /// A link that leads out of this folder is not followed.
    pub boundary: Option<PathBuf>,
    cache: PathBuf,
}

/// A note that cannot be used. The others go on working.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{}, {error}", path.display())]
pub struct BrokenNote {
    pub path: PathBuf,
    pub error: NoteError,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Contents {
    /// Changes whenever any file does.
    pub fingerprint: u64,
    pub cards: Vec<Card>,
    pub broken: Vec<BrokenNote>,
}

impl Contents {
    fn active(&self) -> usize {
        self.cards.iter().filter(|card| card.is_active()).count()
    }
}

impl Shelf {
    pub fn new(
        scope: Scope,
        folder: PathBuf,
        boundary: Option<PathBuf>,
        folders: &Folders,
    ) -> Self {
        let cache = folders.cache.join("notes").join(digest(folder.as_os_str().as_encoded_bytes()));
        Self { scope, folder, boundary, cache }
    }

    /// The packed rules, as of the last look at the folder, without looking at its files.
    pub fn rules(&self) -> Vec<u8> {
        let Some(validity) = self.validity() else { return Vec::new() };
        files::read_cache(&self.cache.with_extension("rules"), validity)
            .unwrap_or_else(|| self.rebuild().1)
    }

    /// How many notes are active, as of the last look at the folder.
    pub fn active(&self) -> usize {
        let Some(validity) = self.validity() else { return 0 };
        let counted = files::read_cache(&self.cache.with_extension("count"), validity);
        counted
            .and_then(|bytes| postcard::from_bytes(&bytes).ok())
            .unwrap_or_else(|| self.rebuild().0.active())
    }

    /// The notes as they are now.
    pub fn contents(&self) -> Contents {
        if self.validity().is_none() {
            return Contents::default();
        }
        let scan = Scan::of(self);
        let is_large = fs::metadata(self.cache.with_extension("cards"))
            .is_ok_and(|cache| cache.len() > LARGE_CACHE_BYTES);
        let (cached, fingerprint) = thread::scope(|scope| {
            let help = || thread::Builder::new().spawn_scoped(scope, || scan.run(|_, _| ())).ok();
            let helper = is_large.then(help).flatten();
            let (cached, own_share) = (self.cached(), scan.run(|_, _| ()));
            (
                cached,
                own_share.wrapping_add(helper.and_then(|helper| helper.join().ok()).unwrap_or(0)),
            )
        });
        cached
            .filter(|cached| cached.fingerprint == fingerprint)
            .unwrap_or_else(|| self.rebuild().0)
    }

    /// Reads the files that changed, under a lock, so that an older look never overwrites a newer
    /// one.
    pub fn rebuild(&self) -> (Contents, Vec<u8>) {
        let _lock = files::lock(&self.cache.with_extension("lock"), LOCK_PATIENCE);
        let validity = self.validity().unwrap_or_default();
        let mut unchanged: HashMap<u64, Card> = self
            .cached()
            .unwrap_or_default()
            .cards
            .into_iter()
            .map(|card| (card.stamp, card))
            .collect();
        let mut contents = Contents::default();
        let fingerprint = Scan::of(self).run(|entry, stamp| {
            match unchanged.remove(&stamp).map_or_else(|| self.read(entry.path()), Ok) {
                Ok(card) => contents.cards.push(Card { stamp, ..card }),
                Err(broken) => contents.broken.push(broken),
            }
        });
        contents.fingerprint = fingerprint;
        name_apart(&mut contents.cards);
        let cards = || contents.cards.iter();
        let implied: Vec<Card> = cards().filter_map(Card::implied_by_cites).collect();
        let rules = RuleBook::pack(cards().chain(&implied));
        files::write_cache(&self.cache.with_extension("rules"), rules.clone(), validity);
        let active = postcard::to_stdvec(&contents.active()).unwrap_or_default();
        files::write_cache(&self.cache.with_extension("count"), active, validity);
        if let Ok(bytes) = postcard::to_stdvec(&contents) {
            files::write_cache(&self.cache.with_extension("cards"), bytes, 0);
        }
        (contents, rules)
    }

    pub fn leads_outside(&self, path: &Path) -> bool {
        self.boundary.as_ref().is_some_and(|boundary| !files::resolve(path).starts_with(boundary))
    }

    /// `None` where there is no folder.
    fn validity(&self) -> Option<u64> {
        fs::metadata(&self.folder).ok().map(|folder| files::modified(&folder))
    }

    fn cached(&self) -> Option<Contents> {
        postcard::from_bytes(&files::read_cache(&self.cache.with_extension("cards"), 0)?).ok()
    }

    fn read(&self, path: PathBuf) -> Result<Card, BrokenNote> {
        let unreadable = |error: std::io::Error| NoteError { line: 1, message: error.to_string() };
        let parsed = fs::metadata(&path).map_err(unreadable).and_then(|metadata| {
            if metadata.len() > SIZE_LIMIT as u64 {
                return Err(NoteError::too_large());
            }
            Ok((
                Note::parse(&files::read_hand_written(&path).map_err(unreadable)?)?,
                files::modified(&metadata) / 1_000_000_000,
            ))
        });
        let (note, modified) = parsed.map_err(|error| BrokenNote { path: path.clone(), error })?;
        let inside = path
            .parent()
            .and_then(|folder| folder.strip_prefix(&self.folder).ok())
            .unwrap_or(Path::new(""));
        let topic = wont_core::text::one_line(&inside.to_string_lossy().replace('\\', "/"));
        Ok(note.into_card(stem_of(&path), topic, self.scope, path, modified as i64))
    }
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
