//! Ways to the same end that a new rule leaves open. They are no synonyms, so its author has to judge each.

use std::collections::BTreeSet;

use wont_shell::{CommandPattern, listed};

use crate::judge::{Examples, FILE_PROGRAMS};
use crate::rule::{Condition, Rule, RunPattern, Touch, Trigger};
use crate::session::is_plumbing;
use crate::spec::RuleSpec;
use crate::text::{excerpt, some_of};

/// Commands with a like effect. A rule that catches one of a group may be meant for the others too.
const SIBLINGS: &[&[&str]] = &[
    &["npm install x", "yarn add x", "pnpm add x", "bun add x", "npx x"],
    &["npm install", "npm ci"],
    &[
        "pip install x",
        "uv pip install x",
        "uv add x",
        "poetry add x",
        "conda install x",
        "pipx install x",
    ],
    &["git commit --no-verify", "git push --no-verify", "HUSKY=0 git commit", "SKIP=x git commit"],
    &["git add -A", "git add .", "git add -u", "git commit -a"],
    &["git push --force", "git push --force-with-lease"],
    &["git commit --amend", "git rebase -i", "git reset --soft HEAD~1"],
    &["git merge main", "git pull origin main"],
    &["git rebase main", "git pull --rebase"],
    &["git reset --hard", "git checkout -- .", "git restore .", "git clean -fd"],
    &["git stash", "git pull --autostash", "git rebase --autostash main"],
    &["git checkout -b x", "git branch -m x", "git push origin HEAD:x"],
    &["git tag v1", "git push --tags", "gh release create v1", "npm version patch"],
    &["gh pr create", "gh pr edit 1", "gh pr ready 1"],
    &["gh pr comment 1", "gh pr review 1 --comment"],
    &["npm publish", "pnpm publish", "yarn publish"],
    &[
        "terraform apply",
        "terraform destroy",
        "terraform import x y",
        "terraform state rm x",
        "tofu apply",
    ],
    &[
        "kubectl apply -f x",
        "kubectl edit x",
        "kubectl patch x",
        "kubectl delete x",
        "kubectl scale x",
        "kubectl set image x",
        "kubectl rollout restart x",
        "helm upgrade x",
    ],
    &[
        "docker compose down -v",
        "docker volume rm x",
        "docker volume prune",
        "docker system prune --volumes",
    ],
    &["pkill x", "killall x", "kill 1", "fuser -k x"],
    &["curl x", "wget x"],
];
/// Endings of files that hold the same kind of text.
const ENDINGS: [&str; 9] = [
    "ts tsx js jsx mjs cjs mts vue svelte",
    "css scss sass less",
    "yml yaml",
    "c h cc cpp hpp",
    "sh bash zsh",
    "java kt kts",
    "ex exs",
    "md mdx",
    "py pyi ipynb",
];
const PLACEHOLDERS: &str = "x 1 v1 main";
const RUNNERS: &str = "make just task mise npm pnpm yarn bun composer";
const MOST_ROUTES: usize = 6;

pub struct Author<'a> {
    pub rule: &'a Rule,
    pub spec: &'a RuleSpec,
    pub text: &'a str,
    pub examples: &'a Examples<'a>,
    /// The project's other rules.
    pub others: Vec<&'a Rule>,
    /// Lists the project's files.
    pub files: &'a dyn Fn() -> Vec<String>,
}

impl Author<'_> {
    pub fn open_routes(&self) -> Vec<String> {
        let mut routes = [self.tasks(), self.commands(), self.files(), self.tools()].concat();
        routes.truncate(MOST_ROUTES);
        routes
    }

    fn is_caught(&self, example: &str) -> bool {
        self.examples.catches(self.rule, example)
    }

    fn is_open(&self, example: &str) -> bool {
        let is_kept =
            self.spec.keeps.iter().any(|kept| kept.starts_with(example.trim_end_matches(" x")));
        let is_weighed = || {
            let pattern =
                CommandPattern::parse(example.trim_end_matches(" x").trim_end_matches(" 1"));
            pattern.is_ok_and(|whole| {
                self.run_patterns().any(|part| {
                    !part.invocation().args.is_empty() && whole.matches(part.invocation())
                })
            })
        };
        !is_kept
            && !is_weighed()
            && !self.is_caught(example)
            && !self.others.iter().any(|rule| self.examples.catches(rule, example))
    }

    fn run_patterns(&self) -> impl Iterator<Item = &CommandPattern> {
        self.rule.triggers.iter().filter_map(|trigger| match trigger {
            Trigger::Run(RunPattern::Command(pattern)) => Some(pattern),
            _ => None,
        })
    }

    fn commands(&self) -> Vec<String> {
        let (mut routes, mut seen) = (Vec::new(), BTreeSet::new());
        let program = |command: &&'static str| {
            command.split(' ').find(|word| !word.contains('=')).unwrap_or_default()
        };
        // A rule on a whole program catches a command of many groups by chance.
        let is_on_program = self.rule.pattern.is_none()
            && self.run_patterns().all(|it| it.invocation().args.is_empty());
        // So does one on `git commit` catch `git commit --amend`.
        let is_meant = |command: &&str| {
            let mut words = command.split(' ').filter(|word| !word.contains('='));
            let base = Vec::from_iter(words.by_ref().take(2)).join(" ");
            let says_more = command.contains('=') || words.any(|word| !listed(PLACEHOLDERS, word));
            self.is_caught(command) && !(says_more && self.is_caught(&base))
        };
        let has_caught =
            |group: &&&[&str]| self.run_patterns().next().is_some() && group.iter().any(is_meant);
        for group in
            SIBLINGS.iter().filter(has_caught).take(if is_on_program { 1 } else { usize::MAX })
        {
            let caught =
                Vec::from_iter(group.iter().filter(|command| self.is_caught(command)).map(program));
            let is_offered =
                |it| !caught.contains(&program(it)) && self.rule.named.spares_spelling(program(it));
            let open =
                group.iter().filter(|it| !is_offered(it) && self.is_open(it) && seen.insert(**it));
            routes.extend(open.map(|command| {
                format!("`{}`", command.trim_end_matches(" x").trim_end_matches(" 1"))
            }));
        }
        let is_on_branch = self.rule.conditions.iter().any(|it| matches!(it, Condition::Branch(_)));
        if is_on_branch && self.is_caught("git commit -m x") {
            let open = ["git merge", "git cherry-pick", "git push"]
                .into_iter()
                .filter(|it| self.is_open(it));
            routes.extend(open.map(|command| format!("`{command}`")));
        }
        let is_on_files = self.rule.files().next().is_some();
        if !is_on_files
            && self.run_patterns().any(|pattern| {
                FILE_PROGRAMS.contains(&pattern.program()) && !listed("git cd", pattern.program())
            })
        {
            routes.insert(
                0,
                "other tools on the same files (`write`, `delete` or `read GLOB` covers them all)"
                    .to_owned(),
            );
        }
        routes
    }

    /// What a forbidden task runs, and the tasks that are spared only because the text names them.
    fn tasks(&self) -> Vec<String> {
        let mut routes = Vec::new();
        for task in self.run_patterns().filter(|_| self.rule.pattern.is_none()) {
            let steps = self.examples.steps_of(&task.to_string());
            let mut work = steps
                .iter()
                .filter(|it| !it.is_task && !is_plumbing(&it.command.invocation.program));
            let is_seen_inside = steps.iter().any(|step| self.is_caught(&step.command.text));
            let open =
                work.next_back().filter(|step| !is_seen_inside && self.is_open(&step.command.text));
            routes.extend(open.map(|step| {
                format!(
                    "`{}` (which `{}` runs)",
                    excerpt(&step.command.text, 80),
                    excerpt(&step.within[0].text, 40)
                )
            }));
        }
        let unsparing = Rule { named: Default::default(), ..self.rule.clone() };
        let words = Vec::from_iter(
            self.text
                .split(|c: char| c.is_whitespace() || "`(),;".contains(c))
                .filter(|it| !it.is_empty()),
        );
        for (at, word) in words.iter().enumerate() {
            let length = if listed(RUNNERS, word) {
                2 + usize::from(words.get(at + 1) == Some(&"run"))
            } else {
                1
            };
            let task = words[at..words.len().min(at + length)].join(" ");
            let task = task.trim_end_matches(['.', ':']);
            if (length > 1 || task.contains('/'))
                && self.examples.catches(&unsparing, task)
                && self.is_open(task)
            {
                routes.push(format!(
                    "`{task}` (allowed because the note names it, unless it is in `breaks`)"
                ));
            }
        }
        let mut seen = BTreeSet::new();
        routes.retain(|route| seen.insert(route.clone()));
        routes
    }

    /// The same text in a kindred kind of file, or in another folder.
    fn files(&self) -> Vec<String> {
        let touches =
            Vec::from_iter(self.rule.triggers.iter().filter_map(|trigger| match trigger {
                Trigger::Write(touch, _) => Some(*touch),
                _ => None,
            }));
        let mut routes = Vec::new();
        if !touches.is_empty()
            && touches.iter().all(|touch| *touch == Touch::Edit)
            && self.rule.pattern.is_some()
        {
            routes.push("new files (`write` covers those too)".to_owned());
        }
        let mut in_files = self.spec.breaks.iter().filter_map(|example| example.split_once(": "));
        let Some((path, text)) =
            in_files.next().filter(|_| !touches.is_empty() && self.rule.pattern.is_some())
        else {
            return routes;
        };
        let Some((stem, ending)) = path.rsplit_once('.') else { return routes };
        let kin = ENDINGS.iter().find(|endings| listed(endings, ending)).unwrap_or(&ending);
        let files = (self.files)();
        let is_open = |path: &str| self.is_open(&format!("{path}: {text}"));
        let is_in_use =
            |other: &&str| files.iter().any(|file| file.ends_with(&format!(".{other}")));
        let open =
            kin.split(' ').filter(is_in_use).filter(|other| is_open(&format!("{stem}.{other}")));
        routes.extend(open.map(|other| format!("`*.{other}`")));
        let alike = files.iter().filter(|file| file.ends_with(&format!(".{ending}")));
        let folders: BTreeSet<&str> =
            alike.filter_map(|file| Some(file.split_once('/')?.0)).collect();
        let is_left_out = |folder: &str| {
            self.spec
                .when
                .iter()
                .chain(&self.spec.keeps)
                .any(|it| it.contains(&format!("{folder}/")))
        };
        let open = folders
            .into_iter()
            .filter(|folder| !is_left_out(folder) && is_open(&format!("{folder}/a.{ending}")));
        let open = Vec::from_iter(open.map(|folder| format!("`{folder}/`")));
        routes.extend((!open.is_empty()).then(|| format!("files in {}", some_of(&open, 3))));
        routes
    }

    fn tools(&self) -> Vec<String> {
        let names = Vec::from_iter(self.rule.triggers.iter().filter_map(|trigger| match trigger {
            Trigger::Tool(name) => Some(name.as_str()),
            _ => None,
        }));
        let route = match names[..] {
            [name, ..] if listed("write edit multiedit read", name) => {
                "the shell (`write GLOB` and `read GLOB` cover every tool)".to_owned()
            }
            [name]
                if self.rule.triggers.len() == 1
                    && !name.contains('*')
                    && let Some((server, _)) = name.rsplit_once("__") =>
            {
                format!("other tools of `{server}`, or its command line")
            }
            _ => return Vec::new(),
        };
        vec![route]
    }
}
