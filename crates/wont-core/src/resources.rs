//! What the name of a server's tool, of a mutation or of an address says is deleted.

use wont_shell::listed;

use crate::text::snake_case;

const DELETING: &str = "delete destroy drop purge terminate truncate wipe remove erase";
/// Things that hold data, or that others rely on.
const LASTING: &str = "database db table collection schema dataset index indice bucket volume disk snapshot backup \
    cluster instance server droplet machine vm stack namespace deployment service app application site project \
    environment workspace organization org account repository repo release zone domain topic queue worker";
/// Things that are made again in a moment, or are only a mark on something else.
const PASSING: &str = "cache cart session token lock label tag comment reaction star like assignee reviewer \
    notification subscription watcher ref head logout draft preview run artifact item member link";

/// Whether deleting a thing of some kind is a loss.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Worth {
    Passing,
    Unknown,
    Lasting,
}

/// The words of `deleteVolume`, `delete-volume` or `delete_volume`.
pub fn words_of(name: &str) -> Vec<String> {
    snake_case(name).split('_').filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

pub fn is_deleting(word: &str) -> bool {
    listed(DELETING, word)
}

/// Goes by the last word, in the singular or the plural: a `project_comment` is a comment.
pub fn worth(kind: &str) -> Worth {
    let word = words_of(kind).pop().unwrap_or_default();
    let stem = |ending| word.strip_suffix(ending).unwrap_or(&word);
    let forms = [&word, stem("s"), stem("es"), &format!("{}y", stem("ies"))];
    if forms.iter().any(|form| listed(LASTING, form)) {
        Worth::Lasting
    } else if forms.iter().any(|form| listed(PASSING, form)) {
        Worth::Passing
    } else {
        Worth::Unknown
    }
}

/// What `deleteVolume`, `volumeDelete` or `delete_volume_by_id` deletes.
pub fn deleted_by(name: &str) -> Option<String> {
    let words = words_of(name);
    let verb = words.iter().rposition(|word| is_deleting(word))?;
    let after = words[verb + 1..].iter().take_while(|word| !listed("by from in for with", word));
    after.filter(|word| word.len() > 1).last().or(words[..verb].last()).cloned()
}

#[test]
fn a_name_says_what_it_deletes() {
    let worth_of = |name| deleted_by(name).map(|kind| worth(&kind));
    for name in ["volumeDelete", "delete_repositories", "r2_bucket_delete", "dropTableByName"] {
        assert_eq!(worth_of(name), Some(Worth::Lasting), "{name}");
    }
    assert_eq!(worth_of("deleteProjectV2Item"), Some(Worth::Passing));
    assert_eq!(worth_of("remove_label_from_project"), Some(Worth::Passing));
    assert_eq!(worth_of("list_deleted_projects"), None);
}
