//! A source file's code, apart from its comments and its layout.

use wont_shell::listed;

use crate::machine::is_layout;

const WITH_SLASHES: &str = "rs c h cc cpp hpp cs m swift js mjs cjs ts mts tsx jsx vue svelte css go java kt kts scala dart php gradle zig jsonc";

/// The lines that are not blank once comments and docstrings are out. The path tells how a comment begins.
pub fn code_lines(text: &str, path: &str) -> Vec<String> {
    let has_slashes = listed(WITH_SLASHES, path.rsplit('.').next().unwrap_or_default());
    let (mut lines, mut block_end) = (Vec::new(), None::<&str>);
    // Inside a string of several lines, whose closing quotes open no docstring.
    let mut string_end = None::<&str>;
    for mut line in text.lines() {
        if let Some(end) = string_end {
            string_end = string_end.filter(|_| line.matches(end).count().is_multiple_of(2));
            lines.push(line.to_owned());
            continue;
        }
        let opening = if has_slashes { ["/*", "{/*"] } else { ["\"\"\"", "\'\'\'"] };
        if block_end.is_none()
            && let Some(mark) = opening.iter().find(|mark| line.trim_start().starts_with(**mark))
        {
            block_end = Some(if has_slashes { "*/" } else { *mark });
            line = &line.trim_start()[mark.len()..];
        }
        if let Some(end) = block_end {
            let Some((_, rest)) = line.split_once(end) else { continue };
            (block_end, line) = (None, rest.trim_start_matches('}'));
        }
        let code = before_comment(line, if has_slashes { "//" } else { "#" }).trim_end();
        string_end =
            opening.into_iter().find(|mark| !has_slashes && code.matches(mark).count() % 2 == 1);
        if !code.trim_start().is_empty() {
            lines.push(code.to_owned());
        }
    }
    lines
}

/// The same for two texts that differ only in comments, or in what a formatter changes.
pub fn code_digest(text: &str, path: &str) -> u64 {
    let (mut kept, mut open_brackets) = (Vec::new(), 0usize);
    for line in code_lines(text, path) {
        if path.ends_with(".py") && open_brackets == 0 {
            kept.push((line.len() - line.trim_start().len()) as u8);
        }
        open_brackets = (open_brackets + line.matches(['(', '[', '{']).count())
            .saturating_sub(line.matches([')', ']', '}']).count());
        kept.extend(line.bytes().filter(|byte| !is_layout(*byte)));
    }
    xxhash_rust::xxh3::xxh3_64(&kept)
}

fn before_comment<'a>(line: &'a str, mark: &str) -> &'a str {
    if line.starts_with("//go:") {
        return line;
    }
    let is_outside_quotes = |at: &usize| {
        ['"', '\'', '`'].iter().all(|quote| line[..*at].matches(*quote).count().is_multiple_of(2))
    };
    let stands_apart = |at: &usize| *at == 0 || line[..*at].ends_with([' ', '\t']);
    let mut marks = line.match_indices(mark).map(|(at, _)| at).filter(stands_apart).take(4);
    &line[..marks.find(is_outside_quotes).unwrap_or(line.len())]
}

#[cfg(test)]
mod tests {
    use super::code_digest;

    #[test]
    fn comments_and_layout_are_no_code() {
        let is_same = |path, old, new| code_digest(old, path) == code_digest(new, path);
        assert!(is_same(
            "a.py",
            "def f():\n    return g(1, 2)",
            "def f():\n    \"\"\"Adds.\n    \"\"\"\n    return g(\n        1,\n        2,\n    )  # Sum."
        ));
        assert!(is_same("a.ts", "f('a');", "/**\n * Runs.\n */\nf(\"a\") // Now."));
        assert!(!is_same("a.py", "SQL = '''\nSELECT\n'''\nx = 1", "SQL = '''\nSELECT\n'''\nx = 2"));
        assert!(!is_same("a.py", "n // 100", "n // 101"));
        assert!(!is_same("a.py", "if a:\n    f()\n    g()", "if a:\n    f()\ng()"));
        assert!(!is_same("a.ts", "f('a // b')", "f('a // c')"));
    }
}
