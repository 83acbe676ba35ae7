//! Whether a new rule catches what the user has just corrected: a call or the reply of the turn before their prompt.

use crate::event::{CallStatus, Edit, Event, EventKind, FileEdit, Prior, ToolAction, ToolCall};
use crate::judge::{EventAnalysis, Guards, Reach};
use crate::rule::{Rule, RunPattern, Trigger};
use crate::session::{Entry, Fact};
use crate::text::excerpt;
use crate::world::{DetachedWorld, World};

/// A sentence for the rule's author. `None` where the session has done nothing that the rule could be about, and
/// where one of the `others` catches what it misses, as when one correction takes two rules.
pub fn verdict(
    rule: &Rule,
    others: &[&Rule],
    ledger: Vec<Entry>,
    mut world: DetachedWorld,
    guards: &dyn Guards,
) -> Option<String> {
    let is_prompt =
        |entry: &Entry| entry.facts.iter().any(|fact| matches!(fact, Fact::Prompted { .. }));
    let mut prompts = (0..ledger.len()).rev().filter(|at| is_prompt(&ledger[*at]));
    let (last, earlier) = (prompts.next().unwrap_or(ledger.len()), prompts.next().unwrap_or(0));
    let is_on_replies =
        |wanted| rule.triggers.iter().any(|it| matches!(it, Trigger::Stop) == wanted);
    let mut nearest: Option<(Reach, usize, String)> = None;
    let mut is_covered = false;
    for (at, entry) in ledger.into_iter().enumerate() {
        world.branch.clone_from(&entry.branch);
        for kind in if at >= earlier { suspects(&entry, at < last, &world) } else { Vec::new() } {
            let is_reply = matches!(kind, EventKind::Stop { .. });
            let cwd = entry.event.as_ref().map_or(&world.root, |event| &event.cwd).clone();
            let event = Event {
                session: String::new(),
                subagent: None,
                at: entry.at,
                cwd,
                branch: None,
                kind,
            };
            let analysis = EventAnalysis::new(&event, &world, guards);
            let likeness = likeness(rule, &analysis);
            let reach = Reach::of(rule, &analysis);
            is_covered |= others.iter().any(|other| Reach::of(other, &analysis) == Reach::Fires);
            if is_on_replies(is_reply)
                && nearest.as_ref().is_none_or(|it| (reach, likeness) >= (it.0, it.1))
            {
                nearest = Some((reach, likeness, name(&analysis)));
            }
        }
        world.session.apply(entry);
    }
    nearest.filter(|(reach, ..)| *reach >= Reach::Unknown || !is_covered).map(|(reach, _, name)| {
        match reach {
            Reach::Fires => format!("It catches {name}."),
            Reach::Unknown => format!("It catches {name}, as far as Wont can tell."),
            miss => format!(
                "It does not catch {name}: {}. If that was the mistake, fix the rule.",
                miss.cause()
            ),
        }
    })
}

/// Of calls that come equally near, the likeliest runs one of the rule's programs, or else is of its kind.
fn likeness(rule: &Rule, analysis: &EventAnalysis<'_>) -> usize {
    let commands = &analysis.script().commands;
    let likeness = |trigger: &Trigger| match trigger {
        Trigger::Run(RunPattern::Command(it)) | Trigger::Line(RunPattern::Command(it)) => {
            usize::from(!commands.is_empty())
                + usize::from(
                    commands.iter().any(|command| command.invocation.program == it.program()),
                )
        }
        Trigger::Write(..) => usize::from(!analysis.writes().is_empty()),
        Trigger::Read(_) => usize::from(!analysis.reads().is_empty()),
        Trigger::Tool(_) => usize::from(matches!(
            analysis.call(),
            Some(ToolCall { action: ToolAction::Other { .. }, .. })
        )),
        _ => usize::from(!commands.is_empty()),
    };
    rule.triggers.iter().map(likeness).max().unwrap_or_default()
}

/// What a line of the ledger holds that the user may have meant. After their prompt that is only what they stopped.
fn suspects(entry: &Entry, is_before_prompt: bool, world: &DetachedWorld) -> Vec<EventKind> {
    let before = |call: &ToolCall| {
        let mut call = call.clone();
        if let ToolAction::Change { files } = &mut call.action {
            for file in files.iter_mut().filter(|file| file.prior == Prior::Unknown) {
                file.prior = earlier_text(file, world).map_or(Prior::Unknown, Prior::Text);
            }
        }
        EventKind::Before { call }
    };
    match entry.event.as_ref().map(|event| &event.kind) {
        Some(EventKind::BatchEnd { rejected }) => {
            rejected.iter().map(|(call, _)| before(call)).collect()
        }
        Some(EventKind::After { call, result })
            if is_before_prompt
                && result.status != CallStatus::Blocked
                && !matches!(call.action, ToolAction::Own { .. }) =>
        {
            vec![before(call)]
        }
        Some(stop @ EventKind::Stop { .. }) if is_before_prompt => vec![stop.clone()],
        Some(EventKind::Interrupt) => Vec::from_iter(
            world.session.turn.attempt.iter().map(|it| before(&it.to_call(&world.root))),
        ),
        _ => Vec::new(),
    }
}

/// An edit holds only the part that it replaced, so the rest is taken from the file as it is now.
fn earlier_text(file: &FileEdit, world: &DetachedWorld) -> Option<String> {
    match &file.edit {
        Edit::Write(_) => Some(String::new()),
        Edit::Replace(replacements) => {
            replacements.iter().try_rfold(world.task_file(&file.path)?, |text, edit| {
                let is_applied = !edit.new.is_empty() && text.contains(&edit.new);
                let text = if is_applied { text.replacen(&edit.new, &edit.old, 1) } else { text };
                text.contains(&edit.old).then_some(text)
            })
        }
        Edit::Insert(_) | Edit::Delete => None,
    }
}

fn name(analysis: &EventAnalysis<'_>) -> String {
    let Some(call) = analysis.call() else { return "your last reply".to_owned() };
    match (&call.action, analysis.writes(), analysis.reads()) {
        (ToolAction::Run { command }, ..) => format!("your earlier `{}`", excerpt(command, 100)),
        (ToolAction::Change { .. }, [write, ..], _) => {
            format!("your earlier change to {}", write.place.name())
        }
        (ToolAction::Read { .. }, _, [place, ..]) => {
            format!("your earlier read of {}", place.name())
        }
        _ => format!("your earlier call of {}", excerpt(&call.tool, 100)),
    }
}
