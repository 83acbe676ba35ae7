use std::cell::Cell;
use std::thread;

use tiny_http::{Response, Server};

use super::*;

const CONTENT: &str = "abc";
const FILE: Published = Published {
    name: "weights.bin",
    size: 3,
    sha256: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
};

struct Outcome {
    result: Result<()>,
    /// The `Range` header of each request.
    ranges: Vec<Option<String>>,
    files: Vec<(String, String)>,
}

/// Downloads into a folder that holds `before`, from a server that always gives the same answer.
fn run(before: &[(&str, &str)], status: u16, body: &str) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in before {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let server = Server::http("127.0.0.1:0").unwrap();
    let base = format!("http://{}", server.server_addr());
    let (result, ranges) = thread::scope(|scope| {
        let serving = scope.spawn(|| {
            let ranges = server.incoming_requests().map(|request| {
                let range = request.headers().iter().find(|header| header.field.equiv("Range"));
                let range = range.map(|header| header.value.to_string());
                request.respond(Response::from_string(body).with_status_code(status)).unwrap();
                range
            });
            ranges.collect()
        });
        let agent = Agent::config_builder().proxy(None).build().into();
        let told = Cell::new(0);
        let result = fetch_all(&agent, &base, &[FILE], folder.path(), &|bytes| told.set(bytes));
        server.unblock();
        assert!(result.is_err() || told.get() == FILE.size);
        (result, serving.join().unwrap())
    });
    let files = fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap());
    let files = files.map(|file| {
        (file.file_name().into_string().unwrap(), fs::read_to_string(file.path()).unwrap())
    });
    Outcome { result, ranges, files: files.collect() }
}

#[test]
fn only_what_is_missing_or_damaged_is_fetched() {
    let resumed = Some("bytes=1-".to_owned());
    for (before, status, body, ranges) in [
        (&[][..], 200, CONTENT, vec![None]),
        (&[("weights.bin", CONTENT)], 500, "", vec![]),
        (&[("weights.bin", "abd")], 200, CONTENT, vec![None]),
        (&[("weights.bin.part", "a")], 206, "bc", vec![resumed.clone()]),
        (&[("weights.bin.part", "a")], 200, CONTENT, vec![resumed]),
        (&[("weights.bin.part", "abcd")], 200, CONTENT, vec![None]),
    ] {
        let outcome = run(before, status, body);
        outcome.result.unwrap();
        assert_eq!(outcome.ranges, ranges, "{before:?}");
        assert_eq!(outcome.files, [(FILE.name.into(), CONTENT.into())], "{before:?}");
    }
}

#[test]
fn a_wrong_answer_leaves_nothing_behind() {
    for (status, cause) in [(200, "not the published file"), (404, "404")] {
        let outcome = run(&[], status, "<html>Sign in</html>");
        let message = outcome.result.unwrap_err().to_string();
        assert!(message.contains("/weights.bin") && message.contains(cause), "{message}");
        assert_eq!(outcome.files, []);
    }
}
