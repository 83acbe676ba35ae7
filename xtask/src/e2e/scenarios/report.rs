//! The report, in a real browser, by mouse and by keyboard.

use super::prelude::*;
use crate::e2e::browser::Browser;

scenarios![
    the_report_follows_a_rule_that_was_saved_in_mid_session,
    the_report_shows_stored_markup_as_text,
    the_report_searches_whole_notes_and_back_returns,
    the_report_searches_ten_thousand_notes_and_maps_every_topic,
    an_empty_report_says_what_to_do,
    every_figure_of_the_demos_report_opens_to_its_calls,
    the_demos_report_is_read_by_keyboard_and_on_a_phone,
];

const ROWS: &str = "main .rows > li";
const DEMO: [&str; 3] = ["demo", "--report", "demo.html"];

fn open(sandbox: &Sandbox, args: &[&str]) -> Result<Browser> {
    Browser::open(sandbox, sandbox.wont(args)?.trim())
}

fn the_report_follows_a_rule_that_was_saved_in_mid_session(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.wont(&["install"])?;
    sandbox.stand_in("npm", "true")?;
    let rule = json!({"id": "pnpm", "text": "Use pnpm here, not npm.", "kind": "correction", "when": "run npm"});
    let tries = ["npm ci", "npm install left-pad", "npm run build"].map(bash);
    let played = sandbox
        .session()
        .prompt("Install the packages for the shop", [bash("npm install"), say("Installed.")])
        .prompt("No, never npm here: it broke the deploy", [remember(rule), say("Noted.")])
        .prompt("Now add left-pad and build it", tries.into_iter().chain([say("I could not.")]))
        .play()?;
    played.main[7].news.has("Use pnpm here")?;

    let mut page = open(sandbox, &["report"])?;
    let tokens = sandbox.wont_json(&["status"])?["tokens_added"].to_string();
    page.text(".headlines")?.has(&format!("{tokens}\ntokens added"))?;
    page.text("main")?.has("Nothing needs you.")?;
    page.click("mistakes stopped")?;
    page.finds(ROWS, 3)?;
    page.text("main")?.has("npm ci")?.has("npm install left-pad")?.has("npm run build")?;
    page.click("pnpm")?;
    page.text("main")?.has("1 before the rule, in 1 session")?.has("3 stopped, in 1 session")?;
    page.text("main")?.has("finds it broken 4 times")?;
    ensure!(sandbox.wont_json(&["replay", "pnpm"])?["rules"][0]["broken"] == 4);
    page.tab_to("1 before the rule")?;
    page.press("Enter")?;
    page.finds(ROWS, 1)?;
    page.text(ROWS)?.has("npm install")?.lacks("left-pad")?;
    page.back()?;
    page.focused()?.has("1 before the rule")?;
    page.finish()
}

fn the_report_shows_stored_markup_as_text(sandbox: &mut Sandbox) -> Result<()> {
    const MARKUP: &str =
        "</script><script>document.title='taken'</script><img src=x onerror=alert(1)>";
    const LINKS: &str = "[a](javascript:alert(1)) ![b](https://example.com/b.png) [[<i>c</i>]]";
    for (name, front_matter) in
        [("rule", "when: run npm"), ("decision", "kind: decision\nrejected: <img src=y>")]
    {
        sandbox.write(
            format!(".wont/notes/\"><img src=z>/{name}.md"),
            &format!("---\n{front_matter}\n---\nA {name}: {MARKUP}\n\n{LINKS}\n\n<iframe src=w>"),
        )?;
    }
    let mut page = open(sandbox, &["report"])?;
    ensure!(page.evaluate("document.title")? == "shop · Wont");
    let views = [
        ("Rules", MARKUP),
        ("Decisions", "<img src=y>"),
        ("Map", "<img src=z>"),
        ("Notes", MARKUP),
        ("A decision", "<iframe src=w>"),
    ];
    for (view, text) in views {
        page.click(view)?;
        page.text("main")?.has(text)?;
        page.finds("main :is(img, script, iframe, [href^=javascript])", 0)?;
    }
    page.finish()
}

fn the_report_searches_whole_notes_and_back_returns(sandbox: &mut Sandbox) -> Result<()> {
    let write = |id: &str, text: &str| sandbox.write(format!(".wont/notes/{id}.md"), text);
    let long = "A line of no interest.\n\n".repeat(500);
    let table = "| Plan | Price |\n|---|---|\n| Gold | 9 |";
    write(
        "long",
        &format!(
            "---\nowner: Marigold\n---\nLong, see [[db]].\n\n## Prices\n\n{table}\n\n{long}Zeppelin."
        ),
    )?;
    write("path", &format!("{}パスを確認する", "設定の説明。".repeat(400)))?;
    write("bus", "バスで行く")?;
    write("wide", "ＡＰＩ at the Café")?;
    write("db", "The target.")?;
    for number in 0..101 {
        write(&format!("db-{number}"), "Of the db.")?;
    }
    let mut page = open(sandbox, &["report"])?;
    page.press("/")?;
    let searches = [
        ("パス", "path"),
        ("ﾊﾟｽ", "path"),
        ("バス", "bus"),
        ("api cafe", "wide"),
        ("marigold", "long"),
        ("ZEPPELIN", "long"),
    ];
    for (words, id) in searches {
        page.type_text(words)?;
        page.finds(ROWS, 1)?;
        ensure!(page.text(&format!("{ROWS} code"))?.0 == id, "{words} does not find {id}");
    }
    page.press("Enter")?;
    page.press("Enter")?;
    page.text("article")?.has("Zeppelin.")?.lacks("|---")?;
    page.text("article th")?.has("Plan")?;
    page.text("article h3")?.has("Prices")?;
    page.click("db")?;
    ensure!(page.evaluate("location.hash")? == "#/note/db");
    page.text("article")?.has("The target.")?;
    page.back()?;
    page.back()?;
    ensure!(page.evaluate("document.querySelector('input').value")? == "ZEPPELIN");
    page.finds(ROWS, 1)?;
    page.finish()?;

    let file = sandbox.wont(&["report"])?;
    let mut page = Browser::open(sandbox, &format!("{}#/note/path", file.trim()))?;
    page.text("article")?.has("パスを確認する")?;
    page.finish()
}

fn the_report_searches_ten_thousand_notes_and_maps_every_topic(
    sandbox: &mut Sandbox,
) -> Result<()> {
    for number in 0..10_000 {
        let text = match number {
            7777 => "The Café opens *early*. See [[note-1]].".to_owned(),
            _ => format!("Shelf {number} is full."),
        };
        sandbox.write(format!(".wont/notes/topic-{}/note-{number}.md", number % 40), &text)?;
    }
    let mut page = open(sandbox, &["report"])?;
    page.click("Map")?;
    page.finds(".map li", 40)?;
    page.finds(".map path", 1)?;
    let size = "parseFloat(getComputedStyle(document.querySelector('.map .name')).fontSize)";
    ensure!(page.evaluate(size)?.as_f64() >= Some(14.0), "the labels are too small");
    page.click("topic-17")?;
    page.text("[role=status]")?.has("250 notes")?;
    page.click("Show more")?;
    page.finds(ROWS, 80)?;
    page.click("All topics")?;
    page.press("/")?;
    page.type_text("cafe")?;
    page.text("main")?.has("1 of 10,000 notes")?.has("The Café opens early.")?.lacks("is full")?;
    page.finish()
}

fn an_empty_report_says_what_to_do(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.write(".wont/notes/torn.md", "---\nwhen: [\n---\nTorn.")?;
    let mut page = open(sandbox, &["report"])?;
    page.text(".needs")?.has("not installed")?.has("wont install")?.has("wont edit torn")?;
    page.text("main")?.has("No rules yet.")?.lacks("Nothing needs you")?;
    for (view, text) in [("Notes", "No notes yet."), ("Past tasks", "wont ingest")] {
        page.click(view)?;
        page.text("main")?.has(text)?;
    }
    page.finish()
}

fn every_figure_of_the_demos_report_opens_to_its_calls(sandbox: &mut Sandbox) -> Result<()> {
    let mut page = open(sandbox, &DEMO)?;
    let figures =
        "[...document.querySelectorAll('a.headline, a.outcome')].map((it) => it.innerText)";
    let figures: Vec<String> = serde_json::from_value(page.evaluate(figures)?)?;
    ensure!(figures.len() > 10, "{figures:?}");
    for figure in figures {
        let number = figure.split_whitespace().next().unwrap_or_default();
        page.click(&figure)?;
        let total = page.text(".total")?.0;
        ensure!(number != "0" && total.starts_with(&format!("{number} ")), "{figure}: {total}");
        page.back()?;
    }
    page.click("Decisions")?;
    page.text(".superseded")?.has("Superseded by postgres")?;
    page.click("Past tasks")?;
    page.click("What it did")?;
    page.click("Sessions")?;
    page.back()?;
    page.finds("details[open]", 1)?;
    page.press("/")?;
    page.type_text("plan.md")?;
    page.finds(ROWS, 1)?;
    page.click("Clear out the old build files")?;
    page.text("main")?.has("make clean")?;
    page.finish()
}

fn the_demos_report_is_read_by_keyboard_and_on_a_phone(sandbox: &mut Sandbox) -> Result<()> {
    let mut page = open(sandbox, &DEMO)?;
    page.tab_to("false claims caught")?;
    page.press("Enter")?;
    page.text("main")?.has("All tests pass")?;
    page.back()?;
    page.tab_to(", on ")?;
    let last = page.focused()?.0;
    page.press("ArrowLeft")?;
    let bar = page.focused()?.0;
    let day = bar.split_once(", on ").filter(|_| bar != last).context("no other bar")?.1;
    page.press("Enter")?;
    page.text("h1")?.has(day)?;
    page.text(ROWS)?.has(day)?;

    page.set_width(360)?;
    for view in ["Overview", "Rules", "Past tasks", "Sessions", "Notes", "Decisions", "Map"] {
        page.click(view)?;
        let fits = page.evaluate("document.documentElement.scrollWidth <= innerWidth")?;
        ensure!(fits == true, "{view} is wider than a phone");
    }
    page.finish()
}
