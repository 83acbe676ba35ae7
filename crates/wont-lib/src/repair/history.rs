//! Damage to the database and the search indexes.

use anyhow::Result;
use wont_core::text::count;
use wont_search::{Index, Indexes};
use wont_store::Database;
use wont_store::database::Condition;

use super::Damage;
use crate::app::App;
use crate::ingest;

/// SQLite keeps its log near 16 MiB, unless a reader that never ended held it back.
const LONGEST_LOG: u64 = 64 << 20;

pub fn database(app: &App) -> Result<Option<Damage>> {
    Ok(match Database::condition(&app.folders.database())? {
        Condition::Absent | Condition::Current => None,
        Condition::Older => Some(Damage::litter("database", "in an older format".into(), |app| {
            Ok(Database::open(&app.folders.database()).map(drop)?)
        })),
        Condition::Damaged => Some(
            Damage::fault("database", "state.db is damaged".into(), salvage).telling_of_itself(),
        ),
    })
}

pub fn impossible_times(app: &App) -> Result<Option<Damage>> {
    let Some(database) = Database::open_if_current(&app.folders.database())? else {
        return Ok(None);
    };
    let rows = database.impossible_times()? as usize;
    let finding = format!("{} with an impossible time", count(rows, "row"));
    Ok((rows > 0).then(|| Damage::fault("database", finding, move |_| Ok(database.fix_times()?))))
}

pub fn long_log(app: &App) -> Result<Option<Damage>> {
    let bytes = Database::log_bytes(&app.folders.database());
    Ok((bytes > LONGEST_LOG).then(|| {
        Damage::litter("database", format!("a log of {} MiB", bytes >> 20), |app| {
            Ok(Database::open(&app.folders.database())?.empty_log()?)
        })
    }))
}

pub fn indexes(app: &App) -> Result<Option<Damage>> {
    let indexes = Indexes::new(&app.folders);
    if !indexes.folders().iter().all(|folder| Index::is_sound(folder)) {
        let fix = |app: &App| drop_damaged_indexes(app).and_then(|()| catch_up(app));
        return Ok(Some(Damage::fault("index", "damaged".into(), fix)));
    }
    let Some(database) = Database::open_if_current(&app.folders.database())? else {
        return Ok(None);
    };
    let is_stale = !indexes.has_all_history(&database, &app.project.id)?;
    Ok(is_stale.then(|| {
        Damage::litter("index", "out of date".into(), move |app| {
            Ok(indexes.history(&database, &app.project.id).map(drop)?)
        })
    }))
}

/// Reads every byte, which the background job does only once a day.
pub fn drop_damaged_indexes(app: &App) -> Result<()> {
    let folders = Indexes::new(&app.folders).folders();
    let mut damaged = folders.iter().filter(|folder| !Index::is_sound(folder));
    Ok(damaged.try_for_each(|folder| Index::remove(folder))?)
}

fn salvage(app: &App) -> Result<()> {
    let lock = ingest::lock(app)?;
    Database::set_aside_if_damaged(&app.folders.database())?;
    drop(lock);
    catch_up(app)
}

pub fn catch_up(app: &App) -> Result<()> {
    ingest::run(app, &ingest::Request::default()).map(drop)
}
