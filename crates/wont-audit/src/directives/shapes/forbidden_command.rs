//! "Never run `x`", "use `a` instead of `b`", "do not push unless asked".

use wont_core::spec::Action;
use wont_shell::listed;
use wont_shell::toolchains::is_node_package_manager;

use super::{argument, literal, non_empty};
use crate::directives::acts::{INSTALLERS, act};
use crate::directives::ban::{Ban, Verb};
use crate::directives::clause::{Clause, Surroundings};
use crate::directives::grammar::{phrase, tidy, words};
use crate::directives::{Proposal, terms};

pub(super) fn read(ban: &Ban, clause: &Clause, around: &Surroundings) -> Option<Vec<Proposal>> {
    let proposals = match act(&ban.predicate) {
        // Among rules on secrets, "Never commit." is about them.
        Some(_) if clause.text == "never commit" && around.passage.len() > 2 => return None,
        // "No commits" and "no open PR" as often describe a state.
        Some(_)
            if ban.action != Action::Ask
                && phrase!("no (commits?|push|pushes|open .*|merge .*|stash|tags?)")
                    .is(&clause.text) =>
        {
            return None;
        }
        // Directly to what?
        Some(_) if phrase!("never (commit|push) directly").is(&clause.text) => return None,
        // Under "`main` and `develop`", it is about those branches.
        Some(_)
            if phrase!("(main|master|develop)( {and} {trunk})*( branch)?")
                .is(&clause.context.topic) =>
        {
            return None;
        }
        Some(act) => vec![named_act(act, ban)],
        None => commands(ban, clause, around)?,
    };
    let is_excused = around.exemptions(clause).is_none_or(|places| !places.is_empty());
    Some(if is_excused { Vec::new() } else { proposals })
}

/// "Always use pnpm" forbids the other package managers without naming them.
pub(super) fn read_package_manager(
    clause: &Clause,
    around: &Surroundings,
) -> Option<Vec<Proposal>> {
    let forms = phrase!(
        "((always|only|must) )+use (?<tool>{term})( (for|as) \
         (everything|package manager|package management|installs|dependencies))?",
        "(this (project|repo) )?uses? (?<tool>{term}) (exclusively|only|for everything|as \
         (its )?package manager)( for .*)?",
        "(?<tool>{term}) only",
    );
    let tool = around
        .terms
        .get(&forms.parse(&clause.text)?["tool"])
        .filter(|tool| is_node_package_manager(tool))?;
    // The passage's own words for the others are more exact.
    if around.passage.iter().any(|other| words!("never|not|no|avoid").is_match(&other.text)) {
        return None;
    }
    let rivals = ["npm", "yarn", "pnpm", "bun"].into_iter().filter(|rival| *rival != tool);
    let when =
        rivals.flat_map(|rival| [format!("run {rival} install"), format!("run {rival} add")]);
    Some(vec![Proposal::new(format!("Install packages with `{tool}` only."), when, Action::Deny)])
}

fn named_act((name, commands, pattern): (&str, &str, &str), ban: &Ban) -> Proposal {
    let when = commands.split(',').map(|command| format!("run {command}"));
    Proposal::new(ban.sentence(name), when, ban.action)
        .matching((!pattern.is_empty()).then(|| pattern.to_owned()))
        .unless((commands == INSTALLERS).then(|| r"\s(?:-r|-e|--requirement)\s".to_owned()))
}

fn commands(ban: &Ban, clause: &Clause, around: &Surroundings) -> Option<Vec<Proposal>> {
    let filler = words!(
        "bare|plain|raw|direct|^system|^global|commands?|flags?|options?|scripts?|targets?|cli|in \
         (bash|shell|terminal)|globally|blindly"
    );
    let object = tidy(&filler.replace_all(&ban.object, ""));
    let forms = phrase!(
        "(?<flags>{terms}) (with|to|on|when ({run}|use)|for) (?<commands>{terms})",
        "(?<commands>{terms}) with (?<flags>{terms})",
        "(?<flags>{terms}) (when|on|with|to|for|in) \
         (?<git>(git )?(commit|push)(s|es)?( {and} (commit|push)(s|es)?)?)",
        "(({word} ){0,4}(, )?(like|with|via|use) )?(?<commands>{terms})( like {terms})?( {and} \
         (other |similar )?{word}( {word})?)?( (to|for) \
         (install|add|manage|search|searching|run|skip|bypass|stage|package|packages|\
         dependency|dependencies|installs|anything)( {word}){0,2})?",
    );
    // "Never push with `--force`"
    let object = match object.strip_prefix("with ").filter(|_| ban.verb == Verb::Commit) {
        Some(flags) => format!("{flags} when {}", ban.predicate.split(' ').next()?),
        None => object,
    };
    // In a section on shell scripts, a command is something that gets written.
    let is_about_scripts = clause.context.place.included.iter().any(|glob| glob.contains("{sh,"));
    if is_about_scripts && ban.verb != Verb::Run {
        return None;
    }
    forms.readings(&object).find_map(|parts| {
        let flags = around.terms.within(&parts["flags"]);
        let is_direct = object.starts_with('X')
            && (matches!(ban.verb, Verb::Run | Verb::Use) || !parts["git"].is_empty());
        let is_named = is_direct || flags.is_empty() && ban.names_by_example();
        if !is_named || !flags.iter().all(|flag| terms::is_flag(flag)) {
            return None;
        }
        let of_git =
            ["git commit", "git push"].into_iter().filter(|git| parts["git"].contains(&git[4..]));
        let commands = around.terms.within(&parts["commands"]).into_iter().chain(of_git);
        let with_flags = |command: &str| match flags[..] {
            [] => vec![command.to_owned()],
            _ => flags.iter().map(|flag| format!("{command} {flag}")).collect(),
        };
        non_empty(each_of(&commands.flat_map(with_flags).collect::<Vec<_>>(), ban, clause, around))
    })
}

/// A rule for each of the terms that is a command or a flag.
fn each_of(named: &[String], ban: &Ban, clause: &Clause, around: &Surroundings) -> Vec<Proposal> {
    let replacement =
        around.terms.within(&ban.instead).into_iter().find(|term| terms::is_command(term));
    let expects_a_command = ban.verb == Verb::Run || replacement.is_some();
    let referent = clause.referent(around.terms, terms::is_command);
    let mut last_command = referent.and_then(|word| around.terms.get(&word));
    let mut proposals = Vec::new();
    for term in named {
        if terms::is_flag(term) {
            proposals.extend(flag(term, replacement.or(last_command), ban, around));
        } else if terms::is_command(term) || expects_a_command && terms::program(term).is_some() {
            last_command = Some(term);
            proposals.extend(command(term, ban, around));
        }
    }
    proposals
}

fn command(term: &str, ban: &Ban, around: &Surroundings) -> Option<Proposal> {
    let words = terms::fixed_words(term);
    let command = words.join(" ");
    // Cutting `curl … | sh` or `git push <remote> main` short would forbid much more than was said.
    let rest = term.split_once(&command)?.1.trim();
    let is_whole = rest.split(' ').all(|word| {
        word.is_empty() || word.starts_with(['<', '[', '…']) || ["...", "*"].contains(&word)
    });
    // On its own, `dev` is a script of some runner, and no program.
    let is_a_script = listed("dev build start test lint serve watch format", &command);
    let is_prefixed = !term.starts_with(&command);
    if words.is_empty() || is_a_script || !is_whole || rest.starts_with('*') && words.len() < 3 {
        return None;
    }
    let mut when = vec![format!("run {command}")];
    if let Some(rest) = command
        .strip_prefix("pip")
        .or_else(|| command.strip_prefix("python"))
        .filter(|rest| rest.is_empty() || rest.starts_with(' '))
        .filter(|_| {
            !around.recommended.iter().any(|other| other.starts_with(&format!("{}3", words[0])))
        })
    {
        when.push(format!("run {}3{rest}", words[0]));
    }
    let instead = around
        .terms
        .within(&ban.instead)
        .into_iter()
        .filter(|other| !around.recommended.contains(other));
    let offered = around.recommended.iter().copied().chain(instead);
    let allowed: Vec<(&str, String)> =
        offered.filter_map(|other| Some((other, extension(&words, other)?))).collect();
    let mut unless: Vec<String> = allowed.iter().map(|(_, pattern)| pattern.clone()).collect();
    unless.dedup();
    // "Never a bare `npm install`; add `--ignore-scripts`."
    if words!("bare|plain").is_match(&ban.object) {
        let orders = around
            .passage
            .iter()
            .filter(|other| words!("^{must}(add|pass|use)").is_match(&other.text));
        let named = orders.flat_map(|order| around.terms.within(&order.text));
        unless.extend(named.filter(|term| terms::is_flag(term)).map(argument));
    }
    if words.len() == 1 {
        unless.push(r"\s--(?:version|help)\b".to_owned());
    }
    let proposal = Proposal::new(
        ban.sentence(&format!("run `{term}`{}", ban.advice(around))),
        when,
        ban.action,
    );
    Some(
        proposal
            .matching(is_prefixed.then(|| argument(term.split(' ').next().unwrap_or_default())))
            .unless((!unless.is_empty()).then(|| unless.join("|")))
            .broken_by([if is_prefixed { term } else { &command }])
            .kept_by(
                allowed
                    .iter()
                    .map(|(other, _)| *other)
                    .filter(|other| !other.contains(['<', '[', '…'])),
            ),
    )
}

/// Where a recommended command is the forbidden one and more, a regex for the more: `uv run` before
/// `pytest`.
fn extension(forbidden: &[&str], recommended: &str) -> Option<String> {
    let words: Vec<&str> = recommended.split(' ').collect();
    if let ["uv" | "poetry" | "pipenv" | "pdm" | "bundle", "run" | "exec"] = words[..] {
        return Some(format!(r"(?:^|\s){recommended}\s")).filter(|_| forbidden.len() == 1);
    }
    let start = words.iter().position(|word| word.rsplit('/').next() == Some(forbidden[0]))?;
    if !forbidden[1..].iter().all(|word| words[start..].contains(word)) {
        return None;
    }
    let added = words[start + 1..].iter().find(|word| !forbidden.contains(word));
    match (words[..start].iter().take(2).copied().collect::<Vec<_>>().join(" "), added) {
        (wrapper, _) if !wrapper.is_empty() => Some(format!(r"(?:^|\s){}\s", literal(&wrapper))),
        _ if words[start] != forbidden[0] => Some(literal(words[start].trim_start_matches("./"))),
        (_, Some(word)) if word.starts_with(['<', '[']) => {
            Some(format!(r"{}\s+[^-\s]", literal(forbidden[forbidden.len() - 1])))
        }
        (_, added) => added.map(|word| argument(word)),
    }
}

/// A flag alone belongs to the command that was last named, or else to the only ones that take it.
fn flag(term: &str, owner: Option<&str>, ban: &Ban, around: &Surroundings) -> Option<Proposal> {
    let name = term.split([' ', '=']).next()?;
    let sentence = ban.sentence(&format!("use `{term}`"));
    if listed("--no-verify --no-gpg-sign --amend", name) {
        return Some(
            Proposal::new(sentence, [format!("run git {name}")], ban.action)
                .broken_by([format!("git commit {name}")]),
        );
    }
    if let Some(owner) = owner {
        let words: Vec<&str> = terms::fixed_words(owner)
            .into_iter()
            .take_while(|word| !terms::is_flag(word))
            .take(2)
            .collect();
        return command(&format!("{} {term}", words.join(" ")), ban, around);
    }
    let is_pushed = name == "--force" && around.recommended.contains(&"--force-with-lease");
    if is_pushed {
        return command("git push --force", ban, around);
    }
    // A short or common flag means something else to each program.
    let is_distinct = name.matches('-').count() > 2;
    is_distinct.then(|| {
        Proposal::new(sentence, ["run *"], ban.action)
            .matching(argument(term))
            .unless(r"^(?:git (?:commit|log|grep)|grep|rg|echo)\b".to_owned())
    })
}
