//! The parser against `bash -n`, which checks syntax and runs nothing.

use std::path::Path;
use std::process::{Command, Stdio};

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngSeed, TestRunner};
use wont_shell::{Blind, Script, analyze};

/// The program that stands in each hole `§` of a form at the bottom.
const PROBE: &str = "probe";

const LEAVES: &[&str] = &[
    "probe",
    "probe if then fi { } do done esac case in ]] [[ ! function f for x do",
    "probe 'a)' \"b)\" \\) $'c\\')' $\"d\" a#b",
    "x=1 y[1]+=2 probe",
    "2>&1 {fd}>/dev/null 99999<&- probe",
    "probe ${x:-'}'} \"${x#*\"/\"}\" ${#x} ${x[@]:1:2} ${!x*} $[ (1 + 2) ] $(( (1) << 2 ))",
    "probe <<E\n) ' \"\nE\n:",
    "probe 3<<-'E' <<<x\n\t$(\n\tE\n:",
    "probe \\\n a # it's )\n:",
];

const FORMS: &[&str] = &[
    "§; §",
    "§\n\n§",
    "§ &\n§",
    "§ &&\n§",
    "§||§",
    "{ §; } |& { §; }",
    ": |\n time -p cat <(§)",
    "! { §; }",
    "!(§)",
    "! time -p { §; }",
    "time -p -- ! { §; }",
    "( § )",
    "( (§ ) )",
    "((: ); §)",
    "{(§ )}",
    "{ { §; } } {fd}>/dev/null",
    ": $( § ) \"$( § )\"",
    ": ${x:-$( § )} $(( $( § ) + 1 ))",
    "x=(if \"$( § )\" # it's\n case [1]=done)",
    "x=()\nif §; then §; fi",
    "declare -a x=({ [[ for)\n§",
    "x=1 if; §",
    ">/dev/null { a; §",
    "if §; then §; elif §\nthen §; else §; fi",
    "if(§ )then(§ )fi",
    "if [[ a ]] then §; ((1)) else [[ b ]] fi",
    "{ §; [[ a ]] }",
    "[[ ( -f a )]] && §",
    "[[(-f a)]]&&§",
    "[[\t-f a\t]] || §",
    "[[ a && # it's\n b \\\n]] && §",
    "[[ $x =~ ^(a|b)[[:space:]]+$ && $x == a]]b && $x < ']]' ]] && §",
    "[[ -n $( § ) ]]",
    "(( x = (1 + 2) > 1 )) && §",
    "while §; do §; done",
    "until ((x)) do §; done",
    "for x in a; do §; done",
    "for x in do done; { §; }",
    "for x\nin a\n{\n§\n}",
    "set a; for x do §; done",
    "set a; for x; { §; }",
    "for ((i = 0; i < 2; i++)) { §; }",
    "for((;;));do §;done",
    "select x in a; { §; }",
    "case a in a) §;; (b|esac) §;& if) ;;& *) §; esac",
    "case esac\nin\n(in) §\n;;\n[[) ;; esac",
    "case a in esac; §",
    "( case a in a) §;; esac ) | ( case a in a) §;; esac | cat )",
    "case a in a) §; [[ a ]] esac",
    "f() { §; }; f",
    "g ( )\n( § ); g",
    "function h\n{ §; }; h",
    "function i() if §; then :; fi; i",
    "j() [[ $( § ) ]]; j",
    "function k (( $( § ) )); k",
    "coproc { §; }",
    "coproc name { §; }",
    "coproc name ( § )",
    "coproc name while §; do :; done",
];

fn lines() -> impl Strategy<Value = String> {
    select(LEAVES).prop_map(String::from).prop_recursive(3, 12, 4, |inner| {
        (select(FORMS), prop::collection::vec(inner, 4)).prop_map(|(form, parts)| {
            parts.iter().fold(form.to_owned(), |line, part| line.replacen('§', part, 1))
        })
    })
}

fn is_bash(line: &str) -> bool {
    let mut bash = Command::new("bash");
    bash.env_clear().args(["-n", "-c", line]).stdin(Stdio::null());
    let output = bash.output().unwrap();
    // A fault in `[[ … ]]` is only printed.
    output.status.success() && output.stderr.is_empty()
}

fn read(line: &str) -> Script {
    analyze(line, Path::new("/p"), &Blind).unwrap_or_else(|error| panic!("{line}: {error}"))
}

fn probes(script: &Script) -> usize {
    script.commands.iter().filter(|command| command.invocation.program == PROBE).count()
}

#[test]
fn every_form_is_read_with_every_command_in_it() {
    for form in FORMS {
        for leaf in LEAVES {
            let line = form.replace('§', leaf);
            let script = read(&line);
            assert_eq!(script.syntax_error, None, "{line}");
            assert!(probes(&script) >= line.matches(PROBE).count(), "{line}");
        }
    }
}

#[test]
fn what_bash_accepts_is_parsed_and_no_command_is_missed() {
    let config = ProptestConfig {
        cases: 600,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    // The bash of macOS rejects many of the forms, and the runner fails if too few are left.
    let config = ProptestConfig { max_global_rejects: 20_000, ..config };
    let checked = TestRunner::new(config).run(&lines(), |line| {
        prop_assume!(is_bash(&line));
        let script = read(&line);
        prop_assert_eq!(&script.syntax_error, &None, "{}", line);
        prop_assert!(probes(&script) >= line.matches(PROBE).count(), "{}", line);
        Ok(())
    });
    checked.unwrap();
}

#[test]
fn the_commands_in_a_line_that_does_not_parse_are_still_found() {
    for line in [
        "if true; then probe",
        "foreach x (a b) probe; end",
        "ls *(.) && probe )",
        "echo \"it; probe",
        "echo $(ls; probe",
        "[[ -f a && probe",
        "ls\nfi; probe | ; done",
        "echo $(fi; probe)",
    ] {
        let script = read(line);
        assert!(script.syntax_error.is_some(), "{line}");
        assert_eq!(probes(&script), 1, "{line}");
    }
    assert_eq!(probes(&read("bash -c 'probe; fi'; echo `probe; fi` ${ probe; }")), 3);
}
