//! Programs that edit a file in place: `sed`, `perl` and `awk`, and those that set a key in their own settings.

use super::Walker;
use super::files::Use;
use crate::syntax::word::unescape;
use crate::{Change, Invocation};

impl Walker<'_> {
    pub(super) fn edit_settings(&mut self, used: &Use) {
        self.script.opaque |= self.shell.remote.is_none();
        let invocation = used.invocation;
        let arguments = match invocation.program.as_str() {
            "claude" | "dotenv" => invocation.arguments_with("-s --scope -f --file"),
            _ => invocation.arguments(),
        };
        let is_for_project =
            invocation.args.iter().any(|word| word == "project" || word.ends_with("=project"));
        let file = match (invocation.program.as_str(), &arguments.words[..]) {
            _ if arguments.has("-w --workspace -F --filter --prefix -C --dir --cwd") => return,
            ("claude", ["mcp", "add" | "add-json", ..]) if is_for_project => ".mcp.json",
            ("dotenv", ["set", ..]) => arguments.value("-f --file").unwrap_or(".env"),
            (_, ["pkg", "set", ..] | ["pm", "pkg", "set", ..]) => "package.json",
            (_, ["config", "set", ..] | ["set", ..]) if is_for_project => ".npmrc",
            _ => return,
        };
        self.change_one(used, file, Change::Modify(Some(invocation.args.join(" "))));
    }

    pub(super) fn edit_in_place(&mut self, used: &Use) {
        let program = used.invocation.program.as_str();
        let (is_sed, is_awk) = (program.ends_with("sed"), program.ends_with("awk"));
        // The backup suffix in `-i.bak` is no bundle of flags.
        let args = used.invocation.args.iter().map(|word| match word.split_once("i.") {
            Some((flags, _))
                if flags.starts_with('-') && flags[1..].chars().all(char::is_alphanumeric) =>
            {
                format!("{flags}i")
            }
            _ => word.clone(),
        });
        let invocation = Invocation::new(program, args);
        let (scripts, valued) = match (is_sed, is_awk) {
            (true, _) => ("-e --expression", "-e --expression -f --file"),
            (_, true) => ("-e", "-e -f -F -v -i"),
            _ => ("-e -E", "-e -E -M -I -r"),
        };
        let mut arguments = invocation.arguments_with(valued);
        // BSD sed takes its empty backup suffix as a word.
        if is_sed && arguments.words.first() == Some(&"") {
            arguments.words.remove(0);
            arguments.positions.remove(0);
        }
        let mut texts: Vec<&str> = arguments.values(scripts).collect();
        let skip = usize::from(texts.is_empty() && !arguments.has("-f --file"));
        texts.extend(arguments.words.iter().take(skip));
        if is_sed
            && arguments.has("-i --in-place")
            && matches!(texts[..], ["d" | "1,$d" | "s/.*//"])
        {
            self.change_each(used, &arguments, skip, &Change::Overwrite(Some(String::new())));
        } else if arguments.has("-i --in-place") {
            let added =
                texts.iter().map(|script| brought_in(script)).collect::<Vec<_>>().join("\n");
            self.change_each(
                used,
                &arguments,
                skip,
                &Change::Modify((!is_awk && !texts.is_empty()).then_some(added)),
            );
        } else if is_sed || is_awk {
            self.show(used, &arguments, skip);
        } else {
            self.script.opaque |= self.shell.remote.is_none();
        }
    }
}

/// The text that a `sed` or `perl` script may add: replacements, and what `a`, `i` and `c` insert.
pub fn brought_in(script: &str) -> String {
    let mut added = Vec::new();
    let mut rest = script;
    loop {
        let mut characters = rest.chars();
        let Some(command) = characters.next() else { return added.join("\n") };
        rest = characters.as_str();
        match (command, characters.next()) {
            ('/', _) => rest = delimited(rest, '/').1,
            ('s' | 'y', Some(delimiter)) if delimiter.is_ascii_punctuation() => {
                let closer = if delimiter == '{' { '}' } else { delimiter };
                let after_pattern = delimited(characters.as_str(), closer).1;
                let opened = after_pattern.strip_prefix('{').filter(|_| delimiter == '{');
                let (replacement, after) = delimited(opened.unwrap_or(after_pattern), closer);
                added.push(unescape(
                    &replacement.replace(&format!("\\{delimiter}"), &delimiter.to_string()),
                ));
                rest = after.trim_start_matches(char::is_alphanumeric);
            }
            ('a' | 'i' | 'c', Some(_)) => {
                added.push(unescape(rest.trim_start_matches(['\\', '\n', ' '])));
                rest = "";
            }
            _ => {}
        }
    }
}

fn delimited(text: &str, delimiter: char) -> (&str, &str) {
    crate::syntax::delimited(text, delimiter).unwrap_or((text, ""))
}
