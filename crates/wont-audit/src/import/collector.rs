//! One tool's folder as it is read: its files, and the notes made of them.

use std::path::{Path, PathBuf};

use jiff::civil::Date;
use wont_core::note::{Kind, NoteText, SIZE_LIMIT, Status};
use wont_core::text::with_plain_line_ends;
use wont_shell::{FileKind, Host};

use crate::import::markdown::{self, Section};
use crate::import::trigger::Translation;
use crate::import::{Found, Item, Places, Skipped};

pub(crate) struct Collector<'a> {
    pub host: &'a dyn Host,
    pub places: &'a Places,
    pub found: Found,
    /// Whether the user named this folder, and so means it for the project that they are in.
    pub was_named: bool,
    /// Where the notes made from here on belong; `None` for global.
    pub project: Option<PathBuf>,
    pub topic: String,
    /// The file that was read last.
    file: PathBuf,
}

impl<'a> Collector<'a> {
    pub fn new(host: &'a dyn Host, places: &'a Places, folder: &Path) -> Self {
        let found = Found { folder: folder.to_owned(), ..Found::default() };
        Self {
            host,
            places,
            found,
            was_named: false,
            project: Some(places.project.clone()),
            topic: String::new(),
            file: PathBuf::new(),
        }
    }

    pub fn named(self) -> Self {
        Self { was_named: true, ..self }
    }

    /// Paths here are from the tool's folder.
    pub fn has(&self, path: impl AsRef<Path>) -> bool {
        self.host.kind(&self.found.folder.join(path)).is_some_and(|kind| kind != FileKind::Missing)
    }

    /// A file's text, with plain line ends. Notes made after this are said to come from it.
    pub fn read(&mut self, path: impl AsRef<Path>) -> Option<String> {
        self.file = wont_shell::normalize(self.found.folder.join(&path));
        // A link in a cloned repository could lead to any file of the user's.
        let stays_inside =
            self.host.resolve(&self.file).starts_with(self.host.resolve(&self.found.folder));
        let is_risky = self.file.starts_with(&self.places.project) && !stays_inside;
        match self.host.read(&self.file).filter(|_| !is_risky) {
            Some(text)
                if text.len() <= SIZE_LIMIT
                    || self.file.extension().is_some_and(|end| end != "md") =>
            {
                if text.contains(['\u{fffd}', '\0']) {
                    self.skip("characters that are not UTF-8");
                }
                return Some(with_plain_line_ends(&text.replace('\0', "")));
            }
            Some(_) => self.skip("larger than the 1 MiB that a note may be"),
            None if !self.has(path) => {}
            None if is_risky => self.skip("a link that leads elsewhere"),
            None => self.skip("too large, or not readable"),
        }
        None
    }

    pub fn json(&mut self, path: &str) -> serde_json::Value {
        let Some(text) = self.read(path) else { return serde_json::Value::Null };
        serde_json::from_str(&text).unwrap_or_else(|error| {
            self.skip(format!("not valid JSON (line {})", error.line()));
            serde_json::Value::Null
        })
    }

    /// The sections of a Markdown file that have text.
    pub fn sections(&mut self, path: impl AsRef<Path>) -> Vec<Section> {
        self.read(path).map(|text| markdown::sections(&text)).unwrap_or_default()
    }

    /// The sections of a file in which each is an entry, without the file's introduction.
    pub fn entries(&mut self, path: impl AsRef<Path>) -> Vec<Section> {
        let text = self.read(path).unwrap_or_default();
        let mut sections = markdown::sections(&text);
        if sections.first().is_some_and(|first| markdown::is_introduction(first, &text)) {
            sections.remove(0);
            self.skip("the lines before the first entry");
        }
        sections
    }

    /// Whether the project that the notes belong to has this file or folder.
    pub fn project_has(&self, path: &str) -> bool {
        let kind = self.project.as_ref().and_then(|root| self.host.kind(&root.join(path)));
        kind.is_some_and(|kind| kind != FileKind::Missing)
    }

    /// What a folder holds, in order, without hidden and temporary files.
    pub fn list(&self, folder: impl AsRef<Path>) -> Vec<PathBuf> {
        let is_temporary = |name: &String| {
            name.starts_with('.')
                || name.contains(".tmp")
                || name.ends_with(".lock")
                || name.ends_with(".bak")
        };
        let names = self.host.list(&self.found.folder.join(&folder)).unwrap_or_default();
        names
            .iter()
            .filter(|name| !is_temporary(name))
            .map(|name| folder.as_ref().join(name))
            .collect()
    }

    /// The files in a folder and those below it that have one of these extensions.
    pub fn files(&self, folder: impl AsRef<Path>, extensions: &[&str]) -> Vec<PathBuf> {
        let is_wanted = |path: &Path| {
            path.extension()
                .is_some_and(|end| extensions.iter().any(|wanted| end.eq_ignore_ascii_case(wanted)))
        };
        let expand = |path: PathBuf| match self.host.kind(&self.found.folder.join(&path)) {
            Some(FileKind::Folder) => self.files(path, extensions),
            _ => Vec::from_iter(is_wanted(&path).then_some(path)),
        };
        self.list(folder).into_iter().flat_map(expand).collect()
    }

    /// Adds a note, unless its text is empty or says that there is nothing.
    pub fn note(&mut self, kind: Kind, title: &str, body: &str) -> Added<'_> {
        if markdown::says_nothing(body) {
            return Added(None);
        }
        let mut text = NoteText::from_body(body.trim());
        text.set("kind", kind);
        let (title, topic, project, file) =
            (title.to_owned(), self.topic.clone(), self.project.clone(), self.file.clone());
        self.found.items.push(Item { text, title, topic, project, file, loss: None });
        Added(self.found.items.last_mut())
    }

    /// A whole file as one note, named after it.
    pub fn whole(&mut self, kind: Kind, path: impl AsRef<Path>) -> Added<'_> {
        let text = markdown::without_placeholders(&self.read(&path).unwrap_or_default());
        let body = NoteText::new(&text).map_or(text.clone(), |note| note.body().to_owned());
        if markdown::sections(&body).is_empty() {
            return Added(None);
        }
        let day = day_in_name(path.as_ref()).filter(|_| kind == Kind::Diary);
        self.note(kind, &stem(path.as_ref()), &body).with_list("date", day.as_slice())
    }

    /// Each bullet of a section as a note, and any other text in it as one more.
    pub fn each_point(&mut self, kind: Kind, section: &Section) {
        for point in markdown::points(&section.body) {
            self.note(kind, "", &point);
        }
    }

    /// Skips the file that was read last, or a part of it.
    pub fn skip(&mut self, why: impl Into<String>) {
        self.found.skipped.push(Skipped { file: self.file.clone(), why: why.into() });
    }

    /// Skips those of these files and folders that are there.
    pub fn pass_over<P: AsRef<Path>>(&mut self, paths: impl IntoIterator<Item = P>, why: &str) {
        for path in paths {
            if self.has(&path) {
                self.found
                    .skipped
                    .push(Skipped { file: self.found.folder.join(path), why: why.to_owned() });
            }
        }
    }

    /// Files what follows under the project at `root`. False if that is gone.
    pub fn file_under(&mut self, root: &str) -> bool {
        let is_there = self.host.kind(&self.host.resolve(root.as_ref())) == Some(FileKind::Folder)
            && Path::new(root).is_absolute();
        self.project = Some(if is_there { root.into() } else { self.places.project.clone() });
        is_there
    }
}

/// The note that was just added, to set its keys. Where there was nothing to add, that does nothing.
pub(crate) struct Added<'a>(Option<&'a mut Item>);

impl Added<'_> {
    pub fn with(self, key: &str, value: impl serde::Serialize) -> Self {
        self.change(|item| item.text.set(key, value))
    }

    pub fn with_list(self, key: &str, values: &[String]) -> Self {
        self.change(|item| item.text.set_list(key, values))
    }

    pub fn with_status(self, status: Status) -> Self {
        if status == Status::Active { self } else { self.with("status", status) }
    }

    pub fn titled(self, title: String) -> Self {
        self.change(|item| item.title = title)
    }

    /// A trigger that could not be translated is kept as text, where it does nothing.
    pub fn with_trigger(self, trigger: Translation, original: &str) -> Self {
        match trigger {
            Ok(spec) => self.change(|item| item.text.set_rule(&spec)),
            Err(why) => self.change(|item| item.loss = Some(why)).with("former-trigger", original),
        }
    }

    fn change(mut self, change: impl FnOnce(&mut Item)) -> Self {
        if let Some(item) = &mut self.0 {
            change(item);
        }
        self
    }
}

pub(crate) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().trim_start_matches('_').to_owned()
}

/// The day of `diary-2026-11-03.md` or `session_20261103.md`.
pub(crate) fn day_in_name(path: &Path) -> Option<String> {
    let digits: String = stem(path).chars().filter(char::is_ascii_digit).take(8).collect();
    digits.parse::<Date>().ok().map(|day| day.to_string())
}

pub(crate) fn status_of(file: &Path) -> Status {
    if is_archived(file) { Status::Archived } else { Status::Active }
}

pub(crate) fn is_archived(path: &Path) -> bool {
    path.iter().any(|name| name == "archive" || name == "_archive")
}
