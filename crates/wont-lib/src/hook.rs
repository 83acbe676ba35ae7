//! What a feature is given at each event.

use wont_core::advice::Once;
use wont_core::config::Profile;
use wont_core::event::{CallStatus, Event, EventKind, ToolAction};
use wont_core::judge::EventAnalysis;
use wont_core::mutes::Mutes;
use wont_core::respond::{Response, was_said};

use crate::app::App;
use crate::live::LiveWorld;

/// An event in its surroundings.
pub struct Hook<'a> {
    pub app: &'a App,
    pub event: &'a Event,
    pub world: &'a LiveWorld<'a>,
    pub analysis: &'a EventAnalysis<'a>,
    pub mutes: &'a Mutes,
    /// What the rules have made of it.
    pub verdict: &'a Response,
}

impl Hook<'_> {
    /// Whether Wont may say things that no rule called for.
    pub fn may_volunteer(&self) -> bool {
        self.app.config.profile > Profile::Minimal && !self.mutes.silence_all()
    }

    /// What Wont's `remember` tool answered, if this is that answer.
    pub fn remembered(&self) -> Option<&str> {
        let EventKind::After { call, result } = &self.event.kind else { return None };
        let is_remember =
            matches!(call.action, ToolAction::Own { .. }) && call.tool.ends_with("remember");
        result
            .output
            .lines()
            .next()
            .filter(|_| is_remember && result.status == CallStatus::Succeeded)
    }

    pub fn was_said(&self, once: &Once) -> bool {
        was_said(self.analysis, once)
    }
}
