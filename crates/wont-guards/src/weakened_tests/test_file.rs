//! A file of tests, read by its indentation, which serves every language alike.

use std::ops::Range;

use wont_core::text::code_lines;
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
/// What keeps a test from running, or from failing, in lower case.
const SKIPS: &[&str] = &[
    ".skip",
    "skipif",
    "skipunless",
    "skiptest",
    "@skip",
    "xfail",
    "expectedfailure",
    "importorskip",
    ".todo(",
    ".fixme(",
    ".failing(",
    ".fails(",
    "#[ignore",
    "#[should_panic",
    "#[cfg(any())]",
    "@disabled",
    "@ignore",
    "[ignore",
    "skip =",
    "skip=",
    "skip: ",
    "ignore: true",
    ":skip",
    "marktestskipped",
    "marktestincomplete",
    "assumetrue(false",
    "gtest_skip",
    "disabled_",
    "__test__ = false",
    "go:build ignore",
    "except assertionerror",
    "suppress(assertionerror",
];
const SKIPPING_STATEMENTS: &str = "xit xtest xdescribe xcontext xspecify skip pending";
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

pub(super) const SKIPS_IT: &str = "skips";
const DELETES_IT: &str = "deletes";
const LOOSENS_IT: &str = "takes an assertion out of";

pub(super) struct TestFile {
    /// Without comments and blank lines, in lower case.
    lines: Vec<String>,
}

impl TestFile {
    pub fn new(text: &str, path: &str) -> Self {
        let mut lines = Vec::new();
        let mut is_in_comment = false;
        for line in text.lines() {
            let trimmed = line.trim();
            is_in_comment |= trimmed.starts_with("/*");
            if !is_in_comment {
                lines.extend(code_lines(line, path).map(str::to_lowercase));
            }
            is_in_comment &= !trimmed.contains("*/");
        }
        Self { lines }
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    pub fn has_tests(&self) -> bool {
        self.tests() > 0
    }

    /// What the change from this text to `after` does to one test, as a verb for it.
    pub fn harm_to(&self, name: &str, after: &Self) -> Option<&'static str> {
        let old = self.find(name)?;
        let Some(new) = after.find(name) else {
            // It may only have been renamed, or written anew.
            return self
                .harm_to_any(after)
                .map(|harm| if harm == SKIPS_IT { harm } else { DELETES_IT });
        };
        if after.skips_of(new) > self.skips_of(old) {
            Some(SKIPS_IT)
        } else if after.tests() < self.tests()
            && after.starts_in(after.block(new)) < self.starts_in(self.block(old))
        {
            Some(DELETES_IT)
        } else {
            // An assertion may have gone into a helper, or into a test of its own.
            let has_fewer = after.assertions(after.block(new)) < self.assertions(self.block(old));
            (has_fewer && after.assertions(after.all()) < self.assertions(self.all()))
                .then_some(LOOSENS_IT)
        }
    }

    /// The same, where it is not known which of its tests fails.
    pub fn harm_to_any(&self, after: &Self) -> Option<&'static str> {
        let skips =
            |file: &Self| file.lines.iter().filter(|line| is_skip(line) || is_focus(line)).count();
        if self.lines.is_empty() {
            None
        } else if skips(after) > skips(self) {
            Some(SKIPS_IT)
        } else if after.tests() < self.tests() {
            Some(DELETES_IT)
        } else {
            (after.assertions(after.all()) < self.assertions(self.all())).then_some(LOOSENS_IT)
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
    let code = Vec::from_iter(line.split(['"', '\'', '`']).step_by(2)).concat();
    let first = code.trim_start().split(['(', ' ', '.']).next().unwrap_or_default();
    let is_method = code.contains(".skip(")
        && ![
            "t.skip",
            "it.skip",
            "test.skip",
            "describe.skip",
            "context.skip",
            "this.skip",
            "mark.skip",
        ]
        .iter()
        .any(|it| code.contains(it));
    (SKIPS.iter().any(|mark| code.contains(mark)) && !is_method)
        || (listed(SKIPPING_STATEMENTS, first) && !code.contains(" = "))
}

/// `it.only` skips all the others.
fn is_focus(line: &str) -> bool {
    ["it.only", "test.only", "describe.only", "fit(", "fit ", "fdescribe"]
        .iter()
        .any(|it| line.trim_start().starts_with(it))
}
