//! Ledgers that never ended, and those that grew too large.

use anyhow::Result;
use jiff::SignedDuration;
use wont_core::redacted::Redacted;
use wont_core::session::{Entry, Fact, Session};
use wont_core::text::count;
use wont_store::Database;
use wont_store::history::Stamp;
use wont_store::ledger::Ledger;

use super::{Damage, history};
use crate::app::App;
use crate::ingest;

/// Long enough for a session left open over a weekend.
const ABANDONED_AFTER: SignedDuration = SignedDuration::from_hours(72);
const LARGEST: u64 = 32 << 20;

pub fn unended(app: &App) -> Result<Option<Damage>> {
    let is_abandoned = |session: &Session| {
        !session.ended
            && session
                .last_active
                .is_some_and(|last| app.now().duration_since(last) > ABANDONED_AFTER)
    };
    let all = Ledger::all(&app.folders).into_iter().map(|(_, ledger)| (ledger.peek(), ledger));
    let open: Vec<_> = all
        .filter(|(session, _)| is_abandoned(session))
        .map(|(session, ledger)| (session.last_active, ledger))
        .collect();
    let finding = format!("{} never ended", count(open.len(), "session"));
    Ok((!open.is_empty()).then(|| {
        Damage::litter("sessions", finding, move |_| {
            open.iter().try_for_each(|(last_active, ledger)| {
                let (at, facts) = (last_active.unwrap_or_default(), vec![Fact::Ended]);
                let end =
                    Redacted::new(Entry { at, subagent: None, branch: None, facts, event: None });
                ledger.expire()?;
                Ok(ledger.keeping_its_date(|| ledger.append(&end))?)
            })
        })
    }))
}

/// Most of a ledger is its events, which the database holds too.
pub fn oversized(app: &App) -> Result<Option<Damage>> {
    let is_large =
        |ledger: &Ledger| ledger.path().metadata().is_ok_and(|file| file.len() > LARGEST);
    let all = Ledger::all(&app.folders).into_iter().map(|(_, ledger)| ledger);
    let large: Vec<Ledger> = all.filter(|ledger| is_large(ledger) && ledger.peek().ended).collect();
    let finding = format!("{} over {} MiB", count(large.len(), "session log"), LARGEST >> 20);
    Ok((!large.is_empty()).then(|| {
        Damage::litter("sessions", finding, move |app| {
            history::catch_up(app)?;
            let _lock = ingest::lock(app)?;
            let bookmarks = Database::open(&app.folders.database())?.bookmarks()?;
            for ledger in large {
                if bookmarks.get(ledger.path()).is_some_and(|it| {
                    Some(it.stamp) == ledger.path().metadata().ok().map(|file| Stamp::of(&file))
                }) {
                    ledger.keeping_its_date(|| ledger.drop_events())?;
                }
            }
            Ok(())
        })
    }))
}
