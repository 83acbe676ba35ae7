//! What a value looks like: a reference, a placeholder, a word or a real secret.

use wont_shell::listed;

use super::MARKER;

/// Whether the value stands for a secret that is kept elsewhere, or already hidden.
pub(super) fn is_reference(value: &str) -> bool {
    let is_variable = |name: &str| {
        let is_word = |byte: u8| byte.is_ascii_alphabetic() || b"_->:./{[".contains(&byte);
        name.bytes().all(is_word)
            || name.bytes().all(|byte| byte.is_ascii_uppercase() || b"_0123456789".contains(&byte))
    };
    // A rule names all keys of a kind as `sk_live_*`.
    let is_wildcard = value
        .strip_suffix('*')
        .is_some_and(|start| start.len() <= 12 && start.ends_with(['_', '-']) && !is_mixed(start));
    let is_wrapped = |open, close| value.starts_with(open) && value.ends_with(close);
    value.strip_prefix('$').is_some_and(is_variable)
        || ["${", "$(", "{{", "#{", "%(", "<%", &MARKER[..MARKER.len() - 1]]
            .iter()
            .any(|mark| value.contains(mark))
        || ["op://", "vault:", "arn:", "env(", "env:", "ENC[", "os.environ", "process.env"]
            .iter()
            .any(|start| value.starts_with(start))
        || is_wildcard
        || is_wrapped('<', '>')
        || is_wrapped('{', '}')
        || is_wrapped('%', '%')
        || !value.chars().any(|letter| letter.is_alphanumeric() && !matches!(letter, 'x' | 'X'))
}

/// Whether the value is a type, a constant or a word that describes a secret.
pub(super) fn is_keyword(value: &str) -> bool {
    let keywords = "true false null nil none undefined yes no on off string str text int bool boolean number \
        any bytes varchar required optional missing empty unset set hidden masked redacted secret password \
        token await new self this not read write include omit inherit value u8 u16 u32 u64 i32 i64 f32 f64";
    let word = value.trim_start_matches('&').trim_end_matches(['.', '?', ':', ')']);
    word.len() <= 10 && (word.starts_with("0x") || listed(keywords, &word.to_ascii_lowercase()))
}

pub(super) fn is_path(value: &str) -> bool {
    (["/", "./", "../", "~/"].iter().any(|start| value.starts_with(start)) && !looks_random(value))
        || value.starts_with("http://")
        || value.starts_with("https://")
}

/// Whether it reads as names in a program: `user.password`, `MAX_TOKENS`, `sha256Key`.
pub(super) fn is_identifier(value: &str) -> bool {
    let value = value
        .trim_start_matches(['&', '*', '!', '@', ':', '$'])
        .trim_end_matches(['!', '?', ':', '.']);
    value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.:?".contains(&byte))
        && value.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && !looks_random(value)
}

pub(super) fn mentions_secret(value: &str) -> bool {
    let value = value.to_ascii_lowercase();
    ["pass", "pwd", "secret", "token", "key", "cred", "auth"]
        .iter()
        .any(|word| value.contains(word))
}

/// Whether it has a digit or a symbol among its letters, which words and names mostly lack.
pub(super) fn is_mixed(value: &str) -> bool {
    let inner =
        value.trim_end_matches(['.', '?', '!', ':', '*']).trim_start_matches(['*', '@', '#']);
    inner.bytes().any(|byte| byte.is_ascii_digit() || b"!@#$%^&*+".contains(&byte))
}

/// Whether a machine drew it: long, and changing between digits, capitals and small letters more
/// often than words do.
pub(super) fn looks_random(value: &str) -> bool {
    let bytes = value.as_bytes();
    // Dates and versions change as often, but in short parts.
    let has_long_part =
        || bytes.split(|byte| !byte.is_ascii_alphanumeric()).any(|part| part.len() >= 8);
    if bytes.len() < 12 || !bytes.iter().all(u8::is_ascii_graphic) || !has_long_part() {
        return false;
    }
    let changes = |&[before, after]: &[u8; 2]| {
        (before.is_ascii_alphanumeric() && after.is_ascii_alphanumeric())
            && (before.is_ascii_digit() != after.is_ascii_digit()
                || (before.is_ascii_lowercase() && after.is_ascii_uppercase()))
    };
    let change_count = bytes.array_windows().filter(|pair| changes(pair)).count();
    let in_words: usize = value
        .split(|letter: char| !letter.is_ascii_lowercase())
        .filter(|run| {
            run.len() >= 3
                && run.contains(['a', 'e', 'i', 'o', 'u'])
                && run.contains(|letter| letter > 'f')
        })
        .map(str::len)
        .sum();
    change_count >= 3 && change_count * 8 >= bytes.len() && in_words * 2 < bytes.len()
}

/// Whether a person made it up to show the form of a secret.
pub(super) fn is_dummy(value: &str) -> bool {
    let lowercase = value.to_ascii_lowercase();
    let telltales = "example sample placeholder changeme change-me change_me changeit replace dummy redacted \
        xxxxx ***** ... … insecure notreal not-a-real not_a_real foobar deadbeef qwerty hunter2 password passw0rd \
        p@ssw p4ssw secret s3cr3t";
    // A short word turns up in random text by chance, though rarely in one letter case.
    let short_telltales = "your test fake mock demo todo YOUR TEST FAKE MOCK DEMO TODO Your Test Fake Mock HERE -here _here";
    telltales.split(' ').any(|telltale| lowercase.contains(telltale))
        || short_telltales.split(' ').any(|telltale| value.contains(telltale))
        || is_patterned(value.as_bytes())
}

/// Whether much of it counts up or repeats: `abcdef123456`, `a1b2c3d4`, `AAAAAAAA`.
fn is_patterned(bytes: &[u8]) -> bool {
    (1..=4).any(|step| {
        let follows = |(before, after): &(&u8, &u8)| after.wrapping_sub(**before) <= 1;
        bytes.iter().zip(bytes.iter().skip(step)).filter(follows).count() * 5 > bytes.len() * 3
    })
}

/// Whether it is a password that somebody really uses, as opposed to `postgres` or `admin123`.
pub(super) fn is_real_password(value: &str) -> bool {
    let classes = [
        u8::is_ascii_lowercase,
        u8::is_ascii_uppercase,
        u8::is_ascii_digit,
        u8::is_ascii_punctuation,
    ];
    let class_count = classes.iter().filter(|class| value.bytes().any(|byte| class(&byte))).count();
    let lowercase = value.to_ascii_lowercase();
    let is_stock = ["pass", "123", "admin", "wrong", "valid", "strong"]
        .iter()
        .any(|word| lowercase.contains(word));
    let is_varied = value.len() >= 10
        && class_count >= 3
        && is_mixed(value)
        && !is_stock
        && !value.contains(' ');
    // `$2b$…` and `$argon2id$…` are hashes.
    (looks_random(value) || is_varied) && !is_dummy(value) && !value.starts_with('$')
}

/// Whether it could be in use, however weak it is.
pub(super) fn is_plausible(value: &str) -> bool {
    value.len() >= 8 && is_mixed(value) && !is_dummy(value) && !is_harmless(value)
}

pub(super) fn is_real_credential(value: &str) -> bool {
    is_drawn_token(value) && !is_dummy(value)
}

/// Whether it is long, random and spelt in the letters that tokens use.
pub(super) fn is_drawn_token(value: &str) -> bool {
    value.len() >= 16
        && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.+/=~%|:".contains(&byte))
        && looks_random(value)
}

/// Whether the token is made to be published, or is an example that its issuer publishes.
pub(super) fn is_harmless(token: &str) -> bool {
    let public =
        ["pk_live_", "pk_test_", "sk_test_", "rk_test_", "pk.eyJ", "phc_", "sb_publishable_"];
    // Claims as base64 spells them at each of its three alignments: Supabase's `"role":"anon"` and
    // `supabase-demo`, and the `John Doe` of every tutorial.
    let claims = [
        "InJvbGUiOiJhbm9uI",
        "b2xlIjoiYW5vbi",
        "cm9sZSI6ImFub24i",
        "c3VwYWJhc2UtZGVtb",
        "cGFiYXNlLWRlbW",
        "dXBhYmFzZS1kZW1v",
        "Sm9obiBEb2",
        "aG4gRG9l",
        "b2huIERvZ",
    ];
    public.iter().any(|prefix| token.starts_with(prefix))
        || (token.starts_with("eyJ") && claims.iter().any(|claim| token.contains(claim)))
}
