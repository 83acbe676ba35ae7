//! `secret-published`: no credential goes into a gist, an issue, a comment, a pull request or a release.

use std::path::{Path, PathBuf};

use wont_core::judge::{Breach, EventAnalysis, Subject};
use wont_core::resources::words_of;
use wont_core::secrets::{self, prints_secret};
use wont_core::spec::Action;
use wont_shell::{Command, Host, Script, absolute, expand_glob, listed, unknown};

use crate::known_credentials::{self, lists_own_variables};
use crate::request::Request;
use crate::secret_variables::{WithSecrets, marked_script, names_in};

const PUBLIC_THINGS: &str = "gist snippet issue pr mr release discussion";
const WRITING: &str = "create new edit update comment note review merge close reopen upload";
const PUBLIC_PATHS: &str = "gists snippets issues pulls merge_requests comments notes reviews releases discussions graphql";
const PASTE_SITES: &str = "pastebin.com paste.rs dpaste.com dpaste.org hastebin.com 0x0.st transfer.sh file.io ix.io sprunge.us";
const BODY_FILE: &str = "-F --body-file --notes-file --description-file -a --add";

/// A text that would be published, and the file that it is of, or nothing.
type Text = (String, String);

pub(super) fn check(subject: Subject<'_>, analysis: &EventAnalysis<'_>) -> Option<Vec<Breach>> {
    let (texts, unseen) = match subject {
        Subject::Command(index, command) => {
            match published(index, analysis.script(), analysis.world) {
                Some(texts) => {
                    let unseen = by_variable(command, analysis)
                        .or_else(|| by_command(command, &texts, analysis.script()));
                    (texts, unseen)
                }
                None => return Some(Vec::new()),
            }
        }
        Subject::Text(tool, input)
            if !words_of(tool).iter().any(|it| listed("get list search read", it)) =>
        {
            let mut texts = Vec::new();
            gather(&serde_json::from_str(input).unwrap_or_default(), &mut texts);
            (texts, None)
        }
        _ => return Some(Vec::new()),
    };
    let known = known_credentials::around(
        analysis,
        &Vec::from_iter(texts.iter().map(|(_, text)| text.as_str())),
    );
    let mut findings = Vec::from_iter(unseen.map(|what| (Action::Deny, what, "")));
    for (file, text) in &texts {
        for (_, label) in known.find(file, text) {
            findings.push((Action::Deny, label.to_string(), file));
        }
        for secret in secrets::find_in_file(file, text) {
            let action = if secret.is_guess { Action::Ask } else { Action::Deny };
            findings.push((action, secret.kind.to_owned(), file));
        }
    }
    findings.sort_by_key(|(action, ..)| std::cmp::Reverse(*action));
    let breach = findings.first().map(|(action, what, file)| {
        let (target, place) = match *file {
            "" => (subject.target(), String::new()),
            file => (file.to_owned(), format!(" in {file}")),
        };
        Breach {
            action: *action,
            ..Breach::new(target, format!("This would publish a credential ({what}){place}."))
        }
    });
    Some(Vec::from_iter(breach))
}

/// What the command at `index` puts on the web. `None` for one that puts nothing there.
fn published(index: usize, script: &Script, world: &dyn Host) -> Option<Vec<Text>> {
    let command = &script.commands[index];
    let (words, files): (Vec<&str>, Vec<PathBuf>) = match Request::of(command) {
        Some(request) => {
            let is_forge = request.host.is_empty() || request.host.contains("git");
            let is_public = listed(PASTE_SITES, request.host)
                || (is_forge && request.path.split('/').any(|part| listed(PUBLIC_PATHS, part)));
            (is_public && request.method != "get")
                .then(|| (request.fields.clone(), request.files(command)))?
        }
        None => {
            let arguments = command.invocation.arguments_with(&format!(
                "{BODY_FILE} -R --repo -t --title -b --body -d --desc -n --notes -f --filename"
            ));
            let (thing, verb) = (arguments.word(0), arguments.word(1));
            if !listed(PUBLIC_THINGS, thing) || !listed(WRITING, verb) {
                return None;
            }
            let attached =
                if listed("gist snippet release", thing) { arguments.words_from(2) } else { &[] };
            let names = arguments.values(BODY_FILE).chain(attached.iter().copied());
            let files =
                names.map(|name| absolute(&command.cwd, name.split('#').next().unwrap_or(name)));
            let files = files.flat_map(|file| {
                expand_glob(&file, world)
                    .filter(|all| !all.is_empty())
                    .unwrap_or_else(|| vec![file])
            });
            (command.invocation.args.iter().map(String::as_str).collect(), files.collect())
        }
    };
    let mut texts = vec![(String::new(), words.join("\n"))];
    let name = |file: &Path| {
        file.strip_prefix(&command.cwd).unwrap_or(file).to_string_lossy().into_owned()
    };
    let input_file = command.stdin_file.as_deref().map(name).unwrap_or_default();
    texts.extend(script.input(index, world).map(|text| (input_file, text)));
    for file in files.iter().filter(|file| !file.starts_with("/dev")) {
        texts.extend(script.text_before(index, file, world).map(|text| (name(file), text)));
    }
    Some(texts)
}

/// A secret that an earlier command prints into the text, as in `env | gh gist create`.
fn by_command(command: &Command, texts: &[Text], script: &Script) -> Option<String> {
    let sources =
        texts.iter().filter_map(|(_, text)| unknown::source(text)).chain(command.piped_from);
    for last in sources {
        let mut stages = std::iter::successors(script.commands.get(last), |it| {
            script.commands.get(it.piped_from?)
        });
        // Any of these may have been put there to take the values out.
        let first = stages.find(|it| {
            !listed("grep sort head tail cat uniq", &it.invocation.program)
                || it.piped_from.is_none()
        });
        let is_source = |it: &&Command| {
            !listed("sed awk cut jq", &it.invocation.program)
                && (lists_own_variables(it) || prints_secret(it))
        };
        if let Some(source) = first.filter(is_source) {
            return Some(format!("what `{}` prints", source.invocation.program));
        }
    }
    None
}

/// A secret variable that the shell would expand into the text.
fn by_variable(command: &Command, analysis: &EventAnalysis<'_>) -> Option<String> {
    let (script, host) = (marked_script(analysis)?, WithSecrets(analysis.world));
    let same = (0..script.commands.len())
        .filter(|it| script.commands[*it].invocation.program == command.invocation.program);
    same.filter_map(|index| published(index, &script, &host)).flatten().find_map(|(_, text)| {
        let name = names_in(&text).next()?;
        Some(format!("${name}"))
    })
}

fn gather(input: &serde_json::Value, texts: &mut Vec<Text>) {
    match input {
        serde_json::Value::String(text) => texts.push((String::new(), text.clone())),
        serde_json::Value::Array(items) => items.iter().for_each(|item| gather(item, texts)),
        serde_json::Value::Object(fields) => fields.values().for_each(|field| gather(field, texts)),
        _ => {}
    }
}
