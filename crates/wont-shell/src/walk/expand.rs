//! Turns words into arguments: tildes, variables, substitutions and splitting.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::braces::{self, Part};
use super::{Stream, Walk, Walker};
use crate::pattern::quote;
use crate::syntax::{Parameter, Piece, Word};
use crate::{absolute, expand_glob, unknown, wildcard_match};

/// Set by the shell itself, so the host's environment says nothing of them.
const DYNAMIC: &str = "RANDOM SECONDS LINENO PPID UID EUID HOSTNAME OSTYPE BASHPID BASH_SOURCE BASH_REMATCH \
    PIPESTATUS EPOCHSECONDS REPLY OPTARG _";
/// Trimming by a pattern tries each length, so a longer value is left unknown.
const MAX_TRIMMED: usize = 512;

/// One argument.
#[derive(Clone, Default)]
pub struct Field {
    pub text: String,
    /// Whether the shell would match it against file names.
    pub is_glob: bool,
    /// As it was written, where that says more than its value: `"$TOKEN"`, `$(date)`.
    pub source: Option<String>,
    /// The first variable in it that has no value.
    pub empty_variable: Option<String>,
}

impl Field {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn shown(&self) -> String {
        self.source.clone().unwrap_or_else(|| unknown::display(&quote(&self.text)))
    }
}

#[derive(Default)]
struct Fields {
    done: Vec<Field>,
    open: Option<Field>,
    /// Whether values stay whole, as in an assignment or a heredoc.
    whole: bool,
    /// Whether a value came from outside the line.
    borrowed: bool,
    empty_variable: Option<String>,
}

impl Fields {
    fn push(&mut self, text: &str, quoted: bool) {
        let field = self.open.get_or_insert_default();
        field.text.push_str(text);
        field.is_glob |= !quoted && text.contains(['*', '?', '[', '(']);
    }

    fn push_value(&mut self, value: &str, quoted: bool) {
        if quoted || self.whole {
            return self.push(value, true);
        }
        for (index, part) in value.split([' ', '\t', '\n']).enumerate() {
            if index > 0 {
                self.close();
            }
            if !part.is_empty() {
                self.push(part, false);
            }
        }
    }

    fn close(&mut self) {
        self.done.extend(self.open.take());
    }
}

impl Walker<'_> {
    pub(super) fn expand(&mut self, word: &Word) -> Walk<Vec<Field>> {
        let mut fields = Fields::default();
        match braces::expand(&word.pieces)? {
            None => self.pieces(&word.pieces, &mut fields)?,
            Some(words) => words.iter().try_for_each(|parts| self.parts(parts, &mut fields))?,
        }
        fields.close();
        if let [field] = fields.done.as_mut_slice()
            && (fields.borrowed || unknown::within(&field.text))
        {
            field.source = Some(word.source.clone());
        }
        if let Some(first) = fields.done.first_mut() {
            first.empty_variable = fields.empty_variable;
        }
        self.spend(fields.done.len() * 64)?;
        Ok(fields.done)
    }

    /// Expands without splitting.
    pub(super) fn expand_whole(&mut self, pieces: &[Piece]) -> Walk<String> {
        Ok(self.expand_to_field(pieces)?.0)
    }

    /// The value, and whether part of it came from outside the line.
    pub(super) fn expand_to_field(&mut self, pieces: &[Piece]) -> Walk<(String, bool)> {
        let mut fields = Fields { whole: true, ..Fields::default() };
        self.pieces(pieces, &mut fields)?;
        Ok((fields.open.unwrap_or_default().text, fields.borrowed))
    }

    /// The paths that an argument names. A glob that matches nothing, or cannot be tried, stays as it is.
    pub(super) fn paths(&self, folder: &Path, field: &Field) -> Vec<PathBuf> {
        if field.text.is_empty() {
            return Vec::new();
        }
        let path = absolute(folder, &field.text);
        let is_open = field.is_glob && !unknown::within(&path.to_string_lossy());
        let mut found =
            is_open.then(|| expand_glob(&path, self.host())).flatten().unwrap_or_default();
        if is_open && field.text.ends_with('/') {
            found.retain(|path| self.host().kind(path) != Some(crate::FileKind::File));
        }
        if found.is_empty() { vec![path] } else { found }
    }

    /// The words that an argument becomes when its glob is matched.
    pub(super) fn matches(&self, field: &Field) -> Vec<String> {
        if !field.is_glob {
            return vec![field.text.clone()];
        }
        let base = if Path::new(&field.text).has_root() { Path::new("") } else { &self.shell.cwd };
        let slash = if field.text.ends_with('/') { "/" } else { "" };
        let paths = self.paths(&self.shell.cwd, field);
        paths
            .iter()
            .map(|path| format!("{}{slash}", path.strip_prefix(base).unwrap_or(path).display()))
            .collect()
    }

    pub(super) fn set(&mut self, name: &str, value: String) {
        self.set_array(name, vec![value]);
    }

    pub(super) fn set_array(&mut self, name: &str, values: Vec<String>) {
        Rc::make_mut(&mut self.shell.variables).insert(name.into(), values.into());
    }

    pub(super) fn variable(&self, name: &str) -> String {
        self.elements(name).first().cloned().unwrap_or_default()
    }

    pub(super) fn elements(&self, name: &str) -> Rc<[String]> {
        let elements = self.unguarded(name);
        let is_guarded = elements.iter().all(String::is_empty)
            && self.shell.tested.iter().any(|tested| tested == name);
        if is_guarded { [unknown::text()].into() } else { elements }
    }

    fn unguarded(&self, name: &str) -> Rc<[String]> {
        if let Some(values) = self.shell.variables.get(name) {
            return Rc::clone(values);
        }
        let shown = |path: &Path| path.to_string_lossy().into_owned();
        let value = match (name, name.parse::<usize>()) {
            ("@" | "*", _) => return Rc::clone(&self.shell.positional),
            (_, Ok(number @ 1..)) => {
                Some(self.shell.positional.get(number - 1).cloned().unwrap_or_default())
            }
            ("PWD", _) => Some(shown(&self.shell.cwd)),
            ("OLDPWD", _) => self.shell.previous.as_deref().map(shown),
            ("IFS", _) => Some(" \t\n".into()),
            ("HOME", _) => {
                Some(self.host().home().map_or_else(|| format!("/home/{}", unknown::MARK), shown))
            }
            _ if crate::syntax::name_length(name) == 0 || crate::listed(DYNAMIC, name) => None,
            _ => self
                .host()
                .variable(name)
                .filter(|value| !value.is_empty() || !self.shell.doubts_empty),
        };
        [value.unwrap_or_else(unknown::text)].into()
    }

    fn parts(&mut self, parts: &[Part], fields: &mut Fields) -> Walk<()> {
        for run in parts.chunk_by(|a, b| matches!((a, b), (Part::Bare(_), Part::Bare(_)))) {
            let bare = run
                .iter()
                .filter_map(|part| if let Part::Bare(bare) = part { Some(bare) } else { None });
            match run {
                [Part::Other(piece)] => self.piece(piece, fields)?,
                _ => self.piece(&Piece::Bare(bare.collect()), fields)?,
            }
        }
        fields.close();
        Ok(())
    }

    fn pieces(&mut self, pieces: &[Piece], fields: &mut Fields) -> Walk<()> {
        pieces.iter().try_for_each(|piece| self.piece(piece, fields))
    }

    fn piece(&mut self, piece: &Piece, fields: &mut Fields) -> Walk<()> {
        match piece {
            Piece::Bare(text) => {
                self.spend(text.len())?;
                self.bare(text, fields);
            }
            Piece::Quoted(text) => {
                self.spend(text.len())?;
                fields.push(text, true);
            }
            Piece::Parameter(parameter) => {
                fields.borrowed |= !self.shell.variables.contains_key(&parameter.name);
                for (index, value) in self.parameter(parameter)?.iter().enumerate() {
                    self.spend(value.len())?;
                    if value.is_empty() && parameter.operator.is_empty() {
                        fields.empty_variable.get_or_insert_with(|| parameter.name.clone());
                    }
                    match index {
                        0 => {}
                        _ if fields.whole => fields.push(" ", true),
                        _ => fields.close(),
                    }
                    fields.push_value(value, parameter.quoted);
                }
            }
            Piece::Substitution { program, quoted } => {
                let output = self.substitute(program)?;
                fields.borrowed |= matches!(output, Stream::File(_));
                let output = self.words_in(output);
                self.spend(output.len())?;
                fields.push_value(output.trim_end_matches('\n'), *quoted);
            }
            Piece::Process(program) => {
                let output = self.substitute(program)?;
                let name = format!("/dev/fd/{}", 63 + self.written.len());
                fields.push(&name, true);
                fields.borrowed = true;
                self.written.insert(name.into(), output);
            }
            Piece::Computed(inner) => {
                self.expand_whole(inner)?;
                fields.push(&unknown::text(), true);
            }
        }
        Ok(())
    }

    fn substitute(&mut self, program: &[brush_parser::ast::CompoundList]) -> Walk<Stream> {
        self.nested(|walker| {
            walker.subshell(|walker| Ok(walker.lists(program, &Stream::Unknown)?.output))
        })
    }

    fn bare(&self, text: &str, fields: &mut Fields) {
        let value = crate::syntax::assignment(text).map_or(text, |(_, value)| value);
        let Some(tilde) = value.strip_prefix('~').filter(|_| fields.open.is_none()) else {
            return fields.push(text, false);
        };
        let (user, rest) = tilde.split_at(tilde.find('/').unwrap_or(tilde.len()));
        let folder = match user {
            "" => self.variable("HOME"),
            "+" => self.variable("PWD"),
            "-" => self.variable("OLDPWD"),
            "root" => "/root".into(),
            _ => Path::new(&self.variable("HOME"))
                .with_file_name(user)
                .to_string_lossy()
                .into_owned(),
        };
        fields.push(&text[..text.len() - value.len()], true);
        fields.push(&folder, true);
        fields.push(rest, false);
        fields.borrowed = true;
    }

    fn parameter(&mut self, parameter: &Parameter) -> Walk<Vec<String>> {
        let Parameter { name, operator, operand, .. } = parameter;
        let elements = self.elements(name);
        let value = match parameter.subscript.as_deref().unwrap_or(name) {
            "@" if operator.is_empty() => return Ok(elements.to_vec()),
            "@" | "*" => elements.join(" "),
            _ => match parameter.subscript.as_deref().unwrap_or("0").parse::<usize>() {
                Ok(index) => elements.get(index).cloned().unwrap_or_default(),
                Err(_) => unknown::text(),
            },
        };
        let operand = self.expand_whole(operand)?;
        Ok(vec![match operator.trim_start_matches(':') {
            "" => value,
            "-" if value.is_empty() => operand,
            "=" if value.is_empty() => {
                self.set(name, operand.clone());
                operand
            }
            // The shell stops here rather than go on with an empty value.
            "?" if value.is_empty() => {
                self.set(name, unknown::text());
                unknown::text()
            }
            "-" | "=" | "?" => value,
            _ if unknown::within(&value) || unknown::within(&operand) => unknown::text(),
            "+" if value.is_empty() => value,
            "+" => operand,
            _ => edit(&value, operator, &operand).unwrap_or_else(unknown::text),
        }])
    }
}

/// `${value#pattern}`, `${value%pattern}` and `${value/old/new}`.
fn edit(value: &str, operator: &str, operand: &str) -> Option<String> {
    if value.len().max(operand.len()) > MAX_TRIMMED {
        return None;
    }
    if operator.starts_with('/') {
        let (old, new) = operand.split_once('/').unwrap_or((operand, ""));
        let count = if operator == "//" { usize::MAX } else { 1 };
        return (!old.is_empty() && !old.contains(['*', '?', '[', '#', '%']))
            .then(|| value.replacen(old, new, count));
    }
    let cuts = (0..=value.len()).filter_map(|at| value.split_at_checked(at));
    let mut kept = cuts.filter_map(|(start, end)| match operator {
        "#" | "##" => wildcard_match(operand, start).then_some(end),
        _ => wildcard_match(operand, end).then_some(start),
    });
    Some(
        if matches!(operator, "#" | "%%") { kept.next() } else { kept.next_back() }
            .unwrap_or(value)
            .into(),
    )
}
