//! The project that is timed.

use anyhow::Result;

use super::Options;
use crate::sandbox::Sandbox;

/// In the briefing.
pub const LAW: &str = "Totals are whole cents.";
/// Found only by a search, for [`QUESTION`].
pub const LESSON: &str = "Zebra label printers drop the rewind command.";
pub const QUESTION: &str = "why do the zebra label printers lose the rewind command?";
/// Why `npm` is refused.
pub const RULE: &str = "Use pnpm here.";

const WORDS: &str = "cart refund invoice ledger tax coupon session token cache queue retry schema \
    index export locale webhook stock shipping payout audit report search upload billing account \
    timeout rounding currency basket";

pub fn fill(sandbox: &Sandbox, options: &Options) -> Result<()> {
    let note = |id: &str, head: &str, text: &str| {
        sandbox.write(format!(".wont/notes/{id}.md"), &format!("---\n{head}\n---\n{text}\n"))
    };
    let words: Vec<&str> = WORDS.split_whitespace().collect();
    let mut seed = 7_u64;
    let mut word = || {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        words[(seed >> 33) as usize % words.len()]
    };
    for number in 0..options.notes {
        let head = match number % 10 {
            0 => format!("when: run tool{number} deploy\naction: deny"),
            1 => format!("when: write src/**/*.ts\nmatch: 'legacy{number}\\w*\\('\naction: deny"),
            _ => "kind: fact".to_owned(),
        };
        let text = std::array::from_fn::<_, 18, _>(|_| word()).join(" ");
        note(&format!("{}/note-{number}", word()), &head, &format!("Note {number}: {text}."))?;
    }
    note("law", "kind: correction\nwhen: start", LAW)?;
    note("zebra", "kind: lesson", LESSON)?;
    note("pnpm", "when: run npm\naction: deny", RULE)?;
    sandbox.write("package.json", r#"{"scripts": {"test": "vitest run"}}"#)?;
    sandbox.commit("Add the notes")?;
    sandbox.write("README.md", "# Shop\n\nAn edit that is not committed.\n")?;

    if let Some(history) = &options.history {
        let history = std::path::absolute(history)?;
        sandbox.wont(&["ingest", &history.to_string_lossy(), "--project", "."])?;
    }
    sandbox.wont(&["recall", "--fast", QUESTION]).map(drop)
}
