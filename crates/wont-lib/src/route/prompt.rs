//! What kind of prompt this is, from its words alone.

use wont_core::past_tasks::wording::{STEERING, split_command};
use wont_search::Query;
use wont_shell::listed;

const SMALL_TALK: &str = "morning afternoon evening day today yesterday claude gm yo hiya howdy ready start begin \
    where left plan agenda status catch pick stand new work shall whats hola buenos dias días guten morgen hallo bonjour";
/// Steering words that are a task when nothing is under way.
const ORDERS: &str = "add fix change update run commit push test check undo revert apply explain";

/// Marks a task that needs no background, if the prompt is short.
const TRIFLES: [&str; 8] =
    ["typo", "spelling", "rename ", "whitespace", "reformat", "bump ", "one-liner", "indentation"];
const LONGEST_TRIFLE: usize = 14;
const FEWEST_DEEP_TERMS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Depth {
    /// Goes on with what is under way: "yes, go on".
    Steering,
    Small,
    Deep,
}

/// Whether a program wrote the prompt: a notice in tags, a continuation, or a command with nothing
/// to add.
pub fn is_machine_made(prompt: &str) -> bool {
    let prompt = prompt.trim();
    let tag = prompt.strip_prefix('<').and_then(|rest| rest.split(['>', ' ']).next());
    tag.is_some_and(|tag| tag.contains(['-', '_']) && prompt.ends_with('>'))
        || ["This session is being continued from", "Stop hook feedback", "[Request interrupted"]
            .iter()
            .any(|it| prompt.starts_with(it))
}

/// Whether the prompt only greets, or asks where things stand.
pub fn names_no_task(prompt: &str) -> bool {
    let is_telling = |word: &str| !listed(STEERING, word) && !wont_shell::listed(SMALL_TALK, word);
    !prompt.trim_start().starts_with(['/', '<'])
        && Query::literal(prompt, is_telling).terms().next().is_none()
        && !prompt
            .split(|c: char| !c.is_alphanumeric())
            .any(|word| wont_shell::listed(ORDERS, &word.to_lowercase()))
}

/// The prompt's depth, and the words that say what it is about.
pub fn read(prompt: &str) -> (Depth, Query) {
    // The name of a skill says how to work, not on what.
    let (_, text) = split_command(prompt);
    let query = Query::literal(text, |word| word.parse::<u8>().is_err() && !listed(STEERING, word));
    let is_trifle = || {
        text.split_whitespace().nth(LONGEST_TRIFLE).is_none()
            && TRIFLES.iter().any(|word| text.to_lowercase().contains(word))
    };
    let depth = match query.terms().count() {
        0 => Depth::Steering,
        terms if terms < FEWEST_DEEP_TERMS || is_trifle() => Depth::Small,
        _ => Depth::Deep,
    };
    (depth, query)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prompts_have_a_depth() {
        for (prompt, depth) in [
            ("yes, go on", Depth::Steering),
            ("OK, go ahead with option 2 and push it", Depth::Steering),
            ("/code-review", Depth::Steering),
            ("fix refunds", Depth::Small),
            ("Fix the typo in the invoice footer text", Depth::Small),
            ("/plan retry failed webhook deliveries with backoff", Depth::Deep),
        ] {
            assert_eq!(read(prompt).0, depth, "{prompt}");
        }
    }

    #[test]
    fn a_greeting_names_no_task() {
        for prompt in [
            "Good morning!",
            "hi Claude, where did we leave off?",
            "What's next?",
            "ok, let's start",
        ] {
            assert!(names_no_task(prompt), "{prompt}");
        }
        for prompt in ["Morning! Fix refunds", "run the tests", "/code-review", "start the server"]
        {
            assert!(!names_no_task(prompt), "{prompt}");
        }
    }

    #[test]
    fn markup_that_a_person_pasted_is_not_machine_made() {
        assert!(is_machine_made("<system-reminder>Check the queue.</system-reminder>"));
        assert!(!is_machine_made("<div> is not centred inside <main>"));
    }
}
