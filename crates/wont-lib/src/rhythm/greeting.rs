//! What the user reads when a session starts: work that a crash left, or a doubt about the project, each once.

use wont_core::advice::{Advice, Once, Priority};
use wont_core::briefing::Work;
use wont_core::event::Event;
use wont_store::files::digest;

use crate::live::LiveWorld;
use crate::projects;

pub(super) fn news(world: &LiveWorld<'_>, start: &Event, work: Option<&Work>) -> Vec<Advice> {
    // What only a script has seen is still news to the person.
    let once = |topic: String, news: &str| Once::Project {
        topic: format!("{topic} {}", world.is_attended()),
        value: digest(news),
    };
    let mut advice = Vec::new();
    if world.is_attended()
        && let Some(doubt) = projects::doubt(world.app)
    {
        let once = once(format!("identity {}", digest(&doubt)), "");
        advice.push(Advice::to_user(Priority::Required, format!("Wont: {doubt}")).once(once));
    }
    if let Some(work) = work
        && let Some(line) = work.carry_over()
    {
        let topic = format!("carry-over {}", digest(format!("{:?}", start.branch)));
        let once = once(topic, &format!("{} {line}", work.last_active));
        advice.push(Advice::to_user(Priority::Required, line).once(once));
    }
    advice
}

pub(super) fn review_command(world: &LiveWorld<'_>) -> &'static str {
    if world.app.agent.has_plugin() { "/wont:review" } else { "`wont review`" }
}
