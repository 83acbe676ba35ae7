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
        let mut end = 0;
        for (range, _) in credentials.find("", output) {
            assert!(end <= range.start && output.get(range.clone()).is_some());
            end = range.end;
        }
        match credentials.mask("", output) {
            Some(masked) => assert!(masked.contains(MASK)),
            None => assert!(!credentials.are_in(output)),
        }
    }
}
