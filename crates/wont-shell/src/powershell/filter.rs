//! What `Where-Object` asks of a file, as tests of `find`.

use super::syntax::{Block, Item, Part, Statement};
use super::{bare, list_in, name_in, quoted};
use crate::listed;

const WHERE: &str = "where-object where ?";
/// A test that any file may pass or fail.
const UNKNOWN: &str = "-newer .";

/// The tests that a stage after a listing adds to it. `None` if its output is no longer files.
pub(super) fn tests(name: &str, arguments: &[Item]) -> Option<String> {
    match arguments {
        [.., Item::Braces(body)] if listed(WHERE, name) => Some(of_block(body)),
        _ if listed(WHERE, name) => Some(of_condition(arguments)),
        _ if listed("select-object select sort-object sort", name) => Some(UNKNOWN.into()),
        _ => None,
    }
}

/// Whether a stage is `Where-Object { Test-Path $_ }`, which keeps all that could be changed.
pub(super) fn only_tests_for_existence(stage: &[Item]) -> bool {
    let [_, Item::Braces(body)] = stage else { return false };
    let is_test = |it: &Statement| matches!(&it.stages[..], [test] if name_in(test) == "test-path");
    listed(WHERE, &name_in(stage)) && body.iter().all(is_test)
}

fn of_block(block: &Block) -> String {
    match &block[..] {
        [statement] if statement.stages.len() == 1 => of_condition(&statement.stages[0]),
        _ => UNKNOWN.into(),
    }
}

/// `-and` and `-or` bind equally, so a mixture without brackets is not worked out.
fn of_condition(items: &[Item]) -> String {
    let is = |item: &Item, operator| name_of(item).is_some_and(|name| name == operator);
    let has = |operator| items.iter().any(|item| is(item, operator));
    if has("-and") && has("-or") {
        return UNKNOWN.into();
    }
    let terms = items.split(|item| is(item, "-and") || is(item, "-or"));
    let terms = terms.map(|term| of_term(term).unwrap_or_else(|| UNKNOWN.into()));
    bracketed(terms, if has("-or") { " -o " } else { " " })
}

fn of_term(items: &[Item]) -> Option<String> {
    let is_negated = name_of(items.first()?).is_some_and(|name| listed("-not !", &name));
    let [Item::Word(subject), rest @ ..] = &items[usize::from(is_negated)..] else { return None };
    let (is_negated, subject) = match &subject[..] {
        [Part::Bare(mark), subject] if mark == "!" => (!is_negated, subject),
        [subject] => (is_negated, subject),
        _ => return None,
    };
    let test = match subject {
        Part::Group(block) if rest.is_empty() => of_block(block),
        Part::Variable(name) => {
            of_property(name.split_once('.').filter(|it| it.0 == "_")?.1, rest)?
        }
        Part::Bare(name) => of_property(&name.to_lowercase(), rest)?,
        _ => return None,
    };
    Some(if is_negated { format!("! {test}") } else { test })
}

fn of_property(property: &str, comparison: &[Item]) -> Option<String> {
    let Some((operator, values)) = comparison.split_first() else {
        return (property == "psiscontainer").then(|| "-type d".into());
    };
    let operator = name_of(operator)?;
    let is_negated = listed("-ne -notlike -notin -notmatch", &operator);
    let test = |value: &str| match property {
        _ if listed("-match -notmatch", &operator) => of_regex(property, value),
        _ if !listed("-eq -ne -like -notlike -in -notin", &operator) => None,
        "name" => Some(format!("-iname {}", quoted(value))),
        "extension" => Some(format!("-iname {}", quoted(&format!("*{value}")))),
        "fullname" if value.starts_with('*') => {
            Some(format!("-ipath {}", quoted(&value.replace('\\', "/"))))
        }
        _ => None,
    };
    let tests: Vec<_> = literals(values)?.iter().map(|it| test(it)).collect::<Option<_>>()?;
    let any = bracketed(tests.into_iter(), " -o ");
    Some(if is_negated { format!("! {any}") } else { any })
}

/// `find` matches the whole path, and PowerShell any part of the property.
fn of_regex(property: &str, regex: &str) -> Option<String> {
    let unanchored = regex.strip_prefix('^');
    let body = unanchored.unwrap_or(regex).replace(r"\\", "/");
    let whole = match (property, unanchored) {
        _ if body.contains('^') => return None,
        ("name", Some(_)) => format!(".*/(?:{body})[^/]*"),
        ("name" | "extension", None) => format!(".*/[^/]*(?:{body})[^/]*"),
        ("fullname", None) => format!(".*(?:{body}).*"),
        _ => return None,
    };
    Some(format!("-regex {}", quoted(&format!("(?i){whole}"))))
}

fn literals(items: &[Item]) -> Option<Vec<String>> {
    if let [Item::Word(word)] = items
        && let Some(members) = list_in(word)
    {
        return literals(members);
    }
    let text = |part: &Part| match part {
        Part::Bare(text) | Part::Quoted(text) => Some(text.clone()),
        _ => None,
    };
    let literal = |items: &[Item]| match items {
        [Item::Word(word)] => word.iter().map(text).collect(),
        _ => None,
    };
    items.split(|item| matches!(item, Item::Comma)).map(literal).collect()
}

fn name_of(item: &Item) -> Option<String> {
    if let Item::Word(word) = item { bare(word).map(str::to_lowercase) } else { None }
}

fn bracketed(tests: impl Iterator<Item = String>, joint: &str) -> String {
    format!("'(' {} ')'", tests.collect::<Vec<_>>().join(joint))
}
