//! Each rule with its record, and its breaks before and after it was adopted.

use std::cmp::Reverse;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use wont_core::note::{Card, Scope};
use wont_core::replay::SessionBreaks;
use wont_core::spec::Action;
use wont_core::text::{clip, count, some_of};
use wont_store::history::StoredSession;

use super::chart::Chart;
use super::dates::Dates;
use crate::app::App;
use crate::learning::NotesWithEvidence;
use crate::replay::replay;

const MOST_ROWS: usize = 40;
const BARS: i64 = 28;

#[derive(Serialize)]
pub struct Row {
    pub id: String,
    pub text: String,
    pub action: Action,
    pub when: String,
    pub record: String,
    pub before: String,
    pub after: String,
    /// Only for a rule that was broken.
    pub chart: Option<Chart>,
    /// What stands in the place of a chart.
    pub tally: String,
}

pub struct Rules {
    /// Those that mattered most.
    pub rows: Vec<Row>,
    pub more: usize,
    pub breaks: usize,
    pub turned_back: usize,
}

pub fn rows(
    survey: &NotesWithEvidence<'_>,
    dates: &Dates<'_>,
    sessions: &[StoredSession],
) -> Result<Rules> {
    let has_spoken = |card: &Card| !survey.track_record(card).sessions.is_empty();
    let (built_in, own): (Vec<&Card>, Vec<&Card>) = survey
        .active()
        .filter(|card| card.rule.is_some())
        .partition(|card| card.scope == Scope::Builtin);
    // Built-in rules mostly turn on the state of files, which history does not have.
    let replayed =
        replay(survey.app, &own.iter().map(|card| ((*card).clone(), None)).collect::<Vec<_>>())?;
    // Going on after mere advice breaks nothing.
    let can_be_broken =
        |card: &Card| card.rule.as_ref().is_some_and(|rule| rule.forbids || !rule.needs.is_empty());
    let mut ranked: Vec<(&Card, &[SessionBreaks])> = own
        .into_iter()
        .zip(&replayed.rules)
        .map(|(card, rule)| {
            (card, if can_be_broken(card) { &rule.session_breaks[..] } else { &[] })
        })
        .collect();
    ranked.sort_by_key(|(card, session_breaks)| {
        Reverse((breaks_in(session_breaks), has_spoken(card)))
    });
    let breaks = ranked.iter().map(|(_, session_breaks)| breaks_in(session_breaks)).sum();
    let more = ranked.len().saturating_sub(MOST_ROWS);
    ranked.truncate(MOST_ROWS);
    ranked.extend(built_in.into_iter().filter(|card| has_spoken(card)).map(|card| (card, &[][..])));

    let span = sessions
        .first()
        .map(|first| first.started)
        .zip(sessions.iter().map(|session| session.ended).max());
    let row = |(card, session_breaks): (&Card, &[SessionBreaks])| {
        let adopted = dates.of(card);
        let side = |is_after: bool| {
            let those = session_breaks.iter().filter(|it| (it.at >= adopted) == is_after);
            let broken: usize = those.map(|it| it.broken).sum();
            match sessions.iter().filter(|it| (it.started >= adopted) == is_after).count() {
                0 if broken == 0 && is_after => "no session since".to_owned(),
                0 if broken == 0 => "no session before".to_owned(),
                sessions => format!("{broken} in {}", count(sessions.max(1), "session")),
            }
        };
        let since = if card.scope == Scope::Builtin {
            "built in".to_owned()
        } else {
            format!("since {}", survey.app.day(adopted))
        };
        Row {
            id: card.id.clone(),
            text: clip(&card.summary, 240).into_owned(),
            action: card.rule.as_ref().map(|rule| rule.action).unwrap_or_default(),
            when: survey.text(card).map(|text| some_of(&text.list("when"), 2)).unwrap_or_default(),
            record: if has_spoken(card) {
                format!("{since} · {}", survey.account(card).record)
            } else {
                format!("{since} · has not fired yet")
            },
            before: side(false),
            after: side(true),
            chart: span
                .filter(|_| breaks_in(session_breaks) > 0)
                .map(|span| chart(survey.app, session_breaks, adopted, span)),
            tally: match session_breaks {
                [] => String::new(),
                _ => format!("Never broken, in {}", count(sessions.len(), "session")),
            },
        }
    };
    let turned_back = survey
        .track_records
        .values()
        .flat_map(|track_record| &track_record.sessions)
        .map(|conduct| conduct.turned_back)
        .sum();
    Ok(Rules { rows: ranked.into_iter().map(row).collect(), more, breaks, turned_back })
}

fn breaks_in(session_breaks: &[SessionBreaks]) -> usize {
    session_breaks.iter().map(|it| it.broken).sum()
}

/// Equal periods, laid out from the adoption, so that no bar is partly before it and partly after.
fn chart(
    app: &App,
    session_breaks: &[SessionBreaks],
    adopted: Timestamp,
    (first, last): (Timestamp, Timestamp),
) -> Chart {
    let period = (last.as_second() - first.as_second()) / BARS + 1;
    let divide = adopted.clamp(first.min(last), last + SignedDuration::from_secs(1));
    let place =
        |at: Timestamp| (at.as_millisecond() - divide.as_millisecond()).div_euclid(period * 1000);
    let bar = |number: i64| {
        let broken: usize =
            session_breaks.iter().filter(|it| place(it.at) == number).map(|it| it.broken).sum();
        let from = app.day(divide + SignedDuration::from_secs(number * period));
        (
            broken,
            if number < 0 { "before" } else { "after" }.to_owned(),
            format!("{} from {from}", count(broken, "break")),
        )
    };
    let description = format!("Breaks from {} to {}", app.day(first), app.day(last));
    Chart::new(description, (place(first)..=place(last)).map(bar).collect(), 3)
        .divided_before(place(first).unsigned_abs() as usize)
}
