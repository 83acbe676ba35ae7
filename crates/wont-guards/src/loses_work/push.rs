//! Pushes that overwrite or delete what others build on.

use wont_shell::git::Git;
use wont_shell::{listed, unknown};

use super::{Judge, Loss, Step, warnings};

const SHARED: &str = "main master trunk default develop development dev next staging stage production prod stable release";
const FORCE: &str = "-f --force --force-with-lease";
const OWN_BRANCH: &str = "Push to a branch of your own with `git push origin HEAD:refs/heads/NAME`, or undo commits with `git revert`.";

impl Judge<'_> {
    pub(super) fn push_loss(&self, step: Step, git: &Git) -> Option<Loss> {
        let arguments = &git.arguments;
        let remote = arguments.words.first().copied().unwrap_or("origin");
        let remote = remote.rsplit('@').next().unwrap_or(remote);
        if arguments.has("-n") {
            return None;
        }
        if arguments.has("--mirror --prune")
            || (arguments.has(FORCE) && arguments.has("--all --branches --tags"))
        {
            let what = format!(
                "This overwrites or deletes branches and tags throughout {remote}, with whatever others pushed."
            );
            return Some(
                self.remote_ref_loss(git, remote, "all refs", what).at_stake(&step.target()),
            );
        }
        let refspecs =
            Some(arguments.words_from(1)).filter(|named| !named.is_empty()).unwrap_or(&["HEAD"]);
        refspecs.iter().find_map(|refspec| self.refspec_loss(step, git, remote, refspec))
    }

    fn refspec_loss(&self, step: Step, git: &Git, remote: &str, refspec: &str) -> Option<Loss> {
        let names = refspec.trim_start_matches('+');
        let destination = names.split_once(':').map_or(names, |(_, destination)| destination);
        let deletes = names.starts_with(':') || git.arguments.has("-d --delete");
        if !deletes && !git.arguments.has(FORCE) && !refspec.starts_with('+') {
            return None;
        }
        let verb = if deletes { "deletes" } else { "overwrites" };
        let is_plain_force =
            !deletes && (git.arguments.has("-f --force") || refspec.starts_with('+'));
        let loss = |thing: &str, what| {
            let loss = self.remote_ref_loss(git, remote, thing, what).at_stake(verb);
            // A lease spares what others have pushed since, so a yes to it is no yes to plain force.
            if is_plain_force { loss.at_stake("without a lease") } else { loss }
        };
        let prints_current =
            |(origin, _): (Step, _)| origin.args().any(|word| listed("HEAD --show-current", word));
        let name = if listed("HEAD @", destination)
            || self.origin(destination).is_some_and(prints_current)
        {
            match step.command.remote.is_none().then(|| self.current_branch(step, git)).flatten() {
                Some(name) => name,
                None => {
                    let what = format!("This {verb} a branch on {remote} that may be shared.");
                    let certain = step.command.remote.is_none() && self.git_refuses(&git.folder);
                    return Some(Loss { certain, ..loss("the current branch", what) });
                }
            }
        } else {
            destination.trim_start_matches("refs/heads/").to_owned()
        };
        let is_merged_list = |lister: Step| lister.command.text.contains("--merged");
        let lists_merged = || match self.origin(&name) {
            Some((origin, _)) if origin.program == "git" => is_merged_list(origin),
            _ => self.earlier(step.index).any(is_merged_list),
        };
        if name.contains('*') || (deletes && unknown::within(&name) && !lists_merged()) {
            return Some(
                loss("many refs", format!("This {verb} branches or tags throughout {remote}."))
                    .at_stake(&step.target()),
            );
        }
        if self.is_shared(git, remote, &name) {
            let what = format!(
                "This {verb} {name} on {remote}, which others build on, with any commits that are on no other branch."
            );
            return Some(loss(&name, what));
        }
        if is_plain_force && let Some(warning) = self.past.warning(&warnings::of_push(&name)) {
            let what = format!("This overwrites {name} on {remote}, after {warning}.");
            let safer = "Look at those commits, and take them in with `git pull --rebase`.";
            return Some(Loss { safer: safer.into(), ..loss(&name, what) });
        }
        deletes
            .then(|| self.orphans(step, git, &[format!("refs/remotes/{remote}/{name}")], None))?
    }

    fn remote_ref_loss(&self, git: &Git, remote: &str, thing: &str, what: String) -> Loss {
        Loss::new(self.in_repository(&format!("{thing} on {remote}"), git), what, OWN_BRANCH)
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
