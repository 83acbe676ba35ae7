//! The folders of `if: in`.

use serde::{Deserialize, Serialize};

use super::{CustomSets, PathSet};
use crate::place::Place;

/// Each takes all that lies beneath it, but for `.`, which is the project's root alone.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Folders {
    has_root: bool,
    others: Option<PathSet>,
}

impl Folders {
    pub(super) fn parse(clause: &str) -> Result<Self, String> {
        if clause.is_empty() {
            return Err(
                "`in` needs a folder, like `in web`, or `in .` for the project's root".to_owned()
            );
        }
        let names =
            clause.split(' ').map(|name| name.trim_end_matches("/**").trim_end_matches('/'));
        let (roots, others): (Vec<_>, Vec<_>) = names.partition(|name| matches!(*name, "." | ""));
        let others = (!others.is_empty()).then(|| PathSet::parse(&others.join(" "))).transpose()?;
        Ok(Self { has_root: !roots.is_empty(), others })
    }

    pub fn is_only_root(&self) -> bool {
        self.others.is_none()
    }

    pub fn hold(&self, folder: &Place, sets: &impl CustomSets) -> bool {
        (self.has_root && folder.path.is_empty())
            || self.others.as_ref().is_some_and(|others| others.holds_anywhere(folder, sets))
    }
}
