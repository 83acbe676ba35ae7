//! The report, as a real browser shows it.

use super::prelude::*;
use crate::sandbox::succeed;

scenarios![
    the_report_shows_stored_markup_as_text,
    the_report_searches_ten_thousand_notes,
    an_empty_report_says_what_to_do,
    the_demos_report_has_every_chart,
];

/// The page's markup after its script has run, without the script and its data.
fn render(sandbox: &Sandbox, args: &[&str], query: &str) -> Result<Text> {
    let file = sandbox.wont(args)?;
    let mut browser = sandbox.command(which::which("chromium").context("install chromium")?);
    browser.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
    ]);
    browser.args(["--disable-background-networking", "--disable-component-update", "--dump-dom"]);
    // Chromium refuses to start its sandbox as root.
    let is_root = succeed(sandbox.command("id").arg("-u"), "")?.trim() == "0";
    browser.args(is_root.then_some("--no-sandbox"));
    // Its socket's path must be short.
    let profile = tempfile::tempdir()?;
    browser
        .env("TMPDIR", profile.path())
        .arg(format!("--user-data-dir={}", profile.path().display()));
    let page = succeed(browser.arg(format!("file://{}?q={query}", file.trim())), "")?;
    Ok(Text(page.split("<script id=\"data\"").next().unwrap_or_default().to_owned()))
}

fn the_report_shows_stored_markup_as_text(sandbox: &mut Sandbox) -> Result<()> {
    const MARKUP: &str =
        "</script><script>document.title='taken'</script><img src=x onerror=alert(1)>";
    for (name, front_matter) in
        [("rule", "when: run npm"), ("decision", "kind: decision\nrejected: <img src=y>")]
    {
        sandbox.write(
            format!(".wont/notes/\"><img src=z>/{name}.md"),
            &format!("---\n{front_matter}\n---\nA {name}: {MARKUP}"),
        )?;
    }
    let page = render(sandbox, &["report"], "")?;
    page.has("<title>shop · Wont</title>")?
        .has("2 of 2 notes")?
        .lacks("<img src=x")?
        .lacks("<img src=y")?;
    let shown = page.0.matches("&lt;/script&gt;&lt;script&gt;document.title").count();
    ensure!(shown == 4, "a rule, a decision and two search results, but {shown}:\n{}", page.0);
    Ok(())
}

fn the_report_searches_ten_thousand_notes(sandbox: &mut Sandbox) -> Result<()> {
    for number in 0..10_000 {
        let text = if number == 7777 {
            "The Café opens early.".to_owned()
        } else {
            format!("Shelf {number} is full.")
        };
        sandbox.write(format!(".wont/notes/topic-{}/note-{number}.md", number % 40), &text)?;
    }
    render(sandbox, &["report"], "cafe%20topic:topic-17")?
        .has("1 of 10000 notes")?
        .has("The Café opens early.")?
        .lacks("is full")?;
    Ok(())
}

fn an_empty_report_says_what_to_do(sandbox: &mut Sandbox) -> Result<()> {
    render(sandbox, &["report"], "")?
        .has("No rules yet.")?
        .has("No notes yet.")?
        .lacks("http://")?
        .lacks("https://")?;
    Ok(())
}

fn the_demos_report_has_every_chart(sandbox: &mut Sandbox) -> Result<()> {
    let page = render(sandbox, &["demo", "--report", "demo.html"], "")?;
    page.has("<rect class=\"before\"")?
        .has("<rect class=\"after\"")?
        .has("<rect class=\"stable\"")?
        .has("<rect class=\"cost\"")?;
    page.has("superseded")?.has("<path d=")?.has("turned back")?;
    Ok(())
}
