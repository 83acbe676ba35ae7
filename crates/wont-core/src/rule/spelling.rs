//! Reads a glob as people type it, where only one meaning is likely.

use wont_shell::listed;

use crate::layout::Set;

const HOMES: [&str; 4] = ["$HOME", "${HOME}", "%USERPROFILE%", "$env:USERPROFILE"];
const ROOTS: [&str; 4] = ["$CLAUDE_PROJECT_DIR", "${CLAUDE_PROJECT_DIR}", "$PWD", "${PWD}"];
/// Endings of files that are not source code. None is also the name of a common hidden file or folder.
const ENDINGS: &str = "css csv gif html ico ini ipynb jpeg jpg json key lock log md mdx pdf pem png proto scss \
    snap sql svg tf tfstate tfvars toml txt webp xml yaml yml zip";
const ROUTE_ENDINGS: &str = "js jsx ts tsx vue svelte astro md mdx";

/// The globs in one word of a clause, which commas may part.
pub(super) fn globs_in(word: &str) -> Vec<String> {
    let word = word.trim_end_matches(',').trim_matches('`');
    if word.contains(['{', ' ']) && !word.starts_with("${") {
        return vec![respelt(word)];
    }
    word.split(',').filter(|glob| !glob.is_empty()).map(respelt).collect()
}

fn respelt(term: &str) -> String {
    let glob = term.trim_start_matches('!');
    let mark = &term[..term.len() - glob.len()];
    let after = |starts: [&str; 4]| {
        let mut rests = starts.into_iter().filter_map(|start| glob.strip_prefix(start));
        rests.find(|rest| rest.is_empty() || rest.starts_with(['/', '\\']))
    };
    let glob = if let Some(rest) = after(HOMES) {
        format!("~{}", if rest.is_empty() { "/**" } else { rest })
    } else if let Some(rest) = after(ROOTS) {
        if rest.is_empty() { "*" } else { rest }.to_owned()
    } else if glob.strip_prefix('.').is_some_and(is_an_ending) {
        format!("*{glob}")
    } else {
        glob.to_owned()
    };
    let parts: Vec<String> = glob.split('/').map(with_route_escaped).collect();
    format!("{mark}{}", parts.join("/"))
}

fn is_an_ending(name: &str) -> bool {
    // Astro keeps its cache in a folder of that name.
    let is_code = name != "astro" && Set::Source.detects(&format!("src/a.{name}"));
    name.chars().all(char::is_alphanumeric) && (is_code || listed(ENDINGS, name))
}

/// Web frameworks name folders and files `[id]` and `[...slug]`, which is no choice of letters.
fn with_route_escaped(name: &str) -> String {
    let Some((inside, rest)) = name.strip_prefix('[').and_then(|it| it.rsplit_once(']')) else {
        return name.to_owned();
    };
    let parameter = inside.trim_matches(['[', ']', '.']);
    // As in `[abc]` and `[Dd]`.
    let follows = |pair: &[u8]| pair[0] + 1 == pair[1] || pair[0].eq_ignore_ascii_case(&pair[1]);
    let is_a_choice = parameter.is_ascii() && parameter.as_bytes().windows(2).all(follows);
    let is_a_name = !is_a_choice
        && parameter.starts_with(char::is_alphabetic)
        && parameter.split('-').all(|word| {
            word.len() > 1 && word.chars().all(|c| c.is_alphanumeric() || "_=".contains(c))
        });
    let is_a_route = rest.is_empty()
        || listed(ROUTE_ENDINGS, rest.rsplit('.').next().unwrap_or_default())
            && rest.starts_with('.');
    if is_a_name && is_a_route {
        name.replace('[', r"\[").replace(']', r"\]")
    } else {
        name.to_owned()
    }
}
