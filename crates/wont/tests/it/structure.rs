//! No module imports one beside it that imports it, at any depth of a crate.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use walkdir::WalkDir;

type Imports = BTreeMap<String, BTreeSet<String>>;

#[test]
fn no_module_imports_one_that_imports_it() {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let mut cycles = Vec::new();
    for entry in fs::read_dir(crates).unwrap() {
        let source = entry.unwrap().path().join("src");
        let imports = imports_of(&source);
        assert!(!imports.is_empty(), "{} has no imports", source.display());
        cycles.extend(cycle_in(&imports).map(|cycle| format!("{}: {cycle:?}", source.display())));
    }
    assert!(cycles.is_empty(), "{}", cycles.join("\n"));
}

#[test]
fn a_cycle_is_found_through_groups_macros_and_what_a_parent_hands_on() {
    let source = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(source.path().join(name), text).unwrap();
    fs::create_dir(source.path().join("c")).unwrap();
    write("lib.rs", "mod a; mod b; mod c; pub use self::a::{One, Two};");
    write("a.rs", "use super::{b::Thing, other};");
    write("b.rs", "fn f() { format!(\"{}\", crate::c::g()); }");
    write("c/mod.rs", "use self::x::X; #[cfg(test)] mod tests { use crate::Two; }");
    write("c/x.rs", "use crate::c::{g, y::Y};");
    assert_eq!(cycle_in(&imports_of(source.path())), None);
    write("c/y.rs", "use crate::Two;");
    assert_eq!(cycle_in(&imports_of(source.path())).unwrap(), ["a", "b", "c", "a"]);
    write("c/y.rs", "use super::X;");
    assert_eq!(cycle_in(&imports_of(source.path())).unwrap(), ["c::x", "c::y", "c::x"]);
}

/// An import counts between the two modules, side by side, that hold its ends.
fn imports_of(source: &Path) -> Imports {
    let mut imports = Imports::new();
    for file in WalkDir::new(source).into_iter().map(Result::unwrap) {
        let path = file.path().strip_prefix(source).unwrap();
        if path.extension().is_none_or(|end| end != "rs") || path.ends_with("tests.rs") {
            continue;
        }
        let names = path.iter().map(|name| name.to_str().unwrap().trim_end_matches(".rs"));
        let module: Vec<&str> = names.filter(|name| *name != "mod").collect();
        for path in paths_in(fs::read_to_string(file.path()).unwrap().parse().unwrap()) {
            let mut target = module.clone();
            for name in &path {
                match name.as_str() {
                    "crate" => target.clear(),
                    "super" => _ = target.pop(),
                    name => target.push(name),
                }
            }
            let shared = module.iter().zip(&target).take_while(|(a, b)| a == b).count();
            let (Some(&from), Some(name)) = (module.get(shared), target.get(shared)) else {
                continue;
            };
            let parent = &module[..shared];
            let to = module_of(name, &source.join(parent.join("/")));
            if from != to {
                let full = |name: &str| [parent, &[name]].concat().join("::");
                imports.entry(full(from)).or_default().insert(full(&to));
            }
        }
    }
    imports
}

/// The paths that begin with `crate` or `super`, outside modules of tests.
fn paths_in(tokens: TokenStream) -> Vec<Vec<String>> {
    let tokens = Vec::from_iter(tokens);
    let mut paths = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let follows = |word: &str, by: usize| at >= by && is_word(&tokens[at - by], word);
        if let TokenTree::Group(group) = token {
            if !follows("tests", 1) {
                paths.extend(paths_in(group.stream()));
            }
        } else if is_word(token, "crate") || (is_word(token, "super") && !follows("super", 3)) {
            paths.extend(paths_at(&tokens[at..]));
        }
    }
    paths
}

/// The path that the tokens begin with, or one for each part of a group in braces.
fn paths_at(tokens: &[TokenTree]) -> Vec<Vec<String>> {
    match tokens {
        [TokenTree::Ident(name), TokenTree::Punct(a), TokenTree::Punct(b), rest @ ..]
            if (a.as_char(), b.as_char()) == (':', ':') =>
        {
            paths_at(rest).into_iter().map(|rest| [vec![name.to_string()], rest].concat()).collect()
        }
        [TokenTree::Ident(name), ..] => vec![vec![name.to_string()]],
        [TokenTree::Group(group), ..] if group.delimiter() == Delimiter::Brace => {
            let parts = Vec::from_iter(group.stream());
            parts.split(|token| token.to_string() == ",").flat_map(paths_at).collect()
        }
        _ => vec![Vec::new()],
    }
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(name) if name == word)
}

/// The child that a folder's own module takes a name from, or else the name itself.
fn module_of(name: &str, folder: &Path) -> String {
    if folder.join(name).exists() || folder.join(name).with_extension("rs").exists() {
        return name.to_owned();
    }
    let parent =
        ["mod.rs", "lib.rs"].iter().find_map(|it| fs::read_to_string(folder.join(it)).ok());
    for statement in parent.unwrap_or_default().split("use ").skip(1) {
        let path = statement.split(';').next().unwrap().trim_start_matches("self::");
        let mut words = path.split(|c: char| !c.is_alphanumeric() && c != '_');
        let module = words.next().unwrap();
        let is_child = folder.join(module).exists() || folder.join(format!("{module}.rs")).exists();
        if !module.is_empty() && is_child && words.any(|word| word == name) {
            return module.to_owned();
        }
    }
    name.to_owned()
}

fn cycle_in(imports: &Imports) -> Option<Vec<&str>> {
    fn visit<'a>(
        module: &'a str,
        imports: &'a Imports,
        path: &mut Vec<&'a str>,
        done: &mut BTreeSet<&'a str>,
    ) -> Option<Vec<&'a str>> {
        if let Some(start) = path.iter().position(|earlier| *earlier == module) {
            return Some([&path[start..], &[module]].concat());
        }
        if !done.insert(module) {
            return None;
        }
        path.push(module);
        let cycle = imports
            .get(module)
            .into_iter()
            .flatten()
            .find_map(|next| visit(next, imports, path, done));
        path.pop();
        cycle
    }
    let mut done = BTreeSet::new();
    imports.keys().find_map(|module| visit(module, imports, &mut Vec::new(), &mut done))
}
