//! Brings in what other memory tools hold. Their files are only read.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Serialize;
use wont_audit::import::{Found, Item, Places, Skipped};
use wont_core::note::{Kind, Scope, Status, Words, slug};
use wont_core::redacted::Redacted;
use wont_core::text::{count, some_of};
use wont_store::files;

use crate::app::App;
use crate::live::LiveWorld;
use crate::project_secrets::ProjectSecrets;

#[derive(Debug, Default, Serialize)]
pub struct ImportReport {
    pub dry_run: bool,
    pub sources: Vec<Source>,
}

#[derive(Debug, Serialize)]
pub struct Source {
    pub tool: &'static str,
    pub folder: PathBuf,
    pub notes: Vec<Imported>,
    /// Imported before, or said by a note that is there already.
    pub known: usize,
    pub skipped: Vec<Skipped>,
}

#[derive(Debug, Serialize)]
pub struct Imported {
    pub id: String,
    pub kind: Kind,
    pub status: Status,
    /// `None` for a global note.
    pub project: Option<String>,
    pub text: String,
    /// Why it lost its trigger, if it did.
    pub lost_trigger: Option<&'static str>,
}

/// Reads the named folders or, without any, the tools' usual places.
pub fn import(app: &App, folders: &[PathBuf], dry_run: bool) -> Result<ImportReport> {
    let _step = app.step("Importing");
    let mut report = ImportReport { dry_run, ..ImportReport::default() };
    // Items by the project that they belong to, each with the place of its source in the report.
    let mut homes: BTreeMap<Option<PathBuf>, Vec<(usize, Item)>> = BTreeMap::new();
    for (place, Found { tool, folder, items, skipped }) in
        find(app, folders)?.into_iter().enumerate()
    {
        report.sources.push(Source { tool, folder, notes: Vec::new(), known: 0, skipped });
        items
            .into_iter()
            .for_each(|item| homes.entry(item.project.clone()).or_default().push((place, item)));
    }
    for (project, items) in homes {
        match project {
            Some(folder) => bring_in(&app.in_folder(&folder), Scope::Project, items, &mut report)?,
            None => bring_in(app, Scope::Global, items, &mut report)?,
        }
    }
    Ok(report)
}

/// A line on what could be imported, if anything can.
pub fn offer(app: &App) -> Option<String> {
    let plan = import(app, &[], true).ok()?;
    let mut tools: Vec<&str> = plan
        .sources
        .iter()
        .filter(|source| !source.notes.is_empty())
        .map(|source| source.tool)
        .collect();
    tools.dedup();
    let notes = plan.sources.iter().map(|source| source.notes.len()).sum();
    (notes > 0).then(|| {
        format!("`wont import` can bring in {} from {}.", count(notes, "note"), some_of(&tools, 6))
    })
}

fn find(app: &App, folders: &[PathBuf]) -> Result<Vec<Found>> {
    let machine = LiveWorld::new(app);
    let places = Places {
        project: app.project.root.clone(),
        origin: wont_git::query(&app.project.root, &["config", "--get", "remote.origin.url"])
            .map(|url| url.trim().to_owned()),
        home: app.folders.home.clone(),
        client: app.client.config_folder().to_owned(),
        auto_memory: app.client.memory_folder(&app.project.root, app.project.main_root()),
    };
    if folders.is_empty() {
        return Ok(wont_audit::import::find(&machine, &places));
    }
    let mut all = Vec::new();
    for folder in folders {
        ensure!(folder.exists(), "there is no folder {}", folder.display());
        ensure!(folder.is_dir(), "{} is not a folder; unpack an archive first", folder.display());
        let found =
            wont_audit::import::read(&machine, &places, &files::resolve(&app.cwd.join(folder)));
        ensure!(
            !found.is_empty(),
            "{} holds nothing that Wont can import; name the tool's own folder",
            folder.display()
        );
        all.extend(found);
    }
    Ok(all)
}

/// One commit a project, which `wont undo` takes back there.
fn bring_in(
    app: &App,
    scope: Scope,
    items: Vec<(usize, Item)>,
    report: &mut ImportReport,
) -> Result<()> {
    let mut editor = (!report.dry_run).then(|| app.notes.editor()).transpose()?;
    editor.iter_mut().for_each(|editor| editor.kind = wont_store::notes::ChangeKind::UndoOffered);
    let catalog = app.notes.catalog();
    // What was imported once stays out, even if the user has since changed or forgotten it.
    let record = app.notes.imports_file(scope);
    let earlier = files::read_text_if_there(&record)?.unwrap_or_default();
    let mut seen: HashSet<String> = earlier.lines().map(str::to_owned).collect();
    let in_scope =
        catalog.cards.iter().filter(|card| card.scope == scope && card.kind != Kind::Diary);
    let mut claims: HashSet<Words> = in_scope.map(|card| Words::of(&card.summary)).collect();
    let mut taken: HashSet<String> =
        catalog.cards.iter().map(|card| card.id.to_lowercase()).collect();
    let followed: HashSet<PathBuf> =
        catalog.cards.iter().filter_map(|card| Some(app.path_of(card.follows.as_ref()?))).collect();
    let (mut added, secrets) = (Vec::new(), ProjectSecrets::of(app));
    for (place, mut item) in items {
        let source = &mut report.sources[place];
        item.text.set("imported", source.tool);
        let text = secrets.redact(item.text.to_string());
        let note = match wont_guards::validate(&text) {
            Ok(note) => note,
            Err(error) => {
                source.skipped.push(Skipped {
                    file: item.file,
                    why: format!("is not a valid note: {}", error.message),
                });
                continue;
            }
        };
        // The same words on another day are another diary entry.
        let is_diary = note.kind == Kind::Diary;
        let day = if is_diary { item.text.list("date").concat() } else { String::new() };
        let digest = files::digest(format!("{} {:?}{day}", note.body, note.spec.when));
        let claim = Words::of(&note.body);
        if !seen.insert(digest.clone())
            || followed.contains(&item.file)
            || (note.rule.is_none() && !is_diary && claims.contains(&claim))
        {
            source.known += 1;
            continue;
        }
        let name = |text: &str| slug(&Redacted::new(text.to_owned()));
        let folder = if item.topic.is_empty() {
            app.notes.folder(scope).to_owned()
        } else {
            app.notes.folder(scope).join(name(&item.topic))
        };
        let id = crate::memory::free_id(
            &name(if item.title.trim().is_empty() { &note.summary } else { &item.title }),
            &taken,
            &folder,
        );
        if let Some(editor) = &mut editor {
            editor.write(folder.join(format!("{id}.md")), text);
        }
        if note.status == Status::Active && !is_diary {
            claims.insert(claim);
        }
        taken.insert(id.clone());
        added.push(digest);
        let project = (scope == Scope::Project).then(|| app.project.name().to_owned());
        source.notes.push(Imported {
            id,
            kind: note.kind,
            status: note.status,
            project,
            text: note.summary,
            lost_trigger: item.loss,
        });
    }
    if let Some(mut editor) = editor.filter(|_| !added.is_empty()) {
        editor.write(record, Redacted::new(format!("{earlier}{}\n", added.join("\n"))));
        editor.commit(&format!("Import {}", count(added.len(), "note")))?;
        // What the notes cite is taken to be as they describe it now.
        crate::knowledge::survey::refresh(app);
    }
    Ok(())
}
