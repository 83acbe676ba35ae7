//! No top-level module of a crate imports one that imports it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

type Imports = BTreeMap<String, BTreeSet<String>>;

#[test]
fn no_module_imports_one_that_imports_it() {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    for entry in fs::read_dir(crates).unwrap() {
        let source = entry.unwrap().path().join("src");
        let imports = imports_of(&source);
        assert!(!imports.is_empty(), "{} has no imports", source.display());
        assert_eq!(cycle_in(&imports), None, "in {}", source.display());
    }
}

#[test]
fn a_cycle_is_found_through_groups_macros_and_the_crates_root() {
    let source = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(source.path().join(name), text).unwrap();
    fs::create_dir(source.path().join("c")).unwrap();
    write("lib.rs", "mod a; mod b; mod c; pub use self::a::{One, Two};");
    write("a.rs", "use super::{b::Thing, other};");
    write("b.rs", "fn f() { format!(\"{}\", crate::c::g()); }");
    write("c/mod.rs", "#[cfg(test)] mod tests { use crate::Two; }");
    assert_eq!(cycle_in(&imports_of(source.path())), None);
    write("c/inner.rs", "use crate::Two;");
    assert_eq!(cycle_in(&imports_of(source.path())).unwrap(), ["a", "b", "c", "a"]);
}

fn imports_of(source: &Path) -> Imports {
    let root = fs::read_to_string(source.join("lib.rs")).unwrap_or_default();
    let mut imports = Imports::new();
    for file in walkdir::WalkDir::new(source).into_iter().map(Result::unwrap) {
        let path = file.path().strip_prefix(source).unwrap();
        if path.extension().is_none_or(|end| end != "rs") || path.ends_with("tests.rs") {
            continue;
        }
        let module = path.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        let is_top = path.iter().count() == 1 + usize::from(path.ends_with("mod.rs"));
        let roots: &[&str] = if is_top { &["crate", "super"] } else { &["crate"] };
        let mut names = Vec::new();
        names_after(roots, fs::read_to_string(file.path()).unwrap().parse().unwrap(), &mut names);
        let others =
            names.into_iter().map(|name| module_of(name, &root)).filter(|other| other != module);
        imports.entry(module.to_owned()).or_default().extend(others);
    }
    imports
}

/// The first name of each path that begins with one of the roots, outside modules of tests.
fn names_after(roots: &[&str], tokens: TokenStream, names: &mut Vec<String>) {
    let tokens = Vec::from_iter(tokens);
    for (at, token) in tokens.iter().enumerate() {
        match (token, &tokens[at + 1..]) {
            (TokenTree::Group(group), _) if at == 0 || !is_word(&tokens[at - 1], "tests") => {
                names_after(roots, group.stream(), names)
            }
            (_, [TokenTree::Punct(_), TokenTree::Punct(_), next, ..])
                if roots.iter().any(|root| is_word(token, root)) =>
            {
                match next {
                    TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                        let parts = Vec::from_iter(group.stream());
                        let parts = parts.split(
                            |part| matches!(part, TokenTree::Punct(mark) if mark.as_char() == ','),
                        );
                        names.extend(parts.filter_map(|part| Some(part.first()?.to_string())));
                    }
                    name => names.push(name.to_string()),
                }
            }
            _ => {}
        }
    }
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(name) if name == word)
}

/// The module that the crate's root takes a name from, or else the name itself.
fn module_of(name: String, root: &str) -> String {
    for statement in root.split("pub use ").skip(1) {
        let path = statement.split(';').next().unwrap().trim_start_matches("self::");
        let mut words = path.split(|c: char| !c.is_alphanumeric() && c != '_');
        let module = words.next().unwrap();
        if words.any(|word| word == name) && !root.contains(&format!("mod {name};")) {
            return module.to_owned();
        }
    }
    name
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
