//! The methods of .NET that touch files, each as the cmdlet that does the same.

use super::binding::Bound;
use super::syntax::{Block, Item, Part};
use super::{Argument, Translator, cmdlets, slashed};
use crate::{listed, unknown};

impl Translator {
    /// The bash for a word such as `[IO.File]::Delete($path)` or `$file.Delete()`.
    pub(super) fn method_call(&mut self, word: &[Part]) -> Option<String> {
        let [target @ .., Part::Group(inside)] = word else { return None };
        let (receiver, method) = match target {
            [Part::Bare(text)] => {
                let text = text.to_lowercase();
                let (class, method) = text.trim_start_matches("[void]").split_once("]::")?;
                if class.ends_with("io.path") && listed("combine join getfullpath", method) {
                    let parts: Vec<_> = self.given(inside).into_iter().map(|it| it.text).collect();
                    return Some(format!("echo {}", slashed(&parts.join("/"))));
                }
                (class.ends_with("io.file") || class.ends_with("io.directory")).then_some(())?;
                (None, method.to_owned())
            }
            [Part::Variable(name)] => {
                let text = self.variable(name.strip_suffix(".delete")?);
                (Some(Argument { text, ..Argument::default() }), "delete".into())
            }
            [Part::Group(_), Part::Bare(name)] if name.eq_ignore_ascii_case(".delete") => {
                (Some(self.argument(&target[..1])), "delete".into())
            }
            _ => return None,
        };
        // What the path, and then each further argument, stands for.
        let (cmdlet, parameters): (_, &[_]) = match method.as_str() {
            "delete" => ("remove-item", &["recurse"]),
            "move" => ("move-item", &["destination", "force"]),
            "copy" => ("copy-item", &["destination"]),
            "readalltext" | "readalllines" | "readallbytes" => ("get-content", &[]),
            "writealltext" | "writealllines" | "writeallbytes" => ("set-content", &["value"]),
            "appendalltext" | "appendalllines" => ("add-content", &["value"]),
            _ => return None,
        };
        let values = receiver.into_iter().chain(self.given(inside));
        let mut bound = Bound::default();
        for (name, value) in ["literalpath"].iter().chain(parameters).zip(values) {
            if value.text != "false" {
                bound.set(name, vec![value]);
            }
        }
        cmdlets::translate(cmdlet, bound, false, &mut self.read)
    }

    /// The arguments between a method's brackets.
    fn given(&mut self, inside: &Block) -> Vec<Argument> {
        let items = inside.first().and_then(|it| it.stages.first()).map_or(&[][..], Vec::as_slice);
        let each = items.split(|item| matches!(item, Item::Comma)).filter(|it| !it.is_empty());
        let argument = |items: &[Item]| match items {
            [Item::Word(word)] => self.argument(word),
            _ => Argument { text: unknown::text(), ..Argument::default() },
        };
        each.map(argument).collect()
    }
}
