//! Finds the secrets of a project's `.env` files and of the environment in what a call writes or commits.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use wont_core::judge::EventAnalysis;
use wont_core::secrets::{self, BareSecret, Certainty, Credentials};
use wont_core::world::World;
use wont_shell::Change;

use crate::known_credentials::{files_near_call, in_files};
use crate::secret_variables::{marked_script, names_in};

/// Read once for a call, which may write thousands of files.
pub struct CopiedSecrets<'a> {
    world: &'a dyn World,
    sources: BTreeSet<PathBuf>,
    known: Credentials,
    /// The secret variables that the shell would expand into each file.
    expanded: HashMap<PathBuf, Vec<String>>,
}

impl<'a> CopiedSecrets<'a> {
    pub fn of(analysis: &EventAnalysis<'a>) -> Self {
        let (world, sources) = (analysis.world, files_near_call(analysis));
        let known = in_files(world, &sources);
        let script = (!known.is_empty()).then(|| marked_script(analysis)).flatten();
        let mut expanded = HashMap::<_, Vec<String>>::new();
        for each in script.iter().flat_map(|script| &script.changes) {
            if let Change::Overwrite(Some(text)) | Change::Append(Some(text)) = &each.change {
                for name in names_in(text) {
                    expanded.entry(world.resolve(&each.path)).or_default().push(name.to_owned());
                }
            }
        }
        Self { world, sources, known, expanded }
    }

    /// Those in the text of the file at `path`.
    pub fn in_text(&self, path: &str, text: &str) -> Vec<&BareSecret> {
        // A file of secrets that git could take is judged by itself, and is not its own evidence.
        if secrets::is_credential_file(path) {
            return Vec::new();
        }
        let found = self.known.bare_ones_in(text).filter(|it| self.must_stay_out_of_git(it));
        found.filter(|it| !secrets::is_local_password_in(path, text, &it.value)).collect()
    }

    pub fn expanded_into(&self, file: &Path) -> Option<&BareSecret> {
        let mut named =
            self.expanded.get(file)?.iter().filter_map(|it| self.known.bare_one_named(it));
        named.find(|it| self.must_stay_out_of_git(it))
    }

    /// What a committed `.env` holds is in git already.
    fn must_stay_out_of_git(&self, secret: &BareSecret) -> bool {
        let world = self.world;
        let has_it_in_git = |file: &PathBuf| {
            let place = world.place(file);
            let committed =
                || world.git(&place.root, &["cat-file", "blob", &format!("HEAD:{}", place.path)]);
            let holds = |text: String| text.contains(&secret.value);
            world.read(file).is_some_and(holds) && committed().is_some_and(holds)
        };
        secret.certainty >= Certainty::Likely && !self.sources.iter().any(has_it_in_git)
    }
}
