//! `wont export`: the shared notes, in a marked block of an instruction file, for teammates without
//! Wont.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use wont_core::note::{Card, Kind, Note, Scope};
use wont_core::secrets::redact;
use wont_core::text::{count, one_line, printable};
use wont_store::files;
use wont_store::notes::Catalog;

use crate::app::App;

const BEGIN: &str = "<!-- wont:begin -->";
const END: &str = "<!-- wont:end -->";
const HEADING: &str =
    "## Project notes\n\n`wont export` copies these from `.wont/notes/`. Change them there.\n";

pub struct Plan {
    notes: usize,
    /// The files that are out of date, each with its new text.
    changes: Vec<(PathBuf, String)>,
}

impl Plan {
    pub fn new(app: &App, catalog: &Catalog, file: Option<&Path>) -> Result<Self> {
        let _step = app.step("Reading the shared notes");
        let shared = app.notes.folder(Scope::Shared);
        if let Some(broken) = catalog.broken.iter().find(|it| it.path.starts_with(shared)) {
            bail!(
                "{} is broken, and would be left out of the export; fix it first",
                broken.path.display()
            );
        }
        let is_lasting = |card: &&Card| {
            card.scope == Scope::Shared
                && card.is_active()
                && !matches!(card.kind, Kind::Task | Kind::Diary)
        };
        let lines = catalog.cards.iter().filter(is_lasting).map(|card| line(app, card));
        let lines = lines.collect::<Result<Vec<_>>>()?;
        let block =
            (!lines.is_empty()).then(|| format!("{BEGIN}\n{HEADING}\n{}{END}\n", lines.concat()));
        let targets = match file {
            Some(file) => vec![app.cwd.join(file)],
            None => usual_files(app)?,
        };
        let mut changes = Vec::new();
        for path in targets {
            let old = read(&path)?;
            let new =
                with_block(&old, block.as_deref()).with_context(|| path.display().to_string())?;
            changes.extend((new != old).then_some((path, new)));
        }
        Ok(Self { notes: lines.len(), changes })
    }

    pub fn check(self) -> Result<String> {
        ensure!(
            self.changes.is_empty(),
            "the notes in {} are out of date; run `wont export`",
            self.names()
        );
        self.write()
    }

    pub fn write(self) -> Result<String> {
        for (path, text) in &self.changes {
            let is_new = !path.exists();
            files::write_atomic(path, text.as_bytes())?;
            if is_new {
                files::open_like(path, path.parent().unwrap_or(path))?;
            }
        }
        Ok(match (self.notes, self.changes.len()) {
            (0, 0) => {
                "There is no shared note to export; `wont remember --shared` saves one.".into()
            }
            (0, _) => {
                format!("No shared note is left, so the block is gone from {}.", self.names())
            }
            (notes, 0) => format!("The block is up to date, with {}.", count(notes, "note")),
            (notes, _) => format!("Wrote {} to {}.", count(notes, "note"), self.names()),
        })
    }

    fn names(&self) -> String {
        let names = self.changes.iter().filter_map(|(path, _)| path.file_name()?.to_str());
        names.collect::<Vec<_>>().join(" and ")
    }
}

/// An instruction file with blank lines for the block, so that the others keep their numbers.
pub fn without_block(text: &str) -> String {
    let mut text = text.to_owned();
    if let Ok(Some(block)) = find_block(&text) {
        let blank = "\n".repeat(text[block.clone()].matches('\n').count());
        text.replace_range(block, &blank);
    }
    text
}

fn line(app: &App, card: &Card) -> Result<String> {
    let note = Note::parse(&app.notes.text_of(card)?)?;
    let mut line = card.summary.clone();
    if let Some(occasion) = note.spec.occasion_in_words() {
        line += &format!(" ({occasion})");
    }
    if let Some(end) = note.until {
        line += &format!(" It holds until {}.", end.date());
    }
    if one_line(&note.body) != note.summary {
        let path = card.path.strip_prefix(&app.project.root)?.to_string_lossy().replace('\\', "/");
        line += &format!(" More in `{path}`.");
    }
    // An open comment would hide the rest of the file.
    Ok(format!("- {}\n", printable(&one_line(&redact(&line))).replace("<!--", "&lt;!--")))
}

fn usual_files(app: &App) -> Result<Vec<PathBuf>> {
    let all = wont_agents::instructions::SHARED_FILES.map(|name| app.project.root.join(name));
    let has_block = |path: &&PathBuf| files::read_text(path).is_ok_and(|text| text.contains(BEGIN));
    let mut chosen: Vec<_> = all.iter().filter(has_block).collect();
    if chosen.is_empty() {
        chosen.push(all.iter().find(|path| path.exists()).unwrap_or(&all[0]));
    }
    let mut chosen: Vec<_> = chosen.into_iter().map(|path| files::resolve(path)).collect();
    chosen.dedup();
    if let Some(path) = chosen.iter().find(|path| !path.starts_with(&app.project.root)) {
        bail!("a link leads out of the project, to {}; name the file to write", path.display());
    }
    Ok(chosen)
}

/// Byte for byte, since all but the block is written back.
fn read(path: &Path) -> Result<String> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(String::new()),
        text => Ok(text.map_err(files::at("read", path))?),
    }
}

fn with_block(text: &str, block: Option<&str>) -> Result<String> {
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let block = block.unwrap_or_default().replace('\n', newline);
    let mut text = text.to_owned();
    match find_block(&text)? {
        Some(old) => text.replace_range(old, &block),
        None if text.is_empty() || block.is_empty() => text += &block,
        None => text += &(newline.repeat(if text.ends_with('\n') { 1 } else { 2 }) + &block),
    }
    Ok(text)
}

fn find_block(text: &str) -> Result<Option<Range<usize>>> {
    let mut offset = text.len() - text.trim_start_matches('\u{feff}').len();
    let mut markers = Vec::new();
    for line in text[offset..].split_inclusive('\n') {
        if [BEGIN, END].contains(&line.trim()) {
            markers.push((line.trim(), offset..offset + line.len()));
        }
        offset += line.len();
    }
    match &markers[..] {
        [] => Ok(None),
        [(BEGIN, first), (END, last)] => Ok(Some(first.start..last.end)),
        _ => bail!("it must have one `{BEGIN}` and then one `{END}`; fix them, or take both out"),
    }
}
