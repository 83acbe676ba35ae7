//! Masks credentials in what the model reads.
//!
//! The agent cannot edit a line that it cannot read, so only what is surely a credential is masked: a value that is
//! known from a credential file or a variable, and a token of its issuer's form.

use std::fmt;
use std::ops::Range;

use memchr::memmem;
use wont_shell::listed;

use super::bare::{self, Certainty};
use super::learn::{assignment, is_unmistakable};
use super::text::{byte_at, byte_before, run_end, run_start};
use super::{
    BareSecret, STOCK_WORDS, Secret, find_in_file, is_credential_file, merged, names, providers,
    public, scan, values, web,
};

/// How each marker starts.
pub const MASK: &str = "[masked by Wont:";
const SHORTEST: usize = 8;
/// These show that a value is yet to be filled in, or opens nothing, though it has a digit.
const PLACEHOLDERS: &str =
    "your example placeholder change replace dummy sample fake mock test todo xxx";

/// Values that are known to be secret. They live only as long as the hook.
#[derive(Default)]
pub struct Credentials {
    known: Vec<Known>,
    bare: Vec<BareSecret>,
}

struct Known {
    /// Of its variable, or empty.
    name: String,
    value: String,
    /// A value that could turn up as an ordinary word is masked only after its name.
    is_distinct: bool,
}

/// What a credential is called where its value must not be shown.
pub enum Label {
    Variable(String),
    Kind(&'static str),
}

impl fmt::Display for Label {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(name) => write!(out, "${name}"),
            Self::Kind(kind) => out.write_str(kind),
        }
    }
}

impl Credentials {
    pub fn is_empty(&self) -> bool {
        self.known.is_empty() && self.bare.is_empty()
    }

    pub fn has_any_to_mask(&self) -> bool {
        !self.known.is_empty()
    }

    /// Takes the secrets among the settings of a file that exists to hold some.
    pub fn add_file(&mut self, path: &str, text: &str) {
        let mut secrets = merged(scan(text));
        let (mut start, mut bare_ones) = (0, Vec::new());
        for line in text.split_inclusive('\n') {
            // A file such as `master.key` is one value, and a key may have a name that does not say so.
            let (name, value) = assignment(line).unwrap_or(("", line.trim()));
            let is_key = if value == text.trim() {
                values::is_drawn_token(value)
            } else {
                !name.is_empty() && is_unmistakable(value)
            };
            if is_key
                && !names::is_setting(name)
                && let Some(at) = line.rfind(value)
            {
                let range = start + at..start + at + value.len();
                if secrets
                    .iter()
                    .all(|it| it.range.end <= range.start || range.end <= it.range.start)
                {
                    secrets.push(Secret { kind: "secret key", range, is_guess: true });
                }
            }
            // The scan takes such a key for a template, where its symbols happen to spell one.
            if bare::is_noise(value) && !name.is_empty() && !names::is_setting(name) {
                bare_ones.extend(BareSecret::of(name, value, false));
            }
            start += line.len();
        }
        for secret in secrets.iter().filter(|secret| !public::is_public(path, text, secret)) {
            let name =
                assignment(line_before(text, secret.range.start)).map_or("", |(name, _)| name);
            let value = &text[secret.range.clone()];
            self.add(name, value);
            // An address with a user and no password, such as Sentry's, is given to browsers.
            let is_password =
                secret.kind == web::URL_PASSWORD && byte_before(text, secret.range.start) == b':';
            bare_ones.extend(BareSecret::of(name, value, is_password));
        }
        bare::drop_open_ones(&mut bare_ones, text);
        // Other settings, and `.env.development`, may be meant for git.
        if !is_credential_file(path) || path.ends_with(".development") {
            bare_ones.iter_mut().for_each(|it| it.certainty = Certainty::Possible);
        }
        self.bare.append(&mut bare_ones);
    }

    pub fn add_variable(&mut self, name: &str, value: &str) {
        if value.len() < SHORTEST {
            return;
        }
        if value.contains("://") && value.contains('@') {
            self.add_file(".env", &format!("{name}={value}"));
        } else if names::may_be_secret(name) && names::is_secret(name) && !names::disclaims(name) {
            self.add(name, value);
            self.bare.extend(BareSecret::of(name, value, false));
        }
    }

    fn add(&mut self, name: &str, value: &str) {
        let lowercase = value.to_ascii_lowercase();
        let is_drawn = values::is_real_password(value) || value.len() > 100;
        let is_made_up = PLACEHOLDERS.split(' ').any(|word| lowercase.contains(word))
            || (values::is_dummy(value) && !values::is_mixed(value));
        let is_open = value.len() < SHORTEST
            || values::is_reference(value)
            || values::is_keyword(value)
            || values::is_harmless(value)
            || (values::is_path(value) && !is_drawn)
            || (is_made_up && !is_drawn)
            || listed(STOCK_WORDS, &lowercase)
            || MASK.starts_with(value);
        let is_distinct = is_drawn || (value.len() >= 12 && values::is_plausible(value));
        if !is_open && (is_distinct || names::is_secret(name) || name.ends_with("_URL")) {
            self.known.push(Known { name: name.to_owned(), value: value.to_owned(), is_distinct });
        }
    }

    /// Drops the values that a template such as `.env.example` shows to everyone.
    pub fn forget_those_in(&mut self, template: &str) {
        self.known.retain(|known| !template.contains(&known.value));
        self.bare.retain(|bare| !template.contains(&bare.value));
    }

    /// Whether the text holds one that could not be an ordinary word.
    pub fn are_in(&self, text: &str) -> bool {
        self.known.iter().any(|known| known.is_distinct && text.contains(&known.value))
    }

    pub fn bare_one_named(&self, name: &str) -> Option<&BareSecret> {
        self.bare.iter().find(|it| it.name == name)
    }

    pub fn bare_ones_in<'a>(&'a self, text: &str) -> impl Iterator<Item = &'a BareSecret> {
        self.bare.iter().filter(|it| memmem::find(text.as_bytes(), it.value.as_bytes()).is_some())
    }

    /// Whether a file's text holds a credential that none of the `kept` texts does.
    pub fn drops_one(path: &str, text: &str, kept: &[&str]) -> bool {
        let mut known = Self::default();
        if is_credential_file(path) {
            known.add_file(path, text);
        }
        let mut places = known.find(path, text).into_iter();
        places.any(|(range, _)| !kept.iter().any(|kept| kept.contains(&text[range.clone()])))
    }

    /// Where the credentials are, in order, each with its variable or its kind. `path` is the file that the text is of,
    /// or empty.
    pub fn find(&self, path: &str, text: &str) -> Vec<(Range<usize>, Label)> {
        let mut found = Vec::new();
        for known in &self.known {
            for start in memmem::find_iter(text.as_bytes(), &known.value) {
                let range = start..start + known.value.len();
                let is_in_a_word = byte_before(text, start).is_ascii_alphanumeric()
                    || byte_at(text, range.end).is_ascii_alphanumeric();
                if known.is_distinct
                    || (!is_in_a_word && is_given_to(&known.name, line_before(text, start)))
                {
                    let label = if known.name.is_empty() {
                        Label::Kind("a credential")
                    } else {
                        Label::Variable(known.name.clone())
                    };
                    found.push((range, label));
                }
            }
        }
        if may_hold_a_token(text) {
            for Secret { kind, range, is_guess } in find_in_file(path, text) {
                // A search puts the name of each line's file before it.
                let searched =
                    line_before(text, range.start).split_once(':').map_or("", |(file, _)| file);
                let is_fixture = [path, searched]
                    .iter()
                    .any(|file| public::is_in_a_test(file, text, range.start));
                if !is_guess && !is_fixture && !is_only_a_guess(kind) {
                    found.push((range, Label::Kind(kind)));
                }
            }
        }
        found.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
        found
    }

    /// The text with a marker in the place of each credential, if it has any.
    pub fn mask(&self, path: &str, text: &str) -> Option<String> {
        let found = Some(self.find(path, text)).filter(|found| !found.is_empty())?;
        let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
        for (range, label) in found {
            if range.start >= copied {
                let advice = if matches!(label, Label::Variable(_)) { " use " } else { " " };
                masked.extend([&text[copied..range.start], MASK, advice, &label.to_string(), "]"]);
            }
            copied = copied.max(range.end);
        }
        Some(masked + &text[copied..])
    }
}

/// In a credential file these count as sure, but there they are known by their values.
fn is_only_a_guess(kind: &str) -> bool {
    Secret::GUESSES.contains(&kind)
}

fn line_before(text: &str, at: usize) -> &str {
    &text[text.ceil_char_boundary(run_start(text, at, |byte| byte != b'\n'))..at]
}

/// Whether what follows is the variable's value, or the password in its address.
fn is_given_to(name: &str, before: &str) -> bool {
    before.rsplit_once(name).is_some_and(|(_, between)| {
        let rest = between.trim_start_matches([' ', '=', ':', '"', '\'']);
        rest.is_empty() || (rest.contains("://") && rest.ends_with(':'))
    })
}

/// Rules out most texts in a fraction of the time that the whole search takes.
fn may_hold_a_token(text: &str) -> bool {
    // Each address ends at the next, so that a long run of them is read once.
    let is_suspect = |rest: &str| {
        let address = &rest.as_bytes()[..run_end(rest, 0, |byte| byte.is_ascii_graphic())];
        address.contains(&b'@') || memmem::find(address, b"hook").is_some()
    };
    providers::scan(text).iter().any(|candidate| candidate.sure)
        || memmem::find(text.as_bytes(), b"PRIVATE KEY").is_some()
        || (memmem::find(text.as_bytes(), b"://").is_some()
            && text.split("://").skip(1).any(is_suspect))
}
