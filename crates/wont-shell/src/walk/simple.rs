//! One simple command: its assignments, words and redirects.

use std::path::PathBuf;
use std::rc::Rc;

use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Item, IoFileRedirectKind as Kind};

use super::expand::Field;
use super::run::Call;
use super::{Ran, Stream, Walk, Walker};
use crate::syntax::{Piece, Word};
use crate::{Change, listed, unknown};

#[derive(Default)]
struct Redirects {
    input: Option<Stream>,
    outputs: Vec<Output>,
}

struct Output {
    path: PathBuf,
    appends: bool,
    is_stdout: bool,
}

impl Walker<'_> {
    pub(super) fn simple(&mut self, simple: &ast::SimpleCommand, input: &Stream) -> Walk {
        let mut redirects = Redirects::default();
        let mut call = Call::default();
        let first = self.script.commands.len();
        for item in simple.prefix.iter().flat_map(|prefix| &prefix.0) {
            match item {
                Item::IoRedirect(redirect) => self.redirect(redirect, &mut redirects)?,
                Item::AssignmentWord(assignment, word) if simple.word_or_name.is_none() => {
                    self.assign(assignment, word)?;
                }
                Item::AssignmentWord(_, word) => {
                    call.assignments.push(self.assignment_field(word)?)
                }
                Item::Word(_) | Item::ProcessSubstitution(..) => {}
            }
        }
        if let Some(name) = &simple.word_or_name {
            call.fields = self.expand(&self.words.get(name))?;
        }
        let program = call.fields.first().map_or("", |field| &field.text);
        let (declares, tests) =
            (listed("export local declare typeset readonly", program), listed("test [", program));
        for item in simple.suffix.iter().flat_map(|suffix| &suffix.0) {
            match item {
                Item::IoRedirect(redirect) => self.redirect(redirect, &mut redirects)?,
                Item::AssignmentWord(assignment, word) if declares => {
                    call.fields.push(self.assign(assignment, word)?)
                }
                Item::Word(word) | Item::AssignmentWord(_, word) => {
                    let word = self.words.get(word);
                    if tests {
                        self.note_tested(&word.pieces);
                    }
                    call.fields.extend(self.expand(&word)?);
                }
                Item::ProcessSubstitution(..) => {}
            }
        }
        // A bare `> file` does what `: > file` does, and is a command for rules to see.
        if call.fields.is_empty() && !redirects.outputs.is_empty() {
            call.fields.push(Field::new(":"));
        }
        let index = self.script.commands.len();
        let ran = if call.fields.is_empty() {
            // `out=$(make)` has the status of its substitution, and `$(<file)` the file's text.
            let proves = (index == first + 1).then_some(first).into_iter().collect();
            let output = redirects.input.take().unwrap_or_else(Stream::empty);
            Ran { proves, output, ..Ran::default() }
        } else {
            self.run(call, redirects.input.as_ref().unwrap_or(input))?
        };
        self.write_outputs(redirects.outputs, ran, index)
    }

    pub(super) fn redirected(
        &mut self,
        compound: &ast::CompoundCommand,
        list: Option<&ast::RedirectList>,
        input: &Stream,
    ) -> Walk {
        let mut redirects = Redirects::default();
        for redirect in list.iter().flat_map(|list| &list.0) {
            self.redirect(redirect, &mut redirects)?;
        }
        let index = self.script.commands.len();
        let ran = self.nested(|walker| {
            walker.compound(compound, redirects.input.as_ref().unwrap_or(input))
        })?;
        self.write_outputs(redirects.outputs, ran, index)
    }

    /// Notes the empty variables that a test looks at by themselves: `"$dir"`, but not `"$dir/"`.
    fn note_tested(&mut self, pieces: &[Piece]) {
        let parameters = match pieces {
            [Piece::Computed(inner)] => inner,
            [Piece::Parameter(_)] => pieces,
            _ => return,
        };
        for piece in parameters {
            if let Piece::Parameter(tested) = piece
                && self.variable(&tested.name).is_empty()
            {
                self.shell.tested.push(tested.name.clone());
            }
        }
    }

    fn assignment_field(&mut self, word: &ast::Word) -> Walk<Field> {
        let word: Rc<Word> = self.words.get(word);
        let (text, borrowed) = self.expand_to_field(&word.pieces)?;
        let is_plain = !borrowed && !unknown::within(&text) && !text.contains(' ');
        Ok(Field { source: (!is_plain).then(|| word.source.clone()), ..Field::new(text) })
    }

    fn assign(&mut self, assignment: &ast::Assignment, word: &ast::Word) -> Walk<Field> {
        let (ast::AssignmentName::VariableName(name)
        | ast::AssignmentName::ArrayElementName(name, _)) = &assignment.name;
        if let ast::AssignmentValue::Array(elements) = &assignment.value {
            let mut values =
                if assignment.append { self.elements(name).to_vec() } else { Vec::new() };
            self.spend(values.iter().map(|value| value.len() + 16).sum())?;
            for (_, element) in elements {
                for field in self.expand(&self.words.get(element))? {
                    values.extend(self.matches(&field));
                }
            }
            self.set_array(name, values);
            return Ok(Field::new(name));
        }
        let field = self.assignment_field(word)?;
        let value = field.text.split_once('=').map_or("", |(_, value)| value);
        let value = match &assignment.name {
            ast::AssignmentName::ArrayElementName(..) => unknown::text(),
            _ if assignment.append => self.variable(name) + value,
            _ => value.into(),
        };
        self.spend(value.len())?;
        self.set(name, value);
        Ok(field)
    }

    fn redirect(&mut self, redirect: &ast::IoRedirect, redirects: &mut Redirects) -> Walk<()> {
        use ast::IoFileRedirectTarget::{Duplicate, Filename};
        let (descriptor, kind, word) = match redirect {
            ast::IoRedirect::File(descriptor, kind, Filename(word) | Duplicate(word)) => {
                (*descriptor, kind, word)
            }
            ast::IoRedirect::OutputAndError(word, true) => (None, &Kind::Append, word),
            ast::IoRedirect::OutputAndError(word, false) => (None, &Kind::Write, word),
            ast::IoRedirect::HereString(_, word) => {
                redirects.input =
                    Some(Stream::text(self.expand_whole(&self.words.get(word).pieces)? + "\n"));
                return Ok(());
            }
            // The lexer has turned heredocs and process substitutions into words.
            ast::IoRedirect::File(..) | ast::IoRedirect::HereDocument(..) => return Ok(()),
        };
        let Some(field) = self.expand(&self.words.get(word))?.pop() else { return Ok(()) };
        let Some(path) = self.paths(&self.shell.cwd, &field).pop() else { return Ok(()) };
        let is_descriptor =
            field.text.trim_end_matches('-').bytes().all(|byte| byte.is_ascii_digit());
        match kind {
            Kind::Read => redirects.input = Some(self.content(path)),
            Kind::DuplicateInput | Kind::ReadAndWrite => {}
            Kind::DuplicateOutput if is_descriptor => {}
            Kind::Write | Kind::Clobber | Kind::Append | Kind::DuplicateOutput => {
                let is_stdout = descriptor.is_none_or(|descriptor| descriptor == 1);
                redirects.outputs.push(Output {
                    path,
                    appends: matches!(kind, Kind::Append),
                    is_stdout,
                });
            }
        }
        Ok(())
    }

    fn write_outputs(&mut self, outputs: Vec<Output>, mut ran: Ran, index: usize) -> Walk {
        let command = (index < self.script.commands.len()).then_some(index);
        for output in outputs.into_iter().rev() {
            for command in &mut self.script.commands[index..] {
                command.drops_output |= output.is_stdout && output.path.as_os_str() == "/dev/null";
                command.diverts_errors |= !output.is_stdout;
            }
            if output.is_stdout {
                let content = std::mem::replace(&mut ran.output, Stream::empty());
                self.write(output.path, &content, output.appends, command)?;
            } else {
                let change =
                    if output.appends { Change::Append(None) } else { Change::Overwrite(None) };
                self.change(output.path, change, command, false);
            }
        }
        Ok(ran)
    }
}
