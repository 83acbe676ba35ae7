//! From verdicts to a reply: what is said, what is stopped, and what the ledger records of it.

mod call;
mod delivery;
mod stop;

pub use self::delivery::{ADVICE_BYTES, ClientLimits, was_said};
use crate::advice::{Advice, Once, Priority};
use crate::briefing::Unmet;
use crate::event::EventKind;
use crate::judge::{Breach, EventAnalysis, Finding, RuleBook, Verdict, judge};
use crate::mutes::Mutes;
use crate::note::{Card, Kind, Role, Status};
use crate::reply::{Decision, Reply};
use crate::rule::{Check, Need, RunPattern};
use crate::session::{AgentContext, Fact};
use crate::spec::Action;
use crate::standing::Visibility;
use crate::text::some_of;

const MOST_LESSONS_A_CALL: usize = 3;
const MOST_OTHERS_A_CALL: usize = 2;

/// What a reply depends on, apart from the event and its world.
pub struct RuleContext<'a> {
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
    /// What has now been said under a key that outlasts the session.
    pub lasting: Vec<Once>,
}

impl Response {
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
        self.reply.notices.extend(other.reply.notices);
        // A firing would be counted for this project's note of the same name.
        self.facts.extend(other.facts.into_iter().filter(|it| !matches!(it, Fact::Fired { .. })));
    }
}

pub fn respond(analysis: &EventAnalysis<'_>, context: &RuleContext<'_>) -> Response {
    let mut responder = Responder { analysis, context, response: Response::default() };
    match &analysis.event.kind {
        EventKind::Before { call } => responder.before_call(call),
        EventKind::Stop { held, busy, .. } => responder.at_stop(*held, *busy),
        EventKind::Prompt { .. } | EventKind::After { .. } => {
            if !analysis.world.is_neighbour() {
                responder.response.deliver_postponed(analysis);
            }
            responder.tell_all();
        }
        _ => {}
    }
    responder.response
}

/// For changes that were only found after the command that made them. The event is those changes, as one call.
pub fn respond_afterwards(analysis: &EventAnalysis<'_>, context: &RuleContext<'_>) -> Response {
    let mut responder = Responder { analysis, context, response: Response::default() };
    responder.after_the_fact();
    responder.response
}

/// The gates and stop rules that a session has left unmet.
pub fn left_undone(analysis: &EventAnalysis<'_>, context: &RuleContext<'_>) -> Vec<Unmet> {
    let mut responder = Responder { analysis, context, response: Response::default() };
    // Open tasks have their own part in the briefing.
    let firings = responder.firings_among(|card| !card.has_check(Check::TasksUntouched));
    let last_run = analysis.world.session().runs.back();
    let mut unmet = Vec::new();
    for firing in firings {
        let mut needs = firing.card.rule.iter().flat_map(|rule| rule.each_need());
        let is_about_last_run = needs.any(|need| matches!((need, last_run), (Need::Ran(pattern), Some(run)) if pattern.matches(&run.invocation) || matches!(pattern, RunPattern::Tests) && analysis.world.config().is_test(&run.invocation)));
        let details = firing.details();
        if !details.is_empty() {
            unmet.push(Unmet { details, is_about_last_run });
        }
    }
    unmet
}

struct Responder<'a> {
    analysis: &'a EventAnalysis<'a>,
    context: &'a RuleContext<'a>,
    response: Response,
}

/// A rule that fired and is not muted.
#[derive(Clone)]
struct Firing<'a> {
    card: &'a Card,
    breaches: Vec<Breach>,
}

impl<'a> Responder<'a> {
    fn firings(&mut self) -> Vec<Firing<'a>> {
        self.firings_among(|_| true)
    }

    /// The strictest first. Drafts and doubtful lessons are counted here and go no further.
    fn firings_among(&mut self, wanted: impl Fn(&Card) -> bool) -> Vec<Firing<'a>> {
        let mut firings = Vec::new();
        let is_heeded = |card: &Card| wanted(card) && !self.is_muted(card, None);
        for Verdict { card, finding } in judge(self.context.book, self.analysis, is_heeded) {
            let Finding::Broken(mut breaches) = finding else { continue };
            breaches.retain(|breach| !self.is_muted(card, Some(&breach.target)));
            if breaches.is_empty()
                || nudge_key(card).is_some_and(|once| was_said(self.analysis, &once))
            {
                continue;
            }
            let standing = self.analysis.world.standing(card);
            if standing.escalated {
                breaches
                    .iter_mut()
                    .for_each(|breach| breach.action = breach.action.max(Action::Remind));
            }
            let firing = Firing { card, breaches };
            let fired = || Fact::Fired { note: card.id.clone(), action: firing.action() };
            self.response.facts.extend((!card.is_implied()).then(fired));
            if card.status != Status::Draft && standing.reach > Visibility::Never {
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
        let stays = card.has_check(Check::OtherProjects) && self.context.mutes.silence_all();
        !stays
            && self.context.mutes.silence(&card.id, target)
            && !card.has_check(Check::LeavesWorktree)
    }

    fn agent_context(&self) -> &'a AgentContext {
        self.analysis.world.session().agent_context(self.analysis.event.subagent.as_deref())
    }

    /// Where nothing can be stopped any more, every action is a `tell`.
    fn tell_all(&mut self) {
        let firings = self.firings();
        self.tell(&firings);
    }

    /// Adds to the context those that the agent has not been told, as far as the limits allow.
    fn tell(&mut self, firings: &[Firing<'_>]) {
        let (mut lessons, mut others) = (MOST_LESSONS_A_CALL, MOST_OTHERS_A_CALL);
        for firing in firings {
            let card = firing.card;
            let places = if card.kind == Kind::Lesson { &mut lessons } else { &mut others };
            let priority = match card {
                _ if card.is_implied() => Priority::Low,
                _ if card.is_users_own() => Priority::Required,
                _ => Priority::High,
            };
            let advice = Advice::to_agent(priority, firing.to_line())
                .once(Once::Rule(card.key().into_owned()))
                .covering(nudge_key(card));
            if *places > 0 && self.response.offer(self.analysis, advice) {
                *places -= 1;
            }
        }
    }
}

/// A nudge is told once a session.
fn nudge_key(card: &Card) -> Option<Once> {
    (card.role == Some(Role::Nudge)).then(|| Once::Session(card.id.clone()))
}

impl Firing<'_> {
    fn action(&self) -> Action {
        self.breaches.iter().map(|breach| breach.action).max().unwrap_or_default()
    }

    fn reads_the_record(&self) -> bool {
        self.card.rule.as_ref().and_then(|rule| rule.check).is_some_and(Check::reads_the_record)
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
