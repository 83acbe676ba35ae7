//! Shares a budget among the parts of a briefing, so that none crowds out the rest.

use std::collections::BTreeMap;

use super::{Briefing, note_line};
use crate::note::{Card, Scope};
use crate::text::clip;

/// How many lines that do not fit are passed over in search of a shorter one.
const MOST_PASSED_OVER: usize = 8;
const SHORTEST_CLIP: usize = 40;

pub(super) struct Part<'a> {
    pub heading: String,
    /// The best first.
    pub lines: Vec<Line<'a>>,
    pub report: Option<Report>,
    weight: usize,
    most_bytes: usize,
}

/// Where a briefing lists the lines of a part that it holds.
type Report = for<'b> fn(&'b mut Briefing<'_>) -> &'b mut Vec<usize>;

pub(super) enum Line<'a> {
    Note(&'a Card),
    Text(String),
}

impl<'a> Part<'a> {
    pub fn of_notes(heading: &str, weight: usize, notes: &[&'a Card]) -> Self {
        Self {
            heading: heading.to_owned(),
            weight,
            lines: notes.iter().copied().map(Line::Note).collect(),
            most_bytes: usize::MAX,
            report: None,
        }
    }

    pub fn of_text(heading: String, weight: usize, lines: Vec<String>) -> Self {
        Self {
            heading,
            weight,
            lines: lines.into_iter().map(Line::Text).collect(),
            most_bytes: usize::MAX,
            report: None,
        }
    }

    pub fn reporting(self, report: Report) -> Self {
        Self { report: Some(report), ..self }
    }

    pub fn within(self, most_bytes: usize) -> Self {
        Self { most_bytes, ..self }
    }

    /// The room for its heading and the shortest form of its first line.
    pub fn least_bytes(&self) -> usize {
        let least = |line: &Line<'_>| {
            let (whole, label) = line.whole_and_label()?;
            Some(self.heading.len() + whole.len().min(SHORTEST_CLIP + label.len()) + 2)
        };
        self.lines.iter().find_map(least).unwrap_or(0)
    }
}

/// For each part, the lines that are told, by their index. Each part first fills its own share;
/// what is left over then goes to the parts in order.
pub(super) fn choose(parts: &[Part<'_>], budget: usize) -> Vec<BTreeMap<usize, String>> {
    let weights: usize =
        parts.iter().filter(|part| !part.lines.is_empty()).map(|part| part.weight).sum();
    let mut fitting = Fitting { left: budget, left_for_repository: budget / 2 };
    let mut chosen = vec![BTreeMap::new(); parts.len()];
    let spare = budget.saturating_sub(parts.iter().map(Part::least_bytes).sum());
    // Where not even the least of each part fits, it is the last notes that go, and not the map after them.
    if let Some((map, chosen)) = parts.last().zip(chosen.last_mut()).filter(|_| spare == 0) {
        fitting.fill(map, chosen, map.least_bytes());
    }
    for (part, chosen) in parts.iter().zip(&mut chosen) {
        fitting.fill(part, chosen, part.least_bytes() + spare * part.weight / weights.max(1));
    }
    for (part, chosen) in parts.iter().zip(&mut chosen) {
        fitting.fill(part, chosen, budget);
    }
    chosen
}

struct Fitting {
    left: usize,
    left_for_repository: usize,
}

impl Fitting {
    fn fill(&mut self, part: &Part<'_>, chosen: &mut BTreeMap<usize, String>, share: usize) {
        let repository_floor =
            self.left_for_repository.saturating_sub(part.least_bytes().max(share / 2));
        let size = |chosen: &BTreeMap<usize, String>| {
            chosen.values().map(|text| text.len() + 1).sum::<usize>()
        };
        let mut passed_over = 0;
        for (index, line) in part.lines.iter().enumerate() {
            let is_shared = matches!(line, Line::Note(note) if note.scope == Scope::Shared);
            if chosen.contains_key(&index) || (is_shared && passed_over >= MOST_PASSED_OVER) {
                continue;
            }
            let heading = part.heading.len() + 1;
            let unpaid_heading = if chosen.is_empty() { heading } else { 0 };
            let mut room = share
                .min(part.most_bytes)
                .saturating_sub(size(chosen) + heading)
                .min(self.left.saturating_sub(unpaid_heading));
            if is_shared {
                room = room.min(self.left_for_repository - repository_floor);
            }
            let Some(text) = line.within(room.saturating_sub(1), chosen.is_empty()) else {
                passed_over += 1;
                if passed_over >= MOST_PASSED_OVER && !is_shared {
                    return;
                }
                continue;
            };
            self.left -= text.len() + 1 + unpaid_heading;
            self.left_for_repository -= if is_shared { text.len() + 1 } else { 0 };
            chosen.insert(index, text);
        }
    }
}

impl Line<'_> {
    /// A part's first line is shortened rather than left out, so that every part is there.
    fn within(&self, room: usize, is_first: bool) -> Option<String> {
        let (whole, label) = self.whole_and_label()?;
        if whole.len() <= room {
            return Some(whole);
        }
        let room =
            room.checked_sub(label.len()).filter(|room| is_first && *room >= SHORTEST_CLIP)?;
        Some(format!("{}{label}", clip(&whole[..whole.len() - label.len()], room)))
    }

    fn whole_and_label(&self) -> Option<(String, String)> {
        match self {
            Self::Note(note) => Some((note_line(note), format!(" {}", note.label()))),
            Self::Text(text) => Some((text.clone(), String::new())),
        }
    }
}
