//! The ways of writing one act. Only what does the same belongs here, and not what is merely alike.

/// Programs, their leading words or `*`, and the groups of flags that mean the same. The first row that fits counts.
pub(super) const FLAGS: &[(&str, &str, &[&str])] = &[
    ("rm cp", "*", &["-r -R --recursive", "-f --force"]),
    ("chmod chown", "*", &["-R --recursive"]),
    ("sed", "*", &["-i --in-place"]),
    (
        "git",
        "commit",
        &["-n --no-verify", "-a --all", "-m --message", "-s --signoff", "-S --gpg-sign"],
    ),
    ("git", "push", &["-f --force", "-d --delete", "-u --set-upstream", "-n --dry-run"]),
    ("git", "add", &["-A --all", "-f --force", "-u --update", "-p --patch"]),
    ("git", "clean", &["-f --force", "-n --dry-run"]),
    ("git", "rebase", &["-i --interactive"]),
    ("git", "pull", &["-r --rebase"]),
    ("git", "switch", &["-c --create", "-f --force"]),
    ("git", "tag", &["-a --annotate", "-s --sign", "-m --message", "-f --force", "-d --delete"]),
    ("git", "*", &["-f --force", "-d --delete"]),
    (
        "gh",
        "pr create",
        &[
            "-d --draft",
            "-B --base",
            "-t --title",
            "-b --body",
            "-f --fill",
            "-l --label",
            "-r --reviewer",
            "-a --assignee",
        ],
    ),
    ("gh", "pr merge", &["-s --squash", "-m --merge", "-r --rebase", "-d --delete-branch"]),
    ("gh", "pr review", &["-a --approve", "-r --request-changes", "-c --comment", "-b --body"]),
    ("gh", "api", &["-X --method"]),
    (
        "gh",
        "issue create",
        &["-t --title", "-b --body", "-l --label", "-a --assignee", "-p --project"],
    ),
    (
        "npm pnpm yarn bun",
        "add|install|i|remove|rm|un|uninstall|update|publish|link|audit|ls|list",
        &["-g --global", "-D --save-dev --dev", "-f --force", "-E --save-exact --exact"],
    ),
    ("pip pip3", "install", &["-U --upgrade", "-e --editable", "-r --requirement"]),
    ("kubectl helm oc", "*", &["-n --namespace", "-A --all-namespaces"]),
    ("docker podman", "compose down|rm", &["-v --volumes"]),
    ("docker-compose", "down|rm", &["-v --volumes"]),
    ("docker podman", "rm", &["-v --volumes", "-f --force"]),
    ("docker podman docker-compose", "*", &["-a --all", "-d --detach"]),
    ("cargo", "*", &["-r --release", "-p --package", "--workspace --all"]),
    ("jest vitest", "*", &["-u --update --updateSnapshot"]),
    ("curl", "*", &["-X --request", "-k --insecure"]),
];

/// Programs, a subcommand, and its other names.
pub(super) const SUBCOMMANDS: &[(&str, &str, &str)] = &[
    ("composer", "require", "req r"),
    ("cargo", "test", "t"),
    ("cargo", "build", "b"),
    ("cargo", "check", "c"),
    ("cargo", "run", "r"),
    ("npm pnpm", "test", "t tst"),
    ("npm pnpm", "run", "run-script"),
    ("npm", "install", "add"),
    ("npm pnpm bun", "install", "i"),
    ("npm pnpm bun", "remove", "rm un uninstall"),
];

/// A command, and others that say what it does.
///
/// In `given`, plain words lead, a word with `*` may stand anywhere, `a|b` is either flag, and `$` is the value of
/// the flag before it or else the next word. In `means`, `$` is that value and `...` the remaining arguments.
pub(super) struct Row {
    pub given: &'static str,
    /// Arguments that make it another act.
    pub unless: &'static str,
    pub means: &'static [&'static str],
}

const fn row(given: &'static str, means: &'static [&'static str]) -> Row {
    Row { given, unless: "", means }
}

impl Row {
    const fn unless(self, unless: &'static str) -> Self {
        Self { unless, ..self }
    }
}

const NEW_BRANCH: &[&str] = &["git checkout -b $", "git switch -c $"];
const MANAGE: &[&str] =
    &["python manage.py ...", "python3 manage.py ...", "manage.py ...", "django-admin ..."];
const NOT_A_POST: &str = "*GET *PATCH *DELETE";

/// A rule on an old name alone, as on `gradle` or `docker-compose`, is about that name, so those rows go one way.
pub(super) const COMMANDS: &[Row] = &[
    row("python", &["python3 ..."]),
    row("python3", &["python ..."]),
    row("python3.*", &["python ...", "python3 ..."]),
    row("py", &["python ...", "python3 ..."]),
    row("pip", &["pip3 ..."]),
    row("pip3", &["pip ..."]),
    row("pip3.*", &["pip ...", "pip3 ..."]),
    row("py.test", &["pytest ..."]),
    row("python* manage.py", MANAGE),
    row("manage.py", MANAGE),
    row("django-admin", MANAGE),
    row("php artisan", &["artisan ..."]),
    row("sail artisan", &["php artisan ...", "artisan ..."]),
    row("artisan", &["php artisan ..."]),
    row("rake db:*", &["rails ..."]),
    row("gmake", &["make ..."]),
    row("gradle", &["gradlew ..."]),
    row("mvn", &["mvnw ..."]),
    row("docker-compose", &["docker compose ..."]),
    row("terraform apply -destroy", &["terraform destroy ..."]),
    row("git stage", &["git add ..."]),
    row("git checkout -b|-B $", NEW_BRANCH),
    row("git switch -c|-C|--create|--force-create $", NEW_BRANCH),
    row("git worktree add -b|-B $", NEW_BRANCH),
    row("git branch $", NEW_BRANCH).unless("-*"),
    row("git push +*", &["git push --force ..."]),
    row("git push :*", &["git push --delete ..."]).unless(":"),
    row("git commit core.hooksPath=/dev/null", &["git commit --no-verify ..."]),
    row("git push core.hooksPath=/dev/null", &["git push --no-verify ..."]),
    row("glab mr create", &["gh pr create ..."]),
    row("gh pr new", &["gh pr create ..."]),
    row("gh issue new", &["gh issue create ..."]),
    row("gh api */pulls -f|-F|--field|--raw-field|--input", &["gh pr create ..."])
        .unless("*GET draft=true"),
    row("gh api */pulls draft=true", &["gh pr create --draft ..."]).unless(NOT_A_POST),
    row("gh api */pulls/*/merge *PUT", &["gh pr merge ..."]),
    row("gh api */issues -f|-F|--field|--raw-field|--input", &["gh issue create ..."])
        .unless(NOT_A_POST),
    row(
        "gh api */issues/*/comments -f|-F|--field|--raw-field|--input",
        &["gh pr comment ...", "gh issue comment ..."],
    )
    .unless(NOT_A_POST),
];

#[cfg(test)]
mod tests {
    #[test]
    fn no_row_begins_with_a_wildcard() {
        for row in super::COMMANDS {
            assert!(row.given.starts_with(|it: char| it.is_ascii_alphanumeric()), "{}", row.given);
        }
    }
}
