//! What the fuzz targets share. Commands are only ever text here: none is run.

mod machine;

use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use wont_core::event::{Event, EventKind, ToolAction, ToolCall};
use wont_core::judge::{EventAnalysis, RuleBook};
use wont_core::mutes::Mutes;
use wont_core::note::Scope;
use wont_core::observe::observe;
use wont_core::redacted::Redacted;
use wont_core::reply::Reply;
use wont_core::respond::{RuleContext, respond};

pub use self::machine::{FakeMachine, HOME, PROJECT};

/// Makes a program of a check on bytes. Outside `cargo fuzz` it checks standard input, so that
/// linting needs no libFuzzer and a finding can be replayed in an ordinary build.
#[macro_export]
macro_rules! target {
    ($check:ident) => {
        #[cfg(fuzzing)]
        libfuzzer_sys::fuzz_target!(|input: &[u8]| $check(input));

        #[cfg(not(fuzzing))]
        fn main() -> std::io::Result<()> {
            let mut input = Vec::new();
            std::io::Read::read_to_end(&mut std::io::stdin(), &mut input).map(|_| $check(&input))
        }
    };
}

/// The input as text with plain line ends, and the same as an editor on Windows saves it.
pub fn plain_and_windows(input: &[u8]) -> (String, String) {
    let plain = String::from_utf8_lossy(input).replace(['\r', '\u{feff}'], "");
    let windows = format!("\u{feff}{}", plain.replace('\n', "\r\n"));
    (plain, windows)
}

/// The moment before a call in the project.
pub fn before(tool: &str, action: ToolAction) -> Event {
    Event {
        session: String::new(),
        subagent: None,
        at: Default::default(),
        cwd: PROJECT.into(),
        branch: None,
        kind: EventKind::Before {
            call: ToolCall { id: String::new(), tool: tool.to_owned(), action },
        },
    }
}

/// Does with an event what a hook does under the built-in notes, and checks that it can be stored.
pub fn handle(event: &Event) -> Reply {
    handle_on(&FakeMachine::with_a_project(), event)
}

pub fn handle_on(machine: &FakeMachine, event: &Event) -> Reply {
    static BOOK: LazyLock<RuleBook> = LazyLock::new(built_in_rules);
    let stored = Redacted::new(event.clone());
    let json = serde_json::to_string(&stored).expect("an event is JSON");
    let read_back = serde_json::from_str::<Event>(&json).expect("a stored event reads back");
    assert_eq!(serde_json::to_string(&read_back).expect("an event is JSON"), json);

    let analysis = EventAnalysis::new(event, machine, &wont_guards::Guards);
    observe(&analysis);
    let mutes = Mutes::default();
    respond(
        &analysis,
        &RuleContext { book: &BOOK, mutes: &mutes, attended: true, can_record: true },
    )
    .reply
}

fn built_in_rules() -> RuleBook {
    static NOTES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../crates/wont-lib/builtin");
    let cards = NOTES.files().map(|file| {
        let note =
            wont_guards::validate(&String::from_utf8_lossy(file.contents())).expect("a valid note");
        let id = file.path().with_extension("").display().to_string();
        note.into_card(id, String::new(), Scope::Builtin, file.path().to_owned(), 0)
    });
    RuleBook::of(&cards.collect::<Vec<_>>())
}
