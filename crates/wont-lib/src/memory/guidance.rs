//! What the agent is told of a correction that it has saved, so that it writes a rule that holds.

use wont_core::learning::corrected;
use wont_core::learning::open_routes::Author;
use wont_core::note::{Kind, Note};
use wont_core::spec::Action;
use wont_store::notes::Catalog;

use crate::app::App;
use crate::sessions;

const FEWEST_BREAKS: usize = 2;
const MOST_OTHER_RULES: usize = 200;

pub(super) fn for_agent(app: &App, catalog: &Catalog, id: &str, note: &Note) -> Vec<String> {
    let Some(rule) = note.rule.as_deref() else {
        let hint = "Nothing enforces this. If it is about a command, a change or a reply, call again with `id` and `when`.";
        return Vec::from_iter((note.kind == Kind::Correction).then(|| hint.to_owned()));
    };
    if note.status.has_ended() {
        return Vec::new();
    }
    if !rule.forbids && rule.needs.is_empty() {
        let hint = "This is only advice, shown once. If such a call is itself the mistake, call again with `id` and `breaks`.";
        return Vec::from_iter(
            (note.kind == Kind::Correction && rule.files().next().is_some())
                .then(|| hint.to_owned()),
        );
    }
    let others = catalog
        .active()
        .filter(|card| card.id != id && card.role.is_none())
        .filter_map(|card| card.rule.as_deref());
    let others = Vec::from_iter(
        others.filter(|it| it.action > Action::Tell && it.check.is_none()).take(MOST_OTHER_RULES),
    );
    let verdict = sessions::current(app).and_then(|ledger| {
        corrected::verdict(
            rule,
            &others,
            ledger.entries().collect(),
            sessions::detached_world(app),
            &wont_guards::Guards,
        )
    });
    let mut lines = Vec::from_iter(verdict);
    let files = || {
        let names = wont_git::query(&app.project.root, &["ls-files", "-z"]).unwrap_or_default();
        names.split_terminator('\0').map(str::to_owned).collect()
    };
    let examples = app.examples();
    let routes = Author {
        rule,
        spec: &note.spec,
        text: &note.summary,
        examples: &examples,
        others,
        files: &files,
    }
    .open_routes();
    if !routes.is_empty() {
        lines.push(format!(
            "It lets through: {}. If one is the same mistake, add it by `id`.",
            routes.join(", ")
        ));
    }
    if note.spec.breaks.len() < FEWEST_BREAKS && !rule.is_about_work() {
        lines.push("It has too few examples to prove it. Call again with `id`, three other ways to make the mistake as `breaks` and two near misses as `keeps`.".to_owned());
    }
    lines
}
