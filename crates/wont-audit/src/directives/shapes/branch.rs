//! How branches are named, and which ones take no commits.

use wont_core::spec::Action;
use wont_shell::listed;

use super::ban::Ban;
use super::context::{Context, Found};
use super::patterns::{any_of, literal};
use crate::directives::doubt::Doubt;
use crate::directives::grammar::phrase;
use crate::directives::proposal::Proposal;
use crate::directives::terms;

const CREATES: &str = r"(?:\s(?:-[bBcC]|--create)|\bgit branch)\s+";
const TRUNKS: &str = "main master trunk develop dev development staging production";

pub(super) fn read_ban(ban: &Ban, context: &Context) -> Option<Found> {
    let form = phrase!(
        "(use direct |directly )?(?<verbs>(commits?|push|pushes|force push)( (and|or|/) \
         (commit|push))?)\
         ( (code|changes))?( (directly|straight))? (to|on|into) (?<branches>{trunk}( {or} \
         {trunk})*)\
         ( (branch|branches))?( directly)?"
    );
    let parts = form.parse(&ban.act)?;
    let named = parts["branches"].split(' ').filter(|word| !listed(", / and or nor", word));
    let branches: Vec<&str> = named.map(|word| context.terms.get(word).unwrap_or(word)).collect();
    if !branches.iter().all(|branch| listed(TRUNKS, branch)) {
        return None;
    }
    let verbs = &parts["verbs"];
    let mut proposals = Vec::new();
    if verbs.contains("commit") {
        proposals.push(no_commits(&branches, ban.action));
    }
    if verbs.contains("push") {
        let push = if verbs.starts_with("force") { "git push --force" } else { "git push" };
        proposals.extend(no_pushes(&branches, ban, push));
    }
    Found::new(proposals, Doubt::Subject)
}

fn no_commits(branches: &[&str], action: Action) -> Proposal {
    let sentence = format!("Do not commit on {}; use another branch.", terms::listing(branches));
    Proposal::new(sentence, ["commit"], action).armed_by(format!("branch {}", branches.join(" ")))
}

/// A push reaches a branch by naming it, or by naming none while on it.
fn no_pushes(branches: &[&str], ban: &Ban, push: &str) -> [Proposal; 2] {
    let verb = if push.ends_with("force") { "force-push" } else { "push" };
    let shown = terms::listing(branches);
    let names = any_of(branches.iter().map(|branch| literal(branch)));
    let rule =
        |what: String| Proposal::new(ban.sentence(&what), [format!("run {push}")], ban.action);
    [
        rule(format!("{verb} to {shown}"))
            .matching(format!(r"(?:[\s:+]|refs/heads/){names}(?:\s|$)"))
            .broken_by([format!("{push} origin {}", branches[0])])
            .kept_by([format!("{push} origin fix/typo")]),
        rule(format!("{verb} while on {shown}"))
            .matching(r"\bpush(?:\s+-\S+)*(?:\s+[\w-]+(?:\s+HEAD)?)?(?:\s+-\S+)*\s*$".to_owned())
            .unless(r"--tags\b".to_owned())
            .armed_by(format!("branch {}", branches.join(" ")))
            .broken_by([push])
            .kept_by([format!("{push} origin fix/typo")]),
    ]
}

pub(super) fn read_names(text: &str, context: &Context) -> Option<Found> {
    let forms = phrase!(
        "(new )?(branch names?|branches) {must}(starts? with|begins? with|(be|are) prefixed with) \
         (one of )?(?<prefixes>{terms})",
        "{must}(prefix|start) (new )?(branch names?|branches) with (?<prefixes>{terms})",
    );
    let prefixes = context.terms.within(&forms.parse(text)?["prefixes"]);
    let is_fixed = |prefix: &&str| {
        prefix.strip_suffix('/').is_some_and(|name| name.chars().all(char::is_alphanumeric))
    };
    if !prefixes.iter().all(is_fixed) {
        return None;
    }
    let sentence = format!("Name new branches like {}.", terms::listing(&prefixes));
    let when = ["run git checkout", "run git switch", "run git branch", "run git worktree add"];
    let allowed = any_of(prefixes.iter().map(|prefix| literal(prefix)));
    let proposal = Proposal::new(sentence, when, Action::Deny)
        .matching(format!(r"{CREATES}[^-\s]"))
        .unless(format!(r#"{CREATES}['"]?{allowed}"#))
        .broken_by(["git switch -c untitled"])
        .kept_by(["git switch main"]);
    Found::new(vec![proposal], Doubt::Activity)
}
