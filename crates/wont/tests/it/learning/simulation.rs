//! Six months of sessions through the real binary, with three true habits among the noise.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::json;

use super::NO_PYTHON;
use crate::sandbox::Sandbox;

/// The mistake, its error, and the form that works.
const HABITS: [(&str, &str, &str); 3] = [
    ("python tool.py", NO_PYTHON, "python3 tool.py"),
    ("gh run list --json result", "Unknown JSON field: \"result\"", "gh run list --json status"),
    ("npm run lint", "npm error Missing script: \"lint\"", "npm run lint:js"),
];
const DRAFT_PLACES: usize = 5;

#[test]
fn six_months_promote_the_true_lessons_and_never_tell_the_noise() {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
    let mut one_in = |chances: u32| random.next_u32().is_multiple_of(chances);
    let mut sandbox = Sandbox::new();
    sandbox
        .put("../.config/wont/config.toml", format!("[learning]\ndraft_places = {DRAFT_PLACES}"));
    let (mut mistakes, mut been_law) = ([0; 2], [false; 3]);
    for day in (0..182).step_by(4) {
        let briefing = sandbox.start_day(day).text;
        let mut told = briefing.clone();
        for ((mistake, error, fix), been_law) in HABITS.iter().zip(&mut been_law) {
            // This agent errs in every other session, unless its briefing has the fix.
            let (program, _) = mistake.split_once(' ').unwrap();
            let (_, laws) = briefing.split_once("Key lessons:").unwrap_or_default();
            let is_law = laws
                .lines()
                .skip(1)
                .take_while(|line| line.starts_with('-'))
                .any(|law| law.starts_with(&format!("- `{program}")));
            *been_law |= is_law;
            if one_in(2) && !is_law {
                mistakes[usize::from(day > 90)] += 1;
                told += &sandbox.attempt(mistake, Some(error)).text;
                told += &sandbox.attempt(fix, None).text;
            }
        }
        // A slip that looks just like a lesson, and that now and then is made twice.
        let slip = format!("noise --flag{}", if one_in(4) { day - 4 } else { day });
        let error = format!("noise: unknown option {}", &slip["noise ".len()..]);
        told += &sandbox.attempt(&slip, Some(&error)).text;
        told += &sandbox.attempt("noise", one_in(5).then_some("noise: connection reset")).text;
        if day % 40 == 0 {
            sandbox.agent_remembers(json!({ "kind": "diary", "text": format!("Some noise on day {day}."), "tags": format!("t{day}") }));
        }
        assert!(!told.contains("noise"), "day {day}: {told}");
        assert!(briefing.len() <= 680 * 4 && told.len() <= 1750 * 4);
        if day % 8 == 4 {
            sandbox.wont(&["maintain"]);
        }
    }
    let notes = sandbox.json(&["list", "--kind", "lesson"]);
    let with = |status: &str| {
        notes.as_array().unwrap().iter().filter(|note| note["status"] == status).count()
    };
    assert_eq!((been_law, with("active")), ([true; 3], 3), "{notes:#}");
    assert!(
        with("draft") <= DRAFT_PLACES && (1..=3 * DRAFT_PLACES).contains(&with("archived")),
        "{notes:#}"
    );
    assert!(mistakes[1] * 3 < mistakes[0], "{mistakes:?}");
}
