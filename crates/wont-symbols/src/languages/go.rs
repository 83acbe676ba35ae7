//! Go. A name is public if it begins with a capital.

use super::{Import, Imported, Reach, parts};
use crate::languages::project::folder_of;
use crate::syntax::{Node, words};
use crate::{Project, Symbol};

pub fn symbols(root: Node<'_>) -> Vec<Symbol> {
    let mut symbols = Vec::new();
    root.walk(|node, _| {
        match node.kind() {
            "function_declaration" => symbols.extend(named(node, node.field("body"), None)),
            "method_declaration" => symbols.extend(method(node)),
            "const_spec" | "var_spec" => symbols.extend(named(node, node.field("value"), None)),
            "type_spec" | "type_alias" => symbols.extend(of_type(node)),
            kind => {
                return kind == "source_file"
                    || kind.ends_with("_declaration")
                    || kind.ends_with("_list");
            }
        }
        false
    });
    symbols
}

fn named(node: Node<'_>, inside: Option<Node<'_>>, owner: Option<&str>) -> Vec<Symbol> {
    let symbol = |name: Node<'_>| Symbol {
        owner: owner.map(str::to_owned),
        is_public: name.text().starts_with(char::is_uppercase),
        is_required: node.kind() == "method_elem",
        ..node.symbol(name.text(), inside)
    };
    node.fields("name").into_iter().map(symbol).collect()
}

fn method(node: Node<'_>) -> Option<Symbol> {
    let receiver = node.field("receiver")?.child("parameter_declaration")?;
    let owner = words(receiver.text_of("type")).next();
    let symbol = named(node, node.field("body"), owner).pop()?;
    // The receiver's name is nothing to a caller.
    let shape = |field| node.field(field).map(|part| part.symbol("", None).signature);
    let (parameters, result) = (shape("parameters").flatten(), shape("result"));
    Some(Symbol { signature: parameters.map(|it| crate::syntax::combine(it, result)), ..symbol })
}

fn of_type(node: Node<'_>) -> Vec<Symbol> {
    let members = node.field("type").and_then(|shape| match shape.kind() {
        "struct_type" => shape.child("field_declaration_list"),
        "interface_type" => Some(shape),
        _ => None,
    });
    let mut symbols = named(node, members, None);
    for member in members.iter().flat_map(|members| members.children()) {
        symbols.extend(named(member, member.field("tag"), Some(node.text_of("name"))));
    }
    symbols
}

pub fn imports(node: Node<'_>) -> Vec<Import> {
    let Some(path) = (node.kind() == "import_spec").then(|| node.field("path")).flatten() else {
        return Vec::new();
    };
    let module = parts(path.unquoted(), "/");
    let is_version =
        |part: &&String| part.strip_prefix('v').is_some_and(|it| it.parse::<u8>().is_ok());
    let last = module.iter().rfind(|part| !is_version(part)).map_or("", String::as_str);
    vec![match node.text_of("name") {
        "." => Import::new(&module, Imported::Everything, ""),
        "" => Import::new(&module, Imported::Module, last.trim_start_matches("go-")),
        alias => Import::new(&module, Imported::Module, alias),
    }]
}

pub fn reach(module: &[String], to: &str, project: &Project<'_>) -> Reach {
    let folder = folder_of(to);
    let is_it = match project.package(to, "go.mod", "module") {
        Some((root, name)) => module == parts(&format!("{name}/{}", &folder[root.len()..]), "/"),
        None => !folder.is_empty() && module.ends_with(&parts(folder, "/")),
    };
    if is_it { Reach::Exact } else { Reach::Foreign }
}
