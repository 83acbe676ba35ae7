//! The commands that save, list, show and change notes.

use std::io::IsTerminal;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use wont_core::keyword;
use wont_core::note::{Author, Kind, NoteText, SIZE_LIMIT, Scope};
use wont_core::spec::Action;
use wont_lib::app::App;
use wont_lib::memory::{self, Filter, Request};
use wont_lib::purge::Plan;
use wont_store::files;
use wont_store::notes::{BrokenNote, Catalog};

use crate::system::SYSTEM;
use crate::terminal::{Format, confirm, read_input, say, warn};

#[derive(Args)]
pub struct Remember {
    /// What the agent should know
    #[arg(required_unless_present_any = ["file", "id"], conflicts_with = "file")]
    text: Vec<String>,
    /// A whole note, front matter and all; `-` is standard input
    #[arg(long)]
    file: Option<String>,
    /// profile, fact, preference, correction, lesson, convention, decision, task, page, diary or rule
    #[arg(long, value_parser = |word: &str| keyword::<Kind>("kind", word))]
    kind: Option<Kind>,
    /// For every project
    #[arg(long, conflicts_with = "shared")]
    global: bool,
    /// In the repository's `.wont/`, for the team
    #[arg(long)]
    shared: bool,
    /// The folder to file it in
    #[arg(long)]
    topic: Option<String>,
    /// Rewrite the note of this id, or give a new note this id
    #[arg(long)]
    id: Option<String>,
    /// Make it a rule, as in "run npm" or "write src/db/**"; may be repeated
    #[arg(long, value_name = "TRIGGER")]
    when: Vec<String>,
    /// A regex that must match the command or the added text
    #[arg(long = "match", value_name = "REGEX", allow_hyphen_values = true)]
    pattern: Option<String>,
    /// tell, remind, ask or deny
    #[arg(long, value_parser = |word: &str| keyword::<Action>("action", word))]
    action: Option<Action>,
    #[command(flatten)]
    keys: Keys,
    #[command(flatten)]
    format: Format,
}

#[derive(Args)]
struct Keys {
    /// Set any key, as in `--set due=2027-03-01`; an empty value removes it; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

#[derive(Args)]
pub struct List {
    /// Only notes of this kind, such as task or decision
    #[arg(long, value_parser = |word: &str| keyword::<Kind>("kind", word))]
    kind: Option<Kind>,
    /// project, global, shared or builtin
    #[arg(long, value_parser = |word: &str| keyword::<Scope>("scope", word))]
    scope: Option<Scope>,
    /// Only notes in this folder
    #[arg(long)]
    topic: Option<String>,
    /// Also the built-in rules
    #[arg(long)]
    builtin: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Args)]
pub struct Show {
    /// A note, a topic, a session as `recall` names it, @journal or @review
    #[arg(default_value = wont_core::briefing::MAP)]
    id: String,
    /// Print all of a session
    #[arg(long)]
    full: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Args)]
pub struct Edit {
    /// The note, as `wont list` names it
    id: String,
    /// Replace the note's text, keeping its keys
    #[arg(long)]
    text: Option<String>,
    #[command(flatten)]
    keys: Keys,
    /// Override a built-in note in every project, not only this one
    #[arg(long)]
    global: bool,
    /// Move the note: to project, global or shared
    #[arg(long, conflicts_with_all = ["text", "set", "global"], value_parser = |word: &str| keyword::<Scope>("scope", word))]
    scope: Option<Scope>,
}

#[derive(Args)]
pub struct Forget {
    /// A note, or with --purge also a session
    #[arg(required_unless_present_any = ["project", "value"])]
    id: Option<String>,
    /// Remove it for good: from git history, the database and the index. Nothing brings it back
    #[arg(long)]
    purge: bool,
    /// Purge the history and the private notes of the project in this folder
    #[arg(long, value_name = "DIR", requires = "purge", conflicts_with = "id", num_args = 0..=1, default_missing_value = ".")]
    project: Option<std::path::PathBuf>,
    /// Erase one value, such as a password, in all history and notes. It is read from standard input
    #[arg(long, requires = "purge", conflicts_with_all = ["id", "project"])]
    value: bool,
    /// Do not ask before a purge
    #[arg(long, short, requires = "purge")]
    yes: bool,
}

/// The notes, with a warning for each that is broken.
pub fn catalog(app: &App) -> Catalog {
    let catalog = app.notes.catalog();
    warn_of(&catalog.broken);
    catalog
}

pub fn warn_of(broken: &[BrokenNote]) {
    broken.iter().for_each(|broken| warn(format_args!("skipping {broken}")));
}

impl Remember {
    pub fn run(self, app: &App) -> Result<()> {
        let mut text = match &self.file {
            Some(file) => {
                let source = read_input(file, SIZE_LIMIT)?;
                let located = |error| anyhow!("the note was not saved: {file}, {error}");
                // Here a fault can still be given with its line in the person's own file.
                if self.id.is_none() && self.when.is_empty() {
                    wont_guards::validate(&source).map_err(located)?;
                }
                NoteText::new(&source).map_err(located)?
            }
            None => NoteText::from_body(self.text.join(" ").trim()),
        };
        self.kind.inspect(|kind| text.set("kind", kind));
        text.set_list("when", &self.when);
        text.set_list("match", self.pattern.as_slice());
        self.action.inspect(|action| text.set("action", action));
        self.keys.apply(&mut text)?;
        let scope = if self.shared { Scope::Shared } else { private_scope(self.global) };
        let name = self
            .file
            .filter(|file| file != "-")
            .and_then(|file| Some(Path::new(&file).file_stem()?.to_str()?.to_owned()));
        let request =
            Request { text, author: Author::Person, scope, topic: self.topic, id: self.id, name };
        self.format.print(&memory::remember(app, request)?)
    }
}

impl Keys {
    fn apply(&self, text: &mut NoteText) -> Result<()> {
        for pair in &self.set {
            let (key, value) = pair
                .split_once('=')
                .with_context(|| format!("write `--set {pair}` as KEY=VALUE"))?;
            match (memory::key(key.trim())?, value) {
                // An empty key takes the place of an earlier value, and is dropped on saving.
                (key, "") => text.set_yaml(key, ""),
                (key @ ("match" | "unless"), regex) => text.set(key, regex),
                (key, list) if list.starts_with('[') => text.set_yaml(key, list),
                (key, value) => text.set(key, value),
            }
        }
        Ok(())
    }
}

impl List {
    pub fn run(self, app: &App) -> Result<()> {
        let filter =
            Filter { kind: self.kind, scope: self.scope, topic: self.topic, builtin: self.builtin };
        self.format.print_rows(&memory::list(app, &catalog(app), &filter))
    }
}

impl Show {
    pub fn run(self, app: &App) -> Result<()> {
        self.format.print(&wont_lib::show::show(app, &self.id, self.full)?)
    }
}

impl Edit {
    pub fn run(self, app: &App) -> Result<()> {
        if let Some(scope) = self.scope {
            return say(memory::move_to(app, &[self.id], scope)?);
        }
        let rewrite = |old: &str| {
            if self.text.is_none() && self.keys.set.is_empty() {
                return in_editor(old);
            }
            let mut text = NoteText::new(old)?;
            self.text.as_ref().inspect(|body| text.set_body(body));
            self.keys.apply(&mut text)?;
            text.drop_empty_keys();
            Ok(text.to_string())
        };
        say(memory::edit(app, &self.id, private_scope(self.global), rewrite)?)
    }
}

impl Forget {
    pub fn run(self, app: &App) -> Result<()> {
        if self.value {
            return super::purge_value::run(app, self.yes);
        }
        let id = self.id.unwrap_or_default();
        if !self.purge {
            return say(memory::forget(app, &id)?);
        }
        let other = self.project.map(|folder| super::history::app_in(app, &folder)).transpose()?;
        let plan = match &other {
            Some(project) => Plan::for_project(project)?,
            None => Plan::for_name(app, &id)?,
        };
        say(&plan.description)?;
        ensure!(self.yes || confirm("Purge it?")?, "nothing was purged");
        say(plan.run(other.as_ref().unwrap_or(app))?)
    }
}

pub fn private_scope(global: bool) -> Scope {
    if global { Scope::Global } else { Scope::Project }
}

/// Lets the person edit a copy. One that is no valid note is kept, so that their typing is not lost.
fn in_editor(text: &str) -> Result<String> {
    let chosen = SYSTEM.variable("VISUAL").or_else(|| SYSTEM.variable("EDITOR"));
    ensure!(
        chosen.is_some() || std::io::stdin().is_terminal(),
        "there is no terminal for an editor; use --text or --set"
    );
    let editor = chosen.unwrap_or_else(|| if cfg!(windows) { "notepad" } else { "vi" }.to_owned());
    // A path may hold spaces, and on Windows backslashes, and still be no command line.
    let words = if Path::new(&editor).is_file() {
        Some(vec![editor.clone()])
    } else {
        shlex::split(&editor)
    };
    let words = words.filter(|words| !words.is_empty()).context("EDITOR is not a command")?;
    let program =
        which::which(&words[0]).with_context(|| format!("cannot find `{editor}`; set EDITOR"))?;
    let copy = tempfile::Builder::new().prefix("wont-").suffix(".md").tempfile()?.into_temp_path();
    std::fs::write(&copy, text)?;
    let status = Command::new(program).args(&words[1..]).arg(&copy).status();
    ensure!(
        status.with_context(|| format!("cannot start `{editor}`; set EDITOR"))?.success(),
        "`{editor}` failed, so the note is unchanged"
    );
    let edited = files::read_text(&copy)?;
    match wont_guards::validate(&edited) {
        Err(error) if edited != text => Err(anyhow!(
            "the note was not saved: {error}. Your text is in {}",
            copy.keep()?.display()
        )),
        _ => Ok(edited),
    }
}
