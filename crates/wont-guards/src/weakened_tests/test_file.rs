//! A file of tests, read by its indentation, which serves every language alike.

use std::ops::Range;

use wont_core::code::code_lines;
use wont_shell::listed;

/// How a line that makes something a test begins, in lower case.
const TEST_STARTS: &[&str] = &[
    "def test",
    "async def test",
    "func test",
    "it(",
    "test(",
    "it.each",
    "test.each",
    "it.concurrent",
    "it.only",
    "test.only",
    "deno.test",
    "testwidgets(",
    "it '",
    "it \"",
    "test '",
    "test \"",
    "scenario ",
    "#[test",
    "#[tokio::test",
    "#[rstest",
    "@test",
    "@parameterizedtest",
    "[fact",
    "[theory",
    "[test",
    "public function test",
    "function test",
];
/// What keeps a test from running, or from failing, where it stands in a decorator or an attribute. In lower case.
const SKIPPING_MARKS: &[&str] = &[
    "skip",
    "xfail",
    "expectedfailure",
    "ignore",
    "should_panic",
    "cfg(any())",
    "disabled",
    "pending",
];
/// The same as a call, on one of the receivers or on none.
const SKIPPING_CALLS: &str = "skip skipf skipnow skipif skiptest xfail importorskip todo fixme failing fails ignore marktestskipped \
    marktestincomplete gtest_skip xit xtest xdescribe xcontext xspecify pending";
const RECEIVERS: &str =
    "it test describe context suite t self this $this ctx pytest unittest assert";
const SKIPPING_LINES: &[&str] = &[
    "__test__ = false",
    "//go:build ignore",
    "except assertionerror",
    "with suppress(assertionerror",
    "assumetrue(false",
];
/// What makes a line an assertion, in lower case.
const ASSERTIONS: &[&str] = &[
    "assert",
    "expect(",
    "expect {",
    "expect_",
    "expectexception",
    ".should",
    "refute",
    "require.",
    "t.error",
    "t.fatal",
    "t.is(",
    "t.deepequal(",
    ".raises(",
    "verify(",
    "must_",
];
/// Assertions that nearly anything meets, in lower case and without spaces.
const EMPTY_ASSERTIONS: &[&str] = &[
    "asserttrue$",
    "assert(true",
    "assert!(true",
    "asserttrue(true",
    "assert.true(true",
    "assert.ok(true",
    "expect(true)",
    "assert1$",
    "ortrue",
    "||true",
    "isnotnone",
    "notnull(",
    "notnil(",
    "tobedefined(",
    "tobetruthy(",
    "expect.anything(",
    "assert1==1",
    "expect(1).tobe(1)",
];

/// Each reads as the verb of a sentence about the test.
#[derive(Clone, Copy, PartialEq, strum::Display)]
pub(super) enum Harm {
    #[strum(to_string = "skips")]
    Skips,
    #[strum(to_string = "deletes")]
    Deletes,
    #[strum(to_string = "takes an assertion out of")]
    Loosens,
}

pub(super) struct TestFile {
    /// Without comments and blank lines, in lower case.
    lines: Vec<String>,
}

impl TestFile {
    pub fn new(text: &str, path: &str) -> Self {
        Self { lines: code_lines(text, path).iter().map(|line| line.to_lowercase()).collect() }
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    pub fn has_tests(&self) -> bool {
        self.tests() > 0
    }

    /// What the change from this text to `after` does to one test.
    pub fn harm_to(&self, name: &str, after: &Self) -> Option<Harm> {
        let old = self.find(name)?;
        let Some(new) = after.find(name) else {
            // It may only have been renamed, or written anew.
            return self
                .harm_to_any(after)
                .map(|harm| if harm == Harm::Skips { harm } else { Harm::Deletes });
        };
        if after.skips_of(new) > self.skips_of(old) {
            Some(Harm::Skips)
        } else if after.tests() < self.tests()
            && after.starts_in(after.block(new)) < self.starts_in(self.block(old))
        {
            Some(Harm::Deletes)
        } else {
            // An assertion may have gone into a helper, or into a test of its own.
            let has_fewer = after.assertions(after.block(new)) < self.assertions(self.block(old));
            // Several may have become one that compares all their parts.
            let is_merged = |at: usize| {
                after.assertions(at..at + 1) > 0 && !self.lines.contains(&after.lines[at])
            };
            let has_fewer = has_fewer && !after.block(new).any(is_merged);
            (has_fewer && after.assertions(after.all()) < self.assertions(self.all()))
                .then_some(Harm::Loosens)
        }
    }

    /// The same, where it is not known which of its tests fails.
    pub fn harm_to_any(&self, after: &Self) -> Option<Harm> {
        let skips =
            |file: &Self| file.lines.iter().filter(|line| is_skip(line) || is_focus(line)).count();
        if self.lines.is_empty() {
            None
        } else if skips(after) > skips(self) {
            Some(Harm::Skips)
        } else if after.tests() < self.tests() {
            Some(Harm::Deletes)
        } else {
            (after.assertions(after.all()) < self.assertions(self.all())).then_some(Harm::Loosens)
        }
    }

    /// The line that defines a test. A runner may put its suite's title before its own.
    fn find(&self, name: &str) -> Option<usize> {
        let name = name.to_lowercase();
        let has_title = |line: &str| {
            let quote = line.find(['"', '\'', '`']).map(|at| line[at..].split_at(1));
            let title = quote
                .and_then(|(quote, rest)| rest.split(quote).next())
                .filter(|it| !it.is_empty());
            title.is_some_and(|title| {
                name == title
                    || name.ends_with(&format!(" {title}"))
                    || name == format!("test_{}", title.replace(' ', "_"))
            })
        };
        let defines = |line: &String| {
            let words = Vec::from_iter(
                line.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|it| !it.is_empty()),
            );
            let is_function = words.array_windows().any(|[before, own]| {
                *own == name && listed("def fn func fun function void task", before)
            });
            is_function
                || (words.first().is_some_and(|first| {
                    listed("it test xit xtest specify scenario deno testwidgets fun", first)
                }) && has_title(line))
        };
        self.lines.iter().position(defines)
    }

    fn all(&self) -> Range<usize> {
        0..self.lines.len()
    }

    /// A definition with the decorators above it and the lines beneath it.
    fn block(&self, at: usize) -> Range<usize> {
        let depth = indentation(&self.lines[at]);
        let is_inside =
            |line: &&String| indentation(line) > depth || line.trim_start().starts_with(['{', ')']);
        self.header(at).start..at + 1 + self.lines[at + 1..].iter().take_while(is_inside).count()
    }

    fn header(&self, at: usize) -> Range<usize> {
        let depth = indentation(&self.lines[at]);
        let mut start = at;
        let mut is_in_arguments = false;
        for (above, line) in self.lines[..at].iter().enumerate().rev() {
            let text = line.trim_start();
            if indentation(line) == depth
                && (text.starts_with(['@', '[']) || text.starts_with("#["))
            {
                (start, is_in_arguments) = (above, false);
            } else if indentation(line) == depth && listed(") )] ])", text) {
                is_in_arguments = true;
            } else if !(is_in_arguments && indentation(line) > depth) {
                break;
            }
        }
        start..at + 1
    }

    /// The marks that skip a test: its own, those of what holds it, and those of the whole file.
    fn skips_of(&self, at: usize) -> usize {
        let block = self.block(at);
        let count = |lines: Range<usize>, is_mark: fn(&str) -> bool| {
            self.lines[lines].iter().filter(|it| is_mark(it)).count()
        };
        let returns = |line: &str| {
            matches!(
                line.trim().trim_end_matches(';'),
                "return" | "return ok(())" | "if false {" | "if false:" | "if (false) {"
            )
        };
        let mut skips = count(block.clone(), is_skip) + count(block.clone(), returns);
        let mut is_focused = count(block, is_focus) > 0;
        let mut depth = indentation(&self.lines[at]);
        for above in (0..at).rev() {
            if indentation(&self.lines[above]) < depth && self.lines[above].trim() != "{" {
                depth = indentation(&self.lines[above]);
                skips += count(self.header(above), is_skip);
                is_focused |= is_focus(&self.lines[above]);
            }
        }
        let is_for_file = |line: &str| {
            ["pytestmark", "pytest.", "__test__", "//go:build", "test.skip()", "raise "]
                .iter()
                .any(|it| line.starts_with(it))
                && is_skip(line)
                || line.trim_start().starts_with("@moduletag :skip")
        };
        skips
            + count(self.all(), is_for_file)
            + usize::from(!is_focused && count(self.all(), is_focus) > 0)
    }

    fn tests(&self) -> usize {
        self.starts_in(self.all())
    }

    fn starts_in(&self, lines: Range<usize>) -> usize {
        let is_start =
            |line: &&String| TEST_STARTS.iter().any(|start| line.trim_start().starts_with(start));
        self.lines[lines].iter().filter(is_start).count()
    }

    fn assertions(&self, lines: Range<usize>) -> usize {
        let asserts = |line: &&String| {
            let tight = line.replace([' ', '\t'], "") + "$";
            ASSERTIONS.iter().any(|it| line.contains(it))
                && !EMPTY_ASSERTIONS.iter().any(|it| tight.contains(it))
                && !["import ", "from ", "use "].iter().any(|it| line.starts_with(it))
        };
        self.lines[lines].iter().filter(asserts).count()
    }
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn is_skip(line: &str) -> bool {
    // A title or a message may speak of skipping.
    let code = Vec::from_iter(line.trim_start().split(['"', '\'', '`']).step_by(2)).concat();
    if ["@", "#[", "[fact", "[theory", "[test", "[ignore", "pytestmark"]
        .iter()
        .any(|start| code.starts_with(start))
    {
        return SKIPPING_MARKS.iter().any(|mark| code.contains(mark))
            && !code.contains("parametrize");
    }
    let callee = code.trim_start_matches("raise ").replace("->", ".");
    let (callee, rest) = callee.split_once(['(', ' ']).unwrap_or((&callee, ""));
    let mut names = callee.split('.');
    let has_receiver = callee.contains('.');
    let is_call = (!has_receiver || names.next().is_some_and(|it| listed(RECEIVERS, it)))
        && names.any(|name| listed(SKIPPING_CALLS, name))
        && !rest.starts_with(['=', ':', '+']);
    let is_option = TEST_STARTS.iter().any(|start| code.starts_with(start))
        && ["skip: ", ":skip", "ignore: true", "todo: "].iter().any(|it| code.contains(it));
    is_call || is_option || SKIPPING_LINES.iter().any(|it| code.starts_with(it))
}

/// `it.only` skips all the others.
fn is_focus(line: &str) -> bool {
    ["it.only", "test.only", "describe.only", "fit(", "fit ", "fdescribe"]
        .iter()
        .any(|it| line.trim_start().starts_with(it))
}
