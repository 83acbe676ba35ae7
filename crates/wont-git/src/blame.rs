//! Which commit wrote each line of a file.

use std::path::Path;

use jiff::Timestamp;

use crate::command::query;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LineOrigin {
    pub commit: String,
    pub subject: String,
    pub author: String,
    pub authored: Timestamp,
    /// A rebase or a squash moves this, and only ever forwards.
    pub committed: Timestamp,
    /// The file's path in that commit.
    pub path: String,
}

/// `None` for a line that is not committed, and nothing for a file that git does not know.
pub fn blame(file: &Path) -> Vec<Option<LineOrigin>> {
    let blame = |(folder, name): (&Path, &str)| {
        query(
            folder,
            &[
                "-c",
                "core.quotePath=false",
                "blame",
                "--line-porcelain",
                "-w",
                "-M",
                "-C",
                "--no-textconv",
                "--",
                name,
            ],
        )
    };
    let name = file.file_name().and_then(|name| name.to_str());
    let output = file.parent().zip(name).and_then(blame).unwrap_or_default();
    let (mut lines, mut origin) = (Vec::new(), LineOrigin::default());
    let time = |seconds: &str| {
        Timestamp::from_second(seconds.parse().unwrap_or_default()).unwrap_or_default()
    };
    for line in output.split('\n') {
        match line.split_once(' ').unwrap_or((line, "")) {
            _ if line.starts_with('\t') => {
                lines.push(
                    Some(std::mem::take(&mut origin))
                        .filter(|it| it.commit.contains(|digit| digit != '0')),
                );
            }
            (id, _) if origin.commit.is_empty() => origin.commit = id.to_owned(),
            ("author", name) => origin.author = name.to_owned(),
            ("author-time", seconds) => origin.authored = time(seconds),
            ("committer-time", seconds) => origin.committed = time(seconds),
            ("summary", subject) => origin.subject = subject.to_owned(),
            ("filename", path) => origin.path = path.to_owned(),
            _ => {}
        }
    }
    lines
}
