//! What flows through pipes and substitutions, and what the simplest programs print.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::Walker;
use crate::syntax::word::unescape;
use crate::{FileKind, Invocation, absolute, unknown};

#[derive(Clone, Default)]
pub enum Stream {
    #[default]
    Unknown,
    /// May hold unknown parts.
    Text(Rc<String>),
    /// The content of a file that has not been read.
    File(PathBuf),
    /// Whatever the command with this index prints.
    OutputOf(usize),
}

impl Stream {
    pub fn empty() -> Self {
        Self::text(String::new())
    }

    pub fn text(text: String) -> Self {
        Self::Text(Rc::new(text))
    }

    pub fn known(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn into_text(self) -> String {
        match self {
            Self::Text(text) => Rc::unwrap_or_clone(text),
            Self::OutputOf(command) => unknown::output_of(command) + "\n",
            Self::Unknown | Self::File(_) => unknown::text() + "\n",
        }
    }

    pub fn followed_by(self, next: Self) -> Self {
        match (self.known(), next.known()) {
            (Some(""), _) => next,
            (_, Some("")) => self,
            (None, None) => Self::Unknown,
            _ => Self::text(self.into_text() + &next.into_text()),
        }
    }
}

impl Walker<'_> {
    pub(super) fn content(&self, file: PathBuf) -> Stream {
        if file == Path::new("/dev/null") {
            return Stream::empty();
        }
        self.written.get(&file).cloned().unwrap_or(Stream::File(file))
    }

    /// A stream's text where it becomes words. A file is read unless an earlier command may have changed it.
    pub(super) fn words_in(&self, stream: Stream) -> String {
        const MAX_READ: usize = 1 << 16;
        let read = match &stream {
            Stream::File(_) if self.script.opaque => None,
            Stream::File(file) if unknown::within(&file.to_string_lossy()) => None,
            Stream::File(file) if self.host().kind(file) == Some(FileKind::Missing) => {
                Some(String::new())
            }
            Stream::File(file) => self.host().read(file).filter(|text| text.len() <= MAX_READ),
            _ => None,
        };
        read.unwrap_or_else(|| stream.into_text())
    }

    /// What a command prints, where that follows from its arguments.
    pub(super) fn printed(&mut self, invocation: &Invocation, input: &Stream) -> Option<Stream> {
        let args: Vec<&str> = invocation.args.iter().map(String::as_str).collect();
        let cwd = &self.shell.cwd;
        let line = |path: &Path| format!("{}\n", path.display());
        Some(Stream::text(match (invocation.program.as_str(), args.as_slice()) {
            ("echo", _) => echo(&args),
            ("printf", ["--", format, values @ ..] | [format, values @ ..]) if *format != "-v" => {
                printf(format, values)?
            }
            ("tee", _) | ("cat", []) => return Some(input.clone()),
            ("cat", files)
                if files
                    .iter()
                    .all(|file| *file == "-" || !file.starts_with('-') && !file.contains('*')) =>
            {
                let part = |file: &&str| {
                    if *file == "-" { input.clone() } else { self.content(absolute(cwd, file)) }
                };
                return files.iter().map(part).reduce(Stream::followed_by);
            }
            ("true" | "false" | ":" | "mkdir" | "touch" | "test" | "[" | "sleep", _) => {
                String::new()
            }
            ("base64", ["-d" | "-D" | "--decode"]) => from_base64(input.known()?)?,
            ("sed" | "awk", [.., script]) if matches!(input, Stream::OutputOf(_)) => {
                format!("{}{}", line_prefix(script)?, input.clone().into_text())
            }
            ("pwd", _) => line(cwd),
            ("git", ["rev-parse", "--show-toplevel"]) => line(&self.host().worktree(cwd)?),
            ("git", ["rev-parse", "--git-dir" | "--absolute-git-dir"]) => {
                line(&self.host().worktree(cwd)?.join(".git"))
            }
            ("whoami", []) => Some(self.variable("USER")).filter(|user| !user.is_empty())? + "\n",
            ("mktemp", _) => line(&self.temporary(invocation)),
            ("which", [name]) | ("command", ["-v", name]) => format!("/{}/{name}\n", unknown::MARK),
            (_, [.., path]) if unknown::within(path) => return None,
            ("realpath", [path] | ["-m" | "-e", path]) | ("readlink", ["-f", path]) => {
                line(&self.host().resolve(&absolute(cwd, path)))
            }
            ("dirname", [path]) => match Path::new(path).parent() {
                Some(parent) if parent.as_os_str().is_empty() => ".\n".into(),
                parent => line(parent.unwrap_or(Path::new(path))),
            },
            ("basename", [path]) => line(Path::new(path).file_name()?.as_ref()),
            _ => return None,
        }))
    }

    /// A name that stands for the new file or folder of a `mktemp`.
    fn temporary(&mut self, invocation: &Invocation) -> PathBuf {
        let arguments = invocation.arguments_with("-p --suffix");
        let template = arguments.words.first().copied();
        let folder = match arguments.value("-p --tmpdir") {
            Some(folder) => folder.into(),
            None if template.is_some() && !arguments.has("-t --tmpdir") => ".".into(),
            None => Some(self.variable("TMPDIR"))
                .filter(|set| set.starts_with('/'))
                .unwrap_or_else(|| "/tmp".into()),
        };
        let name =
            format!("{}{}", template.unwrap_or("tmp.XXXXXXXXXX"), self.script.commands.len());
        let path = absolute(&absolute(&self.shell.cwd, &folder), &name);
        self.made.insert(path.clone());
        path
    }
}

fn echo(args: &[&str]) -> String {
    let is_option = |word: &&&str| {
        word.strip_prefix('-')
            .is_some_and(|f| !f.is_empty() && f.chars().all(|c| "neE".contains(c)))
    };
    let (options, words) = args.split_at(args.iter().take_while(is_option).count());
    let has = |letter| options.iter().any(|option| option.contains(letter));
    let text = words.join(" ") + if has('n') { "" } else { "\n" };
    if has('e') { unescape(&text) } else { text }
}

fn printf(format: &str, values: &[&str]) -> Option<String> {
    const MAX_REPEATED: usize = 1 << 20;
    if values.len() > 1 && format.len().saturating_mul(values.len()) > MAX_REPEATED {
        return None;
    }
    let format = unescape(format);
    let mut values = values.iter();
    let mut text = String::new();
    loop {
        let before = values.len();
        let mut rest = format.as_str();
        while let Some((plain, directive)) = rest.split_once('%') {
            text.push_str(plain);
            let mut after = directive
                .trim_start_matches(|next: char| next.is_ascii_digit() || "-+ #.".contains(next))
                .chars();
            match after.next() {
                Some('%') => text.push('%'),
                Some('b') => text.push_str(&unescape(values.next().unwrap_or(&""))),
                _ => text.push_str(values.next().unwrap_or(&"")),
            }
            rest = after.as_str();
        }
        text.push_str(rest);
        if values.len() == 0 || values.len() == before {
            return Some(text);
        }
    }
}

/// The `rm ` of `sed 's/^/rm /'` and `awk '{print "rm " $0}'`, which make a command of each line.
fn line_prefix(script: &str) -> Option<&str> {
    let of_sed = || script.strip_prefix("s/^/")?.strip_suffix('/');
    let of_awk = || {
        let (before, quoted) = script.split_once('"')?;
        let (prefix, after) = quoted.split_once('"')?;
        (before.trim_end().ends_with("print") && after.trim_start().starts_with('$'))
            .then_some(prefix)
    };
    of_sed()
        .or_else(of_awk)
        .filter(|prefix| prefix.starts_with(char::is_alphabetic) && prefix.ends_with(' '))
}

fn from_base64(text: &str) -> Option<String> {
    let digits: String = text.split_whitespace().collect();
    String::from_utf8(BASE64_STANDARD.decode(digits).ok()?).ok()
}
