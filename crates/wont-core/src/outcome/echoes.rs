//! What a line's own `echo` commands reveal: a status, that a chain got that far, and where one
//! command's output ends and the next one's begins.

use std::collections::HashMap;
use std::ops::Range;

use wont_shell::{Command, Script, listed, unknown};

use super::lines::Output;
use super::summaries::{self, Says};
use super::{Verdicts, views};

/// The commands between two echoes, and what they printed.
pub(super) struct Section<'a> {
    pub commands: Range<usize>,
    pub output: Output<'a>,
}

/// Splits the output at the echoes. Each group that is added to `suspects` holds a command that failed.
pub(super) fn split<'a>(
    script: &Script,
    output: Output<'a>,
    verdicts: &mut Verdicts,
    suspects: &mut Vec<Vec<usize>>,
) -> Vec<Section<'a>> {
    let mut echoes: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, command) in script.commands.iter().enumerate().take(views::MOST_COMMANDS) {
        if let Some(text) = echoed(command).filter(|_| views::is_unredirected(script, index)) {
            echoes.entry(text).or_default().push(index);
        }
    }
    // A text that shows more or less often than it is echoed cannot be told from other output.
    let mut found: Vec<(usize, usize, Option<&str>)> = Vec::new();
    for (text, commands) in &echoes {
        let matches = output
            .lines
            .iter()
            .enumerate()
            .filter_map(|(at, line)| Some((at, filling(text, line)?)));
        let matches: Vec<_> = matches.collect();
        if matches.len() == commands.len() {
            found.extend(
                commands.iter().zip(matches).map(|(index, (at, status))| (*index, at, status)),
            );
        }
    }
    found.sort_unstable();

    let section = |commands, lines: &[&'a str]| Section {
        commands,
        output: Output { lines: lines.to_vec(), is_cut: output.is_cut },
    };
    let mut sections = Vec::new();
    let (mut first_command, mut first_line) = (0, 0);
    for (index, at, status) in found {
        let Some(before) = output.lines.get(first_line..at) else { continue };
        let reported = reported_on(script, index);
        match status {
            Some("0") => verdicts.all_passed(&reported),
            Some(_) => suspects.push(reported),
            // A runner may itself print `OK` or `PASS`, so its own word of failure goes first.
            None if is_runner_word(output.lines[at]) => {
                let is_failure = |line: &&str| {
                    summaries::says(line).is_some_and(|(_, says)| says == Says::Failed)
                };
                if at + 1 < output.lines.len() && output.lines.iter().any(is_failure) {
                    continue;
                }
            }
            None => {}
        }
        verdicts.ran(index);
        sections.push(section(first_command..index, before));
        (first_command, first_line) = (index + 1, at + 1);
    }
    sections.push(section(first_command..script.commands.len(), &output.lines[first_line..]));
    sections
}

fn is_runner_word(line: &str) -> bool {
    listed("ok pass passed done success", &line.to_ascii_lowercase())
        || summaries::says(line).is_some_and(|(_, says)| says == Says::Passed)
}

/// The one line that a command prints, with a mark where a status goes.
fn echoed(command: &Command) -> Option<String> {
    let args = &command.invocation.args;
    let text = match (command.invocation.program.as_str(), args.as_slice()) {
        ("echo", [option, words @ ..]) if option == "-e" => words.join(" "),
        ("echo", words) => words.join(" "),
        ("printf", [format]) => format.clone(),
        ("printf", [format, value]) => format.replace("%d", value).replace("%s", value),
        _ => return None,
    };
    let text = text.replace("\\n", "\n").trim().to_owned();
    let tells_status = command.text.contains("$?") || command.text.contains("${PIPESTATUS[0]}");
    let marks = text.matches(unknown::MARK).count();
    (!text.is_empty() && !text.contains('\n') && marks == usize::from(tells_status)).then_some(text)
}

/// Matches a line against an echo's text, and gives the status that stands in place of its mark.
fn filling<'a>(text: &str, line: &'a str) -> Option<Option<&'a str>> {
    let Some((before, after)) = unknown::around(text) else {
        return (text == line).then_some(None);
    };
    let status = line.strip_prefix(before)?.strip_suffix(after)?;
    status.parse::<u8>().is_ok().then_some(Some(status))
}

/// The commands that passed if the status that this one echoes is 0.
fn reported_on(script: &Script, index: usize) -> Vec<usize> {
    let echo = &script.commands[index];
    if !echo.text.contains("${PIPESTATUS[0]}") {
        return echo.status_of.clone();
    }
    let first_stage =
        std::iter::successors(index.checked_sub(1), |stage| script.commands[*stage].piped_from)
            .last();
    // After `a && b | tail`, the status is that of `a` if it failed.
    first_stage
        .into_iter()
        .flat_map(|stage| script.commands[stage].requires.iter().copied().chain([stage]))
        .collect()
}
