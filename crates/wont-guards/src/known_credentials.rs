//! The credentials that a call may come upon: those of the project's files and of the client's variables.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use wont_core::event::Purpose;
use wont_core::judge::EventAnalysis;
use wont_core::layout::Set;
use wont_core::secrets::{
    Credentials, SHORTEST_VALUE, holds_settings, is_credential_file, may_hold_credentials,
    prints_secret,
};
use wont_core::world::World;
use wont_shell::{Command, absolute, listed};

/// A larger file is a state or a dump, in which tokens are still found by their form.
const LARGEST_FILE: usize = 256 << 10;
/// A larger one has too many words to look for each.
const LARGEST_SEARCHED: usize = 4 << 10;
const MOST_FILES: usize = 32;
const MOST_FILES_READ: usize = 512;
const MOST_FOLDERS: usize = 512;
const TEMPLATES: [&str; 3] = [".env.example", ".env.sample", ".env.template"];

/// Those at the project's root and in the call's folders, in the files that it shows or that its output names, and in
/// the environment. Those that `output` cannot hold may be left out.
pub fn around(analysis: &EventAnalysis<'_>, output: &[&str]) -> Credentials {
    let (world, cwd) = (analysis.world, &analysis.event.cwd);
    let mut folders = BTreeSet::from([world.root(), cwd]);
    folders.extend(analysis.script().commands.iter().map(|command| command.cwd.as_path()));
    let mut files = shown_files(analysis);
    files.extend(folders.into_iter().take(MOST_FILES).flat_map(|folder| files_in(folder, world)));
    files.extend(files_found_before(world));
    for text in output.iter().filter(|text| text.contains(".env")) {
        // A search puts the name of each line's file before it.
        let searched = text.lines().filter_map(|line| Some(line.split_once(':')?.0));
        let searched = searched.filter(|name| name.contains(".env") && is_credential_file(name));
        files.extend(searched.take(MOST_FILES).map(|name| absolute(cwd, name)));
    }
    let mut credentials = Credentials::default();
    add_files(&mut credentials, &files, world, |text| shares_a_word(text, output));
    for (name, value) in world.environment() {
        credentials.add_variable(&name, &value);
    }
    // The variables of a shell, a container or a server are not among the client's.
    if analysis.script().commands.iter().any(|it| lists_variables(it) || prints_secret(it)) {
        let lines = output.iter().flat_map(|text| text.lines());
        // Each program frames them its own way: `declare -x A="b"`, `"A=b",` or `A: b`.
        let lines =
            lines.map(|line| line.trim_start_matches("declare -x").trim_start_matches("export"));
        let lines =
            lines.map(|line| line.trim_start_matches([' ', '-', '"']).trim_end_matches(','));
        let settings = lines.filter_map(|line| line.split_once(['=', ':']));
        let is_variable = |name: &str| {
            name.bytes().all(|it| it.is_ascii_uppercase() || it.is_ascii_digit() || it == b'_')
        };
        for (name, value) in settings.filter(|(name, _)| is_variable(name)) {
            credentials.add_variable(name, value.trim_matches([' ', '"', '\'']));
        }
    }
    without_examples(credentials, &files, world)
}

/// Those of the project's files and of the environment. `unsaved` are files from the project's root.
pub fn project_credentials(world: &dyn World, unsaved: &[String]) -> Credentials {
    let mut files = files_near(world, []);
    files.extend(unsaved.iter().filter(|it| is_settings(it)).map(|it| world.root().join(it)));
    in_files(world, &files)
}

/// Those of the project, with the files in this folder and in those above it.
pub fn credentials_near(world: &dyn World, folder: &Path) -> Credentials {
    in_files(world, &files_near(world, [folder]))
}

/// All that any guard could have known of for this call.
pub fn credentials_of_call(analysis: &EventAnalysis<'_>) -> Credentials {
    let mut files = files_near_call(analysis);
    files.extend(shown_files(analysis));
    in_files(analysis.world, &files)
}

/// The project's files of credentials, with those near where a call runs and near what it writes or commits.
pub fn files_near_call(analysis: &EventAnalysis<'_>) -> BTreeSet<PathBuf> {
    let committed = analysis.commits().iter().filter_map(|it| analysis.files_of(it)).flatten();
    let places = analysis.writes().iter().map(|it| &it.place).chain(committed.map(|it| &it.place));
    let paths = Vec::from_iter(places.map(|place| place.absolute()));
    let of_commands = analysis.script().commands.iter().map(|command| command.cwd.as_path());
    let folders = paths.iter().filter_map(|path| path.parent()).chain(of_commands);
    files_near(analysis.world, folders.chain([analysis.event.cwd.as_path()]))
}

fn files_near<'a>(
    world: &dyn World,
    folders: impl IntoIterator<Item = &'a Path>,
) -> BTreeSet<PathBuf> {
    let above = folders.into_iter().flat_map(Path::ancestors);
    let mut folders =
        BTreeSet::from_iter(above.filter(|it| it.starts_with(world.root())).map(Path::to_owned));
    folders.insert(world.root().to_owned());
    let files = folders.iter().take(MOST_FOLDERS).flat_map(|folder| files_in(folder, world));
    files.chain(files_found_before(world)).collect()
}

/// With those of the environment.
pub fn in_files(world: &dyn World, files: &BTreeSet<PathBuf>) -> Credentials {
    let mut credentials = Credentials::default();
    add_files(&mut credentials, files, world, |_| true);
    for (name, value) in world.environment() {
        credentials.add_variable(&name, &value);
    }
    without_examples(credentials, files, world)
}

/// Terraform's state is large, and full of names that only look secret.
fn is_settings(name: &str) -> bool {
    is_credential_file(name) && !name.contains(".tfstate")
}

fn files_in(folder: &Path, world: &dyn World) -> Vec<PathBuf> {
    let names = world.list(folder).unwrap_or_default();
    names.iter().filter(|name| is_settings(name)).map(|name| folder.join(name)).collect()
}

/// Settings that hold a credential and are kept out of git, whatever their name and folder.
fn files_found_before(world: &dyn World) -> impl Iterator<Item = PathBuf> {
    let is_wanted =
        |path: &String| is_settings(path) || (holds_settings(path) && !is_fixture(path));
    world.credential_files().into_iter().filter(is_wanted).map(|path| world.root().join(path))
}

fn is_fixture(path: &str) -> bool {
    Set::Tests.detects(path) || path.contains("example")
}

/// Those of the files that a line names, and of the variables that it names or lists.
pub fn named(analysis: &EventAnalysis<'_>) -> Credentials {
    let (mut credentials, files) = (Credentials::default(), shown_files(analysis));
    let lists_all = analysis.script().commands.iter().any(lists_own_variables);
    for (name, value) in analysis.world.environment() {
        if lists_all || analysis.line().contains(&name) {
            credentials.add_variable(&name, &value);
        }
    }
    add_files(&mut credentials, &files, analysis.world, |_| true);
    without_examples(credentials, &files, analysis.world)
}

pub fn lists_own_variables(command: &Command) -> bool {
    let invocation = &command.invocation;
    !command.is_wrapper
        && match invocation.program.as_str() {
            "env" | "printenv" | "set" => invocation.args.is_empty(),
            "export" | "declare" => invocation.words().is_empty(),
            _ => false,
        }
}

fn lists_variables(command: &Command) -> bool {
    let invocation = &command.invocation;
    let shows_settings = || invocation.words().iter().any(|it| listed("inspect config", it));
    lists_own_variables(command)
        || (listed("docker docker-compose podman", &invocation.program) && shows_settings())
}

fn shown_files(analysis: &EventAnalysis<'_>) -> BTreeSet<PathBuf> {
    let mut files: BTreeSet<PathBuf> =
        analysis.reads().iter().map(|place| place.absolute()).collect();
    for command in &analysis.script().commands {
        let names = command
            .invocation
            .args
            .iter()
            .filter(|word| word.contains(['.', '/']) && !word.contains([' ', '\n']));
        files.extend(names.map(|name| absolute(&command.cwd, name)));
    }
    if let Purpose::Search { place: Some(place), .. } = analysis.purpose() {
        files.insert(absolute(&analysis.event.cwd, &place));
    }
    // Of the wider net, only settings and what lies in a hidden file or folder are surely no source.
    files.retain(|file| {
        let path = file.to_string_lossy();
        let is_hidden =
            || file.iter().rev().take(3).any(|name| name.to_string_lossy().starts_with('.'));
        let is_real_settings =
            || holds_settings(&path) && !is_fixture(&analysis.world.place(file).path);
        is_credential_file(&path)
            || ((is_hidden() || is_real_settings()) && may_hold_credentials(&path))
    });
    files
}

fn add_files(
    credentials: &mut Credentials,
    files: &BTreeSet<PathBuf>,
    world: &dyn World,
    is_wanted: impl Fn(&str) -> bool,
) {
    for file in files.iter().take(MOST_FILES_READ) {
        if let Some(text) =
            world.read(file).filter(|text| text.len() <= LARGEST_FILE && is_wanted(text))
        {
            credentials.add_file(&file.file_name().unwrap_or_default().to_string_lossy(), &text);
        }
    }
}

/// Whether any part of a file's values is in the output. That is far quicker to tell than which of them are secret.
fn shares_a_word(file: &str, output: &[&str]) -> bool {
    let values = file.lines().map(|line| {
        line.split_once('=').filter(|(_, value)| value.len() > 1).map_or(line, |(_, value)| value)
    });
    let words = values.flat_map(|value| value.split(|it: char| !it.is_alphanumeric()));
    let mut words = words.filter(|word| word.len() >= SHORTEST_VALUE);
    file.len() > LARGEST_SEARCHED || words.any(|word| output.iter().any(|text| text.contains(word)))
}

fn without_examples(
    mut credentials: Credentials,
    files: &BTreeSet<PathBuf>,
    world: &dyn World,
) -> Credentials {
    if !credentials.is_empty() {
        let folders: BTreeSet<&Path> = files.iter().filter_map(|file| file.parent()).collect();
        for template in folders.iter().flat_map(|folder| TEMPLATES.map(|name| folder.join(name))) {
            credentials.forget_those_in(&world.read(&template).unwrap_or_default());
        }
    }
    credentials
}
