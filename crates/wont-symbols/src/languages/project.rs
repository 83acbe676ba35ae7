//! The project around a file, as far as it decides the name by which the file is imported.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

pub struct Project<'a> {
    read: &'a dyn Fn(&str) -> Option<String>,
    texts: RefCell<HashMap<String, Option<Rc<str>>>>,
}

impl<'a> Project<'a> {
    /// `read` gives a file's text, or `None` if it is not there.
    pub fn new(read: &'a dyn Fn(&str) -> Option<String>) -> Self {
        Self { read, texts: RefCell::default() }
    }

    pub(crate) fn file_in(&self, folder: &str, name: &str) -> Option<Rc<str>> {
        let path = if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") };
        let mut texts = self.texts.borrow_mut();
        texts.entry(path).or_insert_with_key(|path| (self.read)(path).map(Rc::from)).clone()
    }

    /// The nearest folder above a file whose manifest gives a name, and that name: the word after `key`.
    pub(crate) fn package<'p>(
        &self,
        path: &'p str,
        manifest: &str,
        key: &str,
    ) -> Option<(&'p str, String)> {
        let mut above = std::iter::successors(Some(folder_of(path)), |folder| {
            (!folder.is_empty()).then(|| folder_of(folder))
        });
        above.find_map(|folder| {
            let text = self.file_in(folder, manifest)?;
            let words = text.split(|c: char| c.is_whitespace() || "\"'=:,{".contains(c));
            let mut words = words.filter(|word| !word.is_empty()).skip_while(|word| *word != key);
            Some((folder, words.nth(1)?.to_owned()))
        })
    }
}

pub(crate) fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// A file's path in parts, without its extension, and without a name that only stands for its folder.
pub(crate) fn module_path(path: &str) -> Vec<&str> {
    let mut parts: Vec<&str> = path.split('/').filter(|part| !part.is_empty()).collect();
    if let Some(name) = parts.pop() {
        let has_extension = crate::languages::Language::of(name).is_some();
        let stem = name.rsplit_once('.').filter(|_| has_extension).map_or(name, |(stem, _)| stem);
        let stem = stem.strip_suffix(".d").unwrap_or(stem);
        let is_folder = matches!(name, "mod.rs" | "lib.rs" | "main.rs");
        parts.extend((!is_folder && !matches!(stem, "index" | "__init__")).then_some(stem));
    }
    parts
}

/// Where a relative import leads from a file.
pub(crate) fn follow(from: &str, relative: &[String]) -> String {
    let mut parts: Vec<&str> = folder_of(from).split('/').filter(|it| !it.is_empty()).collect();
    for part in relative {
        match part.as_str() {
            "." | "" => {}
            ".." => drop(parts.pop()),
            name => parts.push(name),
        }
    }
    parts.join("/")
}
