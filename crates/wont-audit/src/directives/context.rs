//! What headings, list intros and labels say about the text under them.

use super::grammar::{lookup, phrase, tidy, words};
use super::place::{Fit, Place};
use super::terms::{self, Terms};
use super::timing::Timing;
use super::wording::without_reason;

#[derive(Clone, Debug, Default)]
pub(super) struct Context {
    pub standing: Standing,
    /// The start of a sentence that an item completes: "never run _".
    pub stem: Option<Stem>,
    pub timing: Timing,
    pub place: Place,
    /// Whether a heading names some part of the code that no glob does: "Legacy API".
    pub is_about_a_part: bool,
    /// The innermost heading, intro or label.
    pub topic: String,
    /// Whether the topic is a label on the clause's own line.
    pub is_inline: bool,
    /// The topic around that one.
    pub outer_topic: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    #[default]
    InForce,
    /// Under a condition that only a reader can test.
    Conditional,
    /// An example, history, or meant for people.
    Void,
}

#[derive(Clone, Debug)]
pub(super) struct Stem {
    /// With `_` where the item goes.
    form: String,
    /// Whether an item such as "Use `x`" completes it. Under "Avoid", that would as likely be the
    /// remedy.
    takes_orders: bool,
}

impl Context {
    /// Takes in a heading or an intro, of which the last statement counts.
    pub fn enter(&mut self, title: &str, terms: &Terms) {
        let statements: Vec<&str> =
            title.split(['.', ':', ';']).map(str::trim).filter(|part| !part.is_empty()).collect();
        if is_retraction(title)
            || statements.iter().any(|statement| is_not_for_the_agent(statement))
        {
            self.standing = Standing::Void;
        }
        self.is_about_a_part |= statements.iter().any(|statement| names_a_part(statement))
            || terms.within(title).into_iter().any(is_one_file);
        if phrase!(".* , (if|when|where) (applicable|relevant|needed|use .*)").is(title) {
            self.standing = self.standing.max(Standing::Conditional);
        }
        let last_sentence =
            title.trim_end_matches([' ', '.', ':']).rsplit('.').next().unwrap_or_default();
        self.stem = None;
        // All of "Testing" is about tests, but its sections may be about how to write testable
        // code.
        if self.place == Place::tests() && words!("coverage|commands?|run|ci").is_match(title) {
            self.place = Place::default();
        }
        for statement in
            last_sentence.split([':', ';']).filter(|statement| !statement.trim().is_empty())
        {
            self.narrow(&tidy(statement), terms);
        }
    }

    /// Takes in a label or the first part of a sentence.
    pub fn narrow(&mut self, statement: &str, terms: &Terms) {
        let statement =
            without_reason(statement.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' '));
        let (timing, rest) = Timing::split(statement, terms);
        self.timing.add(timing);
        self.pass_by(&rest);
        if is_not_for_the_agent(statement) {
            self.standing = Standing::Void;
        }
        // "In Go code, wrap errors" sets the place for the rest of its sentence.
        let opening =
            rest.split_once(" , ").filter(|_| rest.starts_with("in ")).map(|(opening, _)| opening);
        match place_of(&rest, terms).or_else(|| place_of(opening?, terms)) {
            Some(place) => self.place = place.within(&self.place),
            None if is_condition(&rest) => self.standing = self.standing.max(Standing::Conditional),
            None => {}
        }
        // Under a title that is itself a rule, a bad example only illustrates that rule.
        let illustrates = words!("^(never|avoid) {word}").is_match(&self.topic)
            && words!("BAD|bad|wrong|incorrect").is_match(&rest);
        self.stem = Stem::of(&rest).filter(|_| !illustrates);
        self.outer_topic = std::mem::replace(&mut self.topic, statement.to_owned());
    }

    /// Steps that a hook takes, or that are left to choice, are not the agent's to take.
    pub fn pass_by(&mut self, text: &str) {
        let waives = words!(
            "hooks?|runs|automatically|optional|optionally|can|may|could|might|want|consider|\
             if|relevant|applicable|appropriate|either|or|useful|helpful|available|recommended|\
             suggested|reference|depending|failures|troubleshooting"
        );
        if waives.is_match(text) {
            self.timing = Timing::default();
        }
    }
}

impl Stem {
    fn of(title: &str) -> Option<Self> {
        let known = lookup!(title,
            "(BAD )?(things |what )?(to |must )?(never|not|donts|nevers)( to)?( do)?( \
             (this|these|following))?( things)?|BAD" => ("never _", true),
            "(BAD )?({banned}|blocked) (shell |git )?(commands|operations)|commands \
             (to avoid|(to )?(never|not)( to)? run)" => ("never run _", false),
            "(protected|read only|off limits|frozen) \
             (files|paths|directories|folders|areas)( and {word})?|hands off|read only|off \
             limits|(files|paths|directories) (to )?(never|not)( to)? {change}|(.* , )?never \
             {change}" => ("never edit _", false),
            "(BAD )?((things|what|patterns) to avoid|avoid|anti patterns|antipatterns|instead \
             of|bad|wrong|incorrect|{banned}( (patterns|apis|imports|functions|actions|\
             practices|constructs|libraries|packages|calls))?)" => ("never _", false),
            "{must}(ask( me| user)? (first|before)|(requires?|needs?) \
             ({word} )?{consent}( first)?|{consent} required)" => ("ask before _", true),
            "(GOOD )?(do|good|correct|right|preferred|prefer|use|use instead|instead|do this)|\
             GOOD" => ("use _", false),
        );
        if let Some((form, takes_orders)) = known {
            return Some(Self { form: form.to_owned(), takes_orders });
        }
        if let Some(parts) = phrase!("{banned} (?<place>(in|inside|under) .+)").parse(title) {
            return Some(Self {
                form: format!("never _ {}", &parts["place"]),
                takes_orders: false,
            });
        }
        let gap = words!(
            "(these following|following|these|this)( \
             (commands?|files?|paths?|directories|folders|checks?|steps?|apis?|functions?|\
             patterns?|packages?|libraries|imports?|line|header|prefixes|things|actions|\
             operations))?( below)?"
        );
        let consent = words!("(without|unless) ({word} ){0,3}{consent}").find(title);
        let form = if let Some(tail) = consent.filter(|_| !gap.is_match(title)) {
            format!("{}_ {}", &title[..tail.start()], &title[tail.start()..])
        } else if gap.is_match(title) {
            gap.replace(title, "_").into_owned()
        } else {
            format!("{title} _")
        };
        let takes_orders = form.ends_with("before _")
            || form.starts_with("never _")
            || form.starts_with("never do _");
        words!(
            "never|must|always|ask|before|{banned}|{consent}|read only|update|start|begin|prefix"
        )
        .is_match(title)
        .then(|| Self { form: form.replace("do _", "_"), takes_orders })
    }

    /// The sentence that an item completes, unless the item is a statement of its own.
    pub fn complete(&self, item: &str, is_gerund: bool) -> Option<String> {
        let is_object =
            phrase!("(bare |raw |plain )?{terms}( {word})?( (, )?({preposition}|{condition}) .*)?")
                .is(item);
        let has_own_stance =
            words!("never|not|no|avoid|must|always|instead|prefer|ask").is_match(item);
        let is_predicate = self.form.ends_with('_') && (self.takes_orders || is_gerund);
        ((is_object || is_predicate) && !has_own_stance).then(|| self.form.replace('_', item))
    }
}

/// Whether the text takes a rule back, or tells of one that was.
pub(super) fn is_retraction(text: &str) -> bool {
    words!(
        "no longer (applies|apply|holds|true|required|needed|necessary|banned|forbidden|\
         enforced|in force|never)|(old|former|previous|earlier|obsolete|outdated|retired|\
         superseded|proposed) (rules?|advice|guidance|policy|ban)|(was|were|been) \
         (lifted|rescinded|retired|relaxed|reversed)|not \
         (yet )?(adopted|in force|in effect|decided)|ignore (this|that|it)|used to \
         (say|ban|forbid|require)|(does not|never) apply"
    )
    .is_match(text)
}

fn is_not_for_the_agent(title: &str) -> bool {
    phrase!(
        "(.* )?(for|to) ({word} )?(humans?|people|maintainers|reviewers|operators|admins|end \
         users|release managers)( .*)?",
        "(humans?|people|maintainers?|reviewers?|operators?|admins?|release managers?|on \
         call)( (only|contributors|notes?|developers|checklist|workflow|instructions|must.*))?|\
         .* not (for )?(agents?|claude|ai)",
        "({word} )?(examples?|samples?)( (output|prompts?|inputs?|rules?|config|configuration|\
         messages?|sentences?|session))?",
        ".*(rejected|abandoned|bad idea|outdated|obsolete|myth).*",
        "history|historical .*|changelog|archived?|myths?|misconceptions|ideas|proposals?|open \
         questions|roadmap|(deprecated|removed|rejected|dropped|past) \
         (rules|ideas|conventions|guidance|proposals)|under discussion",
        "(.* )?(bad|good) (and |or |/ )?(vs )?(bad|good) examples?|(pre|post)tooluse hooks?",
        "(expected |example |sample )?output|(.* )?(says?|said|prints?|outputs|shows?|reads|\
         replies|responds with|sample sentences.*|system prompt|tells? (users?|model|them).*|\
         looks? like( this)?)",
    )
    .is(title)
}

fn names_a_part(title: &str) -> bool {
    let title = title.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ');
    let part = phrase!(
        "(legacy|old|experimental|v[0-9]+) ({word} )?(api|app|code|codebase|client|server|ui|\
         frontend|backend|system|stack|routes|endpoints|pages)( {word})?",
        "(.* , for )?({word} ){1,2}(module|service|layer|subsystem|worker|parser|engine|renderer|daemon|\
         dashboard|adapter|importer|exporter|scheduler|pipeline|table|page|screen|dialog|widget)( (rules|conventions|notes|guidelines))?",
    );
    part.is(title) && !words!("never|not|no|use|add|create|write|new|per").is_match(title)
}

/// A file that a section is about, unless it is the instruction file's own name.
fn is_one_file(term: &str) -> bool {
    let is_own_name = term.ends_with(".md") && !term.contains('/');
    // "Auth.js" is a library, and "Console.log" a call.
    let is_a_title = term.starts_with(char::is_uppercase) && !term.contains('/');
    terms::is_path(term)
        && terms::extension(term).is_some_and(|kind| !is_a_title || !matches!(kind, "js" | "log"))
        && !term.contains('*')
        && !term.starts_with('.')
        && !is_own_name
}

pub(super) fn is_condition(statement: &str) -> bool {
    let is_always_so = phrase!(
        "(when|while|whenever) (write|work|edit|change|make|commit|create|open|coding|\
         contributing|developing|use)( (on|with|in))?( \
         (code|changes|git|commits?|commit messages?|{pull request}|branch|branches|files))?( \
         , .*)?",
        "(for|to) ({word} )?{word} , (always|use|run) .*",
        "(in general|in short|in particular|for (ai )?(agents|assistants|claude)|to avoid|when|\
         when to run)( , .*)?",
    );
    phrase!(
        "(if|when|whenever|while|during|unless|once|until|after|before|for|to|in|inside|on|\
         only (if|when|for|in|on)) .*",
        // A platform, an occasion or a part of the code that no glob names.
        "(windows|macos|linux|wsl|hotfix|hotfixes|hot (paths?|loops?)|benchmarks|\
         (server|client) components|troubleshooting)( (only|notes|users|specifics?))?",
        "({word} )?(emergency|emergencies|incidents?|recovery|rollback|accidentally)( {word}){0,2}",
    )
    .is(statement)
        && !is_always_so.is(statement)
}

/// The files that a title is about: "Python style", "In `src/api/`", "Frontend (`web/`)".
fn place_of(title: &str, terms: &Terms) -> Option<Place> {
    let parts = phrase!(
        "(in |inside |within |under |for |(when|while) (write|edit|work|touch)( (in|on|with))? \
         )?(?<place>.+?)( (code |coding )?(style|styles|conventions?|rules|guidelines|\
         standards|notes|specifics?|guide|practices|only))*"
    )
    .parse(title)?;
    let is_a_statement = words!("never|not|no|must|always|avoid|use|run|is|are|see|edit|update")
        .is_match(&parts["place"]);
    let place = Place::parse(&parts["place"], terms, Fit::Loose).filter(|_| !is_a_statement)?;
    // A title such as "CLAUDE.md" or "Root" names a topic, and sets no limit.
    let is_a_limit = |glob: &String| glob.contains(['*', '@']) || glob.ends_with('/');
    (title.starts_with("in ")
        || place.included.iter().all(is_a_limit) && !title.starts_with("root"))
    .then_some(place)
}
