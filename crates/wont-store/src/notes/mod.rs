//! The notes that apply in a project: its private ones, the global ones, the repository's, and the
//! built-in pack.

mod archive;
mod blank;
mod broken;
mod care;
pub mod conflict;
mod editor;
pub mod exchange;
mod folder;
mod misplaced;
mod purge;
mod scan;
mod transfer;
mod undo;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use rustc_hash::FxHashSet;
use wont_core::judge::RuleBook;
use wont_core::knowledge::{Caveats, Survey};
use wont_core::mutes::Mutes;
use wont_core::note::{Card, Scope, Status};
use wont_core::text::composed;
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub(crate) use self::archive::MERGE;
pub use self::archive::{Archive, UPKEEP};
pub use self::broken::BrokenNote;
pub use self::editor::Editor;
pub(crate) use self::folder::NoteFolder;
pub use self::undo::ChangeKind;
pub(crate) use self::undo::RESTORE;
use crate::log::OrLog;
use crate::snapshot::Snapshot;
use crate::{Folders, Project, cache, files};

/// A repository's link could lead to any file of the user's.
pub const STRAY_LINK: &str =
    "Wont follows a link only to a file within .wont/; replace the link with the file itself";

/// The built-in notes, each an id and its text.
pub type Pack = &'static [(&'static str, &'static str)];

#[derive(Clone, Debug)]
pub struct Notes {
    /// In order of precedence.
    scopes: [NoteFolder; 3],
    pack: Pack,
    folders: Folders,
    project: Project,
    clock: Clock,
}

/// Tells when a note has ended. It is asked only for one that has an end.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    pub now: fn() -> Timestamp,
    pub time_zone: fn() -> TimeZone,
}

/// Every note that applies, as it is now.
#[derive(Debug, Default)]
pub struct Catalog {
    pub cards: Vec<Card>,
    pub broken: Vec<BrokenNote>,
}

impl Notes {
    pub fn new(folders: &Folders, project: &Project, pack: Pack, clock: Clock) -> Self {
        let scopes = [
            NoteFolder::new(Scope::Project, folders.project_memory(&project.id), None, folders),
            NoteFolder::new(Scope::Global, folders.memory().join("global"), None, folders),
            NoteFolder::new(
                Scope::Shared,
                project.shared_folder().join("notes"),
                Some(project.shared_folder()),
                folders,
            ),
        ];
        Self { scopes, pack, folders: folders.clone(), project: project.clone(), clock }
    }

    /// The rules as of the last look at the files or change through Wont. This is all that a tool
    /// hook loads.
    pub fn rules(&self) -> RuleBook {
        let mut book = self.rules_of(|_| true);
        let rules = self.built_in("rules", |cards| RuleBook::encode(&cards));
        book.add(Scope::Builtin, &rules).or_log("read the built-in rules");
        book
    }

    /// Only the project's private rules and its repository's.
    pub fn own_rules(&self) -> RuleBook {
        self.rules_of(|scope| scope != Scope::Global)
    }

    /// How many notes are active, as of the same moment.
    pub fn active(&self) -> usize {
        self.scopes.iter().map(|note_folder| note_folder.rules().0).sum()
    }

    /// Looks at every file, so that a note edited by hand applies from here on.
    pub fn catalog(&self) -> Catalog {
        let mut catalog = Catalog::default();
        for note_folder in &self.scopes {
            let contents = note_folder.contents();
            catalog.add(note_folder.scope, contents.cards);
            catalog.broken.extend(contents.broken);
        }
        catalog.broken.extend(misplaced::beside_the_notes(&self.project.shared_folder()));
        let add_caveats = self.caveat_adder();
        catalog.cards.iter_mut().for_each(add_caveats);
        let cards = self.built_in("cards", |cards| postcard::to_stdvec(&cards));
        catalog.add(Scope::Builtin, postcard::from_bytes(&cards).unwrap_or_default());
        catalog
    }

    /// The private notes of another project.
    pub fn private_cards_of(&self, project: &str) -> Vec<Card> {
        let folder = self.folders.project_memory(project);
        NoteFolder::new(Scope::Project, folder, None, &self.folders).contents().cards
    }

    /// A note's whole file.
    pub fn text_of(&self, card: &Card) -> std::io::Result<String> {
        match self.pack.iter().find(|(id, _)| card.scope == Scope::Builtin && *id == card.id) {
            Some((_, text)) => Ok((*text).to_owned()),
            None => files::read_text(&card.path),
        }
    }

    /// The folder of a scope. Built-in notes are overridden in the project's.
    pub fn folder(&self, scope: Scope) -> &Path {
        &self
            .scopes
            .iter()
            .find(|note_folder| note_folder.scope == scope)
            .unwrap_or(&self.scopes[0])
            .folder
    }

    /// Whether changing this path could change a note.
    pub fn concerns(&self, path: &Path) -> bool {
        self.scopes.iter().any(|note_folder| {
            path.starts_with(&note_folder.folder) || note_folder.folder.starts_with(path)
        })
    }

    /// The mutes that hold in this project: its own and the global ones.
    pub fn mutes(&self) -> Mutes {
        Mutes(
            [Scope::Project, Scope::Global]
                .into_iter()
                .flat_map(|scope| self.mutes_of(scope).0)
                .collect(),
        )
    }

    pub fn mutes_of(&self, scope: Scope) -> Mutes {
        Mutes::parse(&files::read_text(&self.mutes_file(scope)).unwrap_or_default())
    }

    /// Lists a digest of each note that was ever imported into a scope.
    pub fn imports_file(&self, scope: Scope) -> PathBuf {
        self.folder(scope).join(".imports")
    }

    /// What was found when the notes were last held against this worktree.
    pub fn survey(&self) -> Survey {
        Snapshot::read(&self.folders, &self.project.id)
            .surveys
            .remove(&self.project.root)
            .unwrap_or_default()
    }

    pub fn set_survey(&self, survey: Survey) {
        Snapshot::update(&self.folders, &self.project.id, |snapshot| {
            snapshot.surveys.insert(self.project.root.clone(), survey);
        });
    }

    fn rules_of(&self, is_wanted: fn(Scope) -> bool) -> RuleBook {
        let mut book = RuleBook::with_caveats(Box::new(self.caveat_adder()));
        for note_folder in self.scopes.iter().filter(|note_folder| is_wanted(note_folder.scope)) {
            let (_, rules) = note_folder.rules();
            if !rules.is_empty() {
                book.add(note_folder.scope, &rules).or_log("read the rules");
            }
        }
        book
    }

    /// Also ends a note whose time is up. The survey is read only once a card could have a caveat.
    fn caveat_adder(&self) -> impl Fn(&mut Card) + Send + Sync + use<> {
        let (notes, caveats) = (self.clone(), OnceLock::new());
        move |card| {
            let Clock { now, time_zone } = notes.clock;
            if card.is_active()
                && card.until.is_some_and(|end| time_zone().to_datetime(now()) > end)
            {
                card.status = Status::Archived;
            }
            if Caveats::may_concern(card) {
                caveats
                    .get_or_init(|| Caveats {
                        survey: notes.survey(),
                        branch: notes.project.branch(),
                    })
                    .apply(card);
            }
        }
    }

    /// What `encode` makes of the built-in notes, which is cached since parsing them runs their examples.
    fn built_in(&self, part: &str, encode: fn(Vec<Card>) -> postcard::Result<Vec<u8>>) -> Vec<u8> {
        let file = folder::cache_file(&self.folders, "builtin", part);
        let stamp =
            self.pack.iter().fold(0, |seed, (_, text)| xxh3_64_with_seed(text.as_bytes(), seed));
        cache::read_bytes(&file, stamp).unwrap_or_else(|| {
            let cards = self.pack.iter().filter_map(built_in_card).collect();
            let bytes = encode(cards).or_log("encode the built-in notes").unwrap_or_default();
            cache::write_bytes(&file, bytes.clone(), stamp);
            bytes
        })
    }

    fn mutes_file(&self, scope: Scope) -> PathBuf {
        self.folder(scope).join(".mutes")
    }
}

fn built_in_card(&(id, text): &(&str, &str)) -> Option<Card> {
    let note = wont_guards::validate(text).ok()?;
    Some(note.into_card(id.to_owned(), String::new(), Scope::Builtin, PathBuf::new(), 0))
}

impl Catalog {
    pub fn active(&self) -> impl Iterator<Item = &Card> {
        self.cards.iter().filter(|card| card.is_active())
    }

    pub fn find_broken(&self, id: &str) -> Option<&BrokenNote> {
        self.broken.iter().find(|broken| broken.path.file_stem().is_some_and(|stem| stem == id))
    }

    /// By id, or by `scope:id` where two scopes have it.
    pub fn find(&self, name: &str) -> Option<&Card> {
        let name = name.trim_matches(['[', ']']);
        let scoped =
            name.split_once(':').and_then(|(scope, id)| Some((scope.parse::<Scope>().ok()?, id)));
        let (scope, id) = scoped.map_or((None, name), |(scope, id)| (Some(scope), id));
        let mut cards =
            self.cards.iter().filter(|card| scope.is_none_or(|scope| scope == card.scope));
        cards
            .clone()
            .find(|card| card.id == id)
            .or_else(|| cards.find(|card| composed(&card.id).eq_ignore_ascii_case(&composed(id))))
    }

    /// A private note stands in for a global or built-in one of its id.
    fn add(&mut self, scope: Scope, mut cards: Vec<Card>) {
        if matches!(scope, Scope::Global | Scope::Builtin) && !cards.is_empty() {
            let ids: FxHashSet<&str> = cards.iter().map(|card| &*card.id).collect();
            let private = self.cards.iter().filter(|card| card.scope != Scope::Shared);
            let replaced: FxHashSet<&str> =
                private.map(|card| &*card.id).filter(|id| ids.contains(id)).collect();
            cards.retain(|card| !replaced.contains(&*card.id));
        }
        // The longer list stays where it is, since a hook pays for each page that it touches.
        if self.cards.len() < cards.len() {
            cards.splice(..0, self.cards.drain(..));
            self.cards = cards;
        } else {
            self.cards.append(&mut cards);
        }
    }
}
