//! The many ways to say "do not", reduced to a verb and its object.

mod stance;

use wont_core::spec::Action;

use self::stance::Stance;
use super::clause::{Clause, Surroundings};
use super::grammar::{lookup, phrase, tidy, words};
use super::terms;

#[derive(Clone, Debug)]
pub(super) struct Ban {
    pub verb: Verb,
    /// The verb as written, then its object.
    pub predicate: String,
    pub object: String,
    pub action: Action,
    /// Whether it is known what its first word does. In "never assume …" it is not.
    pub is_understood: bool,
    names_a_command: bool,
    /// The code to use in its place.
    pub instead: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Verb {
    Run,
    /// Also stands for no verb at all: "No `eval`".
    Use,
    Import,
    Add,
    Create,
    Edit,
    Delete,
    Read,
    Commit,
    Other,
}

impl Ban {
    /// One for each verb of a clause that forbids.
    pub fn parse(clause: &Clause, around: &Surroundings) -> Vec<Self> {
        let Some(Stance { what, action, instead }) = Stance::of(clause, around) else {
            return Vec::new();
        };
        // The sentences that lead up to it may narrow it in ways that no form sees.
        let is_buried = around.before(clause).len() > 2;
        let action = if is_buried && action == Action::Deny { Action::Remind } else { action };
        let is_hedged = words!("directly").is_match(&what);
        // "Never commit on your own" leaves it to the user to say when.
        let is_unasked = words!("on own|automatically|proactively").is_match(&what);
        let action = if is_unasked { Action::Ask } else { action };
        let what = tidy(
            &words!("directly|locally|on own|first$|automatically|proactively|again|^(each|every)( single)?")
                .replace_all(&what, ""),
        );
        // What opens with a limit would lose it when cut at each verb.
        if phrase!("({condition}|{preposition}) .* , .*").is(&what) {
            return Vec::new();
        }
        let mut predicates = predicates(&what);
        // What follows is a new order in "use `a`, not `b`, and import `c`", and a second means in
        // "never fix it by casting or adding `x`".
        let goes_on_otherwise = !instead.is_empty() && what.contains(" , and ")
            || words!("by [a-z]+ing").is_match(predicates[0].2);
        if goes_on_otherwise {
            predicates.truncate(1);
        }
        let mut bans: Vec<Self> = predicates
            .into_iter()
            .map(|(verb, word, object)| {
                let object = resolved(object, verb, clause, around);
                // What must not be called directly is called somewhere: in its wrapper.
                let is_wrapped = is_hedged
                    && verb == Verb::Use
                    && !around.terms.within(&object).into_iter().all(terms::is_command);
                let action = if is_wrapped { action.min(Action::Remind) } else { action };
                let names_a_command =
                    around.terms.within(&object).into_iter().any(terms::is_command);
                // "Off limits" and "do not touch" are said of files and of commands alike.
                let (verb, word) = match verb {
                    Verb::Edit
                        if (clause.context.topic == "off limits" || word == "touch")
                            && names_a_command =>
                    {
                        (Verb::Run, "run")
                    }
                    _ => (verb, word),
                };
                let is_understood = !word.is_empty() || !clause.text.starts_with("never");
                let predicate = tidy(&format!("{word} {object}"));
                Self {
                    verb,
                    predicate,
                    object,
                    action,
                    is_understood,
                    names_a_command,
                    instead: instead.clone(),
                }
            })
            .collect();
        share_objects(&mut bans);
        bans
    }

    /// Whether the code at the end of its object is what it forbids: "run the dev server (`npm run
    /// dev`)", "silence the linter with `# noqa`". In "skip checks like `make lint`" it is not.
    pub fn names_by_example(&self) -> bool {
        let (lead, _) = self.predicate.split_once(" X").unwrap_or_default();
        let lead =
            lead.trim_end_matches(" plain").trim_end_matches(" bare").trim_end_matches(" raw");
        let is_a_means = phrase!(
            "(silence|suppress|disable|cast|hide|skip|bypass|ignore|swallow|debug|log|print|\
             focus|mute|override|compare|work around|get around|escape|install|add|stage|\
             search|run|start|kill|stop|manage|format|delete|discard|undo|push|commit|write|\
             create|generate|join|concatenate|parse|handle|exit|style|deploy|publish|build|\
             test|update|merge|release|migrate|reset|apply|drop|wipe|restart|seed)( \
             ({word}|/)){0,4} (like|with|via|use|by use|through|by add|by run|by pass)"
        );
        let is_a_noun = self.is_understood && self.predicate == self.object;
        let is_an_instance = is_a_noun && lead.ends_with(" with")
            || self.is_understood
                && matches!(
                    self.verb,
                    Verb::Run | Verb::Use | Verb::Import | Verb::Add | Verb::Commit
                )
                && lead.ends_with(" like");
        let is_left_out = self.names_a_command
            && phrase!("(skip|bypass|ignore|disable|stop|kill) .*like").is(lead);
        // In "no type errors (`make check`)" the command is how to find them.
        let is_found_by = self.names_a_command
            && words!("errors?|warnings?|failures?|issues|violations|regressions|vulnerabilities")
                .is_match(lead);
        (is_an_instance || is_a_means.is(lead) && !is_left_out)
            && !is_found_by
            && !words!("{condition}|{hedge}|in|on|to|against|for|it|them").is_match(lead)
    }

    /// The end of a sentence that names what to use in its place, if anything.
    pub fn advice(&self, around: &Surroundings) -> String {
        match around.terms.within(&self.instead)[..] {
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

/// Splits "edit or delete `x`" before each verb.
fn predicates(what: &str) -> Vec<(Verb, &str, &str)> {
    let mut starts = vec![0];
    let joints = what.match_indices(' ').map(|(at, _)| at + 1);
    starts.extend(joints.filter(|&at| {
        [" , ", " or ", " and ", " nor ", " / "].iter().any(|joint| what[..at].ends_with(joint))
            && verb(&what[at..]).is_some()
    }));
    let ends = starts.iter().skip(1).copied().chain([what.len()]);
    let predicate = |(&start, end): (&usize, usize)| {
        let mut text = what[start..end].trim_end();
        while let Some((kept, "," | "or" | "and" | "nor" | "/")) = text.rsplit_once(' ') {
            text = kept;
        }
        let (verb, length) = verb(text).unwrap_or((Verb::Use, 0));
        (verb, &text[..length], text[length..].trim_start())
    };
    starts.iter().zip(ends).map(predicate).collect()
}

/// The verb that a text starts with, and its length.
fn verb(text: &str) -> Option<(Verb, usize)> {
    let start = words!(
        "^(run|execute|invoke|start|launch|issue|do|use of|usage of|use|calls to|call|pass|\
         rely on|reach for|resort to|import from|imports? of|import|depend on|add|introduce|\
         leave behind|leave|put|place|include|contain|have|insert|catch|rescue|raise|throw|set|\
         reference|hardcode|hard code|ship|save|create|generate|make|produce|{change}|edits to|\
         changes to|write|delete|remove|read|open|cat|view|access|inspect|look at|print|commit|\
         check in|stage|push|force push|amend|rebase|merge|deploy|publish|release|tag|stash|\
         install|upgrade|skip|bypass|switch|rename|move|log|mention|squash|reset)"
    )
    .find(text)?;
    let verb = lookup!(start.as_str(),
        "run|execute|invoke|start|launch|issue|do" => Verb::Run,
        "use of|usage of|use|calls to|call|pass|rely on|reach for|resort to" => Verb::Use,
        "import.*|depend on" => Verb::Import,
        "add|introduce|leave.*|put|place|include|contain|have|catch|rescue|raise|throw|set|\
         insert|reference|hard ?code|ship|save|write" => Verb::Add,
        "create|generate|make|produce" => Verb::Create,
        "{change}|edits to|changes to" => Verb::Edit,
        "delete|remove" => Verb::Delete,
        "read|open|cat|view|access|inspect|look at|print" => Verb::Read,
        "commit|check in|stage|push" => Verb::Commit,
    );
    Some((verb.unwrap_or(Verb::Other), start.end()))
}

/// Fills in "it", "these files", or an object that was left out.
fn resolved(object: &str, verb: Verb, clause: &Clause, around: &Surroundings) -> String {
    let pronoun = phrase!(
        "(it|them|they|this|these|those|that|(this|these|those|that) \
         (files?|directory|directories|folders?|command)|(anything|files|code) \
         (in it|there|in there|inside it|under it)|its contents|\
         either)?(?<tail>( (in|outside|except) .+)?)"
    );
    let is_of_kind: fn(&str) -> bool = match verb {
        Verb::Run => |term| terms::program(term).is_some(),
        Verb::Use | Verb::Import => |term| !terms::is_path(term),
        // "The filters in `a.ts` (do not remove)"
        Verb::Delete if words!("in {term}").is_match(&clause.antecedent) => {
            return object.to_owned();
        }
        Verb::Edit | Verb::Delete | Verb::Read => terms::is_path,
        Verb::Commit if !object.is_empty() || clause.text == "never commit" => terms::is_path,
        _ => return object.to_owned(),
    };
    if let Some(parts) = phrase!("(it|them) like (?<named>{terms})").parse(object) {
        return parts["named"].to_owned();
    }
    let referent = pronoun.parse(object).and_then(|parts| {
        Some(format!("{} {}", clause.referent(around.terms, is_of_kind)?, &parts["tail"]))
    });
    referent.map_or_else(|| object.to_owned(), |object| tidy(&object))
}

/// A verb without an object shares the next one's, and what limits the last limits all.
fn share_objects(bans: &mut [Ban]) {
    for at in (1..bans.len()).rev() {
        let next = bans[at].clone();
        let ban = &mut bans[at - 1];
        let stands_alone = super::acts::is_named_act(&next.predicate) || next.verb == Verb::Run;
        let limit = words!(
            "({term} |^[^X]+ |^)(?<limit>(in|inside|outside|except|from this|{condition}) .*)"
        )
        .captures(&next.object);
        let shared = match limit {
            _ if ban.object.is_empty() && !stands_alone => &next.object,
            Some(limit) if !words!("{preposition}").is_match(&ban.object) => {
                limit.name("limit").map_or("", |at| at.as_str())
            }
            _ => "",
        };
        ban.object = tidy(&format!("{} {shared}", ban.object));
        ban.predicate = tidy(&format!("{} {shared}", ban.predicate));
    }
}
