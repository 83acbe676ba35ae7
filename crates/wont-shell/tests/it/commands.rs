use wont_shell::unknown;

use crate::{script, shown};

/// Each command's program and arguments, with commas between the words.
fn commands(line: &str) -> String {
    let commands = script(line).commands.into_iter().map(|command| command.invocation);
    let words =
        commands.map(|invocation| [vec![invocation.program], invocation.args].concat().join(","));
    unknown::display(&words.collect::<Vec<_>>().join(" ; "))
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (line, expected) in cases {
        assert_eq!(commands(line), *expected, "{line}");
    }
}

#[test]
fn structure_is_followed() {
    check(&[
        ("a && b || c; d | e & f", "a ; b ; c ; d ; e ; f"),
        ("( (a) ); { b; }; ! c; time d", "a ; b ; c ; d"),
        ("if a; then b; elif c; then d; else e; fi", "a ; b ; c ; d ; e"),
        ("while a; do b; done; until c\ndo d\ndone", "a ; b ; c ; d"),
        ("for x in 1 2; do a $x; done", "a,1 ; a,2"),
        ("for ((i=0; i<3; i++)); do a $i; done", "a,…"),
        ("case $(a) in x|y) b;; (z) c;; *) d\nesac", "a ; b ; c ; d"),
        ("x=$(case 1 in 1) a;; esac); b", "a ; b"),
        ("f() { a \"$1\"; }; function g\n{ b; }\nf one", "a,one"),
        ("[[ $(a) =~ ^(x|y)$ && 1 < 2 ]] && b", "a ; test,… ; b"),
        ("((n = 1 << 2)); a $((n + $(b)))", "let,… ; b ; a,…"),
        ("a \\\n  b # c\nd &&\n\n e", "a,b ; d ; e"),
        ("diff <(a) <(b)", "a ; b ; diff,/dev/fd/63,/dev/fd/64"),
        ("a\r\nb x\r\n", "a ; b,x"),
        ("a done fi 2>&1 >/dev/null 3", "a,done,fi,3"),
        ("select x in 1; do a; done; coproc b", "a ; b"),
    ]);
}

#[test]
fn a_syntax_error_hides_no_command() {
    check(&[
        ("a\nb \"open", "a ; b,open"),
        ("a\nif b; then\nc", "a ; b ; c"),
        ("a\nfi", "a"),
        ("a <<E\nnever closed", "a"),
    ]);
}

#[test]
fn data_is_not_run() {
    check(&[
        ("a 'b $(c) `d`' \"e; f\" \\$g", "a,b $(c) `d`,e; f,$g"),
        ("a <<'E'\n$(b)\nE", "a"),
        ("a <<E\n$(b) `c` \\$(d)\nE\ne", "b ; c ; a ; e"),
        ("a \"x `b` $(c)\"", "b ; c ; a,x … …"),
        ("command -v rm", "command,-v,rm"),
        ("f() { a; }", ""),
    ]);
}

#[test]
fn words_are_expanded() {
    check(&[
        ("x='1 2'; a $x \"$x\" $none \"$none\"", "a,1,2,1 2,"),
        ("a ~ ~/x '~' of=~/y", "a,/home/u,/home/u/x,~,of=/home/u/y"),
        ("a {1,2}{x,y} {1..3} {} x{,.bak} '{a,b}'", "a,1x,1y,2x,2y,1,2,3,{},x,x.bak,{a,b}"),
        (
            "f=d/n.tar.gz; a ${f%.*} ${f%%.*} ${f##*/} ${f/n/m} ${u:-z} ${#f}",
            "a,d/n.tar,d/n,n.tar.gz,d/m.tar.gz,z,…",
        ),
        ("l=(1 '2 3'); l+=(4); a \"${l[@]}\" ${l[0]}", "a,1,2 3,4,1"),
        ("a $'x\\ty\\x21' r\"\"m", "a,x\ty!,rm"),
        (
            "a \"$(pwd)\" $(git rev-parse --show-toplevel)",
            "pwd ; git,rev-parse,--show-toplevel ; a,/p,/p",
        ),
        ("x=1 a $x; (y=2); b $y", "a ; b"),
        ("if a; then x=1; fi; b $x", "a ; b,…"),
        ("a \"${map[\"$key\"]}\"; b", "a,… ; b"),
        (
            "a <<< $'1\\n2' | b; while read x; do c $x; done <<< $'1\\n2'",
            "a ; b ; read,x ; c,1 ; read,x ; c,2",
        ),
        ("x=1; export y=2; z=3 sh -c 'a $x$y$z'", "export,y=2 ; sh,-c,a $x$y$z ; a,23"),
        ("a ${x:?}/y; source env.sh; b $z", "a,…/y ; source,env.sh ; b,…"),
        ("[ -n \"$x\" ] && a $x", "[,-n,…,] ; a,…"),
        ("for f in *.js; do a $f; done; b *.js", "a,a.js ; a,b.js ; b,*.js"),
    ]);
}

#[test]
fn a_heredoc_in_a_substitution_keeps_its_text() {
    let message = "fix: it's (really) \"done\" `now`\n\n1) one # two";
    let script = script(&format!("git commit -m \"$(cat <<'EOF'\n{message}\nEOF\n)\" && git push"));
    assert_eq!(script.commands[1].invocation.args[2], message);
    assert_eq!(script.commands[2].text, "git push");
}

#[test]
fn wrappers_are_seen_through() {
    for line in [
        "sudo -u root -- tool x",
        "env -i A=1 tool x",
        "timeout -s KILL 5 nice -n 3 nohup /usr/bin/tool x",
        "command tool x",
        "\\tool x",
        "npx -y @scope/tool@latest x",
        "pnpm --filter web exec tool x",
        "npm exec -- tool x",
        "uv run --with y python3 -m tool x",
        "bundle exec tool x",
        "mise exec node@20 -- tool x",
        "bash -euo pipefail -c 'tool \"$1\"' _ x",
        "su - app -c 'tool x'",
        "eval tool '\"x\"'",
        "echo 'tool x' | sh",
        "bash <<E\ntool x\nE",
        "bash <(echo tool x)",
        "cat > s.sh <<'E'\n#!/bin/bash\ntool $1\nE\nchmod +x s.sh && ./s.sh x",
        "t=$(mktemp); printf '%s\\n' 'tool x' > $t; . $t",
        "echo x | xargs -n1 tool",
        "echo x | xargs -I % sh -c 'tool %'",
        "find . -name y -exec tool x \\;",
        "ssh -p 22 host 'cd /srv && tool x'",
        "docker compose exec -T -u app db tool x",
        "kubectl -n a exec -it pod -- tool x",
        "trap 'tool x' EXIT",
    ] {
        assert!(commands(line).ends_with("tool,x"), "{line}: {}", commands(line));
    }
}

#[test]
fn text_shows_variables_but_not_their_outside_values() {
    let last = |line| script(line).commands.pop().unwrap();
    assert_eq!(last("cd web && CI=1 npm ci > log").text, "CI=1 npm ci");
    assert_eq!(last("f=--force; a $f \"$TOKEN\" 'x y'").text, "a --force \"$TOKEN\" 'x y'");
    assert_eq!(last("a \"$(cat .env)\"").text, "a \"$(cat .env)\"");
    let wrapped = last("A=1 env B=2 uv run pytest");
    assert_eq!(
        (&*wrapped.text, &*wrapped.wrapped_text),
        ("A=1 B=2 pytest", "A=1 env B=2 uv run pytest")
    );
    assert_eq!(last("docker exec db psql").remote.as_deref(), Some("db"));
}

#[test]
fn folders_are_followed() {
    for (line, folder) in [
        ("cd src && a", "/p/src"),
        ("(cd src); cd src | b; a", "/p"),
        ("cd; a", "/home/u"),
        ("cd \"$none\"; a", "/p"),
        ("pushd src; cd ../app; cd -; a", "/p/src"),
        ("env -C src a", "/p/src"),
        ("cd $(b); a", "/…"),
        ("cd src || exit 1; a", "/p/src"),
    ] {
        assert_eq!(shown(&script(line).commands.last().unwrap().cwd), folder, "{line}");
    }
}

#[test]
fn success_is_traced() {
    for (line, required, proven) in [
        ("a && b && z", "a b", "a b z"),
        ("a; z", "", "z"),
        ("a || z", "", ""),
        ("a || b && z", "", "z"),
        ("a | b && z", "b", "b z"),
        ("set -o pipefail; a | b && z", "a b", "a b z"),
        ("set -e\na\nz", "set a", "set a z"),
        ("a || exit 1; z", "a", "a z"),
        ("(a && b) && z &", "a b", ""),
        ("if a; then z; fi", "a", ""),
        ("! a && z", "", "z"),
        ("sh -c 'a' && z", "sh a", "sh a z"),
    ] {
        let commands = script(line).commands;
        let names = |keep: &dyn Fn(usize) -> bool| {
            let kept = (0..commands.len()).filter(|&index| keep(index));
            kept.map(|index| commands[index].invocation.program.as_str())
                .collect::<Vec<_>>()
                .join(" ")
        };
        assert_eq!(
            names(&|index| commands.last().unwrap().requires.contains(&index)),
            required,
            "{line}"
        );
        assert_eq!(names(&|index| commands[index].proven_by_status), proven, "{line}");
    }
}
