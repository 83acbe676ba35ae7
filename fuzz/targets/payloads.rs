//! A hook's input, as each agent would read it.

#![cfg_attr(fuzzing, no_main)]

use jiff::Timestamp;
use wont_agents::hook::{parse, render_unreadable};
use wont_fuzz::{handle, plain_and_windows};

wont_fuzz::target!(check);

fn check(input: &[u8]) {
    // A hook may open the file that this key names.
    let input = String::from_utf8_lossy(input).replace("transcript_path", "");
    let (plain, windows) = plain_and_windows(input.as_bytes());
    let mut last_event = None;
    for agent in wont_agents::all_agents() {
        let read = |text: &str| parse(agent, text.as_bytes(), Timestamp::UNIX_EPOCH);
        let answer = match read(&plain) {
            Ok(Some(incoming)) if last_event.as_ref() != Some(&incoming.event) => {
                assert!(read(&windows).is_ok_and(|other| other.is_some()));
                agent.render(&incoming.name, &handle(last_event.insert(incoming.event)))
            }
            Ok(_) => None,
            Err(error) => render_unreadable(agent, plain.as_bytes(), &error.to_string()),
        };
        if let Some(answer) = answer {
            assert!(answer.parse::<serde_json::Value>().is_ok_and(|json| json.is_object()));
        }
    }
}
