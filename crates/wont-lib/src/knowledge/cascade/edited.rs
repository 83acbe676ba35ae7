//! A file before and after an edit that has been made.

use wont_core::event::{Edit, FileEdit, Prior, Replacement};
use wont_core::place::Place;
use wont_core::world::{Owner, World};

use crate::knowledge::worktree::read_in;
use crate::live::LiveWorld;

pub struct Edited {
    pub place: Place,
    /// Empty for a new file.
    pub before: String,
    pub after: String,
}

impl Edited {
    /// `None` for a file that is not the project's own, or has not changed.
    pub fn of(edit: &FileEdit, world: &LiveWorld<'_>) -> Option<Self> {
        let place = world.place(&edit.path);
        if !place.in_project || world.owner(&edit.path) != Owner::User {
            return None;
        }
        let after = read_in(&place.root, &place.path).unwrap_or_default().replace("\r\n", "\n");
        let committed =
            || wont_git::query(&place.root, &["cat-file", "blob", &format!("HEAD:{}", place.path)]);
        let before = match (&edit.prior, &edit.edit) {
            (Prior::Text(text), _) => text.clone(),
            (Prior::Absent, _) => String::new(),
            (Prior::Unknown, Edit::Replace(replacements)) => {
                let mut last_first = replacements.iter().rev();
                let with_old_text =
                    || replacements.iter().fold(after.clone(), |text, it| text + "\n" + &it.old);
                last_first
                    .try_fold(after.clone(), undo)
                    .or_else(committed)
                    .unwrap_or_else(with_old_text)
            }
            (Prior::Unknown, _) => committed().unwrap_or_default(),
        };
        let before = before.replace("\r\n", "\n");
        (before != after).then_some(Self { place, before, after })
    }
}

/// `None` where the text does not show the place of the replacement.
fn undo(text: String, Replacement { old, new, all }: &Replacement) -> Option<String> {
    let new = new.replace("\r\n", "\n");
    let places = if new.is_empty() { 0 } else { text.matches(&new).count() };
    (places == 1 || (places > 1 && *all)).then(|| text.replace(&new, old))
}
