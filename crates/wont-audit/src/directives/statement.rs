//! Cuts a skeleton into statements, at the punctuation that ends a thought.

use super::grammar::phrase;

#[derive(Clone, Debug)]
pub(super) struct Statement {
    pub text: String,
    pub joint: Joint,
}

/// How a statement follows the one before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Joint {
    Sentence,
    Colon,
    Dash,
    Semicolon,
    /// It stands in parentheses.
    Aside,
    /// It goes on after parentheses.
    Resumed,
    Reason,
}

pub(super) fn split(skeleton: &str) -> Vec<Statement> {
    let mut statements = Vec::new();
    let (mut words, mut joint) = (Vec::new(), Joint::Sentence);
    let (mut is_quoted, mut is_aside) = (false, false);
    for word in skeleton.split(' ') {
        is_quoted ^= word == "\"";
        let next = match word {
            _ if is_quoted => None,
            "[" => Some(Joint::Aside),
            "]" => Some(Joint::Resumed),
            _ if is_aside => None,
            "." => Some(Joint::Sentence),
            ":" => Some(Joint::Colon),
            "-" => Some(Joint::Dash),
            ";" => Some(Joint::Semicolon),
            _ => None,
        };
        match next {
            Some(next) => {
                push(&std::mem::take(&mut words).join(" "), joint, &mut statements);
                (joint, is_aside) = (next, next == Joint::Aside);
            }
            None => words.push(word),
        }
    }
    push(&words.join(" "), joint, &mut statements);
    statements
}

fn push(text: &str, joint: Joint, statements: &mut Vec<Statement>) {
    let text = text.trim_matches([',', ' ']);
    if let Some(last) = statements.last_mut()
        && let Some(link) = link(&last.text, joint, text)
    {
        last.text.extend([link, text]);
        return;
    }
    let reasoned = phrase!("(?<main>.+?) (, )?(?<tail>(because|since|so|as (it|they|this)) .+)");
    let replaced = phrase!("(?<main>(never|no|avoid) .+?) , (?<tail>(always )?(use|prefer) .+)");
    let tailed = (reasoned.parse(text).map(|parts| (parts, Joint::Reason)))
        .or_else(|| replaced.parse(text).map(|parts| (parts, Joint::Semicolon)));
    match tailed {
        Some((parts, tail_joint)) => statements.extend([
            Statement { text: parts["main"].to_owned(), joint },
            Statement { text: parts["tail"].to_owned(), joint: tail_joint },
        ]),
        None if text.is_empty() => {}
        None => statements.push(Statement { text: text.to_owned(), joint }),
    }
}

/// What joins two pieces that are one statement, as in "use `a` (not `b`)", "never run: `a`" and
/// "`a` is generated. Do not edit it".
fn link(first: &str, joint: Joint, second: &str) -> Option<&'static str> {
    let is_a_contrast = joint != Joint::Sentence && phrase!("(not|never) {terms}").is(second);
    let is_about_it = phrase!("never ({by hand} |hand )?{change}( (it|them))?( {by hand})?")
        .is(second)
        && phrase!("{terms} (is|are) .*").is(first);
    if is_a_contrast || is_about_it {
        return Some(" , ");
    }
    let is_open = joint == Joint::Colon && phrase!("never (run|use|commit|{change})").is(first);
    (is_open && phrase!("{terms}").is(second)).then_some(" ")
}

/// Whether it reads as telling the agent what to do. In doubt it does, since all that follows is
/// that it is listed.
pub(super) fn is_an_order(text: &str) -> bool {
    phrase!(
        "(.* )?(never|must|always|forbidden|required|mandatory|avoid|prefer|read only|off limits|\
         instead of|conventional commits?|may not|only allowed|approval|permission|refrain|\
         hands off|\
         no circumstances|BAD)( .*)?",
        ".*(run {term}.* (before|after|when)|{term} (requires?|needs?) |(before|after|\
         until) .*{term}).*",
        "(.* , )?(only|no|not|use|keep|ensure|ask|follow|run|write|add|update|check|put|make|\
         treat|match|favor|favour|include|document|handle|validate|verify|read|remove|place|name|\
         stop|create|commit|push|edit|pass|prefix|start|open|leave|limit|import|set|call|wrap|\
         regenerate|rebuild|format|sign|confirm|get|store|define|return|before|after|whenever) .+",
        "(branch (names?|naming)|branches|commits|commit (messages?|subjects?)|pr titles?)( .+)?",
    )
    .is(text)
}
