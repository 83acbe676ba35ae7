//! The writing that a skill's command needs. The client's sandbox leaves that command no right to
//! write Wont's data, but the hook before it runs outside.

use wont_core::note::Scope;
use wont_core::reply::Reply;

use crate::app::App;
use crate::{ingest, init, review};

pub(super) fn prepare(app: &App, skill: &str) -> Reply {
    let prepared = match skill {
        "init" => init::init(app, Scope::Project).map(drop),
        "review" => review::update_evidence(app),
        "eod" | "morning" | "status" | "week" => ingest::with_history(app, |_| Ok(())),
        _ => Ok(()),
    };
    let mut reply = Reply::default();
    if let Err(error) = prepared {
        reply.notices.push(format!("Wont could not prepare /wont:{skill}: {error:#}"));
    }
    reply
}
