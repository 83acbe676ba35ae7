//! "Every new `.rs` file must start with a licence line."

use wont_core::spec::Action;

use super::context::{Context, Found};
use super::patterns::with_either_quote;
use crate::directives::doubt::Doubt;
use crate::directives::grammar::phrase;
use crate::directives::proposal::Proposal;
use crate::directives::{files, terms};

pub(super) fn read(text: &str, context: &Context) -> Option<Found> {
    let forms = phrase!(
        "(new )?(?<files>.+? (files?|scripts?)( .+)?) must {must}(start|begin) with \
         (?<line>{term})",
        "{must}(start|begin) (new )?(?<files>.+? (files?|scripts?)( .+)?) with (?<line>{term})",
    );
    let parts = forms.parse(text)?;
    let line = context.terms.get(&parts["line"])?;
    // A single word may be the start of the file's name, and a placeholder is no fixed text.
    let is_fixed = !["<", "{", "…", "...", "YYYY"].iter().any(|gap| line.contains(gap));
    if !is_fixed || !line.contains([' ', '#']) || terms::is_path(line) {
        return None;
    }
    let place = files::parse(&parts["files"], context.terms)?.within_reach(context.reach);
    let place = place.code_only().rooted(context.reach);
    let sentence = format!("Put `{line}` in each new file of {}.", place.describe());
    let proposal = Proposal::new(sentence, [format!("create {}", place.globs())], Action::Deny);
    Found::new(vec![proposal.unless(with_either_quote(line.trim_end_matches(';')))], Doubt::Prose)
}
