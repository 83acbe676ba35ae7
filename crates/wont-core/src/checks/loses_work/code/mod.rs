//! Programs given on the command line or in a heredoc: `python -c`, `node -e` and their kind.
//!
//! The calls that delete files or start commands are rewritten as shell commands and judged as those.

mod calls;
mod tokens;

use wont_shell::{Command, Script, absolute, analyze, listed};

use self::calls::Reader;
pub(super) use self::calls::quote;
use self::tokens::Token::{self, Mark, Name};
use self::tokens::tokens;
use super::databases::data_loss;
use super::scripts::LONGEST_SCRIPT;
use super::{Author, Judge, Loss, Step, sql};
use crate::layout::runs_tests;

pub(super) const INTERPRETERS: &str = "python py node nodejs bun deno tsx ts-node ruby perl php awk gawk rails manage.py artisan flask";

impl Judge<'_> {
    pub(super) fn code_losses(&self, step: Step) -> Vec<Loss> {
        let Some((code, author)) = self.code(step) else { return Vec::new() };
        let tokens = tokens_of(step, &code);
        let reader = Reader::of(self, step, &tokens);
        let mut losses = Vec::new();
        let is_scratch = || {
            code.contains(":memory:") || code.contains("/tmp/") || self.is_scratch_database(step)
        };
        if let Some(harm) = sql::harm(&reader.queries.join("\n;\n"), false)
            .or_else(|| model_harm(&tokens))
            .filter(|_| !is_scratch())
        {
            losses.push(data_loss(step, &harm));
        }
        if let Some(script) = self.as_shell(step, &reader) {
            losses.extend(self.inner_losses(&script, author));
        }
        losses
    }

    /// What an inline program does to files, as a shell script would do it.
    pub(super) fn code_script(&self, step: Step) -> Option<Script> {
        let (code, _) = self.code(step)?;
        self.as_shell(step, &Reader::of(self, step, &tokens_of(step, &code)))
    }

    fn as_shell(&self, step: Step, reader: &Reader) -> Option<Script> {
        let mut line = (!reader.lines.is_empty()).then(|| reader.lines.join("\n"))?;
        if let Some(place) = &step.command.remote {
            line = format!("ssh {} {}", quote(place), quote(&line));
        }
        analyze(&line, &step.command.cwd, self.ground).ok()
    }

    /// The program's text, if the line holds it or the agent wrote it.
    fn code(&self, step: Step) -> Option<(String, Author)> {
        if !listed(INTERPRETERS, step.program) {
            return None;
        }
        let in_file = || {
            let name = step
                .args()
                .find(|word| (*word == "-" || !word.starts_with('-')) && *word != "run")?;
            let file = absolute(&step.command.cwd, name);
            if self.saves().is_written_before(step.index, &file) {
                return Some((
                    self.script.text_before(step.index, &file, &wont_shell::Blind)?,
                    Author::Line,
                ));
            }
            let is_own =
                name.contains('.') && !runs_tests(&step.command.invocation) && (self.is_own)(&file);
            let text =
                (is_own && step.command.remote.is_none()).then(|| self.ground.read(&file))??;
            (text.len() <= LONGEST_SCRIPT).then_some((text, Author::Agent))
        };
        let in_line = |code: &str| (code.to_owned(), Author::Line);
        inline_code(step)
            .map(in_line)
            .or_else(in_file)
            .or_else(|| step.command.stdin.as_deref().map(in_line))
    }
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
    (!tokens_of(step, code).windows(2).any(reaches_out))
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

fn tokens_of<'a>(step: Step, code: &'a str) -> Vec<Token<'a>> {
    tokens(code, !listed("node nodejs bun deno tsx ts-node", step.program))
}

/// What a call of a database driver or an ORM in a text destroys.
pub fn data_harm(code: &str) -> Option<String> {
    model_harm(&tokens(code, false))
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
        [Mark('>'), Name("truncate"), Mark('('), Mark(')'), ..] => Some("deletes every record"),
        _ => None,
    });
    harm.map(String::from)
}
