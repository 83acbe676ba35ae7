//! What the user's agent is asked: the rule language, the project's shape, and all that it has not answered yet.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;
use std::path::Path;

use wont_core::learning::recurring::{Kind, Recurrence};
use wont_core::note::Scope;
use wont_core::secrets::redact;
use wont_core::text::{BYTES_PER_TOKEN, count, excerpt, some_of};
use wont_store::files;

use super::material::{Material, Passage, key_of};
use super::sources::Source;
use crate::app::App;

const TASK: &str = include_str!("request.md");
/// Of instruction files. What does not fit waits for the next request.
const MOST_BYTES: usize = 200_000;
const MOST_LINES_OF_A_LIST: usize = 60;
/// How much of a long section is sent before its first open passage.
const LINES_OF_CONTEXT: usize = 40;
const LINE_BYTES: usize = 160;
const COMMITS_SHOWN: &str = "--max-count=10";

/// Whether to ask about the passage or recurrence with this key.
type IsOpen<'a> = &'a dyn Fn(&str) -> bool;

pub struct Request {
    /// Stands for the numbered passages and, after a dash, for the recurrences, so that no answer is misread.
    pub(super) id: String,
    pub text: String,
    /// What is asked about, by its number in the text.
    pub(super) items: BTreeMap<String, Item>,
    files: Vec<String>,
    recurrences: usize,
}

pub(super) struct Item {
    pub key: String,
    /// Whether it is a passage, which the agent reads anyway, so that only a check adds anything.
    pub is_passage: bool,
}

impl Request {
    /// `None` where all has been answered.
    pub fn new(app: &App, material: &Material) -> Option<Self> {
        Self::about(app, material, &|key| material.drafts.is_open(key))
    }

    /// Holds only the drafts that failed, and so nothing that the user was not told of.
    pub(super) fn of_sent_back(app: &App, material: &Material) -> Option<Self> {
        Self::about(app, material, &|key| !material.drafts.sent_back(key).is_empty())
    }

    fn about(app: &App, material: &Material, is_open: IsOpen<'_>) -> Option<Self> {
        let mut request = Self {
            id: String::new(),
            text: String::new(),
            items: BTreeMap::new(),
            files: Vec::new(),
            recurrences: 0,
        };
        let (mut first, mut seen) = (1, HashSet::new());
        for (source, passages) in material.files() {
            // A copy of another file says nothing new.
            if source.binds() && seen.insert((&source.text, source.reach.globs())) {
                request.add_file(source, passages, first, material, is_open);
            }
            first += passages.len();
        }
        request.add_recurring(app, material, is_open);
        let digest = |of_passages: bool| {
            let items = request.items.iter().filter(|(_, item)| item.is_passage == of_passages);
            files::digest(String::from_iter(
                items.flat_map(|(number, item)| [&**number, &item.key]),
            ))[..6]
                .to_owned()
        };
        request.id = format!("{}-{}", digest(true), digest(false));
        let task = TASK.replace("REQUEST", &request.id);
        request.text = redact(&(task + &shape(app, material) + &request.text)).into_owned();
        (!request.items.is_empty()).then_some(request)
    }

    pub fn tokens(&self) -> usize {
        self.text.len().div_ceil(BYTES_PER_TOKEN).next_multiple_of(100)
    }

    /// What it holds, for the user.
    pub fn contents(&self) -> String {
        let quotations = format!(
            "{} from your past sessions, and your notes' first lines",
            count(self.recurrences, "short quotation")
        );
        // A repository may import any Markdown file of the user's, so each of those is named.
        let (outside, inside): (Vec<&String>, Vec<&String>) =
            self.files.iter().partition(|name| name.starts_with('~') || Path::new(name).has_root());
        let parts = [
            (!outside.is_empty()).then(|| some_of(&outside, usize::MAX)),
            (!inside.is_empty()).then(|| some_of(&inside, 5)),
            Some("the project's tasks, top-level names and last commit titles".to_owned()),
            (self.recurrences > 0).then_some(quotations),
        ];
        Vec::from_iter(parts.into_iter().flatten()).join("; ")
    }

    /// Adds each section that has an open passage, whole, since a passage may lean on its neighbours.
    fn add_file(
        &mut self,
        source: &Source,
        passages: &[Passage],
        first: usize,
        material: &Material,
        is_open: IsOpen<'_>,
    ) {
        let lines = Vec::from_iter(source.text.lines());
        let (mut text, mut number, mut shown) = (String::new(), first, 0);
        let mut has_skipped = false;
        for section in passages.chunk_by(|one, next| one.located.section == next.located.section) {
            let numbered = Vec::from_iter((number..).zip(section));
            number += section.len();
            let end = section.iter().map(|it| *it.located.lines.end()).max().unwrap_or(shown);
            let range = std::mem::replace(&mut shown, end).min(end)..end.min(lines.len());
            let open = Vec::from_iter(numbered.iter().filter(|(_, it)| is_open(&it.key)));
            if open.is_empty() || self.text.len() + text.len() > MOST_BYTES {
                has_skipped = true;
                continue;
            }
            let start =
                open[0].1.located.lines.start().saturating_sub(LINES_OF_CONTEXT).max(range.start);
            if std::mem::take(&mut has_skipped) || start > range.start {
                let _ = writeln!(text, "(under {})", section[0].located.section);
            }
            let mut open = open.into_iter().peekable();
            for (at, line) in lines.iter().enumerate().take(range.end).skip(start) {
                let mut remarks = String::new();
                let is_here = |(_, it): &&(usize, &Passage)| *it.located.lines.start() <= at + 1;
                if self.text.len() + text.len() > MOST_BYTES {
                    break;
                }
                while let Some((number, passage)) = open.next_if(is_here) {
                    let _ = write!(text, "[{number}] ");
                    remarks += &remarks_on(passage, material);
                    self.items.insert(
                        number.to_string(),
                        Item { key: passage.key.clone(), is_passage: true },
                    );
                }
                let _ = writeln!(text, "{line}{remarks}");
            }
        }
        if !text.is_empty() {
            let reach = match (source.scope, source.reach.globs()) {
                (Scope::Global, _) => ", which applies to all of the user's projects".to_owned(),
                (_, Some(globs)) => format!(", which applies to `{globs}`"),
                _ => String::new(),
            };
            let _ = write!(self.text, "\n===== The file {}{reach}\n{text}", source.name);
            self.files.push(source.name.clone());
        }
    }

    fn add_recurring(&mut self, app: &App, material: &Material, is_open: IsOpen<'_>) {
        let mut text = String::new();
        for recurrence in &material.recurring {
            let key = key_of(recurrence);
            if is_open(&key) {
                let number = format!("r{}", &key[..5]);
                let _ =
                    writeln!(text, "[{number}] {}{}", told(recurrence), sent_back(&key, material));
                self.items.insert(number, Item { key, is_passage: false });
                self.recurrences += 1;
            }
        }
        if !text.is_empty() {
            let catalog = app.notes.catalog();
            let own = catalog.active().filter(|it| it.scope != Scope::Builtin && it.rule.is_some());
            let notes = list("The user's notes", own.map(|card| card.summary.clone()));
            let _ = write!(self.text, "\n===== What recurs\n{text}{notes}");
        }
    }
}

fn remarks_on(passage: &Passage, material: &Material) -> String {
    let drafts = material.drafts.of(&passage.key).iter().map(|draft| &draft.text);
    let rules = passage.proposals.iter().map(|proposal| &proposal.sentence).chain(drafts);
    rules.fold(String::new(), |all, rule| all + " ⟦Has the rule: " + rule + "⟧")
        + &sent_back(&passage.key, material)
}

fn sent_back(key: &str, material: &Material) -> String {
    let remark = |(draft, fault): &(String, String)| {
        format!("\n⟦Your draft {draft} was refused: {fault}. Mend it or leave it out.⟧")
    };
    material.drafts.sent_back(key).iter().map(remark).collect()
}

fn told(recurrence: &Recurrence) -> String {
    let Recurrence { text, times, sessions, .. } = recurrence;
    let [call, fix] =
        [&recurrence.call, &recurrence.fix].map(|it| it.as_deref().unwrap_or_default());
    let often = format!("{} in {}", count(*times, "time"), count(*sessions, "session"));
    match recurrence.kind {
        Kind::Request => format!("The user said, {often}: {text:?}"),
        Kind::Objection => format!("The user rejected `{call}`, {often}, saying: {text:?}"),
        Kind::Error => format!(
            "An error came {often}: {text:?}. It followed `{call}`, and then `{fix}` worked."
        ),
    }
}

/// The project's tasks, layout and commit titles, which show what the instructions mean.
fn shape(app: &App, material: &Material) -> String {
    let root = &app.project.root;
    let mut folders = BTreeMap::<String, BTreeMap<&str, usize>>::new();
    let mut at_root = Vec::new();
    for path in &material.sources.project_files {
        let Some((folder, name)) = path.rsplit_once('/') else {
            at_root.push(path.as_str());
            continue;
        };
        let folder = Vec::from_iter(folder.split('/').take(2)).join("/");
        let extension = name.rfind('.').map_or("", |at| &name[at..]);
        *folders.entry(folder).or_default().entry(extension).or_default() += 1;
    }
    let mut folders = Vec::from_iter(folders.into_iter().map(|(folder, kinds)| {
        let commonest = kinds.iter().max_by_key(|(_, files)| **files).map_or("", |(kind, _)| kind);
        (kinds.values().sum::<usize>(), format!("{folder}/ *{commonest}"))
    }));
    folders.sort_by_key(|(files, _)| std::cmp::Reverse(*files));
    let log = wont_git::log(root, &[COMMITS_SHOWN, "--no-merges"]).unwrap_or_default();
    let tasks = wont_core::tasks::defined_in(root, files::read_task_file);
    format!(
        "Files at the root: {}\n{}{}{}",
        some_of(&at_root, MOST_LINES_OF_A_LIST),
        list("Folders", folders.into_iter().map(|(files, line)| format!("{line} ({files})"))),
        list("Tasks", tasks.into_iter()),
        list("Latest commits", log.into_iter().map(|commit| commit.subject)),
    )
}

fn list(title: &str, lines: impl Iterator<Item = String>) -> String {
    let lines = lines
        .take(MOST_LINES_OF_A_LIST)
        .map(|line| format!("  {}\n", excerpt(&redact(&line), LINE_BYTES)));
    let lines = String::from_iter(lines);
    if lines.is_empty() { lines } else { format!("{title}:\n{lines}") }
}
