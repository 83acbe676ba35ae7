//! Programs given on the command line or in a heredoc: `python -c`, `node -e` and their kind.
//!
//! The calls that delete files or start commands are rewritten as shell commands and judged as those.

mod calls;
mod tokens;

use wont_shell::{Script, absolute, analyze, listed};

use self::calls::{Reader, quote};
use self::tokens::Token::{self, Mark, Name};
use self::tokens::tokens;
use super::databases::data_loss;
use super::{Judge, Loss, Step, sql};

const MAX_DEPTH: usize = 3;

pub(super) const INTERPRETERS: &str =
    "python py node nodejs bun deno tsx ts-node ruby perl php awk rails manage.py artisan flask";

impl Judge<'_> {
    pub(super) fn code_losses(&self, step: Step) -> Vec<Loss> {
        let Some(code) = self.code(step) else { return Vec::new() };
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
            losses.extend(Judge { script: &script, depth: self.depth + 1, ..*self }.losses());
        }
        losses
    }

    /// What an inline program does to files, as a shell script would do it.
    pub(super) fn code_script(&self, step: Step) -> Option<Script> {
        let code = self.code(step)?;
        self.as_shell(step, &Reader::of(self, step, &tokens_of(step, &code)))
    }

    fn as_shell(&self, step: Step, reader: &Reader) -> Option<Script> {
        let mut line = (!reader.lines.is_empty()).then(|| reader.lines.join("\n"))?;
        if let Some(place) = &step.command.remote {
            line = format!("ssh {} {}", quote(place), quote(&line));
        }
        analyze(&line, &step.command.cwd, self.ground).ok()
    }

    /// The program's text, if the line itself holds it.
    fn code(&self, step: Step) -> Option<String> {
        if !listed(INTERPRETERS, step.program) || self.depth >= MAX_DEPTH {
            return None;
        }
        let introduces = |word: &str| {
            listed("--eval --print --command --execute eval runner", word)
                || (word.len() <= 4
                    && word.starts_with('-')
                    && word.ends_with(['c', 'e', 'E', 'p', 'r']))
        };
        let args: Vec<&str> = step.args().collect();
        let inline = args
            .windows(2)
            .find(|pair| introduces(pair[0]) && pair[1].contains(['(', ' ', '.']))
            .map(|pair| pair[1]);
        let attached = || {
            args.iter().find_map(|word| {
                word.split_once('=').filter(|(flag, _)| introduces(flag)).map(|(_, code)| code)
            })
        };
        let written = || {
            let file = absolute(
                &step.command.cwd,
                args.iter().find(|word| !word.starts_with('-') && **word != "run")?,
            );
            self.script.text_before(step.index, &file, &wont_shell::Blind)
        };
        let of_awk =
            || args.iter().copied().find(|word| step.program == "awk" && word.contains("system("));
        inline
            .or_else(of_awk)
            .or_else(attached)
            .map(String::from)
            .or_else(written)
            .or_else(|| step.command.stdin.clone())
    }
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
