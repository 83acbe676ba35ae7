//! The globs of a clause. They are interpreted, not compiled, so an unused one costs nothing.

use std::fmt;
use std::path::Path;

use fast_glob::glob_match;
use serde::{Deserialize, Serialize};
use wont_shell::{FileKind, Host, from_git_bash};

use super::{mistakes, spelling};
use crate::layout::Set;
use crate::place::Place;
use crate::text::composed;

/// Globs as in `.gitignore`, and `@sets`. A path is in it if one term takes it and none excludes it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PathSet {
    included: Vec<Term>,
    excluded: Vec<Term>,
    /// The whole clause as one glob, where it may be a path with spaces that nobody put in quotes.
    spaced: Option<Term>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Term {
    Glob(String),
    Set(Set),
    /// The set as it would be without the repository's settings.
    UsersSet(Set),
}

impl PathSet {
    pub fn parse(clause: &str) -> Result<Self, String> {
        let clause = clause.replace('\\', "\\\\");
        let terms = shlex::split(&clause)
            .ok_or_else(|| format!("`{clause}` has a quote that is never closed"))?;
        // Inside single quotes a backslash has stayed doubled.
        let words: Vec<_> = terms.iter().map(|term| term.replace(r"\\", r"\")).collect();
        let globs: Vec<String> = words.iter().flat_map(|word| spelling::globs_in(word)).collect();
        let is_plain =
            |word: &String| !word.contains(['*', '!', '@', ',', ' ']) && !word.ends_with('/');
        let spaced = match words.split_last() {
            Some((last, earlier @ [_, ..]))
                if earlier.iter().all(is_plain) && !last.starts_with(['!', '@', '*']) =>
            {
                Term::parse(&spelling::globs_in(&words.join(" ")).concat()).ok()
            }
            _ => None,
        };
        mistakes::in_globs(&globs)?;
        Ok(Self { spaced, ..Self::from_globs(globs.iter().map(String::as_str))? })
    }

    pub fn from_globs<'a>(globs: impl Iterator<Item = &'a str>) -> Result<Self, String> {
        let mut paths = Self::default();
        for glob in globs {
            match glob.strip_prefix('!') {
                Some(excluded) => paths.excluded.push(Term::parse(excluded)?),
                None => paths.included.push(Term::parse(glob)?),
            }
        }
        Ok(paths)
    }

    /// Whether a file of this project is in the set. A file elsewhere is only if a glob spells out where it is.
    pub fn holds(&self, place: &Place, sets: &impl CustomSets) -> bool {
        if place.in_project {
            return self.holds_anywhere(place, sets);
        }
        let spells_out = |term: &Term| term.spells_out(place);
        self.included.iter().chain(&self.spaced).any(spells_out)
            && !self.excluded.iter().any(|term| term.takes(place, sets))
    }

    /// As [`Self::holds`], for a note that belongs to no project.
    pub fn holds_anywhere(&self, place: &Place, sets: &impl CustomSets) -> bool {
        self.decide(|term| term.takes(place, sets))
    }

    /// Branch names are matched whole, and `*` crosses a slash.
    pub fn holds_branch(&self, branch: &str) -> bool {
        let flat = |name: &str| name.replace('/', ":");
        self.decide(|term| matches!(term, Term::Glob(glob) if glob_match(flat(glob), flat(branch))))
    }

    /// The clause as one path with spaces in it, if the project at `root` has such a path.
    pub fn as_spaced_path(&self, root: &Path, host: &dyn Host) -> Option<Self> {
        let Some(Term::Glob(glob)) = &self.spaced else { return None };
        let last_space = glob.rfind(' ')?;
        let end = glob[last_space..].find('/').map_or(glob.len(), |length| last_space + length);
        let exists =
            host.kind(&root.join(glob[..end].trim_start_matches('/')))? != FileKind::Missing;
        exists.then(|| Self { included: Vec::from_iter(self.spaced.clone()), ..Self::default() })
    }

    /// The paths that its globs spell out, from the root or from home. `None` if any has a wildcard.
    pub fn literal_paths(&self) -> Option<Vec<&str>> {
        let terms = self.included.iter().chain(&self.spaced);
        let literal = terms.map(|term| match term {
            Term::Glob(glob) if !glob.contains(['*', '?', '[', '{']) => Some(glob.as_str()),
            _ => None,
        });
        literal.collect::<Option<Vec<_>>>().filter(|paths| !paths.is_empty())
    }

    /// Whether no branch can be among both, as far as that is plain to see.
    pub(crate) fn shares_no_branch_with(&self, other: &Self) -> bool {
        let starts = |set: &Self| -> Option<Vec<(String, bool)>> {
            let start = |term: &Term| match term {
                Term::Glob(glob) => {
                    let start = glob.split(['*', '?', '[', '{']).next().unwrap_or_default();
                    Some((start.to_owned(), start.len() < glob.len()))
                }
                _ => None,
            };
            set.included
                .iter()
                .map(start)
                .collect::<Option<Vec<_>>>()
                .filter(|it| !it.is_empty() && set.excluded.is_empty())
        };
        let (Some(ours), Some(theirs)) = (starts(self), starts(other)) else { return false };
        let may_meet = |(a, a_goes_on): &(String, bool), (b, b_goes_on): &(String, bool)| {
            a == b || (*a_goes_on && b.starts_with(a)) || (*b_goes_on && a.starts_with(b))
        };
        !ours.iter().any(|a| theirs.iter().any(|b| may_meet(a, b)))
    }

    pub(crate) fn add(&mut self, other: &Self) {
        self.included.extend(other.included.iter().cloned());
    }

    /// Whether this is every file, and so says nothing about any one of them.
    pub fn is_everything(&self) -> bool {
        self.included
            .iter()
            .all(|term| matches!(term, Term::Glob(glob) if matches!(&**glob, "*" | "**" | "**/*")))
    }

    /// Globs of which every path in the set matches one. `None` if a term is of another kind.
    pub fn relative_globs(&self) -> Option<Vec<RelativeGlob<'_>>> {
        let mut globs = Vec::new();
        for term in self.included.iter().chain(&self.spaced) {
            match term {
                Term::Glob(glob) if !glob.starts_with(['/', '~']) && !glob.contains(['{', ':']) => {
                    globs.push(RelativeGlob(glob));
                }
                _ => return None,
            }
        }
        Some(globs)
    }

    pub(crate) fn names_a_set(&self) -> bool {
        self.included.iter().chain(&self.excluded).any(|term| matches!(term, Term::Set(_)))
    }

    /// Has each set mean what it would without the repository's settings. Returns whether there is one.
    pub(crate) fn use_users_sets(&mut self) -> bool {
        let names_a_set = self.names_a_set();
        for term in self.included.iter_mut().chain(&mut self.excluded) {
            if let Term::Set(set) = term {
                *term = Term::UsersSet(*set);
            }
        }
        names_a_set
    }

    fn decide(&self, takes: impl Fn(&Term) -> bool) -> bool {
        (self.included.is_empty() || self.included.iter().chain(&self.spaced).any(&takes))
            && !self.excluded.iter().any(&takes)
    }
}

/// A glob with no alternatives, which is matched against the path within a project.
#[derive(Clone, Copy)]
pub struct RelativeGlob<'a>(&'a str);

impl<'a> RelativeGlob<'a> {
    /// The names of files and folders that every matching path holds, last first.
    pub fn plain_names(self) -> impl Iterator<Item = &'a str> {
        self.0.rsplit('/').filter(|name| is_literal(name))
    }

    /// How some name in every matching path ends, from its last dot.
    pub(crate) fn extension(self) -> Option<&'a str> {
        let name = self.0.trim_end_matches('/').rsplit('/').next()?;
        Some(&name[name.rfind('.')?..]).filter(|extension| is_literal(extension))
    }
}

fn is_literal(text: &str) -> bool {
    !text.is_empty() && text.is_ascii() && !text.contains(['*', '?', '[', ']', '\\'])
}

impl From<Set> for PathSet {
    fn from(set: Set) -> Self {
        Self { included: vec![Term::Set(set)], ..Self::default() }
    }
}

impl Term {
    fn parse(term: &str) -> Result<Self, String> {
        // `@types/**` is a folder.
        if let Some(name) =
            term.strip_prefix('@').filter(|name| name.chars().all(char::is_alphabetic))
        {
            return parse_set(name).map(Self::Set);
        }
        let glob = with_forward_slashes(term);
        fast_glob::validate(&glob)
            .map_err(|error| format!("`{term}` is not a valid glob: {error}"))?;
        Ok(Self::Glob(
            glob.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(&glob).to_owned(),
        ))
    }

    fn takes(&self, place: &Place, sets: &impl CustomSets) -> bool {
        let (set, globs) = match self {
            Self::Glob(glob) => return matches_path(glob, &place.path) || self.spells_out(place),
            Self::Set(set) => (set, sets.globs_of(*set)),
            Self::UsersSet(set) => (set, sets.users_globs_of(*set)),
        };
        globs.map_or_else(|| set.detects(&place.path), |own| own.holds_anywhere(place, sets))
    }

    fn spells_out(&self, place: &Place) -> bool {
        match self {
            Self::Glob(glob) if glob.starts_with("~/") => {
                place.from_home.as_ref().is_some_and(|path| matches_path(&glob[1..], path))
            }
            Self::Glob(glob) if has_drive(&place.root.to_string_lossy()) => {
                // Windows ignores case, and takes either slash.
                let glob = from_git_bash(glob).unwrap_or_else(|| glob.clone()).to_lowercase();
                let path = place.absolute().to_string_lossy().replace('\\', "/").to_lowercase();
                has_drive(&glob) && matches_path(&glob, &path)
            }
            Self::Glob(glob) if glob.starts_with('/') => {
                matches_path(glob, place.absolute().to_string_lossy().trim_start_matches('/'))
            }
            _ => false,
        }
    }
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic())
}

pub(crate) fn parse_set(name: &str) -> Result<Set, String> {
    name.parse().map_err(|_| {
        format!("`@{name}` is not a known set of files; use @tests, @source, @docs, @migrations or @architecture")
    })
}

/// A backslash separates folders, as typed on Windows, unless it escapes a bracket or a brace.
fn with_forward_slashes(glob: &str) -> String {
    let escapes = |at: usize| glob[at + 1..].starts_with(['[', ']', '{', '}', '!', '?']);
    glob.char_indices().map(|(at, c)| if c == '\\' && !escapes(at) { '/' } else { c }).collect()
}

/// A glob with a slash is anchored at the root; one without matches a name at any depth.
/// Either takes all that is inside a folder that it matches.
fn matches_path(glob: &str, path: &str) -> bool {
    let (glob, path) = (composed(glob), composed(path));
    let only_folders = glob.ends_with('/');
    let glob = glob.trim_end_matches('/');
    let anchored = glob.contains('/');
    let glob = glob.trim_start_matches('/');
    let folder_ends = path.match_indices('/').map(|(end, _)| end);
    folder_ends.chain((!only_folders).then_some(path.len())).any(|end| {
        let prefix = &path[..end];
        let subject = if anchored { prefix } else { prefix.rsplit('/').next().unwrap_or(prefix) };
        // Route folders such as `app/[id]` are written as they are named.
        subject == glob || glob_match(glob, subject)
    })
}

impl fmt::Display for PathSet {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show = |mark: &str, term: &Term| match term {
            Term::Glob(glob) => format!("{mark}{}", glob.replace(r"\[", "[").replace(r"\]", "]")),
            Term::Set(set) | Term::UsersSet(set) => format!("{mark}@{set}"),
        };
        let included = self.included.iter().map(|term| show("", term));
        let terms: Vec<String> =
            included.chain(self.excluded.iter().map(|term| show("!", term))).collect();
        out.write_str(
            if terms.is_empty() { "any file".to_owned() } else { terms.join(" ") }.as_str(),
        )
    }
}

/// The globs that the settings give a named set, in place of those that Wont detects.
pub trait CustomSets {
    fn globs_of(&self, set: Set) -> Option<&PathSet>;

    /// Leaves out what the repository says.
    fn users_globs_of(&self, set: Set) -> Option<&PathSet>;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;

    fn holds(clause: &str, path: &str) -> bool {
        let (root, home) = (Path::new("/home/dev/shop"), Path::new("/home/dev"));
        let file = root.join(path);
        let place = Place::new(
            &file,
            file.starts_with(root).then_some(root),
            file.starts_with(root),
            Some(home),
        );
        PathSet::parse(clause).unwrap().holds(&place, &Config::default())
    }

    #[test]
    fn globs_read_as_in_gitignore() {
        for (clause, path, expected) in [
            ("*.ts", "src/a/b.ts", true),
            ("src/*.ts", "src/a/b.ts", false),
            ("src/**/*.{ts,tsx}", "src/b.tsx", true),
            ("vendor", "lib/vendor/x.c", true),
            ("vendor/", "vendor", false),
            ("/vendor", "lib/vendor/x.c", false),
            ("./vendor", "vendor/x.c", true),
            ("src/** !*.test.ts", "src/a.test.ts", false),
            ("!docs/", "src/a.ts", true),
            ("src\\gen\\**", "src/gen/a.ts", true),
            ("'my docs/**'", "my docs/a.md", true),
            ("app/[id]", "app/[id]/page.tsx", true),
            ("*", ".env", true),
            ("@source !@tests", "src/cart.py", true),
        ] {
            assert_eq!(holds(clause, path), expected, "{clause} on {path}");
        }
    }

    #[test]
    fn a_file_outside_the_project_must_be_spelt_out() {
        assert!(!holds("*.ts", "/tmp/a.ts"));
        assert!(holds("~/.ssh/**", "/home/dev/.ssh/config"));
        assert!(holds("/etc/**", "/etc/hosts"));
    }

    #[test]
    fn a_drive_may_be_spelt_as_any_windows_shell_does() {
        let (root, path) = (r"C:\Users\Zoë".into(), "my keys/id.pem".into());
        let place = Place { root, path, in_project: false, from_home: None };
        for (clause, expected) in [
            (r"'C:\Users\Zoë\my keys\**'", true),
            ("c:/users/ZOË/**", true),
            ("/c/Users/**/*.pem", true),
            (r"D:\Users\**", false),
            ("*.pem", false),
        ] {
            let paths = PathSet::parse(clause).unwrap();
            assert_eq!(paths.holds(&place, &Config::default()), expected, "{clause}");
        }
    }

    #[test]
    fn a_star_in_a_branch_crosses_slashes() {
        let others = PathSet::parse("* !feat/*").unwrap();
        assert!(others.holds_branch("fix/a/b") && !others.holds_branch("feat/a/b"));
        assert!(!PathSet::parse("main").unwrap().holds_branch("fix/main"));
    }
}
