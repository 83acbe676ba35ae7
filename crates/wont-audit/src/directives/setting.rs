//! What the headings, list intros and labels above a statement say about it.

use super::doubt::{self, Doubt};
use super::files;
use super::grammar::{phrase, words};
use super::place::Place;
use super::statement::{self, Joint};
use super::terms::Terms;
use super::timing::Timing;

#[derive(Clone, Debug, Default)]
pub(super) struct Setting {
    pub doubt: Doubt,
    /// The languages that a title names.
    pub place: Place,
    pub lead: Lead,
    pub is_about_commits: bool,
    /// Whether a title makes an order of whatever is listed under it, understood or not.
    pub lists_orders: bool,
}

/// What the items of a list complete.
#[derive(Clone, Debug, Default)]
pub(super) enum Lead {
    #[default]
    None,
    /// "Never:"
    Never,
    /// "Forbidden commands"
    NeverRun,
    /// "Common mistakes", where an order may be the mistake or its remedy.
    Faults,
    /// "Before committing, run:"
    Due(Timing),
}

impl Setting {
    pub fn lists_faults(&self) -> bool {
        matches!(self.lead, Lead::Never | Lead::NeverRun | Lead::Faults)
    }

    /// Takes in the title of the file, which names the project.
    pub fn enter_file(&mut self, skeleton: &str) {
        if doubt::sets_a_condition(skeleton) || doubt::is_for_others(skeleton) {
            self.doubt = Doubt::Limit;
        }
        if names_faults(skeleton) {
            self.lead = Lead::Faults;
        }
    }

    pub fn enter_heading(&mut self, skeleton: &str, terms: &Terms) {
        statement::split(skeleton).iter().for_each(|each| self.enter_title(&each.text, terms));
    }

    /// Takes in an intro, whose last sentence announces the list.
    pub fn enter_intro(&mut self, skeleton: &str, terms: &Terms) {
        let statements = statement::split(skeleton);
        let last = statements.iter().rposition(|each| each.joint == Joint::Sentence);
        let (prose, title) = statements.split_at(last.unwrap_or_default());
        prose.iter().for_each(|each| self.enter_prose(&each.text, terms));
        title.iter().for_each(|each| self.enter_title(&each.text, terms));
    }

    pub fn enter_prose(&mut self, text: &str, terms: &Terms) {
        self.doubt = self.doubt.max(doubt::of_prose(text, terms));
        // It may have turned from what is forbidden to what is right.
        if self.lists_faults() {
            self.lead = Lead::Faults;
        }
    }

    pub fn enter_title(&mut self, text: &str, terms: &Terms) {
        self.is_about_commits |= words!("commits?").is_match(text);
        self.lists_orders |= words!(
            "^(before|after)|checklist|definition of done|must|protected|forbidden|ask first"
        )
        .is_match(text);
        if let Some(timing) = timing_of(text, terms) {
            // Two timings may be a step that needs both.
            if matches!(self.lead, Lead::Due(_)) && timing.changed.is_some() {
                self.doubt = Doubt::Limit;
            }
            self.lead = Lead::Due(timing);
            return;
        }
        self.doubt = self.doubt.max(doubt::of_title(text, terms));
        let kinds: Vec<String> =
            text.split(' ').filter_map(files::kind).map(str::to_owned).collect();
        // "Bash commands" are typed, and in no file.
        if !kinds.is_empty() && !words!("(bash|shell) commands").is_match(text) {
            self.place = Place::of(kinds);
        }
        let never = phrase!("(BAD )?((what|things) (to )?)?(never|not to|do nots)( do)?( these)?");
        let never_run =
            phrase!("(BAD )?(forbidden (git )?(commands|operations)|never run( these)?)");
        self.lead = match std::mem::take(&mut self.lead) {
            due @ Lead::Due(_) => due,
            _ if never.is(text) => Lead::Never,
            _ if never_run.is(text) => Lead::NeverRun,
            Lead::None if !names_faults(text) => Lead::None,
            _ => Lead::Faults,
        };
    }
}

fn names_faults(text: &str) -> bool {
    words!("never|not|nots|avoid|anti|forbidden|mistakes|bad|wrong|BAD").is_match(text)
}

/// Of a title that announces steps and says no more.
fn timing_of(text: &str, terms: &Terms) -> Option<Timing> {
    let checklist = phrase!("([0-9]+ )?pre (?<gate>commit|push|pr) (checklist|checks)");
    if let Some(parts) = checklist.parse(text) {
        return Timing::parse(&format!("before {}", &parts["gate"]), terms);
    }
    if text == "definition of done" {
        return Timing::parse("before finish", terms);
    }
    let order = phrase!(
        "({must}run( (these|this|following))?( (commands?|checks))?( in order)?|checklist)?"
    );
    Timing::split(text, terms)
        .into_iter()
        .find(|(_, rest)| order.is(rest))
        .map(|(timing, _)| timing)
}
