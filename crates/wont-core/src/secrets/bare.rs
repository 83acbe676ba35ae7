//! Which values of a project's settings are secrets even where they stand bare, with no name beside them.
//!
//! A value that is taken for one vanishes from history and cannot be named in a rule, so paths and names are left out.

use std::collections::HashSet;

use super::learn::{assignment, is_joined_words};
use super::names::{self, Promise};
use super::{public, values};

const SHORTEST: usize = 8;
const SHORTEST_OF_LETTERS: usize = 12;
const UNSPEAKABLE_CONSONANTS: usize = 4;
const FEWEST_WORDS_OF_A_PASSPHRASE: usize = 4;

pub struct BareSecret {
    /// Of its variable, or empty.
    pub name: String,
    pub value: String,
    pub certainty: Certainty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// It is not stored. A project may well commit it, as it does a local service's password or a random id.
    Possible,
    /// It is random, under a name such as `APP_KEY` or `MAPS_TOKEN`, which public keys have too.
    Likely,
    Sure,
}

impl BareSecret {
    /// `is_password` tells that the value is the password of an address.
    pub(super) fn of(name: &str, value: &str, is_password: bool) -> Option<Self> {
        // Laravel puts this before its key, which people quote without it.
        let value = value.strip_prefix("base64:").unwrap_or(value);
        let certainty = certainty(name, value, is_password)?;
        Some(Self { name: name.to_owned(), value: value.to_owned(), certainty })
    }
}

/// Drops those that their own file sends to browsers, or has as an ordinary setting such as the database's name.
pub(super) fn drop_open_ones(secrets: &mut Vec<BareSecret>, file: &str) {
    let (mut for_browsers, mut ordinary) = (HashSet::new(), HashSet::new());
    for (name, value) in file.lines().filter_map(assignment) {
        if public::is_for_browsers(name) {
            for_browsers.extend([value, value.trim_matches(['$', '{', '}'])]);
        } else if !values::looks_random(value) && names::promise(name).is_none() {
            ordinary.insert(value);
        }
    }
    secrets.retain(|BareSecret { name, value, .. }| {
        let is_sent = for_browsers.contains(&**name) || for_browsers.contains(&**value);
        let is_open = ordinary.contains(&**value) || (is_sent && !names::is_privileged(name));
        !is_open
    });
}

fn certainty(name: &str, value: &str, is_password: bool) -> Option<Certainty> {
    if value.len() < SHORTEST
        || values::is_harmless(value)
        || names::disclaims(name)
        || is_file_name(value)
    {
        return None;
    }
    let promise = if is_password { Some(Promise::Password) } else { names::promise(name) };
    let is_private = promise == Some(Promise::Password)
        || (promise == Some(Promise::Credential) && names::has_word(name, "secret private"));
    let is_made_up = values::is_reference(value) || values::is_dummy(value);
    if is_noise(value) || (values::looks_random(value) && !is_joined_words(value) && !is_made_up) {
        return Some(match promise {
            _ if is_private => Certainty::Sure,
            Some(_) => Certainty::Likely,
            None => Certainty::Possible,
        });
    }
    let is_varied = values::is_real_password(value) && (is_private || !is_joined_words(value));
    let is_chosen = is_varied || (is_private && !is_made_up && is_no_ordinary_word(value));
    (is_chosen && !values::is_path(value)).then_some(Certainty::Possible)
}

/// A local service's password is often a word that the project uses for much else: `elasticsearch`, `postgres16`.
fn is_no_ordinary_word(value: &str) -> bool {
    let words = value.split([' ', '-', '_']).count();
    let letters = value.trim_end_matches(|it: char| it.is_ascii_digit());
    if words > 1 {
        words >= FEWEST_WORDS_OF_A_PASSPHRASE
    } else if letters.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        let mut consonants = letters.split(|it: char| "aeiouy".contains(it.to_ascii_lowercase()));
        letters.len() >= SHORTEST_OF_LETTERS
            && consonants.any(|run| run.len() >= UNSPEAKABLE_CONSONANTS)
    } else {
        values::is_mixed(value)
    }
}

/// Whether it was drawn from an alphabet with many symbols, as Django's keys are.
pub(super) fn is_noise(value: &str) -> bool {
    let symbols = value.bytes().filter(|byte| b"!@#$%^&*()+=".contains(byte)).count();
    value.len() >= 32 && symbols >= 4 && !value.contains([' ', '{', '/'])
}

/// `keys/jwt_rs256.pem` or `uploads/2024/images`, but no base64 with a slash in it.
fn is_file_name(value: &str) -> bool {
    let is_word = |part: &str| !part.contains(char::is_uppercase) && !values::looks_random(part);
    let has_extension = value.rsplit_once('.').is_some_and(|(_, ending)| {
        (2..=4).contains(&ending.len()) && ending.bytes().all(|byte| byte.is_ascii_lowercase())
    });
    let is_path = value.contains('/');
    (has_extension && (is_path || value.split(['.', '-', '_']).all(is_word)))
        || (is_path && value.split('/').all(is_word))
}

#[cfg(test)]
mod tests {
    use super::super::Credentials;
    use super::Certainty::{self, *};

    const DRAWN: &str = "Qm7xK2pLw9Zr4Tn8Vb3c";

    fn certainty(file: &str, value: &str) -> Option<Certainty> {
        let mut credentials = Credentials::default();
        credentials.add_file(".env", &file.replace('§', value));
        credentials.bare_ones_in(&format!("try {value} now")).map(|it| it.certainty).max()
    }

    #[test]
    fn secrets_are_known_by_their_name_and_their_form() {
        for (file, value, expected) in [
            ("DB_PASSWORD=§", DRAWN, Sure),
            ("OPENAI_API_KEY=§ # mine", DRAWN, Likely),
            ("MONGODB_URI=mongodb+srv://app:§@c0.ab.mongodb.net/shop", DRAWN, Sure),
            (
                "SECRET_KEY='§'",
                "django-insecure-)9as^+i!b2j(^b_d(1rgy9iuetkiq5*usce8+=9bbhdiw1q$bo",
                Sure,
            ),
            ("SECRET_KEY='§'", "k%(s^+i!b2j$(b_d(1rgy9iuetkiq5*usce8+=9bbhdiw1q$bo", Sure),
            ("APP_KEY=base64:§", "Zx81Kq7Lm3/p9Rt5Vw2YQa81Kq7Lm3Np9Rt5Vw2Yk4E=", Likely),
            (
                "SENTRY_DSN=https://§@o1234.ingest.sentry.io/55",
                "9f3c1b7e5a2d48c6b0e1f7a39d5c2b84",
                Possible,
            ),
            ("AUTH_SALT=§", DRAWN, Likely),
            ("KMS_KEY=§", "3f2b8c1e-7a4d-4e9b-b6c2-91d5e0a7f3c8", Likely),
            ("MAIL_PASSWORD=§", "qhzvkrmwpbxjtdfn", Possible),
            ("DB_PASSWORD=§", "b694opgyE", Possible),
            ("GPG_PASSPHRASE=\"§\"", "walrus lantern gravel spoon", Possible),
            ("DB_PASSWORD=§", "walrus-lantern-gravel-spoon", Possible),
        ] {
            assert_eq!(certainty(file, value), Some(expected), "{file} {value}");
        }
    }

    #[test]
    fn paths_names_and_public_keys_are_none() {
        for (file, value) in [
            ("PRIVATE_KEY=§", "keys/jwt_rs256.pem"),
            ("GOOGLE_APPLICATION_CREDENTIALS=§", "./keys/shop-4f2a1-9a8b7c6d5e1f.json"),
            ("JWT_SECRET_KEY=§", "%kernel.project_dir%/config/jwt/private.pem"),
            ("S3_KEY=§", "uploads/2024/images"),
            ("AUTH_TOKEN_KEY=§", "auth_token_v2"),
            ("ELASTIC_PASSWORD=§", "elasticsearch"),
            ("DB_PASSWORD=§", "postgres16"),
            ("SSH_KEY=§", "id_ed25519_shop"),
            ("DB_PASSWORD=§", "myapp_development"),
            ("JWT_SECRET=§", "change-me-in-production-2024"),
            ("POSTGRES_USER=§\nPOSTGRES_PASSWORD=§", "shopdb2024"),
            ("POSTGRES_DB=§\nPOSTGRES_PASSWORD=§", "shop_db_2024"),
            ("PUSHER_APP_KEY=§\nVITE_PUSHER_APP_KEY=\"${PUSHER_APP_KEY}\"", "2b81d5679195315e1bd2"),
        ] {
            assert_eq!(certainty(file, value), None, "{file} {value}");
        }
    }
}
