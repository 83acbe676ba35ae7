//! What the name of a variable, field or option says about its value.

use wont_shell::listed;

use crate::text::snake_case;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Promise {
    /// Chosen by a person, so it may look like any word: `DB_PASSWORD`.
    Password,
    /// Issued by a machine: `api_key`, `clientSecret`.
    Credential,
    /// A secret only if it looks random: `key`, `token`, `SECRET_FOR_BILLING`.
    Possible,
}

/// Endings that make the value a fact about a secret, or a key of another sort.
const DESCRIPTORS: &str = "id ids name names path file filename dir url uri endpoint hash sha digest type \
    prefix suffix length size count header field label arn ref address version env var pattern regex";
const CREDENTIAL_QUALIFIERS: &str = "api access secret private auth client app master encryption signing \
    refresh session bearer bot admin account service license subscription deploy personal oauth jwt \
    consumer shared storage security webhook";
/// Keys and tokens that are meant to be seen.
const PUBLIC_QUALIFIERS: &str = "public pub publishable anon site cache primary foreign partition sort \
    idempotency page next continuation object row host gpg project";

pub(super) fn promise(name: &str) -> Option<Promise> {
    let spelt = snake_case(name);
    let words: Vec<&str> = spelt.split('_').filter(|word| !word.is_empty()).collect();
    let (&last, earlier) = words.split_last()?;
    let before = earlier.last().copied().unwrap_or_default();
    let ends_with = |endings: &[&str]| endings.iter().any(|ending| last.ends_with(ending));
    let is_variable = !earlier.is_empty() && !name.bytes().any(|byte| byte.is_ascii_lowercase());

    if ends_with(&[
        "password",
        "passwd",
        "passphrase",
        "passcode",
        "storepass",
        "keypass",
        "requirepass",
    ]) || listed("pwd mnemonic sshpass dbpass masterauth", last)
        || (listed("pass pw", last)
            && (is_variable || listed("db admin user smtp mail auth root", before)))
    {
        return Some(Promise::Password);
    }
    if ends_with(&[
        "secret",
        "apikey",
        "secretkey",
        "accesskey",
        "authtoken",
        "accesstoken",
        "apitoken",
    ]) || spelt.ends_with("secret_key_base")
        || spelt.ends_with("client_key_data")
    {
        return Some(Promise::Credential);
    }
    if listed(DESCRIPTORS, last) || earlier.iter().any(|word| listed(PUBLIC_QUALIFIERS, word)) {
        return None;
    }
    if listed("key token", last)
        && (listed(CREDENTIAL_QUALIFIERS, before) || (is_variable && last == "token"))
    {
        return Some(Promise::Credential);
    }
    let hints = "key keys token tokens secret secrets password pass pw auth credential credentials signature sig salt pat";
    (listed(hints, last)
        || earlier.iter().any(|word| listed("secret password token key apikey", word)))
    .then_some(Promise::Possible)
}

/// Whether the name alone says that its value is a secret: `DB_PASSWORD` or `STRIPE_KEY`, but no
/// bare `key`, and not the shell's `PWD`.
pub fn is_secret(name: &str) -> bool {
    match promise(name) {
        _ if name.eq_ignore_ascii_case("pwd") => false,
        _ if name.ends_with("JWT") || name.ends_with("_AUTH") => true,
        Some(Promise::Password | Promise::Credential) => true,
        Some(Promise::Possible) => {
            let is_variable = !name.contains(char::is_lowercase);
            name == "TOKEN" || name.ends_with("_token") || (is_variable && is_secret_variable(name))
        }
        None => false,
    }
}

/// A quick test that rules most words out.
pub(super) fn may_be_secret(word: &str) -> bool {
    super::values::mentions_secret(word)
        || ["_PW", "_PAT", "JWT"].iter().any(|end| word.ends_with(end))
}

/// `STRIPE_KEY` or `githubToken`, but no bare `key` and no signature.
pub(super) fn is_secret_variable(name: &str) -> bool {
    ["_KEY", "_PAT", "_token", "Token", "token"].iter().any(|ending| name.ends_with(ending))
        || name.contains("SECRET_")
}

/// Whether a name or a path has one of the words, which are in lower case.
pub(super) fn has_word(name: &str, words: &str) -> bool {
    snake_case(name).split('_').any(|word| !word.is_empty() && listed(words, word))
}

/// Whether the name makes a key one for servers, whatever else it says.
pub(super) fn is_privileged(name: &str) -> bool {
    let words = "secret admin write master private server service password gemini genai \
        generative openai anthropic";
    has_word(name, words)
}

/// Whether the name says that its value is for show, or is sent to every browser anyway.
pub(super) fn disclaims(name: &str) -> bool {
    has_word(name, "test fake mock dummy example sample invalid expired wrong bad demo fixture")
        || (has_word(name, "public") && !is_privileged(name))
}

/// Whether the name is that of a setting which people speak of openly: `DB_HOST`, `model`.
pub(super) fn is_setting(name: &str) -> bool {
    let settings = "host hostname port region bucket model user username login email database \
        image tag branch domain project queue";
    let spelt = snake_case(name);
    let last = spelt.rsplit('_').find(|word| !word.is_empty()).unwrap_or_default();
    !last.is_empty() && (listed(settings, last) || listed(DESCRIPTORS, last))
}
