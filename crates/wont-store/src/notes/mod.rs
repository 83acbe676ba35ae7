//! The notes that apply in a project: its private ones, the global ones, the repository's, and the
//! built-in pack.

mod archive;
mod care;
mod editor;
mod purge;
mod scan;
mod shelf;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use wont_core::knowledge::{Caveats, Survey};
use wont_core::mutes::Mutes;
use wont_core::note::{Card, Note, Scope};
use wont_core::rule::RuleBook;
use wont_core::text::composed;

pub(crate) use self::archive::MERGE;
pub use self::archive::{Archive, UPKEEP};
pub use self::editor::Editor;
pub use self::shelf::BrokenNote;
pub(crate) use self::shelf::Shelf;
use crate::{Folders, Project, files};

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
    /// Changes whenever any note does.
    pub fingerprint: u64,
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

    /// The rules as of the last [`Self::catalog`] or change through Wont. This is all that a tool
    /// hook loads.
    pub fn rules(&self) -> RuleBook {
        let mut book = RuleBook::default();
        for shelf in &self.shelves {
            book.add(shelf.scope, shelf.rules());
        }
        book.add(Scope::Builtin, self.built_in("rules", |cards| RuleBook::pack(cards)));
        book.caveats = self.caveats();
        book
    }

    /// How many notes are active, as of the same moment.
    pub fn active(&self) -> usize {
        self.shelves.iter().map(Shelf::active).sum()
    }

    /// Looks at every file, so that a note edited by hand applies from here on.
    pub fn catalog(&self) -> Catalog {
        let mut catalog = Catalog::default();
        for shelf in &self.shelves {
            let mut contents = shelf.contents();
            catalog.fingerprint = catalog.fingerprint.rotate_left(1) ^ contents.fingerprint;
            catalog.broken.extend(contents.broken);
            if shelf.scope != Scope::Shared {
                drop_replaced(&mut contents.cards, &catalog.cards);
            }
            // The longer list stays where it is, since fresh memory costs a hook more than moving
            // within it.
            if contents.cards.len() > catalog.cards.len() {
                contents.cards.splice(..0, catalog.cards);
                catalog.cards = contents.cards;
            } else {
                catalog.cards.append(&mut contents.cards);
            }
        }
        let caveats = self.caveats();
        catalog.cards.iter_mut().for_each(|card| caveats.apply(card));
        let built_in =
            self.built_in("cards", |cards| postcard::to_stdvec(cards).unwrap_or_default());
        let mut built_in: Vec<Card> = postcard::from_bytes(&built_in).unwrap_or_default();
        drop_replaced(&mut built_in, &catalog.cards);
        catalog.cards.append(&mut built_in);
        catalog
    }

    /// The private notes of another project.
    pub fn private_catalog_of(&self, project: &str) -> Catalog {
        let shelf =
            Shelf::new(Scope::Project, self.folders.project_memory(project), None, &self.folders);
        Catalog { cards: shelf.contents().cards, ..Catalog::default() }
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
        let bytes = files::read_cache(&self.survey_file(), 0).unwrap_or_default();
        postcard::from_bytes(&bytes).unwrap_or_default()
    }

    pub fn set_survey(&self, survey: &Survey) {
        files::write_cache(&self.survey_file(), postcard::to_stdvec(survey).unwrap_or_default(), 0);
    }

    fn caveats(&self) -> Caveats {
        Caveats { survey: self.survey(), branch: self.project.branch() }
    }

    fn survey_file(&self) -> PathBuf {
        let worktree = files::digest(self.project.root.as_os_str().as_encoded_bytes());
        self.folders.cache.join("notes").join(worktree).with_extension("survey")
    }

    fn mutes_file(&self, scope: Scope) -> PathBuf {
        self.folder(scope).join(".mutes")
    }

    fn built_in(&self, form: &str, encode: impl Fn(&[Card]) -> Vec<u8>) -> Vec<u8> {
        let cache = self.folders.cache.join("notes").join("builtin").with_extension(form);
        let validity = self
            .pack
            .iter()
            .fold(0, |seed, (_, text)| xxhash_rust::xxh3::xxh3_64_with_seed(text.as_bytes(), seed));
        files::read_cache(&cache, validity).unwrap_or_else(|| {
            let card = |(id, text): &(&str, &str)| {
                Some(Note::parse(text).ok()?.into_card(
                    (*id).to_owned(),
                    String::new(),
                    Scope::Builtin,
                    PathBuf::new(),
                    0,
                ))
            };
            let bytes = encode(&self.pack.iter().filter_map(card).collect::<Vec<_>>());
            files::write_cache(&cache, bytes.clone(), validity);
            bytes
        })
    }
}

/// Drops the notes that a private one among `earlier` stands in for.
fn drop_replaced(cards: &mut Vec<Card>, earlier: &[Card]) {
    let ids: HashSet<&str> = cards.iter().map(|card| card.id.as_str()).collect();
    let replacing =
        earlier.iter().filter(|card| card.scope != Scope::Shared && ids.contains(card.id.as_str()));
    let replaced: HashSet<&str> = replacing.map(|card| card.id.as_str()).collect();
    cards.retain(|card| !replaced.contains(card.id.as_str()));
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
}
