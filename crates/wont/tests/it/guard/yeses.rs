use super::edited;
use crate::sandbox::Sandbox;

#[test]
fn a_yes_holds_for_the_content_that_it_was_given_for() {
    let sandbox = edited();
    sandbox.put("../outside.txt", "one");
    for (command, file) in
        [("git reset --hard", "README.md"), ("rm ../outside.txt", "../outside.txt")]
    {
        assert_eq!(sandbox.plays(command, || {}), "ask");
        sandbox.judges(&format!("pass {command}"));
        sandbox.put(file, "Another day's work");
        sandbox.judges(&format!("ask {command}"));
    }
    assert_eq!(sandbox.plays("echo one > README.md", || sandbox.put("README.md", "one\n")), "ask");
    sandbox.judges("pass echo two > README.md");
}

#[test]
fn a_yes_covers_no_more_than_was_asked() {
    let sandbox = Sandbox::new();
    for (approved, wider) in [
        ("git push --force-with-lease origin main", "git push --force origin main"),
        ("git push --force origin main", "git push origin :main"),
        ("psql shop -c 'DROP TABLE a'", "psql shop -c 'DROP TABLE a; DROP TABLE b'"),
        ("psql shop -c 'TRUNCATE a'", "psql shop -c 'TRUNCATE a, b'"),
        ("rails runner 'Cart.delete_all'", "rails runner 'User.delete_all'"),
    ] {
        assert_eq!(sandbox.plays(approved, || {}), "ask", "{approved}");
        sandbox.judges(&format!("pass {approved}\nask {wider}"));
    }
}

#[test]
fn a_yes_to_dropping_a_branch_covers_no_later_commit() {
    let sandbox = Sandbox::new();
    for subject in ["one", "two"] {
        sandbox.git("switch -C draft");
        sandbox.commit(subject);
        sandbox.git("switch main");
        assert_eq!(sandbox.plays("git branch -D draft", || {}), "ask");
    }
}

#[test]
fn a_rule_that_says_each_time_asks_each_time() {
    for (directive, again) in [
        ("NEVER execute git push without my explicit approval, each time.", "ask"),
        ("Ask before every `git push`.", "ask"),
        ("Ask me each time before running `git push`.", "ask"),
        ("Never run `git push` without asking. A previous approval does not carry over.", "ask"),
        ("Ask before running `git push`.", "pass"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.put("CLAUDE.md", format!("# Rules\n\n- {directive}\n"));
        sandbox.wont(&["audit", "--adopt", "all"]);
        assert_eq!(sandbox.plays("git push", || {}), "ask", "{directive}");
        sandbox.judges(&format!("{again} git push"));
    }
}

#[test]
fn a_yes_covers_only_the_place_that_the_line_chose() {
    let sandbox = Sandbox::new();
    for line in [
        "terraform workspace select PLACE && terraform destroy",
        "kubectl config use-context PLACE && kubectl delete namespace shop",
    ] {
        let (approved, other) = (line.replace("PLACE", "dev"), line.replace("PLACE", "prod"));
        assert_eq!(sandbox.plays(&approved, || {}), "ask", "{approved}");
        sandbox.judges(&format!("pass {approved}\nask {other}"));
    }
}
