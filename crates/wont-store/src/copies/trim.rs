//! The limits on copies, and which versions give way to them.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};

use super::state::State;

pub const LARGEST_FILE: u64 = 32 << 20;
/// For one project.
pub const LARGEST_STORE: u64 = 1 << 30;
/// From the time when a version ceased to be the file's.
pub const KEPT_FOR: SignedDuration = SignedDuration::from_hours(7 * 24);

/// A worktree's root, a path in it, and when the version was noticed.
type Key = (PathBuf, String, u64);

impl State {
    /// Drops the versions that are too old, and then the oldest until the rest fit into `limit` bytes. Returns whether
    /// there were any. The copy of a file that is still there and unsaved always stays.
    pub fn trim(&mut self, now: Timestamp, limit: u64) -> bool {
        let surplus = self.surplus(now, limit);
        if !surplus.is_empty() {
            self.retain(|root, path, version| {
                !surplus.contains(&(root.to_owned(), path.to_owned(), version.noticed))
            });
        }
        !surplus.is_empty()
    }

    fn surplus(&self, now: Timestamp, limit: u64) -> HashSet<Key> {
        let mut earlier = Vec::new();
        for (root, histories) in &self.worktrees {
            for (path, history) in histories {
                for (at, version) in history.0.iter().enumerate() {
                    let next = history.0.get(at + 1);
                    if next.is_some() || !version.is_unsaved() {
                        let until = next.unwrap_or(version).at;
                        let is_fresh = now.duration_since(until) <= KEPT_FOR;
                        // A large file that changes at every call must not push out what was lost.
                        let was_lost = is_fresh && next.is_some_and(|next| next.is_loss());
                        earlier.push(((was_lost, until), is_fresh, root, path, version));
                    }
                }
            }
        }
        earlier.sort_by_key(|(order, ..)| *order);

        let mut uses = HashMap::<&str, usize>::new();
        for id in self.versions().filter_map(|version| version.content.id()) {
            *uses.entry(id).or_default() += 1;
        }
        let (mut bytes, mut surplus) = (self.bytes(), HashSet::new());
        // With some room to spare, the next copy does not call for another rewrite.
        let target = if bytes > limit { limit - limit / 8 } else { limit };
        for (_, is_fresh, root, path, version) in earlier {
            let left = version.content.id().and_then(|id| uses.get_mut(id));
            if is_fresh && (bytes <= target || left.is_none()) {
                continue;
            }
            if let Some(left) = left {
                *left -= 1;
                if *left == 0 {
                    bytes = bytes.saturating_sub(version.content.bytes());
                }
            }
            surplus.insert((root.clone(), path.clone(), version.noticed));
        }
        surplus
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::super::history::{Content, Harm, Verdict, Version};
    use super::*;

    fn day(number: i64) -> Timestamp {
        Timestamp::from_second(number * 86_400).unwrap()
    }

    /// Each version takes 100 bytes, and is given as its file, its content, its day and whether it is a loss.
    fn state_of(versions: &[(&str, &str, i64, bool)]) -> State {
        let version = |&(path, id, at, is_loss): &(&str, &str, i64, bool)| {
            let harm = is_loss.then_some(Harm::Replaced);
            let version = Version {
                content: Content::Stored { id: id.into(), bytes: 100 },
                mode: 0o644,
                is_link: false,
                size: 100,
                modified: 0,
                stamp: 0,
                changed: 0,
                noticed: at.unsigned_abs(),
                at: day(at),
                session: String::new(),
                is_saved: false,
                verdict: Some(Verdict { harm, is_loss, ..Verdict::default() }),
            };
            (path.to_owned(), version)
        };
        let mut state = State::default();
        state.add(Path::new("/shop"), versions.iter().map(version).collect());
        state
    }

    fn left(state: &State) -> Vec<&str> {
        state.versions().filter_map(|version| version.content.id()).collect()
    }

    #[test]
    fn a_version_is_kept_for_a_week_after_it_was_replaced() {
        let mut state = state_of(&[("a", "a1", 0, false), ("a", "a2", 20, false)]);
        assert!(!state.trim(day(27), 1000));
        assert!(state.trim(day(28), 1000));
        assert_eq!(left(&state), ["a2"]);
        assert!(!state.trim(day(1000), 0));
    }

    #[test]
    fn the_oldest_versions_make_room_and_those_that_were_lost_go_last() {
        let mut state = state_of(&[
            ("a", "a1", 0, false),
            ("a", "a2", 1, true),
            ("b", "b1", 2, false),
            ("b", "b2", 3, false),
            ("b", "b3", 4, false),
        ]);
        state.trim(day(5), 490);
        assert_eq!(left(&state), ["a1", "a2", "b2", "b3"]);
        state.trim(day(5), 390);
        assert_eq!(left(&state), ["a1", "a2", "b3"]);
        state.trim(day(5), 0);
        assert_eq!(left(&state), ["a2", "b3"]);
    }
}
