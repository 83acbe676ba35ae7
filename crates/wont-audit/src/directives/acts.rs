//! The acts that people forbid in plain words, without naming a command.

use super::grammar::lookup;

const ADDS_A_PACKAGE: &str = r"\s(?:add|install|i|get|require)\s+(?:-\S+\s+)*[@\w]";
pub(super) const INSTALLERS: &str = "\
     npm install,pnpm add,pnpm install,yarn add,bun add,pip install,uv add,poetry add,cargo \
     add,go get,bundle add,composer require";
const PUBLISHERS: &str =
    "npm publish,pnpm publish,yarn publish,cargo publish,uv publish,twine upload,gem push";

/// What people forbid in plain words: its name, its commands, and what they must hold.
pub(super) fn act(predicate: &str) -> Option<(&'static str, &'static str, &'static str)> {
    lookup!(predicate,
        "(auto |git )?commit( (changes?|code|work|anything))?|(create|make) (git )?commits?|\
         commits" => ("commit", "git commit", ""),
        "(git )?push( (changes?|code|work|anything|commits?|branch|branches))?( to \
         (remote|origin|github))?|pushes" => ("push", "git push", ""),
        "(use |do )?force (push|pushes)"
            => ("force-push", "git push", r"\s(?:--force(?:\s|$)|-[a-z]*f\b|\+\S)"),
        "amend( commits?)?" => ("amend a commit", "git commit --amend", ""),
        "rebase"
            => ("rebase", "git rebase", r"rebase\s+(?:[^-]|-[^-]|--(?:onto|inter|root|autos))"),
        "(skip|bypass) ((git|pre commit|commit|pre push) )?hooks?( (like|with|use|via) {terms})?"
            => ("skip git hooks", "git commit --no-verify,git push --no-verify", ""),
        "(open|create|submit|raise) {pull request}"
            => ("open a pull request", "gh pr create", ""),
        "merge (own )?{pull request}" => ("merge a pull request", "gh pr merge", ""),
        "((add|install|introduce) )(new )?((third party|external|runtime|production|npm) \
         )?(dependency|dependencies|packages?|libraries|crates?)( like .*)?|new \
         (dependency|dependencies)" => ("add a dependency", INSTALLERS, ADDS_A_PACKAGE),
        "stash( changes)?" => ("stash", "git stash", r"stash(?:\s*$|\s+(?:push|save|-))"),
        "(create|make) (new )?(branch|branches)"
            => ("create a branch", "git checkout -b,git switch -c", ""),
        "(create|make) (git )?tags?|tag( releases?)?"
            => ("create a tag", "git tag", r"tag\s+(?:-[asm]|[^-])"),
        "publish( (packages?|crates?|to (npm|pypi|{term})))?"
            => ("publish a package", PUBLISHERS, ""),
        "install (anything|packages|tools) globally|global installs"
            => ("install packages globally", "npm install -g,pnpm add -g,yarn global add", ""),
        "delete (branch|branches)"
            => ("delete a branch", "git branch -d,git branch -D,git push --delete", ""),
        "(delete|remove) files?" => ("delete files", "rm,git rm", ""),
    )
}

pub(super) fn is_named_act(predicate: &str) -> bool {
    act(predicate).is_some()
}
