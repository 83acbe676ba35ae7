//! Follows a syntax tree as the shell would run it, without running anything.

mod braces;
mod builtins;
mod editors;
mod expand;
mod files;
mod output;
mod patches;
mod run;
mod simple;
mod transfers;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Not;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use brush_parser::ast;

pub use self::editors::brought_in;
use self::output::Stream;

use crate::syntax::{MAX_DEPTH, Words};
use crate::{Blind, Host, Script, ShellError, listed, normalize, unknown, wildcard_match};

const MAX_COMMANDS: usize = 20_000;
/// A longer loop is followed this far, and once more with an unknown value.
const MAX_ROUNDS: usize = 100;
/// A command remembers this many of the nearest ones that it requires.
const MAX_REQUIRED: usize = 128;
/// Checks look at each folder above a file.
const MAX_PATH_DEPTH: usize = 256;

/// Reads a command line as bash would run it in `cwd`.
pub fn analyze(line: &str, cwd: &Path, host: &dyn Host) -> Result<Script, ShellError> {
    let mut walker = Walker {
        machine: host,
        words: Words::default(),
        script: Script::default(),
        shell: Shell { cwd: normalize(cwd), ..Shell::default() },
        required: Vec::new(),
        last_proved: Vec::new(),
        written: HashMap::new(),
        made: HashSet::new(),
        calls: Vec::new(),
        depth: 0,
        exits: 0,
        budget: line.len() * 16 + (16 << 20),
    };
    let program = walker.words.parse(line, 0)?;
    walker.script.syntax_error = walker.words.syntax_error.take();
    for index in walker.lists(&program, &Stream::Unknown)?.proves {
        walker.script.commands[index].proven_by_status = true;
    }
    let mut paths =
        walker.script.changes.iter().map(|change| &change.path).chain(&walker.script.reads);
    if paths.any(|path| path.iter().count() > MAX_PATH_DEPTH) {
        return Err(ShellError::TooLarge);
    }
    Ok(walker.script)
}

type Walk<T = Ran> = Result<T, ShellError>;

struct Walker<'a> {
    machine: &'a dyn Host,
    words: Words,
    script: Script,
    shell: Shell,
    /// The commands that must have succeeded to get here.
    required: Vec<usize>,
    /// The commands that succeeded if `$?` is 0 here.
    last_proved: Vec<usize>,
    /// What the line itself has put into files.
    written: HashMap<PathBuf, Stream>,
    /// Folders that the line itself has made.
    made: HashSet<PathBuf>,
    /// The functions being run, each with the number of forks before its call.
    calls: Vec<(Rc<ast::FunctionBody>, usize)>,
    depth: usize,
    /// How many ways out of the script have been met, such as `exit`.
    exits: usize,
    /// Bytes that expansion may still produce.
    budget: usize,
}

/// What a subshell inherits, and cannot change for its parent.
#[derive(Clone, Default)]
struct Shell {
    cwd: PathBuf,
    /// Where `cd -` goes.
    previous: Option<PathBuf>,
    /// Where each `popd` goes.
    pushed: Vec<PathBuf>,
    /// The `cd` into a missing folder and where the shell stays when that fails.
    failed_cd: Option<(usize, PathBuf)>,
    /// Each is an array; a plain value has one element.
    variables: Rc<BTreeMap<String, Rc<[String]>>>,
    exported: Rc<Vec<(String, String)>>,
    functions: Rc<BTreeMap<String, Rc<ast::FunctionBody>>>,
    positional: Rc<[String]>,
    remote: Option<String>,
    forks: usize,
    exits_on_error: bool,
    pipes_fail: bool,
    is_conditional: bool,
    is_in_branch: bool,
    /// Whether an empty variable may yet have a value where it is used, as after `source` or `set -u`.
    doubts_empty: bool,
    /// Empty variables that a test guards: what runs under the test does not see them empty.
    tested: Vec<String>,
}

/// What is known of a piece of script that has run.
#[derive(Default)]
struct Ran {
    /// The commands that succeeded if it did.
    proves: Vec<usize>,
    output: Stream,
    /// Whether it never goes on to what follows with success, as `exit 1`.
    aborts: bool,
    /// Whether it succeeds, where that is known.
    holds: Option<bool>,
    /// The variables that it tested, for the branch whose condition it is.
    tested: Vec<String>,
}

impl<'a> Walker<'a> {
    fn host(&self) -> &'a dyn Host {
        if self.shell.remote.is_some() { &Blind } else { self.machine }
    }

    fn spend(&mut self, bytes: usize) -> Walk<()> {
        self.budget = self.budget.checked_sub(bytes + 16).ok_or(ShellError::TooLarge)?;
        if self.script.commands.len() > MAX_COMMANDS { Err(ShellError::TooLarge) } else { Ok(()) }
    }

    fn nested<T>(&mut self, walk: impl FnOnce(&mut Self) -> Walk<T>) -> Walk<T> {
        if self.depth >= MAX_DEPTH {
            return Err(ShellError::TooDeep);
        }
        self.depth += 1;
        let result = walk(self);
        self.depth -= 1;
        result
    }

    fn subshell<T>(&mut self, walk: impl FnOnce(&mut Self) -> Walk<T>) -> Walk<T> {
        self.spend(self.shell.variables.len() * 8)?;
        let (shell, required) = (self.shell.clone(), self.required.len());
        let result = walk(self);
        self.shell = shell;
        self.required.truncate(required);
        result
    }

    /// Follows a branch, taken or not. Where that is in doubt, whatever it would change is unknown afterwards.
    fn perhaps(&mut self, is_taken: Option<bool>, walk: impl FnOnce(&mut Self) -> Walk) -> Walk {
        let exits = self.exits;
        let (ran, after) = self.subshell(|walker| {
            walker.shell.is_conditional |= is_taken != Some(true);
            walker.shell.is_in_branch |= is_taken != Some(true);
            Ok((walk(walker)?, walker.shell.clone()))
        })?;
        if is_taken == Some(true) {
            self.shell = Shell { tested: std::mem::take(&mut self.shell.tested), ..after };
            self.shell.is_conditional |= self.exits > exits;
        } else if is_taken.is_none() && !ran.aborts {
            if after.cwd != self.shell.cwd {
                self.shell.cwd = Path::new("/").join(unknown::text());
            }
            for (name, value) in after.variables.iter() {
                if self.shell.variables.get(name) != Some(value) {
                    self.set(name, unknown::text());
                }
            }
            self.shell.functions = after.functions;
            self.shell.doubts_empty = after.doubts_empty;
        }
        Ok(ran)
    }

    /// Follows text that a shell is given to run.
    fn source(&mut self, text: &str, input: &Stream) -> Walk {
        self.spend(text.len())?;
        self.nested(|walker| {
            let program = walker.words.parse(text, walker.depth)?;
            walker.lists(&program, input)
        })
    }

    fn lists(&mut self, lists: &[ast::CompoundList], input: &Stream) -> Walk {
        let outer = self.required.len();
        let mut whole = Ran { output: Stream::empty(), ..Ran::default() };
        for ast::CompoundListItem(chain, separator) in lists.iter().flat_map(|list| &list.0) {
            let (tested, exits) = (self.shell.tested.len(), self.exits);
            let mut ran = match separator {
                ast::SeparatorOperator::Sequence => self.chain(chain, input)?,
                ast::SeparatorOperator::Async => self.subshell(|walker| {
                    walker.shell.forks += 1;
                    walker.chain(chain, input).map(|_| Ran::default())
                })?,
            };
            self.last_proved.clone_from(&ran.proves);
            if self.shell.exits_on_error && chain.additional.is_empty() {
                self.required.extend(&ran.proves);
            }
            // A test that may end the script guards all the rest of it.
            if self.exits == exits && !self.shell.exits_on_error {
                ran.tested = self.shell.tested.split_off(tested);
            }
            whole = Ran { output: whole.output.followed_by(ran.output), ..ran };
        }
        whole.proves.extend(self.required.drain(outer..));
        Ok(whole)
    }

    fn list(&mut self, list: &ast::CompoundList, input: &Stream) -> Walk {
        self.lists(std::slice::from_ref(list), input)
    }

    fn chain(&mut self, chain: &ast::AndOrList, input: &Stream) -> Walk {
        let outer = self.required.len();
        let mut whole = self.pipeline(&chain.first, input)?;
        self.required.append(&mut whole.proves);
        let mut is_guarded = false;
        for link in &chain.additional {
            match link {
                ast::AndOr::And(pipeline) => {
                    let is_test = |&index: &usize| {
                        listed("[ test", &self.script.commands[index].invocation.program)
                    };
                    let is_doubtful = whole.holds != Some(true)
                        && self.required[outer..].iter().rev().take(MAX_REQUIRED).any(is_test);
                    let Shell { is_conditional, is_in_branch, .. } = self.shell;
                    self.shell.is_conditional |= is_doubtful;
                    self.shell.is_in_branch |= is_doubtful;
                    let mut ran = self.pipeline(pipeline, input)?;
                    (self.shell.is_conditional, self.shell.is_in_branch) =
                        (is_conditional, is_in_branch);
                    self.required.append(&mut ran.proves);
                    whole.output = whole.output.followed_by(ran.output);
                    whole.holds = both(whole.holds, ran.holds);
                    is_guarded = false;
                }
                ast::AndOr::Or(pipeline) => {
                    let before = self.required.split_off(outer);
                    let is_taken = whole.holds.map(Not::not);
                    is_guarded =
                        self.perhaps(is_taken, |walker| walker.pipeline(pipeline, input))?.aborts;
                    whole.holds = whole.holds.filter(|holds| *holds);
                    if is_guarded {
                        self.required.extend(before);
                    }
                }
            }
        }
        // After `test || exit 1`, all that follows requires the test.
        if !is_guarded {
            whole.proves = self.required.split_off(outer);
        }
        Ok(whole)
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline, input: &Stream) -> Walk {
        let mut whole = Ran::default();
        if let [command] = pipeline.seq.as_slice() {
            whole = self.command(command, input)?;
        } else {
            for (stage, command) in pipeline.seq.iter().enumerate() {
                let mut ran = self.subshell(|walker| {
                    walker.shell.forks += 1;
                    walker.command(command, if stage == 0 { input } else { &whole.output })
                })?;
                if !self.shell.pipes_fail {
                    whole.proves.clear();
                }
                whole.proves.append(&mut ran.proves);
                whole.output = ran.output;
            }
        }
        if pipeline.bang {
            whole.proves.clear();
            whole.holds = whole.holds.map(Not::not);
        }
        self.last_proved.clone_from(&whole.proves);
        Ok(whole)
    }

    fn command(&mut self, command: &ast::Command, input: &Stream) -> Walk {
        self.spend(0)?;
        match command {
            ast::Command::Simple(simple) => self.simple(simple, input),
            ast::Command::Compound(compound, redirects) => {
                self.redirected(compound, redirects.as_ref(), input)
            }
            ast::Command::Function(function) => {
                self.spend(self.shell.functions.len() * 8)?;
                Rc::make_mut(&mut self.shell.functions)
                    .insert(function.fname.value.clone(), function.body.clone().into());
                Ok(Ran { output: Stream::empty(), ..Ran::default() })
            }
            ast::Command::ExtendedTest(..) => Ok(Ran::default()),
        }
    }

    fn compound(&mut self, compound: &ast::CompoundCommand, input: &Stream) -> Walk {
        use ast::CompoundCommand::*;
        match compound {
            BraceGroup(group) => return self.list(&group.list, input),
            Subshell(group) => {
                return self.subshell(|walker| {
                    Ok(Ran { aborts: false, ..walker.list(&group.list, input)? })
                });
            }
            ForClause(clause) => return self.for_loop(clause, input),
            IfClause(clause) => {
                let others = clause
                    .elses
                    .iter()
                    .flatten()
                    .map(|other| (other.condition.as_ref(), &other.body));
                let mut is_reached = Some(true);
                for (condition, body) in
                    [(Some(&clause.condition), &clause.then)].into_iter().chain(others)
                {
                    let holds = self.branch(is_reached, condition, body, input)?;
                    is_reached = both(is_reached, holds.map(Not::not));
                }
            }
            WhileClause(clause) => match input
                .known()
                .filter(|text| reads_lines(&clause.0) && text.lines().count() <= self.rounds())
            {
                Some(text) => {
                    for line in text.lines() {
                        self.branch(
                            None,
                            Some(&clause.0),
                            &clause.1.list,
                            &Stream::text(line.into()),
                        )?;
                    }
                }
                None => _ = self.branch(None, Some(&clause.0), &clause.1.list, input)?,
            },
            UntilClause(clause) => {
                self.list(&clause.0, input)?;
                self.branch(None, None, &clause.1.list, input)?;
            }
            CaseClause(clause) => {
                let value = self.expand_whole(&self.words.get(&clause.value).pieces)?;
                // Only the first arm that fits is surely taken. The others are followed as if they might be.
                let mut is_open = !value.is_empty() && !unknown::within(&value);
                for case in &clause.cases {
                    let mut fits = false;
                    for pattern in case.patterns.iter().filter(|_| is_open).collect::<Vec<_>>() {
                        let pattern = self.expand_whole(&self.words.get(pattern).pieces)?;
                        is_open &= !unknown::within(&pattern);
                        fits |= wildcard_match(&pattern, &value);
                    }
                    is_open &= !fits;
                    if let Some(body) = &case.cmd {
                        self.branch(fits.then_some(true), None, body, input)?;
                    }
                }
            }
            // The lexer has turned these into simple commands and plain loops.
            Arithmetic(_) | ArithmeticForClause(_) | Coprocess(_) => {}
        }
        Ok(Ran::default())
    }

    /// Follows a body and its condition, and tells whether that holds.
    fn branch(
        &mut self,
        is_reached: Option<bool>,
        condition: Option<&ast::CompoundList>,
        body: &ast::CompoundList,
        input: &Stream,
    ) -> Walk<Option<bool>> {
        let Ran { proves: required, tested, holds, .. } = match condition {
            Some(condition) => self.list(condition, input)?,
            None => Ran { holds: Some(true), ..Ran::default() },
        };
        self.shell.tested.extend(tested);
        self.perhaps(both(is_reached, holds), |walker| {
            walker.required.extend(required);
            walker.list(body, input)
        })?;
        Ok(holds)
    }

    /// Loops in loops multiply, so they are cut shorter as the script grows.
    fn rounds(&self) -> usize {
        if self.script.commands.len() < MAX_ROUNDS * 10 { MAX_ROUNDS } else { 1 }
    }

    fn for_loop(&mut self, clause: &ast::ForClauseCommand, input: &Stream) -> Walk {
        let mut values =
            if clause.values.is_none() { self.shell.positional.to_vec() } else { Vec::new() };
        for word in clause.values.iter().flatten() {
            for field in self.expand(&self.words.get(word))? {
                values.extend(self.matches(&field));
            }
        }
        let rounds = self.rounds();
        if values.len() > rounds {
            values.splice(rounds.., [unknown::text()]);
        }
        let mut output = Stream::empty();
        for value in values {
            self.set(&clause.variable_name, value);
            output = output.followed_by(self.list(&clause.body.list, input)?.output);
        }
        Ok(Ran { output, ..Ran::default() })
    }
}

fn both(first: Option<bool>, second: Option<bool>) -> Option<bool> {
    if first == Some(false) || second == Some(false) { Some(false) } else { first.and(second) }
}

fn reads_lines(condition: &ast::CompoundList) -> bool {
    let first = condition.0.first().and_then(|item| item.0.first.seq.first());
    matches!(first, Some(ast::Command::Simple(simple)) if simple.word_or_name.as_ref().is_some_and(|name| name.value == "read"))
}
