//! Whether the database that a command reaches exists only for tests.

use std::path::Path;

use wont_shell::{FileKind, absolute, listed};

use super::catalog::TASK_RUNNERS;
use super::database_clients::{EMBEDDED, is_client};
use super::disposable::{self, is_production_name, is_scratch_name};
use super::{Judge, Step};

const SERVER_OPTIONS: &str = "-h --host -S --server --context --app --bootstrap-server";
const ENVIRONMENT_OPTIONS: &str = "--env --environment --settings -e";
/// Options whose value is an account, a file or a part of the database, and so says nothing of which one it is.
const OTHER_OPTIONS: &str = "-U -u --user --username -p --password -a -o --output -L --log-file -f --file --table \
    --schema --set --variable --class --seeder --path --group";
/// Parts of the names of settings that choose a database.
const DATABASE_KEYS: [&str; 9] = [
    "database",
    "db_name",
    "dbname",
    "'name'",
    "\"name\"",
    "mongo",
    "filename",
    "storage",
    "connection",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Scratch {
    No,
    /// The database that it starts in. A statement can still name another.
    Database,
    /// All of the server.
    Server,
}

/// The names in a command that say which database it reaches.
#[derive(Default)]
struct Names<'a> {
    servers: Vec<&'a str>,
    databases: Vec<&'a str>,
    /// These choose a database only through the project's settings.
    environments: Vec<&'a str>,
}

impl<'a> Names<'a> {
    fn of(step: Step<'a>) -> Self {
        let mut names = Self::default();
        names.servers.extend(step.command.remote.as_deref());
        for (name, value) in &step.command.variables {
            names.add_variable(step, name, value);
        }
        let mut previous = "";
        for word in step.args() {
            let (option, value) = match word.split_once('=') {
                Some((key, value)) if !key.contains([':', ' ']) => (key, value),
                _ => (previous, word),
            };
            previous = word;
            if word.split(' ').all(|pair| pair.contains('=')) && word.contains("dbname=") {
                names.add_pairs(word);
                continue;
            }
            if value.contains([' ', '(']) || value.starts_with("--") || value.starts_with("-p") {
                continue;
            }
            if listed(OTHER_OPTIONS, option) {
                continue;
            } else if listed(SERVER_OPTIONS, option) {
                names.servers.push(value);
            } else if listed(ENVIRONMENT_OPTIONS, option) && !is_client(step.program) {
                names.environments.push(value);
            } else if listed(TASK_RUNNERS, step.program) {
                // Its other words are more tasks.
                names.add_variable(step, option, value);
            } else if !is_file_name(value) {
                names.add_address(value);
            }
        }
        names
    }

    fn add_variable(&mut self, step: Step, name: &str, value: &'a str) {
        if listed("PGHOST MYSQL_HOST", name) {
            self.servers.push(value);
        } else if name == "PGDATABASE" {
            self.databases.push(value);
        } else if is_client(step.program) || name.contains("TEST") {
            // A client reads none of the application's variables, and only tests read those for tests.
        } else if name.contains("DATABASE") || listed("DB DB_NAME DB_URL", name) {
            self.add_address(value);
        } else if name.ends_with("ENV") || name == "DJANGO_SETTINGS_MODULE" {
            self.environments.push(value);
        }
    }

    /// As in `host=db dbname=shop user=test`, where the account says nothing of the database.
    fn add_pairs(&mut self, address: &'a str) {
        for (key, value) in address.split([' ', ';']).filter_map(|pair| pair.split_once('=')) {
            match key.to_ascii_lowercase().rsplit([':', '=']).next().unwrap_or("") {
                "host" | "server" => self.servers.push(value),
                "dbname" | "database" | "catalog" => self.databases.push(value),
                _ => {}
            }
        }
    }

    fn add_address(&mut self, address: &'a str) {
        let place = address.split_once("://").map(|(_, rest)| without_account(rest));
        match place.and_then(|place| place.split_once('/')) {
            Some((server, database)) => {
                self.servers.push(server);
                self.databases.push(database);
            }
            None => self.databases.push(without_account(address)),
        }
    }
}

impl Judge<'_> {
    pub(super) fn scratch(&self, step: Step) -> Scratch {
        if let Some(file) = embedded_file(step) {
            let is_scratch = file.is_empty() || self.is_scratch_address(step, file);
            return if is_scratch { Scratch::Database } else { Scratch::No };
        }
        let Names { servers, databases, environments } = Names::of(step);
        let is_for_tests = |name: &&str| is_scratch_name(name) || name.contains(":memory:");
        if [&servers, &databases, &environments]
            .into_iter()
            .flatten()
            .any(|name| is_production_name(name))
        {
            Scratch::No
        } else if servers.iter().any(is_for_tests) {
            Scratch::Server
        } else if databases.iter().any(is_for_tests)
            || self.loads_test_settings(step)
            || environments
                .iter()
                .any(|name| is_for_tests(name) && self.has_own_database(step, name))
        {
            Scratch::Database
        } else {
            Scratch::No
        }
    }

    /// Whether a file or a URL is a database in memory, in a temporary folder, the agent's own, or named for tests.
    pub(super) fn is_scratch_address(&self, step: Step, address: &str) -> bool {
        let file = address
            .trim_start_matches("sqlite:///")
            .trim_start_matches("sqlite:")
            .trim_start_matches("file:");
        if address.contains(":memory:") || address.contains("mode=memory") {
            return true;
        }
        let file = file.split('?').next().unwrap_or(file);
        if file.contains("://") {
            return names_test_database(file);
        }
        if file.contains('=') {
            let mut names = Names::default();
            names.add_pairs(file);
            let all = [names.servers, names.databases].concat();
            return all.iter().any(|name| is_scratch_name(name))
                && !all.iter().any(|name| is_production_name(name));
        }
        let path = self.machine.resolve(&absolute(&step.command.cwd, file));
        (self.is_temporary(&path) && !path.starts_with(self.machine.root()))
            || self.is_own(&path)
            || disposable::is_scratch_file(disposable::file_name(&path))
    }

    /// As in `dotenv -e .env.test -- prisma migrate reset`.
    fn loads_test_settings(&self, step: Step) -> bool {
        let mut loaders = self.earlier(step.index).filter(|earlier| {
            listed("dotenv dotenvx env-cmd", earlier.program)
                && earlier.index + earlier.command.wraps >= step.index
        });
        loaders.any(|loader| {
            let arguments = loader.command.invocation.arguments_with("-e -f --env-file");
            let file = arguments.values("-e -f --env-file").next();
            file.is_some_and(|file| is_scratch_name(file) && self.sets_own_database(step, file))
        })
    }

    /// Whether the project gives an environment a database of its own. Where it does not, most frameworks take the
    /// developer's, without a word.
    fn has_own_database(&self, step: Step, environment: &str) -> bool {
        if self.machine.kind(self.machine.root()).is_none() {
            return true;
        }
        let runs = |name| {
            step.program == name || step.args().any(|word| word.rsplit('/').next() == Some(name))
        };
        let dotenv = [format!(".env.{environment}"), format!(".env.{environment}.local")];
        let in_any = |files: &[&str]| files.iter().any(|file| self.sets_own_database(step, file));
        let in_dotenv = || in_any(&[&dotenv[0], &dotenv[1]]);
        if runs("artisan") || runs("sail") {
            // Laravel reads no `.env` file at all once its config is cached.
            return in_any(&[&dotenv[0]])
                && self.setting(step, "bootstrap/cache/config.php").is_none();
        }
        if runs("rails") || runs("rake") {
            return self.rails_has_own_database(step, environment, in_dotenv());
        }
        if runs("prisma") || runs("drizzle-kit") {
            // These read `.env`, whatever the environment is called.
            return false;
        }
        if runs("manage.py") || runs("django-admin") || runs("django") {
            return in_any(&[&format!("{}.py", environment.replace('.', "/"))]) || in_dotenv();
        }
        let own_files = match step.program {
            "mix" => format!("config/{environment}.exs"),
            "sequelize" | "sequelize-cli" => {
                "config/config.json config/config.js config/database.js".into()
            }
            "knex" => "knexfile.js knexfile.ts knexfile.cjs".into(),
            "flask" | "alembic" => "config.py settings.py".into(),
            _ => "config/packages/doctrine.yaml config/packages/test/doctrine.yaml".into(),
        };
        let own_files: Vec<&str> = own_files.split(' ').collect();
        let has_fallback = || {
            let mut texts = own_files
                .iter()
                .chain(&[".env", ".env.local"])
                .filter_map(|file| self.setting(step, file));
            texts.any(|text| database_settings(&text).next().is_some())
        };
        in_dotenv() || in_any(&own_files) || !has_fallback()
    }

    /// `DATABASE_URL` overrides all of an environment's section but its `url`.
    fn rails_has_own_database(&self, step: Step, environment: &str, is_in_dotenv: bool) -> bool {
        let config = self.setting(step, "config/database.yml");
        let section = |name: &str| {
            let mut lines = config.iter().flat_map(|text| text.lines());
            lines.find(|line| line.strip_prefix(name).is_some_and(|rest| rest.starts_with(':')));
            let inside = lines.take_while(|line| !line.starts_with(char::is_alphabetic));
            inside
                .map(str::trim)
                .filter(|line| line.starts_with("database:") || line.starts_with("url:"))
                .collect::<Vec<_>>()
        };
        let (own, development) = (section(environment), section("development"));
        if own.iter().any(|line| line.starts_with("url:") && names_test_database(line)) {
            return true;
        }
        // The machine does not tell the value of a variable that is set, since that may be a secret.
        let is_exported = step.command.variables.iter().any(|(name, _)| name == "DATABASE_URL")
            || (step.command.remote.is_none() && self.machine.variable("DATABASE_URL").is_none());
        let is_in_shared_dotenv = self.setting(step, ".env").is_some_and(|text| {
            database_settings(&text)
                .any(|line| line.contains("DATABASE_URL") && !names_test_database(line))
        });
        if is_exported || is_in_dotenv || is_in_shared_dotenv {
            return is_in_dotenv && !is_exported;
        }
        config.is_none() || own.iter().any(|line| !development.contains(line))
    }

    /// Whether a file of settings names a database for tests, or at least another than `.env` does.
    fn sets_own_database(&self, step: Step, file: &str) -> bool {
        let Some(text) = self.setting(step, file) else { return false };
        let shared = self.setting(step, ".env").unwrap_or_default();
        let differs = |key| {
            let (own, shared) = (value_of(&text, key), value_of(&shared, key));
            own.zip(shared).is_some_and(|(own, shared)| own != shared && !is_production_name(own))
        };
        database_settings(&text).any(names_test_database)
            || ["DB_DATABASE", "DB_NAME", "DATABASE_URL"].into_iter().any(differs)
    }

    /// A file of the application that a command runs in. A container is taken to hold the project.
    fn setting(&self, step: Step, file: &str) -> Option<String> {
        let root = self.machine.root();
        let start: &Path = if step.command.remote.is_some() { root } else { &step.command.cwd };
        let folders =
            start.ancestors().take_while(|folder| *folder == start || folder.starts_with(root));
        let mut paths = folders.map(|folder| folder.join(file));
        self.text_of(step, &paths.find(|path| self.will_exist(step, path))?)
    }

    fn will_exist(&self, step: Step, file: &Path) -> bool {
        self.machine.kind(file) != Some(FileKind::Missing)
            || self.saves().is_written_before(step.index, file)
    }
}

/// The file that SQLite or DuckDB opens, which is empty for a database in memory. `None` for another program.
pub fn embedded_file<'a>(step: Step<'a>) -> Option<&'a str> {
    if !listed(EMBEDDED, step.program) {
        return None;
    }
    let arguments = step.command.invocation.arguments_with("-cmd -c -s -init -separator");
    let mut words = arguments.words.iter().copied();
    Some(words.find(|word| step.program != "sqlite-utils" || word.contains('.')).unwrap_or(""))
}

fn database_settings(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| {
        let lower = line.to_ascii_lowercase();
        !line.starts_with(['#', '/']) && DATABASE_KEYS.iter().any(|key| lower.contains(key))
    })
}

fn value_of<'a>(dotenv: &'a str, key: &str) -> Option<&'a str> {
    let mut lines = dotenv.lines().map(|line| line.trim().trim_start_matches("export "));
    let value = lines.find_map(|line| line.strip_prefix(key)?.strip_prefix('='))?;
    Some(value.trim_matches(['"', '\''])).filter(|value| !value.is_empty())
}

fn names_test_database(setting: &str) -> bool {
    setting.contains(":memory:") || is_scratch_name(without_account(setting))
}

fn without_account(address: &str) -> &str {
    address.rsplit('@').next().unwrap_or(address)
}

/// Whether a word is the path of a script, a dump or a log.
fn is_file_name(word: &str) -> bool {
    let ending = word.rsplit_once('.').map_or("", |(_, ending)| ending);
    !word.contains("://")
        && (word.starts_with(['/', '.'])
            || word.ends_with('/')
            || listed("dump tar gz bak backup log csv json txt out", ending)
            || disposable::is_source(Path::new(word)))
}
