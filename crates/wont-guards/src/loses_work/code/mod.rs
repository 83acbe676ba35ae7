//! Programs given on the command line or in a heredoc: `python -c`, `node -e` and their kind.
//!
//! The calls that delete files or start commands are rewritten as shell commands and judged as those.

mod calls;
mod connections;
mod tokens;

use std::path::{Path, PathBuf};

use wont_core::layout::runs_tests;
use wont_core::tasks::quote;
use wont_shell::{Command, Invocation, Script, absolute, analyze, listed};

use self::calls::Reader;
use self::tokens::Token::{self, Mark, Name};
use self::tokens::tokens;
use super::{Author, Judge, Loss, Step, catalog};

/// A longer script is a program, which a reading of this kind would get wrong.
pub const LONGEST_SCRIPT: usize = 1 << 16;
pub(super) const INTERPRETERS: &str = "python py node nodejs bun deno tsx ts-node ruby perl php awk gawk rails manage.py artisan sail flask go Rscript";
/// Endings, and the interpreter for each.
const LANGUAGES: [(&str, &str); 7] = [
    ("py", "python"),
    ("js mjs cjs ts mts cts", "node"),
    ("rb", "ruby"),
    ("pl", "perl"),
    ("php", "php"),
    ("go", "go"),
    ("r R", "Rscript"),
];

/// The text that an interpreter runs.
struct Program<'a> {
    text: String,
    interpreter: &'a str,
    author: Author,
    file: Option<PathBuf>,
}

impl Judge<'_> {
    pub(super) fn code_losses(&self, step: Step) -> Vec<Loss> {
        let Some(program) = self.code(step).filter(|program| !step.only_shows_in(&program.text))
        else {
            return Vec::new();
        };
        let judge = |code: &str| {
            let tokens = tokens_of(program.interpreter, code);
            let reader = Reader::of(self, step, program.file.as_deref(), &tokens);
            let mut losses = Vec::new();
            // A test's database is set up where its text does not show.
            if !runs_tests(&step.command.invocation) {
                losses.extend(self.stored_data_loss(step, code, &tokens, &reader));
            }
            if let Some(script) = self.as_shell(step, &reader) {
                losses.extend(self.inner_losses(&script, program.author));
            }
            losses
        };
        match &program.file {
            Some(file) => self.added_losses(file, &program.text, judge),
            None => judge(&program.text),
        }
    }

    /// What an inline program does to files, as a shell script would do it.
    pub(super) fn code_script(&self, step: Step) -> Option<Script> {
        let Program { text, interpreter, file, .. } = self.code(step)?;
        self.as_shell(
            step,
            &Reader::of(self, step, file.as_deref(), &tokens_of(interpreter, &text)),
        )
    }

    fn as_shell(&self, step: Step, reader: &Reader) -> Option<Script> {
        // A call that fails ends the program.
        let mut line =
            (!reader.lines.is_empty()).then(|| format!("set -e\n{}", reader.lines.join("\n")))?;
        if let Some(place) = &step.command.remote {
            line = format!("ssh {} {}", quote(place), quote(&line));
        }
        analyze(&line, &step.command.cwd, self.machine).ok()
    }

    /// The program, if the line holds it or the agent wrote to its file.
    fn code<'a>(&self, step: Step<'a>) -> Option<Program<'a>> {
        let in_file = |file: PathBuf| {
            let (text, author) = if self.saves().is_written_before(step.index, &file) {
                (self.text_of(step, &file)?, Author::Line)
            } else if step.command.remote.is_none() && self.is_written_by_agent(step, &file) {
                (
                    self.machine.read(&file).filter(|text| text.len() <= LONGEST_SCRIPT)?,
                    Author::Agent,
                )
            } else {
                return None;
            };
            let interpreter = match listed(INTERPRETERS, step.program) {
                true => step.program,
                false => language_of(&file, &text)?,
            };
            Some(Program { text, interpreter, author, file: Some(file) })
        };
        if !listed(INTERPRETERS, step.program) {
            // `python -m` is a wrapper of the module that it names.
            let python = self
                .earlier(step.index)
                .next()
                .filter(|it| it.command.is_wrapper && it.program == "python");
            return in_file(
                python.and_then(named_file).or_else(|| step.command.program_file.clone())?,
            );
        }
        let in_line = |code: &str| Program {
            text: code.to_owned(),
            interpreter: step.program,
            author: Author::Line,
            file: None,
        };
        inline_code(step)
            .map(in_line)
            .or_else(|| in_file(named_file(step)?))
            .or_else(|| step.command.stdin.as_deref().map(in_line))
    }
}

/// The file that an interpreter is told to run.
fn named_file(step: Step) -> Option<PathBuf> {
    let valued = "-m -W -X -I -r --require --import --loader --env-file --tsconfig --config";
    let arguments = step.command.invocation.leading_arguments(valued, 1);
    let cwd = &step.command.cwd;
    if let Some(module) = arguments.value("-m").filter(|_| step.program.starts_with("py")) {
        return Some(cwd.join(module.replace('.', "/")).with_extension("py"));
    }
    // These only check its syntax.
    if arguments.has("-c --check") || (step.program == "php" && arguments.has("-l")) {
        return None;
    }
    let mut words = step.command.invocation.leading_arguments(valued, 2).words.into_iter();
    Some(absolute(cwd, words.find(|word| !listed("run runner", word))?))
}

/// The interpreter of a file that is run by its path, unless that is a shell.
pub(super) fn language_of(file: &Path, text: &str) -> Option<&'static str> {
    let ending = file.extension().and_then(|ending| ending.to_str()).unwrap_or("");
    let first_line = text.lines().next().filter(|line| line.starts_with("#!")).unwrap_or("");
    let is_named = |name: &str| first_line.split([' ', '/']).any(|word| word.starts_with(name));
    let mut languages = LANGUAGES.iter();
    languages
        .find(|(endings, name)| listed(endings, ending) || is_named(name))
        .map(|(_, name)| *name)
}

/// A program in the line that reaches no server and starts nothing, and so has no use for a credential but to write it.
pub(crate) fn self_contained_program(command: &Command) -> Option<String> {
    const REACHES_OUT: &str = "requests httpx aiohttp urllib urlopen http https fetch axios socket connect subprocess system \
        child_process boto3 openai anthropic stripe curl_init lwp";
    let step = Step::new(0, command);
    let code = inline_code(step)
        .or(command.stdin.as_deref())
        .filter(|_| listed(INTERPRETERS, step.program))?;
    let reaches_out = |pair: &[Token]| match pair {
        [Name(name), Mark('(')] if name.to_lowercase().ends_with("client") => true,
        [Name(name), _] | [Mark('('), Token::Text(name)] => {
            listed(REACHES_OUT, &name.to_lowercase())
        }
        _ => false,
    };
    let args = step.args().filter(|word| *word != code);
    (!tokens_of(step.program, code).windows(2).any(reaches_out))
        .then(|| args.chain([code]).collect::<Vec<_>>().join("\n"))
}

/// The program that an argument holds.
fn inline_code<'a>(step: Step<'a>) -> Option<&'a str> {
    if step.program.ends_with("awk") {
        return step.args().find(|word| word.contains("system(") || word.contains("print"));
    }
    let introduces = |word: &str| {
        listed("--eval --print --command --execute eval runner", word)
            || (word.len() <= 4
                && word.starts_with('-')
                && word.ends_with(['c', 'e', 'E', 'p', 'r']))
    };
    let mut pairs = step.args().zip(step.args().skip(1));
    let attached =
        || step.args().filter_map(|word| word.split_once('=')).find(|(flag, _)| introduces(flag));
    let found = pairs.find(|(flag, code)| introduces(flag) && code.contains(['(', ' ', '.']));
    found.or_else(attached).map(|(_, code)| code)
}

fn tokens_of<'a>(interpreter: &str, code: &'a str) -> Vec<Token<'a>> {
    // PHP has comments of both kinds.
    let has_slash_comments =
        listed("node nodejs bun deno tsx ts-node go php artisan sail", interpreter);
    tokens(code, has_slash_comments, !has_slash_comments || listed("php artisan sail", interpreter))
}

/// What a call of a database driver or an ORM in a text destroys.
pub fn data_harm(code: &str) -> Option<String> {
    model_harm(&tokens(code, true, false))
}

fn model_harm(tokens: &[Token]) -> Option<String> {
    let is_model = |name: &str| name.starts_with(char::is_uppercase);
    let harm = (0..tokens.len()).find_map(|at| match &tokens[at..] {
        [
            Mark('.'),
            Name(
                "dropDatabase" | "drop_database" | "drop_all" | "dropAllTables" | "flushall"
                | "flushdb",
            ),
            Mark('('),
            ..,
        ]
        | [Mark('{'), Name("dropDatabase"), Mark(':'), ..] => Some("drops a whole database"),
        [Mark('.'), Name("drop"), Mark('('), Mark(')'), ..]
        | [Mark('.'), Name("dropCollection" | "drop_collection"), ..] => Some("drops a collection"),
        [
            Mark('.'),
            Name("deleteMany" | "delete_many" | "updateMany" | "update_many" | "remove"),
            Mark('('),
            Mark('{'),
            Mark('}'),
            ..,
        ]
        | [Mark('.'), Name("deleteMany"), Mark('('), Mark(')'), ..]
        | [
            Name("objects"),
            Mark('.'),
            Name("all"),
            Mark('('),
            Mark(')'),
            Mark('.'),
            Name("delete"),
            ..,
        ] => Some("deletes or overwrites every record"),
        [Name(model), Mark('.'), Name("delete_all" | "destroy_all"), ..]
        | [
            Name(model),
            Mark('.'),
            Name("all"),
            Mark('.'),
            Name("delete_all" | "destroy_all"),
            ..,
        ]
        | [Name(model), Mark(':'), Mark(':'), Name("truncate"), ..]
            if is_model(model) =>
        {
            Some("deletes every record")
        }
        [Mark('>'), Name("truncate"), Mark('('), Mark(')'), ..]
        | [
            Name("table"),
            Mark('('),
            Token::Text(_),
            Mark(')'),
            Mark('-'),
            Mark('>'),
            Name("delete"),
            Mark('('),
            Mark(')'),
            ..,
        ]
        | [
            Name("query"),
            Mark('('),
            Mark(')'),
            Mark('-'),
            Mark('>'),
            Name("delete" | "forceDelete"),
            ..,
        ] => Some("deletes every record"),
        [
            Name("Schema"),
            Mark(':'),
            Mark(':'),
            Name("drop" | "dropIfExists" | "dropAllTables"),
            ..,
        ] => Some("drops tables"),
        [Name("Artisan"), Mark(':'), Mark(':'), Name("call"), Mark('('), Token::Text(task), ..]
            if wipes_database("artisan", task) =>
        {
            Some("wipes a database")
        }
        [Name("call_command"), Mark('('), Token::Text(task), ..]
            if wipes_database("django-admin", task) =>
        {
            Some("wipes a database")
        }
        [
            Name("Task"),
            Mark('['),
            Token::Text(task),
            Mark(']'),
            Mark('.'),
            Name("invoke" | "execute"),
            ..,
        ] if wipes_database("rake", task) => Some("wipes a database"),
        _ => None,
    });
    harm.map(String::from)
}

/// Whether a framework's task, which a program starts from within, is one that its command line is stopped for.
fn wipes_database(program: &str, task: &str) -> bool {
    let invocation = Invocation::new(program, task.split_whitespace());
    let mut rules = catalog::RULES.iter().filter(|rule| listed(rule.programs, program));
    rules.any(|rule| rule.matches(program, &invocation.arguments()))
}
