//! The `*** Begin Patch` format, in which OpenAI's models edit files.

use std::path::Path;

use wont_core::event::{Edit, FileEdit, Prior, Replacement};

/// What a patch does to each file. A relative path is taken from `cwd`.
pub fn edits(patch: &str, cwd: &Path) -> Vec<FileEdit> {
    let mut lines = patch.lines().peekable();
    let mut files = Vec::new();
    let mut push = |name: &str, edit| {
        files.push(FileEdit { path: cwd.join(name.trim()), edit, prior: Prior::Unknown });
    };
    while let Some(line) = lines.next() {
        let Some((verb, name)) = line.trim().split_once(" File: ") else { continue };
        match verb {
            "*** Add" => {
                let added = std::iter::from_fn(|| lines.next_if(|line| line.starts_with('+')));
                push(name, Edit::Write(added.flat_map(|line| [&line[1..], "\n"]).collect()));
            }
            "*** Delete" => push(name, Edit::Delete),
            "*** Update" => {
                const MOVE: &str = "*** Move to: ";
                let target = lines.next_if(|line| line.starts_with(MOVE));
                let is_body = |line: &&str| !line.starts_with("***") || line.trim() == END_OF_FILE;
                let hunks = hunks(std::iter::from_fn(|| lines.next_if(is_body)));
                if let Some(target) = target {
                    let known: Vec<_> = hunks.into_iter().map(|hunk| hunk.new).collect();
                    push(name, Edit::Delete);
                    push(&target[MOVE.len()..], Edit::Insert(known.join("\n")));
                } else {
                    changes(hunks).for_each(|edit| push(name, edit));
                }
            }
            _ => {}
        }
    }
    files
}

/// What the hunks of a unified diff do to their file.
pub fn edits_of_diff(diff: &str) -> impl Iterator<Item = Edit> {
    changes(hunks(diff.lines()))
}

const END_OF_FILE: &str = "*** End of File";

/// A hunk with nothing to replace is added at the file's end.
fn changes(hunks: Vec<Replacement>) -> impl Iterator<Item = Edit> {
    let (added, replaced): (Vec<_>, Vec<_>) = hunks.into_iter().partition(|it| it.old.is_empty());
    let replacing = (!replaced.is_empty() || added.is_empty()).then_some(Edit::Replace(replaced));
    replacing.into_iter().chain(added.into_iter().map(|hunk| Edit::Insert(hunk.new)))
}

fn hunks<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Replacement> {
    let mut hunks = Vec::new();
    let (mut old, mut new) = (Vec::new(), Vec::new());
    for line in lines.chain(["@@"]) {
        match line.split_at_checked(1).unwrap_or((" ", line)) {
            ("@", _) => {
                if old != new {
                    hunks.push(Replacement {
                        old: old.join("\n"),
                        new: new.join("\n"),
                        all: false,
                    });
                }
                old.clear();
                new.clear();
            }
            ("-", text) => old.push(text),
            ("+", text) => new.push(text),
            (" ", text) => {
                old.push(text);
                new.push(text);
            }
            _ => {}
        }
    }
    hunks
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replace(pairs: &[(&str, &str)]) -> Edit {
        let each = |(old, new): &(&str, &str)| Replacement {
            old: (*old).into(),
            new: (*new).into(),
            all: false,
        };
        Edit::Replace(pairs.iter().map(each).collect())
    }

    #[test]
    fn reads_every_kind_of_section_with_either_line_end() {
        let patch = "*** Begin Patch\n  *** Add File: new é.py \n+é = 1\n+\n*** Delete File: /old.py\n\
            *** Update File: a.py\n@@ def f():\n keep\n-x\n+y\n\n *** Add File: context\n@@\n-z\n\
            *** End of File\n@@\n+last\n*** Update File: b.py\n*** Move to: c.py\n@@\n-1\n+2\n\
            *** End Patch";
        let around = |line| format!("keep\n{line}\n\n*** Add File: context");
        let expected = [
            ("/shop/new é.py", Edit::Write("é = 1\n\n".into())),
            ("/old.py", Edit::Delete),
            ("/shop/a.py", replace(&[(&around("x"), &around("y")), ("z", "")])),
            ("/shop/a.py", Edit::Insert("last".into())),
            ("/shop/b.py", Edit::Delete),
            ("/shop/c.py", Edit::Insert("2".into())),
        ]
        .map(|(path, edit)| FileEdit { path: path.into(), edit, prior: Prior::Unknown });
        for patch in [patch, &patch.replace('\n', "\r\n")] {
            assert_eq!(edits(patch, Path::new("/shop")), expected);
        }
    }
}
