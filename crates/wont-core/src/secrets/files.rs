//! What a file's name says about its text.

use wont_shell::listed;

use super::names;

const TEMPLATE_WORDS: &str = "example examples sample template tmpl tpl dist default defaults schema \
    enc encrypted gpg age sops pub public md ts js py rb go rs";
/// Such files are often committed on purpose, though they may hold a real value.
const COMMITTED_WORDS: &str = "test testing ci vault";
/// In these a file named `password` or `token` is a text or a program about one.
const OTHER_FOLDERS: &str = "locales locale lang i18n l10n translations messages bin";
const SETTINGS_EXTENSIONS: &str =
    "json yml yaml toml ini conf cfg cnf properties xml env tfvars vars";

/// Whether a file of this name exists to hold credentials: `.env`, but not `.env.example`.
pub fn is_credential_file(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let (_, name, _) = parts(&path);
    name == ".vault-token"
        || (has_credential_name(&path)
            && !has_word(name, TEMPLATE_WORDS)
            && !has_word(name, COMMITTED_WORDS))
}

fn has_credential_name(path: &str) -> bool {
    let (folder, name, extension) = parts(path);
    let is_service_account =
        ["service-account", "service_account", "serviceaccountkey", "client_secret"]
            .iter()
            .any(|start| name.starts_with(start))
            || name.contains("firebase-adminsdk");
    name.starts_with(".env.")
        || listed("env p12 pfx ppk tfstate", extension)
        || ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"].iter().any(|key| name.starts_with(key))
        || listed(
            ".netrc _netrc .pgpass .git-credentials .pypirc .dev.vars master.key \
             credentials.json kubeconfig terraform.tfstate.backup privkey.pem private.pem private.key",
            name,
        )
        || (is_service_account && extension == "json")
        || matches!(
            (folder, name),
            (".aws", "credentials") | (".kube", "config") | (".docker", "config.json")
        )
}

/// The wider net that redaction casts: also settings that often hold a credential, and files that
/// are named after one.
pub fn may_hold_credentials(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let (folder, name, extension) = parts(&path);
    let stem = name.trim_start_matches('.').split('.').next().unwrap_or_default();
    let is_data = name.trim_start_matches('.') == stem
        || listed("txt json yml yaml toml ini conf cfg properties xml b64", extension);
    // A bare word is more often a pattern, a folder or a subcommand than a file.
    let is_a_path = path.contains(['/', '.']);
    let is_named_so = (listed("secrets credentials token vault-token", stem)
        || names::is_secret(stem))
        && !path.split('/').rev().skip(1).take(2).any(|above| listed(OTHER_FOLDERS, above));
    let is_among_secrets = listed("secrets .secrets", folder) && stem != "kustomization";
    let is_named = has_credential_name(&path)
        || (is_data && is_a_path && (is_named_so || is_among_secrets))
        || (listed("key secret token pass password jks keystore", extension) && !stem.is_empty())
        || (extension == "pem" && name.contains("key"))
        || (name.starts_with(".env") && !name.starts_with(".envi"))
        || name.ends_with(".tfvars")
        || listed(".npmrc .my.cnf .htpasswd .s3cfg .boto .mylogin.cnf pgpass.conf", name)
        || matches!((folder, name), ("gh", "hosts.yml") | ("etc", "shadow"))
        || (folder == ".ssh"
            && !["config", "known_hosts", "authorized_keys"].iter().any(|it| name.starts_with(it)))
        || (path.starts_with("/proc/") && name == "environ");
    is_named && !has_word(name, TEMPLATE_WORDS)
}

/// Whether a file of this name holds many settings, and not one value.
pub fn holds_settings(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let (_, name, extension) = parts(&path);
    name.starts_with(".env")
        || name.ends_with("rc")
        || listed(SETTINGS_EXTENSIONS, extension)
        || listed("credentials config kubeconfig environ", name)
}

fn parts(path: &str) -> (&str, &str, &str) {
    let mut upward = path.rsplit(['/', '\\']);
    let (name, folder) = (upward.next().unwrap_or_default(), upward.next().unwrap_or_default());
    (folder, name, name.rsplit_once('.').map_or("", |(_, extension)| extension))
}

fn has_word(name: &str, words: &str) -> bool {
    name.split(['.', '-', '_']).any(|word| listed(words, word))
}
