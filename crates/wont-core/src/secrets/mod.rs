//! Finds credentials in text.
//!
//! One scan serves two callers with opposite costs of error. [`redact`] hides whatever may be a
//! secret, since a miss is stored for good. [`find`] reports only what surely is one, since a false
//! alarm stops the agent. All tables are built at compile time, and every look around a keyword is
//! bounded, so there is no set-up and time is linear.

mod assignments;
mod commands;
mod keywords;
mod names;
mod private_keys;
mod providers;
#[cfg(test)]
mod tests;
mod text;
mod values;
mod web;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};
use wont_shell::listed;

/// What stands in place of a secret.
pub const MARKER: &str = "[redacted]";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    /// What it is, in words: "GitHub token".
    pub kind: &'static str,
    pub range: Range<usize>,
}

/// Replaces everything that may be a secret by [`MARKER`]. Redacting again changes nothing.
pub fn redact(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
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
pub struct Known {
    has_any: bool,
    /// Those that are too unusual to turn up as ordinary words.
    values: BTreeSet<String>,
}

impl Known {
    pub fn learn(&mut self, text: &str) {
        for Secret { range, .. } in merged(scan(text)) {
            let value = &text[range];
            self.has_any = true;
            if (8..=text::REACH).contains(&value.len())
                && (value.len() >= 16 || values::is_mixed(value))
            {
                self.values.insert(value.to_owned());
            }
        }
    }

    /// Redacts any of the texts. `None` when there is nothing to hide.
    pub fn redactor(&self) -> Option<impl Fn(&str) -> String> {
        let mut builder = AhoCorasick::builder();
        let finder = self
            .has_any
            .then(|| builder.match_kind(MatchKind::LeftmostLongest).build(&self.values))?;
        let markers = vec![MARKER; self.values.len()];
        Some(move |text: &str| {
            // Each text is judged whole first, as hiding a part of a secret would disguise the rest.
            let redacted = redact(text);
            finder.as_ref().map_or_else(
                |_| redacted.to_string(),
                |finder| finder.replace_all(&redacted, &markers),
            )
        })
    }
}

/// The real credentials in a text, in order. Placeholders, examples and test dummies are left out.
pub fn find(text: &str) -> Vec<Secret> {
    let mut candidates = scan(text);
    candidates.retain(|candidate| candidate.sure);
    merged(candidates)
}

/// The same for a file's text. In a file that exists to hold credentials, a weak password is real too.
pub fn find_in_file(path: &str, text: &str) -> Vec<Secret> {
    let holds_credentials = is_credential_file(path);
    let mut candidates = scan(text);
    candidates.retain(|it| {
        it.sure || (holds_credentials && values::is_plausible(&text[it.range.clone()]))
    });
    merged(candidates)
}

/// Whether a file of this name exists to hold credentials: `.env`, but not `.env.example`.
pub fn is_credential_file(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let mut upward = path.rsplit(['/', '\\']);
    let (name, folder) = (upward.next().unwrap_or_default(), upward.next().unwrap_or_default());
    let is_template = |word| {
        listed(
            "example examples sample template tmpl tpl dist default defaults schema test testing ci \
             enc encrypted vault gpg age sops pub public md ts js py rb go rs",
            word,
        )
    };
    if name.split(['.', '-', '_']).any(is_template) {
        return false;
    }
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_service_account =
        ["service-account", "service_account", "serviceaccountkey", "client_secret"]
            .iter()
            .any(|start| name.starts_with(start))
            || name.contains("firebase-adminsdk");
    name.starts_with(".env.")
        || listed("env p12 pfx ppk tfstate", extension)
        || ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"].iter().any(|key| name.starts_with(key))
        || listed(
            ".netrc _netrc .pgpass .git-credentials .pypirc .vault-token .dev.vars master.key \
             credentials.json kubeconfig terraform.tfstate.backup privkey.pem private.pem private.key",
            name,
        )
        || (is_service_account && extension == "json")
        || matches!(
            (folder, name),
            (".aws", "credentials") | (".kube", "config") | (".docker", "config.json")
        )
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
            _ => secrets.push(Secret { kind, range }),
        }
    }
    secrets
}
