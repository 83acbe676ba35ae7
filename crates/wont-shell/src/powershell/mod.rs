//! Rewrites PowerShell as the bash that does the same to files, so that one analysis serves both.
//!
//! What has no such equal, as most methods and an object's properties, becomes [`unknown`] text.

mod binding;
mod cmd;
mod cmdlets;
mod filter;
mod methods;
mod syntax;

use std::collections::HashSet;

use self::binding::Bound;
use self::syntax::{Block, Item, Part, Statement, Word};
use crate::{ShellError, listed, unknown};

/// Statements of which only the brackets and the bodies run.
const KEYWORDS: &str =
    "if elseif else for foreach while do switch try catch finally function param return throw";
const VALUED_OPTIONS: &str = "-executionpolicy -ep -ex -exec -windowstyle -w -workingdirectory -wd \
    -inputformat -outputformat -version -encodedcommand -enc -ec -e";

/// The bash for a PowerShell command line.
pub fn to_bash(line: &str) -> Result<String, ShellError> {
    Ok(Translator::default().block(&syntax::parse(line)?))
}

/// The bash for a batch file.
pub fn batch_to_bash(text: &str) -> Result<String, ShellError> {
    let lines = text.lines().map(|line| cmd::to_powershell(line.trim().trim_start_matches('@')));
    to_bash(&lines.collect::<Vec<_>>().join("\n"))
}

/// The PowerShell for the line that `pwsh`, `powershell` or `cmd` is told to run.
pub(crate) fn command_in(program: &str, args: &[String]) -> Option<String> {
    let lowered = || args.iter().map(|arg| arg.to_lowercase());
    if program.eq_ignore_ascii_case("cmd") {
        // Git Bash would take `/c` for a drive.
        let start = lowered().position(|arg| listed("/c //c /k", &arg))?;
        let quoted = |word: &String| format!("\"{word}\"");
        let word = |it: &String| if it.contains(' ') { quoted(it) } else { it.clone() };
        return Some(cmd::to_powershell(&match &args[start + 1..] {
            [line] => line.clone(),
            words => words.iter().map(word).collect::<Vec<_>>().join(" "),
        }));
    }
    listed("pwsh powershell", &program.to_lowercase()).then_some(())?;
    let is = |arg: &str, option: &str| arg.len() > 1 && option.starts_with(arg);
    let mut options = lowered().enumerate();
    let start = loop {
        match options.next()? {
            (at, arg) if is(&arg, "-command") => break at + 1,
            (_, arg) if is(&arg, "-file") || arg.ends_with(".ps1") => return None,
            (_, arg) if listed(VALUED_OPTIONS, &arg) => drop(options.next()),
            (at, arg) if !arg.starts_with('-') => break at,
            _ => {}
        }
    };
    Some(args[start..].join(" "))
}

#[derive(Default)]
struct Translator {
    assigned: HashSet<String>,
    /// The variables that hold several values.
    lists: HashSet<String>,
    /// The paths that `Get-Content` has read.
    read: HashSet<String>,
}

/// A word in bash's quoting, in which a backslash only ever stands for itself.
#[derive(Clone, Default)]
struct Argument {
    text: String,
    /// The same with its wildcards unquoted, since a cmdlet expands them even in quotes.
    glob: String,
    /// The word as it was written, if that was without quotes or expansions.
    bare: Option<String>,
    /// For `-Name` or `-Name:value`: the name in lower case, and the value.
    parameter: Option<(String, Option<Box<Argument>>)>,
}

impl Argument {
    /// The text, with forward slashes if it looks like a path, and not like prose or a regex.
    fn maybe_path(&self) -> String {
        let text = self.text.trim_start_matches('\'');
        let is_path = text.starts_with(".\\")
            || text.get(1..3) == Some(":\\")
            || !text.contains([' ', '\n', '^', '+', '|', '[']);
        if is_path { slashed(&self.text) } else { self.text.clone() }
    }
}

impl Translator {
    fn block(&mut self, block: &Block) -> String {
        let mut bash = String::new();
        for statement in block {
            bash += &self.statement(statement);
            if statement.then.is_none() && stops_on_error(statement) {
                bash += " || exit 1";
            }
            bash += &statement.then.map_or("\n".into(), |then| format!(" {then} "));
        }
        if bash.ends_with('\n') { bash } else { bash + ":\n" }
    }

    fn statement(&mut self, Statement { stages, .. }: &Statement) -> String {
        let mut stages: Vec<&[Item]> = stages.iter().map(Vec::as_slice).collect();
        let [Item::Word(target), Item::Assign(is_partial), value @ ..] = stages[0] else {
            return self.pipeline(&stages);
        };
        if matches!(&target[..], [Part::Variable(name)] if name == "erroractionpreference") {
            let is_stop = value.first().is_some_and(|item| is_word(item, "stop"));
            return if is_stop { "set -e" } else { "set +e" }.into();
        }
        stages[0] = value;
        let list = match stages[..] {
            [[Item::Word(word)]] => list_in(word),
            [items @ [Item::Word(first), Item::Comma, ..]] if !is_name(first) => Some(items),
            _ => None,
        };
        if let Some(items) = list.filter(|_| !is_partial)
            && let Some(name) = self.assign(target)
        {
            let values: Vec<_> =
                self.arguments(items).0.iter().flatten().map(Argument::maybe_path).collect();
            self.lists.insert(name.clone());
            return format!("{name}=({})", values.join(" "));
        }
        let value = match stages[..] {
            [[Item::Word(word)]] if !is_partial && !is_name(word) => {
                self.argument(word).maybe_path()
            }
            _ if *is_partial => format!("\"$( {})\"{}", self.pipeline(&stages), unknown::MARK),
            _ => format!("\"$( {})\"", self.pipeline(&stages)),
        };
        match self.assign(target) {
            Some(name) if name.starts_with("ps_") => format!("{name}={value}"),
            Some(name) => format!("export {name}={value}"),
            None => format!(": {value}"),
        }
    }

    fn pipeline(&mut self, stages: &[&[Item]]) -> String {
        let mut bash: Vec<String> = Vec::new();
        for (index, items) in stages.iter().enumerate() {
            if filter::only_tests_for_existence(items) {
                continue;
            }
            let listing = bash.last_mut().filter(|last| last.starts_with("find "));
            let tests = || filter::tests(&name_in(items), items.get(1..)?);
            match listing.and_then(|listing| Some((listing, tests()?))) {
                Some((listing, tests)) => *listing += &format!(" {tests}"),
                None => bash.extend(Some(self.stage(items, index > 0)).filter(|it| !it.is_empty())),
            }
        }
        if bash.is_empty() { ":".into() } else { bash.join(" | ") }
    }

    fn stage(&mut self, items: &[Item], is_piped: bool) -> String {
        let is_call = matches!(items.first(), Some(Item::Call));
        let items = &items[usize::from(is_call)..];
        let name = &*name_in(items);
        if let Some(bash) = self.repetition(name, items, is_piped) {
            return bash;
        }
        if listed(KEYWORDS, name) || matches!(items.first(), Some(Item::Braces(_))) {
            let mut bash = String::from("{ :\n");
            for item in items {
                match item {
                    Item::Braces(body) => bash += &format!("if :; then {}fi\n", self.block(body)),
                    Item::Word(word) => bash += &format!(": {}\n", self.argument(word).text),
                    _ => {}
                }
            }
            return bash + "}";
        }

        let (lists, redirects) = self.arguments(items);
        let is_command =
            is_call || matches!(items.first(), Some(Item::Word(word)) if is_name(word));
        let command = match lists.split_first() {
            Some((program, rest)) if is_command => cmdlets::translate_unbound(name, rest)
                .or_else(|| cmdlets::translate(name, Bound::new(rest), is_piped, &mut self.read))
                .unwrap_or_else(|| native(&program[0], rest)),
            Some((values, [])) => {
                let values: Vec<_> = values.iter().map(Argument::maybe_path).collect();
                format!("printf '%s\n' {}", values.join(" "))
            }
            _ => {
                let values: Vec<_> = lists.iter().flatten().map(|it| it.text.as_str()).collect();
                format!("{{ : {}; echo {}; }}", values.join(" "), unknown::MARK)
            }
        };
        let unseen = items.iter().filter_map(|item| match item {
            Item::Braces(body) if listed("invoke-command icm measure-command start-job", name) => {
                Some(self.block(body))
            }
            _ => None,
        });
        match unseen.collect::<String>() {
            bodies if bodies.is_empty() => command + &redirects,
            bodies => format!("{{ {bodies}}}{redirects}"),
        }
    }

    /// `foreach ($x in …) {…}` and `… | ForEach-Object {…}`.
    fn repetition(&mut self, name: &str, items: &[Item], is_piped: bool) -> Option<String> {
        match items {
            [_, .., Item::Braces(body)] if is_piped && listed("foreach-object foreach %", name) => {
                self.assigned.insert("ps__".into());
                Some(format!("while read -r ps__; do {}done", self.block(body)))
            }
            [_, Item::Word(head), Item::Braces(body)] if name == "foreach" => {
                let [Part::Group(head)] = &head[..] else { return None };
                let mut stages: Vec<_> = head.first()?.stages.iter().map(Vec::as_slice).collect();
                let [Item::Word(variable), _, source @ ..] = stages[0] else { return None };
                stages[0] = source;
                let variable = self.assign(variable)?;
                let source = self.pipeline(&stages);
                Some(format!("{source} | while read -r {variable}; do {}done", self.block(body)))
            }
            _ => None,
        }
    }

    /// The arguments, each a list where commas join several, and the redirects.
    fn arguments(&mut self, items: &[Item]) -> (Vec<Vec<Argument>>, String) {
        let (mut lists, mut redirects) = (Vec::<Vec<Argument>>::new(), String::new());
        for (index, item) in items.iter().enumerate() {
            let Item::Word(word) = item else { continue };
            if let Some(members) = list_in(word) {
                lists.extend(self.arguments(members).0);
                continue;
            }
            let argument = self.argument(word);
            match (index.checked_sub(1).map(|before| &items[before]), lists.last_mut()) {
                (Some(Item::Redirect(operator)), _) => {
                    let is_null = matches!(&word[..], [Part::Variable(name)] if name == "null");
                    let file = if is_null { "/dev/null".into() } else { slashed(&argument.text) };
                    redirects += &format!(" {operator} {file}");
                }
                (Some(Item::Comma), Some(list)) => list.push(argument),
                _ => lists.push(vec![argument]),
            }
        }
        (lists, redirects)
    }

    fn argument(&mut self, word: &[Part]) -> Argument {
        if let Some(bash) = self.method_call(word) {
            let text = format!("\"$( {bash})\"");
            return Argument { glob: text.clone(), text, ..Argument::default() };
        }
        match word {
            [Part::Group(_), Part::Bare(name)]
                if listed(".path .fullname .providerpath", &name.to_lowercase()) =>
            {
                self.joined(&word[..1])
            }
            // PowerShell takes a typesetter's dashes too.
            [Part::Bare(first), rest @ ..]
                if let Some(option) = first.strip_prefix(['-', '–', '—']) =>
            {
                self.parameter(option, rest)
            }
            [Part::Bare(name)]
                if let Some(list) = name.strip_prefix('@').map(str::to_lowercase)
                    && self.lists.contains(&format!("ps_{list}")) =>
            {
                self.joined(&[Part::Variable(list)])
            }
            _ => Argument { bare: bare(word).map(Into::into), ..self.joined(word) },
        }
    }

    fn parameter(&mut self, option: &str, rest: &[Part]) -> Argument {
        let (name, start) = option.split_once(':').unwrap_or((option, ""));
        let start = (!start.is_empty()).then(|| Part::Bare(start.into()));
        let value =
            (start.is_some() || !rest.is_empty()).then(|| self.joined(start.iter().chain(rest)));
        let head = quoted(&format!("-{name}{}", if option.contains(':') { ":" } else { "" }));
        let text = head + value.as_ref().map_or("", |value| &value.text);
        let parameter = Some((name.to_lowercase(), value.map(Box::new)));
        Argument { glob: text.clone(), text, bare: None, parameter }
    }

    fn joined<'a>(&mut self, parts: impl IntoIterator<Item = &'a Part>) -> Argument {
        let mut argument = Argument::default();
        for part in parts {
            let (text, glob) = match part {
                Part::Bare(text) | Part::Quoted(text) => {
                    let is_home = argument.glob.is_empty() && text.starts_with('~');
                    let glob = match text.strip_prefix('~').filter(|_| is_home) {
                        Some(rest) if rest.is_empty() || rest.starts_with(['/', '\\']) => {
                            format!("\"$HOME\"{}", quoted_around_wildcards(rest))
                        }
                        _ => quoted_around_wildcards(text),
                    };
                    (quoted(text), Some(glob))
                }
                Part::Variable(name) => (self.variable(name), None),
                Part::Group(block) => (format!("\"$( {})\"", self.block(block)), None),
            };
            argument.glob += glob.as_ref().unwrap_or(&text);
            argument.text += &text;
        }
        if argument.glob.is_empty() {
            argument.glob = quoted("");
        }
        argument
    }

    fn variable(&self, name: &str) -> String {
        let name = name.trim_end_matches(".fullname").trim_end_matches(".path");
        match bash_name(name) {
            Some(name) if self.lists.contains(&name) => format!("\"${{{name}[@]}}\""),
            Some(name) if !name.starts_with("ps_") || self.assigned.contains(&name) => {
                format!("\"${{{name}}}\"")
            }
            _ if listed("true false", name) => name.into(),
            _ => unknown::text(),
        }
    }

    fn assign(&mut self, target: &Word) -> Option<String> {
        let [Part::Variable(name)] = &target[..] else { return None };
        bash_name(name).inspect(|name| self.assigned.extend([name.clone()]))
    }
}

/// PowerShell's own variables get a prefix, to keep them apart from the environment's.
fn bash_name(name: &str) -> Option<String> {
    let name = match name.strip_prefix("env:") {
        _ if listed("home env:userprofile", name) => "HOME".into(),
        _ if name == "pwd" => "PWD".into(),
        Some(name) => name.to_uppercase(),
        None => format!("ps_{name}"),
    };
    let is_plain = name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    (is_plain && name.starts_with(|it: char| it.is_ascii_alphabetic())).then_some(name)
}

/// A program that is no cmdlet. Windows reads its name in any case, and either slash in a path.
fn native(program: &Argument, arguments: &[Vec<Argument>]) -> String {
    let name = program.bare.as_ref().map(|name| name.to_lowercase());
    // Always quoted, since it may be a keyword of bash.
    let name = name.map_or(program.text.clone(), |name| format!("''{}", quoted(&name)));
    let arguments = arguments
        .iter()
        .map(|list| list.iter().map(Argument::maybe_path).collect::<Vec<_>>().join(","));
    [slashed(&name)].into_iter().chain(arguments).collect::<Vec<_>>().join(" ")
}

/// The items of `@('a', 'b')`.
fn list_in(word: &Word) -> Option<&[Item]> {
    let [Part::Group(block)] = &word[..] else { return None };
    let [Statement { stages, .. }] = &block[..] else { return None };
    let [items] = &stages[..] else { return None };
    let is_list = matches!(&items[..], [Item::Word(first), Item::Comma, ..] if !is_name(first));
    is_list.then_some(items)
}

/// The command that these items start with, in lower case, or else nothing.
fn name_in(items: &[Item]) -> String {
    match items.first() {
        Some(Item::Word(word)) if is_name(word) => {
            let name = bare(word).unwrap_or_default().to_lowercase();
            let in_module =
                name.strip_prefix("microsoft.powershell.").and_then(|it| it.split_once('\\'));
            in_module.map_or(&*name, |(_, name)| name).to_owned()
        }
        _ => String::new(),
    }
}

fn bare(word: &[Part]) -> Option<&str> {
    if let [Part::Bare(text)] = word { Some(text) } else { None }
}

/// Whether a statement that starts with this word is a command, and not an expression.
fn is_name(word: &Word) -> bool {
    let starts_value = |it: char| it.is_ascii_digit() || "[-!".contains(it);
    matches!(word.first(), Some(Part::Bare(text)) if !text.starts_with(starts_value))
}

fn slashed(bash: &str) -> String {
    bash.replace('\\', "/")
}

fn quoted(text: &str) -> String {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_./:=+".contains(it);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.into();
    }
    format!("'{}'", text.replace('\'', "'\"'\"'"))
}

fn quoted_around_wildcards(text: &str) -> String {
    let piece = |piece: &str| {
        let literal = piece.trim_end_matches(['*', '?']);
        let start = if literal.is_empty() { String::new() } else { quoted(literal) };
        start + &piece[literal.len()..]
    };
    text.split_inclusive(['*', '?']).map(piece).collect()
}

/// Whether a statement has `-ErrorAction Stop`, so that what follows depends on its success.
fn stops_on_error(statement: &Statement) -> bool {
    let mut pairs = statement.stages.iter().flat_map(|items| items.windows(2));
    pairs.any(|pair| is_word(&pair[0], "-erroraction -ea") && is_word(&pair[1], "stop"))
}

fn is_word(item: &Item, names: &str) -> bool {
    let Item::Word(word) = item else { return false };
    matches!(&word[..], [Part::Bare(text) | Part::Quoted(text)] if listed(names, &text.to_lowercase()))
}
