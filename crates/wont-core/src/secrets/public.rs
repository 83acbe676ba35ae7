//! What looks like a credential, and is meant to be in git.

use wont_shell::listed;

use super::text::{run_start, window};
use super::{Secret, is_credential_file, names, values, web};
use crate::layout::Set;

/// How far around a value the settings that it belongs to are looked for.
const NEARBY: usize = 600;
/// The fields that stand in one object with a Google key that is sent to every browser or phone.
const GOOGLE_CLIENTS: [&str; 12] = [
    "firebaseconfig",
    "firebaseoptions",
    "authdomain",
    "appid",
    "storagebucket",
    "messagingsenderid",
    "mobilesdk_app_id",
    "google_app_id",
    "gcm_sender_id",
    "current_key",
    "maps.googleapis.com/maps/api/js",
    "com.google.android.geo",
];
const SEARCH_SERVICES: [&str; 5] = ["algolia", "docsearch", "typesense", "meili", "instantsearch"];
/// Bundlers put variables with these prefixes into the page.
const BROWSER_PREFIXES: [&str; 5] = ["vite_", "react_app_", "gatsby_", "vue_app_", "nuxt_public_"];
const PRODUCTION: &str = "prod production staging live deploy release";
/// What a Compose file or a CI job starts for itself.
const LOCAL_SERVICES: &str = "db database postgres postgresql pg pgpassword pgadmin mysql mariadb mssql sa \
    mongo mongodb redis rabbitmq minio keycloak elastic opensearch clickhouse neo gf";
/// Supabase's `service_role` claim, as base64 spells it at each of its three alignments.
const SERVICE_ROLE: [&str; 3] = ["c2VydmljZV9yb2xl", "cnZpY2Vfcm9s", "ZXJ2aWNlX3JvbG"];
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
    let before = label_before(text, start);
    let name = name_in(before);
    let is_named = |words: &str| names::has_word(name, words);
    let is_privileged = names::is_privileged(name);
    let is_for_tests = !is_named("prod production live") && is_in_a_test(path, text, start);

    if DOCUMENTED.iter().any(|known| value.starts_with(known)) {
        return true;
    }
    if value.starts_with("AIza") {
        let siblings = object_around(text, start).to_ascii_lowercase();
        let is_for_clients = GOOGLE_CLIENTS.iter().any(|field| siblings.contains(field))
            || is_named("firebase")
            || (is_named("maps") && is_for_browsers(name));
        return is_for_clients && !is_privileged;
    }
    if secret.kind == "private key" {
        let is_local = is_for_tests || names::has_word(path, "localhost snakeoil");
        return is_local && !text.contains("service_account") && !text.contains("gserviceaccount");
    }
    if secret.kind == "JSON web token" {
        let is_made_up = is_for_tests || (names::disclaims(name) && !is_privileged);
        return is_made_up && !SERVICE_ROLE.iter().any(|claim| value.contains(claim));
    }
    if !secret.is_guess {
        return false;
    }
    let is_ciphertext =
        CIPHERTEXT_STARTS.iter().any(|mark| value.starts_with(mark) || before.ends_with(mark))
            || is_named("encrypted sealed ciphertext")
            || (value.starts_with("Ag") && value.len() > 100 && text.contains("encryptedData"));
    if is_ciphertext || is_for_tests || is_local_password(path, name, value, secret.kind) {
        return true;
    }
    if is_privileged {
        return false;
    }
    let from = text.floor_char_boundary(start.saturating_sub(NEARBY));
    let nearby = window(text, from, start - from + NEARBY).to_ascii_lowercase();
    let is_near = |marks: &[&str]| marks.iter().any(|mark| nearby.contains(mark));
    let is_search_key =
        is_near(&SEARCH_SERVICES) && (is_named("search") || is_near(&["indexname", "index_name"]));
    is_for_browsers(name)
        || is_search_key
        || is_named("searchonly emulator azurite public")
        || (is_named("search") && is_named("only"))
        || (is_named("client") && value.starts_with("pub"))
        || is_chain_address(value, &nearby)
}

/// The identifier that a value is given to, without the keywords and the type around it.
fn name_in(before: &str) -> &str {
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || "_-.".contains(letter);
    let mut words = before.rsplit(|letter| !is_in_name(letter)).filter(|word| !word.is_empty());
    let last = words.clone().next().unwrap_or_default();
    words.find(|word| values::mentions_secret(word)).unwrap_or(last)
}

/// The text between the brackets nearest to `at`, with the line that opens them.
fn object_around(text: &str, at: usize) -> &str {
    const BRACKETS: [char; 4] = ['{', '}', '(', ')'];
    let mut start = text.floor_char_boundary(at.saturating_sub(NEARBY));
    if let Some(bracket) = text[start..at].rfind(BRACKETS) {
        start += bracket;
        if text[start..].starts_with(['{', '(']) {
            start = run_start(text, start, |byte| !b"\n;})".contains(&byte));
        }
    }
    let after = window(text, at, NEARBY);
    &text[start..at + after.find(BRACKETS).unwrap_or(after.len())]
}

pub(super) fn is_local_password_at(path: &str, text: &str, secret: &Secret) -> bool {
    let name = name_in(label_before(text, secret.range.start));
    is_local_password(path, name, &text[secret.range.clone()], secret.kind)
}

fn label_before(text: &str, start: usize) -> &str {
    &text[run_start(text, start, |byte| !matches!(byte, b'\n' | b',' | b'{'))..start]
}

pub(super) fn is_for_browsers(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.contains("public_") || BROWSER_PREFIXES.iter().any(|prefix| name.contains(prefix))
}

pub(super) fn is_in_a_test(path: &str, text: &str, at: usize) -> bool {
    // A test makes its own TLS key. An `.env` or an SSH key beside it opens something real.
    if is_credential_file(path) && !path.ends_with(".pem") && !path.ends_with(".key") {
        return false;
    }
    let is_in_test_module = path.ends_with(".rs")
        && text[..at].rsplit_once("#[cfg(test)]\nmod ").is_some_and(|(_, module)| {
            module.lines().next().is_some_and(|head| head.ends_with('{')) && !module.contains("\n}")
        });
    is_in_test_module
        || Set::Tests.detects(path)
        || path.split('/').any(|folder| listed("fixtures spec mocks", folder))
}

/// The password of a service that a Compose file or a CI job starts for itself.
fn is_local_password(path: &str, name: &str, value: &str, kind: &str) -> bool {
    let file = path.rsplit('/').next().unwrap_or(path);
    let is_yaml = file.ends_with(".yml") || file.ends_with(".yaml");
    let is_compose = (is_yaml && names::has_word(file, "compose"))
        || file.trim_start_matches('.') == "devcontainer.json";
    let is_ci = path.starts_with(".github/workflows/") || path == ".gitlab-ci.yml";
    if !(is_compose || is_ci)
        || names::has_word(path, PRODUCTION)
        || names::has_word(name, PRODUCTION)
    {
        return false;
    }
    // It is a guess only where its host is local.
    if kind == web::URL_PASSWORD {
        return true;
    }
    let (is_chosen, is_service) =
        (!values::looks_random(value), names::has_word(name, LOCAL_SERVICES));
    kind == "password" && if is_ci { is_chosen && is_service } else { is_chosen || is_service }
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
