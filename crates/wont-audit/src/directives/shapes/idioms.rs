//! Regexes for code as people name it: `any` is a type, `print` a call, and "em dashes" a
//! character.

use wont_shell::listed;

use super::{literal, with_either_quote};
use crate::directives::grammar::lookup;

pub(super) const EMOJI: &str =
    r"[\x{1F300}-\x{1FAFF}\x{2600}-\x{26FF}\x{2705}\x{2728}\x{274C}\x{2B50}]";
pub(super) const EM_DASH: &str = "—";

/// Words that would match all over comments and strings if taken as they are.
const KEYWORDS: &[(&str, &str)] = &[
    ("any", r"(?::\s*|\bas\s+|[<|]\s*)any\s*(?:[;,)>=\[\]|{}]|$)"),
    ("var", r"(?:^|[;({])\s*var\s+[\w{\[]"),
    ("enum", r"\benum\s+\w+\s*[{:]"),
    ("namespace", r"\bnamespace\s+[\w.]+\s*\{"),
    ("unsafe", r"\bunsafe\s*(?:\{|fn\b|impl\b|trait\b)"),
    ("goto", r"\bgoto\s+\w+;?\s*$"),
    ("delete", r"(?:^|[;{(])\s*delete\s+\w+[.\[;]"),
    ("debugger", r"^\s*debugger\b"),
    ("global", r"^\s*global\s+\w"),
    ("assert", r"^\s*assert[\s(]"),
    ("puts", r"^\s*puts\b"),
    ("sleep", r"\bsleep\s*[(\d]"),
    ("eval", r#"(?:^|[^\w.])eval(?:\(|\s+["$])"#),
    ("panic", r"\bpanic!?\("),
    ("except", r"\bexcept\s*:"),
    ("except:", r"\bexcept\s*:"),
    ("px", r"\dpx\b"),
    ("cout", r"\bcout\s*<<"),
    ("==", r"[^=!<>]==[^=]"),
    ("!=", r"!=[^=]"),
    ("!!", r"[\w)\]]!!"),
    ("—", EM_DASH),
];
/// Functions that are banned as such, and not as a method of the same name: `model.eval()`.
const BUILTINS: &str =
    "print eval exec open fetch alert confirm prompt input exit compile require die dump dd";
/// Too much a part of the language for a ban on them to be meant as written.
const TOO_COMMON: &str = "\
     if else for while try catch async await let const new this self class function return \
     null true false type interface import export default static public private as in is def \
     fn string int object";

/// A regex for a piece of code, which spares what the same section recommends.
pub(super) fn pattern_of(term: &str, is_import: bool, recommended: &[&str]) -> Option<String> {
    if let Some((_, pattern)) = KEYWORDS.iter().find(|(word, _)| *word == term) {
        return Some((*pattern).to_owned());
    }
    let is_prose = term.split(' ').count() > 2
        && term.chars().all(|c| c.is_ascii_lowercase() || " -".contains(c) || term.starts_with(c));
    let stands_for_any = term.starts_with("xxx")
        || listed("#id .class", term)
        || term.strip_prefix("{{").is_some_and(|name| name.starts_with(char::is_uppercase))
        || term.split(|c: char| !c.is_alphanumeric()).any(|word| listed("foo Foo Xxx", word));
    let is_a_line = is_prose && term.starts_with(char::is_uppercase)
        || stands_for_any
        || term.split(' ').count() > 5
        || term.contains(" = ");
    let is_a_script = term.find(':') > Some(0)
        && !term.contains("::")
        && term.chars().all(|c| c.is_ascii_lowercase() || ":-".contains(c));
    if is_a_script
        || term.ends_with("_*")
        || term.len() < 3 && !is_import
        || listed(TOO_COMMON, term)
        || is_a_line
        || recommended.contains(&term)
    {
        return None;
    }
    if term.starts_with("../") {
        return Some(format!(
            r#"['"]{}"#,
            literal(term.trim_end_matches("...").trim_end_matches('*'))
        ));
    }
    if let Some(start) = term.strip_suffix('*').filter(|start| start.ends_with(char::is_alphabetic))
    {
        return Some(format!(r"\b{}", literal(start)));
    }
    let is_package =
        term.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "@/_-.".contains(c));
    let name = literal(term.trim_end_matches(['/', '*']));
    let import =
        format!(r#"(?:\b(?:from|import|require\(?|use)\s*['"]?|^\s*"){name}(?:['"/.:;,\s]|$)"#);
    if is_import && is_package {
        let from_folder = format!(
            r#"\b(?:from|import|require\(?)\s*['"][^'"\n]*\b{}\b"#,
            name.trim_start_matches("src/")
        );
        return Some(if term.ends_with('/') { from_folder } else { import });
    }
    if term.chars().all(|c| c.is_ascii_lowercase()) {
        return Some(match listed(BUILTINS, term) {
            true => format!(r"(?:^|[^\w.]){term}\("),
            false => format!(r"\b{term}(?:!?\(|\.\w)|^\s*{term}\s*$|{import}"),
        });
    }
    let fixed = fixed_part(term)?;
    let mut pattern = bounded(fixed);
    for other in recommended {
        let Some((before, after)) = other.split_once(fixed) else { continue };
        let joins = |inner: Option<char>, outer: char| is_word(inner) && is_word(Some(outer));
        match (before.chars().last(), after.chars().next()) {
            (Some(c), _) if joins(fixed.chars().next(), c) => {}
            (_, Some(c)) if joins(fixed.chars().last(), c) => {}
            _ if term.ends_with("()") && !other.contains(term) => pattern = bounded(term),
            (Some(c), _) => {
                pattern = format!("(?:^|[^{}]){pattern}", regex::escape(&c.to_string()))
            }
            (_, Some(c)) => {
                pattern = format!("{pattern}(?:[^{}]|$)", regex::escape(&c.to_string()))
            }
            (None, None) => return None,
        }
    }
    Some(pattern)
}

/// Whether projects so often ban it that a ban is meant as one, whatever stands around it.
pub(super) fn is_often_banned(term: &str) -> bool {
    let name = term.trim_matches(|c: char| !c.is_alphanumeric());
    let often = "unwrap expect noqa println printf dbg only skip important innerHTML pry \
                 moment lodash underscore axios jquery enzyme requests pickle";
    KEYWORDS.iter().any(|(word, _)| [term, name].contains(word))
        || listed(BUILTINS, name)
        || listed(often, name)
        || ["console.", "ts-", "as ", "eslint-", "type: ignore"]
            .iter()
            .any(|start| name.starts_with(start))
}

/// `size`, `MERGE`, `_old`, `<br>`: a word that means different things in different places.
pub(super) fn is_a_plain_word(term: &str) -> bool {
    let word = term.trim_start_matches(['_', '<']).trim_end_matches('>');
    let is_of_one_case = word.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
        || word.chars().all(|c| c.is_ascii_uppercase());
    is_of_one_case && !listed("TODO FIXME XXX HACK", word) && !is_often_banned(term)
}

/// `Null`, `Return`: a linter's name for a construct, which the code itself never spells that way.
pub(super) fn is_a_lint_name(term: &str) -> bool {
    let mut letters = term.chars();
    letters.next().is_some_and(char::is_uppercase)
        && letters.all(char::is_lowercase)
        && listed("var null return throw while", &term.to_lowercase())
}

/// "Never catch `Exception`" bans a statement, and not the name.
pub(super) fn statement(verb: &str, class: &str) -> Option<(&'static str, String)> {
    let (keyword, start) = match verb {
        "catch" | "rescue" => ("catch", r"\b(?:catch\s*\((?:\w+:\s*)?|except\s+|rescue\s+)"),
        "raise" | "throw" => ("throw", r"\b(?:raise|throw(?:\s+new)?)\s+"),
        _ => return None,
    };
    let class = class.trim_start_matches("new ").trim_end_matches("()");
    class.chars().all(char::is_alphanumeric).then(|| (keyword, format!(r"{start}{class}\b")))
}

/// What people name in plain words: its name, its regex, and whether it is code.
pub(super) fn named_patterns(words: &str) -> Option<(&'static str, &'static str, bool)> {
    lookup!(words,
        "(em ?dash|em ?dashes)( like {term})?" => ("em dashes", EM_DASH, false),
        "en (dash|dashes)( like {term})?" => ("en dashes", "–", false),
        "emojis?" => ("emoji", EMOJI, false),
        "(curly|smart) quotes" => ("curly quotes", "[“”‘’]", false),
        "tabs|tab characters|indent with tabs" => ("tabs to indent", r"^\t", true),
        "trailing (whitespace|spaces)" => ("trailing whitespace", r"\S[ \t]+$", true),
        "todos|todo comments" => ("TODO comments", r"(?://|#|/\*|--)\s*TODO\b", true),
        "default exports?" => ("default exports", r"\bexport\s+default\b", true),
        "(wildcard|star) imports?( like {term})?"
            => ("wildcard imports", r"^\s*(?:from\s+\S+\s+import\s+\*|import\s+[\w.]+\.\*)", true),
        "inline (styles|css)" => ("inline styles", r#"\sstyle=(?:\{\{|["'])"#, true),
        "bare (except|excepts)( (clauses|blocks))?"
            => ("a bare `except:`", r"\bexcept\s*:", true),
        "print (statements|debugging)" => ("print statements", r"^\s*print\(", true),
    )
}

/// The term up to its arguments, or to what stands for them.
fn fixed_part(term: &str) -> Option<&str> {
    let of_a_type = ["[X]", "[T]", "<T>", "(x)"].iter().filter_map(|gap| Some(term.find(gap)? + 1));
    let open = ["...", "…"].iter().filter_map(|gap| term.find(gap)).chain(of_a_type).min();
    let fixed = match (open, term.strip_suffix(')')) {
        (Some(at), _) => term[..at].trim_end(),
        (None, Some(call)) if call.ends_with('(') => call,
        _ => term.trim_end_matches(';'),
    };
    let fixed = if fixed.ends_with(".*") || fixed.ends_with("-*") {
        &fixed[..fixed.len() - 1]
    } else {
        fixed
    };
    (fixed.len() > 2 && fixed.chars().any(|c| c.is_alphabetic() || c == '!')).then_some(fixed)
}

/// The text with free spacing and either kind of quote, and not as part of a longer name.
fn bounded(text: &str) -> String {
    let is_builtin = text.strip_suffix('(').is_some_and(|name| listed(BUILTINS, name));
    let start = match is_word(text.chars().next()) {
        true if is_builtin => r"(?:^|[^\w.])",
        true => r"\b",
        false => "",
    };
    let end = if is_word(text.chars().last()) && !text.ends_with('_') { r"\b" } else { "" };
    let body = with_either_quote(text)
        .replace("# ", r"#\s*")
        .replace("// ", r"//\s*")
        .replace(": ", r":\s*");
    let is_sql = text.starts_with("SELECT ") || text.starts_with("DROP ");
    format!("{}{start}{}{end}", if is_sql { "(?i)" } else { "" }, body.replace(' ', r"\s+"))
}

fn is_word(c: Option<char>) -> bool {
    c.is_some_and(|c| c.is_alphanumeric() || c == '_')
}
