//! How likely it is that the words around a directive narrow it.

use wont_shell::listed;

use super::files;
use super::grammar::{phrase, words};
use super::terms::{self, Terms};

/// Each shape says how much of this it bears: "never force-push" means the same under any subject,
/// and "never use `Date.now()`" does not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Doubt {
    #[default]
    None,
    /// Other sentences come first, and may have set a subject.
    Prose,
    /// A kind of work, such as testing or git.
    Activity,
    /// An unknown subject, which may be one part of the project.
    Subject,
    /// A condition, an exception, an example, or words for someone else.
    Limit,
}

/// The words of titles that hold for all code.
const GENERAL: &str = "\
     rule rules guideline guidelines guidance guide convention conventions standard standards \
     instruction instructions practice practices principle principles policy policies requirement \
     requirements constraint constraints restrictions boundaries guardrails note notes reminder \
     reminders tips preferences basics essentials overview summary reference checklist pattern \
     patterns things what important critical key core general global common hard strict golden \
     ground house absolute mandatory required essential best quick top main additional other misc \
     non negotiable negotiables warning caution always never must do dos not ts no avoid anti \
     forbidden gotchas pitfalls mistakes follow following these code coding style styles quality \
     formatting format naming lint linting linter type types typing safety security error errors \
     handling logging imports syntax modern clean maintainability readability consistency \
     preferred absolutely very key technical enforced comments prose write time dates \
     language project repo repository \
     codebase specific development dev engineering work agreements contributing contribution ai \
     agent agents assistant assistants claude codex copilot and to of for with / , BAD OTHER";
/// The words of titles that say what is being done, and not where.
const ACTIVITIES: &str = "\
     git github commit commits message messages branch branches branching pr prs pull request \
     requests push staging version control workflow workflows process command commands operations \
     tool tools tooling toolchain stack tech package packages manager management dependency \
     dependencies environment env setup configuration config build building run test tests testing \
     check checks validation verification verify gate gates coverage typecheck static analysis \
     unit full suite ci cd deploy deploys deployment database db schema migrations generated \
     generation codegen file files structure layout architecture documentation docs secrets \
     keep in sync make changes change hygiene etiquette discipline behavior behaviour protected \
     use usage everyday daily local stage conventional feat fix chore refactor perf like etc";

/// The words for a part of a project.
const PARTS: &str = "\
     frontend backend legacy mobile desktop web api apis app server client service services module \
     modules layer component components ui cli sdk library plugin plugins engine worker workers \
     handlers bindings crate extension";

/// Of a heading, a list intro or a label.
pub(super) fn of_title(text: &str, terms: &Terms) -> Doubt {
    let is_always_so = phrase!(
        "(when|while) (write|work|edit|change|make|commit|create)( (on|with|in))?\
         ( (code|changes|git|commits?|commit messages?|{pull request}))?( , follow these {word})?"
    );
    if is_always_so.is(text) {
        return Doubt::None;
    }
    let names_an_occasion = words!(
        "before|after|once|only|without|ask|approval|permission|mode|phase|step|release|\
         releases|releasing|hotfix|emergency|incident|troubleshooting|debugging|upstream|fork|\
         worktrees?|windows|macos|linux|cloud|sandbox|production|review|task|skill|loop|\
         autonomous|legacy|template|prompt|output|history|hooks?|recommended|suggested|\
         master|develop|main branch|main$"
    );
    if sets_a_condition(text) || is_for_others(text) || names_an_occasion.is_match(text) {
        return Doubt::Limit;
    }
    let doubts: Vec<Doubt> = text.split(' ').map(|word| of_title_word(word, terms)).collect();
    // A title names a part first ("Parser rules"), and a side of its subject last ("Type system").
    let is_a_side = doubts[0] < Doubt::Subject
        && !names_a_part(text)
        && !words!("^(core|main|key|project|package|agent|OTHER|[0-9]+)|for|of|in|on|to|with")
            .is_match(text);
    let soften = |doubt| if is_a_side && doubt == Doubt::Subject { Doubt::Prose } else { doubt };
    doubts.into_iter().map(soften).max().unwrap_or_default()
}

fn names_a_part(text: &str) -> bool {
    text.split(' ').any(|word| listed(PARTS, word))
}

fn of_title_word(word: &str, terms: &Terms) -> Doubt {
    match terms.get(word) {
        Some("CLAUDE.md" | "AGENTS.md") => Doubt::None,
        Some(term) if terms::is_path(term) => Doubt::Limit,
        Some(_) => Doubt::Activity,
        None if listed(GENERAL, word) || files::kind(word).is_some() => Doubt::None,
        None if word.chars().all(|c| c.is_ascii_digit()) => Doubt::None,
        None if listed(ACTIVITIES, word) || terms::is_known_program(word) => Doubt::Activity,
        None => Doubt::Subject,
    }
}

/// Of a sentence that comes before the directive.
pub(super) fn of_prose(text: &str, terms: &Terms) -> Doubt {
    let opens_with_a_place = phrase!("(in|inside|on|for|with|without|before|after|once) .*");
    if sets_a_condition(text) || opens_with_a_place.is(text) || is_for_others(text) {
        return Doubt::Limit;
    }
    let is_a_folder = |term: &&str| term.ends_with('/');
    if words!("frontend|backend|legacy|mobile|this (module|layer|package|service)").is_match(text)
        || terms.within(text).iter().any(is_a_folder)
    {
        return Doubt::Subject;
    }
    Doubt::Prose
}

/// Of what follows the directive in its own sentence, which must be a reason or an alternative.
pub(super) fn of_remark(text: &str, terms: &Terms) -> Doubt {
    let is_a_clause = phrase!(
        "(because|since|so|as|it|its|they|theyre|this|that|these|always|never|no|use|prefer|run|\
         edit|create|open|see|add|regenerate|define|fix|keep|write|let|make|handle|stage) \
         .+|.+ instead",
        "[a-zX0-9]+( [a-zX0-9]+)? (is|are|will|would|can|[a-z]+s) .+",
    );
    if sets_a_condition(text) || opens_a_limit(text) {
        Doubt::Limit
    } else if phrase!("(like (, )?)?{terms}( (, )?etc)?").is(text) {
        Doubt::Subject
    } else if is_a_clause.is(text) {
        Doubt::None
    } else if text.split(' ').count() > 3 {
        if names_a_part(text) { Doubt::Limit } else { Doubt::None }
    } else {
        match of_title(text, terms) {
            Doubt::Subject => Doubt::Limit,
            doubt => doubt,
        }
    }
}

pub(super) fn sets_a_condition(text: &str) -> bool {
    let condition = words!(
        "if|when|whenever|where|while|during|until|but|however|usually|generally|ideally|\
         sometimes|currently|for now|yet|temporarily|only (in|on|for|after|with|to|as|from)|\
         (in|on|for|inside|against|outside) ({word} )?(production|prod|staging|development|dev|\
         tests?|scripts?|windows|macos|frontend|backend|new code|shared)"
    );
    gives_leave(text) || condition.is_match(text) || text.ends_with(" only") || text.contains('?')
}

/// Whether it makes an exception.
pub(super) fn gives_leave(text: &str) -> bool {
    words!(
        "unless|except|exception|exceptions (are|for|include)|exempt|exempted|allowed|permitted|\
         fine|ok|okay|acceptable|tolerated|optional|optionally|may (use|be|run|edit|push|commit)|\
         can use|last resort|not required|no longer|applies|apply (only|to)|not apply|not matter"
    )
    .is_match(text)
}

/// Whether it only makes sense as the rest of the sentence before it.
pub(super) fn opens_a_limit(text: &str) -> bool {
    phrase!(
        "(in|inside|within|under|on|for|with|without|to|from|at|against|outside|before|after|once|\
         only|or|other than|apart from|not|alternatively)( .*)?"
    )
    .is(text)
}

/// Whether it tells of examples, of rules that are not in force, or of another reader.
pub(super) fn is_for_others(text: &str) -> bool {
    words!(
        "examples?|samples?|humans?|maintainers?|reviewers?|operators?|admins?|sub ?agents?|roles?|\
         persona|says?|said|prints|deprecated|obsolete|outdated|superseded|rejected|proposed|\
         proposals?|ideas|myths?|(old|former|previous) rules?|used to"
    )
    .is_match(text)
}
