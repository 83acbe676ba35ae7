//! Rust. Any `pub`, however narrow, lets other files use a symbol.

use super::{Import, Imported, Reach, parts};
use crate::languages::project::module_path;
use crate::syntax::{Node, combine};
use crate::{Project, Symbol};

/// Where a list of items stands.
#[derive(Clone, Copy, Default)]
struct Within<'a> {
    owner: Option<&'a str>,
    /// The trait that is being implemented.
    implements: &'a str,
    /// In a public trait or enum, where members need no `pub`.
    is_open: bool,
}

pub fn symbols(root: Node<'_>) -> Vec<Symbol> {
    let mut symbols = Vec::new();
    let mut lists = vec![(root, Within::default())];
    while let Some((list, within)) = lists.pop() {
        let mut attributes = Vec::new();
        for item in list.children() {
            match item.kind() {
                "attribute_item" => attributes.push(item.text()),
                "line_comment" | "block_comment" => {}
                _ => {
                    let attributes = std::mem::take(&mut attributes).concat();
                    symbols.extend(symbols_of(item, within, &attributes));
                    let members = item.field("body").zip(members_of(item));
                    lists.extend(members.filter(|_| !attributes.contains("cfg(test)")));
                }
            }
        }
    }
    symbols
}

fn symbols_of(item: Node<'_>, within: Within<'_>, attributes: &str) -> Vec<Symbol> {
    let is_public = within.is_open || is_pub(item) || attributes.contains("macro_export");
    let name = item.text_of("name");
    let inside = match item.kind() {
        "use_declaration" if is_public => {
            let names = imports(item).into_iter().filter(|import| !import.local.is_empty());
            let passed_on = |import: Import| item.symbol(&import.local, None);
            return names
                .map(|it| Symbol { is_public, is_reexport: true, ..passed_on(it) })
                .collect();
        }
        "struct_item" | "union_item" => item.child("field_declaration_list"),
        "function_item" | "enum_item" | "trait_item" | "mod_item" => item.field("body"),
        "const_item" | "static_item" => item.field("value"),
        "macro_definition" => Some(item),
        "function_signature_item"
        | "type_item"
        | "associated_type"
        | "field_declaration"
        | "enum_variant" => None,
        _ => return Vec::new(),
    };
    let mut symbol = item.symbol(name, inside);
    if let Some(visibility) = item.child("visibility_modifier") {
        symbol.signature = signature_after(visibility, item, inside);
    }
    vec![Symbol {
        owner: within.owner.map(str::to_owned),
        parents: within.implements.to_owned(),
        is_public,
        is_required: is_public && inside.is_none(),
        whole: combine(symbol.whole, attributes),
        ..symbol
    }]
}

/// Leaves out what no caller sees: how wide the `pub` is, and `mut` or `_` before a parameter's name.
fn signature_after(visibility: Node<'_>, item: Node<'_>, inside: Option<Node<'_>>) -> Option<u64> {
    let is_seen = |part: &Node<'_>| {
        part.span() != visibility.span() && Some(part.span()) != inside.map(Node::span)
    };
    let seen = item.children().into_iter().filter(is_seen).flat_map(|part| match part.kind() {
        "parameters" => part.children(),
        _ => vec![part],
    });
    seen.filter(|part| !matches!(part.kind(), "," | "line_comment" | "block_comment")).try_fold(
        0,
        |all, part| {
            let name = part.text_of("pattern").trim_start_matches('_');
            let shape = part.field("type").filter(|_| part.kind() == "parameter").unwrap_or(part);
            Some(combine(all, (name, shape.symbol("", None).signature?)))
        },
    )
}

fn members_of(item: Node<'_>) -> Option<Within<'_>> {
    let owner = Some(item.text_of("name"));
    match item.kind() {
        "mod_item" => Some(Within::default()),
        "struct_item" | "union_item" => Some(Within { owner, ..Within::default() }),
        "enum_item" | "trait_item" => Some(Within { owner, implements: "", is_open: is_pub(item) }),
        "impl_item" => {
            let owner = item.text_of("type").split('<').next()?.rsplit("::").next();
            Some(Within { owner, implements: item.text_of("trait"), is_open: false })
        }
        _ => None,
    }
}

fn is_pub(item: Node<'_>) -> bool {
    item.child("visibility_modifier").is_some()
}

pub fn imports(node: Node<'_>) -> Vec<Import> {
    let mut imports = Vec::new();
    let tree = (node.kind() == "use_declaration").then(|| node.field("argument")).flatten();
    let mut trees = Vec::from_iter(tree.map(|tree| (Vec::new(), tree)));
    while let Some((mut module, tree)) = trees.pop() {
        let path = tree.field("path").filter(|_| tree.kind() != "scoped_identifier");
        match tree.kind() {
            "use_list" => trees.extend(tree.children().into_iter().map(|it| (module.clone(), it))),
            "scoped_use_list" => {
                module.extend(parts(path.map_or("", Node::text), "::"));
                trees.extend(tree.field("list").map(|list| (module, list)));
            }
            "use_wildcard" => {
                module.extend(parts(tree.text().trim_end_matches('*'), "::"));
                imports.push(Import::new(&module, Imported::Everything, ""));
            }
            "use_as_clause" | "scoped_identifier" | "identifier" | "self" => {
                module.extend(parts(path.unwrap_or(tree).text(), "::"));
                module.pop_if(|last| last == "self");
                let name = module.pop();
                imports
                    .extend(name.map(|name| Import::of_name(&module, &name, tree.field("alias"))));
            }
            _ => {}
        }
    }
    imports
}

pub fn reach(module: &[String], from: &str, to: &str, project: &Project<'_>) -> Reach {
    let crate_of = |path| project.package(path, "Cargo.toml", "name").unwrap_or_default();
    let ((folder, name), (own_folder, _)) = (crate_of(to), crate_of(from));
    let (target, own) = (within_crate(to, folder), within_crate(from, own_folder));
    let Some((first, rest)) = module.split_first() else { return Reach::Foreign };
    let name = name.replace('-', "_");
    if *first == name {
        return Reach::between(rest, &target);
    }
    if folder != own_folder {
        // A facade passes `shop_cart` on as `shop::cart`.
        let is_facade = rest.first().is_some_and(|second| format!("{first}_{second}") == name);
        return if is_facade { Reach::between(&rest[1..], &target) } else { Reach::Foreign };
    }
    let ups = module.iter().take_while(|part| *part == "super").count();
    let (base, rest) = match first.as_str() {
        "crate" => (&own[..0], rest),
        "self" => (&own[..], rest),
        "super" => (&own[..own.len().saturating_sub(ups)], &module[ups..]),
        // A child module, or one that a glob brought in.
        _ => match target.iter().rposition(|part| part == first) {
            Some(at) => (&target[..at], module),
            None => return Reach::Foreign,
        },
    };
    let path: Vec<&str> = base.iter().copied().chain(rest.iter().map(String::as_str)).collect();
    Reach::between(&path, &target)
}

fn within_crate<'a>(path: &'a str, folder: &str) -> Vec<&'a str> {
    let mut parts = module_path(&path[folder.len()..]);
    let source = parts.iter().position(|part| *part == "src");
    parts.split_off(source.map_or(0, |at| at + 1))
}
