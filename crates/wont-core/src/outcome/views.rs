//! How much of a command's output reaches the caller, after its pipes and redirects.

use wont_shell::{Invocation, Script, absolute, listed, unknown};

/// Output is read for this many commands of a line, which bounds the work on a generated script.
pub(super) const MOST_COMMANDS: usize = 200;

#[derive(Default)]
pub(super) struct View {
    /// The commands that pass the output on, in order.
    pub stages: Vec<usize>,
    /// The fewest lines that a `tail` keeps.
    pub last: Option<usize>,
    /// The fewest lines that a `head` keeps.
    pub first: Option<usize>,
    searches: Vec<Search>,
    /// Whether a stage changes it in a way that is not understood.
    pub is_altered: bool,
}

/// A `grep`.
struct Search {
    alternatives: Vec<String>,
    inverts: bool,
    ignores_case: bool,
}

impl View {
    /// `None` if the output goes to a file that the line never shows.
    pub(super) fn of(script: &Script, index: usize) -> Option<Self> {
        let mut view = Self::default();
        let mut stage = index;
        loop {
            stage = match reader_of_pipe(script, stage) {
                Some(next) => next,
                None if is_unredirected(script, stage) => {
                    view.is_altered |= is_captured(script, stage);
                    return Some(view);
                }
                None => reader_of_file(script, stage)?,
            };
            view.stages.push(stage);
            view.pass_through(&script.commands[stage].invocation);
        }
    }

    /// Whether only the lines that match a search are left.
    pub(super) fn is_selection(&self) -> bool {
        self.searches.iter().any(|search| !search.inverts)
    }

    /// Whether such a line would surely get through the searches.
    pub(super) fn shows(&self, line: &str) -> bool {
        self.searches.iter().all(|search| search.keeps(line))
    }

    fn pass_through(&mut self, stage: &Invocation) {
        let narrowed =
            |kept: Option<usize>, count| Some(kept.map_or(count, |kept: usize| kept.min(count)));
        match (stage.program.as_str(), line_count(stage)) {
            ("tail", Some(count)) => self.last = narrowed(self.last, count),
            ("head", Some(count)) => self.first = narrowed(self.first, count),
            ("tee" | "cat" | "less" | "more" | "strip-ansi" | "ansi2txt", _) => {}
            ("sed", _)
                if stage
                    .args
                    .last()
                    .is_some_and(|it| it.starts_with("s/\\x1b") || it.starts_with("s/\\x1B")) => {}
            ("grep" | "egrep" | "rg", _) => match Search::of(stage) {
                Some(search) => self.searches.push(search),
                None => self.is_altered = true,
            },
            _ => self.is_altered = true,
        }
    }
}

impl Search {
    fn of(grep: &Invocation) -> Option<Self> {
        let arguments = grep.arguments_with("-e --regexp -A -B -C -m");
        let given: Vec<&str> = arguments.values("-e --regexp").collect();
        let patterns = if given.is_empty() { vec![arguments.word(0)] } else { given };
        let is_extended = grep.program != "grep" || arguments.has("-E -P --extended-regexp");
        let alternatives = patterns
            .iter()
            .flat_map(|pattern| pattern.split(if is_extended { "|" } else { "\\|" }));
        (!arguments.has("-o -c -q -l -m -w -x -f --only-matching --count --quiet --max-count"))
            .then(|| Self {
                alternatives: alternatives
                    .map(|alternative| alternative.replace(['(', ')'], ""))
                    .collect(),
                inverts: arguments.has("-v --invert-match"),
                ignores_case: arguments.has("-i --ignore-case"),
            })
    }

    /// Reads each alternative as plain text. One that is more than that is assumed to do harm.
    fn keeps(&self, line: &str) -> bool {
        let fold =
            |text: &str| if self.ignores_case { text.to_lowercase() } else { text.to_owned() };
        let line = fold(line);
        let is_hit = |alternative: &String| match fold(alternative).strip_prefix('^') {
            Some(start) => line.starts_with(start),
            None => line.contains(&fold(alternative)),
        };
        let is_pattern = |alternative: &String| {
            alternative.contains(['*', '+', '[', '?']) && !alternative.ends_with('$')
        };
        if self.inverts {
            !self
                .alternatives
                .iter()
                .any(|alternative| is_hit(alternative) || is_pattern(alternative))
        } else {
            self.alternatives.iter().any(is_hit)
        }
    }
}

/// The number in `-20`, `-n 20` or `--lines=20`. `None` for bytes, or for counting from the other end.
fn line_count(stage: &Invocation) -> Option<usize> {
    let arguments = stage.arguments_with("-n --lines");
    let short = stage
        .args
        .iter()
        .find_map(|arg| arg.strip_prefix('-').filter(|count| count.starts_with(char::is_numeric)));
    let count = arguments.value("-n --lines").or(short).unwrap_or("10");
    count.parse().ok().filter(|_| !arguments.has("-c --bytes") && !count.starts_with('+'))
}

/// Whether the command's output goes straight to the caller.
pub(super) fn is_unredirected(script: &Script, index: usize) -> bool {
    reader_of_pipe(script, index).is_none()
        && !script.commands[index].drops_output
        && (script.commands[index].invocation.program == "tee"
            || files_written(script, index).next().is_none())
}

/// Whether the output becomes a word of a later command, as in `out=$(make); echo "$out" | grep ok`.
fn is_captured(script: &Script, index: usize) -> bool {
    let mut words = later(script, index).flat_map(|next| &script.commands[next].invocation.args);
    words.any(|word| unknown::source(word) == Some(index))
}

fn reader_of_pipe(script: &Script, index: usize) -> Option<usize> {
    later(script, index).find(|next| script.commands[*next].piped_from == Some(index))
}

/// The `tail log` of `make > log; tail log`.
fn reader_of_file(script: &Script, index: usize) -> Option<usize> {
    let file = files_written(script, index).next()?;
    let is_shared = script.changes.iter().filter(|change| change.path == file.path).count() > 1;
    let reader = later(script, index).find(|next| {
        let command = &script.commands[*next];
        listed("tail head cat grep rg", &command.invocation.program)
            && command
                .invocation
                .args
                .last()
                .is_some_and(|arg| absolute(&command.cwd, arg) == file.path)
    });
    reader.filter(|_| !is_shared && matches!(file.change, wont_shell::Change::Overwrite(_)))
}

/// A redirect is recorded for the outermost wrapper.
fn files_written(script: &Script, index: usize) -> impl Iterator<Item = &wont_shell::FileChange> {
    let is_by = move |by: usize| (by..=by + script.commands[by].wraps).contains(&index);
    script
        .changes
        .iter()
        .chain(&script.unplaced)
        .filter(move |change| change.command.is_some_and(is_by))
}

fn later(script: &Script, index: usize) -> std::ops::Range<usize> {
    index + 1..script.commands.len().min(MOST_COMMANDS)
}
