//! "Always pass `--locked` to `cargo build`", and the same of a variable or a wrapper.

use wont_core::spec::Action;

use super::{argument, literal, non_empty};
use crate::directives::clause::{Clause, Surroundings};
use crate::directives::grammar::{phrase, tidy, words};
use crate::directives::{Proposal, terms};

pub(super) fn read(clause: &Clause, around: &Surroundings) -> Option<Vec<Proposal>> {
    let filler = words!(
        "flags?|options?|(env|environment) (vars?|variables?)|in (env|environment)|commands?|\
         invocations?|set$|first$|always$|in front( of it)?$|prefix$"
    );
    let text = tidy(&filler.replace_all(&clause.text, ""));
    let forms = phrase!(
        "{must}(pass|use|add|include|set|export|supply|specify|give|append|put) \
         (?<needed>{terms}|it) (to|with|for|on|(when|whenever|before) ({run}|use)|before|in front \
         of) (?<commands>{terms})( runs?| calls?)?",
        "{must}(only )?({run}|use|start|prefix) (?<commands>{terms}) \
         (only |always )?(with|through|via|under|in {word} mode (like|with)) (?<needed>{terms})",
        "(always|must) give (?<commands>{terms}) ({word} ){0,2}((with|via|like) )?(?<needed>{terms})",
        "(?<commands>{terms})( calls?| runs?)? {must}((be|is|are) \
         {must}(run|called|invoked|used|started|prefixed|executed) \
         (with|through|via|(in|as) ({word} ){1,2}(like|with))|\
         (needs?|requires?|have|include|specify|set|use|get|gets|takes?|carry|run with|runs with|be given|\
         be passed)) (?<needed>{terms})",
        "(?<commands>{terms}) (is|are) only (allowed|permitted) with (?<needed>{terms})",
        "never ({run} |use |start )?(?<commands>{terms}) without (pass |set )?(?<needed>{terms})",
        "((when|whenever|if) ({run}|use)|for|with) (?<commands>{terms}) \
         (, )?{must}(pass|use|add|include|set) (?<needed>{terms})",
        "(?<needed>{terms}) (is (required|mandatory)|must be (set|passed|used)) \
         (for|on|with|to|(when|whenever) ({run}|use)) (?<commands>{terms})",
        "(always|must) (pass|add|include|use) (?<needed>{terms})",
    );
    if let Some(parts) = phrase!(
        "always (use|({word} ){1,3}(with|via|use)) (?<whole>{term})",
        "({term} must {must}be (run|invoked)|(always|must) (run|invoke) {term}) as \
         (?<whole>{term})"
    )
    .parse(&text)
        && let Some(proposal) = around.terms.get(&parts["whole"]).and_then(spelt_out)
    {
        return Some(vec![proposal]);
    }
    let required = |commands: &[String], needed: &str| {
        Some(vec![proposal(commands, &around.terms.within(needed), Action::Deny)?])
    };
    if let Some(parts) = phrase!(
        "(always|must) run python( scripts| code)? (with|via|through|use) (?<needed>{term})"
    )
    .parse(&text)
    {
        return required(&["python", "python3"].map(str::to_owned), &parts["needed"]);
    }
    let of_git = phrase!(
        "{must}(sign( off)? )?(?<act>commits?|push|(open|create) {pull request}) with \
         (?<needed>{term})",
        "(?<act>commits) must be signed (like|with) (?<needed>{term})",
    );
    if let Some(parts) = of_git.parse(&text) {
        let command = if parts["act"].contains(' ') {
            "gh pr create".to_owned()
        } else {
            format!("git {}", parts["act"].trim_end_matches('s'))
        };
        return required(&[command], &parts["needed"]);
    }
    forms.readings(&text).find_map(|parts| {
        let commands = match &parts["commands"] {
            "" => clause.referent(around.terms, terms::is_command)?,
            commands => commands.to_owned(),
        };
        let needed = match &parts["needed"] {
            "it" => clause.referent(around.terms, |term| {
                terms::is_flag(term) || terms::is_assignment(term)
            })?,
            needed => needed.to_owned(),
        };
        let needed = around.terms.within(&needed);
        let is_a_choice = words!("or").is_match(&parts["needed"]);
        let groups: Vec<&[&str]> =
            if is_a_choice { vec![&needed] } else { needed.chunks(1).collect() };
        let commands: Vec<String> =
            around.terms.within(&commands).into_iter().map(command).collect::<Option<_>>()?;
        // "Run `pytest` with `-x`" may be a tip; "always" and "must" make it a rule.
        let action = if words!("always|must|never|only|required|mandatory").is_match(&text) {
            Action::Deny
        } else {
            Action::Remind
        };
        around.exemptions(clause).filter(Vec::is_empty)?;
        non_empty(
            groups
                .into_iter()
                .map(|group| proposal(&commands, group, action))
                .collect::<Option<_>>()?,
        )
    })
}

/// "Always use `git commit -s`", "always use `uv run pytest`".
fn spelt_out(whole: &str) -> Option<Proposal> {
    let variable = whole.split(' ').next().filter(|first| terms::is_assignment(first));
    let (command, needed) = match terms::fixed_words(whole)[..] {
        ref command @ [_, ..] if let Some(variable) = variable => {
            (command.join(" "), variable.to_owned())
        }
        [runner @ ("uv" | "poetry" | "pipenv" | "bundle"), verb @ ("run" | "exec"), tool] => {
            (tool.to_owned(), format!("{runner} {verb}"))
        }
        [ref command @ .., flag]
            if terms::is_flag(flag) && !command.iter().any(|word| terms::is_flag(word)) =>
        {
            (command.join(" "), flag.to_owned())
        }
        _ => return None,
    };
    let is_a_command = terms::is_command(&command) || !terms::is_flag(&needed);
    proposal(&[command], &[&needed], Action::Deny).filter(|_| is_a_command)
}

fn command(term: &str) -> Option<String> {
    terms::program(term)?;
    Some(terms::fixed_words(term).join(" "))
}

fn proposal(commands: &[String], choices: &[&str], action: Action) -> Option<Proposal> {
    let patterns: Vec<String> =
        choices.iter().map(|needed| pattern(needed)).collect::<Option<_>>()?;
    let first = commands.first()?;
    let kept = if choices[0].starts_with('-') {
        format!("{first} {}", choices[0])
    } else {
        format!("{} {first}", choices[0])
    };
    let sentence =
        format!("Run {} only with {}.", terms::listing(commands), terms::listing(choices));
    let is_runnable = !kept.contains(['<', '$', '{', '…'])
        && (kept.contains('=') || !kept.starts_with(char::is_uppercase));
    let proposal =
        Proposal::new(sentence, commands.iter().map(|command| format!("run {command}")), action);
    Some(
        proposal.unless(patterns.join("|")).broken_by([first]).kept_by(is_runnable.then_some(kept)),
    )
}

fn pattern(needed: &str) -> Option<String> {
    let needed = needed.trim_start_matches("-- ");
    let first = needed.split(' ').next()?;
    let is_variable = first.len() > 2 && first.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    if is_variable {
        Some(argument(&format!("{first}=")))
    } else if terms::is_flag(first) || terms::is_assignment(first) {
        // A value that is left to fill in, or that is a path or a number, may well differ.
        let (name, value) = needed.split_once(['=', ' ']).unwrap_or((needed, ""));
        let is_fixed =
            value.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)) && name.len() > 2;
        Some(match (is_fixed, terms::is_flag(first)) {
            (true, _) if !value.is_empty() && !value.starts_with('-') => {
                argument(&format!("{name}={value}"))
            }
            (_, true) => argument(name),
            (_, false) => argument(&format!("{name}=")),
        })
    } else {
        let is_wrapper =
            ["run", "exec"].iter().any(|word| needed.split(' ').any(|own| own == *word))
                || needed == "npx";
        is_wrapper.then(|| format!(r"\b{}\s", literal(needed)))
    }
}
