//! Picks out the values to look for elsewhere, in a text that is known to hold a secret.
//!
//! Such a text is hidden whole. But what is learned from it is hidden in replies and notes too, so
//! the less the text's source says, the more a value must speak for itself.

use super::files::holds_settings;
use super::{Found, names, values};

/// What a text's source says that it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Holds {
    /// One secret, as the output of `echo $DB_PASSWORD` does.
    Secret,
    /// Secrets among ordinary settings, as `.env` does.
    Settings,
    /// The lines of `.pgpass`, each of which ends in a password.
    Logins,
    /// A secret somewhere among the output of other commands.
    Anything,
}

impl Holds {
    pub fn of_file(path: &str) -> Self {
        if path.contains("pgpass") {
            Self::Logins
        } else if holds_settings(path) {
            Self::Settings
        } else {
            Self::Secret
        }
    }
}

impl Found {
    pub(super) fn learn(&mut self, text: &str, holds: Holds) {
        let text = super::without_colour(text);
        self.learn_named_values(&text, holds);
        let is_short = text.trim().lines().nth(2).is_none();
        for line in text.lines().map(unquoted).filter(|line| !line.starts_with(['#', '['])) {
            if holds == Holds::Logins && !line.contains(' ') {
                self.add_certain(line.splitn(5, ':').nth(4).unwrap_or_default());
                continue;
            }
            let (name, value) = assignment(line).unwrap_or(("", line));
            if names::is_setting(name) || value.contains("://") || values::is_path(value) {
                continue;
            }
            if is_short && name.is_empty() && !value.contains(' ') {
                match holds {
                    Holds::Secret => self.add_certain(value),
                    Holds::Settings => self.ordinary.push(value.to_owned()),
                    Holds::Logins | Holds::Anything => {}
                }
            }
            // Other commands print names, hashes and code, so there only a whole value counts.
            if holds == Holds::Anything {
                if is_unmistakable(value) || (!name.is_empty() && values::is_drawn_token(value)) {
                    self.add_certain(value);
                }
                continue;
            }
            for word in value.split([' ', '\t', '"', '\'', '=', ':', ',']) {
                let is_varied = values::is_real_password(word) && !word.contains(['/', '.']);
                if (is_varied || values::is_drawn_token(word)) && !is_joined_words(word) {
                    self.add_certain(word);
                }
            }
        }
    }

    /// The values that a name or their own form marks as secret.
    fn learn_named_values(&mut self, text: &str, holds: Holds) {
        let mut settings = Vec::new();
        for (name, value) in text.lines().filter_map(assignment) {
            if names::is_setting(name) {
                settings.push(value);
            }
        }
        for secret in super::merged(super::scan(text)) {
            let value = &text[secret.range.clone()];
            let is_assigned =
                text[..secret.range.start].trim_end_matches(['"', '\'']).ends_with('=');
            // A local database's password is often its name too.
            let is_open = settings.contains(&value) && !values::looks_random(value);
            if !is_open
                && (holds != Holds::Anything || is_assigned || values::is_real_password(value))
            {
                self.add_certain(value);
            }
        }
    }
}

/// Whether a value is random in a way that no name and no hash is.
pub(super) fn is_unmistakable(value: &str) -> bool {
    values::looks_random(value)
        && value.contains(char::is_uppercase)
        && value.contains(char::is_lowercase)
        && value.contains(|letter: char| letter.is_ascii_digit())
        && !value.trim_end_matches('=').contains(['/', '.', ':', '(', '=', '"'])
        && !is_joined_words(value)
}

/// `gpt-4o-mini`, `Llama-3-70B-Instruct`
pub(super) fn is_joined_words(value: &str) -> bool {
    let is_word = |part: &str| {
        part.bytes().all(|byte| byte.is_ascii_alphanumeric()) && !values::looks_random(part)
    };
    // A UUID is joined too, and is often a key.
    let is_hex = value.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    value.contains(['-', '_']) && !is_hex && value.split(['-', '_']).all(is_word)
}

/// `NAME=value`, `name = value` or `name: value`. The `=` that ends base64 assigns nothing.
pub(super) fn assignment(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.split_once(": ").or_else(|| line.split_once('='))?;
    let name = unquoted(name.trim().trim_start_matches("export "));
    let is_name = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
        && !values::looks_random(name);
    is_name.then(|| (name, unquoted(value.trim_end_matches(','))))
}

fn unquoted(text: &str) -> &str {
    text.trim().trim_matches(['"', '\''])
}
