//! What differs between languages: how they define symbols, and how they import them.

mod go;
pub(crate) mod project;
mod python;
mod rust;
mod script;
mod script_imports;

use crate::syntax::Node;
use crate::{Project, Symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Rust,
    /// TypeScript and JavaScript, which import each other.
    Script,
    Python,
    Go,
}

#[derive(Debug)]
pub(crate) struct Import {
    /// In parts. A relative one begins with `.` or `..`.
    pub module: Vec<String>,
    pub what: Imported,
    /// Its name in the importing file; empty where it has none.
    pub local: String,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Imported {
    Module,
    Name(String),
    Everything,
}

/// How surely a module's name leads to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    Foreign,
    /// To somewhere in the project, which may pass the file's symbols on.
    Inside,
    /// To a package or folder that holds the file.
    Above,
    Exact,
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        let (_, extension) = path.rsplit_once('.')?;
        let all = [Self::Rust, Self::Script, Self::Python, Self::Go];
        all.into_iter().find(|language| language.extensions().contains(&extension))
    }

    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Rust => &["rs"],
            Self::Script => &["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"],
            Self::Python => &["py", "pyi"],
            Self::Go => &["go"],
        }
    }

    pub(crate) fn grammar(self, path: &str) -> tree_sitter::Language {
        match self {
            Self::Rust => tree_sitter_rust::LANGUAGE,
            // There `<T>x` is a cast, and elsewhere a tag.
            Self::Script if path.ends_with("ts") => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Self::Script => tree_sitter_typescript::LANGUAGE_TSX,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::Go => tree_sitter_go::LANGUAGE,
        }
        .into()
    }

    pub(crate) fn symbols(self, root: Node<'_>) -> Vec<Symbol> {
        match self {
            Self::Rust => rust::symbols(root),
            Self::Script => script::symbols(root),
            Self::Python => python::symbols(root),
            Self::Go => go::symbols(root),
        }
    }

    /// Those within functions too.
    pub(crate) fn imports(self, root: Node<'_>) -> Vec<Import> {
        let read = match self {
            Self::Rust => rust::imports,
            Self::Script => script_imports::imports,
            Self::Python => python::imports,
            Self::Go => go::imports,
        };
        let mut imports = Vec::new();
        root.walk(|node, _| {
            imports.extend(read(node));
            true
        });
        imports
    }

    /// Whether what a module imports can be imported from it in turn.
    pub(crate) fn passes_imports_on(self) -> bool {
        self == Self::Python
    }

    /// For a module as the file `from` names it, and the file `to`.
    pub(crate) fn reach(
        self,
        module: &[String],
        from: &str,
        to: &str,
        project: &Project<'_>,
    ) -> Reach {
        match self {
            Self::Rust => rust::reach(module, from, to, project),
            Self::Script => script_imports::reach(module, from, to, project),
            Self::Python => python::reach(module, from, to, project),
            Self::Go => go::reach(module, to, project),
        }
    }
}

impl Import {
    fn new(module: &[String], what: Imported, local: &str) -> Self {
        Self { module: module.to_vec(), what, local: local.to_owned() }
    }

    fn of_name(module: &[String], name: &str, alias: Option<Node<'_>>) -> Self {
        Self::new(module, Imported::Name(name.to_owned()), alias.map_or(name, Node::text))
    }

    /// The module and the name, which may be a module too.
    pub fn whole_path(&self) -> Vec<String> {
        let name = if let Imported::Name(name) = &self.what { Some(name) } else { None };
        self.module.iter().chain(name).cloned().collect()
    }
}

impl Reach {
    /// For two paths from the same root.
    fn between(module: &[impl AsRef<str>], file: &[&str]) -> Self {
        match module.iter().zip(file).filter(|(a, b)| a.as_ref() == **b).count() {
            same if same < module.len() => Self::Inside,
            same if same < file.len() => Self::Above,
            _ => Self::Exact,
        }
    }
}

fn parts(path: &str, separator: &str) -> Vec<String> {
    path.split(separator).map(str::trim).filter(|it| !it.is_empty()).map(str::to_owned).collect()
}

/// What is hidden in a private type is private, and whoever calls a class depends on its constructor.
fn settle_members(symbols: &mut [Symbol], constructor: &str) {
    let tops = symbols.iter().enumerate().filter(|(_, symbol)| symbol.owner.is_none());
    let tops: std::collections::HashMap<String, usize> =
        tops.map(|(index, symbol)| (symbol.name.clone(), index)).collect();
    for member in 0..symbols.len() {
        let Some(&owner) = symbols[member].owner.as_ref().and_then(|it| tops.get(it)) else {
            continue;
        };
        symbols[member].is_public &= symbols[owner].is_public;
        if symbols[member].name == constructor {
            let both = symbols[owner].signature.zip(symbols[member].signature);
            symbols[owner].signature = both.map(|(a, b)| crate::syntax::combine(a, b));
            symbols[member].is_public = false;
        }
    }
}
