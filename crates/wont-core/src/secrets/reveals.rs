//! Which command lines print a secret, or put one into a credential file.

use std::path::Path;

use wont_shell::{Blind, Change, Command, Script, analyze, listed};

use super::files::may_hold_credentials;
use super::takes::{self, is_one_of};
use super::text::{byte_at, run_end};
use super::{commands, names};

/// Stands for a secret in a line that is being analysed.
const SECRET: &str = "wont-secret-value";
const DEEPEST_SUBSTITUTION: usize = 4;
const LONGEST_SUBSTITUTION: usize = 512;

/// Programs that show all or part of the files that they are given, or of their input.
const FILTERS: &str = "cat bat tac nl head tail less more grep egrep fgrep rg ag sed awk gawk cut tr sort uniq \
    rev fold paste column jq yq dasel base64 xxd od hexdump strings diff tee xargs type Get-Content gc Select-String";
/// Those of them whose first word is a pattern or a program.
const WITH_A_PATTERN: &str = "grep egrep fgrep rg ag sed awk gawk jq yq";
const PRINTERS: &str = "echo printf print Write-Output Write-Host";
const INTERPRETERS: &str = "python python3 node bun deno ruby perl php";
const GETTERS: &str = "get read show output print view reveal getenv printenv config config:get env:get \
    credentials:fetch";
/// A program, and the words with which it prints a secret. Each of the words must be there.
const SECRET_STORES: &[(&str, &str)] = &[
    ("op", "read"),
    ("op", "get"),
    ("op", "inject"),
    ("op", "signin"),
    ("vault bao", "read"),
    ("vault bao", "get"),
    ("vault bao", "token create"),
    ("pass gopass passage", ""),
    ("bw rbw bws", "get"),
    ("bw", "unlock"),
    ("lpass keepassxc-cli", "show"),
    ("keyring", "get"),
    ("secret-tool", "lookup"),
    ("security", "find-generic-password"),
    ("security", "find-internet-password"),
    ("gh glab heroku fly flyctl", "auth token"),
    ("heroku", "auth:token"),
    ("git", "credential fill"),
    ("gcloud", "secrets access"),
    ("az", "keyvault secret show"),
    ("az", "keys list"),
    ("aws", "get-secret-value"),
    ("aws", "--with-decryption"),
    ("aws", "export-credentials"),
    ("doppler infisical", "secrets"),
    ("chamber", "read"),
    ("pulumi", "--show-secrets"),
    ("sops gpg gpg2 age", "-d"),
    ("sops gpg gpg2 age", "--decrypt"),
    ("sops", "decrypt"),
    ("ansible-vault", "view"),
    ("rails", "credentials:show"),
    ("openssl", "rand"),
    ("wg", "genkey"),
    ("pwgen", ""),
];

/// What a command line does with secrets that no text gives away.
#[derive(Default)]
pub(super) struct Handling {
    pub prints: bool,
    /// Text that it gives to a command that takes a secret, or puts into a credential file.
    pub written: Vec<String>,
}

pub(super) fn handling(line: &str) -> Handling {
    if names_a_source(line) {
        handling_within(line, DEEPEST_SUBSTITUTION)
    } else {
        Handling::default()
    }
}

/// Most lines name no secret, no credential file and no store, and are not worth parsing.
fn names_a_source(line: &str) -> bool {
    let is_in_word = |letter: char| letter.is_ascii_alphanumeric() || "_-./".contains(letter);
    let mut words = line.split(|letter| !is_in_word(letter)).filter(|word| word.len() > 1);
    let names_one = words.any(|word| {
        super::values::mentions_secret(word)
            || word.ends_with("_PW")
            || word.ends_with("_PAT")
            || word.ends_with("JWT")
            || (word.contains(['.', '/', '_']) && may_hold_credentials(word))
    });
    let is_in_line = |word: &str| line.contains(word);
    names_one
        || (line.contains("<<") && commands::reads_a_secret(line))
        || [SECRET_STORES, takes::LAST_WORD, takes::VALUES].into_iter().flatten().any(
            |(programs, words)| {
                words.split(' ').all(is_in_line) && programs.split(' ').any(is_in_line)
            },
        )
}

fn handling_within(line: &str, depth: usize) -> Handling {
    let read = |line: &str| analyze(line, Path::new("/"), &Blind);
    let Ok(script) = read(&with_secrets_marked(line, depth)).or_else(|_| read(line)) else {
        // What cannot be parsed is judged by its words.
        let mut words = line.split([' ', '\n', '"', '\'', ';', '(', ')']);
        let prints = words.any(|word| {
            may_hold_credentials(word) || word.strip_prefix('$').is_some_and(names::is_secret)
        });
        return Handling { prints, written: Vec::new() };
    };
    let mut commands = script.commands.iter().enumerate();
    let prints = commands.any(|(index, command)| {
        (prints_secret(command) || picks_secret_variable(&script, command))
            && is_shown(&script, index)
    });
    Handling { prints, written: written(&script) }
}

/// Puts [`SECRET`] in place of each variable and each `$(…)` that gives a secret, so that the
/// analysis shows where it ends up. What any other `$(…)` prints is not shown either.
fn with_secrets_marked(line: &str, depth: usize) -> String {
    let mut marked = String::with_capacity(line.len());
    let mut rest = line;
    while let Some((before, after)) = rest.split_once('$') {
        marked.push_str(before);
        if let Some(inner) = substitution(after).filter(|_| depth > 0) {
            marked.push_str(if handling_within(inner, depth - 1).prints { SECRET } else { "x" });
            rest = &after[inner.len() + "()".len()..];
        } else if let Some(length) = secret_variable(after) {
            marked.push_str(SECRET);
            rest = &after[length..];
        } else {
            marked.push('$');
            rest = after;
        }
    }
    marked + rest
}

/// What stands between the bracket at the start of the text and the one that closes it.
fn substitution(text: &str) -> Option<&str> {
    let inner = text.strip_prefix('(').filter(|inner| !inner.starts_with('('))?;
    let mut open = 1;
    for (at, bracket) in
        inner[..inner.floor_char_boundary(LONGEST_SUBSTITUTION)].match_indices(['(', ')'])
    {
        open += if bracket == "(" { 1 } else { -1 };
        if open == 0 {
            return Some(&inner[..at]);
        }
    }
    None
}

/// The length of `NAME`, `{NAME…}` or PowerShell's `env:NAME`, if it expands to a secret.
fn secret_variable(text: &str) -> Option<usize> {
    let start =
        ["{", "env:", "Env:"].iter().find(|it| text.starts_with(**it)).map_or(0, |it| it.len());
    let end = run_end(text, start, |byte| byte.is_ascii_alphanumeric() || byte == b'_');
    // `${NAME:+set}` only tells whether it is set.
    if !names::is_secret(&text[start..end]) || text[end..].trim_start_matches(':').starts_with('+')
    {
        return None;
    }
    if byte_at(text, 0) == b'{' { text.find('}').map(|brace| brace + 1) } else { Some(end) }
}

fn prints_secret(command: &Command) -> bool {
    let (program, args) = (command.invocation.program.as_str(), &command.invocation.args);
    let has = |word: &str| args.iter().any(|arg| arg == word);
    let has_secret = || args.iter().chain(&command.stdin).any(|text| text.contains(SECRET));
    if command.is_wrapper {
        return false;
    }
    if program == SECRET || is_one_of(SECRET_STORES, command) {
        return true;
    }
    if listed(PRINTERS, program) {
        return has_secret();
    }
    if listed(FILTERS, program) {
        return has_secret() || filters_secret(command);
    }
    if listed(INTERPRETERS, program) {
        return args.iter().chain(&command.stdin).flat_map(|code| code.lines()).any(|line| {
            let mut shown =
                ["print", "console.log", "puts ", "echo "].iter().filter_map(|it| line.find(it));
            let start = if has("-p") { Some(0) } else { shown.next() };
            start.is_some_and(|start| looks_up_secret(&line[start..]))
        });
    }
    let words = || args.iter().map(String::as_str).filter(|arg| !arg.contains(' '));
    match program {
        "rails" if has("runner") => args.iter().any(|code| code.contains(".credentials.")),
        // A query whose only column is a secret. With more, the table's header names it.
        "psql" | "mysql" | "mariadb" | "sqlite3" => args.iter().any(|query| {
            let words: Vec<_> = query.split_whitespace().take(3).map(str::to_lowercase).collect();
            matches!(&words[..], [select, column, from] if select == "select" && from == "from" && selects_secret(column))
        }),
        "printenv" => words().any(names::is_secret),
        "git" if has("show") || has("diff") || has("cat-file") => {
            words().any(|word| word.rsplit(':').next().is_some_and(may_hold_credentials))
        }
        "kubectl" | "oc" => {
            has("get")
                && words().any(|word| word.starts_with("secret"))
                && words().any(|word| word.starts_with("-o") || word.starts_with("--output"))
        }
        // `terraform output db_password`, `gcloud auth print-access-token`
        _ => {
            let is_getter = |word: &str| {
                listed(GETTERS, word) || word.starts_with("get-") || word.starts_with("print-")
            };
            let mut named =
                words().skip_while(|word| !is_getter(word)).filter(|word| !word.starts_with('-'));
            named.any(selects_secret)
        }
    }
}

/// Whether it shows a credential file, or picks a secret field, as `jq -r .password` does.
fn filters_secret(command: &Command) -> bool {
    let (invocation, program) = (&command.invocation, command.invocation.program.as_str());
    let is_search = program.ends_with("grep") || listed("rg ag", program);
    if is_search && invocation.has_flag("-c -q -l -L --count --quiet --files-with-matches") {
        return false;
    }
    let words = invocation.words();
    let has_pattern = listed(WITH_A_PATTERN, program) && !invocation.has_flag("-e --regexp");
    let input = command.stdin_file.as_ref().map(|file| file.to_string_lossy());
    let files = words.iter().skip(usize::from(has_pattern)).copied();
    files
        .chain(input.as_deref())
        .any(|file| may_hold_credentials(&command.cwd.join(file).to_string_lossy()))
        || (listed("jq yq", program) && words.first().is_some_and(|it| selects_secret(it)))
}

/// `env | grep SECRET`
fn picks_secret_variable(script: &Script, command: &Command) -> bool {
    let source = command.piped_from.and_then(|index| script.commands.get(index));
    source.is_some_and(|source| listed("env printenv set export", &source.invocation.program))
        && listed(WITH_A_PATTERN, &command.invocation.program)
        && command.invocation.args.iter().any(|arg| super::values::mentions_secret(arg))
}

/// Whether the last part of a path such as `.data.password` names a secret.
fn selects_secret(path: &str) -> bool {
    let name = path.trim_end_matches(['}', ']', '"', '\'']).rsplit(['.', '/', ':', '"']).next();
    name.is_some_and(|name| !name.contains(' ') && (names::is_secret(name) || name == "token"))
}

fn looks_up_secret(code: &str) -> bool {
    let mut names = code.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    (code.contains("env") || code.contains("ENV") || code.contains("settings."))
        && names.any(|name| !name.contains(char::is_lowercase) && names::is_secret(name))
}

/// Whether the command's output reaches the caller, and not a file or a program that uses it.
fn is_shown(script: &Script, mut index: usize) -> bool {
    loop {
        let command = &script.commands[index];
        let files = script.changes.iter().chain(&script.unplaced);
        let files = files.filter(|it| it.command == Some(index) && !it.path.starts_with("/dev"));
        let is_redirected = files.count() > usize::from(command.diverts_errors);
        if command.drops_output || (is_redirected && command.invocation.program != "tee") {
            return false;
        }
        // What `echo` or `cat` feeds into a pipe is given as the next command's own input.
        let is_fed = |reader: &Command| {
            reader.stdin.as_ref().is_some_and(|text| text.contains(SECRET))
                || reader
                    .stdin_file
                    .as_ref()
                    .is_some_and(|it| may_hold_credentials(&it.to_string_lossy()))
        };
        let mut later = script.commands.iter().enumerate().skip(index + 1);
        match later
            .find(|(at, next)| next.piped_from == Some(index) || (*at == index + 1 && is_fed(next)))
        {
            Some((next, reader)) if listed(FILTERS, &reader.invocation.program) => index = next,
            Some(_) => return false,
            None => return true,
        }
    }
}

fn written(script: &Script) -> Vec<String> {
    let mut texts: Vec<_> = script.commands.iter().flat_map(takes::secrets_of).collect();
    let changes = script.changes.iter().chain(&script.unplaced);
    for each in changes.filter(|it| may_hold_credentials(&it.path.to_string_lossy())) {
        match &each.change {
            Change::Overwrite(text) | Change::Append(text) => texts.extend(text.clone()),
            // `sed -i s/old/new/` names two values.
            Change::Modify(_) => {
                let args = each.command.iter().flat_map(|at| &script.commands[*at].invocation.args);
                for edit in args.filter_map(|arg| arg.strip_prefix('s')) {
                    if let Some(separator) = edit.chars().next().filter(char::is_ascii_punctuation)
                    {
                        texts.extend(edit.split(separator).map(str::to_owned));
                    }
                }
            }
            _ => {}
        }
    }
    texts.retain(|text| !text.contains(SECRET));
    texts
}
