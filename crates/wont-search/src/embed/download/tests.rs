use std::cell::{Cell, RefCell};
use std::thread;

use tiny_http::{Header, Response, Server};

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
    /// In seconds.
    pauses: Vec<u64>,
}

/// Downloads into a folder that holds `before`, from a server that gives these answers in turn.
/// The body of a 429 is also its `Retry-After`.
fn run(before: &[(&str, &str)], answers: &[(u16, &str)]) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in before {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let server = Server::http("127.0.0.1:0").unwrap();
    let base = format!("http://{}", server.server_addr());
    let pauses = RefCell::new(Vec::new());
    let (result, ranges) = thread::scope(|scope| {
        let serving = scope.spawn(|| {
            let ranges = server.incoming_requests().zip(answers.iter().cycle()).map(
                |(request, &(status, body))| {
                    let range = request.headers().iter().find(|header| header.field.equiv("Range"));
                    let range = range.map(|header| header.value.to_string());
                    let mut response = Response::from_string(body).with_status_code(status);
                    if status == 429 {
                        response.add_header(Header::from_bytes("Retry-After", body).unwrap());
                    }
                    request.respond(response).unwrap();
                    range
                },
            );
            ranges.collect()
        });
        let sleep = |pause: Duration| pauses.borrow_mut().push(pause.as_secs());
        let downloader = Downloader { agent: agent(None), sleep: &sleep };
        let told = Cell::new(0);
        let result = downloader.fetch_all(&base, &[FILE], folder.path(), &|bytes| told.set(bytes));
        server.unblock();
        assert!(result.is_err() || told.get() == FILE.size);
        (result, serving.join().unwrap())
    });
    let files = fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap());
    let files = files.map(|file| {
        (file.file_name().into_string().unwrap(), fs::read_to_string(file.path()).unwrap())
    });
    Outcome { result, ranges, files: files.collect(), pauses: pauses.take() }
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
        let outcome = run(before, &[(status, body)]);
        outcome.result.unwrap();
        assert_eq!(outcome.ranges, ranges, "{before:?}");
        assert_eq!(outcome.files, [(FILE.name.into(), CONTENT.into())], "{before:?}");
    }
}

#[test]
fn a_wrong_answer_leaves_nothing_behind() {
    for (status, cause) in [(200, "not the published file"), (404, "404")] {
        let outcome = run(&[], &[(status, "<html>Sign in</html>")]);
        let message = outcome.result.unwrap_err().to_string();
        assert!(message.contains("/weights.bin") && message.contains(cause), "{message}");
        assert_eq!((outcome.files, outcome.pauses), (vec![], vec![]));
    }
}

#[test]
fn a_busy_server_is_asked_again_without_losing_what_has_arrived() {
    let answers = [(429, "7"), (503, "Down"), (429, "86400"), (206, "bc")];
    let outcome = run(&[("weights.bin.part", "a")], &answers);
    outcome.result.unwrap();
    assert_eq!(outcome.pauses, [7, 2, 60]);
    assert_eq!(outcome.files, [(FILE.name.into(), CONTENT.into())]);

    let outcome = run(&[], &[(429, "soon")]);
    assert!(outcome.result.unwrap_err().to_string().contains("429"));
    assert_eq!((outcome.pauses, outcome.files), (vec![1, 2, 4, 8], vec![]));
}

#[test]
fn a_download_that_is_cut_goes_on_where_it_stopped() {
    use std::io::{BufRead, BufReader};

    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let base = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for answer in
            ["200 OK\r\nContent-Length: 3\r\n\r\na", "206 OK\r\nContent-Length: 2\r\n\r\nbc"]
        {
            let (mut stream, _) = listener.accept().unwrap();
            BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
            write!(stream, "HTTP/1.1 {answer}").unwrap();
        }
    });
    let folder = tempfile::tempdir().unwrap();
    let downloader = Downloader { agent: agent(None), sleep: &|_| () };
    downloader.fetch_all(&base, &[FILE], folder.path(), &|_| ()).unwrap();
    assert_eq!(fs::read_to_string(folder.path().join(FILE.name)).unwrap(), CONTENT);
}

#[test]
fn the_proxy_is_the_one_for_the_scheme() {
    let chosen = |url: &str, variables: &str| {
        let variable = |name: &str| {
            variables
                .split(';')
                .find_map(|it| it.strip_prefix(name)?.strip_prefix('='))
                .map(Into::into)
        };
        let proxy = proxy::from_variables(url, &variable)?;
        let used = proxy.filter(|proxy| !proxy.is_no_proxy(&url.parse().unwrap()));
        Ok::<_, String>(used.map(|it| format!("{} {}:{}", it.protocol(), it.host(), it.port())))
    };
    let (secure, plain) = ("https://cdn.hub.test", "http://hub.test");
    for (url, variables, expected) in [
        (secure, "ALL_PROXY=socks5://all:1;HTTPS_PROXY=http://tls:2", Some("HTTP tls:2")),
        (secure, "https_proxy=;ALL_PROXY=socks5h://all:1;http_proxy=web:3", Some("SOCKS5h all:1")),
        (secure, "http_proxy=me:pw@web:3", Some("HTTP web:3")),
        (plain, "HTTPS_PROXY=tls:2;http_proxy=web:3", Some("HTTP web:3")),
        (plain, "HTTPS_PROXY=tls:2", None),
        (secure, "HTTPS_PROXY=tls:2;NO_PROXY=localhost, hub.test", None),
        (secure, "HTTPS_PROXY=tls:2;no_proxy=*", None),
        (secure, "HTTPS_PROXY=tls:2;no_proxy=ub.test,", Some("HTTP tls:2")),
    ] {
        assert_eq!(chosen(url, variables).unwrap().as_deref(), expected, "{variables}");
    }
    let error = chosen(secure, "HTTPS_PROXY=gopher://me:pw@tls").unwrap_err();
    assert!(error.contains("HTTPS_PROXY") && !error.contains("pw"), "{error}");
}
