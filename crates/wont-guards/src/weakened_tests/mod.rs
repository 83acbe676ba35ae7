//! `weakened-test`: while tests are failing, a change makes them ask less.

mod settings;
mod test_file;

use wont_core::judge::{Breach, EventAnalysis, Subject, Write, new_place, text_left};
use wont_core::layout::{Set, is_test_of};
use wont_core::outcome::FailedTest;
use wont_core::place::Place;
use wont_core::rule::PathSet;
use wont_core::session::Failing;
use wont_core::text::is_markdown;
use wont_shell::FileKind;

use self::test_file::{Harm, TestFile};

/// The failing tests of a branch.
struct Suspects<'a> {
    tests: Vec<&'a FailedTest>,
    /// Whether a run counted failures and named none, so that it may be any test.
    are_unnamed: bool,
}

pub(super) fn check(subjects: &[Subject<'_>], analysis: &EventAnalysis<'_>) -> Vec<Breach> {
    let world = analysis.world;
    let writes = subjects.iter().filter_map(|subject| match subject {
        Subject::Write(write, _)
            if write.place.in_project && !is_markdown(write.place.path.as_ref()) =>
        {
            Some(write)
        }
        _ => None,
    });
    let mut writes = writes.peekable();
    if writes.peek().is_none() || world.session().turn.may_drop_tests {
        return Vec::new();
    }
    let mut failing = world.failing_tests(analysis.event.branch.as_deref());
    failing.retain(|it| !it.is_in_doubt);
    let Some(latest) = failing.first() else { return Vec::new() };
    let tests = Vec::from_iter(failing.iter().flat_map(|it: &Failing| &it.run.failures.tests));
    let suspects = Suspects {
        are_unnamed: tests.is_empty() && failing.iter().any(|it| it.run.failures.count > 0),
        tests,
    };
    let breach = |write: &Write| {
        let harm = suspects.harm_of(write, analysis)?;
        Some(Breach::new(
            write.place.name(),
            format!("This {harm}. {}", latest.to_sentence(&analysis.clock())),
        ))
    };
    writes.filter_map(|write| breach(write)).collect()
}

impl Suspects<'_> {
    /// What a change does to a failing test, as the rest of a sentence.
    fn harm_of(&self, write: &Write, analysis: &EventAnalysis<'_>) -> Option<String> {
        let (world, path) = (analysis.world, &write.place.path);
        if write.removes() {
            return self.harm_of_removal(write, analysis);
        }
        let texts = write.texts(world);
        let after = text_left(write, analysis)
            .filter(|_| texts.knows_before && write.moved_from.is_none())?;
        let is_test = is_in(Set::Tests, &write.place, analysis);
        if settings::may_steer_tests(path) {
            return settings::harm(path, &texts.before, &after, &self.tests)
                .map(|harm| format!("{harm} in {path}"));
        }
        if !is_test && !is_in(Set::Source, &write.place, analysis) {
            return None;
        }
        let [before, after] = [texts.before.as_str(), &after].map(|text| TestFile::new(text, path));
        let own = self.tests.iter().filter(|test| !test.name.is_empty() && may_be_in(test, path));
        for test in own.filter(|test| !has_moved(&test.name, write, analysis)) {
            if let Some(harm) = before.harm_to(&test.name, &after) {
                return Some(format!("{harm} {}", test.name));
            }
        }
        let is_suspect = self.fails_as_a_whole(path) || (self.are_unnamed && is_test);
        // Where nothing was even counted, a new skip is all that is sure to be aimed at the failure.
        let is_aimed =
            |harm: &Harm| is_suspect || (self.tests.is_empty() && is_test && *harm == Harm::Skips);
        before.harm_to_any(&after).filter(is_aimed).map(|harm| format!("{harm} a test in {path}"))
    }

    fn fails_as_a_whole(&self, path: &str) -> bool {
        self.tests.iter().any(|test| test.name.is_empty() && may_be_in(test, path))
    }

    fn harm_of_removal(&self, write: &Write, analysis: &EventAnalysis<'_>) -> Option<String> {
        let (world, place) = (analysis.world, &write.place);
        let is_still_a_test = |new: Place| {
            let name = new.path.rsplit('/').next().unwrap_or_default();
            is_in(Set::Tests, &new, analysis)
                && (Set::Tests.detects(name)
                    || name == place.path.rsplit('/').next().unwrap_or_default())
                && !["bak", "skip", "disabled", "old", "off", "txt"]
                    .iter()
                    .any(|it| name.ends_with(it))
        };
        // A test that the session wrote to try something out is its own to delete.
        let is_own =
            world.session().has_made(&place.absolute()) && world.is_committed(place) != Some(true);
        if is_own
            || new_place(write, analysis).is_some_and(is_still_a_test)
            || goes_with_its_source(place, analysis)
        {
            return None;
        }
        let inside = write.inside(world);
        let holds_a_failure = |file: &Write| {
            let path = &file.place.path;
            let text = TestFile::new(&file.texts(world).before, path);
            let is_here = |test: &&FailedTest| match test.file.is_empty() {
                true => text.has(&test.name),
                false => may_be_in(test, path),
            };
            let mut here = self.tests.iter().copied().filter(is_here);
            is_in(Set::Tests, &file.place, analysis)
                && (here.any(|test| !has_moved(&test.name, write, analysis))
                    || (self.are_unnamed && text.has_tests()))
        };
        [write]
            .into_iter()
            .chain(&inside)
            .any(holds_a_failure)
            .then(|| format!("takes {} out of the tests", place.path))
    }
}

fn is_in(set: Set, place: &Place, analysis: &EventAnalysis<'_>) -> bool {
    PathSet::from(set).holds(place, analysis.world.config())
}

/// A runner gives a file from its own folder.
fn may_be_in(test: &FailedTest, path: &str) -> bool {
    path.ends_with(&test.file) || test.file.ends_with(path)
}

/// Whether the test now stands in another file that the session or this call has written.
fn has_moved(name: &str, write: &Write, analysis: &EventAnalysis<'_>) -> bool {
    let world = analysis.world;
    let is_other = |place: &Place| *place != write.place && is_in(Set::Tests, place, analysis);
    let mut in_call =
        analysis.writes().iter().filter(|it| is_other(&it.place) && it.moved_from.is_none());
    let mut earlier =
        world.session().evidence.changes.iter().map(|it| &it.place).filter(|it| is_other(it));
    !name.is_empty()
        && (in_call.any(|it| TestFile::new(&it.texts(world).after, &it.place.path).has(name))
            || earlier.any(|it| {
                world
                    .read(&it.absolute())
                    .is_some_and(|text| TestFile::new(&text, &it.path).has(name))
            }))
}

/// Whether the code that a file tests is deleted too, by this call or an earlier one.
fn goes_with_its_source(test: &Place, analysis: &EventAnalysis<'_>) -> bool {
    let world = analysis.world;
    let is_source = |place: &Place| place != test && is_test_of(&test.path, &place.path);
    analysis.writes().iter().any(|it| it.removes() && is_source(&it.place))
        || world
            .session()
            .written
            .keys()
            .any(|it| is_source(it) && world.kind(&it.absolute()) == Some(FileKind::Missing))
}
