//! What a TypeScript or JavaScript module defines, and exports by either system of modules.

use super::settle_members;
use crate::syntax::Node;
use crate::{DEFAULT, Symbol};

#[derive(Default)]
struct Module<'a> {
    symbols: Vec<Symbol>,
    /// Each local name that is exported apart from its definition, with its name outside and the place.
    exports: Vec<(&'a str, &'a str, Node<'a>)>,
}

pub fn symbols(root: Node<'_>) -> Vec<Symbol> {
    let mut module = Module::default();
    for statement in root.children() {
        match statement.kind() {
            "export_statement" => module.export(statement),
            "expression_statement" => drop(module.export_by_assignment(statement)),
            _ => module.declare(statement, false),
        }
    }
    module.finish()
}

impl<'a> Module<'a> {
    fn export(&mut self, statement: Node<'a>) {
        let is_default = statement.child("default").is_some();
        if let Some(declaration) = statement.field("declaration") {
            self.declare(declaration, !is_default);
            self.exports
                .extend(is_default.then(|| (declaration.text_of("name"), DEFAULT, statement)));
        }
        if let Some(value) = statement.field("value") {
            self.export_value(DEFAULT, value, value);
        }
        let specifiers = statement.child("export_clause").map(Node::children).unwrap_or_default();
        for specifier in specifiers.into_iter().filter(|it| it.kind() == "export_specifier") {
            let name = specifier.text_of("name");
            let local = if statement.field("source").is_some() { "" } else { name };
            self.exports.push((
                local,
                specifier.field("alias").map_or(name, Node::text),
                specifier,
            ));
        }
    }

    fn export_by_assignment(&mut self, statement: Node<'a>) -> Option<()> {
        let assignment = statement.child("assignment_expression")?;
        let (left, value) = (assignment.text_of("left"), assignment.field("right")?);
        match left.trim_start_matches("module.").strip_prefix("exports")? {
            "" if value.kind() == "object" => {
                for entry in value.children() {
                    let name = entry.field("key").or(entry.field("name")).unwrap_or(entry);
                    if name.kind().contains("identifier") {
                        self.export_value(
                            name.text(),
                            entry,
                            entry.field("value").unwrap_or(entry),
                        );
                    }
                }
            }
            "" => self.export_value(DEFAULT, assignment, value),
            name => self.export_value(name.strip_prefix('.')?, assignment, value),
        }
        Some(())
    }

    fn export_value(&mut self, name: &'a str, place: Node<'a>, value: Node<'a>) {
        if value.kind().contains("identifier") {
            self.exports.push((value.text(), name, place));
        } else {
            self.define(name, place, Some(value), true);
        }
    }

    fn declare(&mut self, node: Node<'a>, is_public: bool) {
        match node.kind() {
            "ambient_declaration" => {
                node.children().into_iter().for_each(|inner| self.declare(inner, is_public));
            }
            "lexical_declaration" | "variable_declaration" => {
                for each in node.children() {
                    let is_import = each.text_of("value").starts_with("require(");
                    if let Some(name) =
                        each.field("name").filter(|it| it.kind() == "identifier" && !is_import)
                    {
                        self.define(name.text(), each, each.field("value"), is_public);
                    }
                }
            }
            "type_alias_declaration" => {
                let members = node.field("value").filter(|value| value.kind() == "object_type");
                self.define(node.text_of("name"), node, members, is_public);
            }
            kind if kind.ends_with("_declaration") || kind == "function_signature" => {
                let value = node.field("body").map(|_| node);
                self.define(node.text_of("name"), node, value, is_public);
            }
            _ => {}
        }
    }

    /// `value` is a function or a class, whose head is part of the signature, or else all of it is inside.
    fn define(&mut self, name: &str, place: Node<'a>, value: Option<Node<'a>>, is_public: bool) {
        let inside = value.map(inside_of);
        self.symbols.push(Symbol { is_public, ..place.symbol(name, inside) });
        let has_members = |body: &Node<'_>| {
            matches!(
                body.kind(),
                "class_body" | "interface_body" | "enum_body" | "object_type" | "object"
            )
        };
        let is_function = value.is_some_and(|value| value.kind().contains("function"));
        let heritage =
            value.and_then(|it| it.child("class_heritage").or(it.child("extends_type_clause")));
        let bodies = inside.filter(|body| has_members(body) && !is_function);
        for symbol in bodies.into_iter().flat_map(Node::children).filter_map(member) {
            let parents = heritage.map_or("", Node::text).to_owned();
            self.symbols.push(Symbol { owner: Some(name.to_owned()), parents, ..symbol });
        }
    }

    fn finish(mut self) -> Vec<Symbol> {
        let is_called = |symbol: &Symbol, name: &str| symbol.owner.is_none() && symbol.name == name;
        let mut only_renamed = Vec::new();
        for (index, symbol) in self.symbols.iter_mut().enumerate() {
            let mut exports =
                self.exports.iter().filter(|(local, ..)| is_called(symbol, local)).peekable();
            let is_exported = exports.peek().is_some();
            if is_exported
                && !symbol.is_public
                && exports.all(|(local, outside, _)| local != outside)
            {
                only_renamed.push(index);
            }
            symbol.is_public |= is_exported;
        }
        // A class that goes out under another name still lends its members.
        settle_members(&mut self.symbols, "constructor");
        let mut added = Vec::new();
        for (local, outside, place) in &self.exports {
            let mut own = self.symbols.iter().filter(|it| is_called(it, local)).peekable();
            if own.peek().is_none() {
                added.push(Symbol {
                    is_public: true,
                    is_reexport: true,
                    ..place.symbol(outside, None)
                });
            } else if local != outside {
                added.extend(own.map(|it| Symbol { name: (*outside).to_owned(), ..it.clone() }));
            }
        }
        only_renamed.into_iter().for_each(|index| self.symbols[index].is_public = false);
        self.symbols.extend(added);
        self.symbols
    }
}

fn inside_of(value: Node<'_>) -> Node<'_> {
    value.field("body").unwrap_or(value)
}

fn member(node: Node<'_>) -> Option<Symbol> {
    let bare = (node.kind() == "property_identifier").then_some(node);
    let name = node.field("name").or(node.field("key")).or(bare)?.unquoted();
    let inside = node.field("body").or(node.field("value").map(inside_of));
    let is_private = name.starts_with(['#', '_'])
        || node.child("accessibility_modifier").is_some_and(|it| it.text() == "private");
    Some(Symbol {
        is_public: !is_private,
        is_required: matches!(node.kind(), "property_signature" | "abstract_method_signature")
            && node.child("?").is_none(),
        ..node.symbol(name, inside)
    })
}
