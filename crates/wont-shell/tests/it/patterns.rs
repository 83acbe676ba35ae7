use wont_shell::CommandPattern;

use crate::script;

/// A pattern, lines that it matches and lines that it does not.
const CASES: &[(&str, &[&str], &[&str])] = &[
    ("npm", &["npm", "sudo /usr/bin/npm ci", "npm.cmd i"], &["pnpm i", "grep npm x", "echo npm"]),
    (
        "git push",
        &["git -C x -c a=b --no-pager push -u o"],
        &["git stash push", "git -C push status", "git"],
    ),
    (
        "git push --force",
        &["git push o --force", "git push -uf"],
        &["git push", "git push --force-with-lease"],
    ),
    ("git push --force*", &["git push --force-with-lease=x"], &["git push"]),
    (
        "git commit --no-verify",
        &["git commit -nm x"],
        &["git commit -m --no-verify", "git commit -mn"],
    ),
    ("git add .", &["git add -v ."], &["git add ./a", "git add -A"]),
    ("git checkout -b", &["git checkout -b x"], &["git checkout x"]),
    ("rm -rf", &["rm -fr x", "rm -f x -R", "rm --recursive --force x"], &["rm -r x", "rm -- -rf"]),
    (
        "npm test",
        &["npm run test", "npm t", "npm -w a test -- -u"],
        &["npm run test:e2e", "npm install test"],
    ),
    ("npm run test*", &["npm test", "npm run test:e2e"], &["npm run build"]),
    ("npm install", &["npm i x", "npm add x"], &["npm run install", "npm ci"]),
    ("pnpm lint", &["pnpm --filter web run lint", "pnpm -r lint"], &["pnpm --filter lint build"]),
    ("bun test", &["bun test a"], &["bun run test"]),
    ("cargo test", &["cargo +nightly --locked test", "cargo t"], &["cargo build -p test"]),
    (
        "kubectl delete -n prod",
        &["kubectl --namespace=prod delete x"],
        &["kubectl -n dev delete x"],
    ),
    (
        "terraform apply -auto-approve",
        &["terraform -chdir=x apply --auto-approve"],
        &["terraform apply -a"],
    ),
    ("docker compose down", &["docker compose -f a.yml down"], &["docker compose up down"]),
    ("tool deploy", &["tool --config x deploy", "tool -v deploy"], &["tool show deploy"]),
    ("tool --env prod", &["tool --env prod"], &["tool --env dev"]),
    ("npx eslint", &["npx -y eslint@9 ."], &["eslint .", "npx tsc eslint"]),
    ("uv run pytest -x", &["uv run --with a pytest t -vx"], &["pytest -x", "uv run pytest"]),
    ("python -m pip install", &["python -u -m pip -q install a"], &["python -m pip list"]),
    ("prisma db push", &["pnpm prisma db push", "npx prisma db push"], &["prisma db pull"]),
    (
        "./scripts/check.sh",
        &["scripts/check.sh", "bash scripts/check.sh"],
        &["cat scripts/check.sh"],
    ),
];

#[test]
fn patterns_match_commands_and_not_lookalikes() {
    for (text, hits, misses) in CASES {
        let pattern = CommandPattern::parse(text).unwrap();
        let matches =
            |line| script(line).commands.iter().any(|command| pattern.matches(&command.invocation));
        hits.iter().for_each(|line| assert!(matches(line), "`{text}` misses `{line}`"));
        misses.iter().for_each(|line| assert!(!matches(line), "`{text}` hits `{line}`"));
        assert_eq!(
            CommandPattern::parse(&pattern.to_string()).unwrap().invocation(),
            pattern.invocation()
        );
    }
}

#[test]
fn what_is_not_one_command_is_refused() {
    for text in ["", "--force", "a && b", "a 'b"] {
        assert!(CommandPattern::parse(text).is_err(), "{text}");
    }
}
