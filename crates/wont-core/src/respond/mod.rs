//! From verdicts to a reply: what is said, what is stopped, and what the ledger records of it.

mod call;
mod stop;

use crate::briefing::Briefing;
use crate::checks::Check;
use crate::event::EventKind;
use crate::judge::{Breach, Finding, Occasion, Verdict, judge};
use crate::learning::Reach;
use crate::mutes::Mutes;
use crate::note::{Card, Kind, Role, Status};
use crate::reply::{Decision, Reply};
use crate::rule::RuleBook;
use crate::session::{Fact, Mind};
use crate::spec::Action;
use crate::text::{BYTES_PER_TOKEN, some_of};

/// All advice between two compactions, the briefing included.
pub const ADVICE_BYTES: usize = 1750 * BYTES_PER_TOKEN;
/// Decisions on the files that are read must leave room for what an edit breaks.
const IMPLIED_BYTES: usize = ADVICE_BYTES * 4 / 5;
const MOST_LESSONS_A_CALL: usize = 3;
const MOST_OTHERS_A_CALL: usize = 2;

/// What a reply depends on, apart from the event and its world.
pub struct Setting<'a> {
    pub book: &'a RuleBook,
    pub mutes: &'a Mutes,
    /// Whether a person is there to answer `ask`.
    pub attended: bool,
    /// Whether what is said now will be remembered. A reminder that is not would never let the call through.
    pub can_record: bool,
}

#[derive(Debug, Default)]
pub struct Response {
    pub reply: Reply,
    pub facts: Vec<Fact>,
}

impl Response {
    /// How much of the budget for advice this response takes, in bytes.
    pub fn spent(&self) -> usize {
        self.facts
            .iter()
            .map(|fact| if let Fact::Spent { bytes } = fact { *bytes } else { 0 })
            .sum()
    }

    /// Whether the user has so little to read that a suggestion may be added. If not, it waits.
    pub fn has_room_for_offer(&self) -> bool {
        self.reply.notices.len() < 2
    }

    /// Takes in what another project's rules say to the same call. The stricter decision wins.
    pub fn add_from(&mut self, project: &str, other: Self) {
        let named = |text: String| format!("In the project {project}:\n{text}");
        let own = std::mem::take(&mut self.reply.decision);
        self.reply.decision = match (own, other.reply.decision) {
            (Decision::Deny(own), Decision::Deny(other)) => {
                Decision::Deny(format!("{own}\n{}", named(other)))
            }
            (Decision::Ask(own), Decision::Ask(other)) => {
                Decision::Ask(format!("{own}\n{}", named(other)))
            }
            (_, Decision::Deny(other)) => Decision::Deny(named(other)),
            (own @ Decision::Deny(_), _) => own,
            (_, Decision::Ask(other)) => Decision::Ask(named(other)),
            (own, _) => own,
        };
        self.reply.context.extend(other.reply.context.into_iter().map(named));
        // A firing would be counted for this project's note of the same name.
        self.facts.extend(other.facts.into_iter().filter(|it| !matches!(it, Fact::Fired { .. })));
    }

    pub fn add_briefing(&mut self, briefing: Briefing<'_>) {
        self.reply.context.extend(Some(briefing.text).filter(|text| !text.is_empty()));
        self.facts.extend(briefing.facts);
    }
}

pub fn respond(occasion: &Occasion<'_>, setting: &Setting<'_>) -> Response {
    let mut speaker = Speaker { occasion, setting, response: Response::default() };
    match &occasion.event.kind {
        EventKind::Before { call } => speaker.before_call(call),
        EventKind::Stop { held, busy, .. } => speaker.at_stop(*held, *busy),
        EventKind::Prompt { .. } => {
            speaker.deliver_deferred();
            speaker.tell_all();
        }
        EventKind::After { .. } => speaker.tell_all(),
        _ => {}
    }
    speaker.response
}

/// For changes that were only found after the command that made them. The occasion is those changes, as one call.
pub fn respond_afterwards(occasion: &Occasion<'_>, setting: &Setting<'_>) -> Response {
    let mut speaker = Speaker { occasion, setting, response: Response::default() };
    speaker.after_the_fact();
    speaker.response
}

/// The sentences for the gates and stop rules that a session has left unmet.
pub fn left_undone(occasion: &Occasion<'_>, setting: &Setting<'_>) -> Vec<String> {
    let mut speaker = Speaker { occasion, setting, response: Response::default() };
    // Open tasks have their own part in the briefing.
    let firings = speaker.firings_among(|card| !card.has_check(Check::TasksUntouched));
    firings.iter().map(Firing::details).filter(|details| !details.is_empty()).collect()
}

struct Speaker<'a> {
    occasion: &'a Occasion<'a>,
    setting: &'a Setting<'a>,
    response: Response,
}

/// A rule that fired and is not muted.
#[derive(Clone)]
struct Firing<'a> {
    card: &'a Card,
    breaches: Vec<Breach>,
}

impl<'a> Speaker<'a> {
    fn firings(&mut self) -> Vec<Firing<'a>> {
        self.firings_among(|_| true)
    }

    /// The strictest first. Drafts and doubtful lessons are counted here and go no further.
    fn firings_among(&mut self, wanted: impl Fn(&Card) -> bool) -> Vec<Firing<'a>> {
        let mut firings = Vec::new();
        let is_heeded = |card: &Card| wanted(card) && !self.is_muted(card, None);
        for Verdict { card, finding } in judge(self.setting.book, self.occasion, is_heeded) {
            let Finding::Broken(mut breaches) = finding else { continue };
            breaches.retain(|breach| !self.is_muted(card, Some(&breach.target)));
            let is_spent = || {
                card.role == Some(Role::Nudge)
                    && self.occasion.world.session().said_once.contains(&card.id)
            };
            if breaches.is_empty() || is_spent() {
                continue;
            }
            let standing = self.occasion.world.standing(card);
            if standing.escalated {
                breaches
                    .iter_mut()
                    .for_each(|breach| breach.action = breach.action.max(Action::Remind));
            }
            let firing = Firing { card, breaches };
            let fired = || Fact::Fired { note: card.id.clone(), action: firing.action() };
            self.response.facts.extend((!card.is_implied()).then(fired));
            if card.status != Status::Draft && standing.reach > Reach::Never {
                firings.push(firing);
            }
        }
        firings.sort_by_key(|firing| {
            (std::cmp::Reverse(firing.action()), !firing.card.is_users_own())
        });
        firings
    }

    /// An unattended run stays confined, whatever the user has muted for their own sessions.
    fn is_muted(&self, card: &Card, target: Option<&str>) -> bool {
        // Wont's own tools run without a prompt, so a mute of everything must not open other projects.
        let stays = card.has_check(Check::OtherProjects) && self.setting.mutes.silence_all();
        !stays
            && self.setting.mutes.silence(&card.id, target)
            && !card.has_check(Check::LeavesWorktree)
    }

    fn mind(&self) -> &'a Mind {
        self.occasion.world.session().mind(self.occasion.event.subagent.as_deref())
    }

    /// Where nothing can be stopped any more, every action is a `tell`.
    fn tell_all(&mut self) {
        let firings = self.firings();
        self.tell(&firings);
    }

    /// Adds to the context those that the agent has not been told, as far as the limits allow.
    fn tell(&mut self, firings: &[Firing<'_>]) {
        let (mut lessons, mut others, mut spent) = (0, 0, 0);
        for firing in firings {
            let (card, line) = (firing.card, firing.to_line());
            let (told, most) = if card.kind == Kind::Lesson {
                (&mut lessons, MOST_LESSONS_A_CALL)
            } else {
                (&mut others, MOST_OTHERS_A_CALL)
            };
            let cost = if card.is_users_own() && !card.is_implied() { 0 } else { line.len() };
            let budget = if card.is_implied() { IMPLIED_BYTES } else { ADVICE_BYTES };
            let is_over_budget = cost > 0 && self.mind().spent + spent + cost > budget;
            let told_now = Fact::Told { note: card.key().into_owned() };
            let is_told = self.mind().told.contains_key(&*card.key())
                || self.response.facts.contains(&told_now);
            if *told == most || is_over_budget || is_told {
                continue;
            }
            *told += 1;
            spent += cost;
            self.record_told(card);
            self.response.reply.context.push(line);
        }
        self.response.facts.extend((spent > 0).then_some(Fact::Spent { bytes: spent }));
    }

    fn record_told(&mut self, card: &Card) {
        self.response.facts.push(Fact::Told { note: card.key().into_owned() });
        self.response.facts.extend(
            (card.role == Some(Role::Nudge)).then(|| Fact::SaidOnce { what: card.id.clone() }),
        );
    }
}

impl Firing<'_> {
    fn action(&self) -> Action {
        self.breaches.iter().map(|breach| breach.action).max().unwrap_or_default()
    }

    fn details(&self) -> String {
        let mut details: Vec<&str> = self
            .breaches
            .iter()
            .map(|each| each.detail.as_str())
            .filter(|each| !each.is_empty())
            .collect();
        details.dedup();
        let more = if details.len() > 4 {
            format!(" And {} more.", details.len() - 4)
        } else {
            String::new()
        };
        details.truncate(4);
        details.join(" ") + &more
    }

    fn targets(&self) -> String {
        some_of(&self.breaches.iter().map(|breach| &breach.target).collect::<Vec<_>>(), 5)
    }

    /// For the user, who needs what is unmet and not the advice.
    fn to_notice(&self) -> String {
        let details = self.details();
        let text = if details.is_empty() { &self.card.summary } else { &details };
        format!("{text} {}", self.card.label())
    }

    fn to_line(&self) -> String {
        format!("Wont {}: {} {}", self.card.label(), self.card.summary, self.details())
            .trim_end()
            .to_owned()
    }
}

fn lines_of(firings: &[Firing<'_>]) -> String {
    firings.iter().map(Firing::to_line).collect::<Vec<_>>().join("\n")
}
