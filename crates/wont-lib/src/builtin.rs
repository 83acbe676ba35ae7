//! The built-in notes: guards, gates, nudges, and a few rules that are offered switched off.

use wont_store::notes::Pack;

macro_rules! pack {
    ($($id:literal),* $(,)?) => {
        &[$(($id, include_str!(concat!("../builtin/", $id, ".md")))),*]
    };
}

pub const PACK: Pack = pack![
    "loses-work",
    "secret",
    "secret-shown",
    "masked-value",
    "secret-published",
    "other-worktree",
    "sql-immutable",
    "own-settings",
    "other-projects",
    "unattended",
    "false-claim",
    "weakened-test",
    "failing-tests",
    "other-session",
    "gate-tests",
    "gate-docs",
    "gate-commit",
    "gate-tasks",
    "nudge-commit-style",
    "nudge-many-edits",
    "nudge-untested-commit",
    "tests-first",
    "row-security",
    "committed-migration",
    "long-plan",
    "saving",
    "receipt",
    "rescue",
];

pub fn has(id: &str) -> bool {
    PACK.iter().any(|(own, _)| *own == id)
}

#[cfg(test)]
mod tests {

    #[test]
    fn every_built_in_note_is_a_valid_rule() {
        let rules = super::PACK.iter().filter(|(_, text)| text.starts_with("---"));
        for (id, text) in rules {
            assert!(
                wont_guards::validate(text)
                    .unwrap_or_else(|error| panic!("{id}: {error}"))
                    .rule
                    .is_some()
            );
        }
    }
}
