//! A whole instruction file, and what its other passages say about each one.

use std::collections::{HashMap, HashSet};

use wont_shell::listed;

use super::doubt::{self, Doubt};
use super::grammar::{phrase, words};
use super::markdown::Passage;
use super::setting::{Lead, Setting};
use super::statement::{self, Statement};
use super::terms::{self, Terms};
use super::wording::skeleton;

/// So many passages after one are searched for its limits, which keeps the work linear.
const MOST_NEIGHBOURS: usize = 20;
const MOST_COMMANDS: usize = 300;

pub(super) struct Document {
    pub terms: Terms,
    pub entries: Vec<Entry>,
    /// The commands that the file tells of without a word against them.
    pub commands: Vec<String>,
    /// What is named beside an exception, and in how many entries.
    excused: HashMap<String, usize>,
}

pub(super) struct Entry {
    pub passage: Passage,
    pub skeleton: String,
    pub statements: Vec<Statement>,
    pub setting: Setting,
}

impl Document {
    pub fn new(passages: Vec<Passage>) -> Self {
        let mut terms = Terms::default();
        let mut entries: Vec<Entry> = Vec::new();
        let mut section = Setting::default();
        let mut skeletons = HashMap::new();
        for passage in passages {
            if entries.last().is_none_or(|last| last.passage.headings != passage.headings) {
                section = of_headings(&passage, &mut terms);
            }
            let mut setting = section.clone();
            for intro in &passage.intros {
                let text: &String = (skeletons.entry(intro.text.clone()))
                    .or_insert_with(|| skeleton(&intro.text, &mut terms));
                if intro.announces {
                    setting.enter_intro(text, &terms);
                } else {
                    statement::split(text)
                        .iter()
                        .for_each(|each| setting.enter_prose(&each.text, &terms));
                }
            }
            let skeleton = skeleton(&passage.text, &mut terms);
            entries.push(Entry {
                statements: statement::split(&skeleton),
                passage,
                skeleton,
                setting,
            });
        }
        limit_sections(&mut entries, &terms);
        for at in 0..entries.len() {
            if is_limited_by_what_follows(&entries[at], &entries[at + 1..]) {
                entries[at].setting.doubt = Doubt::Limit;
            }
        }
        Self { commands: commands(&entries, &terms), excused: excused(&entries), terms, entries }
    }

    /// Whether another passage makes an exception for something that this statement names.
    pub fn excuses(&self, statement: &Statement, entry: &Entry) -> bool {
        let own = usize::from(doubt::gives_leave(&entry.skeleton));
        subjects(&statement.text)
            .any(|word| self.excused.get(word).is_some_and(|&count| count > own))
    }
}

impl Entry {
    /// Whether it is an item that only finishes the sentence of this intro.
    pub fn completes(&self, intro: &Self) -> bool {
        let is_led = matches!(self.setting.lead, Lead::Never | Lead::NeverRun | Lead::Due(_));
        is_led
            && intro.statements.len() == 1
            && matches!(intro.setting.lead, Lead::None)
            && self.passage.intros.len() > intro.passage.intros.len()
    }
}

fn of_headings(passage: &Passage, terms: &mut Terms) -> Setting {
    let mut setting = Setting::default();
    for (depth, heading) in passage.headings.iter().enumerate() {
        let text = skeleton(heading, terms);
        if depth == 0 && passage.is_titled {
            setting.enter_file(&text);
        } else {
            setting.enter_heading(&text, terms);
        }
    }
    setting
}

/// "These rules apply only to…" limits its section and those within it.
fn limit_sections(entries: &mut [Entry], terms: &Terms) {
    let limits_all = words!(
        "^exceptions?|(rules?|these|section|following|below|above) ({word} )?(appl(y|ies)|(is|are) \
         (only )?for)|(only appl(y|ies)|appl(y|ies) only|no longer appl(y|ies))"
    );
    let mut limited: Option<Vec<String>> = None;
    for section in entries.chunk_by_mut(|one, next| one.passage.headings == next.passage.headings) {
        let headings = section[0].passage.headings.clone();
        limited = limited.filter(|outer| headings.starts_with(outer));
        if limited.is_none() && section.iter().any(|entry| limits_all.is_match(&entry.skeleton)) {
            limited = Some(headings.to_vec());
        }
        let mut doubt = if limited.is_some() { Doubt::Limit } else { Doubt::None };
        // A paragraph may set the subject for the rest of its section, unless that is the file's.
        let has_a_subject = headings.len() > usize::from(section[0].passage.is_titled);
        for entry in section {
            entry.setting.doubt = entry.setting.doubt.max(doubt);
            let is_a_paragraph = !entry.passage.is_item && entry.skeleton.ends_with('.');
            if has_a_subject && is_a_paragraph {
                doubt = doubt.max(doubt::of_prose(&entry.skeleton, terms).min(Doubt::Subject));
            }
        }
    }
}

fn is_limited_by_what_follows(entry: &Entry, later: &[Entry]) -> bool {
    let later = later.iter().take(MOST_NEIGHBOURS);
    let mut later = later.take_while(|next| next.passage.headings == entry.passage.headings);
    let qualifies = phrase!(
        "({term} - )?(or|alternatively|unless|except|but|however|otherwise|only exceptions?|\
         if (must|needed|necessary|unavoidable|really)|skip)( .*)?"
    );
    if later.clone().next().is_some_and(|next| qualifies.is(&next.skeleton)) {
        return true;
    }
    let is_within = |next: &&Entry| next.passage.intros.len() > entry.passage.intros.len();
    later.by_ref().take_while(is_within).any(|inner| {
        doubt::sets_a_condition(&inner.skeleton) || doubt::opens_a_limit(&inner.skeleton)
    })
}

fn commands(entries: &[Entry], terms: &Terms) -> Vec<String> {
    let objects = words!("never|not|no|avoid|instead|over|forbidden|BAD|bad|wrong");
    let mut commands: Vec<String> = Vec::new();
    for entry in entries {
        if objects.is_match(&entry.skeleton) || entry.setting.lists_faults() {
            continue;
        }
        for term in terms.within(&entry.skeleton) {
            let command = terms::fixed_words(term).join(" ");
            if command.contains(' ') && terms::is_command(&command) && !commands.contains(&command)
            {
                commands.push(command);
            }
        }
        commands.truncate(MOST_COMMANDS);
    }
    commands
}

fn excused(entries: &[Entry]) -> HashMap<String, usize> {
    let mut counts = HashMap::new();
    for entry in entries.iter().filter(|entry| doubt::gives_leave(&entry.skeleton)) {
        let named: HashSet<&str> = subjects(&entry.skeleton).collect();
        for word in named {
            *counts.entry(word.to_owned()).or_default() += 1;
        }
    }
    counts
}

/// The words by which two passages are known to speak of one thing.
fn subjects(skeleton: &str) -> impl Iterator<Item = &str> {
    let is_about_git = words!("commits?|push|pushes").is_match(skeleton);
    skeleton.split(' ').filter(move |word| {
        word.starts_with('X') || is_about_git && listed("force amend main master", word)
    })
}
