//! "Run `x` before committing", and "run `x` whenever `y` changes".

use wont_core::spec::Action;
use wont_shell::listed;

use super::non_empty;
use crate::directives::clause::{Clause, Surroundings};
use crate::directives::grammar::{phrase, tidy, words};
use crate::directives::place::{Fit, Place};
use crate::directives::timing::{Gate, Timing};
use crate::directives::{Proposal, terms};

const TESTS: &str = "@tests";

pub(super) fn read(clause: &Clause, around: &Surroundings) -> Option<Vec<Proposal>> {
    let (own, step) =
        inverted(&clause.text, around).unwrap_or_else(|| Timing::split(&clause.text, around.terms));
    let is_gated = !own.gates.is_empty();
    let mut timing = clause.context.timing.clone();
    timing.add(own);
    if timing.is_empty() {
        timing.gates.extend(gate_by_order(clause, around));
    }
    if timing.is_empty() || clause.is_sample {
        return None;
    }
    // What is generated is due after changes to its own sources, whichever those are.
    let is_after_any_change = timing.gates.is_empty()
        && timing.changed.as_ref().is_some_and(|files| files.included.is_empty());
    if is_after_any_change
        && words!("regenerate|generate|rebuild")
            .is_match(&format!("{step} {}", clause.context.topic))
    {
        return None;
    }
    let commands = commands(&step, clause, around)
        .or_else(|| commands_among_words(&step, around).filter(|_| is_gated))?;
    // A remark that names other code is about that.
    let mut remarks = around.passage.iter().filter(|other| !other.text.contains('X'));
    let is_waived = remarks.any(|other| {
        words!(
            "optional|skip (it|this) (if|when|for)|not required|only (if|when|for)|(as|when) \
             {hedge}|if ({word} ){1,3}(exists?|changed|touched|applies)|if {hedge}"
        )
        .is_match(&other.text)
    });
    let gates = if timing.gates.is_empty() { vec![Gate::Finish] } else { timing.gates.clone() };
    let proposal = |command: &String| {
        let gates: Vec<&Gate> =
            gates.iter().filter(|gate| !gate.trigger().ends_with(command.as_str())).collect();
        let changed =
            changed_files(&timing, &gates, clause).map(|place| place.rooted(around.reach));
        let named = if command == TESTS { "the tests".to_owned() } else { format!("`{command}`") };
        let before = gates.iter().map(|gate| gate.describe()).collect::<Vec<_>>().join(" or ");
        let sentence = match changed.as_ref().filter(|place| !place.included.is_empty()) {
            Some(place) => {
                format!("After changing {}, run {named} before {before}.", place.describe())
            }
            None => format!("Run {named} before {before}."),
        };
        Proposal::new(sentence, gates.iter().map(|gate| gate.trigger()), Action::Remind)
            .armed_by(changed.map(|place| format!("wrote {}", place.globs())))
            .needing(format!("ran {command}"))
    };
    Some(commands.iter().filter(|_| !is_waived).map(proposal).collect())
}

/// The occasion that only the order of things gives: a later step of a workflow, or the ban that
/// "run `x` first" follows.
fn gate_by_order(clause: &Clause, around: &Surroundings) -> Option<Gate> {
    let gate = |text: &str| Gate::parse_all(text, around.terms)?.into_iter().next();
    if phrase!("{must}run {terms} first").is(&clause.text) {
        let ban = phrase!("never (?<gate>commit|push)( {word}){0,3}");
        return gate(&ban.parse(&around.before(clause).last()?.text)?["gate"]);
    }
    let is_a_routine = phrase!(
        "((git|development|dev|commit|standard|required|contribution|pr) )?(workflow|process|\
         routine)|commit( changes)?|how to commit|make changes"
    );
    if !is_a_routine.is(&clause.context.topic) || !clause.text.starts_with("run ") {
        return None;
    }
    let last_step = phrase!(
        "(then )?(?<gate>commit|push|(open|create) {pull request})( changes| work)?( \
         (with|use|and) .*)?"
    );
    around.later.iter().find_map(|passage| gate(&last_step.parse(&passage.first()?.text)?["gate"]))
}

/// A turn that changed no code owes no step.
fn changed_files(timing: &Timing, gates: &[&Gate], clause: &Clause) -> Option<Place> {
    let section = &clause.context.place;
    // Under "Testing", a step is about the tests without being owed only by changes to them.
    let is_owed_by_section =
        !section.included.is_empty() && !section.included.iter().any(|glob| glob.starts_with('@'));
    match &timing.changed {
        Some(place) if !place.included.is_empty() => Some(place.clone()),
        _ if is_owed_by_section => Some(section.clone()),
        Some(place) => Some(place.clone().code_only()),
        None => gates.contains(&&Gate::Finish).then(|| Place::default().code_only()),
    }
}

/// Forms that name the occasion in other words than "before": "never commit without running `x`".
fn inverted(text: &str, around: &Surroundings) -> Option<(Timing, String)> {
    let forms = phrase!(
        "(?<gates>.+?) must be preceded by (?<step>.+)",
        "(?<gates>{pull request}) (is|are) not ready until (?<step>.+)",
        "(?<gates>commits?|{pull request}|push|pushes) (requires?|needs?) (?<step>.+)",
        "{must}(?<done>finish|end|close) (task|turn|work|session|change) (by|with) (?<step>.+)",
        "(always|(task|turn|session) (must|always)?) ?(?<done>finish|finishes|ends?) (by|with) (?<step>.+)",
        "(?<gates>{term}) (must|always) {must}(comes?|runs?|be run) (only )?after (?<step>{terms})",
        "(?<gates>{term}) (requires?|needs?) (?<step>.+) first",
        "(?<gates>.+?) without (first )?(?<step>.+) {is} {banned}",
        "((make|write|edit|implement)( {word}){1,2} , )?(?<step>.+) , (and )?(only )?then \
         (?<gates>commit|push|open {pull request})",
        "(never|no) (?<gates>.+?) (, )?(without|until|unless|before) (first )?(have )?(?<step>.+)",
        "never (?<gates>.+?) (if|when|while) (?<failing>{terms}|tests) \
         (fails?|(is|are) (failing|red))",
        "(if|when|while) (?<failing>{terms}|tests) (fails?|(is|are) (failing|red)) , never \
         (?<gates>.+)",
        "first (run )?(?<step>{terms}) , (and )?(only )?then (run )?(?<gates>{term})",
        "{must}follow (edits?|changes?) (to|of|in) (?<files>.+?) with (?<step>.+)",
        "never (?<gates>.+?) (with|that fails|that (has|have) not passed|that never pass) \
         (failing )?(?<failing>{terms}|tests)( failing)?",
        "{must}only (?<gates>.+?) (after|once|when|if) (?<step>.+)",
        "(?<done>last|final) (step|action|thing do)( (in|of) (coding )?(session|task|turn))? \
         (must be|is)( to)? (?<step>.+)",
        "(?<files>{terms}) (changes?|edits?) (requires?|needs?|must be followed by) (?<step>.+)",
        "(?<gates>.+?) ((is|are) )?only (allowed )?(after|once|when|if) (?<step>.+)",
        "(?<gates>commits?|{pull request}|push|pushes) must pass \
         (?<failing>{terms})( locally)?( before (it|they) (is|are) {word})?",
        "((task|work|change|feature|job) )?((is|are) )?(not|never) \
         (?<done>done|finished|complete) (until|unless) (?<step>.+)",
        "((task|work|change|feature|job) )?((is|are) )?(only )?(counts as )?(?<done>done|\
         finished|complete)( only)? (when|once|means|after) (?<step>.+)",
        "(changes?|edits?|modifications?) (to|in|under) (?<files>.+?) \
         (requires?|needs?|must be followed by|means) (?<step>.+)",
        "{change} (?<files>.+?) (requires?|needs?|means) (?<step>.+)",
    );
    forms.readings(text).find_map(|parts| {
        let step = if parts["failing"].is_empty() {
            parts["step"].to_owned()
        } else {
            format!("{} pass", &parts["failing"])
        };
        let timing = match (&parts["done"], &parts["files"]) {
            ("", "") => {
                Timing { gates: Gate::parse_all(&parts["gates"], around.terms)?, changed: None }
            }
            (_, "") => Timing { gates: vec![Gate::Finish], changed: None },
            (_, files) => Timing {
                gates: Vec::new(),
                changed: Some(Place::parse(files, around.terms, Fit::Loose)?),
            },
        };
        // "Never run `x` without `--flag`" is another shape.
        around
            .terms
            .within(&step)
            .into_iter()
            .all(|term| terms::program(term).is_some())
            .then_some((timing, step))
    })
}

fn commands(step: &str, clause: &Clause, around: &Surroundings) -> Option<Vec<String>> {
    let aside = words!(
        "(, )?and (then )?(fix|address|resolve|commit|ensure|check|confirm|include|stage|get|\
         review|wait|see|report|paste|show|keep|verify) [^X]*$|to \
         (re)?(generate|build|format|update|refresh|sync|apply|compile|check|validate|lint|fix|\
         rebuild)( [^,]*)?$|(from|in|at) root$|locally|first|afterwards?|too|again|as well|\
         successfully|cleanly|(with no|with zero|without) \
         (errors|warnings|failures)( (or|and) {word})?|required|mandatory|at least once"
    );
    let step = tidy(&aside.replace_all(step, ""));
    let forms = phrase!(
        "{must}({run}|do) (({word} ){0,3}(like|with|via|use) )?(?<commands>{terms})( \
         (script|command|task|target))?",
        "{must}(ensure |get )?(({word} ){1,2}like )?(?<commands>{terms}) \
         {must}({pass}|(is|are|be|has been|have been) run)",
        "{must}((re)?(generate|build|format|lint|check|verify|validate|test|update|sync|\
         compile|refresh|typecheck|type check|formatted|linted|fix|take)|(code must )?be \
         (formatted|linted|regenerated))( ({word}|{term})){0,3} (like|with|via|use|by run) \
         (?<commands>{terms})",
        "{must}(ensure )?({word} ){1,3}{must}{pass} (like|with|via) (?<commands>{terms})",
        "(need )?(passing |green |clean |successful )?(?<bare>{terms})( (is|are|run))?",
        "(?<commands>((run|lint|linter|linters|tests?|type|types|typecheck|checks?|checker|\
         suite|formatter|format|build|and|,|like|with|via|is|are|be|required|mandatory|must|\
         always|also|ensure|{pass}|green|clean|passing|it|they|them|full|whole|script|unit|\
         code|get|until|have|been|to|completion|comes|goes|{term})( |$))+)",
        "{must}(run|do) (it|them|this|these|so)|{must}run|((it|they|this) )?must {pass}",
    );
    let all_tests = phrase!(
        "{must}(run (full |whole |unit )?(tests|test suite)|(ensure )?(tests|test suite) \
         {must}{pass})"
    );
    if all_tests.is(&step) {
        // A command beside it says which tests.
        let mut named = around.passage.iter().flat_map(|other| around.terms.within(&other.text));
        let is_spelt_out = clause.announces || named.any(terms::is_command);
        return Some(if is_spelt_out { Vec::new() } else { vec![TESTS.to_owned()] });
    }
    let parts = forms
        .readings(&step)
        .find(|parts| parts["commands"].is_empty() || parts["commands"].contains('X'))?;
    let listed = if parts["commands"].is_empty() && parts["bare"].is_empty() {
        clause
            .referent(around.terms, |term| terms::program(term).is_some())
            .filter(|_| !clause.announces)?
    } else {
        format!("{}{}", &parts["commands"], &parts["bare"])
    };
    if words!("or").is_match(&listed) || listed.contains('/') {
        return None;
    }
    let is_step = |line: &&str| {
        terms::is_command(line)
            || parts["bare"].is_empty()
            || clause.is_fenced
            || line.contains(' ') && !terms::is_path(line)
    };
    non_empty(steps_of(around.terms.within(&listed).into_iter().filter(is_step)))
}

/// Where the sentence itself says "before committing" and insists, the other words matter only if
/// they could weaken it.
fn commands_among_words(step: &str, around: &Surroundings) -> Option<Vec<String>> {
    let insists = words!("^run|must|always|ensure|required|mandatory");
    let weakens = words!(
        "{condition}|{hedge}|{quote}|never|not|no|nothing|or|either|for|on|in|can|may|could|\
         will|would|was|were|ran|runs|hooks?|ci|automatically|skip|instead|ask|user|humans?|\
         maintainers?|reviewers?"
    );
    let named = around.terms.within(step);
    let is_plain = insists.is_match(step)
        && !weakens.is_match(step)
        && step.split(' ').count() <= 12
        && !step.contains('/')
        && named.iter().all(|term| terms::is_command(term));
    non_empty(steps_of(named.into_iter().filter(|_| is_plain)))
}

fn steps_of<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<String> {
    lines.flat_map(|line| line.split("&&")).filter_map(|command| step_of(command.trim())).collect()
}

/// The command as `needs` names it, unless it only looks or moves about, or never ends.
fn step_of(command: &str) -> Option<String> {
    let program = terms::program(command)?;
    let mut words = terms::fixed_words(command);
    while words
        .last()
        .is_some_and(|word| *word == "--" || (terms::is_flag(word) && !command.ends_with(word)))
    {
        words.pop();
    }
    let is_no_step = listed("cd ls cat echo export source git gh curl wget", program);
    let never_ends = words.iter().any(|word| word.ends_with("watch") || listed("dev serve", word));
    let is_a_placeholder = command.contains("path/to") || words.len() == 1 && command.contains('<');
    (!is_no_step && !never_ends && !is_a_placeholder && !words.is_empty()).then(|| words.join(" "))
}
