//! What the user reads when a session starts: at most two lines, and nothing that they have read before.

use wont_core::briefing::Work;
use wont_core::event::Event;
use wont_core::text::count;
use wont_store::files::digest;
use wont_store::visits::Visits;

use crate::live::Live;
use crate::{app, projects};

#[derive(Debug, Default)]
pub struct Greeting {
    /// False after a compaction or `/clear`, when the user has been here all along.
    pub(super) is_arrival: bool,
    /// The last day of work. It takes the place of the count of notes.
    pub(super) opening: Option<String>,
    pub(super) catch_up: Option<String>,
    review: Option<String>,
    carry_over: Option<String>,
    /// A doubt about which checkouts are this project.
    identity: Option<String>,
}

impl Greeting {
    /// What a session left undone is said once, and what waits for review once a day.
    pub(super) fn add_news(
        &mut self,
        world: &Live<'_>,
        start: &Event,
        work: Option<&Work>,
        visits: &mut Visits,
    ) {
        if let Some(doubt) = projects::doubt(world.app).filter(|_| world.is_attended())
            && visits.doubt.replace(digest(&doubt)) != Some(digest(&doubt))
        {
            self.identity = Some(format!("Wont: {doubt}"));
        }
        // What only a script has seen is still news to the person.
        let mut is_news =
            |what: String| visits.is_first(digest(format!("{} {what}", world.is_attended())));
        self.carry_over = work.and_then(|work| {
            work.carry_over().filter(|line| is_news(format!("{} {line}", work.last_active)))
        });
        let waiting = world.standings().waiting;
        if waiting > 0
            && is_news(format!("review {}", app::time_zone().to_datetime(start.at).date()))
        {
            let command = review_command(world);
            self.review = Some(format!(" {command} has {} for you.", count(waiting, "item")));
        }
    }

    pub fn lines(&self, inventory: impl FnOnce() -> String) -> Vec<String> {
        let headline = self.is_arrival.then(|| {
            let news = self.opening.clone().unwrap_or_else(|| inventory() + ".");
            format!("Wont: {news}{}", self.review.as_deref().unwrap_or_default())
        });
        let headline = self.identity.clone().or(headline);
        headline.into_iter().chain(self.carry_over.clone().or(self.catch_up.clone())).collect()
    }
}

pub(super) fn review_command(world: &Live<'_>) -> &'static str {
    if world.app.agent.has_plugin() { "/wont:review" } else { "`wont review`" }
}
