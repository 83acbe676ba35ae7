//! What is due before or after something else: a command, a file to read, or a file to change too.

use wont_core::spec::Action;
use wont_shell::listed;

use super::context::{Context, Found};
use crate::directives::doubt::Doubt;
use crate::directives::grammar::{phrase, words};
use crate::directives::place::{Place, TESTS};
use crate::directives::proposal::Proposal;
use crate::directives::timing::{Gate, Timing};
use crate::directives::{files, terms};

/// "Run `x` before committing", "after editing `y`, run `x`"
pub(super) fn read(text: &str, context: &Context) -> Option<Found> {
    let inverted = phrase!("never (?<gates>.+?) without (first )?(?<step>run .+?)( first)?");
    if let Some(parts) = inverted.parse(text) {
        let timing = Timing::parse(&format!("before {}", &parts["gates"]), context.terms)?;
        return steps(&parts["step"], &timing, context);
    }
    let mut readings = Timing::split(text, context.terms);
    if let Some(parts) = phrase!("(?<main>.+?) (, )?{purpose}").parse(text)
        && is_unconditional(&text[parts["main"].len()..])
    {
        readings.extend(Timing::split(&text[..parts["main"].len()], context.terms));
    }
    readings.into_iter().find_map(|(timing, order)| {
        steps(order, &timing, context).or_else(|| {
            // "After changing `y`, run `x` before committing"
            let changed = Some(timing.changed?);
            let mut gated = Timing::split(order, context.terms).into_iter();
            let (gate, order) = gated.find(|(gate, _)| gate.changed.is_none())?;
            steps(order, &Timing { changed, ..gate }, context)
        })
    })
}

/// An item under "Before committing".
pub(in crate::directives) fn read_due(
    text: &str,
    timing: &Timing,
    context: &Context,
) -> Option<Found> {
    let is_bare = context.terms.get(text).is_some_and(terms::is_command);
    let order = if is_bare { format!("run {text}") } else { text.to_owned() };
    steps(&order, timing, context)
}

fn is_unconditional(purpose: &str) -> bool {
    !purpose
        .split(' ')
        .any(|word| listed("if when whenever unless before after only except for in or", word))
}

fn steps(order: &str, timing: &Timing, context: &Context) -> Option<Found> {
    let forms = phrase!(
        "{must}(run|re ?run) ((?<commands>{all terms})|tests|(full )?test suite)( (locally|first))?\
         ( {purpose})?",
        "{must}(run (tests|linter|formatter)|(format|lint|test|verify)( (code|changes))?) \
         (with|via|use) (?<commands>{all terms})",
        "{must}(ensure )?((?<commands>{all terms})|tests) (must )?{pass}",
    );
    let parts = forms.parse(order).filter(|_| is_unconditional(order))?;
    let lines = context.terms.within(&parts["commands"]);
    let mut commands: Vec<&str> =
        lines.iter().flat_map(|line| line.split("&&")).map(str::trim).collect();
    if !commands.iter().all(|command| is_a_step(command)) {
        return None;
    }
    if commands.is_empty() {
        // A command beside it would say which tests.
        if context.terms.within(context.passage).into_iter().any(terms::is_command) {
            return None;
        }
        commands.push(TESTS);
    }
    let section = &context.setting.place;
    let changed = match &timing.changed {
        Some(place) => Some(place.clone().within(section)),
        // A turn that changed no code owes no step.
        None if !section.included.is_empty() || timing.gates.contains(&Gate::Finish) => {
            Some(section.clone())
        }
        None => None,
    };
    let changed = changed.map(|place| {
        if place.included.is_empty() { place.code_only() } else { place }.rooted(context.reach)
    });
    let before = timing.gates.iter().map(Gate::describe).collect::<Vec<_>>().join(" or ");
    let proposal = |command: &&str| {
        let named = if *command == TESTS { "the tests".to_owned() } else { format!("`{command}`") };
        let sentence = match changed.as_ref().filter(|place| !place.included.is_empty()) {
            Some(place) => {
                format!("After changing {}, run {named} before {before}.", place.describe())
            }
            None => format!("Run {named} before {before}."),
        };
        Proposal::new(sentence, timing.gates.iter().map(Gate::trigger), Action::Remind)
            .armed_by(changed.as_ref().map(|place| format!("wrote {}", place.globs())))
            .needing(format!("ran {command}"))
    };
    let bears = match &timing.changed {
        Some(place) if !place.included.is_empty() => Doubt::Subject,
        Some(_) if words!("code changes?").is_match(context.passage) => Doubt::Activity,
        // Under "Database", "after changes" means changes to that.
        Some(_) if !commands.iter().all(|command| is_a_check(command)) => Doubt::None,
        _ => Doubt::Activity,
    };
    Found::new(commands.iter().map(proposal).collect(), bears)
}

/// Not a command that only looks or moves about, or that never ends.
fn is_a_step(command: &str) -> bool {
    let is_no_step = |program| listed("cd ls cat echo export source git gh curl wget", program);
    let never_ends =
        command.split(' ').any(|word| word.ends_with("watch") || listed("dev serve start", word));
    terms::is_whole_command(command)
        && !terms::program(command).is_some_and(is_no_step)
        && !never_ends
}

fn is_a_check(command: &str) -> bool {
    let signs = ["test", "lint", "check", "fmt", "format", "clippy", "tsc", "ruff", "mypy", "vet"];
    signs.iter().any(|sign| command.contains(sign))
}

/// "Read `docs/api.md` before changing `api/`."
pub(super) fn read_reading(text: &str, context: &Context) -> Option<Found> {
    let forms = phrase!(
        "{must}read (?<guide>{term}) before (write|make|work (on|in)|{change})( or {word})? \
         (?<files>.+)",
        "before (write|make|work (on|in)|{change})( or {word})? (?<files>.+?) (, )?{must}read \
         (?<guide>{term})( first)?",
    );
    let parts = forms.parse(text)?;
    let is_a_file = |guide: &&str| terms::extension(guide).is_some() && terms::is_path(guide);
    let guide = context.terms.get(&parts["guide"]).filter(is_a_file)?;
    let guide = Place::of(vec![guide.trim_start_matches("./").to_owned()]).rooted(context.reach);
    let (files, bears) = match &parts["files"] {
        "code" | "changes" | "code changes" => (context.setting.place.clone(), Doubt::Prose),
        named => (files::parse(named, context.terms)?, Doubt::Subject),
    };
    let files = files.code_only().rooted(context.reach);
    let sentence = format!("Read {} before changing {}.", guide.describe(), files.describe());
    let proposal = Proposal::new(sentence, [format!("write {}", files.globs())], Action::Remind);
    Found::new(vec![proposal.needing(format!("read {}", guide.globs()))], bears)
}

/// "If you edit `a`, edit `b` too."
pub(super) fn read_companions(text: &str, context: &Context) -> Option<Found> {
    let form = phrase!("{must}{change} (?<files>{all terms})( (too|as well|to match))?");
    let (changed, companions) =
        Timing::split(text, context.terms).into_iter().find_map(|(timing, order)| {
            let changed = timing.changed.filter(|place| !place.included.is_empty())?;
            Some((changed, files::parse(&form.parse(order)?["files"], context.terms)?))
        })?;
    let changed = changed.rooted(context.reach);
    let proposal = |companion: String| {
        let companion = Place::of(vec![companion]).rooted(context.reach);
        let sentence =
            format!("When you change {}, change {} too.", changed.describe(), companion.describe());
        Proposal::new(sentence, [Gate::Finish.trigger()], Action::Remind)
            .armed_by(format!("wrote {}", changed.globs()))
            .needing(format!("wrote {}", companion.globs()))
    };
    Found::new(companions.included.into_iter().map(proposal).collect(), Doubt::Subject)
}
