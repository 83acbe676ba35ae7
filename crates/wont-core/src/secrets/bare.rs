//! Which values of a project's settings are secrets even where they stand bare, with no name beside them.
//!
//! A value that is taken for one vanishes from history and cannot be named in a rule, so paths and names are left out.

use wont_shell::listed;

use super::learn::{assignment, is_joined_words};
use super::names::{self, Promise};
use super::{STOCK_WORDS, public, values};

const SHORTEST: usize = 8;
/// Plain letters are a word until there are so many.
const SHORTEST_WITHOUT_DIGITS: usize = 12;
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
    /// It is random, under a name such as `APP_KEY`, which public keys have too.
    Likely,
    Sure,
}

impl BareSecret {
    /// `is_password` tells that the value is the password of an address.
    pub(super) fn of(name: &str, value: &str, is_password: bool) -> Option<Self> {
        // Laravel puts this before its key, which people quote without it.
        let value = value.strip_prefix("base64:").unwrap_or(value);
        let certainty = certainty(name, value, is_password || says_secret(name))?;
        Some(Self { name: name.to_owned(), value: value.to_owned(), certainty })
    }

    /// Whether the same file sends it to browsers, or has it as an ordinary setting such as the database's name.
    pub(super) fn is_open_in(&self, file: &str) -> bool {
        file.lines().filter_map(assignment).any(|(name, value)| {
            let refers = value.trim_matches(['$', '{', '}']) == self.name;
            if public::is_for_browsers(name) {
                (refers || value == self.value) && !names::is_privileged(&self.name)
            } else {
                value == self.value
                    && names::promise(name).is_none()
                    && !values::looks_random(value)
            }
        })
    }
}

fn certainty(name: &str, value: &str, is_named_secret: bool) -> Option<Certainty> {
    if value.len() < SHORTEST
        || values::is_harmless(value)
        || names::disclaims(name)
        || is_file_name(value)
    {
        return None;
    }
    let is_drawn = values::looks_random(value)
        && !(is_joined_words(value) || values::is_dummy(value) || values::is_reference(value));
    if is_drawn || is_noise(value) {
        return Some(match names::promise(name) {
            _ if is_named_secret => Certainty::Sure,
            Some(_) => Certainty::Likely,
            None => Certainty::Possible,
        });
    }
    if values::is_reference(value)
        || values::is_dummy(value)
        || values::is_path(value)
        || listed(STOCK_WORDS, &value.to_ascii_lowercase())
    {
        return None;
    }
    let is_chosen = if is_joined_words(value) {
        let words = value.split(['-', '_']).count();
        is_named_secret
            && (words >= FEWEST_WORDS_OF_A_PASSPHRASE || values::is_real_password(value))
    } else if is_named_secret {
        values::is_mixed(value) || value.len() >= SHORTEST_WITHOUT_DIGITS
    } else {
        values::is_real_password(value)
    };
    is_chosen.then_some(Certainty::Possible)
}

/// Whether the name leaves no doubt, as `DB_PASSWORD` and `OPENAI_API_KEY` do, and `APP_KEY` does not.
fn says_secret(name: &str) -> bool {
    match names::promise(name) {
        Some(Promise::Password) => true,
        Some(Promise::Credential) => {
            !name.to_ascii_lowercase().ends_with("key")
                || names::has_word(name, "secret api apikey private")
        }
        Some(Promise::Possible) | None => false,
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
            ("OPENAI_API_KEY=§ # mine", DRAWN, Sure),
            ("MONGODB_URI=mongodb+srv://app:§@c0.ab.mongodb.net/shop", DRAWN, Sure),
            (
                "SECRET_KEY='§'",
                "django-insecure-)9as^+i!b2j(^b_d(1rgy9iuetkiq5*usce8+=9bbhdiw1q$bo",
                Sure,
            ),
            ("SECRET_KEY='§'", "k%(s^+i!b2j$(b_d(1rgy9iuetkiq5*usce8+=9bbhdiw1q$bo", Sure),
            ("APP_KEY=base64:§", "Zx81Kq7Lm3/p9Rt5Vw2YQa81Kq7Lm3Np9Rt5Vw2Yk4E=", Likely),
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
