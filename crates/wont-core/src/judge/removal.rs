//! What a change takes away.

use std::borrow::Cow;

use regex::Regex;
use wont_shell::{Invocation, delimited};

use super::{EventAnalysis, Write};
use crate::place::Place;

/// Where the file goes, if the line moves it or a folder above it.
pub fn new_place(write: &Write, analysis: &EventAnalysis<'_>) -> Option<Place> {
    let file = write.place.absolute();
    analysis.writes().iter().filter(|_| write.removes()).find_map(|arrival| {
        let inside = file.strip_prefix(arrival.moved_from.as_ref()?.absolute()).ok()?;
        Some(analysis.world.place(&arrival.place.absolute().join(inside)))
    })
}

/// The file's text afterwards. `None` where that cannot be known.
pub fn text_left<'a>(write: &'a Write, analysis: &EventAnalysis<'_>) -> Option<Cow<'a, str>> {
    let texts = write.texts(analysis.world);
    if !write.is_edited_in_place() {
        return texts.holds_all_added.then_some(texts.after.as_str().into());
    }
    let editor = &analysis.script().commands[write.command?].invocation;
    let is_known = editor.program.ends_with("sed") && texts.holds_all_kept;
    is_known.then(|| after_sed(editor, &texts.before)).flatten().map(Cow::Owned)
}

enum Address {
    Line(usize),
    Match(Regex),
}

/// Follows the `d` and `s` commands of a `sed`, and gives up on any other.
fn after_sed(sed: &Invocation, text: &str) -> Option<String> {
    let arguments = sed.arguments_with("-e --expression");
    let mut scripts: Vec<&str> = arguments.values("-e --expression").collect();
    scripts.extend(
        arguments.words.iter().find(|word| !word.is_empty()).filter(|_| scripts.is_empty()),
    );
    let is_extended = arguments.has("-E -r --regexp-extended");
    let script = scripts.join(";");
    let (mut rest, mut lines) = (script.trim(), Vec::from_iter(text.lines().map(Cow::Borrowed)));
    let all_lines = lines.len();
    while !rest.is_empty() {
        let first = address(&mut rest, lines.len(), is_extended);
        let last = rest.strip_prefix(',').and_then(|after| {
            rest = after;
            address(&mut rest, lines.len(), is_extended)
        });
        // Sed numbers the lines of its input, which an earlier `d` has shifted here.
        if lines.len() < all_lines
            && [&first, &last].iter().any(|it| matches!(it, Some(Address::Line(_))))
        {
            return None;
        }
        let mut chosen = chosen(&lines, first, last).into_iter();
        let mut command = rest.trim_start().chars();
        match (command.next()?, command.clone().next()) {
            ('d', _) => {
                lines.retain(|_| chosen.next() != Some(true));
                rest = command.as_str();
            }
            ('s', Some(delimiter)) => {
                let (pattern, after) =
                    delimited(&command.as_str()[delimiter.len_utf8()..], delimiter)?;
                let (replacement, after) = delimited(after, delimiter)?;
                rest = after.trim_start_matches(['g', 'I', 'i']);
                let limit = usize::from(!after[..after.len() - rest.len()].contains('g'));
                let (pattern, replacement) = (regex(pattern, is_extended)?, template(replacement));
                for line in lines.iter_mut().filter(|_| chosen.next() == Some(true)) {
                    *line = pattern.replacen(line, limit, &replacement).into_owned().into();
                }
            }
            _ => return None,
        }
        rest = rest.trim_start_matches([';', ' ', '\n']);
    }
    Some(lines.join("\n"))
}

fn address(rest: &mut &str, last_line: usize, is_extended: bool) -> Option<Address> {
    let digits = rest.len() - rest.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let (address, after) = match rest.chars().next()? {
        '$' => (Address::Line(last_line), &rest[1..]),
        '/' => {
            let (pattern, after) = delimited(&rest[1..], '/')?;
            (Address::Match(regex(pattern, is_extended)?), after)
        }
        _ => (Address::Line(rest[..digits].parse().ok()?), &rest[digits..]),
    };
    *rest = after;
    Some(address)
}

fn chosen(lines: &[Cow<'_, str>], first: Option<Address>, last: Option<Address>) -> Vec<bool> {
    let mut is_inside = false;
    let choose = |(line, number): (&Cow<'_, str>, usize)| {
        let is_at = |address: &Address| match address {
            Address::Line(wanted) => *wanted == number,
            Address::Match(regex) => regex.is_match(line),
        };
        let is_chosen = is_inside || first.as_ref().is_none_or(is_at);
        let goes_on = |last: &Address| match last {
            Address::Line(end) => number < *end,
            Address::Match(_) => !(is_inside && is_at(last)),
        };
        is_inside = is_chosen && last.as_ref().is_some_and(goes_on);
        is_chosen
    };
    lines.iter().zip(1..).map(choose).collect()
}

/// In a basic regex these signs are syntax only after a backslash.
fn regex(pattern: &str, is_extended: bool) -> Option<Regex> {
    let (mut source, mut is_escaped) = (String::new(), false);
    for next in pattern.chars() {
        if !is_extended && "(){}+?|".contains(next) {
            if is_escaped { _ = source.pop() } else { source.push('\\') }
        }
        source.push(next);
        is_escaped = next == '\\' && !is_escaped;
    }
    Regex::new(&source).ok()
}

fn template(replacement: &str) -> String {
    let text = replacement.replace('$', "$$").replace('&', "${0}").replace(r"\n", "\n");
    (1..10).fold(text, |text, group| text.replace(&format!("\\{group}"), &format!("${{{group}}}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sed_deletes_and_replaces_as_it_would() {
        let after =
            |script| after_sed(&Invocation::new("sed", ["-i", script, "f"]), "a(1)\nb\nc\nd\n");
        assert_eq!(after("/a(/d").unwrap(), "b\nc\nd");
        assert_eq!(after("2,3d").unwrap(), "a(1)\nd");
        assert_eq!(after("/b/,$d").unwrap(), "a(1)");
        assert_eq!(after(r"s/\(b\|c\)/# \1/;1d").unwrap(), "# b\n# c\nd");
        assert_eq!(after("/b/{n;d}"), None);
    }
}
