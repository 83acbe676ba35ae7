//! Whether one task takes back what an earlier one did.

use std::collections::BTreeSet;

use super::PastTask;
use super::lines::FileTrace;
use super::wording::subject_of;

const UNDOING: [&str; 9] = [
    "revert",
    "undo ",
    "roll back",
    "rollback",
    "rolled back",
    "go back",
    "switch back",
    "switched back",
    "back out",
];
/// These undo something only if it is named after them.
const DROPPING: [&str; 9] = [
    "remove ",
    "drop ",
    "replace ",
    "instead of ",
    "stop using ",
    "no longer ",
    "get rid of ",
    "switch from ",
    "away from ",
];
const OBJECT_WORDS: usize = 5;
/// The kinds of commit, which are no subject.
const LABELS: &str = "feat chore docs refactor plan implement";

type Lines = fn(&FileTrace) -> &Vec<u32>;

impl PastTask {
    pub fn reverses(&self, earlier: &Self) -> bool {
        self.started > earlier.ended
            && (self.reverts_commit_of(earlier)
                || self.undoes_lines_of(earlier)
                || self.says_it_undoes(earlier))
    }

    fn reverts_commit_of(&self, earlier: &Self) -> bool {
        let mut reverted =
            self.commits.iter().filter_map(|it| it.strip_prefix("Revert \"")?.strip_suffix('"'));
        reverted.any(|subject| earlier.commits.iter().any(|it| it == subject))
    }

    /// How many of the other's lines of one kind are among its own of some kind, and out of how many.
    fn share(&self, earlier: &Self, of: Lines, among: Lines) -> (usize, usize) {
        let own = BTreeSet::from_iter(self.traces.iter().flat_map(among));
        let theirs = Vec::from_iter(earlier.traces.iter().flat_map(of));
        (theirs.iter().filter(|line| own.contains(*line)).count(), theirs.len())
    }

    /// It took out most of what the other put in, and put back what the other took out.
    fn undoes_lines_of(&self, earlier: &Self) -> bool {
        let share = |of: Lines, among: Lines| self.share(earlier, of, among);
        let (taken_out, added) = share(|it| &it.added, |it| &it.removed);
        let (put_back, removed) = share(|it| &it.removed, |it| &it.added);
        let is_only_moved = share(|it| &it.added, |it| &it.added).0 > 0;
        // Where the other only added, a rewrite takes its lines out too, but brings as many of its own.
        let is_undone = match removed {
            0 => self.traces.iter().map(|it| it.added.len()).sum::<usize>() * 2 < taken_out,
            _ => put_back * 2 >= removed,
        };
        taken_out * 3 >= added * 2 && taken_out + put_back > 0 && is_undone && !is_only_moved
    }

    fn says_it_undoes(&self, earlier: &Self) -> bool {
        let texts = |task: &Self| {
            Vec::from_iter(task.commits.iter().chain([&task.asked]).map(|it| it.to_lowercase()))
        };
        let (own, theirs) = (texts(self), texts(earlier));
        let shares_file = self.files.iter().any(|file| earlier.files.contains(file));
        let is_apart = !shares_file && !self.files.is_empty() && !earlier.files.is_empty();
        // Two requests to remove the same thing agree.
        let is_undoing =
            |text: &String| UNDOING.iter().chain(&DROPPING).any(|it| text.contains(it));
        // A question about undoing changes nothing.
        if is_apart
            || (self.files.is_empty() && self.commits.is_empty())
            || !(self.has_outcome() && earlier.has_outcome())
            || theirs.iter().any(is_undoing)
        {
            return false;
        }
        let mut subject = subject_of(&theirs.join(" "));
        subject.retain(|word| !wont_shell::listed(LABELS, word));
        let names_it =
            |text: &str, least: usize| subject_of(text).intersection(&subject).count() >= least;
        // A feature may roll something back too, and then it leaves the other's lines where they are.
        let (taken_out, added) = self.share(earlier, |it| &it.added, |it| &it.removed);
        let may_have_undone = self.traces.is_empty() || added == 0 || taken_out * 2 > added;
        own.iter().any(|text| {
            let objects =
                DROPPING.iter().filter_map(|verb| text.split_once(verb)).map(|(_, rest)| {
                    // What follows "from" or "in" is only where it was.
                    let words = rest.split(' ').take_while(|word| {
                        !wont_shell::listed("from in on of with to for and", word)
                    });
                    Vec::from_iter(words.take(OBJECT_WORDS)).join(" ")
                });
            let is_the_subject = |object: String| {
                subject_of(&object).is_subset(&subject)
                    && names_it(&object, if shares_file { 1 } else { 2 })
            };
            (may_have_undone && UNDOING.iter().any(|it| text.contains(it)) && names_it(text, 2))
                || objects.into_iter().any(is_the_subject)
        })
    }
}
