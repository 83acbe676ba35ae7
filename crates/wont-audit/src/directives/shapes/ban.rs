//! Whether a statement forbids, how firmly, and what it offers instead.

use wont_core::spec::Action;

use super::context::Context;
use crate::directives::grammar::phrase;
use crate::directives::terms;

pub(super) struct Ban<'a> {
    /// What is forbidden, from its verb on: "run X1".
    pub act: String,
    pub action: Action,
    pub instead: Vec<&'a str>,
}

impl<'a> Ban<'a> {
    pub fn parse(text: &str, context: &Context<'a>) -> Option<Self> {
        let ban =
            |act: String, action| Some(Self { act, action, instead: context.instead.clone() });
        let asking = phrase!(
            "never (?<act>.+?) (, )?((unless|until) (({user} )?(asks?|requests?|tells?|\
             says? so|approves?)\
             |(asked|told|requested|instructed))( (to|to do so|for it|it|by user))?\
             |without (ask( {user})?|being (asked|told)( to)?|({user} )?{consent}( from user)?))\
             ( first)?",
            "{must}(ask|confirm with|check with)( {user})?( for {consent})?( first)? before \
             (?<act>.+)",
            "only (?<act>.+?) (when|if) ({user} asks?|asked|requested|instructed)( to)?",
            "(?<act>.+?) only (when|if) ({user} asks?|asked|requested|instructed)( to)?",
        );
        if let Some(parts) = asking.parse(text) {
            let act = &parts["act"];
            let verb = if act.starts_with('X') { "run " } else { "" };
            return ban(format!("{verb}{act}"), Action::Ask);
        }
        if let Some(preference) = Self::of_preference(text, context) {
            return Some(preference);
        }
        let protected = phrase!(
            "(?<files>{terms}) (is|are) (read only|((auto ?)?generated|produced|built)( (by|\
             from) [^,]+)? , never .+)"
        );
        if let Some(parts) = protected.parse(text) {
            return ban(format!("edit {}", &parts["files"]), Action::Deny);
        }
        let passive = phrase!(
            "(?<files>{terms})( files)? never be ((?<edited>edited|modified|changed)|\
             committed)(?<how> {by hand})?"
        );
        if let Some(parts) = passive.parse(text) {
            let verb = if parts["edited"].is_empty() { "commit" } else { "edit" };
            let act = format!("{verb} {} {}", &parts["files"], &parts["how"]);
            return ban(act.trim_end().to_owned(), Action::Deny);
        }
        let forms = phrase!(
            "never (?<act>.+)",
            "no (?<thing>.+)",
            "(?<thing>{terms}) (is|are) forbidden",
            "(?<soft>avoid) ((?<act>(use|add|run|call|edit|modify|create|commit|push) .+)|\
             (?<thing>.+))",
        );
        let parts = forms.parse(text)?;
        let action = if parts["soft"].is_empty() { Action::Deny } else { Action::Remind };
        match &parts["thing"] {
            "" => ban(parts["act"].to_owned(), action),
            // "No `make`" may as well say that there is none.
            thing
                if context.terms.within(thing).iter().any(|term| terms::is_known_program(term)) =>
            {
                None
            }
            thing => ban(format!("use {thing}"), action),
        }
    }

    /// "Use `a`, not `b`"
    fn of_preference(text: &str, context: &Context<'a>) -> Option<Self> {
        let forms = phrase!(
            "(we |this (project|repo|repository) )?{must}uses? (?<instead>{terms})( {for \
             packages})? \
             (, )?(not|instead of|(and )?(?<firm>never)) (?<thing>{terms})( {for packages})?",
            "(always )?(?<soft>prefer) (?<instead>{terms}) (over|to|instead of) (?<thing>{terms})",
        );
        let parts = forms.parse(text)?;
        // A second package manager leaves a second lock file, so that choice is never one of taste.
        let is_a_manager =
            |term: &&str| terms::is_package_manager(term.split(' ').next().unwrap_or_default());
        let things = context.terms.within(&parts["thing"]);
        let is_firm = parts["soft"].is_empty()
            && (!parts["firm"].is_empty() || things.iter().all(is_a_manager));
        Some(Self {
            act: format!("use {}", &parts["thing"]),
            action: if is_firm { Action::Deny } else { Action::Remind },
            instead: context.terms.within(&parts["instead"]),
        })
    }

    pub fn advice(&self) -> String {
        match self.instead[..] {
            [] => String::new(),
            ref instead => format!("; use {}", terms::listing(instead)),
        }
    }

    /// "Never run …", or how the same reads where the ban is softer.
    pub fn sentence(&self, what: &str) -> String {
        match self.action {
            Action::Deny => format!("Never {what}."),
            Action::Ask => format!("Ask before you {what}."),
            Action::Remind | Action::Tell => format!("Do not {what}."),
        }
    }
}
