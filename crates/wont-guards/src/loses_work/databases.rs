//! Database clients, and the statements that reach them by argument, file or pipe.

use wont_shell::{absolute, listed, unknown};

use super::database_clients::{EMBEDDED, MYSQL, OTHERS, REDIS};
use super::scratch::Scratch;
use super::sql::{self, Harm, data_loss};
use super::{Judge, Loss, Step};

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

impl Judge<'_> {
    pub(super) fn database_loss(&self, step: Step) -> Option<Loss> {
        let program = step.program;
        let is_subcommand = |(programs, words): &(&str, &str)| {
            listed(programs, program) && step.args().any(|word| listed(words, word))
        };
        let harm = if listed(REDIS, program) {
            Harm { what: self.redis_harm(step)?.into(), subject: String::new() }
        } else if listed("mongosh mongo", program) {
            let subject = self.statements(step).join("\n");
            let harm = Harm { what: super::code::data_harm(&subject)?, subject };
            if self.scratch(step) == Scratch::Database && leaves_for_real_database(&harm.subject) {
                return data_loss(step, program, &[harm]);
            }
            harm
        } else if [MYSQL, EMBEDDED, OTHERS].iter().any(|clients| listed(clients, program))
            || SUBCOMMANDS.iter().any(is_subcommand)
            || (program == "curl" && step.args().any(|word| word.contains(":8123")))
        {
            let statements = self.statements(step);
            let harms =
                sql::harms(&statements.join("\n;\n"), listed(MYSQL, program), self.scratch(step));
            if !harms.is_empty() {
                return data_loss(step, program, &harms);
            }
            let restores = statements.iter().any(|text| text.starts_with(".restore"));
            let what = restores
                .then(|| "replaces the whole database".into())
                .or_else(|| self.generated_harm(step))?;
            Harm { what, subject: statements.concat() }
        } else {
            return None;
        };
        data_loss(step, program, &[harm]).filter(|_| self.scratch(step) == Scratch::No)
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
        texts.extend(self.script.input(step.index, self.machine));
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
}

/// Whether a script for MongoDB's shell switches to a database that is not named for tests.
fn leaves_for_real_database(script: &str) -> bool {
    let by_call = script.split("getSiblingDB(").skip(1).filter_map(|rest| rest.split(')').next());
    let by_command = script.lines().filter_map(|line| line.trim().strip_prefix("use"));
    by_call.chain(by_command).any(|name| !super::disposable::is_scratch_name(name))
}
