//! Which command lines print a secret, or put one into a credential file.

use std::path::Path;

use wont_shell::{Blind, Change, Command, Script, absolute, analyze, listed};

use super::files::may_hold_credentials;
use super::learn::Holds;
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
/// Programs that use their input and show nothing of it.
const CONSUMERS: &str = "wc md5 md5sum shasum sha1sum sha256sum sha512sum cksum ssh-add";
/// Programs that print nothing when they succeed.
const SILENT: &str = "cd pushd export set unset source . true : test [ [[ sleep read mkdir chmod";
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
    ("rails rake", "secret"),
    ("mix", "phx.gen.secret"),
    ("php artisan sail", "key:generate --show"),
    ("openssl", "rand"),
    ("wg", "genkey"),
    ("pwgen", ""),
];

/// What a command line does with secrets that no text gives away.
#[derive(Default)]
pub(super) struct Handling {
    /// What its output holds, if it prints a secret.
    pub prints: Option<Holds>,
    /// Text that it gives to a command that takes a secret, or puts into a credential file.
    pub written: Vec<(String, Holds)>,
}

/// Whether a secret reaches the line's output.
pub fn line_prints_secret(line: &str) -> bool {
    handling(line).prints.is_some()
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
        names::may_be_secret(word)
            || word.ends_with("randomBytes")
            || word.starts_with("SecureRandom")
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
        return Handling { prints: prints.then_some(Holds::Anything), written: Vec::new() };
    };
    let mut revealing = Vec::new();
    for (index, command) in script.commands.iter().enumerate() {
        let reveals = prints_secret(command)
            || picks_secret_variable(&script, command)
            || finds_secret_file(&script, index);
        if reveals && let Some(route) = route_to_caller(&script, index) {
            revealing.extend(route);
        }
    }
    let prints = (!revealing.is_empty()).then(|| output_holds(line, &script, &revealing));
    Handling { prints, written: written(&script) }
}

/// `revealing` are the commands that a secret passes through on its way to the caller.
fn output_holds(line: &str, script: &Script, revealing: &[usize]) -> Holds {
    if line.contains("pgpass") {
        return Holds::Logins;
    }
    let mut holds = Holds::Secret;
    for (index, command) in script.commands.iter().enumerate() {
        let program = command.invocation.program.as_str();
        if !revealing.contains(&index) {
            let is_silent = command.is_wrapper
                || program.is_empty()
                || listed(SILENT, program)
                || command.drops_output
                || reader_of(script, index).is_some();
            if !is_silent {
                return Holds::Anything;
            }
        } else if listed(FILTERS, program) && command.piped_from.is_none() {
            let files = files_of(command);
            if !files.iter().all(|file| may_hold_credentials(file)) {
                return Holds::Anything;
            }
            let picks_secret = command.invocation.args.iter().any(|arg| selects_secret(arg));
            if !picks_secret && files.iter().any(|file| Holds::of_file(file) == Holds::Settings) {
                holds = Holds::Settings;
            }
        }
    }
    // A store holds the user's name and the host beside the password.
    let mut words = line.split([' ', '=', '/', '"', '\'']).filter(|word| !word.starts_with('-'));
    if words.any(names::is_setting) { Holds::Settings } else { holds }
}

/// Puts [`SECRET`] in place of each variable and each `$(…)` that gives a secret, so that the
/// analysis shows where it ends up. What any other `$(…)` prints is not shown either.
fn with_secrets_marked(line: &str, depth: usize) -> String {
    let mut marked = String::with_capacity(line.len());
    let mut rest = line;
    while let Some((before, after)) = rest.split_once('$') {
        marked.push_str(before);
        if let Some(inner) = substitution(after).filter(|_| depth > 0) {
            let prints = handling_within(inner, depth - 1).prints;
            marked.push_str(if prints.is_some() { SECRET } else { "x" });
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

/// Whether a command's own output holds a secret, wherever that goes.
pub fn prints_secret(command: &Command) -> bool {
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
            start.is_some_and(|start| {
                looks_up_secret(&line[start..]) || reads_or_draws_secret(&line[start..])
            })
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
    files_of(command).iter().any(|file| may_hold_credentials(file))
        || (listed("jq yq", program)
            && invocation.words().first().is_some_and(|it| selects_secret(it)))
}

/// The files that one of the [`FILTERS`] reads.
fn files_of(command: &Command) -> Vec<String> {
    let invocation = &command.invocation;
    let has_pattern =
        listed(WITH_A_PATTERN, &invocation.program) && !invocation.has_flag("-e --regexp");
    let mut files = Vec::from_iter(command.stdin_file.clone());
    for word in invocation.words().into_iter().skip(usize::from(has_pattern)) {
        // A number is an option's value, as in `head -c 20`.
        if word.parse::<u32>().is_err() {
            files.push(absolute(&command.cwd, word));
        }
    }
    files.iter().map(|file| file.to_string_lossy().into_owned()).collect()
}

/// `find . -name master.key -exec cat {} +`, or the same through `xargs`.
fn finds_secret_file(script: &Script, index: usize) -> bool {
    let invocation = &script.commands[index].invocation;
    let has = |word: &str| invocation.args.iter().any(|arg| arg == word);
    if invocation.program != "find" || has("-not") || has("!") {
        return false;
    }
    let is_wanted =
        |[option, name]: &[String; 2]| listed("-name -iname", option) && may_hold_credentials(name);
    let runner = match reader_of(script, index) {
        Some(reader) if script.commands[reader].invocation.program == "xargs" => {
            &script.commands[reader].invocation
        }
        _ => invocation,
    };
    invocation.args.array_windows().any(is_wanted)
        && runner.args.iter().any(|arg| listed(FILTERS, arg))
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
    let path = path.strip_suffix(".value").unwrap_or(path);
    let name = path.trim_end_matches(['}', ']', '"', '\'']).rsplit(['.', '/', ':', '"']).next();
    name.is_some_and(|name| !name.contains(' ') && (names::is_secret(name) || name == "token"))
}

fn looks_up_secret(code: &str) -> bool {
    let mut names = code.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    (code.contains("env") || code.contains("ENV") || code.contains("settings."))
        && names.any(|name| !name.contains(char::is_lowercase) && names::is_secret(name))
}

/// `open('config/master.key').read()`, `secrets.token_hex(32)`
fn reads_or_draws_secret(code: &str) -> bool {
    let mut strings = code.split(['"', '\'']).skip(1).step_by(2);
    let reads = ["open(", "read", "file_get_contents"].iter().any(|call| code.contains(call));
    let draws =
        ["secrets.token_", "randomBytes(", "SecureRandom.", "generate_key(", "random_secret_key("];
    (reads && strings.any(may_hold_credentials)) || draws.iter().any(|call| code.contains(call))
}

/// The commands through which one's output reaches the caller, from itself on. `None` where it ends
/// in a file, or in a program that is known to use it up. Any other program may show it.
fn route_to_caller(script: &Script, mut index: usize) -> Option<Vec<usize>> {
    let mut route = Vec::new();
    loop {
        route.push(index);
        let command = &script.commands[index];
        if command.drops_output {
            return None;
        }
        let mut files = Vec::new();
        for change in script.changes.iter().chain(&script.unplaced) {
            if change.command == Some(index) && !change.path.starts_with("/dev") {
                files.push(change.path.to_string_lossy().into_owned());
            }
        }
        if files.len() > usize::from(command.diverts_errors) && command.invocation.program != "tee"
        {
            index = (index + 1..script.commands.len()).find(|later| {
                let later = &script.commands[*later];
                listed(FILTERS, &later.invocation.program)
                    && files_of(later).iter().any(|file| files.contains(file))
            })?;
            continue;
        }
        let Some(reader) = reader_of(script, index) else { return Some(route) };
        if consumes_input(&script.commands[reader]) {
            return None;
        }
        index = reader;
    }
}

fn consumes_input(command: &Command) -> bool {
    let invocation = &command.invocation;
    listed(CONSUMERS, &invocation.program)
        || commands::reads_a_secret(&command.text)
        || (invocation.program == "grep" && invocation.has_flag("-c -q --count --quiet"))
        || is_one_of(&[("kubectl oc", "apply")], command)
}

/// The command that reads this one's output through a pipe.
fn reader_of(script: &Script, index: usize) -> Option<usize> {
    // What `echo` or `cat` feeds into a pipe is given as the next command's own input.
    let is_fed = |reader: &Command| {
        let file = reader.stdin_file.as_ref();
        reader.stdin.as_ref().is_some_and(|text| text.contains(SECRET))
            || file.is_some_and(|file| may_hold_credentials(&file.to_string_lossy()))
    };
    (index + 1..script.commands.len()).find(|at| {
        let later = &script.commands[*at];
        later.piped_from == Some(index) || (*at == index + 1 && is_fed(later))
    })
}

fn written(script: &Script) -> Vec<(String, Holds)> {
    let mut texts = Vec::new();
    for secret in script.commands.iter().flat_map(takes::secrets_of) {
        texts.push((secret, Holds::Secret));
    }
    for each in script.changes.iter().chain(&script.unplaced) {
        let path = each.path.to_string_lossy();
        if !may_hold_credentials(&path) {
            continue;
        }
        let holds = Holds::of_file(&path);
        match &each.change {
            Change::Overwrite(Some(text)) | Change::Append(Some(text)) => {
                texts.push((text.clone(), holds))
            }
            // `sed -i s/old/new/` names two values.
            Change::Modify(_) => {
                let args = each.command.iter().flat_map(|at| &script.commands[*at].invocation.args);
                for edit in args.filter_map(|arg| arg.strip_prefix('s')) {
                    if let Some(separator) = edit.chars().next().filter(char::is_ascii_punctuation)
                    {
                        texts.extend(edit.split(separator).map(|value| (value.to_owned(), holds)));
                    }
                }
            }
            _ => {}
        }
    }
    texts.retain(|(text, _)| !text.contains(SECRET));
    texts
}
