//! A credential file and a call's output, parted by NUL.

#![cfg_attr(fuzzing, no_main)]

use wont_core::secrets::{Credentials, MASK};

wont_fuzz::target!(check);

fn check(input: &[u8]) {
    let input = String::from_utf8_lossy(input);
    let (file, output) = input.split_once('\0').unwrap_or((&input, &input));
    for path in [".env", "credentials.json", ".npmrc"] {
        let mut credentials = Credentials::default();
        credentials.add_file(path, file);
        assert!(
            credentials.find("", output).into_iter().all(|(range, _)| output.get(range).is_some())
        );
        match credentials.mask("", output) {
            Some(masked) => assert!(masked.contains(MASK)),
            None => assert!(!credentials.are_in(output)),
        }
    }
}
