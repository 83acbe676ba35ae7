//! `secret-shown` and `masked-value`: credentials are masked in a call's output, and a marker never takes one's place.

use serde_json::Value;
use wont_core::judge::{Breach, EventAnalysis, Subject, Write};
use wont_core::secrets::{Credentials, MASK, is_credential_file, line_prints_secret};
use wont_core::text::is_markdown;
use wont_shell::git::Git;
use wont_shell::{Command, FileKind, absolute, listed};

use crate::known_credentials;

/// The key under which a session remembers that something was masked in it.
pub const MASKED_ONCE: &str = "masked a credential";
/// Programs that print without failing, as long as their files are there.
const SURE: &str = "cat head tail seq date sleep echo printf cd pwd true : env printenv sort tr grep rg wc set export source .";
/// Programs to which a marker is a text like any other, unless they write it to a file.
const TEXT_TOOLS: &str = "grep egrep rg ag echo printf cat tee sed wont";

/// Masks the credentials in every text of a tool's response, and returns whether there were any.
pub fn mask_output(output: &mut Value, analysis: &EventAnalysis<'_>) -> bool {
    let mut texts = Vec::new();
    gather_texts(output, &mut texts);
    if texts.is_empty() {
        return false;
    }
    let seen: Vec<&str> = texts.iter().map(|text| text.as_str()).collect();
    let credentials = known_credentials::around(analysis, &seen);
    let path = match analysis.reads() {
        [file] => file.path.as_str(),
        _ => "",
    };
    let mut has_masked = false;
    for text in texts {
        if let Some(masked) = credentials.mask(path, text) {
            (*text, has_masked) = (masked, true);
        }
    }
    has_masked
}

/// The bytes of a picture are no text, though they are spelt as one.
fn gather_texts<'a>(value: &'a mut Value, texts: &mut Vec<&'a mut String>) {
    let is_binary =
        value["type"].as_str().is_some_and(|kind| listed("image audio pdf base64", kind));
    match value {
        Value::String(text) if text.len() >= 8 => texts.push(text),
        Value::Array(items) => items.iter_mut().for_each(|item| gather_texts(item, texts)),
        Value::Object(fields) if !is_binary => {
            for (_, field) in fields.iter_mut().filter(|(key, _)| *key != "inlineData") {
                gather_texts(field, texts);
            }
        }
        _ => {}
    }
}

/// A line that prints a credential and may fail, in a client that shows a failed command's output as it is.
pub(super) fn before_printing(analysis: &EventAnalysis<'_>) -> Vec<Breach> {
    let (world, line, commands) = (analysis.world, analysis.line(), &analysis.script().commands);
    let is_missing = |command: &Command, name: &str| {
        name.contains('.')
            && !name.contains('*')
            && world.kind(&absolute(&command.cwd, name)) == Some(FileKind::Missing)
    };
    let may_fail = |command: &Command| {
        let (program, words) = (command.invocation.program.as_str(), command.invocation.words());
        let files = &words[usize::from(listed("grep rg", program)).min(words.len())..];
        let lacks_a_file = || {
            !listed("echo printf", program) && files.iter().any(|name| is_missing(command, name))
        };
        command.proven_by_status
            && !command.is_wrapper
            && !program.is_empty()
            && (!listed(SURE, program) || lacks_a_file())
    };
    // A line with one of these is mostly after the names alone.
    let picks_parts = |command: &Command| match command.invocation.program.as_str() {
        "sed" => command
            .invocation
            .words()
            .iter()
            .any(|word| word.starts_with('s') && word.contains('=')),
        program => listed("cut awk", program),
    };
    if world.can_mask_failures()
        || !(line_prints_secret(line)
            || commands.iter().any(known_credentials::lists_own_variables))
        || commands.iter().any(picks_parts)
        || !commands.iter().any(may_fail)
    {
        return Vec::new();
    }
    if !known_credentials::named(analysis).has_any_to_mask() {
        return Vec::new();
    }
    let detail = "This line prints a credential and may fail, and a failed command's output cannot be masked. Print it in a call of its own, or end the line with `|| true`.";
    Vec::from_iter(
        commands.first().map(|first| Breach::new(Subject::Command(0, first).target(), detail)),
    )
}

pub(super) fn written_back(
    subject: Subject<'_>,
    analysis: &EventAnalysis<'_>,
) -> Option<Vec<Breach>> {
    let detail = match subject {
        Subject::Write(write, _) if puts_marker(write, analysis) => format!(
            "{} would get the marker in place of the real value. Add a line with `>>`, edit only lines that have no marker, or copy with a command.",
            write.place.name()
        ),
        Subject::Command(_, command) if takes_marker(command) && has_masked(analysis) => {
            "This command would get the marker, not the real value. Use the variable's name."
                .to_owned()
        }
        Subject::Text(tool, input)
            if tool.starts_with("mcp__") && is_a_value(input) && has_masked(analysis) =>
        {
            "This tool is given a marker. Ask the user to set that value.".to_owned()
        }
        _ => return Some(Vec::new()),
    };
    Some(vec![Breach::new(subject.target(), detail)])
}

fn has_masked(analysis: &EventAnalysis<'_>) -> bool {
    analysis.world.session().said_once.contains(MASKED_ONCE)
}

/// A marker in the midst of a sentence is talk about one.
fn is_a_value(text: &str) -> bool {
    text.match_indices(MASK).any(|(at, _)| {
        text[..at].ends_with(['"', '\'', '=', ':', '/']) || text[..at].split(' ').nth(2).is_none()
    })
}

fn takes_marker(command: &Command) -> bool {
    let values = command.variables.iter().map(|(_, value)| value);
    let mut texts = command.invocation.args.iter().chain(&command.stdin).chain(values);
    let is_text_tool = match Git::read(command) {
        Some(git) => !listed("remote config clone", git.subcommand),
        None => listed(TEXT_TOOLS, &command.invocation.program),
    };
    !command.is_wrapper && !is_text_tool && texts.any(|text| is_a_value(text))
}

fn puts_marker(write: &Write, analysis: &EventAnalysis<'_>) -> bool {
    let (world, path) = (analysis.world, write.place.path.as_str());
    // A line may reach thousands of files, which are not read unless it has a marker.
    let line = analysis.line();
    if write.removes() || (write.command.is_some() && !line.contains(MASK)) {
        return false;
    }
    let after = if write.is_spelt_out() { &write.texts(world).after } else { line };
    if !after.contains(MASK) {
        return false;
    }
    let before = world.read(&write.place.absolute()).unwrap_or_default();
    after.matches(MASK).count() > before.matches(MASK).count()
        && (is_credential_file(path)
            || Credentials::drops_one(path, &before, &[after])
            || (has_masked(analysis) && !is_markdown(path.as_ref())))
}
