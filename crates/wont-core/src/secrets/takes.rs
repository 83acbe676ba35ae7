//! The secrets that a parsed command takes, where no option next to them says so.

use wont_shell::{Command, listed};

use super::commands::reads_a_secret;

/// A program, and the words with which its last word is a secret. Each of the words must be there.
pub(super) const LAST_WORD: &[(&str, &str)] = &[
    ("vault bao", "login"),
    ("redis-cli valkey-cli", "AUTH"),
    ("redis-cli valkey-cli", "auth"),
    ("pulumi", "set --secret"),
    ("mc", "alias set"),
    ("security", "unlock-keychain -p"),
];
/// The same for those of which the value of each `name=value`, or of `--value`, is one.
pub(super) const VALUES: &[(&str, &str)] =
    &[("vault bao", "put"), ("vault bao", "patch"), ("aws", "put-parameter SecureString")];

pub(super) fn is_one_of(table: &[(&str, &str)], command: &Command) -> bool {
    let has = |word: &str| word.is_empty() || command.invocation.args.iter().any(|arg| arg == word);
    let program = &command.invocation.program;
    table.iter().any(|(programs, words)| listed(programs, program) && words.split(' ').all(has))
}

pub(super) fn secrets_of(command: &Command) -> Vec<String> {
    let args = &command.invocation.args;
    let mut secrets = Vec::new();
    if reads_a_secret(&command.text) {
        secrets.extend(command.stdin.clone());
    }
    if is_one_of(LAST_WORD, command) {
        let is_value = |arg: &&String| !arg.starts_with('-') && !listed("login AUTH auth", arg);
        secrets.extend(args.last().filter(is_value).cloned());
    }
    if is_one_of(VALUES, command) {
        for [before, arg] in args.array_windows() {
            match arg.split_once('=') {
                _ if before == "--value" => secrets.push(arg.clone()),
                Some((name, value)) if !name.starts_with('-') => secrets.push(value.to_owned()),
                _ => {}
            }
        }
    }
    if command.invocation.program == "openssl" {
        secrets.extend(args.iter().filter_map(|arg| arg.strip_prefix("pass:")).map(str::to_owned));
    }
    secrets
}
