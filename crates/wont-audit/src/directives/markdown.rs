//! Markdown as passages of text, each with the headings and intros that it stands under.

use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use wont_core::text::one_line;
use wont_shell::listed;

/// A fence with more commands than this is a catalogue, not a list of steps.
const MOST_STEPS: usize = 6;
/// Each passage is read with its headings and intros, so these keep the work linear.
const LONGEST_LEAD: usize = 400;
const MOST_INTROS: usize = 6;
const SHELLS: &str = "sh bash shell zsh fish console terminal text shell-session powershell";

#[derive(Clone, Debug)]
pub(super) struct Passage {
    pub lines: RangeInclusive<usize>,
    /// Code keeps its backticks; no other markup is left.
    pub text: String,
    /// Outermost first.
    pub headings: Rc<[String]>,
    /// Whether the first heading is the title of the file.
    pub is_titled: bool,
    /// The paragraphs, parent items and comments that lead up to it, outermost first.
    pub intros: Vec<Intro>,
    /// Whether it is a list item, a table row or a line of a fence, and so may complete its intro.
    pub is_item: bool,
    pub is_fenced: bool,
    /// Whether its words depend on what stands around them: a table row, a heading, source code, or
    /// one of a catalogue of commands.
    pub is_excerpt: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Intro {
    pub text: Rc<str>,
    /// Whether it announces what follows, as opposed to just standing before it.
    pub announces: bool,
}

impl Passage {
    /// Its words, after those of its intro if it is only a fragment without them.
    pub fn quotation(&self) -> String {
        let intro = self.intros.iter().rfind(|intro| intro.announces);
        let lead = intro.map(|intro| &*intro.text).or(self.headings.last().map(String::as_str));
        // Without its "Do not", an item says the opposite.
        if let Some(ban) = lead.filter(|_| self.is_item).and_then(as_ban) {
            return format!("{ban}: {}", self.text);
        }
        match intro {
            Some(intro) if self.text.starts_with('`') => {
                let last_sentence = intro.text.rsplit(". ").next().unwrap_or_default();
                format!("{}: {}", last_sentence.trim_end_matches([':', '.']), self.text)
            }
            _ => self.text.clone(),
        }
    }
}

/// A short lead that forbids all that is listed under it.
fn as_ban(lead: &str) -> Option<&str> {
    let lead = lead.trim_matches(|c: char| !c.is_alphanumeric());
    let lower = lead.to_lowercase().replace('’', "'");
    let bans =
        ["do not", "don't", "don'ts", "must not", "not to do", "never", "avoid", "forbidden"];
    let is_ban = bans.iter().any(|ban| lower.ends_with(ban)) && !lower.contains(" and ");
    (is_ban && lead.split_whitespace().count() <= 4 && !lead.contains(['&', '/'])).then_some(lead)
}

pub(super) fn passages(markdown: &str) -> Vec<Passage> {
    let markdown = markdown.trim_start_matches('\u{feff}');
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_GFM
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let line_ends = markdown.match_indices('\n').map(|(at, _)| at).collect();
    let mut reader = Reader { line_ends, ..Reader::default() };
    for (event, range) in Parser::new_ext(markdown, options).into_offset_iter() {
        reader.take(event, range);
    }
    reader.passages
}

#[derive(Default)]
struct Reader {
    passages: Vec<Passage>,
    line_ends: Vec<usize>,
    outline: Vec<(usize, String)>,
    headings: Rc<[String]>,
    is_titled: bool,
    /// One for each list that is open.
    lists: Vec<Option<Intro>>,
    /// The text that stands just before the current block.
    previous: Option<Intro>,
    text: String,
    span: Option<Range<usize>>,
    is_after_break: bool,
    /// Within struck-out text or front matter.
    is_hidden: bool,
    fence_is_shell: Option<bool>,
    columns: Vec<String>,
    cells: Vec<String>,
}

impl Reader {
    fn take(&mut self, event: Event, range: Range<usize>) {
        match event {
            Event::Start(Tag::Strikethrough | Tag::MetadataBlock(_)) => self.is_hidden = true,
            Event::End(TagEnd::Strikethrough | TagEnd::MetadataBlock(_)) => self.is_hidden = false,
            _ if self.is_hidden => {}
            Event::Text(text) if self.fence_is_shell.is_some() => self.append(&text, range),
            Event::Text(text) => {
                if self.is_after_break && opens_a_statement(&text) {
                    self.end_text();
                }
                self.append(&text.replace('`', "'"), range);
            }
            Event::Code(code) => self.append(&code_span(&code), range),
            Event::SoftBreak | Event::HardBreak => {
                self.text.push(' ');
                self.is_after_break = true;
            }
            Event::Start(Tag::List(_)) => {
                self.end_text();
                self.lists.push(self.previous.take());
            }
            Event::End(TagEnd::List(_)) => drop(self.lists.pop()),
            Event::End(TagEnd::Paragraph)
            | Event::Start(Tag::Paragraph | Tag::Heading { .. } | Tag::Table(_)) => {
                self.end_text();
            }
            Event::End(TagEnd::Item) | Event::Rule => {
                self.end_text();
                self.previous = None;
            }
            Event::End(TagEnd::Heading(level)) => self.end_heading(level as usize),
            Event::Start(Tag::CodeBlock(kind)) => {
                self.end_text();
                self.fence_is_shell = Some(match kind {
                    CodeBlockKind::Fenced(language) => {
                        language.is_empty() || listed(SHELLS, &language.to_lowercase())
                    }
                    CodeBlockKind::Indented => true,
                });
            }
            Event::End(TagEnd::CodeBlock) => self.end_fence(),
            Event::End(TagEnd::TableCell) => {
                self.cells.push(one_line(&std::mem::take(&mut self.text)))
            }
            Event::End(TagEnd::TableHead) => {
                (self.columns, self.span) = (std::mem::take(&mut self.cells), None)
            }
            Event::End(TagEnd::TableRow) => self.end_row(),
            Event::End(TagEnd::Table) => self.previous = None,
            _ => {}
        }
    }

    fn append(&mut self, text: &str, range: Range<usize>) {
        self.text.push_str(text);
        self.span = Some(self.span.as_ref().map_or(range.start, |span| span.start)..range.end);
        self.is_after_break = false;
    }

    fn take_text(&mut self) -> Option<(String, RangeInclusive<usize>)> {
        let (text, span) = (std::mem::take(&mut self.text), self.span.take()?);
        let line = |offset: usize| self.line_ends.partition_point(|&end| end < offset) + 1;
        Some((text, line(span.start)..=line(span.end.saturating_sub(1))))
    }

    fn passage(&self, text: String, lines: RangeInclusive<usize>) -> Passage {
        let innermost = self.lists.len().saturating_sub(MOST_INTROS);
        let (headings, intros) =
            (self.headings.clone(), self.lists[innermost..].iter().flatten().cloned().collect());
        Passage {
            lines,
            text,
            headings,
            is_titled: self.is_titled,
            intros,
            is_item: !self.lists.is_empty(),
            is_fenced: false,
            is_excerpt: false,
        }
    }

    fn end_text(&mut self) {
        let Some((text, lines)) = self.take_text() else { return };
        let text = one_line(&text);
        let is_title = !text.ends_with(['.', '!']) && text.split(' ').count() <= 8;
        let announces = text.ends_with(':') || is_title || text.contains("following");
        self.previous = Some(Intro { text: ending(&text), announces });
        self.passages.push(self.passage(text, lines));
    }

    fn end_heading(&mut self, level: usize) {
        self.previous = None;
        if level == 1 {
            self.is_titled = self.outline.is_empty();
        }
        self.outline.retain(|(outer, _)| *outer < level);
        let Some((text, lines)) = self.take_text() else { return };
        let text = one_line(&text);
        // A heading may be a whole directive: "## Never run `x`".
        if text.contains('`')
            || opens_a_statement(&text) && text.contains(' ') && !text.starts_with("Before")
        {
            self.passages.push(Passage { is_excerpt: true, ..self.passage(text.clone(), lines) });
        }
        self.outline.push((level, ending(&text).to_string()));
        self.headings = self.outline.iter().map(|(_, text)| text.clone()).collect();
    }

    /// A row reads as its cells, each under the name of its column.
    fn end_row(&mut self) {
        let cells = std::mem::take(&mut self.cells);
        let Some((_, lines)) = self.take_text() else { return };
        let named = self.columns.iter().zip(&cells).filter(|(_, cell)| !cell.is_empty());
        let text = named
            .map(|(column, cell)| format!("{}: {cell}", column.trim_end_matches(['.', '…', ':'])));
        let mut row = self.passage(text.collect::<Vec<_>>().join("; "), lines);
        row.intros.extend(self.previous.clone());
        self.passages.push(Passage { is_item: true, is_excerpt: true, ..row });
    }

    fn end_fence(&mut self) {
        let (is_shell, intro) = (self.fence_is_shell.take() == Some(true), self.previous.take());
        let Some((code, lines)) = self.take_text() else { return };
        let fenced = if is_shell { shell_lines(&code) } else { source_lines(&code) };
        let offers_a_choice =
            fenced.iter().any(|line| line.comment.as_deref().is_some_and(is_a_choice));
        let moves = fenced.iter().any(|line| line.text.starts_with("`cd "));
        let is_excerpt = !is_shell || offers_a_choice || moves || fenced.len() > MOST_STEPS;
        for FencedLine { offset, text, comment } in fenced {
            let line = lines.start() + offset;
            let mut passage = self.passage(text, line..=line);
            passage.intros.extend(
                intro.iter().cloned().chain(comment.map(|text| Intro { text, announces: true })),
            );
            self.passages.push(Passage { is_item: true, is_fenced: true, is_excerpt, ..passage });
        }
    }
}

struct FencedLine {
    offset: usize,
    text: String,
    /// The comment above its group of lines.
    comment: Option<Rc<str>>,
}

fn shell_lines(code: &str) -> Vec<FencedLine> {
    let mut found = Vec::new();
    let mut comment = None;
    let mut continued = String::new();
    for (offset, line) in code.lines().map(str::trim).enumerate() {
        if line.is_empty() {
            comment = None;
        } else if let Some(remark) =
            line.strip_prefix('#').filter(|remark| !remark.starts_with('!'))
        {
            comment = Some(ending(&one_line(remark)));
        } else if let Some(start) = line.strip_suffix('\\') {
            continued.push_str(start);
        } else {
            let line = std::mem::take(&mut continued) + line.trim_start_matches("$ ");
            let text = match line.split_once(" #") {
                Some((command, remark)) => format!("{} — {remark}", code_span(command)),
                None => code_span(&line),
            };
            found.push(FencedLine { offset, text: one_line(&text), comment: comment.clone() });
        }
    }
    found
}

/// Only the first line of source code can stand for it: a header that files must carry.
fn source_lines(code: &str) -> Vec<FencedLine> {
    let first = code.lines().next().filter(|_| code.lines().count() <= 3);
    first
        .map(|line| FencedLine { offset: 0, text: code_span(line), comment: None })
        .into_iter()
        .collect()
}

/// The end of a long text, which does not begin in the middle of code.
fn ending(text: &str) -> Rc<str> {
    let end = &text[text.ceil_char_boundary(text.len().saturating_sub(LONGEST_LEAD))..];
    let begins_in_code = end.matches('`').count() % 2 == 1;
    end.split_once('`').filter(|_| begins_in_code).map_or(end, |(_, rest)| rest).into()
}

fn code_span(code: &str) -> String {
    format!("`{}`", one_line(&code.replace('`', "'")))
}

fn is_a_choice(comment: &str) -> bool {
    listed("or alternatively", &first_word(comment).to_lowercase())
}

/// People write one rule a line without full stops, which Markdown runs together.
fn opens_a_statement(line: &str) -> bool {
    line.starts_with(['❌', '✅', '🚫', '⛔', '⚠'])
        || listed(
            "Never NEVER Always ALWAYS Do DO Don't DON'T Don’t Avoid AVOID IMPORTANT Before",
            first_word(line),
        )
}

fn first_word(text: &str) -> &str {
    text.trim_start().split([' ', ':', ',']).next().unwrap_or_default()
}
