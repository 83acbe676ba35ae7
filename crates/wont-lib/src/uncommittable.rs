//! The files that the user's notes say not to commit, which no gate then asks for.

use wont_core::event::{EventKind, ToolAction, ToolCall};
use wont_core::judge::{EventAnalysis, Finding, judge};
use wont_core::note::{Card, Scope, Status};
use wont_core::rule::{Condition, Rule, Trigger};
use wont_core::session::Fact;
use wont_core::wishes::Wish;
use wont_core::world::World;

use crate::app::App;

/// A rule that bans committing a file of this name bans commits as such.
const ANY_FILE: &str = "any-file";

/// Those of the files whose commit would break a rule, whatever they held and whatever was done first.
pub fn by_rules(app: &App, world: &dyn World, files: &[String]) -> Vec<String> {
    if files.is_empty() {
        return Vec::new();
    }
    let (book, mutes) = (app.notes.rules(), app.notes.mutes());
    let is_ban = |card: &Card| {
        card.status == Status::Active
            && card.rule.as_deref().is_some_and(bans_committing)
            && !mutes.silence(&card.id, None)
    };
    let is_banned = |files: &[String]| {
        let paths = Vec::from_iter(files.iter().filter_map(|file| shlex::try_quote(file).ok()));
        let command =
            format!("git add {} && git commit -- {}", paths.join(" && git add "), paths.join(" "));
        let action = ToolAction::Run { command };
        let call = ToolCall { id: String::new(), tool: String::new(), action };
        let mut event = app.event("", EventKind::Before { call });
        event.cwd = world.root().to_owned();
        let verdicts = judge(&book, &EventAnalysis::without_guards(&event, world), is_ban);
        verdicts.iter().any(|verdict| matches!(verdict.finding, Finding::Broken(_)))
    };
    if is_banned(&[ANY_FILE.to_owned()]) {
        return files.to_vec();
    }
    // Each try may start git, so a group that passes is not looked into.
    let (mut banned, mut groups) = (Vec::new(), vec![files]);
    while let Some(group) = groups.pop() {
        match group {
            _ if !is_banned(group) => {}
            [file] => banned.push(file.clone()),
            _ => groups.extend(group.chunks(group.len().div_ceil(2)).rev()),
        }
    }
    banned
}

fn bans_committing(rule: &Rule) -> bool {
    let is_on_files = |it: &Condition| matches!(it, Condition::Staged(_));
    let reads_only_the_line =
        rule.triggers.iter().all(|it| matches!(it, Trigger::Run(_) | Trigger::Line(_)));
    rule.forbids
        && (rule.needs.is_empty() || rule.asks_each_time())
        && rule.check.is_none()
        && rule.unless.is_none()
        && (rule.pattern.is_none() || reads_only_the_line)
        && rule.conditions.iter().all(is_on_files)
}

/// What the notes that have no rule say not to commit, for a session that starts.
pub fn by_notes(notes: &[&Card]) -> Vec<Fact> {
    let in_prose =
        notes.iter().filter(|note| note.scope != Scope::Builtin && note.summary.contains("ommit"));
    let wishes = in_prose
        .filter(|note| note.rule.as_ref().is_none_or(|rule| !rule.forbids))
        .flat_map(|note| Wish::all_in(&note.summary, false));
    wishes.filter(|wish| matches!(wish, Wish::NoCommit(_))).map(Fact::Wished).collect()
}
