//! Explains what the hook would say to a call. It runs nothing and records nothing.

use std::fmt;

use anyhow::Result;
use serde::Serialize;
use wont_core::event::{Edit, EventKind, FileEdit, Prior, ToolAction, ToolCall};
use wont_core::judge::{Breach, Finding, Occasion, Verdict, judge};
use wont_core::mutes::Mutes;
use wont_core::note::{Card, Scope};
use wont_core::rule::RuleBook;
use wont_core::spec::Action;
use wont_store::notes::Look;

use crate::app::App;
use crate::live::Live;
use crate::neighbours;

const MOST_DETAILS: usize = 20;

/// A call as a person or the agent describes it.
#[derive(Debug)]
pub enum Question {
    Run(String),
    Write { path: String, content: String },
    Read(String),
    Tool { name: String, input: String },
    Prompt(String),
    Stop,
}

#[derive(Debug, Serialize)]
pub struct Explanation {
    /// `pass`, or the strictest action.
    verdict: String,
    notes: Vec<Reason>,
    /// Notes that would fire but are muted.
    muted: Vec<String>,
    /// Notes that turn on what only running the call would show.
    undecided: Vec<String>,
    /// Why the command itself could not be read.
    unreadable: Option<String>,
}

#[derive(Debug, Serialize)]
struct Reason {
    id: String,
    scope: Scope,
    /// Unless it is this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<String>,
    action: Action,
    text: String,
    details: Vec<String>,
    targets: Vec<String>,
}

/// Rules about order are judged against `session`, by default the current or latest one.
pub fn check(app: &App, question: Question, session: Option<&str>) -> Result<Explanation> {
    let ledger = app.find_ledger(session)?;
    let id = ledger.as_ref().map(|ledger| ledger.session_id().to_owned()).unwrap_or_default();
    let session = ledger.map(|ledger| ledger.peek()).unwrap_or_default();
    let world = Live::of_session(app, &session);
    world.look(Look::AtFiles);
    let book = app.notes.rules();
    let mutes = app.notes.mutes().in_session(if session.ended { "" } else { &id });
    let event = app.event(&id, question.into_event(app));
    let occasion = Occasion::new(&event, &world);

    let (mut notes, mut muted, mut undecided) = (Vec::new(), Vec::new(), Vec::new());
    let mut take =
        |book: &RuleBook, occasion: &Occasion<'_>, mutes: &Mutes, project: Option<&str>| {
            for Verdict { card, finding } in judge(book, occasion, Card::is_active) {
                match finding {
                    Finding::Broken(breaches) => match Reason::of(card, breaches, mutes, project) {
                        Some(reason) => notes.push(reason),
                        None => muted.push(card.id.clone()),
                    },
                    Finding::Unknown if card.role.is_none() => undecided.push(card.id.clone()),
                    Finding::Unknown | Finding::Kept => {}
                }
            }
        };
    take(&book, &occasion, &mutes, None);
    neighbours::each(app, &occasion, |it| take(it.book, it.occasion, it.mutes, Some(it.name)));
    notes.sort_by_key(|reason| std::cmp::Reverse(reason.action));
    let unreadable = occasion.obstacle().map(ToString::to_string);
    let strictest =
        notes.first().map(|reason| reason.action).max(unreadable.is_some().then_some(Action::Ask));
    let verdict = strictest.map_or("pass".to_owned(), |action| action.to_string());
    Ok(Explanation { verdict, notes, muted, undecided, unreadable })
}

impl Reason {
    /// `None` where every breach is muted.
    fn of(
        card: &Card,
        mut breaches: Vec<Breach>,
        mutes: &Mutes,
        project: Option<&str>,
    ) -> Option<Self> {
        breaches.retain(|breach| !mutes.silence(&card.id, Some(&breach.target)));
        let action = breaches.iter().map(|breach| breach.action).max()?;
        let (mut details, targets): (Vec<_>, _) =
            breaches.into_iter().map(|breach| (breach.detail, breach.target)).unzip();
        details.retain(|detail| !detail.is_empty());
        let (id, text, project) =
            (card.id.clone(), card.summary.clone(), project.map(str::to_owned));
        Some(Self { id, scope: card.scope, project, action, text, details, targets })
    }
}

impl Question {
    fn into_event(self, app: &App) -> EventKind {
        let absolute = |path: &str| wont_shell::absolute(&app.cwd, path);
        let (tool, action) = match self {
            Self::Run(command) => ("Bash".to_owned(), ToolAction::Run { command }),
            Self::Write { path, content } => {
                let files = vec![FileEdit {
                    path: absolute(&path),
                    edit: Edit::Write(content),
                    prior: Prior::Unknown,
                }];
                ("Write".to_owned(), ToolAction::Change { files })
            }
            Self::Read(path) => ("Read".to_owned(), ToolAction::Read { path: absolute(&path) }),
            Self::Tool { name, input } => (name, ToolAction::Other { input }),
            Self::Prompt(text) => return EventKind::Prompt { text },
            Self::Stop => {
                return EventKind::Stop { reply: String::new(), held: false, busy: false };
            }
        };
        EventKind::Before { call: ToolCall { id: String::new(), tool, action } }
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quiet = self.notes.is_empty() && self.unreadable.is_none();
        writeln!(out, "{}{}", self.verdict, if quiet { ": no rule is against it." } else { "" })?;
        if let Some(cause) = &self.unreadable {
            writeln!(out, "  The command cannot be checked, because {cause}.")?;
        }
        for Reason { id, scope, project, action, text, details, .. } in &self.notes {
            let project = project.as_ref().map(|name| format!(" in {name}")).unwrap_or_default();
            writeln!(out, "  [{id}] ({scope}{project}, {action}) {text}")?;
            for detail in details.iter().take(MOST_DETAILS) {
                writeln!(out, "      {detail}")?;
            }
            if details.len() > MOST_DETAILS {
                writeln!(out, "      And {} more.", details.len() - MOST_DETAILS)?;
            }
        }
        for (ids, why) in
            [(&self.muted, "Muted"), (&self.undecided, "Cannot be told before it runs")]
        {
            if !ids.is_empty() {
                writeln!(out, "  {why}: {}", ids.join(", "))?;
            }
        }
        Ok(())
    }
}
