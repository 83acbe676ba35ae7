//! The files that a rule is about.

use wont_shell::listed;

use super::terms;

/// Where a rule about code does not apply: a manual may well name what the code must not use.
const PROSE: &str = "*.{md,mdx,mdc,rst,txt,adoc}";
pub(super) const TESTS: &str = "@tests";

/// The part of the project that an instruction file speaks for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reach {
    /// The file's folder, from the root and with forward slashes. Empty for the whole project.
    pub folder: String,
    /// The globs of its front matter, from that folder.
    pub globs: Vec<String>,
    /// The folders that the root has and that folder lacks. A path in one is meant from the root.
    pub root_folders: Vec<String>,
}

impl Reach {
    /// As a clause of a rule takes them, unless it is the whole project.
    pub fn globs(&self) -> Option<String> {
        let part = Place::default().rooted(self);
        (!part.included.is_empty()).then(|| part.globs())
    }
}

/// With nothing included, it is all code.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Place {
    pub included: Vec<String>,
    pub excluded: Vec<String>,
}

impl Place {
    pub fn of(included: Vec<String>) -> Self {
        Self { included, excluded: Vec::new() }
    }

    pub fn spares_tests(&self) -> bool {
        self.excluded.iter().any(|glob| glob == TESTS)
    }

    /// Narrows a place by one that was named further out.
    pub fn within(mut self, outer: &Self) -> Self {
        if self.included.is_empty() {
            self.included.clone_from(&outer.included);
        } else if outer.included.iter().all(|glob| glob.ends_with('/'))
            && self.included.iter().all(|glob| is_kind(glob))
        {
            self.included = inside(&outer.included, &self.included);
        } else if !outer.included.is_empty()
            && outer.included.iter().all(|glob| is_kind(glob))
            && self.included.iter().all(|glob| glob.ends_with('/'))
        {
            self.included = inside(&self.included, &outer.included);
        }
        self.excluded.extend(outer.excluded.iter().cloned());
        self
    }

    /// Keeps kinds of file to the folders in the front matter: "Python" in a file for `api/**`.
    pub fn within_reach(self, reach: &Reach) -> Self {
        let folder = |glob: &String| {
            let (folder, _) = glob.split(['*', '{']).next()?.rsplit_once('/')?;
            Some(format!("{folder}/")).filter(|folder| !listed("/ ./ .git/", folder))
        };
        let are_kinds = !self.included.is_empty() && self.included.iter().all(|glob| is_kind(glob));
        match reach.globs.iter().map(folder).collect::<Option<Vec<_>>>() {
            Some(mut folders) if are_kinds => {
                folders.dedup();
                self.within(&Self::of(folders))
            }
            _ => self,
        }
    }

    /// The place as seen from the root, for a file that speaks only for part of the project.
    pub fn rooted(&self, reach: &Reach) -> Self {
        // Nobody writes to `.git`: a file for that is one on how to use git.
        let is_everything = |glob: &String| listed("* ** **/* **/*.* .git/**", glob);
        let is_narrowed = self.included.is_empty() && !reach.globs.iter().any(is_everything);
        let included = if is_narrowed { &reach.globs } else { &self.included };
        let is_from_root = |glob: &str| {
            glob.split_once('/')
                .is_some_and(|(first, _)| reach.root_folders.iter().any(|name| name == first))
        };
        let folder = format!("{}/", reach.folder);
        let from_root = |glob: &String| match glob.trim_end_matches('/').contains('/') {
            _ if reach.folder.is_empty()
                || glob.starts_with(['@', '~'])
                || glob.starts_with(&folder)
                || is_from_root(glob) =>
            {
                glob.clone()
            }
            true => format!("{folder}{}", glob.trim_start_matches('/')),
            false => format!("{folder}**/{glob}"),
        };
        let mut rooted = Self {
            included: included.iter().map(from_root).collect(),
            excluded: self.excluded.iter().map(from_root).collect(),
        };
        if !reach.folder.is_empty() {
            for set in rooted.included.iter_mut().filter(|glob| glob.starts_with('@')) {
                // A set cannot be cut down to a folder, so its usual names stand in for it.
                *set = format!("{folder}**/*{{test,spec}}*");
            }
            if rooted.included.is_empty() {
                rooted.included.push(format!("/{folder}"));
            }
        }
        rooted
    }

    /// Leaves out prose, unless the place names kinds of file itself.
    pub fn code_only(mut self) -> Self {
        let is_open = |glob: &String| {
            glob.ends_with(['/', '*']) && !glob.starts_with("README") && !glob.starts_with("doc")
        };
        if self.included.iter().all(is_open) {
            self.excluded.push(PROSE.to_owned());
        }
        self
    }

    /// As a clause of a rule takes it.
    pub fn globs(&self) -> String {
        let included =
            if self.included.is_empty() { vec!["*".to_owned()] } else { self.included.clone() };
        let globs: Vec<String> = included
            .into_iter()
            .chain(self.excluded.iter().map(|glob| format!("!{glob}")))
            .collect();
        globs
            .iter()
            .map(|glob| if glob.contains(' ') { format!("'{glob}'") } else { glob.clone() })
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// `` `src/`, except tests ``
    pub fn describe(&self) -> String {
        let name = |globs: &[String]| {
            let mut shown: Vec<&str> = globs
                .iter()
                .filter(|glob| !glob.ends_with(PROSE))
                .map(|glob| glob.trim_start_matches('/'))
                .collect();
            shown.dedup();
            terms::listing(&shown).replace("`*`", "any file").replace("`@tests`", "tests")
        };
        let included =
            if self.included.is_empty() { "code".to_owned() } else { name(&self.included) };
        match name(&self.excluded) {
            excluded if excluded.is_empty() => included,
            excluded => format!("{included} outside {excluded}"),
        }
    }
}

pub(super) fn is_kind(glob: &str) -> bool {
    glob.starts_with("*.")
}

pub(super) fn inside(folders: &[String], names: &[String]) -> Vec<String> {
    if folders.is_empty() {
        return names.to_vec();
    }
    let join = |folder: &String, name: &String| {
        format!("{}/**/{name}", folder.trim_end_matches(['/', '*']))
    };
    folders.iter().flat_map(|folder| names.iter().map(move |name| join(folder, name))).collect()
}
