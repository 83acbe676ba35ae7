//! What a prompt's words show: its subject, and whether it only goes on with what is under way.

use std::collections::BTreeSet;

use wont_shell::listed;

use crate::text::{excerpt, stem};

/// Words that steer or could stand in any task, and so tie a prompt to no subject.
pub const STEERING: &str = "\
    yes yeah yep yup no nope nah ok okay sure fine good great nice perfect cool right wrong \
    thanks thank thx sorry hi hello hey hmm oh wait stop go going ahead proceed continue carry \
    keep resume retry try undo revert redo back done finish finished next first second third last \
    other another one two three option options both more less now still yet already not never \
    nothing anything something everything thing things way time look looks like sounds seems \
    works working worked meant mean think know want need let lets see tell say said explain \
    simply simpler better best instead actually really maybe agree recommendation recommendations \
    suggestion suggestions approve approved lgtm put get got make use using add fix fixed change \
    changes changed update run commit push merged tests test until up out off over only each \
    every help take give rest same check double apply suggested fixes answer question previous \
    skip leave ignore show summarize";
/// Words that say nothing of a subject.
pub const STOP_WORDS: &str = "\
    a about after again all also am an and any are as at be because been before being both but by \
    can could d did didn do does doesn doing don for from had has have having he her here him his \
    how i if in into is isn it its itself just ll m me my of on once or our ours please re s she \
    should so some such t than that the their them then there these they this those to too us ve \
    very was wasn we were what when where whether which while who whom whose why will with would \
    you your";
/// The words of the chores that end any piece of work.
const CHORES: &str = "git commits committed committing amend stage staged pushed pull pr prs request open create merge rebase squash \
    branch branches main master origin remote local delete sync switch checkout tag message changelog md lint format build \
    ci files file code review everything new";
/// A prompt that opens with one of these speaks of what came just before.
const FOLLOWING_ON: &str = "yes yeah yep no nope also and but however or so still again it its that this these those they them \
    why wait actually instead same then except";
/// A prompt that opens with one of these turns down what came just before.
const REFUSING: &str = "no nope nah";
const UNDOING: &str = "undo revert rollback";
const REQUESTING: &str = "fix add update change make";
const LONGEST_READ: usize = 2000;
const ASKED_BYTES: usize = 200;

/// The stems of the words that say what a text is about.
pub fn subject_of(text: &str) -> BTreeSet<String> {
    let text = text[..text.floor_char_boundary(LONGEST_READ)].to_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric());
    let telling =
        words.filter(|word| word.len() > 2 && !listed(STOP_WORDS, word) && !listed(STEERING, word));
    telling.map(|word| stem(word).to_owned()).collect()
}

/// Whether a prompt only steers, or asks for a chore such as a commit.
pub fn is_routine(prompt: &str) -> bool {
    // Chinese and Japanese set no word apart.
    subject_of(prompt)
        .iter()
        .filter(|word| !is_chore(word))
        .map(|word| if word.is_ascii() { 1 } else { word.len() / 6 })
        .sum::<usize>()
        < 2
}

fn is_chore(word: &str) -> bool {
    CHORES.split_whitespace().any(|chore| stem(chore) == word)
}

/// Whether a prompt asks only for a chore, as opposed to a yes that sets the real work going.
pub(super) fn asks_for_chore(prompt: &str) -> bool {
    let mut words = prompt.split(|c: char| !c.is_alphanumeric());
    let names_one = |word: &str| listed("commit push changelog pr merge", &word.to_lowercase());
    is_routine(prompt) && words.any(names_one)
}

/// The one word of a request as short as "Fix the login".
pub(super) fn lone_subject(prompt: &str) -> Option<String> {
    let mut subject = subject_of(prompt);
    let word = subject.pop_first().filter(|word| subject.is_empty() && !is_chore(word));
    word.filter(|_| opens_with(prompt, REQUESTING))
}

pub fn follows_on(prompt: &str) -> bool {
    opens_with(prompt, FOLLOWING_ON)
}

pub(super) fn refuses(prompt: &str) -> bool {
    opens_with(prompt, REFUSING)
}

pub(super) fn undoes(prompt: &str) -> bool {
    opens_with(prompt, UNDOING)
}

fn opens_with(prompt: &str, words: &str) -> bool {
    let first = prompt.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty());
    first.is_some_and(|word| listed(words, &word.to_lowercase()))
}

/// The name of the skill or command that a prompt begins with, and the rest of it.
pub fn split_command(prompt: &str) -> (&str, &str) {
    let prompt = prompt.trim();
    let (first, rest) = prompt.split_once(char::is_whitespace).unwrap_or((prompt, ""));
    if first.rfind('/') == Some(0) { (first, rest) } else { ("", prompt) }
}

/// A pasted plan or report goes by its title.
pub fn title_of(prompt: &str) -> Option<&str> {
    let mut opening = prompt.lines().filter(|line| !line.trim().is_empty()).take(2);
    opening.find_map(|line| line.strip_prefix("# "))
}

pub(super) fn in_short(prompt: &str) -> String {
    let (command, rest) = split_command(prompt);
    excerpt(
        title_of(prompt).unwrap_or(if is_routine(rest) && !command.is_empty() {
            prompt
        } else {
            rest
        }),
        ASKED_BYTES,
    )
}
