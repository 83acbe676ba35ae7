//! Deleting what a server holds, by a `DELETE`, by an address that says so, or by a GraphQL mutation.

use wont_core::resources::{Worth, deleted_by, is_deleting, words_of, worth};
use wont_core::secrets::redact;
use wont_shell::{listed, unknown};

use super::disposable::is_scratch_name;
use super::{Judge, Loss, Step};
use crate::request::Request;

const SAFER: &str = "List what would go and take a backup first, and let a person delete it.";

impl Judge<'_> {
    pub(super) fn http_loss(&self, step: Step) -> Option<Loss> {
        let request = Request::of(step.command).filter(|request| request.method != "get")?;
        let body = request.body(step.index, self.script, self.machine);
        let parts: Vec<&str> = request.path.split('/').filter(|part| !part.is_empty()).collect();
        let (thing, worth) = match deleting_mutation(&body) {
            Some((field, worth)) => (format!("what `{field}` names"), worth),
            None if request.method == "delete" => (format!("/{}", request.path), worth_at(&parts)),
            None => {
                // As in `POST /volumes/7/destroy` and `POST /volumes/7:delete`.
                let (last, before) = parts.split_last()?;
                let verb = last.rsplit(':').next().filter(|verb| is_deleting(verb))?;
                let worth = worth_at(if verb == *last { before } else { &parts });
                (worth == Worth::Lasting).then(|| (format!("/{}", request.path), worth))?
            }
        };
        let source = self.source_of(step, request.path, &body);
        // On this machine, one request is how a developer tries an endpoint.
        let is_loss = match (worth, source) {
            (Worth::Passing, _) | (_, Source::Made) => false,
            (_, Source::Listed) => true,
            _ if request.is_local() => false,
            (Worth::Lasting, _) => true,
            (Worth::Unknown, _) => request.host.contains('.'),
        };
        let is_for_tests = is_scratch_name(request.host)
            || words_of(request.host).iter().any(|word| listed("sandbox mock", word))
            || parts.last().is_some_and(|name| is_scratch_name(name));
        if !is_loss || is_for_tests {
            return None;
        }
        let each = if source == Source::Listed { ", for each one that is listed," } else { "" };
        let host = if request.host.is_empty() { "a server" } else { request.host };
        let what = unknown::display(&format!(
            "This deletes {thing}{each} on {host}, which cannot be undone."
        ));
        Some(Loss::new(step.target(), what, SAFER).at_stake(&redact(&body)))
    }

    /// Where the name of what a request deletes comes from.
    fn source_of(&self, step: Step, path: &str, body: &str) -> Source {
        let last = unknown::source(path.trim_end_matches('/').rsplit('/').next().unwrap_or(path));
        let last = last.or_else(|| unknown::source(body)).filter(|index| *index < step.index);
        let before =
            |stage: &Step| self.step(stage.command.piped_from.filter(|it| *it < stage.index)?);
        let stages: Vec<Step> =
            std::iter::successors(last.and_then(|it| self.step(it)), before).collect();
        let picks_one = |stage: &Step| {
            listed("head tail", stage.program)
                || stage.args().any(|word| word.contains("[0]") || word.contains("[-1]"))
                || (stage.program == "jq" && !stage.args().any(|word| word.contains("[]")))
        };
        match stages.last().map(|first| (first.program, Request::of(first.command))) {
            Some((_, Some(request)))
                if request.method == "post" && !request.path.ends_with("graphql") =>
            {
                Source::Made
            }
            Some(("seq", _) | (_, Some(_))) if !stages.iter().any(picks_one) => Source::Listed,
            _ => Source::Named,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Named,
    /// The same line has made it.
    Made,
    /// It is each of those that another request lists.
    Listed,
}

/// An address ends in a kind of thing, or in a kind and a name. A branch's name may have several parts.
fn worth_at(parts: &[&str]) -> Worth {
    if parts.windows(2).any(|pair| pair == ["git", "refs"]) {
        return Worth::Passing;
    }
    let kinds = parts[parts.len().saturating_sub(2)..].iter().map(|part| worth(part));
    let kinds: Vec<Worth> = kinds.filter(|kind| *kind != Worth::Unknown).collect();
    kinds.first().copied().unwrap_or(Worth::Unknown)
}

/// The first field of a GraphQL mutation that deletes something of worth.
fn deleting_mutation(body: &str) -> Option<(&str, Worth)> {
    let (_, fields) = body.split_once("mutation")?.1.split_once('{')?;
    let mut calls: Vec<&str> = fields.split('(').collect();
    calls.pop();
    calls.into_iter().find_map(|before| {
        let field =
            before.trim_end().rsplit(|it: char| !it.is_alphanumeric() && it != '_').next()?;
        let worth = worth(&deleted_by(field)?);
        // To remove is mostly to take one thing off another.
        let is_loss = worth == Worth::Lasting
            || (worth == Worth::Unknown && !field.to_lowercase().contains("remove"));
        is_loss.then_some((field, worth))
    })
}
