//! The notes that apply in a project: its private ones, the global ones, the repository's, and the
//! built-in pack.

mod archive;
mod blank;
mod care;
mod editor;
mod misplaced;
mod purge;
mod scan;
mod shelf;
mod survey;
mod transfer;
mod undo;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use wont_core::knowledge::{Caveats, Survey};
use wont_core::mutes::Mutes;
use wont_core::note::{Card, Drawer, Note, Roster, Scope, replaced};
use wont_core::rule::RuleBook;
use wont_core::text::composed;
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub(crate) use self::archive::MERGE;
pub use self::archive::{Archive, UPKEEP};
pub use self::editor::Editor;
pub use self::shelf::BrokenNote;
pub(crate) use self::shelf::Shelf;
pub use self::survey::{remove_cached_texts, remove_from_surveys, remove_survey};
pub use self::undo::ChangeKind;
pub(crate) use self::undo::RESTORE;
use crate::paged::PagedFile;
use crate::{Folders, Project, files};

/// A repository's link could lead to any file of the user's.
pub const STRAY_LINK: &str =
    "Wont follows a link only to a file within .wont/; put the real thing in its place";

/// The built-in notes, each an id and its text.
pub type Pack = &'static [(&'static str, &'static str)];

#[derive(Clone, Debug)]
pub struct Notes {
    /// In order of precedence.
    shelves: [Shelf; 3],
    pack: Pack,
    folders: Folders,
    project: Project,
}

/// Every note that applies, as it is now.
#[derive(Debug, Default)]
pub struct Catalog {
    pub cards: Vec<Card>,
    pub broken: Vec<BrokenNote>,
}

/// The same for a hook, which decodes few of them.
#[derive(Default)]
pub struct Listing {
    pub roster: Roster,
    pub broken: Vec<BrokenNote>,
}

/// How far to look for changes that were not made through Wont.
#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    /// Finds files that came or went. One that was edited in place is read anew if its card is asked for.
    AtFolders,
    AtFiles,
}

impl Notes {
    pub fn new(folders: &Folders, project: &Project, pack: Pack) -> Self {
        let shelves = [
            Shelf::new(Scope::Project, folders.project_memory(&project.id), None, folders),
            Shelf::new(Scope::Global, folders.memory().join("global"), None, folders),
            Shelf::new(
                Scope::Shared,
                project.shared_folder().join("notes"),
                Some(project.shared_folder()),
                folders,
            ),
        ];
        Self { shelves, pack, folders: folders.clone(), project: project.clone() }
    }

    /// The rules as of the last look at the files or change through Wont. This is all that a tool
    /// hook loads.
    pub fn rules(&self) -> RuleBook {
        let mut book = self.rules_of(|_| true);
        let (index, drawer) = self.built_in("rules", RuleBook::pack);
        book.add(Scope::Builtin, index, drawer);
        book
    }

    /// Only the project's private rules and its repository's.
    pub fn own_rules(&self) -> RuleBook {
        self.rules_of(|scope| scope != Scope::Global)
    }

    pub fn listing(&self, look: Look) -> Listing {
        let Listing { mut roster, mut broken } = Listing::default();
        for shelf in &self.shelves {
            broken.extend(shelf.list(look, &mut roster, |drawer| self.with_caveats(drawer)));
        }
        broken.extend(misplaced::beside_the_notes(&self.project.shared_folder()));
        let (index, drawer) = self.built_in("cards", Roster::pack);
        roster.add(&index, drawer);
        Listing { roster, broken }
    }

    /// How many notes are active, as of the same moment.
    pub fn active(&self) -> usize {
        self.shelves.iter().map(Shelf::active).sum()
    }

    /// Looks at every file, so that a note edited by hand applies from here on.
    pub fn catalog(&self) -> Catalog {
        let (mut catalog, caveats) = (Catalog::default(), self.caveats());
        for shelf in &self.shelves {
            let (cards, broken) = shelf.cards();
            catalog.add(shelf.scope, cards);
            catalog.broken.extend(broken);
        }
        catalog.broken.extend(misplaced::beside_the_notes(&self.project.shared_folder()));
        catalog.cards.iter_mut().for_each(|card| caveats.apply(card));
        let (_, drawer) = self.built_in("cards", Roster::pack);
        catalog.add(Scope::Builtin, (0..self.pack.len()).filter_map(drawer).collect());
        catalog
    }

    /// The private notes of another project.
    pub fn private_roster_of(&self, project: &str) -> Roster {
        let folder = self.folders.project_memory(project);
        let mut roster = Roster::default();
        let shelf = Shelf::new(Scope::Project, folder, None, &self.folders);
        shelf.list(Look::AtFiles, &mut roster, |drawer| drawer);
        roster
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
        &self.shelves.iter().find(|shelf| shelf.scope == scope).unwrap_or(&self.shelves[0]).folder
    }

    /// Whether changing this path could change a note.
    pub fn concerns(&self, path: &Path) -> bool {
        self.shelves
            .iter()
            .any(|shelf| path.starts_with(&shelf.folder) || shelf.folder.starts_with(path))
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
        survey::read(&self.folders, &self.project.root)
    }

    pub fn set_survey(&self, survey: &Survey) {
        survey::write(&self.folders, &self.project.root, survey);
    }

    fn rules_of(&self, is_wanted: fn(Scope) -> bool) -> RuleBook {
        let mut book = RuleBook::default();
        for shelf in self.shelves.iter().filter(|shelf| is_wanted(shelf.scope)) {
            if let Some((index, drawer)) = shelf.rules() {
                book.add(shelf.scope, index, self.with_caveats(drawer));
            }
        }
        book
    }

    fn caveats(&self) -> Caveats {
        Caveats { survey: self.survey(), branch: self.project.branch() }
    }

    /// The survey is read only once a card could have a caveat.
    fn with_caveats(&self, drawer: Drawer) -> Drawer {
        let (notes, caveats) = (self.clone(), OnceLock::new());
        Box::new(move |number| {
            let mut card = drawer(number)?;
            if Caveats::may_concern(&card) {
                caveats.get_or_init(|| notes.caveats()).apply(&mut card);
            }
            Some(card)
        })
    }

    fn mutes_file(&self, scope: Scope) -> PathBuf {
        self.folder(scope).join(".mutes")
    }

    /// The index that `pack` makes of the built-in notes, and their cards.
    fn built_in(&self, form: &str, pack: fn(&[Card]) -> Vec<u8>) -> (Vec<u8>, Drawer) {
        let cache = self.folders.cache.join("notes").join("builtin").with_extension(form);
        let texts = self.pack;
        let validity =
            texts.iter().fold(0, |seed, (_, text)| xxh3_64_with_seed(text.as_bytes(), seed));
        let PagedFile { index, pages: cards } =
            PagedFile::open(&cache, validity).unwrap_or_else(|| {
                let cards: Vec<Card> = texts.iter().filter_map(built_in_card).collect();
                PagedFile::create(&cache, pack(&cards), &cards, validity)
            });
        let draw = move |number| cards.get(number).or_else(|| built_in_card(texts.get(number)?));
        (index, Box::new(draw))
    }
}

fn built_in_card(&(id, text): &(&str, &str)) -> Option<Card> {
    let note = Note::parse(text).ok()?;
    Some(note.into_card(id.to_owned(), String::new(), Scope::Builtin, PathBuf::new(), 0))
}

impl Catalog {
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

    fn add(&mut self, scope: Scope, mut cards: Vec<Card>) {
        let replaced =
            replaced(scope, cards.iter().map(Card::key), self.cards.iter().map(Card::key));
        cards.retain(|card| !replaced.contains(&card.id));
        self.cards.append(&mut cards);
    }
}
