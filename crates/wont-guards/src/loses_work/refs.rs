//! Git commands that drop commits, stashes or the means to find them again.

use std::collections::HashSet;

use wont_shell::git::Git;
use wont_shell::{listed, unknown};

use super::{Judge, Loss, Step, enumerate};

const KEEP_COMMITS: &str =
    "Keep the commits first with `git branch backup`, or undo them with `git revert`.";
const KEEP_BRANCH: &str = "Keep the commits first with `git tag archive/NAME NAME`, or use `git branch -d NAME`, which refuses to lose any.";

impl Judge<'_> {
    pub(super) fn ref_loss(&self, step: Step, git: &Git) -> Option<Loss> {
        let arguments = &git.arguments;
        let is_forced = || arguments.has("-f --force");
        let verb = arguments.word(0);
        let moved = |branch: &str, to: &str| {
            self.orphans(
                step,
                git,
                &[format!("refs/heads/{branch}")],
                Some(if to.is_empty() { "HEAD" } else { to }),
            )
        };
        let unhooked =
            || Some(self.history_rewrite(git, "This removes all commits from the current branch."));
        match git.subcommand {
            "branch" if arguments.has("-r --remotes") => None,
            "branch" if arguments.has("-D") || (arguments.has("-d --delete") && is_forced()) => {
                self.deleted(step, git, "refs/heads/")
            }
            "branch" if arguments.has("-M -C") => match arguments.words[..] {
                [from, to] => moved(to, from),
                _ => moved(verb, ""),
            },
            "branch" if is_forced() => moved(verb, arguments.word(1)),
            "checkout" => moved(arguments.value("-B")?, verb),
            "switch" => moved(arguments.value("-C --force-create")?, verb),
            "reset" if arguments.has("--hard") && !matches!(verb, "" | "HEAD" | "@") => {
                let is_marked = |earlier: Git| {
                    listed("branch tag", earlier.subcommand)
                        && earlier.arguments.words.len() == 1
                        && earlier.arguments.flags.is_empty()
                        && earlier.folder == git.folder
                };
                if self.earlier_git(step).any(is_marked) {
                    return None;
                }
                let mut earlier = self.earlier_git(step).map(|earlier| earlier.subcommand);
                if earlier.find(|name| listed("commit push branch tag checkout switch", name))
                    == Some("commit")
                {
                    let what = "This drops the commit that the line has just made.";
                    Some(Loss::new(self.in_repository("the new commit", git), what, KEEP_COMMITS))
                } else {
                    moved(&self.current_branch(step, git)?, verb)
                }
            }
            "worktree" => moved(arguments.value("-B")?, arguments.word(2)),
            "tag" if arguments.has("-d --delete") => self.deleted(step, git, "refs/tags/"),
            "update-ref" => match (verb, arguments.has("-d")) {
                ("refs/stash", true) => self.stash_loss(step, git),
                ("HEAD", true) => unhooked(),
                (_, true)
                    if verb.strip_prefix("refs/heads/").is_some_and(|name| {
                        self.current_branch(step, git).as_deref() == Some(name)
                    }) =>
                {
                    unhooked()
                }
                (_, true) if verb.starts_with("refs/heads/") => {
                    self.orphans(step, git, &[verb.into()], None)
                }
                (_, false) => moved(verb.strip_prefix("refs/heads/")?, arguments.word(1)),
                _ => None,
            },
            "stash" if listed("drop clear", verb) => self.stash_loss(step, git),
            "filter-branch" | "filter-repo" if !arguments.has("--analyze --version") => {
                Some(self.history_rewrite(
                    git,
                    "This rewrites the history, so existing clones will no longer match it.",
                ))
            }
            "reflog" if arguments.has("-n") => None,
            "reflog"
                if listed("delete drop", verb)
                    || (verb == "expire" && is_soon(git, "--expire --expire-unreachable")) =>
            {
                Some(self.safety_net_loss(git))
            }
            "fetch" => arguments
                .words_from(1)
                .iter()
                .filter(|refspec| is_forced() || refspec.starts_with('+'))
                .find_map(|refspec| {
                    let (_, local) = refspec.split_once(':')?;
                    self.orphans(
                        step,
                        git,
                        &[format!("refs/heads/{}", local.trim_start_matches("refs/heads/"))],
                        None,
                    )
                }),
            "gc" if is_soon(git, "--prune")
                || step.args().any(|setting| setting.ends_with("Expire=now")) =>
            {
                Some(self.safety_net_loss(git))
            }
            "prune" if !arguments.has("-n") => Some(self.safety_net_loss(git)),
            _ => None,
        }
        .filter(|_| !self.is_scratch_repository(&git.folder))
    }

    pub(super) fn earlier_git(&self, step: Step) -> impl Iterator<Item = Git<'_>> {
        self.earlier(step.index).filter_map(|earlier| Git::read(earlier.command))
    }

    /// The branch that is checked out when a command starts.
    pub(super) fn current_branch(&self, step: Step, git: &Git) -> Option<String> {
        let mut here = self.earlier_git(step).filter(|earlier| earlier.folder == git.folder);
        let switched = here.find_map(|earlier| earlier.switches_to().map(String::from));
        switched.or_else(|| self.query(git, &["symbolic-ref", "--quiet", "--short", "HEAD"]))
    }

    /// The branches or tags that a command deletes, be they named or listed by another command.
    fn deleted(&self, step: Step, git: &Git, prefix: &str) -> Option<Loss> {
        let mut refs = Vec::new();
        for name in &git.arguments.words {
            if !unknown::within(name) {
                refs.push(format!("{prefix}{name}"));
                continue;
            }
            let (origin, filter) = self.origin(name)?;
            if origin.args().any(|word| listed("--show-current --abbrev-ref", word)) {
                refs.extend(self.current_branch(origin, git).map(|name| format!("{prefix}{name}")));
                continue;
            }
            // Only what stands between the listing and this command can have narrowed it.
            let mut since_listing =
                self.earlier(step.index).take_while(|it| it.index >= origin.index);
            let is_for_gone =
                since_listing.any(|step| step.args().any(|word| word.contains("gone")));
            if origin.program != "git"
                || origin.args().any(|word| word.starts_with("--merged"))
                || is_for_gone
            {
                return None;
            }
            if prefix == "refs/tags/" {
                let what =
                    "This deletes tags in bulk, and git keeps no record of where they pointed.";
                return Some(Loss::new(
                    self.in_repository("tags", git),
                    what,
                    "Name each tag, as in `git tag -d NAME`.",
                ));
            }
            let patterns: Vec<&str> = Git::read(origin.command)
                .filter(|list| list.subcommand == "branch")
                .map(|list| list.arguments.words)
                .unwrap_or_default();
            let is_listed = |name: &str| {
                filter.passes(name)
                    && (patterns.is_empty()
                        || patterns.iter().any(|pattern| wont_shell::wildcard_match(pattern, name)))
            };
            let all = self
                .query(git, &["for-each-ref", "--format=%(refname)", prefix])
                .unwrap_or_default();
            refs.extend(
                all.lines().filter(|full| is_listed(&full[prefix.len()..])).map(String::from),
            );
        }
        self.orphans(step, git, &refs, None)
    }

    /// The loss of commits that only these refs hold, if they are deleted or moved to `kept`.
    pub(super) fn orphans(
        &self,
        step: Step,
        git: &Git,
        refs: &[String],
        kept: Option<&str>,
    ) -> Option<Loss> {
        let short = |full: &str| full.splitn(3, '/').nth(2).unwrap_or(full).to_owned();
        let is_kept_earlier = |full: &&String| {
            self.earlier(step.index).any(|earlier| {
                let Some(git) = Git::read(earlier.command) else { return false };
                // A merge or a push may well fail.
                let keeps = git.subcommand == "tag"
                    || (listed("merge push bundle", git.subcommand)
                        && self.depends_on(step.index, earlier.index));
                keeps
                    && !git.arguments.has("-d --delete")
                    && git.arguments.words.contains(&short(full).as_str())
            })
        };
        let refs: Vec<&str> =
            refs.iter().filter(|full| !is_kept_earlier(full)).map(String::as_str).collect();
        let loss = |refs: &[&str], commits: &str| {
            let names = enumerate(&refs.iter().map(|full| short(full)).collect::<Vec<_>>());
            let safer = if kept.is_some() { KEEP_COMMITS } else { KEEP_BRANCH };
            Loss::new(
                self.in_repository(&names, git),
                format!("This drops {commits} found only on {names}."),
                safer,
            )
        };
        if refs.is_empty() || kept.is_some_and(|to| unknown::within(to) || to.starts_with('-')) {
            return None;
        }
        let listing =
            [&["for-each-ref", "--format=%(refname) %(objectname) %(upstream:track)"], &refs[..]]
                .concat();
        let Some(existing) =
            step.command.remote.is_none().then(|| self.query(git, &listing)).flatten()
        else {
            return Some(Loss {
                certain: step.command.remote.is_some() || self.git_refuses(&git.folder),
                ..loss(&refs, "any commits")
            });
        };
        // A branch whose upstream is gone was pushed, and then merged by squashing or given up.
        let unpushed = existing
            .lines()
            .filter(|line| !line.ends_with("[gone]"))
            .filter_map(|line| line.split(' ').next());
        let doomed: Vec<&str> = unpushed.filter(|full| refs.contains(full)).collect();
        if doomed.is_empty() {
            return None;
        }
        let excluded: Vec<String> = refs.iter().map(|full| format!("--exclude={full}")).collect();
        let mut query = [&["rev-list", "--count"], &doomed[..], &["--not"]].concat();
        query.extend(kept.into_iter().chain(excluded.iter().map(String::as_str)));
        query.extend([
            "--exclude=refs/stash",
            "--exclude=refs/remotes/*/HEAD",
            "--glob=refs/*",
            "--",
        ]);
        match self.query(git, &query)?.as_str() {
            "0" => None,
            _ if doomed.iter().all(|full| self.is_squashed(git, full, kept)) => None,
            "1" => Some(loss(&doomed, "1 commit").at_stake(&existing)),
            count => Some(loss(&doomed, &format!("{count} commits")).at_stake(&existing)),
        }
    }

    /// Whether the main line already has every file as a branch left it, as after a merge by squash or rebase.
    fn is_squashed(&self, git: &Git, branch: &str, kept: Option<&str>) -> bool {
        let changed =
            |args: &[&str]| self.query(git, &[&["diff-tree", "-r", "--name-only"], args].concat());
        [kept.unwrap_or("HEAD"), "refs/remotes/origin/HEAD"].iter().any(|line| {
            let Some(own) = changed(&["--merge-base", line, branch]).filter(|own| !own.is_empty())
            else {
                return false;
            };
            let own: HashSet<&str> = own.lines().collect();
            changed(&[line, branch])
                .is_some_and(|different| !different.lines().any(|file| own.contains(file)))
        })
    }

    fn stash_loss(&self, step: Step, git: &Git) -> Option<Loss> {
        let mut earlier = self
            .earlier_git(step)
            .filter(|earlier| earlier.subcommand == "stash")
            .map(|earlier| earlier.arguments.word(0));
        let last = earlier.find(|verb| !listed("list show", verb));
        let drops_one = git.arguments.word(0) == "drop";
        if drops_one && matches!(last, Some("apply" | "pop")) {
            return None;
        }
        let loss = |what: String| {
            Loss::new(
                self.in_repository(&format!("stashes {}", super::fingerprint(&what)), git),
                what,
                "Look first with `git stash show -p`, or keep it as a branch with `git stash branch NAME`.",
            )
        };
        let Some(list) = step
            .command
            .remote
            .is_none()
            .then(|| self.query(git, &["stash", "list", "--format=%H %s"]))
            .flatten()
        else {
            return Some(Loss {
                certain: step.command.remote.is_some() || self.git_refuses(&git.folder),
                ..loss("This drops stashed work.".into())
            });
        };
        if matches!(last, Some("" | "push" | "save")) {
            return Some(loss("This drops the work that the line has just stashed.".into()));
        }
        let position = git
            .arguments
            .word(1)
            .trim_start_matches("stash@{")
            .trim_end_matches('}')
            .parse()
            .unwrap_or(0);
        let dropped = list.lines().skip(position).take(if drops_one { 1 } else { usize::MAX });
        let (ids, subjects): (String, Vec<&str>) =
            dropped.filter_map(|line| line.split_once(' ')).unzip();
        let names: Vec<String> = subjects
            .iter()
            .map(|subject| format!("\"{}\"", subject.chars().take(60).collect::<String>()))
            .collect();
        let loss = loss(format!("This drops stashed work: {}.", enumerate(&names))).at_stake(&ids);
        (!names.is_empty()).then(|| Loss {
            target: self.in_repository(&format!("stash {}", enumerate(&names)), git),
            ..loss
        })
    }

    fn history_rewrite(&self, git: &Git, what: &str) -> Loss {
        Loss::new(
            self.in_repository("history", git),
            what,
            "Do it in a throwaway clone, made with `git clone --mirror . /tmp/rewrite`.",
        )
    }

    fn safety_net_loss(&self, git: &Git) -> Loss {
        let what = "This erases git's record of dropped commits and stashes, the last way to get them back.";
        Loss::new(
            self.in_repository("reflog", git),
            what,
            "Plain `git gc` keeps what was dropped recently.",
        )
    }

    pub(super) fn in_repository(&self, thing: &str, git: &Git) -> String {
        let root = self.machine.worktree(&git.folder).unwrap_or_else(|| git.folder.clone());
        unknown::display(&format!("{thing} in {}", root.display()))
    }
}

/// Whether an expiry leaves no time to notice a mistake.
fn is_soon(git: &Git, options: &str) -> bool {
    git.arguments.values(options).any(|time| {
        listed("now all 0", time)
            || ["second", "minute", "hour"].iter().any(|unit| time.contains(unit))
    })
}
