//! The pieces of code that a directive names, and what kind of thing each is.

use std::collections::HashMap;

use wont_shell::listed;

const PROGRAMS: &str = "\
     npm npx yarn pnpm pnpx bun bunx deno pip pip3 pipx pipenv uv uvx conda git gh cargo \
     rustup pytest tox nox mypy ruff flake8 isort pylint eslint tsc ts-node tsx vitest jest \
     docker docker-compose podman kubectl terraform pulumi sudo rg grep sed awk curl wget \
     rspec rubocop gradle gradlew mvn mvnw dotnet xcodebuild rm chmod chown pkill killall \
     gofmt golangci-lint rustfmt poetry \
     make just task go node python python3 ruby rails rake bundle gem php composer mix swift \
     flutter dart black prettier biome find fd cat ls cd mv cp ssh scp rsync kill brew apt \
     apt-get helm aws gcloud az fly flyctl vercel netlify heroku wrangler firebase supabase \
     prisma alembic psql mysql sqlite3 redis-cli mongo cmake ninja bazel buck2 sbt lein cabal \
     nix mise pdm hatch rye turbo nx lerna playwright cypress vite webpack next expo pod \
     fastlane ansible-playbook ansible systemctl jq vim nano less tofu cdk sam serverless buf \
     protoc pre-commit prek phpunit pyright mocha jj hg svn glab dbt zig gcc clang tail head \
     dd twine kubeadm swiftlint shellcheck";
/// Their names are no English words, so they are recognised without backticks.
const PACKAGE_MANAGERS: &str = "npm npx yarn pnpm bun bunx pip pip3 pipenv poetry uv conda";
const EXTENSIONS: &str = "\
     ts tsx js jsx mjs cjs mts py pyi rb rs go java kt kts swift c h cc cpp hpp cs php ex exs \
     erl scala dart lua sh bash zsh ps1 sql md mdx rst txt adoc json jsonc yml yaml toml ini \
     cfg conf xml html css scss sass less vue svelte astro proto graphql gql prisma hcl tf \
     tfvars tfstate lock lockb sum mod env csv snap svg png jpg pem key ipynb gradle \
     properties plist pbxproj xcodeproj csproj log db sqlite bak tmp orig po pot arb erb nix \
     zig tex example local patch zip bazel cmake avsc thrift xcconfig strings resx pyc wasm \
     golden in";
const FILE_NAMES: &str = "\
     Makefile Dockerfile Gemfile Justfile justfile Podfile Procfile Pipfile Rakefile Jenkinsfile \
    LICENSE CODEOWNERS CHANGELOG README VERSION NOTICE node_modules __pycache__";
/// Code that is spelt like a file name.
const LOOKALIKES: &str = "\
     console.log console.* process.env.* process.env import.meta.env res.json response.json \
     Math.log System.in .only .skip .unwrap .expect .then .clone .forEach .focus Node.js \
     Next.js Vue.js node.js";

/// A skeleton holds `X3` for a piece of code; this holds its text.
#[derive(Default)]
pub(super) struct Terms {
    texts: Vec<String>,
    numbers: HashMap<String, usize>,
}

impl Terms {
    /// The same text always gets the same number.
    pub fn token(&mut self, text: &str) -> String {
        let number = *self.numbers.entry(text.to_owned()).or_insert(self.texts.len());
        if number == self.texts.len() {
            self.texts.push(text.to_owned());
        }
        format!("X{number}")
    }

    /// The code that one word of a skeleton stands for.
    pub fn get(&self, word: &str) -> Option<&str> {
        self.texts.get(word.strip_prefix('X')?.parse::<usize>().ok()?).map(String::as_str)
    }

    /// The code in a stretch of skeleton.
    pub fn within<'a>(&'a self, skeleton: &str) -> Vec<&'a str> {
        skeleton.split(' ').filter_map(|word| self.get(word)).collect()
    }
}

pub(super) fn is_known_program(word: &str) -> bool {
    listed(PROGRAMS, word)
}

pub(super) fn is_package_manager(word: &str) -> bool {
    listed(PACKAGE_MANAGERS, word)
}

pub(super) fn is_flag(term: &str) -> bool {
    term.starts_with('-')
        && term.trim_start_matches('-').starts_with(|c: char| c.is_ascii_alphabetic())
}

/// `CI=1`
pub(super) fn is_assignment(word: &str) -> bool {
    let is_name = |name: &str| {
        name.len() > 1 && name.chars().all(|c| matches!(c, 'A'..='Z' | '0'..='9' | '_'))
    };
    word.split_once('=').is_some_and(|(name, _)| is_name(name))
}

/// Whether it is a command even where the sentence does not say "run".
pub(super) fn is_command(term: &str) -> bool {
    let Some(program) = program(term) else { return false };
    if term.starts_with("../") && !term.contains(' ') && !term.ends_with(".sh") {
        return false;
    }
    let name = program.rsplit('/').next().unwrap_or(program);
    let is_script = program.contains('/')
        && (program.starts_with("./") || term.contains(' ') || name.ends_with(".sh"));
    let has_flags = term.split(' ').skip(1).any(is_flag);
    is_known_program(name) || is_script || has_flags
}

/// The first word, if the term could be typed at a prompt.
pub(super) fn program(term: &str) -> Option<&str> {
    let program = term.split(' ').find(|word| !is_assignment(word))?;
    let is_plain = program.chars().all(|c| c.is_ascii_alphanumeric() || "./_-".contains(c));
    let starts_well =
        program.starts_with(|c: char| c.is_ascii_lowercase() || c == '.') || program.contains('/');
    let is_code =
        term.contains(['(', '{']) && !term.contains(['\'', '"', '$']) || term.contains(" = ");
    let is_data = extension(program)
        .is_some_and(|extension| !listed("sh bash py rb js mjs ts ps1", extension));
    (is_plain
        && starts_well
        && !is_code
        && !is_data
        && !program.ends_with('/')
        && !program.starts_with('/'))
    .then_some(program)
}

/// Whether it is the name of a file or folder, or a glob.
pub(super) fn is_path(term: &str) -> bool {
    let is_plain = term.chars().all(|c| c.is_alphanumeric() || "./_-*{},<>[]+~@".contains(c));
    if !is_plain || listed(LOOKALIKES, term) || term.starts_with(['-', '@']) || term.contains("..")
    {
        return false;
    }
    let is_dotfile = term.starts_with('.') && term.len() > 2;
    let is_named = term.chars().any(char::is_alphabetic);
    is_named
        && (term.contains('/')
            || is_dotfile
            || extension(term).is_some()
            || term.contains(".*")
            || term.contains("*.")
            || listed(FILE_NAMES, term.split('.').next().unwrap_or(term)))
}

pub(super) fn extension(path: &str) -> Option<&str> {
    path.rsplit_once('.')
        .map(|(_, extension)| extension)
        .filter(|extension| listed(EXTENSIONS, extension))
}

/// The command without variables before it, and cut where the writer left something to fill in.
pub(super) fn fixed_words(command: &str) -> Vec<&str> {
    let is_open = |word: &&str| {
        word.contains(['<', '>', '[', '{', '$', '…', '|', '&', ';', '"', '\''])
            || word.starts_with("path/to")
            || ["...", "*"].contains(word)
    };
    command
        .split(' ')
        .skip_while(|word| is_assignment(word))
        .take_while(|word| !is_open(word))
        .collect()
}

/// Whether it is one command, with nothing left to fill in.
pub(super) fn is_whole_command(term: &str) -> bool {
    // On its own, `dev` is a script of some runner, and no program.
    let is_a_script = listed("dev build start test lint serve watch format check deploy", term);
    let is_a_stand_in = |word| listed("path file filename name foo bar xxx", word);
    let is_a_sample = term.split([' ', '/', '.']).any(is_a_stand_in);
    program(term).is_some() && fixed_words(term).join(" ") == term && !is_a_script && !is_a_sample
}

/// `` `a`, `b` or `c` ``
pub(super) fn listing<T: AsRef<str>>(terms: &[T]) -> String {
    let quoted: Vec<String> = terms.iter().map(|term| format!("`{}`", term.as_ref())).collect();
    match quoted.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => quoted.concat(),
    }
}
