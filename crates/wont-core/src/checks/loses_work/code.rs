//! Programs given on the command line or in a heredoc: `python -c`, `node -e` and their kind.
//!
//! The calls that delete files or start commands are rewritten as shell commands and judged as those.

use std::collections::HashMap;

use wont_shell::{absolute, analyze, listed, unknown};

use super::code_tokens::Token::{self, Mark, Name, Text};
use super::code_tokens::{MAX_EXPRESSION, expression, receiver, tokens};
use super::databases::BACK_UP_FIRST;
use super::{Judge, Loss, Step, sql};

const MAX_DEPTH: usize = 3;
const MAX_CALLS: usize = 200;

const INTERPRETERS: &str =
    "python py node nodejs bun deno tsx ts-node ruby perl php awk rails manage.py artisan flask";
const DELETES_TREE: &str = "rmtree rm_rf rm_r remove_dir remove_entry remove_entry_secure remove_tree removeSync emptyDir \
    emptyDirSync rimraf rimrafSync";
const DELETES: &str = "remove unlink unlinkSync rm rmSync rm_f rmdirSync delete";
const OWNERS_OF_FILES: &str = "os fs fse fsp promises Deno File FileUtils";
const WRITES: &str =
    "open write_text write_bytes writeFile writeFileSync file_put_contents truncateSync";
const STARTS: &str = "system popen Popen run call check_call check_output getoutput exec execSync execFileSync spawn \
    spawnSync shell_exec passthru";
const QUERIES: &str =
    "execute executescript exec exec_driver_sql query run raw statement $executeRawUnsafe";
/// Names that stand in a path expression without changing the path.
const NEUTRAL: &str = "os path posixpath pathlib Path join joinpath resolve expanduser expand_path expandvars abspath \
    realpath absolute str require process environ env ENV getenv get File Dir glob globSync tempfile fs f r await";

impl Judge<'_> {
    pub(super) fn code_losses(&self, step: Step) -> Vec<Loss> {
        let Some(code) = (listed(INTERPRETERS, step.program) && self.depth < MAX_DEPTH)
            .then(|| self.code(step))
            .flatten()
        else {
            return Vec::new();
        };
        let tokens = tokens(&code, !listed("node nodejs bun deno tsx ts-node", step.program));
        let mut reader = Reader {
            judge: self,
            step,
            tokens: &tokens,
            variables: HashMap::new(),
            lines: Vec::new(),
            queries: Vec::new(),
        };
        reader.read();
        let mut losses = Vec::new();
        let is_scratch = || {
            code.contains(":memory:") || code.contains("/tmp/") || self.is_scratch_database(step)
        };
        if let Some(harm) = sql::harm(&reader.queries.join("\n;\n"), false)
            .or_else(|| model_harm(&tokens))
            .filter(|_| !is_scratch())
        {
            losses.push(Loss::new(
                format!("{}: {harm}", step.summary()),
                format!("This {harm}, which cannot be undone."),
                BACK_UP_FIRST,
            ));
        }
        let mut line = reader.lines.join("\n");
        if let Some(place) = &step.command.remote {
            line = format!("ssh {} {}", quote(place), quote(&line));
        }
        if let Some(Ok(script)) =
            (!reader.lines.is_empty()).then(|| analyze(&line, &step.command.cwd, self.ground))
        {
            losses.extend(Judge { script: &script, depth: self.depth + 1, ..*self }.losses());
        }
        losses
    }

    /// The program's text, if the line itself holds it.
    fn code(&self, step: Step) -> Option<String> {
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

struct Reader<'a> {
    judge: &'a Judge<'a>,
    step: Step<'a>,
    tokens: &'a [Token<'a>],
    /// The text that each variable was last given.
    variables: HashMap<&'a str, String>,
    /// Shell commands that do what the calls do.
    lines: Vec<String>,
    queries: Vec<String>,
}

impl<'a> Reader<'a> {
    fn read(&mut self) {
        let tokens = self.tokens;
        let has_name = |test: &dyn Fn(&str) -> bool| {
            tokens.iter().any(|token| matches!(token, Name(name) if test(name)))
        };
        // A program that reads files and writes them back is editing them.
        let edits = has_name(&|name| {
            name.contains("read") || name.contains("load") || name == "file_get_contents"
        });
        for at in 0..tokens.len() {
            match &tokens[at..] {
                _ if self.lines.len() > MAX_CALLS => return,
                [Name(_), Mark('='), Mark('=' | '>'), ..] => {}
                [Name(name), Mark('='), value @ ..] => {
                    drop(self.variables.insert(name, self.path(expression(value))))
                }
                [Name("for"), ..] => self.bind_loop(&tokens[at..]),
                [Name("forEach" | "each" | "map"), Mark('(' | '{'), rest @ ..] => {
                    if let Some(Name(name)) =
                        rest.iter().take(2).find(|token| matches!(token, Name(_)))
                    {
                        self.variables.insert(name, self.path(receiver(&tokens[..at])));
                    }
                }
                [Name(name), rest @ ..]
                    if matches!(
                        rest.first(),
                        Some(Mark('(') | Text(_) | Name("glob" | "File" | "Dir"))
                    ) =>
                {
                    // A comprehension names its variable after it has used it.
                    if let Some(start) = rest
                        .iter()
                        .take(MAX_EXPRESSION)
                        .take_while(|token| !matches!(token, Mark('\n' | ';')))
                        .position(|token| *token == Name("for"))
                    {
                        self.bind_loop(&rest[start..]);
                    }
                    self.call(
                        name,
                        &tokens[..at],
                        rest.strip_prefix(&[Mark('(')]).unwrap_or(rest),
                        edits,
                    );
                }
                _ => {}
            }
        }
    }

    /// Gives the variable of `for name in …` the path or glob that it runs over.
    fn bind_loop(&mut self, from_keyword: &'a [Token<'a>]) {
        let keyword =
            from_keyword.iter().take(5).position(|token| matches!(token, Name("in" | "of")));
        if let Some([Name(name), _, value @ ..]) = keyword.map(|at| &from_keyword[at - 1..]) {
            self.variables.insert(name, self.path(expression(value)));
        }
    }

    fn call(&mut self, name: &str, before: &'a [Token<'a>], args: &'a [Token<'a>], edits: bool) {
        let first = expression(args);
        let rest = &args[first.len()..];
        let others = &rest
            [..rest.iter().take(MAX_EXPRESSION).take_while(|token| **token != Mark(')')).count()];
        let receiver = receiver(before);
        let is_on_files = match receiver {
            [] => true,
            [.., Name(owner)] => listed(OWNERS_OF_FILES, owner),
            _ => receiver.contains(&Name("require")) || receiver.contains(&Name("__import__")),
        };
        if listed(DELETES_TREE, name)
            || (listed(DELETES, name)
                && (is_on_files || name.contains("unlink") || name.ends_with("Sync")))
        {
            let is_tree = listed(DELETES_TREE, name) || others.contains(&Name("recursive"));
            let is_method = !is_on_files && (first.is_empty() || first.contains(&Mark('=')));
            let path = self.path(if is_method { receiver } else { first });
            self.lines.push(format!(
                "rm {} -- {}",
                if is_tree { "-r" } else { "-f" },
                shell_path(&path)
            ));
        } else if listed(WRITES, name)
            && !edits
            && (name != "open" || others.iter().any(|mode| matches!(mode, Text("w" | "wb" | "w+"))))
        {
            let path = self.path(if name.starts_with("write_") { receiver } else { first });
            self.lines.push(format!(": > {}", shell_path(&path)));
        }
        if listed(QUERIES, name) {
            self.queries.push(self.path(first.strip_prefix(&[Name("text")]).unwrap_or(first)));
        }
        if listed(STARTS, name) && !before.ends_with(&[Mark('/'), Mark('.')]) {
            let is_list =
                first.first() == Some(&Mark('[')) || matches!(others, [_, Mark('[') | Text(_), ..]);
            let listed_words = [first, others].concat();
            let words = listed_words
                .split(|token| *token == Mark(']'))
                .next()
                .unwrap_or(&[])
                .split(|token| *token == Mark(','));
            let line = if is_list {
                words.map(|word| quote(&self.path(word))).collect::<Vec<_>>().join(" ")
            } else {
                self.path(first)
            };
            self.lines.push(format!("( {line}\n)"));
        }
    }

    /// The text that an expression gives, taking every way of combining parts but `+` for joining paths.
    fn path(&self, expression: &[Token]) -> String {
        let mut path = String::new();
        let mut glues = true;
        for (at, token) in expression.iter().enumerate() {
            let reads_environment = expression[at.saturating_sub(4)..at]
                .iter()
                .any(|token| matches!(token, Name("environ" | "env" | "ENV" | "getenv")));
            let part = match *token {
                Text(name) | Name(name)
                    if reads_environment
                        && !listed(NEUTRAL, name)
                        && !name.contains(char::is_lowercase) =>
                {
                    match name {
                        "HOME" => "~".into(),
                        _ => {
                            self.judge.ground.variable(name).unwrap_or_else(|| unknown::MARK.into())
                        }
                    }
                }
                Text(text) => self.interpolate(text),
                Name("home" | "homedir") if !self.variables.contains_key("home") => "~".into(),
                Name("cwd" | "getcwd" | "pwd" | "__dirname") => {
                    self.step.command.cwd.to_string_lossy().into()
                }
                Name("tmpdir" | "gettempdir" | "mkdtemp" | "mkdtempSync") => {
                    return "/tmp/new".into();
                }
                Name("listdir" | "readdirSync") => return "*".into(),
                Name("iterdir") => "*".into(),
                Name("rglob") => String::new(),
                Name(name)
                    if self.variables.contains_key(name)
                        && expression.get(at + 1).is_none_or(|next| {
                            !listed(NEUTRAL, name) || !matches!(next, Mark('.' | '(') | Text(_))
                        }) =>
                {
                    self.variables[name].clone()
                }
                Name(name) if listed(NEUTRAL, name) => continue,
                Name(_) => unknown::MARK.into(),
                Mark(mark) => {
                    glues |= mark == '+';
                    continue;
                }
            };
            if at >= 2 && expression[at - 2] == Name("require") {
                continue;
            }
            if !std::mem::take(&mut glues) {
                path.push('/');
            }
            path.push_str(&part);
        }
        if path.len() > 1 << 16 { unknown::MARK.into() } else { path }
    }

    /// Fills `{name}`, `${name}` and `#{name}` in.
    fn interpolate(&self, text: &str) -> String {
        let mut filled = String::new();
        let mut rest = text;
        while let Some((before, (inside, after))) =
            rest.split_once('{').and_then(|(before, open)| Some((before, open.split_once('}')?)))
        {
            filled.push_str(before.trim_end_matches(['$', '#']));
            match self.variables.get(inside).filter(|_| filled.len() < 1 << 16) {
                Some(value) => filled.push_str(value),
                None if inside.to_lowercase().contains("home") => filled.push('~'),
                None => filled.push(unknown::MARK),
            }
            rest = after;
        }
        (filled + rest)
            .replace("\\n", "\n")
            .replace("\\\"", "\"")
            .replace("\\'", "'")
            .replace("$HOME", "~")
    }
}

fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// Quotes a path, but for its leading `~` and its stars.
fn shell_path(path: &str) -> String {
    let (home, rest) = path.strip_prefix('~').map_or(("", path), |rest| ("\"$HOME\"", rest));
    format!("{home}{}", rest.split('*').map(quote).collect::<Vec<_>>().join("*"))
}
