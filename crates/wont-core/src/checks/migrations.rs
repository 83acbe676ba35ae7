//! Checks on SQL that is about to be written.

use super::sql_immutable;
use crate::judge::{Breach, Occasion, Subject};
use crate::layout::{Database, Layout};

/// `sql-immutable`: only what the change brings in, so that an old fault does not block its own repair.
pub(super) fn rejected_sql(subject: Subject<'_>, occasion: &Occasion<'_>) -> Option<Vec<Breach>> {
    let Subject::Write(write, false) = subject else { return Some(Vec::new()) };
    if write.removes() || !sql_immutable::may_hold_sql(&write.place.path) {
        return Some(Vec::new());
    }
    let (texts, path) = (write.texts(occasion.world), &write.place.path);
    let mut rejections = sql_immutable::judge_file(path, &texts.after);
    if rejections.is_empty()
        || Layout::new(&write.place.root, occasion.world).database() == Database::Other
    {
        return Some(Vec::new());
    }
    let earlier = sql_immutable::judge_file(path, &texts.before);
    rejections.retain(|new| earlier.iter().all(|old| old.statement != new.statement));
    Some(
        rejections
            .iter()
            .map(|rejection| Breach::new(write.place.name(), rejection.to_string()))
            .collect(),
    )
}

/// `no-row-security`: a new table that the same file does not protect.
pub(super) fn no_row_security(
    subject: Subject<'_>,
    occasion: &Occasion<'_>,
) -> Option<Vec<Breach>> {
    let Subject::Write(write, false) = subject else { return Some(Vec::new()) };
    let texts = write.texts(occasion.world);
    let earlier = sql_immutable::unprotected_tables(&texts.before);
    let new = sql_immutable::unprotected_tables(&texts.after)
        .into_iter()
        .filter(|table| !earlier.contains(table));
    let breaches: Vec<_> =
        new.map(|table| Breach::new(&table, format!("Table {table} has none."))).collect();
    (texts.holds_all_kept || breaches.is_empty()).then_some(breaches)
}
