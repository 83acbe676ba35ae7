//! Records a command and follows whatever it starts in turn.

use std::rc::Rc;

use brush_parser::ast::FunctionBody;

use super::expand::Field;
use super::{MAX_REQUIRED, Ran, Shell, Stream, Walk, Walker};
use crate::wrappers::{self, Wrapped};
use crate::{Command, Invocation, absolute, listed, powershell, syntax, unknown};

const SHELLS: &str = "sh bash zsh dash ksh ash fish";

/// A command after expansion.
#[derive(Clone, Default)]
pub struct Call {
    /// `NAME=value` before the program.
    pub assignments: Vec<Field>,
    /// The program and its arguments.
    pub fields: Vec<Field>,
    /// Index of the outermost wrapper that starts it.
    pub wrapper: Option<usize>,
}

impl Walker<'_> {
    pub(super) fn run(&mut self, call: Call, input: &Stream) -> Walk {
        let Some((program, fields)) = call.fields.split_first() else { return Ok(Ran::default()) };
        let invocation =
            Invocation::new(&program.text, fields.iter().map(|field| field.text.as_str()));
        if let Some(body) = self.shell.functions.get(&program.text).cloned() {
            match self.calls.iter().find(|(running, _)| Rc::ptr_eq(running, &body)) {
                Some((_, forks)) => self.script.forks_endlessly |= *forks < self.shell.forks,
                None => return self.call_function(&body, invocation.args, input),
            }
        }
        let index = self.record(&call, &invocation, input)?;
        let mut ran = if let Some(ran) = self.builtin(&invocation, fields, input)? {
            ran
        } else if let Some(ran) = self.start_others(&call, &invocation, input)? {
            self.script.commands[index].is_wrapper = true;
            self.script.commands[index].wraps = self.script.commands.len() - index - 1;
            ran
        } else {
            self.touch_files(index, fields, input)?;
            let output = self.printed(&invocation, input).unwrap_or(Stream::OutputOf(index));
            self.spend(output.known().map_or(0, str::len))?;
            if listed("find fd fdfind", &invocation.program) {
                self.find_commands(index, fields)?;
            }
            Ran { output, holds: self.holds(&invocation), ..Ran::default() }
        };
        ran.proves.push(index);
        Ok(ran)
    }

    fn record(&mut self, call: &Call, invocation: &Invocation, input: &Stream) -> Walk<usize> {
        let own = call.assignments.iter().filter_map(|field| syntax::assignment(&field.text));
        let own = own.map(|(name, value)| (name.to_owned(), value.to_owned()));
        let mut command = Command {
            invocation: invocation.clone(),
            text: call
                .assignments
                .iter()
                .chain(&call.fields)
                .map(Field::shown)
                .collect::<Vec<_>>()
                .join(" "),
            wrapped_text: call
                .wrapper
                .map(|wrapper| self.script.commands[wrapper].text.clone())
                .unwrap_or_default(),
            cwd: self.shell.cwd.clone(),
            stdin: input.known().map(Into::into),
            requires: self.required[self.required.len().saturating_sub(MAX_REQUIRED)..].to_vec(),
            proven_by_status: false,
            stdin_file: if let Stream::File(file) = input { Some(file.clone()) } else { None },
            piped_from: if let Stream::OutputOf(command) = input { Some(*command) } else { None },
            variables: self.shell.exported.iter().cloned().chain(own).collect(),
            remote: self.shell.remote.clone(),
            is_wrapper: false,
            wraps: 0,
            status_of: Vec::new(),
            drops_output: false,
            diverts_errors: false,
            is_conditional: self.shell.is_conditional,
            is_in_branch: self.shell.is_in_branch,
            script_file: None,
            program_file: None,
            empty_variables: call
                .fields
                .iter()
                .filter(|field| !field.text.is_empty() || invocation.program == "cd")
                .filter_map(|field| field.empty_variable.clone())
                .collect(),
        };
        if command.text.contains("$?") {
            command.status_of = self.last_proved.clone();
        }
        let variables: usize = command.variables.iter().map(|(_, value)| value.len() + 48).sum();
        self.spend(
            command.text.len()
                + command.cwd.as_os_str().len()
                + input.known().map_or(0, str::len)
                + variables,
        )?;
        self.script.commands.push(command);
        Ok(self.script.commands.len() - 1)
    }

    fn call_function(
        &mut self,
        body: &Rc<FunctionBody>,
        args: Vec<String>,
        input: &Stream,
    ) -> Walk {
        let outer = std::mem::replace(&mut self.shell.positional, args.into());
        self.calls.push((Rc::clone(body), self.shell.forks));
        let ran = self.redirected(&body.0, body.1.as_ref(), input);
        self.calls.pop();
        self.shell.positional = outer;
        ran
    }

    /// Follows a wrapper, a shell or a script that the line has written. `None` for any other program.
    fn start_others(
        &mut self,
        call: &Call,
        invocation: &Invocation,
        input: &Stream,
    ) -> Walk<Option<Ran>> {
        let program = invocation.program.as_str();
        let args = &invocation.args;
        let lines = wrappers::command_lines(invocation);
        if !lines.is_empty() {
            let run =
                |_, line| self.new_shell(call, &[], |walker| walker.source(line, input)).map(Some);
            return lines.into_iter().try_fold(None, run);
        }
        if let Some((place, text)) = wrappers::remote_option(invocation) {
            return self
                .subshell(|walker| walker.go_remote(Some(place.into())).source(text, input))
                .map(Some);
        }
        if let Some(wrapped) = wrappers::unwrap(invocation) {
            let walk = |walker: &mut Self| {
                walker.nested(|walker| walker.wrapped(call, invocation, &wrapped, input))
            };
            // These two run a builtin such as `cd` in the shell itself.
            return if listed("command builtin", program) {
                walk(self)
            } else {
                self.subshell(walk)
            }
            .map(Some);
        }
        if listed(SHELLS, program) {
            return self.shell_program(call, invocation, input);
        }
        if let Some(text) = powershell::command_in(program, args) {
            let text = powershell::to_bash(&text)?;
            return self.new_shell(call, &[], |walker| walker.source(&text, input)).map(Some);
        }
        if program == "ssh"
            && let Some(text) = input.known()
        {
            let host = args.last().cloned();
            return self
                .subshell(|walker| walker.go_remote(host).source(text, &Stream::Unknown))
                .map(Some);
        }
        let path = &call.fields[0].text;
        let script = if path.contains('/') { self.script_in(path, input) } else { Stream::Unknown };
        self.note_script(self.script.commands.len() - 1, &script);
        // A wrapper such as `uv run` takes a script by its bare name.
        if path.contains('/') || (call.wrapper.is_some() && path.contains('.')) {
            self.note_program(path);
        }
        let is_shell = |text: &&str| {
            let first = text.lines().next().unwrap_or("");
            !first.starts_with("#!") || first.split([' ', '/']).any(|word| listed(SHELLS, word))
        };
        let text = script.known().filter(is_shell);
        text.map(|text| self.new_shell(call, args, |walker| walker.source(text, input))).transpose()
    }

    fn shell_program(
        &mut self,
        call: &Call,
        invocation: &Invocation,
        input: &Stream,
    ) -> Walk<Option<Ran>> {
        let leading = invocation.leading_arguments("-o -O --rcfile --init-file", 1);
        let (options, operands) = invocation
            .args
            .split_at(leading.positions.first().copied().unwrap_or(invocation.args.len()));
        if leading.has("-n --version --help") {
            return Ok(Some(Ran::default()));
        }
        let runs_file = !leading.has("-c -s") && operands.first().is_some_and(|file| file != "-");
        let (script, args, input) = match operands {
            [text, rest @ ..] if leading.has("-c") => {
                (Stream::text(text.clone()), rest.get(1..).unwrap_or(&[]), input)
            }
            [file, rest @ ..] if runs_file => (self.script_in(file, input), rest, input),
            _ => (input.clone(), operands, &Stream::Unknown),
        };
        // `bash deploy.sh` runs `deploy.sh`, whose text we do not follow.
        if runs_file && script.known().is_none() && operands[0].contains(['.', '/']) {
            let fields = call.fields[1 + options.len()..].to_vec();
            let inner = Call {
                assignments: call.assignments.clone(),
                fields,
                wrapper: call.wrapper.or(self.script.commands.len().checked_sub(1)),
            };
            let index = self.script.commands.len();
            let ran = self.subshell(|walker| walker.nested(|walker| walker.run(inner, input)))?;
            self.note_script(index, &script);
            return Ok(Some(ran));
        }
        if let Stream::File(file) = &script {
            self.note_program(&file.to_string_lossy());
        }
        let walk = |walker: &mut Self, text| {
            walker.set_options(options.strip_suffix(&["--".to_owned()]).unwrap_or(options));
            walker.source(text, input)
        };
        script
            .known()
            .map(|text| self.new_shell(call, args, |walker| walk(walker, text)))
            .transpose()
    }

    /// A file with another ending may be a large binary, which nobody should read.
    pub(super) fn note_script(&mut self, index: usize, script: &Stream) {
        if let (Stream::File(file), Some(command)) = (script, self.script.commands.get_mut(index))
            && file.extension().is_some_and(|ending| listed(SHELLS, &ending.to_string_lossy()))
        {
            command.script_file = Some(file.clone());
        }
    }

    fn note_program(&mut self, path: &str) {
        if let Some(command) = self.script.commands.last_mut() {
            command.program_file = Some(absolute(&self.shell.cwd, path));
        }
    }

    fn new_shell(
        &mut self,
        call: &Call,
        args: &[String],
        walk: impl FnOnce(&mut Self) -> Walk,
    ) -> Walk {
        self.subshell(|walker| {
            walker.shell.positional = args.into();
            walker.shell.exits_on_error = false;
            walker.shell.pipes_fail = false;
            // A variable that was never exported is empty in the new shell.
            let (exported, host) = (Rc::clone(&walker.shell.exported), walker.host());
            Rc::make_mut(&mut walker.shell.variables).retain(|name, _| {
                exported.iter().any(|(known, _)| known == name)
                    || host.variable(name).is_some_and(|set| !set.is_empty())
            });
            for (name, value) in
                call.assignments.iter().filter_map(|field| syntax::assignment(&field.text))
            {
                walker.set(name, value.into());
                Rc::make_mut(&mut walker.shell.exported).push((name.into(), value.into()));
            }
            Ok(Ran { aborts: false, ..walk(walker)? })
        })
    }

    fn go_remote(&mut self, place: Option<String>) -> &mut Self {
        let cwd = absolute(&self.shell.cwd, &unknown::text());
        let Shell { forks, is_conditional, is_in_branch, .. } = self.shell;
        self.shell =
            Shell { cwd, remote: place, forks, is_conditional, is_in_branch, ..Shell::default() };
        self
    }

    fn wrapped(
        &mut self,
        outer: &Call,
        invocation: &Invocation,
        wrapped: &Wrapped,
        input: &Stream,
    ) -> Walk {
        let mut call = Call {
            assignments: outer.assignments.clone(),
            fields: outer.fields[1 + wrapped.start..].to_vec(),
            wrapper: outer.wrapper.or(self.script.commands.len().checked_sub(1)),
        };
        if call.fields[0].text != wrapped.program {
            call.fields[0] = Field::new(&wrapped.program);
        }
        call.assignments.extend(
            wrapped.variables.iter().map(|(name, value)| Field::new(format!("{name}={value}"))),
        );
        if wrapped.remote.is_some() {
            self.go_remote(wrapped.remote.clone());
        }
        if let Some(folder) = &wrapped.folder {
            self.shell.cwd = absolute(&self.shell.cwd, folder);
        }
        if wrapped.is_source {
            let text = invocation.args[wrapped.start..].join(" ");
            return self.new_shell(&call, &[], |walker| walker.source(&text, input));
        }
        if listed("xargs parallel", &invocation.program) {
            return self.for_each_item(&invocation.args[..wrapped.start], call, input);
        }
        // A wrapper starts programs, never the shell's functions.
        let functions = std::mem::take(&mut self.shell.functions);
        let ran = self.run(call, input);
        self.shell.functions = functions;
        ran
    }

    /// Runs the command of an `xargs` with the items on its input.
    fn for_each_item(&mut self, options: &[String], mut call: Call, input: &Stream) -> Walk {
        let own = Invocation::new("xargs", options);
        let own = own.arguments_with("-I -J -d -n -P -L -a --arg-file");
        let has_braces = call.fields.iter().any(|field| field.text == "{}");
        let placeholder = own
            .value("-I -J --replace")
            .or((has_braces || own.has("-i --replace")).then_some("{}"));
        let list =
            own.value("-a --arg-file").map(|file| self.content(absolute(&self.shell.cwd, file)));
        let mut text = self.words_in(list.unwrap_or_else(|| input.clone()));
        if let Some(at) = call.fields.iter().position(|field| field.text == ":::") {
            text = call
                .fields
                .drain(at..)
                .skip(1)
                .flat_map(|field| self.matches(&field))
                .map(|item| item + "\n")
                .collect();
        }
        let splits = |next: char| {
            matches!(next, '\n' | '\0')
                || (next == ' ' && placeholder.is_none() && !own.has("-0 -d"))
        };
        let items = text.split(splits).filter(|item| !item.is_empty());
        let Some(placeholder) = placeholder.filter(|placeholder| !placeholder.is_empty()) else {
            // The items may be what `echo` made of a glob.
            call.fields.extend(
                items.map(|item| Field { is_glob: item.contains('*'), ..Field::new(item) }),
            );
            return self.run(call, &Stream::Unknown);
        };
        let mut ran = Ran::default();
        for item in items {
            let fields = self.fill(&call.fields, placeholder, item)?;
            ran = self.run(Call { fields, ..call.clone() }, &Stream::Unknown)?;
        }
        Ok(ran)
    }

    /// Runs the commands in `find -exec` and `fd -x`.
    fn find_commands(&mut self, index: usize, fields: &[Field]) -> Walk<()> {
        let is_find = self.script.commands[index].invocation.program == "find";
        let openers =
            if is_find { "-exec -execdir -ok -okdir" } else { "-x -X --exec --exec-batch" };
        for clause in fields.split(|field| matches!(field.text.as_str(), ";" | "+")) {
            if let Some(at) = clause.iter().position(|field| listed(openers, &field.text)) {
                let mut template = clause[at + 1..].to_vec();
                if !is_find && !template.iter().any(|field| field.text.contains('{')) {
                    template.push(Field::new("{}"));
                }
                let fields = self.fill(&template, "{}", &unknown::output_of(index))?;
                let call = Call { fields, ..Call::default() };
                self.subshell(|walker| walker.nested(|walker| walker.run(call, &Stream::Unknown)))?;
            }
        }
        Ok(())
    }

    fn fill(&mut self, fields: &[Field], placeholder: &str, item: &str) -> Walk<Vec<Field>> {
        let places: usize =
            fields.iter().map(|field| field.text.matches(placeholder).count()).sum();
        self.spend(places.saturating_mul(item.len()))?;
        let fill = |field: &Field| {
            if field.text.contains(placeholder) {
                Field::new(field.text.replace(placeholder, item))
            } else {
                field.clone()
            }
        };
        Ok(fields.iter().map(fill).collect())
    }
}
