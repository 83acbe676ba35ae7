//! Which files a `find` expression may act on.

use std::iter::Peekable;
use std::path::{Path, PathBuf};

use regex::Regex;
use wont_shell::{absolute, listed, unknown, wildcard_match};

use super::disposable;

const MAX_DEPTH: usize = 32;
/// Tests that take one value, and whose answer we do not work out.
const VALUED: &str = "-mtime -mmin -atime -amin -ctime -cmin -newer -newermt -anewer -cnewer -size -perm -user -group -uid \
    -gid -links -inum -samefile -regextype -iregex -lname -fstype -printf -fprint";

pub struct Find {
    /// Each starting point, as written and as a path.
    starts: Vec<(String, PathBuf)>,
    expression: Test,
    min_depth: usize,
    max_depth: usize,
    has_action: bool,
}

enum Test {
    All(Vec<Test>),
    Any(Vec<Test>),
    Not(Box<Test>),
    Name {
        pattern: String,
        any_case: bool,
    },
    Path(String),
    Regex(Regex),
    Type(String),
    /// Empty files and broken links, which hold nothing.
    Hollow,
    Prune,
    Action,
    True,
    Unknown,
}

struct Entry<'a> {
    shown: String,
    name: &'a str,
    is_folder: bool,
    acted: bool,
    pruned: bool,
}

impl Find {
    pub fn parse(args: &[String], cwd: &Path) -> Self {
        let mut words = args
            .iter()
            .map(String::as_str)
            .skip_while(|word| listed("-H -L -P -E -x", word))
            .peekable();
        let mut starts: Vec<&str> =
            std::iter::from_fn(|| words.next_if(|word| !word.starts_with(['-', '(', '!'])))
                .collect();
        starts.extend(starts.is_empty().then_some("."));
        let starts = starts
            .into_iter()
            .filter(|start| !start.is_empty())
            .map(|start| (start.into(), absolute(cwd, start)))
            .collect();
        let mut find = Self {
            starts,
            expression: Test::True,
            min_depth: 0,
            max_depth: usize::MAX,
            has_action: false,
        };
        find.expression = find.any(&mut words, 0);
        if !find.has_action {
            find.expression = Test::All(vec![find.expression, Test::Action]);
        }
        find
    }

    pub fn roots(&self) -> Vec<PathBuf> {
        self.starts
            .iter()
            .map(|(_, path)| path.clone())
            .filter(|path| !unknown::within(&path.to_string_lossy()) || path.iter().count() > 2)
            .collect()
    }

    /// Whether every action comes after a test for a name such as `*.pyc`.
    pub fn only_leftovers(&self) -> bool {
        !self.expression.acts_on_work()
    }

    pub fn may_list(&self, path: &Path, is_folder: bool) -> bool {
        self.starts.iter().any(|(written, start)| {
            // A start that was a glob has been matched by the caller.
            let top = path.ancestors().find(|top| {
                *top == start
                    || wildcard_match(&start.to_string_lossy(), &top.to_string_lossy())
                        && top.iter().count() == start.iter().count()
            });
            let Some(inside) = top.and_then(|top| path.strip_prefix(top).ok()) else {
                return false;
            };
            let names: Vec<&str> = disposable::names(inside).collect();
            let visit = |depth: usize| {
                let shown = [written.trim_end_matches('/')]
                    .iter()
                    .chain(&names[..depth])
                    .copied()
                    .collect::<Vec<_>>()
                    .join("/");
                let name = names[..depth].last().copied().unwrap_or_else(|| {
                    written.trim_end_matches('/').rsplit('/').next().unwrap_or("")
                });
                let mut entry = Entry {
                    shown,
                    name,
                    is_folder: is_folder || depth < names.len(),
                    acted: false,
                    pruned: false,
                };
                if depth >= self.min_depth {
                    self.expression.holds(&mut entry, true);
                }
                entry
            };
            names.len() <= self.max_depth
                && !(0..names.len()).any(|depth| visit(depth).pruned)
                && visit(names.len()).acted
        })
    }

    fn any<'a>(
        &mut self,
        words: &mut Peekable<impl Iterator<Item = &'a str>>,
        depth: usize,
    ) -> Test {
        let (mut choices, mut all) = (Vec::new(), Vec::new());
        while let Some(word) = words.next().filter(|word| *word != ")") {
            match word {
                "-o" | "-or" => choices.push(Test::All(std::mem::take(&mut all))),
                _ => all.push(self.test(word, words, depth)),
            }
        }
        choices.push(Test::All(all));
        Test::Any(choices)
    }

    fn test<'a>(
        &mut self,
        word: &str,
        words: &mut Peekable<impl Iterator<Item = &'a str>>,
        depth: usize,
    ) -> Test {
        let mut value = || words.next().unwrap_or("").to_owned();
        match word {
            _ if depth > MAX_DEPTH => Test::Unknown,
            "(" => self.any(words, depth + 1),
            "!" | "-not" => Test::Not(Box::new(self.test(&value(), words, depth + 1))),
            "-name" => Test::Name { pattern: value(), any_case: false },
            "-iname" => Test::Name { pattern: value().to_lowercase(), any_case: true },
            "-path" | "-ipath" | "-wholename" => Test::Path(value()),
            "-regex" => {
                let pattern = value().replace("\\(", "(").replace("\\)", ")").replace("\\|", "|");
                Regex::new(&format!("^(?:{pattern})$")).map_or(Test::Unknown, Test::Regex)
            }
            "-type" => Test::Type(value()),
            "-xtype" if value() == "l" => Test::Hollow,
            "-empty" => Test::Hollow,
            "-size" => {
                if matches!(&*value(), "0" | "0c") {
                    Test::Hollow
                } else {
                    Test::Unknown
                }
            }
            "-prune" => Test::Prune,
            "-mindepth" | "-maxdepth" => {
                let limit =
                    if word == "-mindepth" { &mut self.min_depth } else { &mut self.max_depth };
                *limit = value().parse().unwrap_or(*limit);
                Test::True
            }
            "-exec" | "-execdir" | "-ok" | "-okdir" | "-delete" | "-print" | "-print0" => {
                if word.starts_with("-exec") || word.starts_with("-ok") {
                    words.find(|word| matches!(*word, ";" | "+"));
                }
                self.has_action = true;
                Test::Action
            }
            "-a" | "-and" | "-depth" | "-xdev" | "-mount" | "-true" => Test::True,
            _ => {
                words.next_if(|_| listed(VALUED, word));
                Test::Unknown
            }
        }
    }
}

impl Test {
    /// `None` where it may go either way. `surely` tells whether this test is reached for certain.
    fn holds(&self, entry: &mut Entry, surely: bool) -> Option<bool> {
        match self {
            Self::All(tests) | Self::Any(tests) => {
                let decisive = matches!(self, Self::Any(_));
                let mut answer = Some(!decisive);
                for test in tests {
                    match test.holds(entry, surely && answer.is_some()) {
                        Some(value) if value == decisive => return Some(decisive),
                        Some(_) => {}
                        None => answer = None,
                    }
                }
                answer
            }
            Self::Not(test) => test.holds(entry, surely).map(|value| !value),
            Self::Name { pattern, .. } | Self::Path(pattern) if unknown::within(pattern) => None,
            Self::Name { pattern, any_case: true } => {
                Some(wildcard_match(pattern, &entry.name.to_lowercase()))
            }
            Self::Name { pattern, .. } => Some(wildcard_match(pattern, entry.name)),
            Self::Path(pattern) => Some(wildcard_match(pattern, &entry.shown)),
            Self::Regex(pattern) => Some(pattern.is_match(&entry.shown)),
            Self::Type(kinds) => Some(kinds.contains(if entry.is_folder { 'd' } else { 'f' })),
            Self::Hollow => Some(false),
            Self::Prune => {
                entry.pruned |= surely;
                Some(true)
            }
            Self::Action => {
                entry.acted = true;
                Some(true)
            }
            Self::True => Some(true),
            Self::Unknown => None,
        }
    }

    fn acts_on_work(&self) -> bool {
        match self {
            Self::All(tests) => {
                tests.iter().take_while(|test| !test.is_for_leftovers()).any(Self::acts_on_work)
            }
            Self::Any(tests) => tests.iter().any(Self::acts_on_work),
            other => matches!(other, Self::Action),
        }
    }

    fn is_for_leftovers(&self) -> bool {
        match self {
            Self::All(tests) => tests.iter().any(Self::is_for_leftovers),
            Self::Any(tests) => tests.iter().all(Self::is_for_leftovers),
            Self::Name { pattern, .. } | Self::Path(pattern) => {
                disposable::is_leftover(Path::new(pattern))
                    || disposable::is_cache(Path::new(pattern))
            }
            Self::Type(kinds) => kinds == "l",
            other => matches!(other, Self::Hollow),
        }
    }
}
