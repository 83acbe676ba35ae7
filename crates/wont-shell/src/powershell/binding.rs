//! Gives a cmdlet's arguments the full names of their parameters.

use super::{Argument, quoted, slashed};
use crate::listed;

/// In the order in which a shortened name is tried.
const SWITCHES: &str = "recurse force whatif confirm append nonewline noclobber passthru raw file \
    directory hidden verbose debug wait nonewwindow";
const VALUED: &str = "path literalpath filepath destination newname value itemtype filter include \
    exclude erroraction encoding name childpath depth argumentlist";

#[derive(Default)]
pub(super) struct Bound {
    named: Vec<(&'static str, Vec<Argument>)>,
    unnamed: std::vec::IntoIter<Vec<Argument>>,
}

impl Bound {
    pub fn new(arguments: &[Vec<Argument>]) -> Self {
        let (mut named, mut unnamed) = (Vec::new(), Vec::new());
        let mut arguments = arguments.iter().peekable();
        while let Some(list) = arguments.next() {
            let Some((start, attached)) = &list[0].parameter else {
                unnamed.push(list.clone());
                continue;
            };
            let among = |names: &'static str| {
                names.split_whitespace().find(|it| !start.is_empty() && it.starts_with(start))
            };
            if listed("rf fr", start) {
                // On Unix, `rm` is the system's own.
                named.push(("recurse", Vec::new()));
            } else if let Some(switch) = among(SWITCHES) {
                let is_off = attached.as_ref().is_some_and(|value| value.text == "false");
                named.extend((!is_off).then(|| (switch, Vec::new())));
            } else if start != "-" {
                let values = match attached {
                    Some(first) => Some([&[(**first).clone()], &list[1..]].concat()),
                    None => arguments.next_if(|next| next[0].parameter.is_none()).cloned(),
                };
                named.push((among(VALUED).unwrap_or(""), values.unwrap_or_default()));
            }
        }
        Self { named, unnamed: unnamed.into_iter() }
    }

    pub fn set(&mut self, name: &'static str, values: Vec<Argument>) {
        self.named.push((name, values));
    }

    pub fn has(&self, name: &str) -> bool {
        self.named(name).is_some()
    }

    pub fn named(&self, names: &str) -> Option<&[Argument]> {
        let is_wanted = |name: &str| !name.is_empty() && listed(names, name);
        self.named.iter().find(|(name, _)| is_wanted(name)).map(|(_, values)| &values[..])
    }

    /// The values of one of these parameters, or else the next that have no name.
    pub fn values(&mut self, names: &str) -> Vec<Argument> {
        self.named(names).map(<[_]>::to_vec).or_else(|| self.unnamed.next()).unwrap_or_default()
    }

    pub fn paths(&mut self, names: &str) -> String {
        let is_literal = self.has("literalpath");
        let path = |it: &Argument| slashed(if is_literal { &it.text } else { &it.glob });
        self.values(names).iter().map(path).collect::<Vec<_>>().join(" ")
    }

    /// The tests of `find` for `-Filter`, `-Include` and `-Exclude`.
    pub fn name_tests(&self) -> String {
        let test = |(name, sense): (&str, &str)| {
            let names = self.named(name).filter(|names| !names.is_empty())?;
            let tests: Vec<_> = names.iter().map(|it| format!("-iname {}", it.text)).collect();
            Some(format!("{sense} {} {} {}", quoted("("), tests.join(" -o "), quoted(")")))
        };
        [("filter", ""), ("include", ""), ("exclude", " !")].into_iter().filter_map(test).collect()
    }
}
