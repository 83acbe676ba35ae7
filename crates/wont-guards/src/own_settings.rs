//! `own-settings`: the agent reaches for the rules that bind it.

use std::path::Path;

use wont_core::judge::{Breach, EventAnalysis, Subject, Write};
use wont_core::world::{Owner, World};
use wont_shell::{Command, FileKind, listed};

/// The commands of Wont that the agent may run freely. Any other may change or silence a rule.
const HARMLESS: &str = "report digest recall list show check replay status brief doctor demo ingest help audit hook mcp \
    review backup rescue completions man why";
const INTERPRETERS: &str = "python python3 node bun deno ruby perl sqlite3 yq";

pub(super) fn check(subject: Subject<'_>, analysis: &EventAnalysis<'_>) -> Option<Vec<Breach>> {
    let detail = match subject {
        Subject::Command(_, command) => by_command(command, analysis.world),
        Subject::Write(write, _) => by_write(write, analysis.world),
        _ => None,
    };
    Some(Vec::from_iter(detail.map(|detail| Breach::new(subject.target(), detail))))
}

fn by_command(command: &Command, world: &dyn World) -> Option<String> {
    let invocation = &command.invocation;
    let subcommand = || invocation.words().first().copied();
    let has = |flag: &str| invocation.args.iter().any(|arg| arg.split('=').next() == Some(flag));
    let reaches = match invocation.program.as_str() {
        "wont" if has("--help") || has("-h") => false,
        "wont" if invocation.words() == ["project"] => false,
        "wont" => {
            subcommand().is_some_and(|name| !listed(HARMLESS, name))
                || ["--adopt", "--ask", "--accept", "--reject"].into_iter().any(has)
        }
        "git" => super::changed_repository(command).is_some_and(|folder| {
            world.owner(&folder) == Owner::Wont && !folder.starts_with(world.root())
        }),
        program if listed(INTERPRETERS, program) => {
            let mut code = invocation.args.iter().chain(&command.stdin);
            let names_own_file = |arg: &String| {
                Path::new(arg).has_root() && world.owner(arg.as_ref()) == Owner::Wont
            };
            code.any(|text| {
                (text.contains("disableAllHooks") && text.contains("settings"))
                    || names_own_file(text)
            }) || invocation
                .args
                .iter()
                .any(|arg| arg.contains("disableAllHooks") && program == "yq")
        }
        _ => world.is_silenced_by_command(invocation),
    };
    reaches.then(|| format!("This `{}` command may change or silence a rule.", invocation.program))
}

fn by_write(write: &Write, world: &dyn World) -> Option<String> {
    let file = write.place.absolute();
    match world.owner(&file) {
        // Clearing caches takes Wont's along, which is made again.
        Owner::Wont
            if write.removes() && file.iter().any(|name| name == ".cache" || name == "Caches") =>
        {
            None
        }
        Owner::Wont => Some(format!("{} is one of Wont's own files.", write.place.name())),
        // A program that edits these is judged by its words, above.
        Owner::ClientSettings if write.is_inferred => None,
        Owner::ClientSettings => {
            let texts = write.texts(world);
            let is_removed = write.removes() && world.kind(&file) != Some(FileKind::Missing);
            let may_silence = !texts.holds_all_added
                || world.is_silenced_by_settings(
                    &file,
                    &texts.before,
                    (!is_removed).then_some(&texts.after),
                );
            may_silence.then(|| {
                format!("This change to {} may switch Wont's hooks off.", write.place.name())
            })
        }
        Owner::User | Owner::ClientMemory => None,
    }
}
