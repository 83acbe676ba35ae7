use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use wont_shell::{Change, ShellError, analyze};

use crate::{Machine, script};

fn outcome(line: &str) -> Result<usize, ShellError> {
    analyze(line, Path::new("/p"), &Machine).map(|script| script.commands.len())
}

#[test]
fn nesting_is_followed_to_its_limit_and_refused_beyond() {
    for (open, close) in [
        ("( ", " )"),
        ("{ ", "; }"),
        ("a $(", ")"),
        ("a <(", ")"),
        ("if a; then ", "; fi"),
        ("sudo ", ""),
    ] {
        let nested = |depth| format!("{}a{}", open.repeat(depth), close.repeat(depth));
        assert!(outcome(&nested(60)).is_ok(), "{open}");
        assert_eq!(outcome(&nested(70)), Err(ShellError::TooDeep), "{open}");
    }
    for open in ["(", "$(", "${a:-", "\"$(", "$((", "case a in a) ", "a <<E\n$(", "f() { "] {
        assert_eq!(outcome(&open.repeat(20_000)), Err(ShellError::TooDeep), "{open}");
    }
}

#[test]
fn what_multiplies_is_refused() {
    let calls: String = (0..40).map(|n| format!("f{n}() {{ f{0}; f{0}; }}\n", n + 1)).collect();
    for line in
        [format!("a {}", "{1,2}".repeat(40)), format!("x=y{}", "; x=$x$x".repeat(60)), calls + "f0"]
    {
        assert_eq!(outcome(&line), Err(ShellError::TooLarge), "{line}");
    }
    assert_eq!(outcome(&format!("rm {}", "a/".repeat(100_000))), Err(ShellError::TooLarge));
    assert_eq!(outcome(&format!("echo '{}'", "a".repeat(2 << 20))), Err(ShellError::TooLarge));
    assert!(script(":(){ :|:& };:").forks_endlessly);
    assert!(!script("f() { a && f; }; f").forks_endlessly);
}

#[test]
fn a_large_heredoc_is_read_whole() {
    let text = "it's a (line) of \"text\" {\n".repeat(100_000);
    for tag in ["E", "'E'"] {
        assert!(
            script(&format!("cat > f <<{tag}\n{text}E")).changes[0].change
                == Change::Overwrite(Some(text.clone()))
        );
    }
}

const FRAGMENTS: &str = " | | |\n|\n|;|&|&&|(|)|((|))|{|}|[[ | ]]|[|]|'|\"|`|\\|$|$(|${|$'|<|>|<<|<<-|<<<|<(|E|a|x=|x+=|é|\0|\u{fffd}|~|*|,|..|\
    99999999999|2|#|%|/|:-|=|-|--|-c|-i|if |then |fi|for |in |do |done|case |esac|;;|function |! |time |cd |rm |cp |sed |\
    eval |bash |xargs |find |-exec |printf |echo |git |ssh |npx |env |read |set |docker exec |heroku run ";

proptest! {
    #![proptest_config(ProptestConfig { cases: 4_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_gives_a_sound_script_or_an_error(
        parts in prop::collection::vec(prop::sample::select(FRAGMENTS.split('|').chain(["|"]).collect::<Vec<_>>()), 0..14),
    ) {
        if let Ok(script) = analyze(&parts.concat(), Path::new("/p"), &Machine) {
            for (index, command) in script.commands.iter().enumerate() {
                prop_assert!(command.requires.iter().all(|&earlier| earlier < index));
            }
            prop_assert!(script.changes.iter().all(|change| change.path.has_root()));
        }
    }
}
