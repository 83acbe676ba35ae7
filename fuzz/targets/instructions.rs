//! An instruction file, and the rules that the audit proposes for it.

#![cfg_attr(fuzzing, no_main)]

use wont_audit::directives::{Reach, mentions, read};
use wont_core::rule::Rule;
use wont_fuzz::plain_and_windows;

wont_fuzz::target!(check);

fn check(input: &[u8]) {
    let (plain, windows) = plain_and_windows(input);
    let directives = read(&plain, &Reach::default());
    assert_eq!(directives, read(&windows, &Reach::default()));
    assert_eq!(mentions(&plain), mentions(&windows));
    for directive in directives {
        assert!(!directive.lines.is_empty() && *directive.lines.end() <= plain.lines().count());
        for proposal in directive.proposals {
            Rule::compile(&proposal.spec, &proposal.sentence).expect("a proposal is a valid rule");
        }
    }
}
