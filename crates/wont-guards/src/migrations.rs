//! Checks on SQL that is about to be written.

use std::path::{Path, PathBuf};

use wont_core::judge::{Breach, EventAnalysis, Subject};
use wont_core::layout::{Database, Layout, Set};
use wont_core::world::World;
use wont_shell::listed;

use super::sql_immutable;

/// `sql-immutable`: only what the change brings in, so that an old fault does not block its own repair.
pub(super) fn rejected_sql(
    subject: Subject<'_>,
    analysis: &EventAnalysis<'_>,
) -> Option<Vec<Breach>> {
    let Subject::Write(write, false) = subject else { return Some(Vec::new()) };
    if write.removes() || !sql_immutable::may_hold_sql(&write.place.path) {
        return Some(Vec::new());
    }
    let (texts, path) = (write.texts(analysis.world), &write.place.path);
    let judge = |text: &str| match path.ends_with(".sql") && Set::Migrations.detects(path) {
        true => sql_immutable::judge_after(text, || {
            earlier_migrations(&write.place.absolute(), analysis.world)
        }),
        false => sql_immutable::judge_file(path, text),
    };
    let mut rejections = judge(&texts.after);
    if rejections.is_empty()
        || !is_meant_to_run(path)
        || Layout::new(&write.place.root, analysis.world).database_of(path) == Database::Other
        || sql_immutable::dialect::of(&texts.after) == Database::Other
    {
        return Some(Vec::new());
    }
    let earlier = judge(&texts.before);
    rejections.retain(|new| earlier.iter().all(|old| old.statement != new.statement));
    Some(
        rejections
            .iter()
            .map(|rejection| Breach::new(write.place.name(), rejection.to_string()))
            .collect(),
    )
}

/// A test or an example may hold SQL in order to show that it fails.
fn is_meant_to_run(path: &str) -> bool {
    let (folder, _) = path.rsplit_once('/').unwrap_or_default();
    let (mut is_shown, mut above) = (false, "");
    for name in folder.split('/') {
        // `services/docs` is a service of that name.
        let is_package = listed("apps services packages crates modules", above);
        is_shown |= !is_package && listed("docs doc fixtures regress spec expected", name);
        above = name;
    }
    let plainly_named = format!("{folder}/0.sql");
    let is_test =
        Set::Tests.detects(path) || path.ends_with(".test.sql") || path.ends_with("_test.sql");
    // A migration may have `test` in its own name, so there only the folder counts.
    !is_shown && (!is_test || Set::Migrations.detects(&plainly_named))
}

/// The texts of the migrations that run before this one: files beside it, or its namesakes in the folders beside its own.
fn earlier_migrations(file: &Path, world: &dyn World) -> Vec<String> {
    let is_nested = file.ends_with("migration.sql") || file.ends_with("up.sql");
    let step = if is_nested { file.parent().unwrap_or(file) } else { file };
    let (Some(folder), Some(own)) = (step.parent(), step.file_name()) else { return Vec::new() };
    let place = |name: &str| -> Vec<u64> {
        let version =
            name.trim_start_matches(['V', 'v']).split(char::is_alphabetic).next().unwrap_or("");
        version.split(['.', '_', '-']).filter_map(|number| number.parse().ok()).collect()
    };
    let mut names = world.list(folder).unwrap_or_default();
    let runs = |name: &str| is_nested || (name.ends_with(".sql") && !name.ends_with(".down.sql"));
    names.retain(|name| {
        runs(name) && !place(name).is_empty() && place(name) < place(&own.to_string_lossy())
    });
    names.sort_by_cached_key(|name| place(name));
    let path = |name: &String| {
        folder.join(name).iter().chain(file.file_name().filter(|_| is_nested)).collect::<PathBuf>()
    };
    names.iter().filter_map(|name| world.read(&path(name))).collect()
}

/// `no-row-security`: a new table that the same file does not protect.
pub(super) fn no_row_security(
    subject: Subject<'_>,
    analysis: &EventAnalysis<'_>,
) -> Option<Vec<Breach>> {
    let Subject::Write(write, false) = subject else { return Some(Vec::new()) };
    let texts = write.texts(analysis.world);
    let earlier = sql_immutable::unprotected_tables(&texts.before);
    let new = sql_immutable::unprotected_tables(&texts.after)
        .into_iter()
        .filter(|table| !earlier.contains(table));
    let breaches: Vec<_> = new
        .map(|table| Breach::new(&table, format!("Table {table} has no row-level security.")))
        .collect();
    (texts.holds_all_kept || breaches.is_empty()).then_some(breaches)
}
