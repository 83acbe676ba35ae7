//! Tells a program's options from its positional words.

use crate::toolchains::is_node_package_manager;
use crate::{Invocation, options};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arguments<'a> {
    pub words: Vec<&'a str>,
    pub flags: Vec<Flag<'a>>,
    /// How many of the words stand before a `--`, if there is one.
    pub separator: Option<usize>,
    /// Where each word stands among the arguments.
    pub positions: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flag<'a> {
    /// Without its dashes.
    pub name: &'a str,
    pub value: Option<&'a str>,
    /// Where it stands among the arguments.
    pub position: usize,
}

impl Invocation {
    pub fn new(program: &str, args: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let name = program.rsplit(['/', '\\']).next().unwrap_or(program);
        let name =
            [".exe", ".cmd"].iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name);
        Self { program: name.into(), args: args.into_iter().map(Into::into).collect() }
    }

    /// The arguments, read with what is known of this program's options.
    pub fn arguments(&self) -> Arguments<'_> {
        let mut arguments = Arguments::default();
        let bundles = options::bundles(&self.program);
        let global = options::valued(&self.program).unwrap_or("");
        let start =
            if self.program.ends_with("tar") { arguments.read_keys(&self.args, global) } else { 0 };
        let start = arguments.read(&self.args, start, &[global], bundles, 1);
        let subcommand = arguments.words.first().copied().unwrap_or("");
        let (shared, own) = options::valued_after(&self.program, subcommand);
        arguments.read(
            &self.args,
            start,
            &[if shared { global } else { "" }, own],
            bundles,
            usize::MAX,
        );
        arguments
    }

    /// The arguments, given the options that take a value: `"-o --output"`.
    pub fn arguments_with(&self, valued: &str) -> Arguments<'_> {
        let mut arguments = Arguments::default();
        arguments.read(&self.args, 0, &[valued], options::bundles(&self.program), usize::MAX);
        arguments
    }

    /// The options before the word at which another command starts, and the words up to and including that one.
    pub fn leading_arguments(&self, valued: &str, words: usize) -> Arguments<'_> {
        let mut arguments = Arguments::default();
        arguments.read(&self.args, 0, &[valued], options::bundles(&self.program), words);
        arguments
    }

    /// The folder that an option such as `-C` has the program work in.
    pub fn folder_option(&self) -> Option<&str> {
        let names = options::folder(&self.program);
        if names.is_empty() { None } else { self.arguments().value(names) }
    }

    /// The package of a JavaScript workspace that it is told to work on.
    pub fn workspace(&self) -> Option<&str> {
        let arguments = is_node_package_manager(&self.program).then(|| self.arguments())?;
        match (&*self.program, &arguments.words[..]) {
            ("yarn", ["workspace", name, ..]) => Some(name),
            ("npm", _) => arguments.value("-w --workspace"),
            _ => arguments.value("-F --filter"),
        }
    }

    /// The positional words, past options and their values.
    pub fn words(&self) -> Vec<&str> {
        self.arguments().words
    }

    /// Whether any of these flags is given, alone or bundled: `"-f --force"`.
    pub fn has_flag(&self, names: &str) -> bool {
        self.arguments().has(names)
    }
}

impl<'a> Arguments<'a> {
    /// Whether any of these flags is given: `"-f --force"`.
    pub fn has(&self, names: &str) -> bool {
        self.flags.iter().any(|flag| flag.is(names))
    }

    /// The last value given to any of these options.
    pub fn value(&self, names: &str) -> Option<&'a str> {
        self.values(names).last()
    }

    pub fn values(&self, names: &str) -> impl Iterator<Item = &'a str> {
        self.flags.iter().filter(move |flag| flag.is(names)).filter_map(|flag| flag.value)
    }

    /// A positional word, or the empty string past the last.
    pub fn word(&self, index: usize) -> &'a str {
        self.words.get(index).copied().unwrap_or("")
    }

    /// The positional words from one on.
    pub fn words_from(&self, index: usize) -> &[&'a str] {
        self.words.get(index..).unwrap_or(&[])
    }

    /// Reads the `xf` of `tar xf a.tar`, whose values follow in its order, and returns where it stopped.
    fn read_keys(&mut self, args: &'a [String], valued: &str) -> usize {
        let Some(keys) = args.first().filter(|keys| !keys.starts_with('-')) else { return 0 };
        let mut values = args[1..].iter();
        for name in keys.matches(char::is_alphabetic) {
            let flag = Flag { name, value: None, position: 0 };
            let value = flag.is(valued).then(|| values.next()).flatten();
            self.flags.push(Flag { value: value.map(String::as_str), ..flag });
        }
        args.len() - values.len()
    }

    /// Reads until there are `limit` words, and returns where it stopped.
    fn read(
        &mut self,
        args: &'a [String],
        start: usize,
        valued: &[&str],
        bundles: bool,
        limit: usize,
    ) -> usize {
        let takes_value = |name| valued.iter().any(|names| is_among(name, names));
        let mut next = start;
        while let Some(argument) = args.get(next).filter(|_| self.words.len() < limit) {
            let position = next;
            next += 1;
            let mut following = || args.get(next).map(String::as_str).inspect(|_| next += 1);
            let name = argument.trim_start_matches('-');
            if argument == "--" && self.separator.is_none() {
                self.separator = Some(self.words.len());
            } else if self.separator.is_some() || name.is_empty() || name.len() == argument.len() {
                self.words.push(argument);
                self.positions.push(next - 1);
            } else if argument.starts_with("--") || !bundles {
                let (name, value) = match name.split_once('=') {
                    Some((name, value)) => (name, Some(value)),
                    None => (name, takes_value(name).then(following).flatten()),
                };
                self.flags.push(Flag { name, value, position });
            } else {
                for (at, letter) in name.char_indices() {
                    let (letter, rest) = name[at..].split_at(letter.len_utf8());
                    if takes_value(letter) || rest.starts_with('=') {
                        let value = if rest.is_empty() {
                            following()
                        } else {
                            Some(rest.trim_start_matches('='))
                        };
                        self.flags.push(Flag { name: letter, value, position });
                        break;
                    }
                    self.flags.push(Flag { name: letter, value: None, position });
                }
            }
        }
        next
    }
}

impl Flag<'_> {
    /// Whether it is one of these: `"-f --force"`.
    pub fn is(&self, names: &str) -> bool {
        is_among(self.name, names)
    }
}

fn is_among(flag: &str, names: &str) -> bool {
    names.split_ascii_whitespace().any(|name| name.trim_start_matches('-') == flag)
}
