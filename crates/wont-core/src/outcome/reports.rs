//! Gives each summary in a section of output to the command that printed it.

use std::cmp::Ordering;
use std::ops::Range;

use wont_shell::{Command, Script, listed};

use super::echoes::Section;
use super::summaries::{self, Says};
use super::tools::{Expected, Tool};
use super::views::{MOST_COMMANDS, View};
use super::{Outcome, Verdicts};

const SILENT: &str =
    "cd pushd popd export set unset source . true sleep mkdir rm cp mv touch chmod test [";
/// Programs whose output never holds a tool's summary.
const HARMLESS: &str = "echo printf git ls wc pwd date which du df stat find";

/// A command whose output is in the section.
struct Printer {
    index: usize,
    view: View,
    /// `None` for a program that is no test runner, linter, compiler or script.
    expected: Option<Expected>,
}

type Line = Option<(Tool, Says)>;

/// The commands that show signs of having run, with what these signs say.
pub(super) fn read(section: &Section, verdicts: &Verdicts) -> Vec<(usize, Outcome)> {
    let script = verdicts.script;
    let printers = printers(script, section);
    let is_open = |printer: &&Printer| {
        printer.expected.is_some() && verdicts.outcomes[printer.index] == Outcome::Unknown
    };
    if !printers.iter().any(|printer| is_open(&printer)) {
        return Vec::new();
    }
    let lines: Vec<Line> = section.output.lines.iter().map(|line| summaries::says(line)).collect();
    let reading = Reading { section, verdicts, printers: &printers, lines: &lines };
    printers
        .iter()
        .filter(is_open)
        .filter_map(|printer| Some((printer.index, reading.outcome(printer, printer.expected?)?)))
        .collect()
}

fn printers(script: &Script, section: &Section) -> Vec<Printer> {
    let mut printers: Vec<Printer> = Vec::new();
    for (index, command) in
        script.commands.iter().enumerate().take(section.commands.end.min(MOST_COMMANDS))
    {
        let is_stage = printers.iter().any(|printer| printer.view.stages.contains(&index));
        if command.wraps == 0 && !is_stage && !listed(SILENT, &command.invocation.program) {
            let printer =
                |view| Printer { index, view, expected: Expected::of(&command.invocation) };
            printers.extend(View::of(script, index).map(printer));
        }
    }
    printers.retain(|printer| {
        section.commands.contains(printer.view.stages.last().unwrap_or(&printer.index))
    });
    printers
}

struct Reading<'a> {
    section: &'a Section<'a>,
    verdicts: &'a Verdicts<'a>,
    printers: &'a [Printer],
    lines: &'a [Line],
}

impl Reading<'_> {
    fn outcome(&self, printer: &Printer, expected: Expected) -> Option<Outcome> {
        let (possible, sure) = self.places(printer);
        let others = || self.printers.iter().filter(|other| other.index != printer.index);
        let program = |other: &Printer| self.command(other).invocation.program.as_str();
        // `cat old.log` or an unknown program could print any summary.
        let has_stranger =
            others().any(|other| other.expected.is_none() && !listed(HARMLESS, program(other)));
        let rivals: Vec<Expected> = others().filter_map(|other| other.expected).collect();
        let is_own = |&(at, tool): &(usize, Tool)| {
            let is_unclaimed = !rivals.iter().any(|rival| rival.may_fail_with(tool));
            let is_meant =
                expected.is_meant_for(tool) && !rivals.iter().any(|rival| rival.is_meant_for(tool));
            sure.contains(&at) || (!has_stranger && (is_unclaimed || is_meant))
        };
        let saying = |wanted| {
            possible.clone().filter_map(move |at| {
                self.lines[at].filter(|(_, says)| *says == wanted).map(|(tool, _)| (at, tool))
            })
        };
        let failures = || saying(Says::Failed).filter(|(_, tool)| expected.may_fail_with(*tool));
        if failures().any(|failure| is_own(&failure)) {
            return Some(Outcome::Failed);
        }
        if failures()
            .any(|(_, tool)| expected.is_meant_for(tool) || !rivals.contains(&Expected::Tool(tool)))
        {
            return None;
        }
        let summary = saying(Says::Passed).rev().take(MOST_COMMANDS).find(|summary @ (_, tool)| {
            expected.may_print(*tool)
                && (is_own(summary) || (!has_stranger && self.each_has_a_summary(*tool, expected)))
        });
        let has_passed = match summary {
            Some((at, tool)) => {
                self.is_conclusive(printer, expected, tool, &self.lines[at + 1..possible.end])
            }
            None if self.passed_in_silence(printer, expected) => true,
            None => return None,
        };
        Some(if has_passed { Outcome::Passed } else { Outcome::Unknown })
    }

    fn command(&self, printer: &Printer) -> &Command {
        &self.verdicts.script.commands[printer.index]
    }

    /// The lines that may be this printer's, and those that surely are, since each `tail` and `head`
    /// limits how many can be another's.
    fn places(&self, printer: &Printer) -> (Range<usize>, Range<usize>) {
        let total = self.lines.len();
        let most = |other: &Printer| match &self.command(other).invocation {
            echo if echo.program == "echo" && echo.args.concat().is_empty() => 1,
            _ => other.view.last.or(other.view.first).unwrap_or(total).min(total),
        };
        let sum = |side| {
            self.printers
                .iter()
                .filter(|other| other.index.cmp(&printer.index) == side)
                .map(most)
                .sum::<usize>()
        };
        let (before, own, after) = (sum(Ordering::Less), most(printer), sum(Ordering::Greater));
        match self.printers {
            [_] => (0..total, 0..total),
            // Standard error has gone round the pipes.
            _ if before + own + after < total => (0..total, 0..0),
            _ => (
                total.saturating_sub(own + after)..total.min(before + own),
                before..total.saturating_sub(after),
            ),
        }
    }

    /// Whether several runs of one tool have printed just as many summaries, all of success.
    fn each_has_a_summary(&self, tool: Tool, expected: Expected) -> bool {
        let runs = self
            .printers
            .iter()
            .filter_map(|printer| printer.expected)
            .filter(|other| other.may_print(tool));
        let summaries =
            self.lines.iter().filter(|line| **line == Some((tool, Says::Passed))).count();
        expected == Expected::Tool(tool)
            && !tool.reports_in_parts()
            && runs.clone().all(|run| run == expected)
            && runs.count() == summaries
    }

    /// Whether a failure would have shown, given a summary of success and the lines after it.
    fn is_conclusive(
        &self,
        printer: &Printer,
        expected: Expected,
        tool: Tool,
        after: &[Line],
    ) -> bool {
        let view = &printer.view;
        let invocation = &self.command(printer).invocation;
        let is_script = expected != Expected::Tool(tool);
        let is_last_word = after.iter().all(|line| matches!(line, Some((_, Says::Nothing))));
        let needs_end = is_script || tool.reports_in_parts() || !tool.other_failures().is_empty();
        // These go on after a failure, and do not repeat it at the end.
        let needs_start = tool == Tool::DotnetTest
            || (tool == Tool::Playwright && view.last.is_some_and(|count| count < 10))
            || (invocation.program == "npm"
                && invocation
                    .args
                    .iter()
                    .any(|arg| listed("-ws --workspaces -w --workspace", arg)))
            || (invocation.has_flag("--no-fail-fast")
                && !self.lines.contains(&Some((Tool::CargoTest, Says::Began))));
        !view.is_altered
            && tool.other_failures().iter().all(|line| view.shows(line))
            && (!needs_end || (self.shows_all(view.first) && !self.command(printer).diverts_errors))
            && (!needs_start || self.shows_all(view.last))
            && !after.contains(&Some((tool, Says::Began)))
            && (is_last_word || !(is_script || tool.passes_in_silence()))
            && (!is_script || (!view.is_selection() && view.shows("error: script failed")))
    }

    /// Whether output that is limited to this many lines is all there. Clients trim blank lines from its ends.
    fn shows_all(&self, limit: Option<usize>) -> bool {
        !self.section.output.is_cut && limit.is_none_or(|limit| self.lines.len() + 2 < limit)
    }

    fn passed_in_silence(&self, printer: &Printer, expected: Expected) -> bool {
        let view = &printer.view;
        // Silence says nothing of a command that never started, or that `timeout` ended.
        let has_run = view
            .stages
            .last()
            .is_some_and(|stage| self.verdicts.outcomes[*stage] == Outcome::Passed);
        matches!(expected, Expected::Tool(tool) if tool.passes_in_silence())
            && has_run
            && !self.command(printer).diverts_errors
            && !self.command(printer).wrapped_text.contains("timeout ")
            && !view.is_altered
            && !view.is_selection()
            && view.shows("src/a.ts(1,1): error TS1: problem")
            && view.last.or(view.first).is_none_or(|count| count > 2)
            && self.section.output.lines.iter().all(|line| line.is_empty())
    }
}
