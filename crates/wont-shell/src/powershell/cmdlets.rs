//! The cmdlets that touch files, each as the Unix command that does the same.

use std::collections::HashSet;

use super::binding::Bound;
use super::{Argument, quoted, slashed};
use crate::{listed, unknown};

/// Those that take their words as they come.
pub(super) fn translate_unbound(name: &str, arguments: &[Vec<Argument>]) -> Option<String> {
    let words = arguments.concat();
    Some(match name {
        "invoke-expression" | "iex" => {
            let start = usize::from(words.first()?.parameter.is_some());
            format!("pwsh -c {}", joined(&words[start..]))
        }
        "write-output" | "write" | "echo" | "write-host" => format!("echo {}", joined(&words)),
        "robocopy" | "robocopy.exe" => {
            let has = |flag| words.iter().any(|word| word.text.eq_ignore_ascii_case(flag));
            let [from, to, ..] = &words[..] else { return None };
            let (from, to) = (slashed(&from.text), slashed(&to.text));
            let deletes = (has("/mir") || has("/purge")) && !has("/l");
            deletes.then(|| format!("rsync -a --delete {from}/ {to}/"))?
        }
        _ => return None,
    })
}

/// `None` for a name that is no such cmdlet or alias.
pub(super) fn translate(
    name: &str,
    mut bound: Bound,
    is_piped: bool,
    read: &mut HashSet<String>,
) -> Option<String> {
    let is = |names| listed(names, name);
    let paths = bound.paths("path literalpath filepath");
    let command = if is("remove-item ri rm del erase rd rmdir") {
        let remove = if bound.has("recurse") { "rm -rf --" } else { "rm -f --" };
        match bound.name_tests() {
            _ if paths.is_empty() && is_piped => format!("xargs -d '\n' {remove}"),
            tests if tests.is_empty() => format!("{remove} {paths}"),
            tests => format!("{}{tests} -delete", find(&paths, bound.has("recurse"))),
        }
    } else if is("get-childitem gci ls dir") {
        let kinds = [("file", " -type f"), ("directory", " -type d")];
        let kind = kinds.iter().find(|(switch, _)| bound.has(switch)).map_or("", |kind| kind.1);
        let filter = bound.values("filter");
        bound.set("filter", filter);
        let is_recursive = bound.has("recurse") || bound.has("depth");
        format!("{}{kind}{}", find(&paths, is_recursive), bound.name_tests())
    } else if is("move-item mi mv move") {
        let keeps = if bound.has("force") { "-f" } else { "-n" };
        format!("mv {keeps} -- {paths} {}", bound.paths("destination"))
    } else if is("rename-item rni ren") {
        format!("mv -n -- {paths} \"$(dirname {paths})\"/{}", bound.paths("newname"))
    } else if is("copy-item cpi cp copy") {
        let deep = if bound.has("recurse") { "-r " } else { "" };
        format!("cp {deep}-- {paths} {}", bound.paths("destination"))
    } else if is("set-content add-content ac out-file tee-object clear-content clc")
        && !paths.is_empty()
    {
        let appends = is("add-content ac") || bound.has("append") || bound.has("noclobber");
        // Writing back what was read is an edit, which loses nothing.
        let appends = appends || read.iter().any(|it| paths.contains(it));
        let source = match &bound.values("value")[..] {
            _ if is("clear-content clc") => ":".into(),
            [] => "cat".into(),
            lines => format!("printf '%s\n' {}", joined(lines)),
        };
        format!("{source} {} {paths}", if appends { ">>" } else { ">" })
    } else if is("new-item ni") && (!paths.is_empty() || bound.has("name")) {
        let name = bound.named("name").map(joined);
        let folder = if paths.is_empty() { "." } else { &paths };
        let paths = name.map_or(paths.clone(), |name| format!("{folder}/{}", slashed(&name)));
        match bound.values("itemtype").first().map(|kind| kind.text.to_lowercase()) {
            Some(kind) if kind.contains('d') => format!("mkdir -p {paths}"),
            _ => {
                let value = joined(&bound.values("value"));
                let operator = if bound.has("force") { ">" } else { ">>" };
                format!("printf %s {value} {operator} {paths}")
            }
        }
    } else if is("get-content gc cat type") {
        read.extend((!paths.is_empty()).then(|| paths.clone()));
        format!("cat {paths}")
    } else if is("start-process saps") {
        let line = [paths.clone(), joined(&bound.values("argumentlist"))].join(" ");
        format!("pwsh -c '&' {line}")
    } else if is("set-location sl cd chdir") {
        format!("cd {paths}")
    } else if is("push-location pushd") {
        format!("pushd {paths}")
    } else if is("pop-location popd") {
        "popd".into()
    } else if is("get-location gl") {
        "pwd".into()
    } else if is("join-path") {
        format!("echo {paths}/{}", bound.paths("childpath"))
    } else if is("get-item gi resolve-path") {
        format!("printf '%s\n' {paths}")
    } else if is("out-null") {
        "cat > /dev/null".into()
    } else if is("where-object where ? select-object select") {
        format!("echo {}", unknown::MARK)
    } else {
        return None;
    };
    // The `Env:` drive and the registry hold no files.
    let start = paths.trim_start_matches('\'').to_lowercase();
    let is_elsewhere = ["env:", "hkcu:", "hklm:"].iter().any(|drive| start.starts_with(drive));
    Some(if bound.has("whatif") || is_elsewhere { ":".into() } else { command })
}

/// The start of a `find` for what lies in a folder, or for what the last name of `paths` matches.
fn find(paths: &str, is_recursive: bool) -> String {
    let depth = if is_recursive { "" } else { " -maxdepth 1" };
    let (folder, last) = paths.rsplit_once('/').unwrap_or((".", paths));
    let is_pattern = last.contains('*') && !last.contains([' ', '"']);
    // A slash inside quotes leaves them open.
    let close = if folder.matches('\'').count() % 2 == 1 { "'" } else { "" };
    match paths {
        "" => format!("find . -mindepth 1{depth}"),
        _ if is_pattern && !folder.contains(['"', '\n']) => {
            let pattern = quoted(&last.replace('\'', ""));
            format!("find {folder}/{close} -mindepth 1{depth} -iname {pattern}")
        }
        _ => format!("find {paths} -mindepth 1{depth}"),
    }
}

fn joined(arguments: &[Argument]) -> String {
    arguments.iter().map(|it| it.text.as_str()).collect::<Vec<_>>().join(" ")
}
