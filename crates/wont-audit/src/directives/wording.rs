//! Reduces text to a skeleton: lower-case ASCII words and punctuation, one space apart, with one
//! spelling for the many ways to say "must" and "never", and with code and quotations set aside as
//! terms.

use std::sync::LazyLock;

use regex::Regex;
use wont_shell::listed;

use super::grammar::{anywhere, phrase, words};
use super::terms::{self, Terms};

/// Applied in order.
const REWRITES: &[(&str, &str)] = &[
    (
        "(repo|repository|project|workspace)s? root|root of \
         (the |this )?(repo|repository|project)|top level of \
         (the |this )?(repo|repository|project)",
        "root",
    ),
    (
        "at all times|at all|under (any|all) circumstances|for any reason|no matter what|at \
         (any|all) costs?|(with )?no exceptions?|without exception|\
         (in|on|for|throughout|across|from) (this|the|our) \
         (repo|repository|project|codebase|code base|monorepo|workspace)|in any form|of any kind",
        "",
    ),
    ("(any|every|each) time", "whenever"),
    (
        "(edited|changed|touched|modified|did you {change}|^{change}) \
         (?<files>({word} ){0,4}{terms}( files?)?) [?] \
         (then )?(?<order>run|re run|rerun|update|regenerate|rebuild)",
        "if edit $files , $order",
    ),
    ("(, )?and again before", "or"),
    ("nothing (gets|is|may be) pushed", "never push"),
    ("nothing (gets|is|may be) committed", "never commit"),
    ("prior to|ahead of", "before"),
    ("(for example|for instance|such as|including|namely)( ,)?", "like"),
    ("(any|one|all|each|either|both) of (the|these)", "these"),
    (
        "the|an?|your|our|my|any|all|every|each|please|both|you|we|ever|strictly|absolutely|\
         explicitly|explicit|specifically|simply|really|immediately|anywhere|everywhere|here|\
         actually|completely|entirely|yourself|themselves",
        "",
    ),
    (
        "(claude|claude code|(ai |coding )?(agents?|assistants?)) (?<modal>must|should|may)",
        "$modal",
    ),
    (
        "(do not|never) forget to|(is |are )(required|expected) to|\
         (has|have|needs?|remember|ought) to|shall|should",
        "must",
    ),
    (
        "(do not|never) forget (?<what>{terms}) (?<when>when|whenever|with|on)",
        "must pass $what $when",
    ),
    ("must be left (as (they are|it is|is)|alone|untouched|unchanged)", "never be edited"),
    ("(make sure|be sure|take care) to", "must"),
    ("(make sure|be sure|ensure|verify|confirm|check) that|make sure|be sure", "ensure"),
    ("(is |are )?(forbidden|prohibited|banned|barred) from", "never"),
    ("must (be|stay|remain) free (of|from)", "never contain"),
    ("(it )?is (never|not) (ok|okay|acceptable) to", "never"),
    (
        "under no circumstances( ,)?( must| may)?|(is |are )?(not allowed|not permitted|\
         forbidden) to|(must|may) (not|never)|do not|never( ,)? never|refrain from",
        "never",
    ),
    ("never write (in )?there", "never edit it"),
    ("steer clear of", "avoid"),
    ("(mess|tamper|fiddle) with", "edit"),
    ("(is|are) not (ours|yours) to {change}", "is off limits"),
    ("no new (uses|usages?|calls) (of|to)|^ensure there (is|are) no", "never use"),
    ("on own initiative|unprompted|unasked", "unless asked"),
    ("gate (?<gate>commits?|push|pushes) on (?<step>{terms})", "run $step before $gate"),
    ("so must (?<files>{terms})", "update $files"),
    ("never (?<what>{terms}) be", "$what never be"),
    ("there must be (no|zero)|^zero", "no"),
    ("there never be (?<what>{terms})", "never add $what"),
    ("never say (?<what>{terms}|{quote}) in", "never put $what in"),
    ("(?<how>be (accessed|called|used|imported)|(call|access) {terms}) from", "$how in"),
    (
        "(may|can) read (?<what>{terms}) (, )?but (not|never) (?<verb>{change}) (it|them)",
        "never $verb $what",
    ),
    ("never belongs? in", "is forbidden in"),
    ("on this machine|(lying|laying) around", ""),
    (
        "(keep|leave) (?<what>({word} ){0,3}({terms}|{quote})( {word}){0,2}|emojis?) out of",
        "never put $what in",
    ),
    ("(leave out|omit|strip) (?<what>{terms}|{quote}|co authored by)", "never put $what"),
    (
        "(remove|delete|strip) (?<what>{terms} (statements|calls|lines)) before commit",
        "never commit $what",
    ),
    ("prefer (?<instead>{terms}) to (?<what>{term})", "prefer $instead over $what"),
    ("will be rejected( in (code )?review)?", "is forbidden"),
    ("^(have banned|ban|forbid|never allow|say no to)", "never use"),
    ("(has|have) no place", "is forbidden"),
    ("no (manual |hand )?(edits|modifications)( to)?|no (manual|hand) changes to", "never edit"),
    ("leave (?<what>{terms}) to (me|user|humans?|maintainers)", "never run $what"),
    ("(?<files>files?) (that )?(ends? (in|with)|named|called|with (extension|suffix))", "$files"),
    ("rather than|in place of|as opposed to|in preference to", "instead of"),
    ("hand (?<verb>edit|modify|write|edited|written|modified)", "$verb"),
    ("by hand|manually", ""),
    ("make (changes|edits|modifications) (to|in|inside|under)", "edit"),
];

/// Their `-ing` forms read as the plain verb.
const VERBS: &str = "\
     run use commit push open create edit modify change touch alter update add call invoke \
     execute finish submit merge delete remove install write read make mark declare report \
     consider say end hand raise send request ask check pass import leave amend rebase publish \
     deploy stage introduce complete claim rename skip bypass stop wrap return start tell \
     confirm get work set release tag";

pub(super) fn skeleton(text: &str, terms: &mut Terms) -> String {
    static COMPILED: LazyLock<Vec<Regex>> =
        LazyLock::new(|| REWRITES.iter().map(|(form, _)| anywhere(form)).collect());
    let mut skeleton = tokens(text, terms).join(" ");
    for (form, (_, replacement)) in COMPILED.iter().zip(REWRITES) {
        skeleton = form
            .replace_all(&skeleton, *replacement)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
    }
    without_parentheses(&skeleton)
}

/// Cuts off why something is to be done, which never narrows when.
pub(super) fn without_reason(clause: &str) -> &str {
    let reason = words!(
        "because|since|so that|otherwise|even (if|when|for|in|though|on|to)|regardless|as \
         (it|they|this|these|that)|or (it|they|ci|else|things|build|hook)|(in order )?to \
         (avoid|prevent|keep|ensure|catch|protect|preserve|stay|confirm|verify|reduce)|for \
         (consistency|clarity|safety|security|readability|speed|reproducibility)|so \
         ({word}|{term})"
    );
    let aside = [" , which ", " , it ", " , they ", " , as "]
        .iter()
        .filter_map(|start| clause.find(start))
        .min();
    let splice =
        words!("{term}( alone)? , ({word} ){1,2}(takes|will|would|hangs|breaks|blocks|wipes|handles|writes|generates|manages|owns|maintains)")
            .find(clause)
            .and_then(|found| Some(found.start() + found.as_str().find(',')?));
    let ends = [reason.find(clause).map(|found| found.start()), aside, splice];
    let end = ends.into_iter().flatten().min().unwrap_or(clause.len());
    // "…, every time" only insists.
    clause[..end]
        .trim_end_matches(" whenever")
        .trim_end_matches(" , always")
        .trim_end_matches([' ', ','])
}

fn tokens(text: &str, terms: &mut Terms) -> Vec<String> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let quotation = r#"["“](?<quote>(?:`[^`]*`|[^"“”`]){1,200})["”]"#;
        let word = r#"(?<word>[^\s`"“”(),;:!?—–→❌✅]*[^\s`"“”(),;:!?.—–→❌✅](?:\(\))?)"#;
        Regex::new(&format!(
            r"`(?<code>[^`]*)`s?|{quotation}|(?i:e\.g\.|i\.e\.|etc\.|vs\.)|https?://\S+|{word}|\S"
        ))
        .expect("the pattern is valid")
    });
    let mut tokens = Vec::new();
    let mut found = TOKEN.captures_iter(text).peekable();
    while let Some(token) = found.next() {
        if let Some(code) = token.name("code") {
            tokens.push(terms.token('X', code.as_str().trim()));
        } else if let Some(quote) = token.name("quote") {
            tokens.push(terms.token('Q', quote.as_str()));
        } else if token.name("word").is_some_and(|word| is_unmarked_code(word.as_str())) {
            let mut code = token[0].to_owned();
            let takes_arguments = terms::is_distinct_program(&code);
            let is_argument =
                |next: &regex::Captures| terms::is_flag(&next[0]) || terms::is_subcommand(&next[0]);
            while let Some(argument) = found.next_if(|next| takes_arguments && is_argument(next)) {
                code = format!("{code} {}", &argument[0]);
            }
            // "git history" and "docker images" speak of the tool, and name no command.
            tokens.push(if listed("git docker", &code) { code } else { terms.token('X', &code) });
        } else {
            tokens.push(plain(&token[0]));
        }
    }
    tokens
}

/// Code that its writer did not put in backticks.
fn is_unmarked_code(word: &str) -> bool {
    let is_path = terms::is_path(word)
        && (word.contains(['.', '*']) || word.ends_with('/') || !word.contains('/'));
    is_path
        || terms::is_distinct_program(word)
        || word.starts_with("--") && terms::is_flag(word)
        || word.ends_with("()")
        || word.starts_with("console.")
        || word.starts_with("@ts-")
}

fn plain(token: &str) -> String {
    let lower = token.to_lowercase().replace('’', "'").replace('\u{fe0f}', "");
    let fixed = match lower.as_str() {
        "❌" | "🚫" | "⛔" | "✗" | "✘" | "✖" => "BAD",
        "✅" | "✓" | "✔" | "👍" => "GOOD",
        "—" | "–" | "-" | "--" | "→" | "->" | "=>" | ";" => ";",
        "." | "!" => ".",
        "," | ":" | "?" | "(" | ")" | "/" => &lower,
        "e.g." | "i.e." | "eg" => "like",
        "etc." | "etc" => "",
        "&" | "+" | "&&" => "and",
        "≤" | "<=" => "at most",
        "<" => "under",
        "don't" | "dont" => "do not",
        "don'ts" => "donts",
        "can't" => "cannot",
        "it's" => "it is",
        "they're" => "they are",
        "you're" | "we're" => "are",
        "you've" | "we've" => "have",
        _ => {
            return lower
                .replace("n't", " not")
                .replace('/', " / ")
                .split([' ', '-'])
                .map(word)
                .collect::<Vec<_>>()
                .join(" ");
        }
    };
    fixed.to_owned()
}

fn word(word: &str) -> String {
    if word.chars().any(|c| c.is_alphabetic() && !c.is_ascii()) {
        return "foreign".to_owned();
    }
    let word: String = word.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '/').collect();
    let Some(stem) = word.strip_suffix("ing").filter(|stem| stem.len() > 1) else { return word };
    let spellings = [stem.to_owned(), format!("{stem}e"), stem[..stem.len() - 1].to_owned()];
    spellings.into_iter().find(|verb| listed(VERBS, verb)).unwrap_or(word)
}

/// An aside that narrows or names what precedes it is kept, and one that only explains is dropped.
fn without_parentheses(skeleton: &str) -> String {
    let mut kept = String::new();
    let mut rest = skeleton;
    while let Some((before, after)) = rest.split_once('(') {
        let (aside, after) = after.split_once(')').unwrap_or((after, ""));
        let aside = aside.trim().trim_end_matches([' ', ',', '.']);
        kept.push_str(before);
        if let Some(named) =
            phrase!("(like |via |with |use |run |in |under )?(?<terms>{terms}( {word})?)")
                .parse(aside)
            && !aside.starts_with("use ")
        {
            kept.push_str(&format!("like {}", &named["terms"]));
        } else if phrase!(
            "({condition}|or {term}|outside|not|never|optional|for|max|under|at most)( .*)?"
        )
        .is(aside)
        {
            kept.push_str(&format!(", {aside}"));
        } else if phrase!("frontend|backend|windows|macos|linux|ios|android").is(aside)
            && before.contains('X')
            || phrase!("{word} (layer|module|service)").is(aside) && after.trim().is_empty()
        {
            kept.push_str(&format!(", for {aside}"));
        } else if words!(
            "never|use|only|if|unless|optional|fine|ok|okay|allowed|exempt|except|exception"
        )
        .is_match(aside)
            || phrase!("no {term}").is(aside) && words!("never").is_match(before)
        {
            // Read after the clause that it interrupts.
            let end = after.find(['.', ';', ':']).unwrap_or(after.len());
            kept.push_str(&format!("{} ; {aside} ", without_parentheses(&after[..end])));
            rest = &after[end..];
            continue;
        }
        rest = after;
    }
    super::grammar::tidy(&(kept + rest).replace(')', ""))
}
