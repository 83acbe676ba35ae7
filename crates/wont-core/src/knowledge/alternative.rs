//! Whether a prompt or a command brings up an alternative that a decision rejected.

use std::collections::HashSet;

use wont_shell::listed;

use crate::text::stem;

/// What stands between an alternative and the reason why it lost.
const BEFORE_REASON: [&str; 12] =
    [": ", " (", " - ", " – ", " — ", "; ", " because ", " since ", ", which ", ". ", "：", "（"];
const FILLER: &str = "a an the our own its all each every just only plain use using used switch switching move \
    moving keep keeping add adding adopt adopting store storing have having do doing via and";
/// After one of these comes what the alternative would have been for.
const PURPOSE: &str = "for in on at as with to of from per over instead";
/// Names that are also everyday words, and so count only as they were written.
const EVERYDAY: &str = "go rest next express react swift spring make less solid lit remix parcel rollup black \
    click requests moment render fly bun yarn chef puppet salt dash expo air echo gin fiber rocket warp tower c r d";

/// The words of a prompt or a command.
pub struct Wording<'a> {
    text: &'a str,
    written: HashSet<&'a str>,
    reduced: HashSet<String>,
    /// How each word begins, which rules out most alternatives at little cost.
    openings: HashSet<[char; 3]>,
}

impl<'a> Wording<'a> {
    pub fn of(text: &'a str) -> Self {
        let written: HashSet<&str> = words(text).collect();
        let reduced = written.iter().map(|word| reduce(word)).collect();
        Self {
            text,
            reduced,
            openings: written.iter().map(|word| opening(word)).collect(),
            written,
        }
    }

    /// `rejected` is an entry of that key, and `chosen` the decision's own text.
    pub fn brings_up(&self, rejected: &str, chosen: &str) -> bool {
        if rejected.is_ascii()
            && !words(rejected).any(|word| self.openings.contains(&opening(word)))
        {
            return false;
        }
        let end = BEFORE_REASON.iter().filter_map(|mark| rejected.find(mark)).min();
        let named = &rejected[..end.unwrap_or(rejected.len())];
        if words(named).next().is_none() {
            return named.contains(is_unspaced) && self.text.contains(named.trim());
        }
        named.split(" or ").flat_map(|some| some.split('/')).any(|one| {
            // After a comma comes another name, or else a remark.
            let mut parts = one.split(", ").enumerate();
            parts.any(|(nth, part)| {
                (nth == 0 || part.starts_with(char::is_uppercase)) && self.names(part, chosen)
            })
        })
    }

    fn names(&self, alternative: &str, chosen: &str) -> bool {
        let all: Vec<&str> = words(alternative).collect();
        let is_among = |list, word: &str| listed(list, &word.to_lowercase());
        let telling = |part: &[&'_ str]| -> Vec<String> {
            let kept = part.iter().filter(|it| !is_among(FILLER, it) && !is_among(PURPOSE, it));
            kept.map(|word| (*word).to_owned()).collect()
        };
        let whole = telling(&all);
        let present = whole.iter().filter(|word| self.has(word)).count();
        if present == 0 {
            return false;
        }
        if present * 4 >= whole.len() * 3 {
            return true;
        }
        // A name is enough, unless the decision itself is built on it.
        let head = telling(all.split(|word| is_among(PURPOSE, word)).next().unwrap_or_default());
        let is_name = |word: &str| {
            let opens = Some(&word) == all.first();
            let stands_alone = head == [word] && !word.ends_with("ing");
            word.chars().skip(usize::from(opens && !stands_alone)).any(char::is_uppercase)
        };
        let mut names = whole.iter().filter(|word| is_name(word) && self.has(word));
        names.any(|name| {
            let is_the_alternative = head.is_empty() || head == [name.as_str()];
            let is_acronym = !name.contains(char::is_lowercase);
            is_the_alternative || (!is_acronym && !Wording::of(chosen).has(name))
        })
    }

    fn has(&self, word: &str) -> bool {
        let is_everyday =
            word.contains(char::is_uppercase) && listed(EVERYDAY, &word.to_lowercase());
        if is_everyday { self.written.contains(word) } else { self.reduced.contains(&reduce(word)) }
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| is_unspaced(c) || !(c.is_alphanumeric() || "+#".contains(c)));
    words.filter(|word| !word.is_empty() && !word.eq_ignore_ascii_case("js"))
}

/// Chinese, Japanese and Korean put no space between their own words and a name.
fn is_unspaced(c: char) -> bool {
    c >= '\u{2e80}'
}

fn opening(word: &str) -> [char; 3] {
    let mut letters = word.chars().flat_map(char::to_lowercase);
    std::array::from_fn(|_| letters.next().unwrap_or_default())
}

/// People say Mongo for MongoDB, and Postgres for PostgreSQL.
fn reduce(word: &str) -> String {
    let word = word.to_lowercase();
    let is_a_name = |rest: &&str| rest.len() >= 3 && !listed(EVERYDAY, rest);
    let short = ["db", "js", "css"].iter().find_map(|end| word.strip_suffix(end)).filter(is_a_name);
    match short.unwrap_or(&word) {
        "postgresql" => stem("postgres"),
        other if other.is_ascii() => stem(other),
        other => other,
    }
    .to_owned()
}
