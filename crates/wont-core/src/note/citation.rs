//! One entry of `cites`.

use wont_shell::listed;

/// What makes `cart.py` a file, where `cart.total` is a symbol.
const EXTENSIONS: &str = "rs go py pyi rb php java kt kts scala cs fs ex exs swift dart zig hs js jsx mjs cjs ts tsx \
    mts cts vue svelte astro c h cc cpp hpp m lua pl r sh ps1 sql prisma proto graphql tf md mdx rst txt json jsonc \
    yaml yml toml ini cfg conf xml html css scss lock mod gradle env csv ipynb nix";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Citation<'a> {
    /// A file, a folder or a glob.
    Files(&'a str),
    /// `src/cart.py#Cart.total`, or the symbol alone.
    Symbol { file: Option<&'a str>, name: &'a str },
    /// Either one, as `Makefile` or `total`.
    Word(&'a str),
}

impl<'a> Citation<'a> {
    /// `None` for what is not in the project: an address, a note, a ticket, a path elsewhere.
    pub fn parse(cite: &'a str) -> Option<Self> {
        let cite = cite.trim().trim_matches('`').trim_end_matches("()");
        let leaves = cite.split(['/', '\\']).any(|part| part == "..");
        if cite.is_empty() || leaves || cite.contains("://") || cite.starts_with(['#', '~', '!']) {
            return None;
        }
        let (head, tail) = cite.split_once(['#', ':']).unwrap_or((cite, ""));
        let name = tail.trim_start_matches(':').trim();
        Some(if is_path(head) {
            fast_glob::validate(head.replace('\\', "/")).ok()?;
            let is_line = name.trim_start_matches('L').starts_with(|c: char| c.is_ascii_digit());
            match is_symbol(name) && !is_line {
                true => Self::Symbol { file: Some(head), name },
                false => Self::Files(head),
            }
        } else if is_symbol(cite) && cite.contains(['.', ':', '#']) {
            Self::Symbol { file: None, name: cite }
        } else {
            let is_word = cite.chars().all(|c| c.is_alphanumeric() || "_-$".contains(c));
            let is_ticket = cite.rsplit('-').next()?.bytes().all(|byte| byte.is_ascii_digit());
            return (is_word && !is_ticket).then_some(Self::Word(cite));
        })
    }

    /// Whether it could as well be a commit, a standard, a package or a file of the system.
    pub fn may_be_elsewhere(self) -> bool {
        match self {
            Self::Word(word) => word.contains(|c: char| c.is_ascii_digit()),
            Self::Files(path) => path.starts_with(['/', '@']),
            Self::Symbol { .. } => false,
        }
    }

    pub fn files(self) -> Option<&'a str> {
        match self {
            Self::Files(glob) | Self::Word(glob) => Some(glob),
            Self::Symbol { file, .. } => file,
        }
    }

    pub fn symbol(self) -> Option<&'a str> {
        match self {
            Self::Symbol { name, .. } | Self::Word(name) => Some(name),
            Self::Files(_) => None,
        }
    }
}

fn is_symbol(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() || "_$".contains(c))
        && text.chars().all(|c| c.is_alphanumeric() || "_$.:#".contains(c))
}

/// Whether this can only be meant as a file, a folder or a glob.
pub(super) fn is_path(text: &str) -> bool {
    let has_extension = || text.rsplit_once('.').is_some_and(|(_, end)| listed(EXTENSIONS, end));
    !text.starts_with("[[")
        && (text.contains(['/', '\\', '*']) || text.starts_with(['.', '@']) || has_extension())
}
