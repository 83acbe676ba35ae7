//! Which files use a symbol, and not merely something of the same name.

use crate::languages::project::{folder_of, module_path};
use crate::languages::{Import, Imported, Reach};
use crate::mention::Mention;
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
    let may_use = |source: &&Source| source.text.contains(symbol.telltale(home));
    let user = |source: &'a Source| {
        let imports = source.language.imports(source.root());
        User { source, imports, home, rivals: &rivals, relays: &[], project }
    };
    let users: Vec<User<'_>> = others().filter(may_use).map(user).collect();
    let relays: Vec<&str> =
        users.iter().filter(|it| it.passes_on(top)).map(|it| it.source.path.as_str()).collect();
    let uses = |user: User<'_>| {
        let user = User { relays: &relays, ..user };
        match &symbol.owner {
            Some(owner) => user.uses_member(&symbol.name, owner, namesakes.is_empty()),
            None => user.uses(&symbol.name, namesakes.is_empty()),
        }
    };
    let paths = others().filter(may_use).map(|source| source.path.as_str());
    paths.zip(users).filter_map(|(path, user)| uses(user).then_some(path)).collect()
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
    /// The files that take the symbol from its own and offer it in turn.
    relays: &'a [&'a str],
    project: &'a Project<'a>,
}

impl User<'_> {
    /// `is_only_one` says that no type has a member of this name.
    fn uses(&self, name: &str, is_only_one: bool) -> bool {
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
                Mention::Qualified { by, is_path } => match self.module_called(&by, is_path) {
                    Some(module) => self.leads_home(&module, Reach::Above),
                    None => is_only_one && word_count(name) > 1 && self.may_be_a_namespace(&by),
                },
                Mention::Key { .. } => false,
            })
    }

    fn uses_member(&self, name: &str, owner: &str, is_only_one: bool) -> bool {
        let knows_owner = self.uses(owner, false);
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
        let is_of_owner = |variable: &str| {
            let is_its_only_type = knows_owner || (self.rivals.is_empty() && is_near());
            (knows_owner && self.is_declared_as(variable, owner))
                || (is_its_only_type && is_named_after(variable, owner))
        };
        self.source.mentions(name).any(|mention| match mention {
            Mention::Qualified { by, is_path } => match by.last().copied() {
                // The owner may be a more distant ancestor.
                Some("self" | "this" | "cls" | "Self" | "super") => {
                    extends_owner || is_unmistakable
                }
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
        let is_surest = || {
            home == Reach::Exact
                || self.rivals.iter().all(|rival| reach(rival) < home)
                || self.relays.iter().any(|relay| reach(relay) == Reach::Exact)
        };
        home >= at_least && is_surest()
    }

    fn passes_on(&self, name: &str) -> bool {
        let is_offered = self.source.language.passes_imports_on()
            || self.source.symbols.iter().any(|it| it.is_reexport && it.name == name);
        let takes_it =
            |import: &Import| import.local == name && self.leads_home(&import.module, Reach::Exact);
        is_offered && self.imports.iter().any(takes_it)
    }

    /// As `t` in `import { types as t } from "@shop/core"`, which passes a whole module on.
    fn may_be_a_namespace(&self, names: &[&str]) -> bool {
        let is_it = |import: &Import| {
            names == [&import.local] && self.leads_home(&import.module, Reach::Inside)
        };
        self.source.language == Language::Script && self.imports.iter().any(is_it)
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

/// As `cart`, `old_cart` and `oldCart` are after `Cart`.
fn is_named_after(variable: &str, owner: &str) -> bool {
    let plain = |name: &str| name.replace('_', "").to_lowercase();
    let mut starts =
        variable.char_indices().filter(|&(at, c)| at == 0 || c == '_' || c.is_uppercase());
    starts.any(|(at, _)| plain(&variable[at..]) == plain(owner))
}
