//! What a TypeScript or JavaScript module imports, and where that leads.

use super::{Import, Imported, Reach, parts};
use crate::languages::project::{follow, module_path};
use crate::syntax::Node;
use crate::{DEFAULT, Project};

pub fn imports(node: Node<'_>) -> Vec<Import> {
    let (source, bindings) = match node.kind() {
        "import_statement" => (node.field("source"), node.child("import_clause")),
        "export_statement" => (node.field("source"), node.child("export_clause")),
        "variable_declarator" => (node.field("value").and_then(required), node.field("name")),
        _ => return Vec::new(),
    };
    let (Some(source), Some(bindings)) = (source, bindings) else { return Vec::new() };
    let module = parts(source.unquoted(), "/");
    let mut imports = Vec::new();
    bindings.walk(|binding, depth| {
        imports.push(match binding.kind() {
            "import_specifier" | "export_specifier" => {
                Import::of_name(&module, binding.text_of("name"), binding.field("alias"))
            }
            "pair_pattern" => {
                Import::of_name(&module, binding.text_of("key"), binding.field("value"))
            }
            "shorthand_property_identifier_pattern" => {
                Import::of_name(&module, binding.text(), None)
            }
            "identifier" if depth == 1 => Import::of_name(&module, DEFAULT, Some(binding)),
            "identifier" => Import::new(&module, Imported::Module, binding.text()),
            _ => return true,
        });
        false
    });
    imports
}

/// The string in `require("x")` or `await import("x")`.
fn required(value: Node<'_>) -> Option<Node<'_>> {
    let call =
        if value.kind() == "await_expression" { value.child("call_expression")? } else { value };
    matches!(call.text_of("function"), "require" | "import")
        .then(|| call.field("arguments")?.child("string"))?
}

pub fn reach(module: &[String], from: &str, to: &str, project: &Project<'_>) -> Reach {
    let target = module_path(to);
    let Some(first) = module.first() else { return Reach::Foreign };
    let package_of = |path| project.package(path, "package.json", "name").unwrap_or_default();
    let (folder, name) = package_of(to);
    if first.starts_with('.') {
        let path = follow(from, module);
        let is_in_package = std::path::Path::new(&path).starts_with(folder);
        return if is_in_package {
            Reach::between(&module_path(&path), &target)
        } else {
            Reach::Foreign
        };
    }
    if !name.is_empty() && module.starts_with(&parts(&name, "/")) {
        return Reach::Above;
    }
    // Another package of the same scope may pass this one's symbols on.
    if first.starts_with('@') && name.split('/').next() == Some(first) {
        return Reach::Inside;
    }
    // An alias of the project's own, as `@/cart`, `~/lib/cart`, `$lib/cart` or `src/cart`.
    let joined = module.join("/");
    let aliased = module_path(joined.trim_start_matches(['@', '~', '#', '$']));
    let is_marked = matches!(first.as_str(), "@" | "~" | "#");
    if folder != package_of(from).0 || !(is_marked || aliased.len() > 1) {
        return Reach::Foreign;
    }
    let starts = (0..target.len()).filter(|&at| Some(&target[at]) == aliased.first());
    let best = starts.map(|at| Reach::between(&aliased, &target[at..])).max();
    // `@app/cart` may stand for `src/cart`, or be somebody's package.
    let ends_alike = first.starts_with('@') && aliased.len() > 1 && target.ends_with(&aliased[1..]);
    best.unwrap_or(if is_marked || ends_alike { Reach::Inside } else { Reach::Foreign })
}
