//! One rule's counts over history.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use crate::event::{Event, EventKind};
use crate::judge::Finding;

/// Each half of history needs this many chances before it is compared with the other.
const FEWEST_CHANCES_FOR_A_TREND: usize = 5;
/// How many standard errors the two rates must differ by.
const TREND_CONFIDENCE: f64 = 1.64;

#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// Events that the rule's `when` and `if` caught, the undecided among them.
    pub chances: usize,
    pub broken: usize,
    /// The breaches that were only tried, since a rule or the user stopped the call.
    pub stopped: usize,
    /// Breaches before the time that the rule counts from, which no other figure includes.
    pub broken_earlier: usize,
    /// Chances of which the record is too thin to tell.
    pub unknown: usize,
    /// Calls that the rule asked the user about, and that had a yes. They break nothing.
    pub approved: usize,
    /// The breaches. Those of one session are newest first.
    pub examples: Vec<Example>,
    /// The unknown chances, where they were asked for.
    pub unknown_examples: Vec<Example>,
    /// Decided chances and breaches by session, under the time of its first chance.
    by_session: BTreeMap<(Timestamp, String), (usize, usize)>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Example {
    pub date: Timestamp,
    pub session: String,
    pub call: String,
    pub detail: String,
    /// What `show` takes to open the session at this place.
    pub show: String,
    /// The client's id for the call, where the event is one.
    #[serde(skip)]
    pub call_id: Option<String>,
    #[serde(skip)]
    pub never_ran: bool,
}

/// How the rate of breaches in the later half of the chances compares with the earlier half.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Trend {
    Rising,
    Steady,
    Falling,
}

impl Tally {
    /// The number of sessions that broke the rule.
    pub fn sessions(&self) -> usize {
        self.by_session.values().filter(|(_, broken)| *broken > 0).count()
    }

    /// `None` where there is too little to go by.
    pub fn trend(&self) -> Option<Trend> {
        let decided = self.chances - self.unknown;
        let mut halves = [(0, 0); 2];
        for (chances, broken) in self.by_session.values() {
            let half = &mut halves[usize::from(halves[0].0 * 2 + chances > decided)];
            *half = (half.0 + chances, half.1 + broken);
        }
        if self.broken == 0
            || halves.iter().any(|(chances, _)| *chances < FEWEST_CHANCES_FOR_A_TREND)
        {
            return None;
        }
        let [earlier, later] =
            halves.map(|(chances, broken)| (chances as f64, broken as f64 / chances as f64));
        let rate = self.broken as f64 / decided as f64;
        let noise =
            TREND_CONFIDENCE * (rate * (1.0 - rate) * (1.0 / earlier.0 + 1.0 / later.0)).sqrt();
        Some(match later.1 - earlier.1 {
            change if change > noise => Trend::Rising,
            change if change < -noise => Trend::Falling,
            _ => Trend::Steady,
        })
    }

    /// Counts a chance in the one session that this tally has seen so far.
    pub(super) fn count(&mut self, event: &Event, finding: &Finding) {
        if self.by_session.is_empty() {
            self.by_session.insert((event.at, event.session.clone()), (0, 0));
        }
        let (decided, broken) = (
            usize::from(*finding != Finding::Unknown),
            usize::from(matches!(finding, Finding::Broken(_))),
        );
        self.chances += 1;
        self.unknown += 1 - decided;
        self.broken += broken;
        if matches!(&event.kind, EventKind::After { result, .. } if result.status.never_ran()) {
            self.stopped += broken;
        }
        self.by_session
            .values_mut()
            .for_each(|session| *session = (session.0 + decided, session.1 + broken));
    }

    /// Keeps the latest breaches, up to `limit`, and puts them in order.
    pub fn keep_latest(&mut self, limit: usize) {
        self.examples.sort_by(|a, b| (b.date, &b.session).cmp(&(a.date, &a.session)));
        self.examples.truncate(limit);
    }

    pub(super) fn merge(&mut self, mut other: Self) {
        self.chances += other.chances;
        self.broken += other.broken;
        self.stopped += other.stopped;
        self.broken_earlier += other.broken_earlier;
        self.unknown += other.unknown;
        self.approved += other.approved;
        self.by_session.extend(other.by_session);
        self.examples.append(&mut other.examples);
        self.unknown_examples.append(&mut other.unknown_examples);
    }
}
