//! Going on after a command has shown what that would remove.

use crate::sandbox::{Sandbox, assert_has};

#[test]
fn a_plan_with_removals_is_asked_about_until_a_new_one_has_none() {
    let sandbox = Sandbox::new();
    let decision = |line| sandbox.propose(line).decision;
    assert_eq!(decision("terraform apply -auto-approve"), "");
    let plan = "\x1b[1mPlan:\x1b[0m 1 to add, 0 to change, 12 to destroy.";
    sandbox.ran("terraform -chdir=infra plan -out p | tail", true, plan);
    assert_has(&sandbox.propose("cd infra && terraform apply p").text, "12 to destroy");
    assert_eq!(decision("terraform -chdir=infra apply -auto-approve"), "ask");
    for line in
        ["terraform -chdir=dns apply", "cd infra; terraform plan; terraform apply -refresh-only"]
    {
        assert_eq!(decision(line), "", "{line}");
    }
    sandbox.ran(
        "cd infra; terraform plan | tail",
        true,
        "No changes. Your infrastructure matches.",
    );
    assert_eq!(decision("terraform -chdir=infra apply -auto-approve"), "");
}

#[test]
fn each_planner_is_heard_also_inside_a_task() {
    for (shown, output, applied) in [
        ("pulumi preview", "Resources:\n    - 2 to delete\n    7 unchanged", "pulumi up --yes"),
        ("npx cdk diff", "[-] AWS::S3::Bucket Uploads destroy", "npx cdk deploy --all"),
        ("make plan", "Plan: 0 to add, 0 to change, 1 to destroy.", "make ship"),
        (
            "npx drizzle-kit push",
            "You're about to delete users table with 9 items\nAborted",
            "yes | npx drizzle-kit push",
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox.put("Makefile", "plan:\n\ttofu plan\nship:\n\ttofu apply -auto-approve\n");
        sandbox.ran(shown, !output.ends_with("Aborted"), output);
        assert_eq!(sandbox.propose(applied).decision, "ask", "{applied}");
    }
}

#[test]
fn a_push_is_not_forced_over_commits_that_git_warned_of() {
    let sandbox = Sandbox::new();
    sandbox.git("switch -c pay");
    let decision = |line| sandbox.propose(line).decision;
    sandbox.ran("git push", false, " ! [rejected]        pay -> pay (non-fast-forward)");
    assert_eq!(decision("git push -f"), "");
    sandbox.ran("git push", false, " ! [rejected]        pay -> pay (fetch first)");
    for line in ["git push -f", "git push origin +pay", "git push --force origin HEAD"] {
        assert_eq!(decision(line), "ask", "{line}");
    }
    assert_eq!(decision("git push -f origin other"), "");
    sandbox.ran("git pull --rebase", true, "Successfully rebased and updated refs/heads/pay.");
    assert_eq!(decision("git push -f"), "");
}
