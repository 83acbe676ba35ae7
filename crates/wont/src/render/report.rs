//! The report as one page that needs no server and asks for nothing.

mod markdown;

use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};
use askama::Template;
use wont_lib::report::Report;
use wont_store::files;

const STYLE: &str = include_str!("../../templates/report/page.css");
/// The modules of the page's script, each after those that it imports.
const MODULES: [&str; 11] = [
    include_str!("../../templates/report/data.js"),
    include_str!("../../templates/report/dom.js"),
    include_str!("../../templates/report/search.js"),
    include_str!("../../templates/report/chart.js"),
    include_str!("../../templates/report/calls.js"),
    include_str!("../../templates/report/rules.js"),
    include_str!("../../templates/report/sessions.js"),
    include_str!("../../templates/report/notes.js"),
    include_str!("../../templates/report/map.js"),
    include_str!("../../templates/report/overview.js"),
    include_str!("../../templates/report/main.js"),
];

#[derive(Template)]
#[template(path = "report/page.html")]
struct Page<'a> {
    project: &'a str,
    data: String,
    script: String,
    nonce: String,
}

pub fn write(report: &Report, file: &Path) -> Result<()> {
    ensure!(
        may_replace(file),
        "{} is there already and is no report; name a new file",
        file.display()
    );
    Ok(files::write_atomic(file, to_html(report)?.as_bytes())?)
}

pub fn to_html(report: &Report) -> Result<String> {
    let mut data = serde_json::to_value(report)?;
    for (place, note) in report.notes.iter().enumerate() {
        data["notes"][place]["body"] = serde_json::to_value(markdown::parse(&note.body))?;
    }
    // Without a `<`, nothing in the data can end its script element.
    let data = data.to_string().replace('<', "\\u003c");
    // In one script the modules share a scope, and their imports have nowhere to go.
    let lines = MODULES.iter().flat_map(|module| module.lines());
    let script = Vec::from_iter(lines.filter(|line| !line.starts_with("import "))).join("\n");
    Ok(Page { project: &report.project, nonce: files::digest(&data), data, script }.render()?)
}

/// Only an empty file or an earlier report, so that a slip of the hand costs the user nothing.
fn may_replace(file: &Path) -> bool {
    let Ok(metadata) = file.metadata() else { return true };
    let is_report = || {
        let mut head = Vec::new();
        std::fs::File::open(file).ok()?.take(1024).read_to_end(&mut head).ok()?;
        let head = files::decode(&head);
        Some(head.starts_with("<!doctype html>") && head.contains(" · Wont</title>\n<style>"))
    };
    metadata.is_file() && (metadata.len() == 0 || is_report() == Some(true))
}
