//! Keeps credentials out of what the model reads of a call.

use serde_json::Value;
use wont_core::advice::{Advice, Once, Priority};
use wont_core::rule::Check;
use wont_core::session::Fact;
use wont_core::spec::Action;
use wont_guards::{MASKED_ONCE, mask_output};

use crate::hook::Hook;

const HOW: &str = "Wont has masked credentials in that output; the files hold the real values. To use one without seeing it, load it \
    in the same command, as in `set -a; . ./.env; set +a`, and write `$NAME`. To change such a file, append with `>>`, \
    use `sed -i` on the name, or edit lines that have no marker. Never write a marker anywhere.";

/// The response with its credentials masked, and what is said and recorded of that. `None` where it stays as it is.
pub(super) fn mask(hook: &Hook<'_>, mut output: Value) -> Option<(Value, [Advice; 2])> {
    if !mask_output(&mut output, hook.analysis) {
        return None;
    }
    let notes = hook.world.heeded(hook.mutes);
    let note = notes.into_iter().find(|note| note.has_check(Check::SecretShown))?;
    if let [file] = hook.analysis.reads()
        && hook.mutes.silence(&note.id, Some(&file.name()))
    {
        return None;
    }
    let how = Advice::to_agent(Priority::Required, HOW)
        .once(Once::Context(MASKED_ONCE.to_owned()))
        .covering([Once::Session(MASKED_ONCE.to_owned())]);
    let fired = Fact::Fired { note: note.id.clone(), action: Action::Tell };
    Some((output, [how, Advice::silent().recording([fired])]))
}
