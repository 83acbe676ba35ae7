//! The losses and rescues that the copies still show, by path and time alone.

use jiff::Timestamp;
use serde::Serialize;
use wont_core::secrets::redact;
use wont_core::text::{one_line, slashed};
use wont_store::copies::Harm;

use super::catalog::{Catalog, File};
use super::listing::lost_of;
use crate::app::App;

#[derive(Serialize)]
pub struct Loss {
    /// From the project's root.
    pub path: String,
    /// `None` where only the rescue is still on record.
    pub lost_at: Option<Timestamp>,
    pub rescued_at: Option<Timestamp>,
    /// Whether `wont rescue` would put it back now.
    pub can_be_rescued: bool,
}

/// Each rescue, and each file that a call destroyed unseen and that is still lost. The latest first.
pub fn losses(app: &App) -> Vec<Loss> {
    let catalog = Catalog::as_stored(app);
    let mut losses = Vec::from_iter(catalog.own(app).iter().flat_map(|file| of_file(app, file)));
    losses.sort_by_key(|loss| std::cmp::Reverse(loss.rescued_at.or(loss.lost_at)));
    losses
}

fn of_file(app: &App, file: &File<'_>) -> Vec<Loss> {
    let absolute = file.absolute();
    let path = absolute.strip_prefix(&app.project.root).map(slashed);
    let path = one_line(&redact(&path.unwrap_or_else(|_| absolute.display().to_string())));
    let (mut losses, mut lost_at) = (Vec::new(), None);
    let (versions, mut last_rescue) = (&file.history.0, None);
    for (at, version) in versions.iter().enumerate() {
        let undoes = |rescue: usize| {
            rescue + 1 == at
                && rescue > 0
                && versions[rescue - 1].content.id() == version.content.id()
        };
        match version.harm() {
            // A rescue is taken back by rescuing what it replaced.
            Some(Harm::Rescued) if last_rescue.is_some_and(undoes) => {
                lost_at = losses.pop().and_then(|loss: Loss| loss.lost_at);
            }
            Some(Harm::Rescued) => {
                last_rescue = Some(at);
                losses.push(Loss {
                    path: path.clone(),
                    lost_at: lost_at.take(),
                    rescued_at: Some(version.at),
                    can_be_rescued: false,
                })
            }
            Some(_) if version.is_loss() || lost_at.is_none() => lost_at = Some(version.at),
            _ => {}
        }
    }
    if file.history.open_harm().is_some_and(|at| file.history.0[at].is_loss())
        && let Some(lost) = lost_of(app, file)
    {
        let (lost_at, can_be_rescued) = (Some(lost.at.timestamp()), lost.copied_at.is_some());
        losses.push(Loss { path, lost_at, rescued_at: None, can_be_rescued });
    }
    losses
}
