//! Tokens that their issuer marks with a prefix or a fixed shape.

use Alphabet::{Alphanumeric, Hex, Upper, UrlSafe, Wide};

use super::Candidate;
use super::text::{byte_before, run_end};
use super::values::{self, is_harmless};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Alphabet {
    Hex,
    /// Capitals and digits.
    Upper,
    Alphanumeric,
    /// Also `-` and `_`.
    UrlSafe,
    /// Also `.`, `=`, `+`, `/` and `~`.
    Wide,
}

/// What the token is, its prefixes, the alphabet of the rest, and the least length of the rest as issued.
pub(super) type Format = (&'static str, &'static [&'static str], Alphabet, usize);

/// Where one prefix starts with another, the longer comes first.
pub(super) const FORMATS: &[Format] = &[
    ("1Password token", &["ops_eyJ"], Wide, 100),
    ("age key", &["AGE-SECRET-KEY-1"], Upper, 58),
    ("Alibaba Cloud key", &["LTAI"], Alphanumeric, 16),
    ("Anthropic key", &["sk-ant-"], UrlSafe, 32),
    ("Atlassian token", &["ATATT3", "ATCTT3"], Wide, 100),
    ("AWS access key", &["AKIA", "ASIA", "ABIA", "ACCA"], Upper, 16),
    ("AWS Bedrock key", &["ABSKQmVkcm9ja"], Wide, 80),
    ("Brevo key", &["xkeysib-", "xsmtpsib-"], UrlSafe, 64),
    ("Buildkite token", &["bkua_"], Hex, 40),
    ("CircleCI token", &["CCIPAT_", "CCIPRJ_"], UrlSafe, 40),
    ("crates.io token", &["cio"], Alphanumeric, 32),
    ("Databricks token", &["dapi"], Hex, 32),
    ("DigitalOcean token", &["dop_v1_", "doo_v1_", "dor_v1_"], Hex, 64),
    ("Docker token", &["dckr_pat_", "dckr_oat_"], UrlSafe, 27),
    ("Doppler token", &["dp.pt.", "dp.st.", "dp.sa.", "dp.ct."], Wide, 40),
    ("Figma token", &["figd_"], UrlSafe, 40),
    ("Fly.io token", &["fo1_", "fm2_"], Wide, 40),
    ("GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], Alphanumeric, 36),
    ("GitHub token", &["github_pat_"], UrlSafe, 40),
    ("GitLab token", &["glpat-", "gldt-", "glrt-", "glptt-", "glcbt-", "gloas-"], Wide, 20),
    ("Google API key", &["AIza"], UrlSafe, 35),
    ("Google OAuth secret", &["GOCSPX-"], UrlSafe, 28),
    ("Google OAuth token", &["ya29."], Wide, 40),
    ("Grafana token", &["glsa_", "glc_"], Wide, 32),
    ("Groq key", &["gsk_"], Alphanumeric, 48),
    ("Heroku key", &["HRKU-"], UrlSafe, 36),
    ("Hugging Face token", &["hf_", "api_org_"], Alphanumeric, 34),
    ("LangSmith key", &["lsv2_pt_", "lsv2_sk_"], UrlSafe, 32),
    ("Linear key", &["lin_api_", "lin_oauth_"], Alphanumeric, 40),
    ("Mailgun key", &["key-"], Hex, 32),
    ("Mapbox secret token", &["sk.eyJ"], Wide, 60),
    ("Neon key", &["napi_"], Alphanumeric, 48),
    ("Netlify token", &["nfp_"], Alphanumeric, 36),
    ("New Relic key", &["NRAK-"], Upper, 27),
    ("Notion token", &["ntn_", "secret_"], Alphanumeric, 43),
    ("npm token", &["npm_"], Alphanumeric, 36),
    ("NVIDIA key", &["nvapi-"], UrlSafe, 60),
    ("OpenRouter key", &["sk-or-v1-"], Hex, 64),
    ("OpenAI key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], UrlSafe, 32),
    ("API key", &["sk-"], UrlSafe, 32),
    ("Perplexity key", &["pplx-"], Alphanumeric, 48),
    ("Pinecone key", &["pcsk_"], UrlSafe, 50),
    ("PlanetScale token", &["pscale_tkn_", "pscale_pw_", "pscale_oauth_"], UrlSafe, 32),
    ("PostHog key", &["phx_"], Alphanumeric, 40),
    ("Postman key", &["PMAK-"], UrlSafe, 59),
    ("Pulumi token", &["pul-"], Hex, 40),
    ("PyPI token", &["pypi-AgE"], UrlSafe, 50),
    ("Replicate token", &["r8_"], Alphanumeric, 37),
    ("Resend key", &["re_"], UrlSafe, 33),
    ("RubyGems key", &["rubygems_"], Hex, 48),
    ("SendGrid key", &["SG."], Wide, 60),
    ("Sentry token", &["sntrys_", "sntryu_"], Wide, 60),
    ("Shopify token", &["shpat_", "shpss_", "shpca_", "shppa_"], Hex, 32),
    (
        "Slack token",
        &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxc-", "xoxe-", "xapp-"],
        UrlSafe,
        24,
    ),
    ("SonarQube token", &["squ_", "sqp_", "sqa_"], Hex, 40),
    ("Square token", &["sq0atp-", "sq0csp-"], UrlSafe, 22),
    ("Stripe key", &["sk_live_", "rk_live_", "sk_test_", "rk_test_"], Alphanumeric, 24),
    ("Supabase key", &["sbp_", "sb_secret_"], UrlSafe, 31),
    ("Tailscale key", &["tskey-"], UrlSafe, 30),
    ("Tavily key", &["tvly-"], UrlSafe, 32),
    ("Twilio key", &["SK"], Hex, 32),
    ("Vault token", &["hvs.", "hvb."], UrlSafe, 24),
    ("Vercel token", &["vcp_", "vck_", "vercel_blob_rw_"], UrlSafe, 40),
    ("webhook secret", &["whsec_"], Wide, 32),
    ("xAI key", &["xai-"], Alphanumeric, 80),
];

/// No token is shorter, so the scan can step over ordinary words.
const SHORTEST: usize = 16;

/// For a first and a second byte, the set of formats with a prefix that has that byte there.
static STARTS: [[u128; 128]; 2] = {
    let mut starts = [[0; 128]; 2];
    let mut format = 0;
    while format < FORMATS.len() {
        let mut prefixes = FORMATS[format].1;
        while let [prefix, rest @ ..] = prefixes {
            starts[0][prefix.as_bytes()[0] as usize] |= 1 << format;
            starts[1][prefix.as_bytes()[1] as usize] |= 1 << format;
            prefixes = rest;
        }
        format += 1;
    }
    starts
};

static IN_WORD: [bool; 256] = {
    let mut in_word = [false; 256];
    let mut byte = 0;
    while byte < 128 {
        in_word[byte] = Wide.has(byte as u8);
        byte += 1;
    }
    in_word
};

pub(super) fn scan(text: &str) -> Vec<Candidate> {
    let in_word = |byte: u8| IN_WORD[usize::from(byte)];
    let mut candidates = Vec::new();
    let mut at = 0;
    while let Some(ahead) = text.as_bytes().get(at..at + SHORTEST) {
        if let Some(gap) = ahead.iter().rposition(|byte| !in_word(*byte)) {
            at += gap + 1;
            continue;
        }
        let word_end = run_end(text, at + SHORTEST, in_word);
        while at + SHORTEST <= word_end {
            let mut read_up_to = at + 1;
            if starts_token(text, at) {
                candidates.extend(
                    prefixed(text, at, &mut read_up_to)
                        .or_else(|| shaped(text, at, &mut read_up_to)),
                );
            }
            at = read_up_to;
        }
        at = at.max(word_end);
    }
    candidates
}

/// A token starts a word, or follows an escape that ends in a letter: `\n`, `%3D`, a colour code.
fn starts_token(text: &str, at: usize) -> bool {
    match text.as_bytes()[..at] {
        [.., b'\\', _]
        | [.., b'%', _, _]
        | [.., b'[' | b';', b'0'..=b'9', b'm']
        | [.., b'[' | b';', _, b'0'..=b'9', b'm'] => true,
        _ => !byte_before(text, at).is_ascii_alphanumeric(),
    }
}

fn prefixed(text: &str, at: usize, read_up_to: &mut usize) -> Option<Candidate> {
    let bytes = text.as_bytes();
    let mut possible = STARTS[0][usize::from(bytes[at])] & STARTS[1][usize::from(bytes[at + 1])];
    while possible != 0 {
        let (kind, prefixes, alphabet, length) = FORMATS[possible.trailing_zeros() as usize];
        possible &= possible - 1;
        let Some(prefix) = prefixes.iter().find(|prefix| text[at..].starts_with(**prefix)) else {
            continue;
        };
        let start = at + prefix.len();
        // The decision rests on a bounded head, so that a long word full of prefixes stays linear.
        let head = &text[start..text.floor_char_boundary(start + 2 * length)];
        let head = &head[..run_end(head, 0, |byte| alphabet.has(byte))];
        let is_distinct = prefix.len() >= 4
            && !matches!(*prefix, "ASIA" | "ACCA" | "ABIA" | "key-" | "secret_" | "dapi");
        let is_unlike_words = values::looks_random(head)
            || !head.contains(['-', '_', '.', '/'])
                && (is_distinct || head.contains(char::is_numeric));
        let is_token = match *prefix {
            // Keys in this style come in every length, and from many issuers.
            "sk-" => {
                head.len() >= 16
                    && (is_unlike_words
                        || head.contains(char::is_uppercase)
                        || values::is_mixed(head) && !starts_inside_name(text, at))
            }
            // A token that was cut is still worth hiding.
            _ if is_distinct => {
                head.len() >= 12 && (is_unlike_words || values::is_mixed(head) || prefix.len() >= 7)
            }
            _ => head.len() >= length && (is_unlike_words || alphabet == Upper),
        };
        if !is_token {
            continue;
        }
        let end = run_end(text, start, |byte| alphabet.has(byte) || byte.is_ascii_alphanumeric());
        let body = text[start..end].trim_end_matches('.');
        *read_up_to = end;
        // Inside base64, any short prefix turns up by chance.
        let is_embedded = end - start > 2 * length
            && matches!(alphabet, Hex | Upper | Alphanumeric)
            && prefix.len() <= 4
            && !prefix.ends_with('_');
        if is_embedded {
            return None;
        }
        let is_drawn = alphabet == Upper || is_unlike_words;
        let sure = body.len() >= length
            && is_drawn
            && !values::is_dummy(body)
            && !prefix.contains("test")
            && !starts_inside_name(text, at);
        return Some(Candidate { kind, range: at..start + body.len(), sure });
    }
    None
}

fn starts_inside_name(text: &str, at: usize) -> bool {
    matches!(text.as_bytes()[..at], [.., before, b'-' | b'_' | b'+'] if before.is_ascii_alphanumeric())
}

/// Tokens with no prefix of their own.
fn shaped(text: &str, at: usize, read_up_to: &mut usize) -> Option<Candidate> {
    let part_end = |start| run_end(text, start, |byte| UrlSafe.has(byte));
    let (kind, end) = if text[at..].starts_with("eyJ") {
        let end = run_end(text, at, |byte| UrlSafe.has(byte) || byte == b'.');
        *read_up_to = end;
        let token = text[at..end].trim_end_matches('.');
        token.contains('.').then_some(("JSON web token", at + token.len()))?
    } else if text[at..].starts_with("AA")
        && matches!(text.as_bytes()[..at], [.., b'0'..=b'9', b'0'..=b'9', b':'])
    {
        *read_up_to = part_end(at);
        (33..=36).contains(&(*read_up_to - at)).then_some(("Telegram bot token", *read_up_to))?
    } else {
        return None;
    };
    let token = &text[at..end];
    let signature = token.rsplit('.').next().unwrap_or_default();
    let sure =
        signature.len() >= 32 && values::is_real_credential(signature) && !is_harmless(token);
    Some(Candidate { kind, range: at..end, sure })
}

impl Alphabet {
    pub(super) const fn has(self, byte: u8) -> bool {
        match self {
            Hex => byte.is_ascii_hexdigit(),
            Upper => byte.is_ascii_uppercase() || byte.is_ascii_digit(),
            Alphanumeric => byte.is_ascii_alphanumeric(),
            UrlSafe => byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'),
            Wide => UrlSafe.has(byte) || matches!(byte, b'.' | b'=' | b'+' | b'/' | b'~'),
        }
    }
}
