//! Gives the agent back, after a compaction, what the user has ruled out in this session. A summary drops that first.

use std::collections::BTreeSet;

use wont_core::advice::{Advice, Priority};
use wont_core::event::{EventKind, StartSource};
use wont_core::note::similar::Gist;
use wont_core::restrictions::{allows_any, is_restriction, sentences};
use wont_core::text::{count, excerpt};
use wont_core::world::World;

use crate::hook::Hook;
use crate::route::is_machine_made;

const HEADING: &str = "Wont: the user said this earlier in the session (oldest first). It still applies unless they took it back:";
const BYTES: usize = 1600;
const LONGEST_QUOTATION: usize = 240;
/// One long brief must not crowd out all else.
const MOST_A_PROMPT: usize = 6;

pub fn quote_after_compaction(hook: &Hook<'_>) -> Vec<Advice> {
    let is_due = hook.event.kind == EventKind::Start { source: StartSource::Compact }
        && hook.event.subagent.is_none();
    if !is_due || !hook.may_volunteer() {
        return Vec::new();
    }
    let events = hook.app.ledger(&hook.event.session).entries().filter_map(|entry| entry.event);
    let said = events.flat_map(|event| match event.kind {
        EventKind::Prompt { text } if !is_machine_made(&text) => vec![text],
        EventKind::BatchEnd { rejected } => {
            rejected.into_iter().map(|(_, result)| result.output).collect()
        }
        _ => Vec::new(),
    });
    let (mut quotations, mut subjects) = (Vec::new(), BTreeSet::<String>::new());
    for mut text in said {
        hook.world.session().secrets.hide(&mut text);
        let text = own_words(&text);
        let mut bears = |sentence: &&str| {
            let gist = Gist::of(sentence);
            let telling = gist.words().iter().filter(|word| word.len() > 3).cloned();
            if is_restriction(sentence) {
                subjects.extend(telling);
                return true;
            }
            allows_any(sentence, &|word| subjects.contains(word))
        };
        for sentence in sentences(&text).filter(&mut bears).take(MOST_A_PROMPT) {
            let line = format!(
                "- \"{}\"",
                excerpt(sentence.trim_start_matches(['-', '*', ' ']), LONGEST_QUOTATION)
            );
            quotations.retain(|earlier| *earlier != line);
            quotations.push(line);
        }
    }
    let mut room = BYTES;
    let fitting = quotations
        .iter()
        .rev()
        .take_while(|line| room.checked_sub(line.len()).map(|rest| room = rest).is_some());
    let left_out = quotations.len() - fitting.count();
    let mut lines = vec![HEADING.to_owned()];
    lines.extend(
        (left_out > 0).then(|| {
            format!("({} left out; `recall` finds them.)", count(left_out, "earlier one"))
        }),
    );
    lines.extend(quotations.drain(left_out..));
    Vec::from_iter(
        (lines.len() > 1).then(|| Advice::to_agent(Priority::Required, lines.join("\n"))),
    )
}

/// Without the code and the quotations that they pasted, and with a list on the line that announces it.
fn own_words(prompt: &str) -> String {
    let prose = prompt.split("```").step_by(2).flat_map(str::lines);
    let (mut text, mut is_in_list) = (String::new(), false);
    for line in prose.filter(|line| !line.starts_with(['>', '\t']) && !line.starts_with("    ")) {
        match line.trim_start().strip_prefix(['-', '*']).filter(|_| is_in_list) {
            Some(item) => {
                text += &format!(
                    "{}{}",
                    if text.ends_with(':') { "" } else { "," },
                    item.trim_end().trim_end_matches('.')
                )
            }
            None => {
                is_in_list = line.trim_end().ends_with(':') && is_restriction(line);
                text += &format!("\n{}", line.trim_end());
            }
        }
    }
    text
}
