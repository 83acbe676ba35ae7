//! Reads a glob as people type it, where only one meaning is likely.

use wont_shell::listed;

const HOMES: [&str; 4] = ["$HOME", "${HOME}", "%USERPROFILE%", "$env:USERPROFILE"];
const ROOTS: [&str; 4] = ["$CLAUDE_PROJECT_DIR", "${CLAUDE_PROJECT_DIR}", "$PWD", "${PWD}"];
/// Endings of files, none of which is also the name of a common hidden file or folder.
const ENDINGS: &str = "c cc cpp cs css csv ex exs go h hpp html ipynb java js json jsx key kt lock log lua md mdx \
    mjs pem php proto py rb rs scala scss sh sql svelte swift tf toml ts tsx txt vue xml yaml yml";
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
    } else if glob.strip_prefix('.').is_some_and(|ending| listed(ENDINGS, ending)) {
        format!("*{glob}")
    } else {
        glob.to_owned()
    };
    let parts: Vec<String> = glob.split('/').map(with_route_escaped).collect();
    format!("{mark}{}", parts.join("/"))
}

/// Web frameworks name folders and files `[id]` and `[...slug]`, which is no choice of letters.
fn with_route_escaped(name: &str) -> String {
    let Some((inside, rest)) = name.strip_prefix('[').and_then(|it| it.rsplit_once(']')) else {
        return name.to_owned();
    };
    let parameter = inside.trim_matches(['[', ']', '.']);
    let is_a_name = parameter.len() > 1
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
