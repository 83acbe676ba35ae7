//! How branches are named, and which ones take no commits.

use wont_core::spec::Action;
use wont_shell::listed;

use super::{any_of, literal};
use crate::directives::ban::Ban;
use crate::directives::clause::{Clause, Surroundings};
use crate::directives::grammar::{phrase, words};
use crate::directives::{Proposal, terms};

const CREATES: &str = r"(?:\s(?:-[bBcC]|--create)|\bgit branch)\s+";

pub(super) fn read(clause: &Clause, around: &Surroundings) -> Option<Vec<Proposal>> {
    if phrase!(
        "{must}(work|commit|develop|do work) (on|in|from) (feature|topic|separate|new) \
         (branch|branches)( , (never|not) (directly )?(on )?{trunk})?",
        "(work|changes?|development) {must}(happens?|goes|go|is done|be done) (on|in) \
         (feature |topic )?(branch|branches) , (never|not) (directly )?(on )?{trunk}",
        "(always|must) (create|use) (new |feature |topic )*(branch|branches)( (for|before) \
         (make )?(changes?|work|commit))?",
    )
    .is(&clause.text)
    {
        // A clause beside it that names the branch is more exact.
        if around.passage.iter().any(|other| other.text.starts_with("never ")) {
            return None;
        }
        let named = around.terms.within(&clause.text);
        let trunks = if named.is_empty() { vec!["main", "master"] } else { named };
        return Some(vec![no_commits(&trunks, Action::Remind)]);
    }
    names(clause, around).map(|proposal| vec![proposal])
}

pub(super) fn read_ban(ban: &Ban, clause: &Clause, around: &Surroundings) -> Option<Vec<Proposal>> {
    let forms = phrase!(
        "(direct )?(?<verb>commits?|push|pushes|force push|work|make changes|make commits)( \
         (and|or) (?<also>push|pushes))?( (code|changes|commits|anything))?( straight)? \
         (to|on|onto|into|while on) (?<branches>{trunk}( {and} {trunk})*)( (branch|branches))?",
        "(?<verb>force push) (?<branches>{trunk}( {and} {trunk})*)",
    );
    let is_trunk = |term: &str| listed("main master trunk develop", term);
    let predicate = match ban.predicate.strip_suffix(" it") {
        Some(start) => format!("{start} {}", clause.referent(around.terms, is_trunk)?),
        None => ban.predicate.clone(),
    };
    let parts = forms.parse(&predicate)?;
    let name = |word| around.terms.get(word).or(phrase!("{trunk}").is(word).then_some(word));
    let branches: Vec<&str> = parts["branches"].split(' ').filter_map(name).collect();
    if branches
        .iter()
        .any(|branch| branch.contains([' ', '.']) || ["origin", "upstream"].contains(branch))
    {
        return None;
    }
    let verb = &parts["verb"];
    let mut proposals = Vec::new();
    if !verb.contains("push") {
        proposals.push(no_commits(&branches, ban.action));
    }
    if verb.contains("push") || !parts["also"].is_empty() {
        proposals.extend(no_pushes(
            &branches,
            ban,
            if verb.starts_with("force") { "git push --force" } else { "git push" },
        ));
    }
    Some(proposals)
}

fn no_commits(branches: &[&str], action: Action) -> Proposal {
    let sentence = format!("Do not commit on {}; use another branch.", terms::listing(branches));
    Proposal::new(sentence, ["commit"], action).armed_by(format!("branch {}", branches.join(" ")))
}

/// A push reaches a branch by naming it, or by naming none while on it.
fn no_pushes(branches: &[&str], ban: &Ban, push: &str) -> [Proposal; 2] {
    let verb = if push.ends_with("force") { "force-push" } else { "push" };
    let shown = terms::listing(branches);
    let names = any_of(branches.iter().map(|branch| literal(branch).replace(r"\*", r"\S*")));
    let rule =
        |what: String| Proposal::new(ban.sentence(&what), [format!("run {push}")], ban.action);
    [
        rule(format!("{verb} to {shown}"))
            .matching(format!(r"(?:[\s:+]|refs/heads/){names}(?:\s|$)"))
            .broken_by([format!("{push} origin {}", branches[0].replace('*', "1"))])
            .kept_by([format!("{push} origin fix/typo")]),
        rule(format!("{verb} while on {shown}"))
            .matching(r"\bpush(?:\s+-\S+)*(?:\s+[\w-]+(?:\s+HEAD)?)?(?:\s+-\S+)*\s*$".to_owned())
            .unless(r"--tags\b".to_owned())
            .armed_by(format!("branch {}", branches.join(" ")))
            .broken_by([push])
            .kept_by([format!("{push} origin fix/typo")]),
    ]
}

fn names(clause: &Clause, around: &Surroundings) -> Option<Proposal> {
    let stated = phrase!(
        "(new |git )?(branch|branches)( names?)? {must}((is|are|be) {must})?(starts? with|\
         begins? with|prefixed( with| by)?|named|called|(use|follow|match|have|take)s?( {word}){0,3}|\
         looks? like|of form|are) (one of )?(?<forms>{terms})( \
         (prefix|prefixes|format|pattern))?( , like .*| like .*)?",
        "{must}(name|prefix|start|create) (new |git )?(branch|branches)( names?)?( \
         (as|with|like|use|named))?( (prefix|format|pattern))? \
         (?<forms>{terms})( , like .*| like .*)?",
        "{must}use (?<forms>{terms})( (prefix|prefixes|format))? (for|as|in) \
         (new )?(branch|branches)( names?| create)?",
    );
    let is_labelled = phrase!(
        "(git )?(branch|branches)( (names?|naming))?( \
         (format|pattern|convention|conventions|prefixes|prefix))?"
    )
    .is(&clause.context.topic);
    // In a list, each item is only one of the forms that are allowed.
    let is_labelled = is_labelled && clause.context.is_inline;
    let labelled = phrase!("{must}(use )?(?<forms>{terms})( , like .*| like .*)?")
        .parse(&clause.text)
        .filter(|_| is_labelled);
    let parts = stated.parse(&clause.text).or(labelled).filter(|_| !clause.is_completed)?;
    let forms = around.terms.within(&parts["forms"]);
    // A table of the branches that exist is no rule for new ones.
    let is_a_form =
        |form: &&str| form.ends_with(['/', '-']) || form.contains(['<', '{', '[', '*', '^']);
    if !forms.iter().all(is_a_form)
        && !words!("names?|named|naming|format|pattern|conventions?")
            .is_match(&format!("{} {}", clause.text, clause.context.topic))
    {
        return None;
    }
    let prefixes: Vec<String> = forms.iter().map(|form| prefix(form)).collect::<Option<_>>()?;
    around.exemptions(clause)?;
    let sentence = format!("Name new branches like {}.", terms::listing(&forms));
    let when = ["run git checkout", "run git switch", "run git branch", "run git worktree add"];
    let proposal =
        Proposal::new(sentence, when, Action::Deny).matching(format!(r"{CREATES}[^-\s]"));
    let is_hedged = words!("{hedge}").is_match(&clause.text);
    (!is_hedged).then(|| {
        proposal
            .unless(format!(r#"{CREATES}['"]?{}"#, any_of(prefixes)))
            .broken_by(["git switch -c untitled"])
            .kept_by(["git switch main"])
    })
}

/// A regex for how a name of this form begins: `feat/`, `feat/<topic>`, `<user>/<topic>`.
fn prefix(form: &str) -> Option<String> {
    if let Some(pattern) = form.strip_prefix('^') {
        return Some(format!("(?:{})", pattern.trim_end_matches('$')));
    }
    if terms::extension(form).is_some() {
        return None;
    }
    let (first, _) = form.split_once('/').or_else(|| {
        form.split_once('-').filter(|(_, rest)| rest.is_empty() || rest.starts_with(['<', '{']))
    })?;
    let separator = if form.contains('/') { '/' } else { '-' };
    let is_open = first.contains(['<', '{', '[', '$', '*', '|'])
        || ["type", "user", "username", "name", "initials", "yourname", "your-name", "author"]
            .contains(&first);
    Some(if is_open {
        format!(r"[^/\s]+{separator}")
    } else {
        format!("{}{separator}", literal(first))
    })
}
