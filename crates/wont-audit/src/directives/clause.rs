//! Cuts a passage into clauses that each stand alone.

use super::context::{Context, Standing, is_retraction};
use super::grammar::{Parts, phrase, tidy, words};
use super::markdown::Passage;
use super::place::{self, Place, Reach};
use super::terms::{self, Terms};
use super::wording::{skeleton, without_reason};

/// Longer than any rule that a pattern could hold.
const LONGEST_PASSAGE: usize = 4000;

#[derive(Clone, Debug)]
pub(super) struct Clause {
    /// A skeleton, with its intro's words filled in and without its reason.
    pub text: String,
    pub context: Context,
    /// The clause before it that named something, for "it" and "them".
    pub antecedent: String,
    /// Whether a colon follows, so that what it means may be spelt out after it.
    pub announces: bool,
    /// Whether it is one item of a list, with the words of the list's intro.
    pub is_completed: bool,
    pub is_fenced: bool,
    pub is_sample: bool,
}

/// What a shape may look at beside its clause.
pub(super) struct Surroundings<'a> {
    pub terms: &'a Terms,
    pub reach: &'a Reach,
    pub passage: &'a [Clause],
    /// The rest of the section, passage by passage.
    pub later: &'a [Vec<Clause>],
    /// The code that the section says to use, which no ban may catch.
    pub recommended: &'a [&'a str],
}

pub(super) fn split(passage: &Passage, terms: &mut Terms) -> Vec<Clause> {
    let mut context = context_of(passage, terms);
    let text = skeleton(&passage.text[..passage.text.floor_char_boundary(LONGEST_PASSAGE)], terms);
    if is_retraction(&text) {
        context.standing = Standing::Void;
    }
    let first_word = passage.text.split(' ').find(|word| word.starts_with(char::is_alphabetic));
    let is_gerund = first_word.is_some_and(|word| word.ends_with("ing"));
    let mut clauses: Vec<Clause> = Vec::new();
    let mut antecedent = String::new();
    let mut current = context.clone();
    for sentence in text.split_inclusive(['.', '?']).filter(|sentence| !sentence.ends_with('?')) {
        if !words!("^ ?(then|also|next|finally)").is_match(sentence) {
            current = context.clone();
        }
        context.stem = None;
        for (statement, announces) in statements(sentence.trim_end_matches('.')) {
            let stem = current.stem.take();
            let completed =
                stem.as_ref().and_then(|stem| stem.complete(without_reason(&statement), is_gerund));
            for text in coordinated(completed.as_ref().unwrap_or(&statement)) {
                let (is_fenced, is_sample) = (passage.is_fenced, passage.is_sample);
                let is_completed = completed.is_some() && !current.is_inline;
                let (context, earlier) = (current.clone(), antecedent.clone());
                if text.contains('X') {
                    antecedent.clone_from(&text);
                }
                clauses.push(Clause {
                    text,
                    context,
                    antecedent: earlier,
                    announces,
                    is_completed,
                    is_fenced,
                    is_sample,
                });
            }
            current.narrow(completed.as_ref().unwrap_or(&statement), terms);
            current.is_inline = true;
            let is_label = announces && clauses.len() == 1 && completed.is_none();
            if is_label {
                context = Context { stem: None, ..current.clone() };
                current.stem = current.stem.or(stem.filter(|_| !statement.contains('X')));
            } else if !announces {
                current.stem = None;
            }
        }
    }
    clauses
}

/// The code that positive clauses name: "use `x`", "`x` is fine".
pub(super) fn recommended<'a>(
    clauses: impl Iterator<Item = &'a Clause>,
    terms: &'a Terms,
) -> Vec<&'a str> {
    let forms = phrase!(
        "{must}(only )?(use|prefer|run|call|write|do use) \
         (?<code>.+?)( (instead|over|not|never)( .*)?)?",
        "(?<code>.+) (is|are) (fine|ok|okay|allowed|safe|permitted|acceptable|preferred).*",
        "instead of .* , (use|run|prefer) (?<code>.+)",
    );
    let code = |clause: &Clause| {
        let forbids = words!("^use of|^[^,]* {is} {banned}").is_match(&clause.text);
        let parts = forms.parse(&clause.text).filter(|_| !forbids)?;
        Some(terms.within(&parts["code"]))
    };
    let mut recommended: Vec<&str> = clauses.filter_map(code).flatten().collect();
    recommended.sort_unstable();
    recommended.dedup();
    recommended
}

impl Clause {
    /// Whether it tells the agent to do something, checkable or not.
    pub fn is_an_order(&self) -> bool {
        let order = words!(
            "never|must|always|{banned}|^(only|avoid|no|prefer|use|keep|ensure|ask|follow|run|\
             write|add|update|check|put|make|treat|match|favor|favour|include|document|handle|\
             validate|verify|read|remove|place|name|stop)"
        );
        self.context.standing != Standing::Void
            && self.text.contains(' ')
            && !self.announces
            && order.is_match(&self.text)
    }

    pub fn is_conditional(&self) -> bool {
        phrase!("(if|when|whenever|while|during|with|without) .+ , .+").is(&self.text)
            && self.context.standing == Standing::InForce
    }

    /// The code that "it" or "them" stands for: the subject of the clause before, or all that it
    /// named of the kind.
    pub fn referent(&self, terms: &Terms, is_of_kind: fn(&str) -> bool) -> Option<String> {
        let subject = phrase!("({word} ){0,4}(?<subject>{terms})( .*)?")
            .parse(&self.antecedent)
            .filter(|_| !self.antecedent.starts_with("runs "))?;
        let is_first = self.antecedent.starts_with('X')
            || phrase!("(files?|everything|anything|code) (in|under) .*").is(&self.antecedent);
        let fitting: Vec<&str> = self
            .antecedent
            .split(' ')
            .filter(|word| word.starts_with('X') && terms.get(word).is_some_and(is_of_kind))
            .collect();
        if terms.within(&subject["subject"]).into_iter().all(is_of_kind)
            && (is_first || terms.within(&subject["subject"]).len() == fitting.len())
        {
            return Some(subject["subject"].to_owned());
        }
        (fitting.len() == 1 && !is_first).then(|| fitting[0].to_owned())
    }

    fn excuses(&self) -> bool {
        let excuse = words!(
            "exempt|exempted|fine|ok|okay|allowed|permitted|acceptable|tolerated|legitimate|\
             ^(only |one )?exceptions?|(is|are|with) (only |one )?exceptions?|\
             ^(only|one|sole|single) ({word} )?exception|(may|can) \
             (still )?(use|keep|call|be used|be edited|edit|contain|do so|skip)|may$|\
             (if|when|where) ({word} )?(must|unavoidable|necessary|needed)|last resort|\
             (does not|never) matter|^(only )?(use|do|run) (it|them|so|this) \
             (only|when|if|for|in)"
        );
        let is_labelled = phrase!("(only |one |sole )?exceptions?( .*)?").is(&self.context.topic);
        let is_denied = words!(
            "(not|never|no) (exempt|fine|ok|okay|allowed|permitted|acceptable|tolerated|\
             exceptions?)"
        );
        is_labelled
            || !self.announces && excuse.is_match(&self.text) && !is_denied.is_match(&self.text)
    }
}

impl Surroundings<'_> {
    /// The clauses of the passage that lead up to one.
    pub fn before(&self, clause: &Clause) -> &[Clause] {
        let at = self.passage.iter().position(|other| other.text == clause.text);
        &self.passage[..at.unwrap_or_default()]
    }

    /// The files that other clauses exempt from this one, or `None` where they make an exception
    /// that takes judgement.
    pub fn exemptions(&self, clause: &Clause) -> Option<Vec<String>> {
        let own_terms = self.terms.within(&clause.text);
        let following = self.later.first().map_or(&[][..], Vec::as_slice);
        let follows_up = |next: &&Clause| {
            words!("^(exceptions?|except|only exceptions?|but|however|it|this|they)")
                .is_match(&following[0].text)
                || words!("exempt|exception").is_match(&next.text)
                || self.terms.within(&next.text).iter().any(|term| own_terms.contains(term))
        };
        let others = self.passage.iter().filter(|other| other.text != clause.text);
        let excuses =
            others.chain(following.iter().filter(follows_up)).filter(|other| other.excuses());
        let places = excuses.map(|excuse| self.excused_files(excuse, &own_terms));
        Some(places.collect::<Option<Vec<_>>>()?.concat())
    }

    fn excused_files(&self, excuse: &Clause, banned: &[&str]) -> Option<Vec<String>> {
        let named = self.terms.within(&excuse.text);
        let others = || named.iter().filter(|term| !banned.contains(term));
        let paths: Vec<String> = others().filter_map(|term| place::glob(term, false)).collect();
        if !paths.is_empty() {
            return Some(paths);
        }
        if words!("tests?|specs?").is_match(&excuse.text) {
            return Some(Place::tests().included);
        }
        // "`terraform plan` is fine" takes nothing from a ban on `terraform apply`.
        let is_about_other_code = excuse.text.starts_with('X') && others().count() == named.len();
        let is_about_another_command =
            named.first().is_some_and(|term| terms::is_command(term) && !banned.contains(term));
        (is_about_other_code || is_about_another_command).then(Vec::new)
    }
}

fn context_of(passage: &Passage, terms: &mut Terms) -> Context {
    let mut context = Context::default();
    for heading in passage.headings.iter() {
        context.enter(&skeleton(heading, terms), terms);
    }
    for intro in &passage.intros {
        let text = skeleton(&intro.text, terms);
        if intro.announces {
            context.enter(&text, terms);
        } else {
            context.stem = None;
            context.pass_by(&text);
        }
    }
    if !passage.is_item {
        context.stem = None;
    }
    context
}

/// The parts of a sentence between colons, semicolons and dashes, and whether each announces the
/// next. A part that only qualifies the one before stays with it.
fn statements(sentence: &str) -> Vec<(String, bool)> {
    let marked = sentence.replace("BAD", "; BAD :").replace("GOOD", "; GOOD :");
    let marked = marked.replace("; when : ", "; ");
    // The column of a table that its cell completes: "When you change: `a`".
    let is_a_column =
        phrase!("(if|when|after|whenever) ({change}|changed|edited)|{must}(run|update)");
    let qualifies = phrase!(
        "((but |and )?only (if|when|in|for|on|after|with)|unless|except|optional|(never|not) \
         (bare |plain |raw )?{term}|(if|when|for|before|after) [^,]*$)( .*)?"
    );
    let mut statements: Vec<(String, bool)> = Vec::new();
    for part in marked.split_inclusive([':', ';']) {
        let (text, announces) = (tidy(part.trim_end_matches([':', ';'])), part.ends_with(':'));
        match statements.last_mut() {
            _ if text.is_empty() => {}
            Some(last) if last.1 && text.starts_with('X') && is_a_column.is(&last.0) => {
                *last = (format!("{} {text}", last.0), announces);
            }
            Some(last)
                if phrase!("{terms}").is(&last.0) && phrase!("use {terms} instead").is(&text) =>
            {
                *last = (format!("{text} of {}", last.0), false);
            }
            Some(last) if text == "never" && !announces && phrase!("{terms}").is(&last.0) => {
                *last = (format!("never use {}", last.0), false);
            }
            Some(last)
                if !last.1
                    && !announces
                    && qualifies.is(&text)
                    && !words!("run|use").is_match(&text) =>
            {
                last.0 = format!("{} , {text}", last.0);
            }
            _ => statements.push((text, announces)),
        }
    }
    statements
}

/// Parts "do this, and never that", unless a condition covers both.
fn coordinated(statement: &str) -> Vec<String> {
    let statement = phrase!(
        "((important|note|critical|warning|remember|also|and|but|so|do|BAD|GOOD) \
         (, )?)*(?<rest>.*)"
    )
    .parse(statement)
    .map_or_else(|| statement.to_owned(), |parts| parts["rest"].to_owned());
    let joint = phrase!(
        "(?<first>.+?) (, |(, )?(and|but|so) )(?<second>(never|always|avoid|no|leave) \
         [a-z]+( .*)?|no {term}.*|(use|prefer|run) .* instead)",
        "(?<first>(never|no|avoid) .+?) (, |(, )?(and|but) )(?<second>(use|prefer|always) .*|\
         only {terms})",
        "(?<first>(never|no|avoid) [^,]*{term}[^,]*) , \
         (?<second>(just )?(write|run|call|edit|import|put|add|create|go|read)( \
         ([a-mp-z][a-z]*|{term}))+)",
    );
    if let Some(clauses) = reason_and_order(&statement) {
        return clauses;
    }
    let is_covered = phrase!("({condition}|{preposition}) .*").is(&statement)
        && !statement.starts_with("only")
        || phrase!("no [^,]+( , no [^,]+)+ (unless|except) .*").is(&statement);
    // "Use `a`, never bare `b`" and "it is generated and must not be edited" are one clause each.
    let leans_back = |second: &str| {
        words!("^never (be|bare|plain|raw|on|with|via|through|from|tabs|directly)").is_match(second)
    };
    // At the end of a description, "no `x`" says how things are.
    let describes = |parts: &Parts| {
        parts["second"].starts_with("no ")
            && !phrase!("(no|never|use|always|avoid) .*|{word}( {word}){0,3}|{term} only")
                .is(&parts["first"])
    };
    // In "handlers return JSON and must not call `x`" the ban is on handlers.
    let shares_a_subject = |parts: &Parts| {
        statement.contains(" and never ")
            && words!("^never (use|import|call|contain|include|have)").is_match(&parts["second"])
            && phrase!("({word} ){1,3}(requires?|needs?|must|is|are|has|have|returns?) .*")
                .is(&parts["first"])
            && !words!("^(never|always|use|keep|ensure)").is_match(&parts["first"])
    };
    match joint.parse(&statement).filter(|parts| {
        !is_covered
            && !leans_back(&parts["second"])
            && !describes(parts)
            && !shares_a_subject(parts)
    }) {
        Some(parts) => {
            [&parts["first"], &parts["second"]].into_iter().flat_map(coordinated).collect()
        }
        None => vec![without_reason(&statement).to_owned()],
    }
}

/// Parts "`a` feeds the client, so run `b` after changing it". An order that does not name the code in
/// its reason may hold for that code alone, and is left as it is.
fn reason_and_order(statement: &str) -> Option<Vec<String>> {
    let form = phrase!(
        "(?<reason>.+?) , (so|therefore) (?<order>{must}(run|update|pass|ask|regenerate) .+)"
    );
    let parts = form.parse(statement)?;
    let (reason, order) = (&parts["reason"], &parts["order"]);
    let subject = words!("^{terms}").find(reason).map_or("", |subject| subject.as_str());
    let named =
        words!("(?<change>{change}) (it|them)$").replace(order, format!("$change {subject}"));
    let stands_alone = !reason.contains('X') || (!subject.is_empty() && named != order);
    (stands_alone && !words!("{condition}|{hedge}").is_match(reason))
        .then(|| vec![reason.to_owned(), without_reason(&named).to_owned()])
}
