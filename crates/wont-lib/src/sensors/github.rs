//! CI and pull requests, through `gh`.

use std::collections::HashSet;
use std::process::Command;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use wont_core::secrets::redact;
use wont_core::text::{count, excerpt, some_of};
use wont_shell::listed;

use super::Probe;

const MOST_LISTED: usize = 30;
const BAD_ENDS: &str = "failure timed_out startup_failure action_required";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Run {
    workflow_name: String,
    head_sha: String,
    status: String,
    conclusion: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PullRequest {
    number: u64,
    title: String,
    head_ref_name: String,
    is_draft: bool,
    review_decision: Option<String>,
}

/// How the workflows fared on the branch's latest commit that has any.
pub fn checks(probe: &Probe<'_>) -> Option<String> {
    let branch = probe.app.project.branch()?;
    let args =
        ["run", "list", "--branch", &branch, "--json", "workflowName,headSha,status,conclusion"];
    let mut runs: Vec<Run> = list(probe, &args)?;
    let (commit, mut seen) = (runs.first()?.head_sha.clone(), HashSet::new());
    runs.retain(|run| run.head_sha == commit && seen.insert(run.workflow_name.clone()));
    let ended = |run: &Run, ends: &str| listed(ends, run.conclusion.as_deref().unwrap_or_default());
    let failed: Vec<&str> =
        runs.iter().filter(|run| ended(run, BAD_ENDS)).map(|run| &*run.workflow_name).collect();
    let state = if !failed.is_empty() {
        format!("failed ({})", some_of(&failed, 3))
    } else if runs.iter().any(|run| run.status != "completed") {
        "is running".to_owned()
    } else if runs.iter().any(|run| ended(run, "cancelled stale")) {
        "was cancelled".to_owned()
    } else {
        runs.iter().any(|run| ended(run, "success")).then(|| "passed".to_owned())?
    };
    Some(format!("CI {state} on {branch} at {}.", &commit[..commit.floor_char_boundary(7)]))
}

/// This branch's own comes first.
pub fn pull_requests(probe: &Probe<'_>) -> Option<String> {
    let args = [
        "pr",
        "list",
        "--state",
        "open",
        "--json",
        "number,title,headRefName,isDraft,reviewDecision",
    ];
    let mut pulls: Vec<PullRequest> =
        list(probe, &args).filter(|pulls: &Vec<_>| !pulls.is_empty())?;
    let branch = probe.app.project.branch();
    let is_own = |pull: &PullRequest| branch.as_ref() == Some(&pull.head_ref_name);
    pulls.sort_by_key(|pull| !is_own(pull));
    let describe = |pull: &PullRequest| {
        let review =
            pull.review_decision.as_deref().unwrap_or_default().to_lowercase().replace('_', " ");
        let marks = [
            if is_own(pull) { "this branch" } else { "" },
            if pull.is_draft { "draft" } else { &review },
        ];
        let marks: String =
            marks.iter().filter(|mark| !mark.is_empty()).map(|mark| format!(" ({mark})")).collect();
        format!("#{} \"{}\"{marks}", pull.number, excerpt(&redact(&pull.title), 50))
    };
    let or_more = if pulls.len() >= MOST_LISTED { " or more" } else { "" };
    let named: Vec<String> = pulls.iter().take(2).map(describe).collect();
    Some(format!("{}{or_more}: {}", count(pulls.len(), "open pull request"), named.join(", ")))
}

fn list<T: DeserializeOwned>(probe: &Probe<'_>, args: &[&str]) -> Option<Vec<T>> {
    let mut gh = Command::new(which::which_global("gh").ok()?);
    serde_json::from_str(&probe.output(gh.args(args).args(["--limit", &MOST_LISTED.to_string()]))?)
        .ok()
}
