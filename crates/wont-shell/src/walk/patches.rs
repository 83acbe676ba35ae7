//! `patch` and `git apply`, whose files are named inside a unified diff.

use super::files::Use;
use super::{Stream, Walker};
use crate::{Arguments, Change, absolute};

impl Walker<'_> {
    pub(super) fn apply_patch(
        &mut self,
        used: &Use,
        arguments: &Arguments,
        file: Option<&str>,
        input: &Stream,
    ) {
        let only_looks = arguments.has("--check --stat --numstat --summary --cached --dry-run");
        if self.shell.remote.is_some() || (only_looks && !arguments.has("--apply")) {
            return;
        }
        let source =
            file.map_or_else(|| input.clone(), |file| self.content(absolute(&used.folder, file)));
        let diff = match &source {
            Stream::File(file) => self.host().read(file),
            other => other.known().map(String::from),
        };
        // A diff may also rename files, or be in a form that is not read here.
        self.script.opaque = true;
        let is_git = used.invocation.program == "git";
        let folder = absolute(&used.folder, arguments.value("-d --directory").unwrap_or("."));
        let strip = arguments.value("-p --strip").and_then(|count| count.parse().ok());
        let strip = strip.unwrap_or(if is_git { 1 } else { usize::MAX });
        for part in parts(&diff.unwrap_or_default(), arguments.has("-R --reverse")) {
            let name = match arguments.words.first() {
                Some(named) if !is_git => named,
                _ => part.name.splitn(strip.saturating_add(1), '/').last().unwrap_or_default(),
            };
            let added = Some(part.added);
            let change = if part.is_new { Change::Append(added) } else { Change::Modify(added) };
            self.change(absolute(&folder, name), change, Some(used.index), false);
        }
    }
}

/// What a diff does to one file.
struct Part<'a> {
    name: &'a str,
    is_new: bool,
    added: String,
}

fn parts(diff: &str, is_reversed: bool) -> Vec<Part<'_>> {
    let mut parts: Vec<Part> = Vec::new();
    let mut lines = diff.lines().peekable();
    while let Some(line) = lines.next() {
        if let Some(old) = line.strip_prefix("--- ")
            && let Some(new) = lines.next_if(|next| next.starts_with("+++ "))
        {
            let names = if is_reversed { [&new[4..], old] } else { [old, &new[4..]] };
            let [old, new] =
                names.map(|name| name.split('\t').next().unwrap_or(name).trim_matches('"'));
            let name = if new == "/dev/null" { old } else { new };
            parts.push(Part { name, is_new: old == "/dev/null", added: String::new() });
        } else if let Some(added) = line.strip_prefix(if is_reversed { '-' } else { '+' })
            && let Some(part) = parts.last_mut()
        {
            part.added.extend([added, "\n"]);
        }
    }
    parts
}
