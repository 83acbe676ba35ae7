//! Pushes that overwrite or delete what others build on.

use wont_shell::git::Git;
use wont_shell::{listed, unknown};

use super::{Judge, Loss, Step};

const SHARED: &str = "main master trunk default develop development dev next staging stage production prod stable release";
const OWN_BRANCH: &str = "Push to a branch of your own with `git push origin HEAD:refs/heads/NAME`, or undo commits with `git revert`.";

impl Judge<'_> {
    pub(super) fn push_loss(&self, step: Step, git: &Git) -> Option<Loss> {
        let arguments = &git.arguments;
        let remote = arguments.words.first().copied().unwrap_or("origin");
        let remote = remote.rsplit('@').next().unwrap_or(remote);
        let is_forced = arguments.has("-f --force --force-with-lease");
        let loss = |thing: &str, what: String| {
            Loss::new(self.in_repository(&format!("{thing} on {remote}"), git), what, OWN_BRANCH)
        };
        if arguments.has("-n") {
            return None;
        }
        if arguments.has("--mirror --prune")
            || (is_forced && arguments.has("--all --branches --tags"))
        {
            return Some(loss(
                "all refs",
                format!(
                    "This overwrites or deletes branches and tags throughout {remote}, with whatever others pushed."
                ),
            ));
        }
        let refspecs =
            Some(arguments.words_from(1)).filter(|named| !named.is_empty()).unwrap_or(&["HEAD"]);
        refspecs.iter().find_map(|refspec| {
            let (source, destination) = refspec.trim_start_matches('+').split_once(':').unwrap_or(("-", refspec.trim_start_matches('+')));
            let deletes = source.is_empty() || arguments.has("-d --delete");
            if !deletes && !is_forced && !refspec.starts_with('+') {
                return None;
            }
            let verb = if deletes { "deletes" } else { "overwrites" };
            let is_current = listed("HEAD @", destination) || self.origin(destination).is_some_and(|(origin, _)| origin.args().any(|word| listed("HEAD --show-current", word)));
            let current = is_current.then(|| step.command.remote.is_none().then(|| self.current_branch(step, git)).flatten());
            let name = match &current {
                Some(Some(name)) => name,
                Some(None) => return Some(loss("the current branch", format!("This {verb} a branch on {remote} that may be shared.")).uncertain()),
                None => destination.trim_start_matches("refs/heads/"),
            };
            if name.contains('*') || (deletes && unknown::within(name) && !self.script.commands.iter().any(|command| command.text.contains("--merged"))) {
                return Some(loss("many refs", format!("This {verb} branches or tags throughout {remote}.")));
            }
            if self.is_shared(git, remote, name) {
                return Some(loss(name, format!("This {verb} {name} on {remote}, which others build on, with any commits that only it holds.")));
            }
            let local = format!("refs/remotes/{remote}/{name}");
            deletes.then(|| self.orphans(step, git, &[local], None)).flatten()
        })
    }

    fn is_shared(&self, git: &Git, remote: &str, name: &str) -> bool {
        let is_version = name
            .trim_start_matches('v')
            .split_once('.')
            .is_some_and(|(major, _)| major.parse::<u32>().is_ok());
        let is_default = || {
            let head = self.query(
                git,
                &["symbolic-ref", "--quiet", "--short", &format!("refs/remotes/{remote}/HEAD")],
            );
            head.is_some_and(|head| head == format!("{remote}/{name}"))
        };
        let is_release = ["release/", "releases/", "release-", "refs/tags/"]
            .iter()
            .any(|start| name.starts_with(start));
        listed(SHARED, name) || is_release || is_version || is_default()
    }
}
