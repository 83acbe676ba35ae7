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
        let head = match number % 50 {
            n if n % 10 == 0 => format!("when: run tool{number} deploy\naction: deny"),
            n if n % 10 == 1 => {
                format!("when: write src/**/*.ts\nmatch: 'legacy{number}\\w*\\('\naction: deny")
            }
            2..=5 => "kind: correction".to_owned(),
            6..=9 | 12..=14 => "kind: lesson".to_owned(),
            15 | 16 => {
                format!("kind: decision\nrejected: 'Vendor{number}: too slow'\ncites: package.json")
            }
            17 => format!("kind: convention\ncites: web/area{number}/"),
            18 => "kind: task".to_owned(),
            19 => "kind: page".to_owned(),
            _ => "kind: fact".to_owned(),
        };
        let text = std::array::from_fn::<_, 18, _>(|_| word()).join(" ");
        note(&format!("{}/note-{number}", word()), &head, &format!("Note {number}: {text}."))?;
    }
    note("law", "kind: correction\nwhen: start", LAW)?;
    note("zebra", "kind: lesson", LESSON)?;
    note("pnpm", "when: run npm\naction: deny", RULE)?;
    sandbox.write("package.json", r#"{"scripts": {"test": "vitest run"}}"#)?;
    for number in 0..options.files {
        let file = format!("packages/part{}/area{}/file{number}.ts", number / 2500, number / 100);
        sandbox.write(file, "export const total = 1;\n")?;
    }
    sandbox.write("CLAUDE.md", "Never use yarn.\n\nRun `pnpm test` before every commit.\n")?;
    sandbox.commit("Add the notes")?;
    sandbox.write("README.md", "# Shop\n\nAn edit that is not committed.\n")?;

    if let Some(history) = &options.history {
        let history = std::path::absolute(history)?;
        sandbox.wont(&["ingest", &history.to_string_lossy(), "--project", "."])?;
    }
    sandbox.wont(&["recall", "--fast", QUESTION]).map(drop)
}
