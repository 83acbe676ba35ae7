//! Explains what the hook would say to a call. It runs nothing and records nothing.

use anyhow::Result;
use serde::Serialize;
use wont_core::event::{Edit, EventKind, FileEdit, Prior, ToolAction, ToolCall};
use wont_core::judge::{Breach, EventAnalysis, Finding, RuleBook, Verdict, judge};
use wont_core::mutes::Mutes;
use wont_core::note::{Card, Scope};
use wont_core::spec::Action;
use wont_guards::Guards;

use crate::app::App;
use crate::live::LiveWorld;
use crate::neighbours;

/// A call as a person or the agent describes it.
#[derive(Debug)]
pub enum ProposedCall {
    Run(String),
    Write {
        path: String,
        content: String,
    },
    Read(String),
    Tool {
        name: String,
        input: String,
    },
    Prompt(String),
    /// With the agent's last words.
    Stop(String),
}

#[derive(Debug, Serialize)]
pub struct Explanation {
    /// `pass`, or the strictest action.
    pub verdict: String,
    pub notes: Vec<Reason>,
    /// Notes that would fire but are muted.
    pub muted: Vec<String>,
    /// Notes that turn on what only running the call would show.
    pub undecided: Vec<String>,
    /// Why the command itself could not be read.
    pub unreadable: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Reason {
    pub id: String,
    pub scope: Scope,
    /// Unless it is this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    pub action: Action,
    pub text: String,
    pub details: Vec<String>,
    pub targets: Vec<String>,
}

/// Rules about order are judged against `session`, by default the current or latest one.
pub fn check(app: &App, question: ProposedCall, session: Option<&str>) -> Result<Explanation> {
    let ledger = app.find_ledger(session)?;
    let id = ledger.as_ref().map(|ledger| ledger.session_id().to_owned()).unwrap_or_default();
    let session = ledger.map(|ledger| ledger.peek()).unwrap_or_default();
    let world = LiveWorld::of_session(app, &session);
    world.catalog();
    let book = app.notes.rules();
    let mutes = app.notes.mutes().in_session(if session.ended { "" } else { &id });
    let event = app.event(&id, question.into_event(app));
    let analysis = EventAnalysis::new(&event, &world, &Guards);

    let (mut notes, mut muted, mut undecided) = (Vec::new(), Vec::new(), Vec::new());
    let mut take =
        |book: &RuleBook, analysis: &EventAnalysis<'_>, mutes: &Mutes, project: Option<&str>| {
            for Verdict { card, finding } in judge(book, analysis, Card::is_active) {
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
    take(&book, &analysis, &mutes, None);
    neighbours::each(app, &analysis, |it| take(it.book, it.analysis, it.mutes, Some(it.name)));
    notes.sort_by_key(|reason| std::cmp::Reverse(reason.action));
    let unreadable = analysis.obstacle().map(ToString::to_string);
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

impl ProposedCall {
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
            Self::Stop(reply) => {
                return EventKind::Stop { reply, held: false, busy: false };
            }
        };
        EventKind::Before { call: ToolCall { id: String::new(), tool, action } }
    }
}
