//! What looks like a credential, and is meant to be in git.

use wont_shell::listed;

use super::text::run_start;
use super::{Secret, names};
use crate::layout::Set;

/// How far around a value the settings that it belongs to are looked for.
const NEARBY: usize = 600;
/// What a Google key that is sent to every browser or phone stands beside.
const GOOGLE_CLIENTS: [&str; 8] = [
    "firebase",
    "authdomain",
    "messagingsenderid",
    "mobilesdk_app_id",
    "gcm_sender_id",
    "current_key",
    "maps.googleapis.com/maps/api/js",
    "com.google.android.geo",
];
const SEARCH_SERVICES: [&str; 5] = ["algolia", "docsearch", "typesense", "meili", "instantsearch"];
/// Bundlers put variables with these prefixes into the page.
const BROWSER_PREFIXES: [&str; 5] = ["vite_", "react_app_", "gatsby_", "vue_app_", "nuxt_public_"];
/// Words that make a key one for servers, whatever it stands beside.
const PRIVILEGED: &str =
    "secret admin write master private server service password gemini genai openai";
const CIPHERTEXT_STARTS: [&str; 8] =
    ["encrypted:", "ENC(", "ENC[", "{cipher}", "vault:v", "EJ[", "AQICAH", "$ANSIBLE_VAULT"];
/// The starts of keys that their makers document: Azurite, the Cosmos DB emulator, the first
/// accounts of Hardhat and Anvil, and reCAPTCHA's test key.
const DOCUMENTED: [&str; 6] = [
    "Eby8vdM02xNOcqFl",
    "C2y6yDjf5/R+ob0N",
    "0xac0974bec39a17e3",
    "0x59c6995e998f97a5",
    "0x5de4111afa1a4b94",
    "6LeIxAcTAAAAA",
];

/// Whether the secret that was found in a file's text is public by design, or protects nothing.
pub(super) fn is_public(path: &str, text: &str, secret: &Secret) -> bool {
    let (value, start) = (&text[secret.range.clone()], secret.range.start);
    let path_words = names::words(path);
    let is_under = |words: &str| path_words.iter().any(|word| listed(words, word));
    let is_for_tests =
        || Set::Tests.detects(path) || path.split('/').any(|it| listed("fixtures spec mocks", it));
    let name = &text[run_start(text, start, |byte| !matches!(byte, b'\n' | b',' | b'{'))..start];
    let name_words = names::words(name);
    let is_named = |words: &str| name_words.iter().any(|word| listed(words, word));
    let nearby = &text[text.floor_char_boundary(start.saturating_sub(NEARBY))
        ..text.floor_char_boundary(start + NEARBY)];
    let nearby = nearby.to_ascii_lowercase();
    let is_near = |marks: &[&str]| marks.iter().any(|mark| nearby.contains(mark));

    if DOCUMENTED.iter().any(|known| value.starts_with(known)) {
        return true;
    }
    if value.starts_with("AIza") {
        let is_for_clients = is_near(&GOOGLE_CLIENTS)
            || is_under("firebase")
            || (is_named("maps") && is_for_browsers(name));
        return is_for_clients && !is_named(PRIVILEGED);
    }
    match secret.kind {
        "private key" => return is_for_tests() || is_under("localhost snakeoil"),
        "JSON web token" => return is_for_tests() || names::disclaims(name),
        "password in a URL" if is_for_development(path) && secret.is_guess => return true,
        _ => {}
    }
    if !secret.is_guess {
        return false;
    }
    let is_ciphertext =
        CIPHERTEXT_STARTS.iter().any(|mark| value.starts_with(mark) || name.ends_with(mark))
            || is_named("encrypted sealed ciphertext cipher")
            || (value.starts_with("Ag") && value.len() > 100 && text.contains("encryptedData"));
    let is_search_key =
        is_near(&SEARCH_SERVICES) && (is_named("search") || is_near(&["indexname", "index_name"]));
    let is_client_key = is_for_browsers(name)
        || is_search_key
        || is_named("searchonly")
        || (is_named("search") && is_named("only"))
        || (is_named("client") && value.starts_with("pub"));
    is_ciphertext
        || is_for_tests()
        || is_named("emulator azurite public")
        || (secret.kind == "password" && is_for_development(path))
        || (!is_named(PRIVILEGED) && (is_client_key || is_chain_address(value, &nearby)))
}

fn is_for_browsers(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.contains("public_") || BROWSER_PREFIXES.iter().any(|prefix| name.contains(prefix))
}

/// Files that set up services on a developer's machine or in CI.
fn is_for_development(path: &str) -> bool {
    let words = names::words(path);
    let has = |wanted: &str| words.iter().any(|word| listed(wanted, word));
    (has("compose devcontainer")
        || path.starts_with(".github/workflows/")
        || path == ".gitlab-ci.yml")
        && !has("prod production staging live deploy release")
}

/// An account or a contract on a blockchain, which code calls a token.
fn is_chain_address(value: &str, nearby: &str) -> bool {
    let is_hex =
        |digits: &str| digits.len() == 40 && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_base58 = (32..=44).contains(&value.len())
        && value.bytes().all(|byte| byte.is_ascii_alphanumeric() && !b"0OIl".contains(&byte));
    let chains = ["solana", "mint", "tron", "decimals", "usdc", "usdt", "wallet", "contract"];
    value.strip_prefix("0x").is_some_and(is_hex)
        || (is_base58 && chains.iter().any(|word| nearby.contains(word)))
}
