//! Finds credentials in text.
//!
//! One scan serves two callers with opposite costs of error. [`redact`] hides whatever may be a
//! secret, since a miss is stored for good. [`find`] reports only what surely is one, since a false
//! alarm stops the agent. All tables are built at compile time, and every look around a keyword is
//! bounded, so there is no set-up and time is linear.

mod assignments;
mod bare;
mod columns;
mod commands;
mod context;
mod cues;
mod files;
mod hashes;
mod keywords;
mod languages;
mod learn;
mod mask;
mod names;
mod positions;
mod private_keys;
mod providers;
mod public;
mod reveals;
mod tables;
mod takes;
#[cfg(test)]
mod tests;
mod text;
mod values;
mod web;

use std::borrow::Cow;
use std::ops::Range;

use wont_shell::listed;

pub use self::bare::{BareSecret, Certainty};
pub use self::files::{holds_settings, is_credential_file, may_hold_credentials};
pub use self::hashes::{SHORTEST_VALUE, SecretHashes};
pub use self::mask::{Credentials, Label, MASK};
pub use self::names::is_secret as is_secret_name;
pub use self::reveals::{line_prints_secret, prints_secret};

/// Raise it whenever redaction hides more, and stored history is redacted again.
pub const RULES_VERSION: i64 = 3;

/// What stands in place of a secret.
pub const MARKER: &str = "[redacted]";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    /// What it is, in words: "GitHub token".
    pub kind: &'static str,
    pub range: Range<usize>,
    /// Whether only its name and its randomness speak for it, and no issuer's form.
    pub is_guess: bool,
}

impl Secret {
    /// The kinds that no issuer's form speaks for.
    const GUESSES: [&str; 3] = ["password", "secret key", "authorization token"];
}

/// Replaces everything that may be a secret by [`MARKER`]. Redacting again changes nothing.
pub fn redact(text: &str) -> Cow<'_, str> {
    // Colour can stand between a name and its value. It is dropped only where there is a secret.
    let mut text = match without_colour(text) {
        Cow::Owned(plain) if !scan(&plain).is_empty() || !scan(text).is_empty() => {
            Cow::Owned(plain)
        }
        _ => Cow::Borrowed(text),
    };
    // A marker can uncover a neighbour, as when two tokens stood with nothing between them.
    for _ in 0..4 {
        let secrets = merged(scan(&text));
        if secrets.is_empty() {
            break;
        }
        let mut redacted = String::with_capacity(text.len());
        let mut copied = 0;
        for Secret { range, .. } in secrets {
            redacted.push_str(&text[copied..range.start]);
            redacted.push_str(MARKER);
            copied = range.end;
        }
        redacted.push_str(&text[copied..]);
        text = Cow::Owned(redacted);
    }
    text
}

/// The secrets of several texts that belong together. A key that a command sets by name may stand
/// bare in its output, where nothing else would give it away.
#[derive(Default)]
pub struct Found {
    /// Whether [`redact`] would change any of the texts.
    pub has_any: bool,
    /// Those that are too unusual to turn up as ordinary words, even later in the session.
    pub unusual: Vec<String>,
    /// Those that are looked for only in these texts.
    pub ordinary: Vec<String>,
    /// What the session knows from its earlier events.
    pub seen: SecretHashes,
}

/// Passwords of local services, which are also words that a session needs.
const STOCK_WORDS: &str = "postgres postgresql password changeme localhost development production minioadmin \
    rabbitmq keycloak undefined disabled";

impl Found {
    pub fn in_text(&mut self, text: &str) {
        let text = without_colour(text);
        for Secret { range, .. } in merged(scan(&text)) {
            let value = &text[range];
            self.has_any = true;
            if is_unusual(value) {
                // A phrase is more often a message that stands where a value might.
                let list = if value.contains(' ') { &mut self.ordinary } else { &mut self.unusual };
                list.push(value.to_owned());
            }
        }
    }

    /// For a value whose place leaves no doubt, so that a plain word counts too.
    fn add_certain(&mut self, value: &str) {
        if values::is_reference(value) || values::is_keyword(value) || listed(STOCK_WORDS, value) {
            return;
        }
        let is_short_enough = value.len() <= LONGEST_VALUE;
        let list = if value.len() >= 8 || is_unusual(value) {
            &mut self.unusual
        } else {
            &mut self.ordinary
        };
        if is_short_enough {
            list.push(value.to_owned());
        }
    }
}

/// A longer secret is a private key, which is known by its form.
const LONGEST_VALUE: usize = 2048;

fn is_unusual(value: &str) -> bool {
    let is_mixed =
        values::is_mixed(value) && (value.len() >= 8 || value.contains(char::is_alphabetic));
    (6..=LONGEST_VALUE).contains(&value.len()) && (value.len() >= 16 || is_mixed)
}

/// The text without the escape codes that colour it, be they raw or spelt as JSON spells them.
pub fn without_colour(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for escape in ["\x1b[", "\\u001b["] {
        if !text.contains(escape) {
            continue;
        }
        let mut pieces = text.split(escape);
        let mut plain = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let rest = piece.trim_start_matches(|it: char| it.is_ascii_digit() || it == ';');
            plain.push_str(rest.strip_prefix(['m', 'K']).unwrap_or(rest));
        }
        text = Cow::Owned(plain);
    }
    text
}

/// The real credentials in a text, in order. Placeholders, examples and test dummies are left out.
pub fn find(text: &str) -> Vec<Secret> {
    let mut candidates = scan(text);
    candidates.retain(|candidate| candidate.sure);
    merged(candidates)
}

/// The same for a file's text, without what is public by design. In a file that exists to hold
/// credentials a weak password is real too, and none is a guess.
pub fn find_in_file(path: &str, text: &str) -> Vec<Secret> {
    let holds_credentials = is_credential_file(path);
    let mut candidates = scan(text);
    candidates.retain(|it| {
        it.sure || (holds_credentials && values::is_plausible(&text[it.range.clone()]))
    });
    let mut secrets = merged(candidates);
    for secret in secrets.iter_mut().filter(|secret| secret.kind == web::URL_PASSWORD) {
        secret.is_guess =
            web::is_local(text::window(text, secret.range.end + "@".len(), text::REACH));
    }
    secrets.retain(|secret| !public::is_public(path, text, secret));
    // Frameworks have `.env.development` committed.
    if holds_credentials && !path.ends_with(".development") {
        secrets.iter_mut().for_each(|secret| secret.is_guess = false);
    }
    secrets
}

/// Whether a value stands in a file as the password of a service that the file starts for itself.
pub fn is_local_password_in(path: &str, text: &str, value: &str) -> bool {
    let is_it = |secret: &Secret| text[secret.range.clone()] == *value;
    merged(scan(text))
        .iter()
        .filter(|it| is_it(it))
        .any(|it| public::is_local_password_at(path, text, it))
}

/// Text that may be a secret.
struct Candidate {
    kind: &'static str,
    range: Range<usize>,
    /// Whether it is certain enough to stop the agent for.
    sure: bool,
}

fn scan(text: &str) -> Vec<Candidate> {
    let mut candidates = providers::scan(text);
    keywords::scan(text, &mut candidates);
    candidates
}

/// Joins overlapping candidates. Of two that start together, the one found first gives the name.
fn merged(mut candidates: Vec<Candidate>) -> Vec<Secret> {
    candidates.sort_by_key(|candidate| candidate.range.start);
    let mut secrets: Vec<Secret> = Vec::new();
    for Candidate { kind, range, .. } in candidates {
        match secrets.last_mut() {
            Some(last) if range.start <= last.range.end => {
                last.range.end = last.range.end.max(range.end)
            }
            _ => {
                let is_guess = Secret::GUESSES.contains(&kind);
                secrets.push(Secret { kind, range, is_guess });
            }
        }
    }
    secrets
}
