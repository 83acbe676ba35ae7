//! Asks the person at a terminal for one key, and which rules to adopt.

use std::io::{IsTerminal, stdin, stdout};

use anyhow::Result;
use dialoguer::MultiSelect;
use dialoguer::console::{Key, Term};
use wont_core::text::{count, excerpt};
use wont_lib::audit::Found;

use crate::terminal::say;

pub fn has_a_terminal() -> bool {
    stdin().is_terminal() && stdout().is_terminal()
}

/// No key but `y` is a yes.
pub fn is_yes(question: &str) -> Result<bool> {
    say(question)?;
    Ok(matches!(Term::stdout().read_key()?, Key::Char('y' | 'Y')))
}

/// The places of the chosen rules. No key but `a`, `y` and `p` adopts anything.
pub fn ask(rules: &[Found]) -> Result<Vec<usize>> {
    let open: Vec<usize> = (0..rules.len()).filter(|&place| !rules[place].adopted).collect();
    if open.is_empty() {
        return Ok(open);
    }
    say(format_args!(
        "\nEnforce {} from now on?  [a] all   [p] pick   [n] none",
        count(open.len(), "rule")
    ))?;
    let terminal = Term::stdout();
    match terminal.read_key()? {
        Key::Char('a' | 'A' | 'y' | 'Y') => Ok((0..rules.len()).collect()),
        Key::Char('p' | 'P') => {
            let width = usize::from(terminal.size().1).saturating_sub(8).max(20);
            let items = open.iter().map(|&place| {
                (excerpt(&rules[place].record.text, width), rules[place].record.broken > 0)
            });
            let list = MultiSelect::new()
                .with_prompt("Space selects a rule, Enter confirms, Esc cancels")
                .report(false);
            let picked = list.items_checked(items).interact_on_opt(&terminal)?.unwrap_or_default();
            Ok(picked.into_iter().map(|at| open[at]).collect())
        }
        _ => Ok(Vec::new()),
    }
}
