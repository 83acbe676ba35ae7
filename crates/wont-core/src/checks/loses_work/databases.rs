//! Database clients, and the statements that reach them by argument, file or pipe.

use wont_shell::{absolute, listed, unknown};

use super::{Judge, Loss, Step, disposable, sql};

const MYSQL: &str = "mysql mariadb mycli mysqlsh bq clickhouse clickhouse-client";
const EMBEDDED: &str = "sqlite3 sqlite litecli duckdb sqlite-utils";
const OTHERS: &str = "psql pgcli usql sqlcmd mssql-cli sqlplus sqlcl cqlsh ysqlsh snowsql trino presto beeline hive spark-sql \
    vsql isql db2 influx cypher-shell";
/// Programs that are a client under one subcommand.
const SUBCOMMANDS: [(&str, &str); 7] = [
    ("cockroach snow dolt gcloud", "sql"),
    ("turso pscale", "shell"),
    ("wrangler prisma supabase wp", "execute query"),
    ("heroku neonctl", "pg:psql psql"),
    (
        "rails python django-admin php console",
        "dbconsole db dbshell dbal:run-sql doctrine:query:sql",
    ),
    ("fly flyctl railway", "connect"),
    ("aws", "execute-statement start-query-execution"),
];
const REDIS: &str = "redis-cli valkey-cli keydb-cli iredis";

/// The loss of a harm such as "drops table orders".
pub fn data_loss(step: Step, harm: &str) -> Loss {
    let safer = "Back it up first, as with `pg_dump NAME > backup.sql`, or narrow the statement to the rows that should change.";
    Loss::new(
        format!("{}: {harm}", step.target()),
        format!("This {harm}, which cannot be undone."),
        safer,
    )
}

impl Judge<'_> {
    pub(super) fn database_loss(&self, step: Step) -> Option<Loss> {
        let program = step.program;
        let is_subcommand = |(programs, words): &(&str, &str)| {
            listed(programs, program) && step.args().any(|word| listed(words, word))
        };
        let harm = if listed(REDIS, program) {
            self.redis_harm(step)?.into()
        } else if listed("mongosh mongo", program) {
            self.statements(step).iter().find_map(|text| super::code::data_harm(text))?
        } else if [MYSQL, EMBEDDED, OTHERS].iter().any(|clients| listed(clients, program))
            || SUBCOMMANDS.iter().any(is_subcommand)
            || (program == "curl" && step.args().any(|word| word.contains(":8123")))
        {
            let is_mysql = listed(MYSQL, program);
            let statements = self.statements(step);
            let restores = || {
                statements
                    .iter()
                    .any(|text| text.starts_with(".restore"))
                    .then(|| "replaces the whole database".into())
            };
            sql::harm(&statements.join("\n;\n"), is_mysql)
                .or_else(restores)
                .or_else(|| self.generated_harm(step))?
        } else {
            return None;
        };
        (!self.is_scratch_database(step)).then(|| data_loss(step, &harm))
    }

    /// Every text that the client may run: arguments, the files that they name, and its input.
    fn statements(&self, step: Step) -> Vec<String> {
        let mut texts = Vec::new();
        for argument in step.args() {
            let value = match argument.strip_prefix('-') {
                Some(long) if long.starts_with('-') => {
                    long.split_once('=').map_or("", |(_, value)| value)
                }
                Some(short) => short.get(1..).unwrap_or(""),
                None => argument,
            };
            // A statement may open with a comment, which looks like an option.
            let value = if argument.starts_with("-- ") { argument } else { value };
            let file = value
                .trim_start_matches(".read ")
                .trim_start_matches("source ")
                .trim_start_matches("\\i ");
            let is_script = [".sql", ".cql", ".js"].iter().any(|ending| file.ends_with(ending))
                && !file.contains(' ');
            if is_script && step.command.remote.is_none() {
                texts.extend(self.text_of(step, &absolute(&step.command.cwd, file)));
            } else if value.contains([' ', '\n', '('])
                || listed("begin commit rollback", &value.trim_end_matches(';').to_lowercase())
            {
                texts.push(value.into());
            }
        }
        texts.extend(self.script.input(step.index, self.ground));
        texts
    }

    /// A statement made for each table by an earlier query, and piped back in.
    fn generated_harm(&self, step: Step) -> Option<String> {
        let maker = self.step(step.command.piped_from?)?;
        let mut texts = maker.args().map(str::to_ascii_lowercase);
        let generates = maker.args().any(|word| listed("sqlflush --clean", word))
            || texts.any(|text| {
                ["'drop table", "'truncate", "/drop table", "/truncate", "\"drop table"]
                    .iter()
                    .any(|start| text.contains(start))
            });
        generates.then(|| "drops or empties each table that is listed".into())
    }

    fn redis_harm(&self, step: Step) -> Option<&'static str> {
        let arguments = step.command.invocation.arguments_with(
            "-h -p -a -n -u -s --user --pass --pattern --cluster --cacert --cert --key --sni -r -i",
        );
        let input = step.command.stdin.as_deref().unwrap_or("");
        let mut verbs = input.lines().chain(
            arguments.words.iter().copied().take(if arguments.has("--cluster") { 2 } else { 1 }),
        );
        if verbs.any(|line| {
            line.split_whitespace()
                .next()
                .is_some_and(|verb| listed("flushall flushdb", &verb.to_lowercase()))
        }) {
            return Some("deletes every key");
        }
        let deletes = listed("del unlink", &arguments.word(0).to_lowercase());
        let (lister, _) =
            self.origin(arguments.words.iter().find(|word| deletes && unknown::within(word))?)?;
        let is_narrowed = lister.args().any(|word| word.contains('*') && word != "*");
        (listed(REDIS, lister.program) && !is_narrowed).then_some("deletes every key")
    }

    /// Whether a command works on a database in memory, in a temporary folder, or named for tests.
    pub(super) fn is_scratch_database(&self, step: Step) -> bool {
        if listed(EMBEDDED, step.program) {
            let arguments = step.command.invocation.arguments_with("-cmd -c -s -init -separator");
            let file = arguments
                .words
                .iter()
                .find(|word| step.program != "sqlite-utils" || word.contains('.'))
                .copied()
                .unwrap_or("");
            let path = self.ground.resolve(&absolute(&step.command.cwd, file));
            let is_temporary = self.is_temporary(&path) && !path.starts_with(self.ground.root());
            return file.is_empty()
                || file.contains(":memory:")
                || is_temporary
                || (self.is_own)(&path)
                || disposable::is_scratch_name(disposable::file_name(&path));
        }
        let settings = step
            .command
            .variables
            .iter()
            .filter(|(name, _)| name.ends_with("ENV") || name.contains("DATABASE"));
        let mut previous = "";
        let args = step.args().filter(|word| {
            let is_account = listed(
                "-U -u --user --username -p --password -a",
                std::mem::replace(&mut previous, word),
            );
            !is_account
                && !word.contains([' ', '('])
                && !word.starts_with("-p")
                && !word.ends_with(".sql")
                && !word.ends_with(".dump")
                && !word.starts_with("/tmp")
        });
        let names = settings
            .map(|(_, value)| value.as_str())
            .chain(args)
            .chain(step.command.remote.as_deref());
        let names: Vec<&str> = names.map(|name| name.rsplit('@').next().unwrap_or(name)).collect();
        names.iter().any(|name| disposable::is_scratch_name(name))
            && !names.iter().any(|name| disposable::is_production_name(name))
    }
}
