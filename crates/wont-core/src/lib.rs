//! Events, notes and the evaluator that judges one against the other.
//!
//! Nothing here does I/O. What depends on time, files or git is asked of a `World`.

pub mod advice;
pub mod briefing;
pub mod claims;
pub mod code;
pub mod config;
pub mod event;
pub mod gitignore;
pub mod health;
pub mod judge;
pub mod knowledge;
pub mod layout;
pub mod learning;
pub mod machine;
pub mod mutes;
pub mod note;
pub mod observe;
pub mod outcome;
pub mod past_tasks;
pub mod place;
pub mod redacted;
pub mod replay;
pub mod reply;
pub mod resources;
pub mod respond;
pub mod restrictions;
pub mod rhythm;
pub mod rule;
pub mod secrets;
pub mod session;
pub mod spec;
pub mod standing;
pub mod tasks;
pub mod text;
pub mod wishes;
pub mod world;

/// Reads one of a fixed set of words, in any letter case. The error lists the words.
pub fn keyword<T: std::str::FromStr + strum::VariantNames>(
    key: &str,
    word: &str,
) -> Result<T, String> {
    word.trim()
        .parse()
        .map_err(|_| format!("`{key}` cannot be `{word}`; use one of {}", T::VARIANTS.join(", ")))
}

#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
