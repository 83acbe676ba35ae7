//! The report as one page that needs no server and asks for nothing.

use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};
use askama::Template;
use wont_lib::report::Report;
use wont_store::files;

const STYLE: &str = include_str!("../../templates/report.css");
const SCRIPT: &str = include_str!("../../templates/report.js");

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    report: &'a Report,
    notes: String,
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
    // Without a `<`, nothing in the data can end its script element.
    let notes = serde_json::to_string(&report.notes)?.replace('<', "\\u003c");
    Ok(Page { report, nonce: files::digest(&notes), notes }.render()?)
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
