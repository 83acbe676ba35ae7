//! Python. A name is public unless it begins with an underscore.

use super::{Import, Imported, Reach, parts, settle_members};
use crate::languages::project::{follow, module_path};
use crate::syntax::{Node, combine};
use crate::{Project, Symbol};

/// The decorators that change how a function is called.
const SHAPING: [&str; 4] = ["@property", "@cached_property", "@staticmethod", "@classmethod"];
/// What may stand between a module or a class and its definitions.
const TRANSPARENT: [&str; 11] = [
    "module",
    "block",
    "expression_statement",
    "decorated_definition",
    "if_statement",
    "elif_clause",
    "else_clause",
    "try_statement",
    "except_clause",
    "finally_clause",
    "with_statement",
];

pub fn symbols(root: Node<'_>) -> Vec<Symbol> {
    let mut symbols = Vec::new();
    for definition in definitions(root) {
        symbols.extend(symbol(definition, None));
        if let Some(body) =
            definition.field("body").filter(|_| definition.kind() == "class_definition")
        {
            symbols.extend(
                definitions(body).into_iter().filter_map(|it| symbol(it, Some(definition))),
            );
        }
    }
    settle_members(&mut symbols, "__init__");
    symbols
}

fn definitions(block: Node<'_>) -> Vec<Node<'_>> {
    let mut found = Vec::new();
    block.walk(|node, _| {
        let defines =
            matches!(node.kind(), "function_definition" | "class_definition" | "assignment");
        found.extend(defines.then_some(node));
        TRANSPARENT.contains(&node.kind()) && !node.text().starts_with("if __name__")
    });
    found
}

fn symbol(definition: Node<'_>, class: Option<Node<'_>>) -> Option<Symbol> {
    let variable = || definition.field("left").filter(|left| left.kind() == "identifier");
    let name = definition.field("name").or_else(variable)?.text();
    let inside = definition.field("body").or_else(|| definition.field("right"));
    let mut symbol = definition.symbol(name, inside);
    if let Some(decorated) = definition.parent().filter(|it| it.kind() == "decorated_definition") {
        let decorators = decorated.children().into_iter().map(Node::text);
        let shaping: Vec<&str> = decorators.filter(|text| SHAPING.contains(text)).collect();
        let signature =
            symbol.signature.map(|it| if shaping.is_empty() { it } else { combine(it, shaping) });
        symbol = Symbol { signature, ..decorated.symbol(name, None) };
    }
    Some(Symbol {
        owner: class.map(|class| class.text_of("name").to_owned()),
        parents: class.map_or("", |class| class.text_of("superclasses")).to_owned(),
        is_public: !name.starts_with('_'),
        is_required: inside.is_none() && !name.starts_with('_'),
        ..symbol
    })
}

pub fn imports(node: Node<'_>) -> Vec<Import> {
    if !matches!(node.kind(), "import_statement" | "import_from_statement") {
        return Vec::new();
    }
    let from = node.field("module_name").map(|module| module_named(module.text()));
    let import = |item: Node<'_>| {
        let (name, alias) = (item.field("name").unwrap_or(item).text(), item.field("alias"));
        match (&from, alias) {
            (Some(module), _) => Import::of_name(module, name, alias),
            (None, Some(alias)) => Import::new(&parts(name, "."), Imported::Module, alias.text()),
            // `import shop.cart` binds `shop`.
            (None, None) => {
                let first = name.split('.').next().unwrap_or(name);
                Import::new(&[first.to_owned()], Imported::Module, first)
            }
        }
    };
    let everything = from.as_ref().filter(|_| node.child("wildcard_import").is_some());
    let everything = everything.map(|module| Import::new(module, Imported::Everything, ""));
    node.fields("name").into_iter().map(import).chain(everything).collect()
}

fn module_named(name: &str) -> Vec<String> {
    let dots = name.len() - name.trim_start_matches('.').len();
    let steps = (0..dots).map(|nth| if nth == 0 { "." } else { ".." }.to_owned());
    steps.chain(parts(name, ".")).collect()
}

pub fn reach(module: &[String], from: &str, to: &str, project: &Project<'_>) -> Reach {
    let target = module_path(to);
    match module.first() {
        None => Reach::Foreign,
        Some(first) if first == "." => Reach::between(&module_path(&follow(from, module)), &target),
        Some(first) => {
            // `import json` is not `shop/json.py`, since a name starts outside every package.
            let is_outside =
                |at: usize| project.file_in(&target[..at].join("/"), "__init__.py").is_none();
            let starts =
                (0..target.len()).filter(|&at| target[at] == first && (at == 0 || is_outside(at)));
            starts.map(|at| Reach::between(module, &target[at..])).max().unwrap_or(Reach::Foreign)
        }
    }
}
