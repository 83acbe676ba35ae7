//! The order in which to take tasks: by urgency and importance.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use wont_shell::listed;

use crate::note::Card;

/// A task that is due within this many days is urgent.
const URGENT_DAYS: i32 = 1;

/// The first to do first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "snake_case")]
pub enum Rank {
    #[strum(to_string = "Urgent and important")]
    UrgentAndImportant,
    Urgent,
    Important,
    Other,
    Someday,
}

impl Rank {
    pub fn of(task: &Card, today: Date) -> Self {
        let is_due = task.due.is_some_and(|due| (due - today).get_days() <= URGENT_DAYS);
        match Self::by_priority(task.priority.as_deref().unwrap_or_default()) {
            Self::Important if is_due => Self::UrgentAndImportant,
            Self::Other | Self::Someday if is_due => Self::Urgent,
            rank => rank,
        }
    }

    fn by_priority(priority: &str) -> Self {
        let priority = priority.to_lowercase();
        let words = priority.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let words: Vec<&str> = words.collect();
        let says = |names: &str| {
            let is_denied = |place: usize| place > 0 && listed("not non", words[place - 1]);
            (0..words.len()).any(|place| listed(names, words[place]) && !is_denied(place))
        };
        match (says("urgent critical 0 p0"), says("important high highest critical 0 p0 1 p1")) {
            (true, true) => Self::UrgentAndImportant,
            (true, false) => Self::Urgent,
            (false, true) => Self::Important,
            _ if says("low lowest someday 3 p3 4 p4") => Self::Someday,
            _ => Self::Other,
        }
    }
}

/// Within a rank the nearest date comes first, then the user's own, then the newest.
pub fn sort(tasks: &mut [&Card], today: Date) {
    tasks.sort_by_cached_key(|&task| {
        let standing = (!task.is_users_own(), std::cmp::Reverse(task.modified), &task.id);
        (Rank::of(task, today), task.due.is_none(), task.due, standing)
    });
}
