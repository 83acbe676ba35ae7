//! Which files use a symbol, and not merely something of the same name.

use crate::languages::{Import, Imported, Reach};
use crate::mention::Mention;
use crate::project::{folder_of, module_path};
use crate::syntax::{places_of, words};
use crate::{DEFAULT, Language, Project, Source, Symbol};

/// Members that the standard libraries have too, so that `x.len()` says nothing about `x`.
const EVERYDAY: &str = "new default from into clone len is_empty iter iter_mut into_iter next get get_mut set insert \
    remove push pop append extend add contains contains_key clear keys values items entries map filter find join split \
    trim replace parse format read write flush close open send run start end stop name path value key type kind id data \
    size length count index first last min max as_str as_ref as_bytes to_string to_owned starts_with ends_with update copy \
    delete has test match call apply then catch toString forEach indexOf startsWith endsWith valueOf toJSON message \
    any all fold take skip zip rev chain collect sum sort build unwrap expect get_ref into_inner \
    error code status text line body String Error Len Read Write Close Get Set Add Name Run";

/// The paths of those `candidates` that use a symbol of the file at `home`. They must include every file that has
/// its name, because other definitions of it decide what a loose import means.
pub fn dependants<'a>(
    symbol: &Symbol,
    home: &str,
    candidates: &'a [Source],
    project: &Project<'_>,
) -> Vec<&'a str> {
    let others = || candidates.iter().filter(|source| source.path != home);
    let defining = |is_rival: &dyn Fn(&Symbol) -> bool| -> Vec<&str> {
        let defines =
            |source: &&Source| source.symbols.iter().any(|it| !it.is_reexport && is_rival(it));
        others().filter(defines).map(|source| source.path.as_str()).collect()
    };
    let top = symbol.owner.as_ref().unwrap_or(&symbol.name);
    let rivals = defining(&|it| it.name == *top && it.owner.is_none());
    let namesakes = defining(&|it| {
        it.name == symbol.name && it.owner.is_some() && !words(&it.parents).any(|word| word == top)
    });
    let uses = |source: &&Source| {
        let imports = source.language.imports(source.root());
        let user = User { source, imports, home, rivals: &rivals, project };
        match &symbol.owner {
            Some(owner) => user.uses_member(&symbol.name, owner, namesakes.is_empty()),
            None => user.uses(&symbol.name),
        }
    };
    let may_use = |source: &&Source| source.text.contains(symbol.telltale(home));
    others().filter(may_use).filter(uses).map(|source| source.path.as_str()).collect()
}

/// Whether a symbol that has left its file lives on under the same name: in the same Go package, in another
/// `impl` of the same type, or in the folder that the module has become.
pub fn has_moved(symbol: &Symbol, home: &str, candidates: &[Source]) -> bool {
    candidates.iter().filter(|source| source.path != home).any(|source| {
        let defines = |name: &str, owner: Option<&String>| {
            source.symbols.iter().any(|it| it.name == name && it.owner.as_ref() == owner)
        };
        defines(&symbol.name, symbol.owner.as_ref())
            && match (source.language, &symbol.owner) {
                (Language::Go, _) => folder_of(&source.path) == folder_of(home),
                _ if module_path(&source.path) == module_path(home) => true,
                (Language::Rust, Some(owner)) => !defines(owner, None),
                _ => false,
            }
    })
}

/// A file that may use the symbol.
struct User<'a> {
    source: &'a Source,
    imports: Vec<Import>,
    home: &'a str,
    /// The other files that define something of that name at their top.
    rivals: &'a [&'a str],
    project: &'a Project<'a>,
}

impl User<'_> {
    fn uses(&self, name: &str) -> bool {
        let takes_it = |import: &Import| match &import.what {
            Imported::Name(own) if own == DEFAULT => {
                (name == DEFAULT || import.local == name)
                    && self.leads_home(&import.module, Reach::Exact)
            }
            Imported::Name(own) => own == name && self.leads_home(&import.module, Reach::Inside),
            Imported::Module => name == DEFAULT && self.leads_home(&import.module, Reach::Exact),
            Imported::Everything => false,
        };
        if self.imports.iter().any(takes_it) {
            return true;
        }
        let is_bound_here = self.rivals.contains(&self.source.path.as_str())
            || self.imports.iter().any(|import| import.local == name);
        let is_in_scope = !is_bound_here
            && (self.shares_package()
                || self.imports.iter().any(|import| {
                    import.what == Imported::Everything
                        && self.leads_home(&import.module, Reach::Above)
                }));
        name != DEFAULT
            && self.source.mentions(name).any(|mention| match mention {
                Mention::Bare => is_in_scope,
                Mention::Qualified { by, is_path } => self
                    .module_called(&by, is_path)
                    .is_some_and(|module| self.leads_home(&module, Reach::Above)),
                Mention::Key { .. } => false,
            })
    }

    fn uses_member(&self, name: &str, owner: &str, is_only_one: bool) -> bool {
        let knows_owner = self.uses(owner);
        let names_owner = |text: &str| knows_owner && words(text).any(|word| word == owner);
        let symbols = &self.source.symbols;
        if symbols.iter().any(|symbol| symbol.name == name && names_owner(&symbol.parents)) {
            return true;
        }
        let extends_owner = symbols
            .iter()
            .any(|it| names_owner(&it.parents) || it.owner.as_deref().is_some_and(names_owner));
        let is_near = || {
            knows_owner
                || folder_of(&self.source.path) == folder_of(self.home)
                || self
                    .imports
                    .iter()
                    .any(|import| self.leads_home(&import.whole_path(), Reach::Above))
        };
        let is_unmistakable = is_only_one
            && !EVERYDAY.split(' ').any(|everyday| everyday == name)
            && match word_count(name) {
                0 | 1 => knows_owner,
                2 => is_near(),
                _ => true,
            };
        let is_of_owner = |variable: &str| knows_owner && self.is_declared_as(variable, owner);
        self.source.mentions(name).any(|mention| match mention {
            Mention::Qualified { by, is_path } => match by.last().copied() {
                Some("self" | "this" | "cls" | "Self") => extends_owner,
                Some(last) if last == owner || is_path => names_owner(last),
                Some(_) if self.is_a_module(&by) => false,
                Some(variable) => is_unmistakable || is_of_owner(variable),
                None => is_unmistakable,
            },
            Mention::Key { of } => names_owner(of),
            Mention::Bare => false,
        })
    }

    /// Whether a module of this file's imports is the symbol's, and more surely so than any rival's.
    fn leads_home(&self, module: &[String], at_least: Reach) -> bool {
        let reach = |to| self.source.language.reach(module, &self.source.path, to, self.project);
        let home = reach(self.home);
        home >= at_least && (home == Reach::Exact || self.rivals.iter().all(|it| reach(it) < home))
    }

    /// The module that these names lead to, if they are no mere value.
    fn module_called(&self, names: &[&str], is_path: bool) -> Option<Vec<String>> {
        let (first, rest) = names.split_first()?;
        let import = self.imports.iter().find(|import| import.local == *first);
        let mut module = match (self.source.language, import) {
            (Language::Rust, _) if !is_path => return None,
            (Language::Rust, None) => vec![(*first).to_owned()],
            (Language::Script, Some(import)) => {
                let is_whole = !matches!(&import.what, Imported::Name(name) if name != DEFAULT);
                return (is_whole && rest.is_empty()).then(|| import.module.clone());
            }
            (_, import) => import?.whole_path(),
        };
        module.extend(rest.iter().map(|name| (*name).to_owned()));
        Some(module)
    }

    fn is_a_module(&self, names: &[&str]) -> bool {
        self.imports
            .iter()
            .any(|import| import.what == Imported::Module && names == [&import.local])
    }

    /// The files of a Go package see each other's names.
    fn shares_package(&self) -> bool {
        self.source.language == Language::Go && folder_of(&self.source.path) == folder_of(self.home)
    }

    /// Whether the file has something like `cart: &Cart`, `cart = Cart(`, `cart := shop.NewCart(` or `cart *Cart`.
    fn is_declared_as(&self, variable: &str, owner: &str) -> bool {
        let text = &self.source.text;
        places_of(variable, text).any(|at| {
            let rest = &text[at + variable.len()..];
            let declared =
                rest.split(['\n', '(', ')', '{', ',', ';', '<', '[']).next().unwrap_or(rest);
            !declared.starts_with('.')
                && words(declared)
                    .any(|word| word.strip_prefix("New").unwrap_or(word) == owner || word == owner)
        })
    }
}

/// In `snake_case` or `camelCase`.
fn word_count(name: &str) -> usize {
    let pairs = name.chars().zip(name.chars().skip(1));
    1 + pairs
        .filter(|&(a, b)| (a.is_lowercase() && b.is_uppercase()) || (a != '_' && b == '_'))
        .count()
}
