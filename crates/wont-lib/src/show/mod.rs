//! `show`: whatever a name stands for.

pub mod session;

use anyhow::{Result, bail};
use serde::Serialize;
use wont_core::briefing::MAP;
use wont_core::rhythm::journal::NAME as JOURNAL;
use wont_core::rhythm::saving::REVIEW;

use self::session::{SessionPage, digest};
use crate::app::App;
use crate::journal::{self, Journal};
use crate::map::review::{Review, review};
use crate::map::{self, Map, Topic};
use crate::why::{self, Why};
use crate::{knowledge, memory};

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Shown {
    Note(Box<memory::Shown>),
    Topic(Box<Topic>),
    Session(Box<SessionPage>),
    Why(Box<Why>),
    Map(Map),
    Journal(Journal),
    Review(Review),
}

/// A page whose name begins with `@`, or else a note, a topic, a file or a session, in that order.
pub fn show(app: &App, name: &str, whole: bool) -> Result<Shown> {
    let catalog = || {
        knowledge::survey::refresh(app);
        app.notes.catalog()
    };
    match (name, name.split_once('/')) {
        (JOURNAL, _) => journal::latest(app).map(Shown::Journal),
        (_, Some((JOURNAL, session))) => journal::in_full(app, session).map(Shown::Journal),
        (REVIEW, _) => Ok(Shown::Review(review(app))),
        (MAP, _) => Ok(Shown::Map(map::map(app, &catalog()))),
        _ if name.starts_with('@') => {
            bail!("there is no page `{name}`; there are {MAP}, {JOURNAL} and {REVIEW}")
        }
        _ => {
            let catalog = catalog();
            memory::show(app, &catalog, name).map(|note| Shown::Note(note.into())).or_else(
                |no_note| {
                    Ok(match map::topic(app, &catalog, name) {
                        Some(topic) => Shown::Topic(topic.into()),
                        None if why::target(app, name).is_some() => {
                            Shown::Why(why::why(app, name)?.into())
                        }
                        None => Shown::Session(digest(app, name, whole)?.ok_or(no_note)?.into()),
                    })
                },
            )
        }
    }
}
