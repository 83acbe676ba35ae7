//! The cmdlets that touch files, each as the Unix command that does the same.

use std::collections::HashSet;

use super::{Argument, quoted, slashed};
use crate::{listed, unknown};

/// In the order in which a shortened name is tried.
const SWITCHES: &str = "recurse force whatif confirm append nonewline noclobber passthru raw file \
    directory hidden verbose debug";
const VALUED: &str = "path literalpath filepath destination newname value itemtype filter include \
    exclude erroraction encoding name childpath";

/// `None` for a name that is no such cmdlet or alias.
pub(super) fn translate(
    name: &str,
    arguments: &[Vec<Argument>],
    is_piped: bool,
    read: &mut HashSet<String>,
) -> Option<String> {
    let is = |names| listed(names, name);
    let mut bound = Bound::new(arguments);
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
        bound.name_next("filter");
        let tests = bound.name_tests();
        format!("{}{kind}{tests}", find(&paths, bound.has("recurse")))
    } else if is("move-item mi mv move") {
        let keeps = if bound.has("force") { "-f" } else { "-n" };
        format!("mv {keeps} -- {paths} {}", bound.paths("destination"))
    } else if is("rename-item rni ren") {
        format!("mv -n -- {paths} \"$(dirname {paths})\"/{}", bound.paths("newname"))
    } else if is("copy-item cpi cp copy") {
        let deep = if bound.has("recurse") { "-r " } else { "" };
        format!("cp {deep}-- {paths} {}", bound.paths("destination"))
    } else if is("set-content add-content ac out-file clear-content clc") && !paths.is_empty() {
        let appends = is("add-content ac") || bound.has("append") || bound.has("noclobber");
        // Writing back what was read is an edit, which loses nothing.
        let appends = appends || read.contains(&paths);
        let source = match bound.values("value") {
            _ if is("clear-content clc") => ":".into(),
            [] => "cat".into(),
            lines => format!("printf '%s\n' {}", joined(lines, |line| line.text.clone())),
        };
        format!("{source} {} {paths}", if appends { ">>" } else { ">" })
    } else if is("new-item ni") && !paths.is_empty() && !bound.has("name") {
        match bound.values("itemtype").first().map(|kind| kind.text.to_lowercase()) {
            Some(kind) if kind.contains('d') => format!("mkdir -p {paths}"),
            _ => {
                let value = joined(bound.values("value"), |value| value.text.clone());
                let operator = if bound.has("force") { ">" } else { ">>" };
                format!("printf %s {value} {operator} {paths}")
            }
        }
    } else if is("get-content gc cat type") {
        read.insert(paths.clone());
        format!("cat {paths}")
    } else if is("invoke-expression iex") || is("cmd cmd.exe") {
        // Programs, `rd` and `del` read the same in cmd.exe.
        let is_option = |it: &&Argument| it.text.len() == 2 && it.text.starts_with('/');
        let words = arguments.iter().flatten().skip_while(is_option).map(|it| it.text.as_str());
        format!("pwsh -c {}", words.collect::<Vec<_>>().join(" "))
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
    } else if is("write-output write echo write-host") {
        format!("echo {}", joined(&arguments.concat(), |value| value.text.clone()))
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

/// A cmdlet's arguments, by the full names of their parameters.
struct Bound<'a> {
    named: Vec<(&'static str, &'a [Argument])>,
    unnamed: std::vec::IntoIter<&'a [Argument]>,
}

impl<'a> Bound<'a> {
    fn new(arguments: &'a [Vec<Argument>]) -> Self {
        let (mut named, mut unnamed) = (Vec::new(), Vec::new());
        let mut arguments = arguments.iter().map(Vec::as_slice);
        while let Some(list) = arguments.next() {
            if let Some(option) = list[0].text.to_lowercase().strip_prefix('/')
                && listed("s q f", option)
            {
                named.extend((option == "s").then_some(("recurse", &list[..0])));
                continue;
            }
            let Some(written) = list[0].text.strip_prefix('-').map(str::to_lowercase) else {
                unnamed.push(list);
                continue;
            };
            let (start, value) = written.split_once(':').unwrap_or((&written, ""));
            let among = |names: &'static str| {
                names.split_whitespace().find(|it| !start.is_empty() && it.starts_with(start))
            };
            if listed("rf fr", start) {
                // On Unix, `rm` is the system's own.
                named.push(("recurse", &list[..0]));
            } else if let Some(switch) = among(SWITCHES) {
                named.extend((value != "false").then_some((switch, &list[..0])));
            } else if value.is_empty() && start != "-" {
                named.push((among(VALUED).unwrap_or(""), arguments.next().unwrap_or_default()));
            }
        }
        Self { named, unnamed: unnamed.into_iter() }
    }

    fn has(&self, name: &str) -> bool {
        self.named.iter().any(|(known, _)| *known == name)
    }

    fn named(&self, names: &str) -> Option<&'a [Argument]> {
        let is_wanted = |name: &str| !name.is_empty() && listed(names, name);
        self.named.iter().find(|(name, _)| is_wanted(name)).map(|(_, values)| *values)
    }

    /// The values of one of these parameters, or else the next that have no name.
    fn values(&mut self, names: &str) -> &'a [Argument] {
        self.named(names).or_else(|| self.unnamed.next()).unwrap_or_default()
    }

    fn name_next(&mut self, name: &'static str) {
        let values = self.values(name);
        self.named.push((name, values));
    }

    fn paths(&mut self, names: &str) -> String {
        let is_literal = self.has("literalpath");
        joined(self.values(names), |it| slashed(if is_literal { &it.text } else { &it.glob }))
    }

    /// The tests of `find` for `-Filter`, `-Include` and `-Exclude`.
    fn name_tests(&self) -> String {
        let test = |(name, sense): (&str, &str)| {
            let names = self.named(name).filter(|names| !names.is_empty())?;
            let tests: Vec<_> = names.iter().map(|it| format!("-iname {}", it.text)).collect();
            Some(format!("{sense} {} {} {}", quoted("("), tests.join(" -o "), quoted(")")))
        };
        [("filter", ""), ("include", ""), ("exclude", " !")].into_iter().filter_map(test).collect()
    }
}

fn joined(arguments: &[Argument], text: impl Fn(&Argument) -> String) -> String {
    arguments.iter().map(text).collect::<Vec<_>>().join(" ")
}
