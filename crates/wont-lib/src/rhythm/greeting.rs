//! What the user reads when a session starts: at most two lines, and nothing that they have read before.

use wont_core::advice::{Advice, Once, Priority};
use wont_core::briefing::Work;
use wont_core::event::Event;
use wont_core::text::count;
use wont_core::world::World;
use wont_store::files::digest;

use crate::live::LiveWorld;
use crate::projects;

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
    /// The keys of the news among these.
    keys: Vec<Once>,
}

impl Greeting {
    /// What a session left undone is said once, and what waits for review once a day.
    pub(super) fn add_news(&mut self, world: &LiveWorld<'_>, start: &Event, work: Option<&Work>) {
        let mut is_news = |topic: &str, news: &str| {
            // What only a script has seen is still news to the person.
            let once = Once::Project {
                topic: format!("{topic} {}", world.is_attended()),
                value: digest(news),
            };
            let is_news = !world.was_said_before_session(&once, start.at);
            if is_news {
                self.keys.push(once);
            }
            is_news
        };
        if world.is_attended()
            && let Some(doubt) = projects::doubt(world.app)
            && is_news(&format!("identity {}", digest(&doubt)), "")
        {
            self.identity = Some(format!("Wont: {doubt}"));
        }
        if let Some(work) = work
            && let Some(line) = work.carry_over()
        {
            let topic = format!("carry-over {}", digest(format!("{:?}", start.branch)));
            self.carry_over =
                is_news(&topic, &format!("{} {line}", work.last_active)).then_some(line);
        }
        let waiting = world.snapshot().standings.waiting;
        if waiting > 0 && is_news("review", &world.app.day(start.at).to_string()) {
            let command = review_command(world);
            self.review = Some(format!(" {command} has {} for you.", count(waiting, "item")));
        }
    }

    pub fn advice(self, inventory: impl FnOnce() -> String) -> Vec<Advice> {
        let headline = self.is_arrival.then(|| {
            let news = self.opening.clone().unwrap_or_else(|| inventory() + ".");
            format!("Wont: {news}{}", self.review.as_deref().unwrap_or_default())
        });
        let headline = self.identity.clone().or(headline);
        let lines = headline.into_iter().chain(self.carry_over.or(self.catch_up));
        lines
            .map(|line| Advice::to_user(Priority::Required, line))
            .chain([Advice::silent().covering(self.keys)])
            .collect()
    }
}

pub(super) fn review_command(world: &LiveWorld<'_>) -> &'static str {
    if world.app.agent.has_plugin() { "/wont:review" } else { "`wont review`" }
}
