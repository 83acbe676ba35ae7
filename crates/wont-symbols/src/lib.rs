//! The symbols that a source file defines, what an edit did to them, and which other files use them.
//!
//! There is no type checker here: uses are found from syntax and imports, and a doubtful one is left out.
//! Every path is relative to the project's root, with `/`.

mod changes;
mod languages;
mod mention;
mod syntax;
mod uses;

use std::ops::Range;

use tree_sitter::{Parser, Tree};

pub use self::changes::{Change, Effect, changes};
pub use self::languages::Language;
pub use self::languages::project::Project;
pub use self::uses::{dependants, has_moved};

/// Past this a file is generated or bundled.
const LARGEST_SOURCE: usize = 1 << 20;
/// The name under which a JavaScript module's default export goes.
const DEFAULT: &str = "default";

/// A parsed file.
pub struct Source {
    pub path: String,
    pub text: String,
    pub symbols: Vec<Symbol>,
    language: Language,
    tree: Tree,
}

#[derive(Clone, Debug, Default)]
pub struct Symbol {
    pub name: String,
    /// The type or class that it is a member of.
    pub owner: Option<String>,
    pub is_public: bool,
    /// Its definition, in bytes.
    pub span: Range<usize>,
    /// A member that whoever builds, matches or implements the owner must provide for.
    is_required: bool,
    /// Defined elsewhere, and only passed on from here.
    is_reexport: bool,
    /// The text that names what its owner extends or implements.
    parents: String,
    /// A digest of what its users depend on. `None` where that does not parse.
    signature: Option<u64>,
    /// A digest of all of it but comments and layout.
    whole: u64,
}

impl Source {
    /// `None` for a language that is not supported, and for a file too large to be written by hand.
    pub fn parse(path: &str, text: String) -> Option<Self> {
        let language = Language::of(path).filter(|_| text.len() <= LARGEST_SOURCE)?;
        let mut parser = Parser::new();
        parser.set_language(&language.grammar(path)).ok()?;
        let tree = parser.parse(&text, None)?;
        let symbols = language.symbols(syntax::Node::root(&tree, &text));
        Some(Self { path: path.to_owned(), text, symbols, language, tree })
    }

    fn root(&self) -> syntax::Node<'_> {
        syntax::Node::root(&self.tree, &self.text)
    }
}

impl Symbol {
    /// Whether a person could mean this by `total`, `Cart.total`, `Cart::total` or `shop.cart.total`.
    pub fn is_called(&self, name: &str) -> bool {
        let mut parts = name.rsplit(['.', ':', '#']).filter(|part| !part.is_empty());
        parts.next() == Some(&self.name)
            && match (parts.next(), &self.owner) {
                (None, _) => true,
                (Some(named), Some(owner)) => named == owner,
                (Some(module), None) => !module.starts_with(char::is_uppercase),
            }
    }

    /// `Cart.total`
    pub fn full_name(&self) -> String {
        match &self.owner {
            Some(owner) => format!("{owner}.{}", self.name),
            None => self.name.clone(),
        }
    }

    /// A word that every file which uses the symbol holds. `path` is the file that defines it.
    pub fn telltale<'a>(&'a self, path: &'a str) -> &'a str {
        let module = || languages::project::module_path(path).last().copied();
        (self.name == DEFAULT && self.owner.is_none()).then(module).flatten().unwrap_or(&self.name)
    }
}

/// `total` of `Cart.total`.
pub fn last_name(name: &str) -> &str {
    name.rsplit(['.', ':', '#']).next().unwrap_or(name)
}

/// The text of a symbol in a file of any language. Where no definition is known, it is each line that has the
/// name, with the deeper lines under it. `None` if the name is not there.
pub fn excerpt_of(name: &str, path: &str, text: &str) -> Option<String> {
    if let Some(source) = Source::parse(path, text.to_owned()) {
        let called = source.symbols.iter().filter(|symbol| symbol.is_called(name));
        let spans: Vec<&str> = called.map(|symbol| &text[symbol.span.clone()]).collect();
        if !spans.is_empty() {
            return Some(spans.join("\n"));
        }
    }
    let mut open: Option<usize> = None;
    let is_part = |line: &&str| {
        let indent = line.len() - line.trim_start().len();
        open = open.filter(|open| indent > *open || line.trim() == "{");
        open = open.or_else(|| syntax::places_of(last_name(name), line).next().map(|_| indent));
        open.is_some()
    };
    let lines: Vec<&str> =
        text.lines().filter(|line| !line.trim().is_empty()).filter(is_part).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}
