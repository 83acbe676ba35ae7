//! The paths of a project, indexed so that a glob costs about as much as what it matches.

use std::collections::HashMap;
use std::path::Path;

use wont_core::config::Config;
use wont_core::place::Place;
use wont_core::rule::PathSet;

pub struct Listing {
    places: Vec<Place>,
    /// For each name of a file or a folder, the places that have it.
    by_name: HashMap<String, Vec<usize>>,
}

impl Listing {
    pub fn new(root: &Path, paths: Vec<String>) -> Self {
        let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
        for (number, path) in paths.iter().enumerate() {
            for name in path.split('/') {
                match by_name.get_mut(name) {
                    Some(numbers) => numbers.push(number),
                    None => drop(by_name.insert(name.to_owned(), vec![number])),
                }
            }
        }
        let place = |path| Place { root: root.to_owned(), path, in_project: true, from_home: None };
        Self { places: paths.into_iter().map(place).collect(), by_name }
    }

    /// In order.
    pub fn matching(&self, globs: &PathSet, config: &Config) -> Vec<String> {
        let every = || (0..self.places.len()).collect();
        let mut candidates = self.candidates(globs).unwrap_or_else(every);
        candidates.sort_unstable();
        candidates.dedup();
        let places = candidates.into_iter().map(|number| &self.places[number]);
        places.filter(|place| globs.holds(place, config)).map(|place| place.path.clone()).collect()
    }

    /// The files that have the rarest plain name of some glob. `None` if a glob has no such name.
    fn candidates(&self, paths: &PathSet) -> Option<Vec<usize>> {
        let having = |name: &str| self.by_name.get(name).map_or(&[][..], Vec::as_slice);
        let mut candidates = Vec::new();
        for glob in paths.relative_globs().filter(|globs| !globs.is_empty())? {
            candidates.extend(glob.plain_names().map(having).min_by_key(|files| files.len())?);
        }
        Some(candidates)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_index_loses_no_match() {
        let paths = ["app/[id]/a.ts", "db/db/b.sql", "lib/src/a.ts", "src/a.ts", "src/db/pool.ts"];
        let listing = Listing::new(Path::new("/shop"), paths.map(str::to_owned).into());
        let config = Config::default();
        let clauses =
            "a.ts|src/|src/db/*.ts|db|./src|*.sql a.ts|!src|app/[id]|{lib,db}/**|@source|no/a.ts";
        for clause in clauses.split('|') {
            let globs = PathSet::parse(clause).unwrap();
            let held = listing.places.iter().filter(|place| globs.holds(place, &config));
            let held: Vec<&str> = held.map(|place| place.path.as_str()).collect();
            assert_eq!(listing.matching(&globs, &config), held, "{clause}");
        }
    }
}
