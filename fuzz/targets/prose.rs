//! What a person, an agent or a test runner says: claims, restrictions, conclusions and failed tests.

#![cfg_attr(fuzzing, no_main)]

use wont_core::claims::Account;
use wont_core::outcome::Failures;
use wont_core::past_tasks::{gist, wording};
use wont_core::restrictions;
use wont_core::wishes::{Wish, offers_to_drop_tests};
use wont_fuzz::plain_and_windows;

wont_fuzz::target!(check);

fn check(input: &[u8]) {
    let (plain, _) = plain_and_windows(input);
    let windows = plain.replace('\n', "\r\n");
    let claims = |text: &str| Vec::from_iter(Account::read(text).claims.iter().map(|it| it.what));
    assert_eq!(claims(&plain), claims(&windows));

    let failures = Failures::read(&plain);
    assert!(failures.tests.len() <= failures.count);
    assert_eq!(failures.count, Failures::read(&windows).count);

    for sentence in restrictions::sentences(&plain) {
        assert!(plain.contains(sentence));
        restrictions::is_restriction(sentence);
    }
    Wish::all_in(&plain, offers_to_drop_tests(&plain));
    gist(&plain);
    wording::subject_of(&plain);
    wording::title_of(&plain);
    wording::is_routine(&plain);
}
