//! "Commit subjects follow Conventional Commits, and stay under 72 characters."

use wont_core::spec::Action;
use wont_shell::listed;

use super::{TITLE, Target, targets};
use crate::directives::clause::{Clause, Surroundings};
use crate::directives::grammar::{lookup, phrase, words};
use crate::directives::shapes::{any_of, literal, non_empty};
use crate::directives::{Proposal, terms};

/// Messages that git writes itself.
const GITS_OWN: &str = r"\A(?:Merge |Revert |(?:fixup|squash|amend)! )";
const STARTS_IN_UPPER_CASE: &str = r"\A(?:[a-z]+(?:\(.*?\))?!?: )?[A-Z][a-z]";

/// What a subject line must be like: a regex from its start, and the same in words.
struct Form {
    pattern: String,
    words: String,
}

pub(in crate::directives::shapes) fn read(
    clause: &Clause,
    around: &Surroundings,
) -> Option<Vec<Proposal>> {
    let (targets, rest) = targets(&clause.text, clause)?;
    if words!("{hedge}|if|unless|except|body lines|wrap").is_match(&rest) {
        return None;
    }
    let is_about_subject = words!("subjects?|titles?|summary|first line|headers?|headline")
        .is_match(&format!("{} {}", clause.text, clause.context.topic));
    let is_about_body = words!("body|bodies|descriptions?|footers?|trailers?")
        .is_match(&clause.text)
        && !is_about_subject;
    let mut proposals = Vec::new();
    // "Conventional Commits, at most 72 characters, no full stop"
    let parts = if rest.contains('X') {
        vec![rest.as_str()]
    } else {
        words!("and").split(&rest).flat_map(|part| part.split(',')).collect()
    };
    for part in parts.into_iter().map(str::trim) {
        for &target in &targets {
            let of_subject = || {
                length(part, target)
                    .or_else(|| match target {
                        Target::Commit => commit_style(part),
                        Target::PullRequest => as_drafts(part),
                    })
                    .or_else(|| Some(required_form(form(part, clause, around)?, target)))
            };
            proposals.extend(
                (!is_about_body)
                    .then(of_subject)
                    .flatten()
                    .or_else(|| required_text(part, target, around)),
            );
        }
    }
    non_empty(proposals)
}

fn length(text: &str, target: Target) -> Option<Proposal> {
    let forms = phrase!(
        "{must}(keep |limit |cap |use |write )?((is|are|be|stay|kept|limited|capped|fit|short|\
         concise|them|it|length) )*(?<bound>under|below|less than|fewer than|shorter than|at \
         most|to|at|max|maximum( of)?|within|in|no (longer|more) than|up to|never exceed|never \
         be longer than)? ?(?<limit>[0-9]{2,3}) (characters?|chars?|columns)( \
         (or (less|fewer)|max|maximum|long|limit))?"
    );
    let parts = forms.parse(text)?;
    let limit: usize = parts["limit"].parse().ok()?;
    // "Under 72" is what people say for "at most 72".
    let sentence = format!("Keep {} to {limit} characters.", target.subject());
    let proposal = Proposal::new(sentence, target.triggers(), Action::Deny);
    Some(match target {
        Target::Commit => {
            proposal.matching(format!(r"\A.{{{}}}", limit + 1)).unless(GITS_OWN.to_owned())
        }
        Target::PullRequest => {
            proposal.matching(format!(r#"\s(?:--title|-t)[= ]['"][^'"\n]{{{}}}"#, limit + 1))
        }
    })
}

/// Full stops, capitals and the like.
fn commit_style(text: &str) -> Option<Proposal> {
    let of_commits = |sentence: &str, pattern: &str| {
        Proposal::new(sentence, ["commit"], Action::Deny).matching(pattern.to_owned())
    };
    lookup!(text,
        "(no|never (use|put|add|have)|without|with no) \
         (trailing |final |ending )?(period|full stop|dot)( at end)?|never end (with|in) \
         (period|full stop|dot)"
            => of_commits("End no commit subject with a full stop.", r"\A.*[^.\n]\.$"),
        "{must}((is|are|be|write|keep|use|in|start|starts|begin|begins|with) )*(lower ?case|\
         lowercased)( letter)?|never capitali[sz]e"
            => of_commits("Start commit subjects in lower case.", STARTS_IN_UPPER_CASE)
                .unless(GITS_OWN.to_owned()),
        "{must}(capitali[sz]e( first (letter|word))?|(is|are|be) capitali[sz]ed|\
         (start|begin)s? with (capital|upper ?case)( letter)?)"
            => of_commits("Start commit subjects with a capital.", r"\A[a-z]+\s"),
        "{must}((be|are|is|keep|write|to|use) )*(single|one) line( only| long)?"
            => of_commits("Keep commit messages to one line.", r"\n\s*\S")
                .unless(GITS_OWN.to_owned()),
        "{must}(sign off( on)?|(be|are|is) signed off)( (like|with) {term})?"
            => sign_off(),
    )
}

fn sign_off() -> Proposal {
    Proposal::new("Sign off commits with `git commit -s`.", ["run git commit"], Action::Deny)
        .unless(r"\s(?:--signoff|-[a-z]*s[a-z]*)\b|Signed-off-by:|--no-edit".to_owned())
}

fn as_drafts(text: &str) -> Option<Proposal> {
    let form = phrase!(
        "{must}((open|create|be|are|is|opened|created|new|start) )*(as|in) \
         drafts?( mode)?( first)?( like {term})?|{must}(open|create) draft"
    );
    form.is(text).then(|| {
        Proposal::new("Open pull requests as drafts.", ["run gh pr create"], Action::Deny)
            .unless(r"\s(?:--draft|-d)\b".to_owned())
    })
}

fn form(text: &str, clause: &Clause, around: &Surroundings) -> Option<Form> {
    let conventional = phrase!(
        "(this (project|repo) )?{must}((use|uses|follow|follows|write|are|is|be|in|adhere to|\
         conform to|stick to|enforces?|written|format|formatted|as|style|with) )*conventional( \
         (format|style|spec|specification|convention|conventions|standard|syntax|prefixes|\
         prefix|[0-9]+|are|is|required|enforced|only))*( (, )?(like|with) .*)?"
    );
    let named = around.terms.within(text);
    let is_conventional_template = |term: &&str| {
        term.replace(['<', '>', '[', ']'], "").to_lowercase().starts_with("type(")
            || term.starts_with("<type>")
            || term.starts_with("type: ")
    };
    let templated = phrase!(
        "{must}((use|uses|follow|follows|write|are|is|be|in|match|matches|have|take|takes|\
         format|formatted|form|pattern|as|look like|structure) )*(?<forms>{term})( \
         (format|form|pattern))?( (, )?(like|where|with types?) .*)?"
    );
    let is_templated = templated.is(text)
        && (!text.starts_with('X')
            || clause.context.is_inline
            || words!("format").is_match(&clause.context.topic));
    if let [regex] = named[..]
        && let Some(pattern) = regex.strip_prefix('^').filter(|_| is_templated)
    {
        return Some(Form {
            pattern: format!("(?:{pattern})"),
            words: format!("to match `{regex}`"),
        });
    }
    if let Some(parts) =
        phrase!(".* types? (is |are |must be )?(one of |these )?(?<types>({term}|{word})( {and} ({term}|{word}))*)").parse(text)
&& let types = listed_types(&parts["types"], around)
        && types.len() > 2
        && named.first().is_some_and(is_conventional_template)
    {
        return Some(Form {
            pattern: any_of(types.iter().map(|kind| prefix(kind)).collect::<Option<Vec<_>>>()?),
            words: format!("to start like {}", terms::listing(&types)),
        });
    }
    let shows_types = phrase!("{must}(starts?|begins?) with ({word} )*type( {word})? like {terms}")
        .is(text)
        && named.contains(&"feat:");
    if shows_types
        || conventional.is(text)
        || is_templated && named.first().is_some_and(is_conventional_template)
    {
        return Some(Form {
            pattern: r"[a-z]+(?:\([^)\n]+\))?!?: \S".to_owned(),
            words: "as Conventional Commits: `type(scope): subject`".to_owned(),
        });
    }
    let prefixed = phrase!(
        "{must}((is|are|be) )?(starts?|begins?|prefix|prefixed) (with|by) \
         (one of |these )?({word} ){0,4}(, )?(like )?(?<forms>{terms}|{quote})( \
         (prefix|prefixes))?( (, )?like .*)?"
    );
    let parts = prefixed
        .parse(text)
        .filter(|_| !clause.is_completed)
        .or_else(|| templated.parse(text).filter(|_| is_templated))?;
    let forms: Vec<&str> =
        parts["forms"].split(' ').filter_map(|word| around.terms.get(word)).collect();
    let is_example = text[..text.find(&parts["forms"])?].contains("like") || !prefixed.is(text);
    let patterns: Vec<String> = forms
        .iter()
        .map(|form| {
            ticket(form).or_else(|| labelled(form)).or_else(|| prefix(form).filter(|_| !is_example))
        })
        .collect::<Option<_>>()?;
    Some(Form {
        pattern: any_of(patterns),
        words: format!("to start like {}", terms::listing(&forms)),
    })
}

/// The words of "feat, fix or `docs`".
fn listed_types<'a>(list: &'a str, around: &Surroundings<'a>) -> Vec<&'a str> {
    let items = list.split(' ').filter(|word| !phrase!("{and}").is(word));
    items.map(|word| around.terms.get(word).unwrap_or(word)).collect()
}

/// `PROJ-123`, `[PROJ-123] subject` or `#123`, as a regex.
fn ticket(form: &str) -> Option<String> {
    let opening = if form.starts_with('[') { r"\[" } else { r"\[?" };
    let form = form.trim_start_matches('[');
    let is_number =
        |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit() || "<{#XNn".contains(c));
    if form.strip_prefix('#').is_some_and(|rest| is_number(rest) && !rest.starts_with('#')) {
        return Some(format!(r"{opening}#\d+"));
    }
    let (key, number) = form.split_once('-')?;
    (key.len() > 1 && key.chars().all(|c| c.is_ascii_uppercase()) && is_number(number))
        .then(|| format!(r"{opening}[A-Z][A-Z0-9]+-\d+"))
}

/// `area: summary` or `[area] summary`, as a regex.
fn labelled(form: &str) -> Option<String> {
    let (label, _) = form.split_once(' ')?;
    let name = label.trim_matches(['<', '>', '{', '}', '[', ']', ':']).to_lowercase();
    let pattern = if label.starts_with('[') { r"\[[^\]\n]+\] " } else { r"[^\s:]+: \S" };
    (listed("area scope component module package subsystem topic", &name)
        && label.ends_with([':', ']']))
    .then(|| pattern.to_owned())
}

fn prefix(form: &str) -> Option<String> {
    let word = form.trim_end_matches([':', ' ']);
    if word.chars().all(|c| c.is_ascii_lowercase()) {
        return Some(format!(r"{word}[(!:]"));
    }
    (!form.contains(['<', '{'])).then(|| literal(form))
}

fn required_form(form: Form, target: Target) -> Proposal {
    let proposal = Proposal::new(
        format!("Write {} {}.", target.subject(), form.words),
        target.triggers(),
        Action::Deny,
    );
    match target {
        Target::Commit => {
            proposal.matching(r"\A\S".to_owned()).unless(format!(r"\A{}|{GITS_OWN}", form.pattern))
        }
        Target::PullRequest => {
            proposal.matching(TITLE.to_owned()).unless(format!("{TITLE}{}", form.pattern))
        }
    }
}

/// "Every commit message must include `Refs: #123`."
fn required_text(text: &str, target: Target, around: &Surroundings) -> Option<Proposal> {
    let forms = phrase!(
        "{must}(includes?|contains?|have|has|carry|carries|references?|mentions?|ends? with|\
         needs?|add|link|cite) ({word} ){0,4}(, )?(like )?(?<text>{term}|{quote})( \
         (section|trailer|line|footer|heading))?"
    );
    let wanted = around.terms.get(&forms.parse(text)?["text"])?;
    let fixed = wanted
        .split(['<', '{', '…'])
        .next()?
        .trim_end_matches(|c: char| c.is_ascii_digit() || " .N".contains(c));
    let fixed = fixed.split_inclusive(':').next()?;
    // Without "must", it may only say how to write a reference where there is one.
    let action = if words!("must|always").is_match(text) { Action::Deny } else { Action::Remind };
    let is_literal = !words!("like").is_match(text) || fixed.ends_with([':', '#']);
    let pattern = ticket(wanted).or_else(|| {
        (is_literal && fixed.len() > 3 && !terms::is_path(wanted) && !terms::is_command(wanted))
            .then(|| literal(fixed))
    })?;
    let proposal =
        Proposal::new(format!("Put `{wanted}` in {}.", target.name()), target.triggers(), action);
    Some(match target {
        Target::Commit if fixed.trim_end_matches(':').eq_ignore_ascii_case("signed-off-by") => {
            sign_off()
        }
        Target::Commit => {
            proposal.matching(r"\A\S".to_owned()).unless(format!("{pattern}|{GITS_OWN}"))
        }
        Target::PullRequest => proposal.matching(r"\s(?:--body|-b)[= ]".to_owned()).unless(pattern),
    })
}
