//! Finds the calls that delete, overwrite, start a command or run a query, and works out their arguments.

use std::collections::HashMap;
use std::path::Path;

use wont_core::tasks::quote;
use wont_shell::{listed, unknown};

use super::tokens::Token::{self, Mark, Name, Text};
use super::tokens::{MAX_EXPRESSION, expression, receiver};
use super::{Judge, Step};

const MAX_CALLS: usize = 200;
/// Surrounds and separates the items of a list, any one of which a variable may hold.
const CHOICE: &str = "\u{1f}";

const DELETES_TREE: &str = "rmtree rm_rf rm_r remove_dir remove_entry remove_entry_secure remove_tree removeSync emptyDir \
    emptyDirSync rimraf rimrafSync RemoveAll deleteDirectory cleanDirectory";
const DELETES: &str = "remove Remove unlink unlinkSync rm rmSync rm_f rmdirSync delete";
const OWNERS_OF_FILES: &str = "os fs fse fsp promises Deno Bun File FileUtils shutil file";
const COPIES: &str = "copy copy2 copyfile copyFile copyFileSync cp cpSync";
const MOVES: &str = "move mv rename renameSync replace";
const WRITES: &str = "open write_text write_bytes writeFile writeFileSync appendFile appendFileSync file_put_contents \
    truncateSync writeTextFile writeTextFileSync createWriteStream";
const STARTS: &str = "system popen Popen run call check_call check_output getoutput exec execSync execFileSync spawn \
    spawnSync Command shell_exec passthru";
const QUERIES: &str = "execute executescript exec exec_driver_sql query run raw statement unprepared $executeRawUnsafe";
/// Names that stand in a path expression without changing the path.
const NEUTRAL: &str = "os path posixpath pathlib Path join Join filepath dirname joinpath resolve expanduser expand_path expandvars abspath \
    realpath absolute str require process environ env ENV getenv get File Dir glob globSync tempfile split shlex fs f r await";

pub struct Reader<'a> {
    judge: &'a Judge<'a>,
    step: Step<'a>,
    /// Where the program lies, unless it is in the line.
    file: Option<&'a Path>,
    tokens: &'a [Token<'a>],
    /// The text that each variable was last given.
    variables: HashMap<&'a str, String>,
    /// Shell commands that do what the calls do.
    pub lines: Vec<String>,
    /// Each with the address of its database, where that is known.
    pub queries: Vec<(Option<String>, String)>,
    pub connections: Connections<'a>,
    /// Whether it reads files, and so may be editing those that it writes.
    reads: bool,
}

impl<'a> Reader<'a> {
    pub fn of(
        judge: &'a Judge<'a>,
        step: Step<'a>,
        file: Option<&'a Path>,
        tokens: &'a [Token<'a>],
    ) -> Self {
        let is_read = |token: &Token| matches!(token, Name(name) if name.contains("read") || name.contains("load") || listed("file_get_contents file", name));
        let mut reader = Self {
            judge,
            step,
            file,
            tokens,
            connections: Connections::default(),
            variables: HashMap::new(),
            lines: Vec::new(),
            queries: Vec::new(),
            reads: tokens.iter().any(is_read),
        };
        reader.read();
        reader
    }

    fn read(&mut self) {
        let tokens = self.tokens;
        for at in 0..tokens.len() {
            self.follow_connections(&tokens[..at], &tokens[at..]);
            match &tokens[at..] {
                _ if self.lines.len() > MAX_CALLS => return,
                [Name("print" | "printf"), rest @ ..] if self.step.program.ends_with("awk") => {
                    let statement = rest
                        .iter()
                        .take(MAX_EXPRESSION)
                        .take_while(|token| !matches!(token, Mark(';' | '}')));
                    match rest[..statement.count()] {
                        [.., Mark('>'), Mark('>'), Text(file)] => {
                            self.lines.push(format!(": >> {}", quote(file)))
                        }
                        [.., Mark('>'), Text(file)] => {
                            self.lines.push(format!(": > {}", quote(file)))
                        }
                        _ => {}
                    }
                }
                [Name(_), Mark('='), Mark('=' | '>'), ..] => {}
                [Name(name), Mark('='), value @ ..]
                | [Name(name), Mark(':'), Mark('='), value @ ..]
                | [Name(name), Mark(':'), Name(_), Mark('='), value @ ..] => {
                    drop(self.variables.insert(name, self.path(expression(value))))
                }
                [Token::Command(line), ..] => {
                    self.lines.push(format!("( {}\n)", self.interpolate(line)))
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
                    self.call(name, &tokens[..at], rest.strip_prefix(&[Mark('(')]).unwrap_or(rest));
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
        } else if let [
            _,
            Name(folder),
            _,
            _,
            _,
            Name(files),
            Name("in"),
            _,
            _,
            Name("walk"),
            value @ ..,
        ] = from_keyword
        {
            self.variables.insert(folder, self.path(expression(value)) + "/**");
            self.variables.insert(files, "*".into());
        }
    }

    fn call(&mut self, name: &str, before: &'a [Token<'a>], args: &'a [Token<'a>]) {
        let args = match args {
            [Name("path" | "file" | "args"), Mark('='), value @ ..] => value,
            _ => args,
        };
        let first = expression(args);
        let rest = &args[first.len()..];
        let others = &rest
            [..rest.iter().take(MAX_EXPRESSION).take_while(|token| **token != Mark(')')).count()];
        let receiver = receiver(before);
        let name = if name == "sync"
            && before
                .iter()
                .rev()
                .take(4)
                .any(|token| matches!(token, Name("rimraf") | Text("rimraf")))
        {
            "rimraf"
        } else {
            name
        };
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
        } else if is_on_files
            && !receiver.is_empty()
            && (listed(COPIES, name) || listed(MOVES, name))
        {
            let program = if listed(COPIES, name) { "cp -r" } else { "mv" };
            let [source, target] = [first, expression(rest.get(1..).unwrap_or(&[]))]
                .map(|path| shell_path(&self.path(path)));
            self.lines.push(format!("{program} -- {source} {target}"));
        } else if listed(WRITES, name)
            || (is_on_files && !receiver.is_empty() && listed("write truncate", name))
        {
            // `Path(…).open('w')` has its path before the dot.
            let is_method = name.starts_with("write_")
                || (name == "open"
                    && !is_on_files
                    && receiver != [Name("io")]
                    && receiver != [Name("codecs")]);
            let (target, modes) = if is_method { (receiver, first) } else { (first, others) };
            let has_mode = |wanted| {
                modes.iter().any(|mode| matches!(mode, Text(mode) if listed(wanted, mode)))
            };
            let appends = name.starts_with("append") || (name == "open" && has_mode("a ab a+ r+"));
            if appends || name != "open" || has_mode("w wb w+ wt") {
                let redirect = if appends || self.may_edit(target) { ">>" } else { ">" };
                self.lines.push(format!(": {redirect} {}", shell_path(&self.path(target))));
            }
        }
        let is_on_web =
            matches!(receiver, [.., Name(client)] if listed("requests httpx axios", client));
        if (is_on_web && name == "delete") || (name == "fetch" && others.contains(&Text("DELETE")))
        {
            self.lines.push(format!("curl -X DELETE {}", quote(&self.path(first))));
        }
        if listed(QUERIES, name) {
            let query = self.path(first.strip_prefix(&[Name("text")]).unwrap_or(first));
            self.queries.push((self.database_in(receiver), query));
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

    /// Whether the program may have read a file that it writes. It has not if this is the only mention of its name.
    fn may_edit(&self, target: &[Token]) -> bool {
        let mentions = |file: &str| {
            let name = file.rsplit('/').next().unwrap_or(file);
            self.tokens
                .iter()
                .filter(|token| matches!(token, Text(text) if text.ends_with(name)))
                .count()
        };
        self.reads && !matches!(target, [Text(file)] if !file.contains('{') && mentions(file) == 1)
    }

    /// What `argv[index]` holds: the words after the program's text or its file.
    fn argument(&self, list: &str, index: usize) -> Option<String> {
        let mut words =
            self.step.args().skip_while(|word| word.starts_with('-') && *word != "-").peekable();
        let is_inline = words.peek()?.contains(['(', ' ']);
        // Ruby and Perl count from the first word, and Node from itself when it runs a file.
        let offset = usize::from(list == "ARGV");
        let own = usize::from(self.step.program.starts_with("node") && !is_inline);
        words.nth((index + offset).checked_sub(own)?).map(String::from)
    }

    /// The text that an expression gives, taking every way of combining parts but `+` for joining paths.
    pub(super) fn path(&self, expression: &[Token]) -> String {
        if let [Mark('[' | '('), Text(_), Mark(','), rest @ ..] = expression
            && rest.iter().all(|token| matches!(token, Text(_) | Mark(',' | ']' | ')')))
        {
            let choices = expression
                .iter()
                .filter_map(|token| if let Text(text) = token { Some(*text) } else { None });
            return format!("{CHOICE}{}{CHOICE}", choices.collect::<Vec<_>>().join(CHOICE));
        }
        if let [.., Name(list @ ("argv" | "ARGV")), Mark('['), Name(index), Mark(']')] =
            expression.strip_suffix(&[Mark(')')]).unwrap_or(expression)
            && expression.len() <= 9
            && let Some(word) = index.parse().ok().and_then(|index| self.argument(list, index))
        {
            return word;
        }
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
                        _ => self
                            .judge
                            .machine
                            .variable(name)
                            .unwrap_or_else(|| unknown::MARK.into()),
                    }
                }
                Text(text) => self.interpolate(text),
                Name("home" | "homedir") if !self.variables.contains_key("home") => "~".into(),
                Name(
                    name @ ("__file__" | "__FILE__" | "__filename" | "__dirname" | "__dir__"
                    | "__DIR__"),
                ) if let Some(file) = self.file => {
                    let around = expression[..at].iter().filter(|token| **token == Name("dirname"));
                    let levels = around.count() + usize::from(name.to_lowercase().contains("dir"));
                    file.ancestors().nth(levels).unwrap_or(file).to_string_lossy().into()
                }
                Name("dirname")
                    if !expression
                        .iter()
                        .any(|token| matches!(token, Name(name) if name.starts_with("__"))) =>
                {
                    unknown::MARK.into()
                }
                Name("parent") if at > 0 && expression[at - 1] == Mark('.') => "..".into(),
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
                Name(_) | Token::Command(_) => unknown::MARK.into(),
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
            filled.push_str(before.trim_end_matches("$ENV").trim_end_matches(['$', '#']));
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

/// Quotes a path, but for its leading `~` and its stars. A list in it gives one word an item.
fn shell_path(path: &str) -> String {
    if let Some((before, (choices, after))) =
        path.split_once(CHOICE).and_then(|(before, rest)| Some((before, rest.rsplit_once(CHOICE)?)))
    {
        return choices
            .split(CHOICE)
            .take(MAX_EXPRESSION)
            .map(|choice| shell_path(&format!("{before}{choice}{after}")))
            .collect::<Vec<_>>()
            .join(" ");
    }
    let (home, rest) = path.strip_prefix('~').map_or(("", path), |rest| ("\"$HOME\"", rest));
    format!("{home}{}", rest.split('*').map(quote).collect::<Vec<_>>().join("*"))
}

#[derive(Default)]
pub struct Connections<'a> {
    /// The address of each database that the program opens.
    pub(super) all: Vec<String>,
    /// The address behind each variable that holds a connection or a cursor.
    pub(super) named: HashMap<&'a str, String>,
}
