//! "Read `docs/api.md` before changing `src/api/`."

use wont_core::spec::Action;

use crate::directives::clause::{Clause, Surroundings};
use crate::directives::grammar::phrase;
use crate::directives::place::{Fit, Place};
use crate::directives::{Proposal, terms};

pub(super) fn read(clause: &Clause, around: &Surroundings) -> Option<Vec<Proposal>> {
    let forms = phrase!(
        "{must}read (?<guide>{term}) before ((write|work (on|in)|{change})( or)? )+(?<files>.+)",
        "before ((write|work (on|in)|{change})( or)? )+(?<files>.+?) (, )?{must}read \
         (?<guide>{term})( first)?",
    );
    let parts = forms.parse(&clause.text)?;
    let guide = around
        .terms
        .get(&parts["guide"])
        .filter(|guide| terms::extension(guide).is_some() && terms::is_path(guide))?;
    let guide = Place::of(vec![guide.to_owned()]).rooted(around.reach);
    let files =
        Place::parse(&parts["files"], around.terms, Fit::Loose)?.code_only().rooted(around.reach);
    let sentence = format!("Read {} before changing {}.", guide.describe(), files.describe());
    let proposal = Proposal::new(sentence, [format!("write {}", files.globs())], Action::Remind);
    Some(vec![proposal.needing(format!("read {}", guide.globs()))])
}
