//! A note's confidence, evidence and record, as `show` and `review` put them.

use std::fmt;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use wont_core::learning::confidence::{Confidence, Sign, Step};
use wont_core::learning::record::Conduct;
use wont_core::learning::{Reach, date_of};
use wont_core::note::{Card, Scope};
use wont_core::text::{BYTES_PER_TOKEN, count};
use wont_store::Database;
use wont_store::notes::Catalog;

use super::{Survey, study_ledgers};
use crate::app::App;
use crate::recall::short_id;

const STEPS_SHOWN: usize = 12;
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Debug, Serialize)]
pub struct Account {
    /// `None` for a built-in note.
    #[serde(flatten)]
    confidence: Option<Confidence>,
    reach: Reach,
    escalated: bool,
    pub record: Record,
}

#[derive(Debug, Default, Serialize)]
pub struct Record {
    sessions: usize,
    told: usize,
    turned_back: usize,
    obeyed: usize,
    repeated: usize,
    asked: usize,
    overridden: usize,
    /// Reckoned from the note's present text.
    tokens: usize,
}

/// With all that live sessions have done so far, unless another process is writing the database.
pub fn account_of(app: &App, catalog: &Catalog, card: &Card) -> Result<Account> {
    let database = Database::open_to_read(&app.folders.database())?;
    database.set_patience(PATIENCE)?;
    let _ = study_ledgers(app, &database, catalog);
    Ok(Survey::take(app, &database)?.account(card))
}

impl Survey<'_> {
    pub fn account(&self, card: &Card) -> Account {
        let confidence = self.confidence(card);
        let reach = match card {
            _ if !card.is_active() => Reach::Never,
            _ if self.laws().0.iter().any(|law| law.path == card.path) => Reach::Always,
            _ => Reach::of(card, confidence.value, self.thresholds),
        };
        let sessions = &self.dossier(card).sessions;
        let total = |part: fn(&Conduct) -> usize| sessions.iter().map(part).sum();
        let told = total(|it| it.told);
        let record = Record {
            sessions: sessions.len(),
            told,
            turned_back: total(|it| it.turned_back),
            obeyed: total(|it| it.obeyed),
            repeated: total(|it| it.repeated),
            asked: total(|it| it.asked),
            overridden: total(|it| it.overridden),
            tokens: told * (card.summary.len() + card.label().len()).div_ceil(BYTES_PER_TOKEN),
        };
        let confidence = (card.scope != Scope::Builtin).then_some(confidence);
        Account { confidence, reach, escalated: self.is_escalated(card), record }
    }
}

impl fmt::Display for Account {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Confidence { value, steps, .. }) = &self.confidence {
            let reach = match self.reach {
                Reach::Never => ": not told",
                Reach::OnTrigger => ": told only on its trigger",
                Reach::WhenRelevant => "",
                Reach::Always => ": a law, in every briefing",
            };
            writeln!(out, "Confidence {value}{reach}")?;
            let skipped = steps.len().saturating_sub(STEPS_SHOWN);
            if skipped > 0 {
                writeln!(out, "  {} (--json has all)", count(skipped, "earlier step"))?;
            }
            if steps.len() > 1 {
                steps[skipped..]
                    .iter()
                    .try_for_each(|step| writeln!(out, "  {}", describe(step)))?;
            }
        }
        if self.record.told + self.record.asked > 0 {
            writeln!(out, "Record: {}", self.record)?;
        }
        if self.escalated {
            writeln!(
                out,
                "It kept being broken, so it acts as a `remind`. Set `action: tell` to end that."
            )?;
        }
        Ok(())
    }
}

impl fmt::Display for Record {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            ("told", self.told),
            ("turned back", self.turned_back),
            ("obeyed", self.obeyed),
            ("repeated", self.repeated),
            ("asked", self.asked),
            ("overridden", self.overridden),
        ];
        for (what, times) in parts.into_iter().filter(|(_, times)| *times > 0) {
            write!(out, "{what} {times}, ")?;
        }
        write!(out, "in {}; about {}", count(self.sessions, "session"), count(self.tokens, "token"))
    }
}

fn describe(Step { at, sign, source, to }: &Step) -> String {
    let cause = match sign {
        Sign::Began => "began",
        Sign::Occurred => "occurred again",
        Sign::Approved => "you approved it",
        Sign::FoundElsewhere => "found in another project",
        Sign::Contradicted => "contradicted",
        Sign::Failed => "told, and the agent did otherwise",
        Sign::Unused => "unused",
    };
    let is_session =
        source.len() == 36 && source.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit());
    let source = match &**source {
        "" => String::new(),
        _ if is_session => format!(" (session {})", short_id(source)),
        _ => format!(" ({source})"),
    };
    format!("{}  {to}  {cause}{source}", date_of(*at))
}
