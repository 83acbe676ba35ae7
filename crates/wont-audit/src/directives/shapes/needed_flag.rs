//! "Always pass `--locked` to `cargo build`", and the same of a variable or a wrapper.

use wont_core::spec::Action;

use super::context::{Context, Found};
use super::patterns::{argument, literal};
use crate::directives::doubt::Doubt;
use crate::directives::grammar::phrase;
use crate::directives::proposal::Proposal;
use crate::directives::terms;

pub(super) fn read(text: &str, context: &Context) -> Option<Found> {
    // Without "always" or "must", it may be a tip.
    let forms = phrase!(
        "(always|must) {must}(pass|use|add|set) (?<needed>{term})( flag)? \
         (to|with|for|when (run|use)) (?<commands>{terms})",
        "(always|must) {must}run (?<commands>{terms}) (with|through|via) (?<needed>{term})( flag)?",
        "(?<commands>{terms}) must {must}be run (with|through|via) (?<needed>{term})( flag)?",
        "never (run|use) (?<commands>{terms}) without (?<needed>{term})( flag)?",
    );
    let parts = forms.parse(text)?;
    let commands = context.terms.within(&parts["commands"]);
    let needed = context.terms.get(&parts["needed"])?;
    if !commands.iter().all(|term| terms::is_command(term) && terms::is_whole_command(term)) {
        return None;
    }
    let first = commands[0];
    let is_plain = needed.chars().all(|c| c.is_ascii_alphanumeric() || "-_=".contains(c));
    let (pattern, kept) = if is_plain && terms::is_flag(needed) {
        (argument(needed), format!("{first} {needed}"))
    } else if is_plain && terms::is_assignment(needed) {
        (argument(needed), format!("{needed} {first}"))
    } else if let [_, "run" | "exec"] = needed.split(' ').collect::<Vec<_>>()[..] {
        (format!(r"\b{}\s", literal(needed)), format!("{needed} {first}"))
    } else {
        return None;
    };
    let sentence = format!("Run {} only with `{needed}`.", terms::listing(&commands));
    let when = commands.iter().map(|command| format!("run {command}"));
    let proposal = Proposal::new(sentence, when, Action::Deny);
    Found::new(vec![proposal.unless(pattern).broken_by([first]).kept_by([kept])], Doubt::Activity)
}
