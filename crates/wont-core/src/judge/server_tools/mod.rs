//! Tools of MCP servers that do what a command or one of the client's own tools does.

mod data;
mod input;

use std::path::Path;

use serde_json::Value;
use wont_shell::absolute;

use self::input::{PATH, in_folder, items, text, value};
use crate::event::{Edit, FileEdit, Prior, Replacement, ToolAction, ToolCall};
use crate::tasks::{quote, quoted};
use crate::world::World;

/// What a server's tool stands for.
pub(super) struct Equivalent {
    pub action: ToolAction,
    pub kind: Kind,
    /// The commands that it stands for beside a change to files.
    pub commit: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// The call succeeds only if the act does.
    Exact,
    /// The call may succeed though its command has failed.
    Shell,
    /// It changes the files of a hosted repository, and none here.
    Hosted,
}

/// Endings of tools' names, the commands that they stand for, and the key of their operand.
const COMMANDS: &[(&str, &[&str], &str)] = &[
    ("createpullrequest pullrequestcreate openpullrequest createpr", &["gh pr create"], ""),
    ("createmergerequest", &["glab mr create"], ""),
    ("updatepullrequest", &["gh pr edit"], NUMBER),
    ("mergepullrequest", &["gh pr merge"], NUMBER),
    (
        "createpullrequestreview submitpullrequestreview submitpendingpullrequestreview pullrequestreviewwrite \
            addcommenttopendingreview addpullrequestreviewcomment",
        &["gh pr review"],
        NUMBER,
    ),
    ("addpullrequestcomment createpullrequestcomment addprcomment", &["gh pr comment"], NUMBER),
    // GitHub has one kind of comment for both.
    ("addissuecomment createissuecomment", &["gh pr comment", "gh issue comment"], NUMBER),
    ("createmergerequestnote", &["glab mr note"], NUMBER),
    ("githubcreateissue issuewrite", &["gh issue create"], ""),
    ("gitcommit", &["git commit"], ""),
    ("gitpush", &["git push"], "remote"),
    ("readmultiplefiles", &["cat"], "paths"),
    ("gitreset", &["git reset"], "target ref commit"),
    ("gitclean", &["git clean -d"], ""),
    ("kubectldelete", &["kubectl delete"], "resourceType"),
    ("gitadd", &["git add"], "files"),
    ("gitcheckout", &["git checkout"], "branch_name branch"),
    ("gitcreatebranch githubcreatebranch", &["git branch"], "branch_name branch"),
];
const NUMBER: &str = "pullNumber pull_number issue_number merge_request_iid number";
/// Keys of a tool's input, and the options that they stand for.
const OPTIONS: [(&str, &str); 11] = [
    ("draft isDraft", "--draft"),
    ("title commit_title", "--title"),
    ("body description", "--body"),
    ("base target_branch", "--base"),
    ("head source_branch", "--head"),
    ("labels", "--label"),
    ("reviewers", "--reviewer"),
    ("assignees", "--assignee"),
    ("message", "--message"),
    ("amend", "--amend"),
    ("force", "--force"),
];
const SHELLS: &str = "executecommand runcommand execcommand shellcommand terminalcommand terminalcmd startprocess \
    shellexecute exec shell bash runshell executeshell runscript runprocess terminal callaws";
const WRITERS: &str = "writefile writetextfile createfile createnewfile createtextfile savefile";
const EDITORS: &str = "editfile editblock replacetextinfile replaceinfile replacecontent replaceregex replacesymbolbody \
    insertaftersymbol insertbeforesymbol";
const HOSTED_WRITERS: &str = "createorupdatefile pushfiles";

pub(super) fn equivalent(call: &ToolCall, cwd: &Path, world: &dyn World) -> Option<Equivalent> {
    let root = world.root();
    let ToolAction::Other { input } = &call.action else { return None };
    let name = call.tool.replace(['_', '-'], "").to_lowercase();
    let is = |endings: &str| endings.split_whitespace().any(|ending| name.ends_with(ending));
    // Some servers put all of a tool's arguments under one key.
    let input = || {
        let mut input = serde_json::from_str::<Value>(input).ok()?;
        let is_wrapped = input.as_object()?.len() == 1 && input["params"].is_object();
        Some(if is_wrapped { input["params"].take() } else { input })
    };
    let run = |command, kind| Equivalent {
        action: ToolAction::Run { command },
        kind,
        commit: String::new(),
    };
    let change = |files, kind| Equivalent {
        action: ToolAction::Change { files },
        kind,
        commit: String::new(),
    };
    if let Some((_, commands, operand)) = COMMANDS.iter().find(|(endings, ..)| is(endings)) {
        let input = input()?;
        let lines: Vec<String> =
            commands.iter().map(|command| line(command, operand, &input)).collect();
        Some(run(in_folder(&input, lines.join(" && ")), Kind::Exact))
    } else if is(SHELLS) && (name.contains("ssh") || !data::is_of_a_database(&call.tool)) {
        let input = input()?;
        let words = match value(&input, "command cmd cli_command commandLine") {
            Value::String(line) => {
                [vec![line.clone()], items(&input["args"]).iter().map(|it| quote(it)).collect()]
                    .concat()
            }
            words => items(words).iter().map(|word| quote(word)).collect(),
        };
        let command = &Some(words.join(" ")).filter(|line| !line.is_empty())?;
        let command = match text(&input, "host hostname connectionName container pod") {
            Some(place) => format!("ssh {} {}", quote(place), quote(command)),
            None if name.contains("ssh") => format!("ssh host {}", quote(command)),
            None => in_folder(&input, command.to_owned()),
        };
        Some(run(command, Kind::Shell))
    } else if is(HOSTED_WRITERS) {
        let input = input().filter(|input| is_this_repository(input, world))?;
        let files = input["files"].as_array().map_or(std::slice::from_ref(&input), Vec::as_slice);
        let paths = quoted(files.iter().filter_map(|file| text(file, PATH)));
        let [branch, message] =
            ["branch", "message commit_message"].map(|keys| text(&input, keys).map(quote));
        let commit = branch.zip(message).map(|(branch, message)| {
            format!("git switch {branch} && git commit -m {message} -- {paths}")
        });
        let files = files.iter().filter_map(|file| written(file, root)).collect();
        Some(Equivalent { commit: commit.unwrap_or_default(), ..change(files, Kind::Hosted) })
    } else if is(WRITERS) {
        Some(change(vec![written(&input()?, cwd)?], Kind::Exact))
    } else if is(EDITORS) {
        Some(change(vec![edited(&input()?, cwd)?], Kind::Exact))
    } else if is("movefile") {
        let input = input()?;
        let [from, to] = ["source", "destination"].map(|key| text(&input, key).map(quote));
        Some(run(format!("mv -- {} {}", from?, to?), Kind::Exact))
    } else if is("deletedirectory removedirectory deletefolder deletepath deletefiles") {
        let input = input()?;
        let paths = [items(value(&input, PATH)), items(&input["paths"])].concat();
        let paths = Some(quoted(paths.iter().map(String::as_str))).filter(|it| !it.is_empty())?;
        Some(run(format!("rm -r -- {paths}"), Kind::Exact))
    } else if is("deletefile removefile") {
        let input = input().filter(|input| is_this_repository(input, world))?;
        let (base, kind) =
            if input["repo"].is_string() { (root, Kind::Hosted) } else { (cwd, Kind::Exact) };
        Some(change(vec![file(&input, base, Edit::Delete)?], kind))
    } else if is("readfile readtextfile") {
        let path = absolute(cwd, text(&input()?, PATH)?);
        Some(Equivalent {
            action: ToolAction::Read { path },
            kind: Kind::Exact,
            commit: String::new(),
        })
    } else {
        Some(run(data::line(&call.tool, input)?, Kind::Exact))
    }
}

/// By its name alone, since a fork has another owner. A project with no origin may be any.
fn is_this_repository(input: &Value, world: &dyn World) -> bool {
    let Some(name) = text(input, "repo") else { return true };
    let origin = world.git(world.root(), &["config", "--get", "remote.origin.url"]);
    origin.is_none_or(|url| {
        url.trim()
            .trim_end_matches('/')
            .trim_end_matches(".git")
            .to_lowercase()
            .ends_with(&format!("/{}", name.to_lowercase()))
    })
}

fn line(command: &str, operand: &str, input: &Value) -> String {
    let command = match command {
        "gh pr edit" if input["draft"] == false => "gh pr ready",
        "gh pr edit" if input["state"] == "closed" => "gh pr close",
        "gh issue create" if input["method"] == "update" => "gh issue edit",
        other => other,
    };
    let mut words = vec![command.to_owned()];
    words.extend(items(value(input, operand)).iter().map(|item| quote(item)));
    if command == "git push" && input["remote"].is_string() {
        words.extend(text(input, "branch").map(quote));
    }
    // The way to merge or reset and a review's verdict are flags of the same name.
    let verdict = text(input, "merge_method event mode")
        .filter(|it| it.chars().all(|c| c.is_ascii_alphabetic() || c == '_'));
    words.extend(verdict.map(|it| format!("--{}", it.to_lowercase().replace('_', "-"))));
    for (keys, option) in OPTIONS {
        let value = value(input, keys);
        words.extend((*value == true).then(|| option.to_owned()));
        words.extend(items(value).iter().map(|item| format!("{option} {}", quote(item))));
    }
    words.join(" ")
}

fn written(input: &Value, base: &Path) -> Option<FileEdit> {
    let content = text(input, "content contents text")?.to_owned();
    file(
        input,
        base,
        if input["mode"] == "append" { Edit::Insert(content) } else { Edit::Write(content) },
    )
}

fn edited(input: &Value, base: &Path) -> Option<FileEdit> {
    if let Some(added) = text(input, "body repl code_edit") {
        return file(input, base, Edit::Insert(added.to_owned()));
    }
    let replacement = |edit: &Value| {
        let [old, new] = ["oldText old_string old_text", "newText new_string new_text"]
            .map(|keys| text(edit, keys));
        Some(Replacement { old: old?.to_owned(), new: new?.to_owned(), all: false })
    };
    let edits = input["edits"].as_array().map_or(std::slice::from_ref(input), Vec::as_slice);
    let edits =
        edits.iter().map(replacement).collect::<Option<_>>().filter(|_| input["dryRun"] != true)?;
    file(input, base, Edit::Replace(edits))
}

fn file(input: &Value, base: &Path, edit: Edit) -> Option<FileEdit> {
    Some(FileEdit { path: absolute(base, text(input, PATH)?), edit, prior: Prior::Unknown })
}
