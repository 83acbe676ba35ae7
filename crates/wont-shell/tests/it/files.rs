use wont_shell::{Change, unknown};

use crate::{Machine, script, shown};

fn changes(line: &str) -> String {
    let text = |text: &Option<String>| text.as_deref().map_or("?".into(), unknown::display);
    let changes = script(line).changes.into_iter().map(|made| {
        let change = match &made.change {
            Change::Overwrite(new) => format!("= {}", text(new)),
            Change::Append(new) => format!("+ {}", text(new)),
            Change::Modify(new) => format!("~ {}", text(new)),
            Change::Receive(source) => format!("< {}", shown(source)),
            Change::MoveAway => "moved".into(),
            Change::Delete => "deleted".into(),
        };
        format!("{} {change}", shown(&made.path).trim_start_matches("/p/"))
    });
    changes.collect::<Vec<_>>().join("; ")
}

#[test]
fn changes_are_named_with_their_text() {
    for (line, expected) in [
        ("echo hi > f", "f = hi\n"),
        ("printf 'k=%s\\n' a b >> f", "f + k=a\nk=b\n"),
        ("> f", "f = "),
        ("make &> log 2>/dev/null", "log = ?"),
        ("make 2> err >&2", "err = ?"),
        ("d=src; cat <<E > ${d}/f\n$TOKEN $(date)\nE", "src/f = from-outside …\n"),
        ("cat > f <<-'E'\n\t$x\n\tE", "f = $x\n"),
        ("{ echo a; echo b; } | sudo tee -a f g >/dev/null", "f + a\nb\n; g + a\nb\n"),
        ("cat a.js > f", "f < /p/a.js"),
        ("sed -i 's/old/new/g; s|a|b\\|c|' *.js", "a.js ~ new\nb|c; b.js ~ new\nb|c"),
        ("sed -i '' -e '/drop/d' a.js", "a.js ~ "),
        ("sed -i.safe '2a added' a.js", "a.js ~ added"),
        ("perl -pi -e 's{old}{new}' a.js", "a.js ~ new"),
        ("sed 's/a/b/' a.js", ""),
        ("cp a.js src", "src/a.js < /p/a.js"),
        ("cp -n a.js b.js", ""),
        ("mv a.js{,.bak}", "a.js moved; a.js.bak < /p/a.js"),
        ("git -C src mv c.ts d.ts", "src/c.ts moved; src/d.ts < /p/src/c.ts"),
        ("git rm -r src; git rm --cached a.js", "src deleted"),
        ("rm -f -- * \"\"", "a.js deleted; app deleted; b.js deleted; src deleted"),
        ("rm '*.js' \"app/[id]\"/*", "*.js deleted; app/[id]/page.tsx deleted"),
        ("cd gone; rm a.js", "gone/a.js deleted; a.js deleted"),
        ("cd gone && rm a.js", "gone/a.js deleted"),
        ("mkdir new; cd new; rm a.js", "new/a.js deleted"),
        ("truncate -s 0 f; touch g; dd if=a.js of=~/h", "f = ; g + ; /home/u/h = ?"),
        ("curl -sLo f https://example.com", "f = ?"),
        ("curl -sO https://example.com/a.js?v=1", "a.js = ?"),
        ("scp host:lib/a.js .; scp a.js host:", "a.js = ?"),
        (
            "rsync -a src/ app; rsync -a src app; rsync -an src app",
            "app < /p/src; app/src < /p/src",
        ),
        ("tar cfz a.tgz src", "a.tgz = ?"),
        ("npm pkg set a=b", "package.json ~ pkg set a=b"),
        ("pushd src; cd ../app; popd; rm a.js", "a.js deleted"),
        ("if [ -d src ]; then cd src; else cd app; fi; rm c.ts", "src/c.ts deleted"),
        ("f=a.js; [ -f b.js ] || f=b.js; [ ! -e app ] || f=src/$f; rm $f", "src/a.js deleted"),
        ("if a; then cd src; fi; rm c.ts", ""),
        ("ssh host 'rm a.js'; docker exec c rm a.js", ""),
    ] {
        assert_eq!(changes(line), expected, "{line}");
    }
}

#[test]
fn an_unknown_path_names_the_command_that_lists_it() {
    for line in [
        "find . -delete",
        "find . | xargs rm",
        "rm $(find .)",
        "find . | while read -r f; do rm \"$f\"; done",
    ] {
        let script = script(line);
        assert_eq!(unknown::source(&script.unplaced[0].path.to_string_lossy()), Some(0), "{line}");
        assert!(script.opaque && script.changes.is_empty(), "{line}");
    }
}

#[test]
fn reads_and_opaque_programs_are_noted() {
    let script = script("head -n 5 a.js; sed -n 1p b.js; cat < .env; git status | grep x");
    assert_eq!(
        script.reads.iter().map(|path| shown(path)).collect::<Vec<_>>(),
        ["/p/a.js", "/p/b.js", "/p/.env"]
    );
    assert!(!script.opaque);
    assert!(crate::script("sudo prettier --write .").opaque);
}

#[test]
fn input_comes_from_the_line_or_from_a_file() {
    for (line, input) in [
        ("a <<< x", "x\n"),
        ("cat a.js | a", "on disk\n"),
        ("echo x > f; echo y >> f; a < f", "x\ny\n"),
    ] {
        let script = script(line);
        assert_eq!(
            script.input(script.commands.len() - 1, &Machine).as_deref(),
            Some(input),
            "{line}"
        );
    }
}
