//! The nudges: `commit-style`, `many-edits` and `source-without-test`.

use wont_core::judge::{Breach, EventAnalysis, Subject};
use wont_core::layout::{self, Set};
use wont_core::rule::PathSet;
use wont_core::secrets::redact;
use wont_core::text::{excerpt, some_of};

const FEWEST_COMMITS_FOR_A_CONVENTION: usize = 5;
/// The share of recent commits, in tenths, that makes a style the repository's convention.
const CONVENTION_TENTHS: usize = 8;

pub(super) fn commit_style(
    subject: Subject<'_>,
    analysis: &EventAnalysis<'_>,
) -> Option<Vec<Breach>> {
    let Subject::Commit(commit) = subject else { return Some(Vec::new()) };
    let Some(own) = Style::of(commit.message.as_deref()?) else { return Some(Vec::new()) };
    let log = analysis.world.git(
        &commit.folder,
        &["log", "-n", "40", "--no-merges", "--no-show-signature", "--format=%s"],
    )?;
    let example = convention(&log).filter(|(style, _)| *style != own);
    Some(Vec::from_iter(example.map(|(_, line)| {
        Breach::new("commit", format!("Commit subjects here look like \"{}\".", excerpt(line, 80)))
    })))
}

/// The style of nearly all of these subjects, one a line, in words.
pub fn commit_convention(subjects: &str) -> Option<String> {
    let (style, example) = convention(subjects)?;
    let style = match style {
        Style::Prefixed => "a prefix and a colon",
        Style::Ticket => "a ticket first",
        Style::Bracketed => "a tag in brackets first",
        Style::Emoji => "an emoji first",
        Style::Plain => "plain",
    };
    Some(format!("{style}, as in \"{}\"", excerpt(&redact(example), 60)))
}

/// The style that is the convention, and its latest example.
fn convention(subjects: &str) -> Option<(Style, &str)> {
    let styled: Vec<(Style, &str)> =
        subjects.lines().filter_map(|line| Some((Style::of(line)?, line))).collect();
    let is_convention = |style| {
        styled.iter().filter(|(each, _)| *each == style).count() * 10
            >= styled.len() * CONVENTION_TENTHS
    };
    let example = styled.iter().find(|(style, _)| is_convention(*style));
    example.copied().filter(|_| styled.len() >= FEWEST_COMMITS_FOR_A_CONVENTION)
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// `fix(cart): …`, or `cart: …`
    Prefixed,
    /// `SHOP-12 …`
    Ticket,
    /// `[cart] …`
    Bracketed,
    Emoji,
    Plain,
}

impl Style {
    /// `None` for a subject that git or a tool words.
    fn of(message: &str) -> Option<Self> {
        let subject = message.trim_start().lines().next()?;
        if ["Merge ", "Revert ", "fixup! ", "squash! ", "amend! ", "Bump "]
            .iter()
            .any(|start| subject.starts_with(start))
        {
            return None;
        }
        let is_ticket = |text: &str| {
            let (project, number) = text.split_once('-').unwrap_or_default();
            project.len() > 1
                && project.bytes().all(|byte| byte.is_ascii_uppercase())
                && number.starts_with(|c: char| c.is_ascii_digit())
        };
        let prefix = subject.split_once(": ").and_then(|(prefix, _)| prefix.split('(').next());
        Some(match subject.chars().next()? {
            _ if is_ticket(subject.trim_start_matches('[')) => Self::Ticket,
            '[' => Self::Bracketed,
            first if first == ':' || !(first.is_ascii() || first.is_alphabetic()) => Self::Emoji,
            _ if prefix.is_some_and(|prefix| !prefix.contains(' ')) => Self::Prefixed,
            _ => Self::Plain,
        })
    }
}

pub(super) fn many_edits(_: Subject<'_>, analysis: &EventAnalysis<'_>) -> Option<Vec<Breach>> {
    let edits = analysis.world.session().edits_since_commit;
    let limits = &analysis.world.config().health;
    let are_many = edits >= limits.nudge_edits
        || (edits >= limits.nudge_edits_cautious && analysis.world.is_cautious());
    // The user may have said to commit nothing.
    let is_wanted = !analysis.world.session().uncommittable.iter().any(Vec::is_empty);
    let is_due = are_many
        && is_wanted
        && analysis.event.subagent.is_none()
        && analysis.event.branch.is_some();
    Some(Vec::from_iter(
        is_due.then(|| Breach::new("edits", format!("{edits} edits are not committed yet."))),
    ))
}

pub(super) fn source_without_test(
    subject: Subject<'_>,
    analysis: &EventAnalysis<'_>,
) -> Option<Vec<Breach>> {
    let Subject::Commit(commit) = subject else { return Some(Vec::new()) };
    let world = analysis.world;
    let (tests, source) = (PathSet::from(Set::Tests), PathSet::from(Set::Source));
    let places: Vec<_> = analysis.files_of(commit)?.iter().map(|file| &file.place).collect();
    let holds_own_tests = |text: String| text.contains("#[cfg(test)]");
    let is_tested = places.iter().any(|place| tests.holds_anywhere(place, world.config()));
    let sources =
        places.iter().filter(|place| !is_tested && source.holds_anywhere(place, world.config()));
    let sources: Vec<_> = sources
        .filter(|place| !world.read(&place.absolute()).is_none_or(holds_own_tests))
        .collect();
    let Some(first) = sources.first() else { return Some(Vec::new()) };
    let files = world
        .git(&first.root, &["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?;
    let all_tests: Vec<&str> =
        files.split_terminator('\0').filter(|path| Set::Tests.detects(path)).collect();
    let names: Vec<&str> = sources.iter().map(|place| place.path.as_str()).collect();
    let own_test = all_tests
        .iter()
        .find(|test| names.iter().take(20).any(|name| layout::is_test_of(test, name)));
    let detail =
        format!("It has {} but not {}.", some_of(&names, 3), own_test.unwrap_or(&"any test"));
    Some(Vec::from_iter((!all_tests.is_empty()).then(|| Breach::new("commit", detail))))
}
