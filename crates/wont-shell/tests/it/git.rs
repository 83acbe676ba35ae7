use wont_shell::git::{Commit, Git, Pathspecs, Staging};

use crate::{Machine, script, shown};

fn commit(line: &str) -> Commit {
    let script = script(line);
    Commit::read(&script, script.commands.len() - 1, &Machine).unwrap()
}

#[test]
fn a_commit_message_is_found_wherever_it_comes_from() {
    for (line, message) in [
        ("git commit -m one --message=two", Some("one\n\ntwo")),
        ("git -c user.name=x commit -qamone", Some("one")),
        ("git commit -F - <<E\none\nE", Some("one")),
        ("echo one > m && git commit -F m", Some("one")),
        ("git commit --file a.js", Some("on disk")),
        ("git commit --amend --no-edit", None),
    ] {
        assert_eq!(commit(line).message.as_deref(), message, "{line}");
    }
}

#[test]
fn a_commit_tells_flags_from_paths() {
    let expected =
        Commit { message: Some("-a".into()), pathspecs: vec!["a.js".into()], ..Commit::default() };
    assert_eq!(commit("git commit -m -a -- a.js"), expected);
    assert!(commit("git commit -am x").all);
}

#[test]
fn an_add_is_read_in_its_folder() {
    let script = script("git -C src -C .. -C app add -Af x");
    let git = Git::read(&script.commands[0]).unwrap();
    assert_eq!(shown(&git.folder), "/p/app");
    assert_eq!(git.staging(), Some((Staging::Add { untracked: true, ignored: true }, &["x"][..])));
}

#[test]
fn pathspecs_take_folders_and_globs_less_their_exclusions() {
    let pathspecs = Pathspecs::new("/p".as_ref(), &["src", "*.md", ":!src/gen"]);
    let taken = ["/p/src/a.ts", "/p/docs/a.md", "/p/src/gen/a.ts", "/p/a.js"]
        .map(|file| pathspecs.take(file.as_ref()));
    assert_eq!(taken, [true, true, false, false]);
}
