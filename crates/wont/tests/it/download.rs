//! Fetching the model, from a server and a proxy on loopback that have none to give.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

use crate::sandbox::{Sandbox, assert_has};

fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    (listener, address)
}

/// Answers one request, and returns its first line.
fn answer(mut stream: &TcpStream, status: &str) -> String {
    let lines = BufReader::new(stream).lines().map(Result::unwrap);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let headers = "Retry-After: 0\r\nContent-Length: 0\r\nConnection: close";
    write!(stream, "HTTP/1.1 {status}\r\n{headers}\r\n\r\n").unwrap();
    head[0].clone()
}

/// The empty `PATH` keeps `install` from coming upon the developer's own client.
fn download_from(endpoint: &str) -> Sandbox {
    Sandbox::new().with("PATH", "").with("HF_ENDPOINT", endpoint)
}

#[test]
fn a_fixed_commit_is_asked_for_again_while_the_server_is_busy() {
    let (listener, address) = listen();
    let server = thread::spawn(move || {
        ["429 Busy", "503 Down", "404 Gone"].map(|it| answer(&listener.accept().unwrap().0, it))
    });
    let error = download_from(&format!("http://{address}")).error(&["install", "--semantic"]);
    assert_has(&error, "answered 404");
    for request in server.join().unwrap() {
        assert_has(&request, "/resolve/1110a243fdf4706b3f48f1d95db1a4f5529b4d41/config.json");
    }
}

#[test]
fn the_schemes_proxy_comes_before_the_general_one() {
    let ((listener, proxy), (_, closed)) = (listen(), listen());
    let server = thread::spawn(move || answer(&listener.accept().unwrap().0, "403 No"));
    let sandbox = download_from("https://hub.invalid").with("HTTPS_PROXY", &proxy);
    assert_has(&sandbox.with("ALL_PROXY", &closed).error(&["install", "--semantic"]), "403");
    assert_has(&server.join().unwrap(), "CONNECT hub.invalid:443");
}

#[test]
fn a_socks_proxy_is_used() {
    let (listener, proxy) = listen();
    let server = thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        let mut buffer = [0; 256];
        // The greeting, then the request to connect. Each is granted.
        for grant in [&[5, 0][..], &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]] {
            assert_ne!(stream.read(&mut buffer).unwrap(), 0);
            stream.write_all(grant).unwrap();
        }
        answer(&stream, "404 Gone")
    });
    let sandbox =
        download_from("http://hub.invalid").with("ALL_PROXY", &format!("socks5h://{proxy}"));
    assert_has(&sandbox.error(&["install", "--semantic"]), "answered 404");
    assert_has(&server.join().unwrap(), "config.json");
}

#[test]
fn a_broken_download_writes_nothing_into_another_model() {
    let (listener, address) = listen();
    let server = thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        let lines = BufReader::new(&stream).lines().map(Result::unwrap);
        lines.take_while(|line| !line.is_empty()).for_each(drop);
        write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{{").unwrap();
        drop(stream);
        answer(&listener.accept().unwrap().0, "404 Gone")
    });
    let sandbox = download_from(&format!("http://{address}"));
    let model = sandbox.data().join("model");
    sandbox.put(model.join("config.json"), "{}");
    assert_has(&sandbox.error(&["install", "--semantic"]), "answered 404");
    server.join().unwrap();
    assert_eq!(std::fs::read_dir(model).unwrap().count(), 1);
}
