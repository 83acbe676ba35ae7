//! Recognises that the user is done for now.

use wont_shell::listed;

pub const SKILL: &str = "wont:wrap";

const LONGEST_WORDS: usize = 14;
const FAREWELLS: [&str; 34] = [
    "wrap up",
    "wrap it up",
    "wrap this up",
    "wrap things up",
    "wrapping up",
    "thats a wrap",
    "done for now",
    "done for today",
    "done for the day",
    "done for tonight",
    "done for the night",
    "finished for today",
    "all for now",
    "all for today",
    "all for tonight",
    "it for now",
    "it for today",
    "enough for now",
    "enough for today",
    "stop for today",
    "stop for now",
    "lets stop here",
    "call it a day",
    "call it a night",
    "calling it a day",
    "calling it a night",
    "signing off",
    "logging off",
    "end the session",
    "good night",
    "goodnight",
    "goodbye",
    "bye",
    "see you tomorrow",
];
/// What may stand beside a farewell without making it part of a task.
const COURTESIES: &str = "ok okay alright right great good nice cool perfect thanks thank you thx cheers please lets let us \
    we were are im i am think thats that is it its all now so and then time to can for today tonight the day here me well work job will ill be";

/// Whether the prompt is the wrap skill, or a short one with a clause that is only a farewell.
pub fn is_wrap_up(prompt: &str) -> bool {
    let prompt = prompt.trim();
    if prompt.split_whitespace().next().and_then(|word| word.strip_prefix('/')) == Some(SKILL) {
        return true;
    }
    if prompt.split_whitespace().nth(LONGEST_WORDS).is_some() {
        return false;
    }
    let plain = prompt.to_lowercase().replace(['\'', '’'], "").replace('-', " ");
    plain
        .split_inclusive([',', '.', '!', ';', '?', '—'])
        .filter(|clause| !clause.ends_with('?'))
        .any(is_farewell)
}

fn is_farewell(clause: &str) -> bool {
    let words: Vec<&str> =
        clause.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let are_courtesies = |words: &[&str]| words.iter().all(|word| listed(COURTESIES, word));
    // A farewell can only begin among the opening courtesies, or right after them.
    let opening = words.iter().take_while(|word| listed(COURTESIES, word)).count();
    (0..=opening).any(|start| {
        FAREWELLS.iter().any(|farewell| {
            let mut rest = words[start..].iter();
            farewell.split(' ').all(|word| rest.next() == Some(&word))
                && are_courtesies(rest.as_slice())
        })
    })
}

#[cfg(test)]
mod tests {
    use super::is_wrap_up;

    #[test]
    fn farewells_wrap_up_and_tasks_do_not() {
        for prompt in [
            "/wont:wrap",
            "OK, I'm done for today.",
            "thanks, that's all for now!",
            "Let’s wrap up",
            "commit it, then let's call it a day",
        ] {
            assert!(is_wrap_up(prompt), "{prompt}");
        }
        for prompt in [
            "wrap up the error in a Result",
            "skip it for now",
            "are we done for today?",
            "I'm not done for today",
            "print goodbye",
            "done",
        ] {
            assert!(!is_wrap_up(prompt), "{prompt}");
        }
    }
}
