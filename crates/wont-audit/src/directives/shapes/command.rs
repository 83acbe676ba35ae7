//! "Never run `x`", "never force-push", "do not push unless asked".

use wont_core::spec::Action;

use super::ban::Ban;
use super::context::{Context, Found};
use super::patterns::literal;
use crate::directives::doubt::Doubt;
use crate::directives::grammar::{lookup, phrase, words};
use crate::directives::proposal::Proposal;
use crate::directives::terms;

const INSTALLERS: &str = "\
     npm install,pnpm add,pnpm install,yarn add,bun add,pip install,uv add,poetry add,cargo \
     add,go get,bundle add,composer require";
const ADDS_A_PACKAGE: &str = r"\s(?:add|install|i|get|require)\s+(?:-\S+\s+)*[@\w]";

/// The acts that people forbid in plain words.
pub(super) fn read_acts(ban: &Ban, _: &Context) -> Option<Found> {
    let acts = words!("or|and").replace_all(&ban.act, ",").replace('/', ",");
    let acts = acts.split(',').map(str::trim).filter(|act| !act.is_empty());
    let proposals = acts.map(|act| named_act(act, ban)).collect::<Option<_>>()?;
    Found::new(proposals, Doubt::Subject)
}

fn named_act(act: &str, ban: &Ban) -> Option<Proposal> {
    let at_any_time = lookup!(act,
        "(use )?force (push|pushes)"
            => ("force-push", "git push", r"\s(?:--force(?:\s|$)|-[a-z]*f\b|\+\S)"),
        "amend commits" => ("amend a commit", "git commit --amend", ""),
        "(skip|bypass) (git|pre commit|commit) hooks"
            => ("skip git hooks", "git commit --no-verify,git push --no-verify", ""),
    );
    // Without "unless asked", a ban on everyday work is about something that was said nearby.
    let unasked = lookup!(act,
        "((run |execute )?git )?commit( (changes|code|anything))?|(create|make) (git )?commits?"
            => ("commit", "git commit", ""),
        "((run |execute )?git )?push( (changes|code|anything|commits))?( to remote)?"
            => ("push", "git push", ""),
        "(open|create) {pull request}" => ("open a pull request", "gh pr create", ""),
        "merge {pull request}" => ("merge a pull request", "gh pr merge", ""),
        "(add|install|introduce|change) (new |(project|application)s? )?(dependency|dependencies)"
            => ("add a dependency", INSTALLERS, ADDS_A_PACKAGE),
    );
    let (name, commands, pattern) = at_any_time.or(unasked.filter(|_| ban.action == Action::Ask))?;
    let when = commands.split(',').map(|command| format!("run {command}"));
    let proposal = Proposal::new(ban.sentence(name), when, ban.action)
        .matching((!pattern.is_empty()).then(|| pattern.to_owned()))
        .unless((commands == INSTALLERS).then(|| r"\s(?:-r|-e|--requirement)\s".to_owned()));
    Some(proposal)
}

pub(super) fn read(ban: &Ban, context: &Context) -> Option<Found> {
    let forms = phrase!(
        "(?<verb>run|execute|use|pass) (?<commands>{terms})( (commands?|flag))?( {by hand})?",
        "(?<verb>run|use) (?<commands>{term}) with (?<flag>{term})",
        "(?<verb>use|pass) (?<flag>{term}) (with|to) (?<commands>{term})",
        "((skip|bypass) (git |pre commit )?hooks|commit) with (?<commands>{term})",
    );
    let parts = forms
        .readings(&ban.act)
        .find(|parts| context.terms.within(&parts["flag"]).into_iter().all(terms::is_flag))?;
    let is_run = matches!(&parts["verb"], "run" | "execute");
    // In a section on shell scripts, a command is something that gets written.
    if !is_run && context.setting.place.included.iter().any(|glob| glob.contains("{sh,")) {
        return None;
    }
    let named = context.terms.within(&parts["commands"]);
    let proposal = |term: &&str| match context.terms.get(&parts["flag"]) {
        None if *term == "--no-verify" => Some(no_verify(ban)),
        _ if parts["verb"].is_empty() || !is_run && !is_typed(term, ban) => None,
        Some(flag) => command(&format!("{term} {flag}"), ban, context),
        None => command(term, ban, context),
    };
    let proposals = named.iter().map(proposal).collect::<Option<_>>()?;
    let is_of_git = named.iter().all(|term| term.starts_with("git ") || *term == "--no-verify");
    Found::new(proposals, if is_of_git { Doubt::Subject } else { Doubt::Activity })
}

/// Whether it is a command, where the sentence only says "use".
fn is_typed(term: &str, ban: &Ban) -> bool {
    let is_its_sibling =
        |other: &&str| other.contains(' ') && terms::program(other) == terms::program(term);
    let is_plain = term.chars().all(|c| c.is_ascii_lowercase() || " -:".contains(c));
    let is_also_code = wont_shell::listed("next task find go less head tail prisma supabase", term);
    terms::is_command(term) && !is_also_code || is_plain && ban.instead.iter().any(is_its_sibling)
}

fn no_verify(ban: &Ban) -> Proposal {
    Proposal::new(ban.sentence("use `--no-verify`"), ["run git --no-verify"], ban.action)
        .broken_by(["git commit --no-verify"])
}

fn command(term: &str, ban: &Ban, context: &Context) -> Option<Proposal> {
    if !terms::is_whole_command(term) {
        return None;
    }
    let mut unless = Vec::new();
    // What is to be asked for may well be shown elsewhere in the file.
    let shown = context.commands.iter().map(String::as_str).filter(|_| ban.action != Action::Ask);
    let beside = context.terms.within(context.passage).into_iter();
    let beside = beside.filter(|other| *other != term && terms::is_command(other));
    let own = context.terms.within(&ban.act);
    for other in shown.chain(beside.filter(|other| !own.contains(other))) {
        // The file may wrap the command, as in `uv run pytest`. Any other use is an exception.
        match format!(" {other} ").split_once(&format!(" {term} ")) {
            Some(("", _)) => return None,
            Some((wrapper, _)) => unless.push(format!(r"(?:^|\s){}\s", literal(wrapper.trim()))),
            None if other.contains(&format!("/{term}")) => return None,
            None => {}
        }
    }
    unless.sort();
    unless.dedup();
    if !term.contains(' ') {
        unless.push(r"\s--(?:version|help)\b".to_owned());
    }
    let sentence = ban.sentence(&format!("run `{term}`{}", ban.advice()));
    let is_runnable = |other: &&&str| terms::is_whole_command(other);
    let proposal = Proposal::new(sentence, [format!("run {term}")], ban.action)
        .unless((!unless.is_empty()).then(|| unless.join("|")))
        .broken_by([term])
        .kept_by(ban.instead.iter().filter(is_runnable).copied());
    // "Use `--dry-run`" may say to add the flag.
    let adds_a_flag = !term.contains(" -") && ban.instead.iter().any(|other| terms::is_flag(other));
    (!adds_a_flag).then_some(proposal)
}
