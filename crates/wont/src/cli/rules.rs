//! The commands that explain and silence what the hook says.

use anyhow::{Context, Result, bail};
use clap::{ArgGroup, Args};
use serde_json::json;
use wont_agents::hook::PAYLOAD_LIMIT;
use wont_core::config::Profile;
use wont_core::event::{EventKind, StartSource};
use wont_core::note::{Card, SIZE_LIMIT, Scope};
use wont_core::text::{BYTES_PER_TOKEN, some_of};
use wont_lib::app::App;
use wont_lib::check::{self, ProposedCall};
use wont_lib::live::LiveWorld;
use wont_lib::{brief, memory, mute, replay};

use super::notes::{catalog, private_scope, warn_of};
use crate::terminal::{Format, read_input, say, warn};

#[derive(Args)]
#[command(group(ArgGroup::new("call").required(true)))]
pub struct Check {
    /// A shell command, in quotes or after `--`
    #[arg(group = "call")]
    command: Vec<String>,
    /// A file that would be written
    #[arg(long, group = "call", value_name = "PATH")]
    write: Option<String>,
    /// A file that would be read
    #[arg(long, group = "call", value_name = "PATH")]
    read: Option<String>,
    /// Any other tool, by its name
    #[arg(long, group = "call", value_name = "NAME")]
    tool: Option<String>,
    /// A prompt of yours
    #[arg(long, group = "call", value_name = "TEXT")]
    prompt: Option<String>,
    /// The end of a turn, with the agent's final reply in --content
    #[arg(long, group = "call")]
    stop: bool,
    /// All that this branch changes since it left BASE; fails if that breaks a rule on content
    #[arg(long, group = "call", value_name = "BASE")]
    diff: Option<String>,
    /// The file's new text or the tool's input; `-` is standard input
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "",
        hide_default_value = true,
        allow_hyphen_values = true
    )]
    content: String,
    /// For rules that need an earlier step, look in this session instead of the latest
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    #[command(flatten)]
    format: Format,
}

#[derive(Args)]
pub struct Replay {
    /// The rules to try; without any, all active and draft rules except the built-in ones
    ids: Vec<String>,
    /// A note that is not saved yet; `-` is standard input
    #[arg(long, conflicts_with = "ids")]
    file: Option<String>,
    #[command(flatten)]
    format: Format,
}

#[derive(Args)]
pub struct Mute {
    /// The note to silence; without one, all of them
    id: Option<String>,
    /// Only for one session: the current one, or the one named
    #[arg(long, value_name = "ID", num_args = 0..=1, require_equals = true)]
    session: Option<Option<String>>,
    /// Only for one file or command that triggers the note, as `wont check --json` names it
    #[arg(long, requires = "id")]
    target: Option<String>,
    /// In every project
    #[arg(long, conflicts_with = "session")]
    global: bool,
}

#[derive(Args)]
pub struct Unmute {
    /// The note; without one, every mute ends
    id: Option<String>,
}

#[derive(Args)]
pub struct Brief {
    /// The short form that a subagent gets
    #[arg(long)]
    subagent: bool,
    #[command(flatten)]
    format: Format,
}

impl Check {
    /// Returns false only for a diff that fails: of a call it merely explains.
    pub fn run(self, app: &App) -> Result<bool> {
        if let Some(base) = &self.diff {
            warn_of(&app.notes.catalog().broken);
            let report = wont_lib::diff::check(app, base)?;
            return self.format.print(&report).map(|()| report.passes);
        }
        let content =
            if self.content == "-" { read_input("-", PAYLOAD_LIMIT)? } else { self.content };
        let question = match (self.write, self.read, self.tool, self.prompt, &self.command[..]) {
            (Some(path), ..) => ProposedCall::Write { path, content },
            (_, Some(path), ..) => ProposedCall::Read(path),
            (_, _, Some(name), ..) => ProposedCall::Tool { name, input: content },
            (.., Some(text), _) => ProposedCall::Prompt(text),
            (.., []) => ProposedCall::Stop(content),
            (.., [line]) => ProposedCall::Run(line.clone()),
            (.., words) => ProposedCall::Run(shlex::try_join(words.iter().map(String::as_str))?),
        };
        catalog(app);
        self.format
            .print_prose(&check::check(app, question, self.session.as_deref())?)
            .map(|()| true)
    }
}

impl Replay {
    pub fn run(self, app: &App) -> Result<()> {
        let catalog = catalog(app);
        let is_in_use = |card: &&Card| !card.status.has_ended() && card.scope != Scope::Builtin;
        let cards: Vec<Card> = match &self.file {
            Some(file) => {
                let note = wont_guards::validate(&read_input(file, SIZE_LIMIT)?)
                    .with_context(|| file.clone())?;
                vec![note.into_card("draft".into(), String::new(), Scope::Project, file.into(), 0)]
            }
            None if self.ids.is_empty() => catalog
                .cards
                .iter()
                .filter(is_in_use)
                .filter(|card| card.rule.is_some())
                .cloned()
                .collect(),
            None => self
                .ids
                .iter()
                .map(|id| memory::find(&catalog, id).cloned())
                .collect::<Result<_>>()?,
        };
        if let Some(card) = cards.iter().find(|card| card.rule.is_none()) {
            bail!("[{}] has no `when`, so there is nothing to replay", card.id);
        }
        let rules: Vec<_> = cards.into_iter().map(|card| (card, None)).collect();
        let mut report = replay::replay(app, &rules)?;
        report.rules.sort_by_key(|rule| std::cmp::Reverse(rule.broken));
        self.format.print_rows(&report)
    }
}

impl Mute {
    pub fn run(self, app: &App) -> Result<()> {
        let catalog = app.notes.catalog();
        let note = self
            .id
            .map(|id| memory::find(&catalog, &id).map(|card| card.id.clone()))
            .transpose()?;
        let session = |prefix: Option<String>| {
            let ledger = app.find_ledger(prefix.as_deref())?;
            let ledger = ledger
                .filter(|ledger| prefix.is_some() || !ledger.peek().ended)
                .context("no session is running in this project; leave out --session")?;
            anyhow::Ok(ledger.session_id().to_owned())
        };
        let mute = wont_core::mutes::Mute {
            note,
            target: self.target,
            session: self.session.map(session).transpose()?,
        };
        say(mute::mute(app, mute, private_scope(self.global))?)
    }
}

impl Unmute {
    pub fn run(self, app: &App) -> Result<()> {
        say(mute::unmute(app, self.id.as_deref())?)
    }
}

impl Brief {
    pub fn run(self, app: &App) -> Result<()> {
        wont_lib::knowledge::survey::refresh(app);
        let world = LiveWorld::new(app);
        warn_of(&world.catalog().broken);
        let mutes = app.notes.mutes().in_session("");
        let start = app.event("", EventKind::Start { source: StartSource::Startup });
        let briefing = if self.subagent {
            brief::brief_subagent(&world, &mutes)
        } else {
            brief::brief(&world, &start, &mutes).briefing
        };
        let (text, left_out) = (briefing.text, briefing.left_out);
        if self.format.json {
            return self.format.print(&json!({ "tokens": text.len().div_ceil(BYTES_PER_TOKEN), "text": text, "left_out": left_out }));
        }
        if text.is_empty() {
            warn(match () {
                () if mutes.silence_all() => "all notes are muted, so the agent is told nothing",
                () if app.config.profile == Profile::Minimal => {
                    "with the minimal profile, the agent is told nothing at the start"
                }
                () => "no note applies to a subagent yet, so it is told nothing",
            });
            return Ok(());
        }
        say(text)?;
        if !left_out.is_empty() {
            warn(format_args!(
                "no room for these, so the agent gets them when they are relevant: {}",
                some_of(&left_out, 12)
            ));
        }
        Ok(())
    }
}
