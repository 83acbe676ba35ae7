//! Other tools' triggers in Wont's rule language.

use regex::{Regex, RegexBuilder};
use wont_core::rule::Rule;
use wont_core::spec::RuleSpec;

const UNTRANSLATABLE: &str = "its trigger cannot be translated";
const TOO_BROAD: &str = "its trigger matches everything";
const PROSE: &str = "its trigger is prose";

/// Tools that nearly every call goes through, each with a call that says nothing.
const COMMON_TOOLS: [(&str, &str); 4] = [
    ("Bash", r#"{"command":"…","description":"…"}"#),
    ("Edit", r#"{"file_path":"/…","old_string":"…","new_string":"…"}"#),
    ("Write", r#"{"file_path":"/…","content":"…"}"#),
    ("Read", r#"{"file_path":"/…"}"#),
];
const OTHER_TOOLS: [&str; 9] = [
    "MultiEdit",
    "NotebookEdit",
    "Glob",
    "Grep",
    "WebFetch",
    "WebSearch",
    "Agent",
    "Task",
    "Skill",
];

/// A rule, or why there is none.
pub(crate) type Translation = Result<RuleSpec, &'static str>;

/// From a regex over a tool's name, a space, and its input as JSON.
pub(crate) fn of_call(source: &str) -> Translation {
    let is_plain = !source.contains(['|', '\\', '(', '[', '*', '+', '^', '$']);
    if source.trim().is_empty() || (is_plain && source.split_whitespace().count() > 3) {
        return Err(PROSE);
    }
    let regex = compile(source)?;
    if COMMON_TOOLS.iter().any(|(tool, input)| regex.is_match(&format!("{tool} {input}"))) {
        return Err(TOO_BROAD);
    }
    let (tools, rests): (Vec<_>, Vec<_>) = alternatives(source).into_iter().map(split_tool).unzip();
    let mut when: Vec<String> = tools.iter().flatten().map(|tool| format!("tool {tool}")).collect();
    when.sort();
    when.dedup();
    if tools.iter().any(Vec::is_empty) {
        when = vec!["tool *".to_owned()];
    }
    match rests.iter().filter(|rest| rest.is_empty()).count() {
        0 => valid(when, Some(over_input(&rests)?)),
        bare if bare == rests.len() => valid(when, None),
        _ => Err(UNTRANSLATABLE),
    }
}

/// From one regex over a tool's name and, optionally, another over its input.
pub(crate) fn of_tool(matcher: &str, condition: &str) -> Translation {
    let names = compile(matcher)?;
    let tools: Vec<&str> = known_tools().filter(|tool| names.is_match(tool)).collect();
    let is_literal = matcher.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    let when = match tools.len() {
        0 if is_literal => vec![format!("tool *{matcher}*")],
        0 => return Err(UNTRANSLATABLE),
        all if all == known_tools().count() => vec!["tool *".to_owned()],
        _ => tools.iter().map(|tool| format!("tool {tool}")).collect(),
    };
    let input = compile(condition)?;
    if COMMON_TOOLS.iter().any(|(tool, blank)| tools.contains(tool) && input.is_match(blank)) {
        return Err(TOO_BROAD);
    }
    let pattern = (!condition.is_empty()).then(|| over_input(&alternatives(condition)));
    valid(when, pattern.transpose()?)
}

/// From a part of a path. One that is written as a glob is taken as it was meant.
pub(crate) fn of_path(part: &str, project: &str) -> Translation {
    let part = part.replace('\\', "/");
    let inside =
        part.strip_prefix(&project.replace('\\', "/")).filter(|rest| rest.starts_with('/'));
    let name =
        inside.unwrap_or(&part).trim_start_matches("./").replace('[', "\\[").replace(']', "\\]");
    if name.trim_matches(['/', '*', '.']).is_empty() {
        return Err(TOO_BROAD);
    }
    let end = if name.ends_with('/') { "" } else { "*" };
    let glob = match (inside, name.contains('/')) {
        _ if name.contains('*') => name,
        (Some(_), _) => format!("{name}{end}"),
        (None, true) => format!("**/{}{end}", name.trim_start_matches('/')),
        (None, false) => format!("*{name}*"),
    };
    let glob = if glob.contains([' ', '\'']) { format!("\"{glob}\"") } else { glob };
    valid(vec![format!("write {glob}")], None)
}

/// From words that a prompt may hold.
pub(crate) fn of_keywords(list: &str) -> Translation {
    let words: Vec<String> =
        list.split(',').map(str::trim).filter(|word| !word.is_empty()).map(regex::escape).collect();
    if words.is_empty() || words.iter().any(|word| word.len() < 2) {
        return Err(TOO_BROAD);
    }
    valid(vec!["prompt".to_owned()], Some(format!("(?i){}", words.join("|"))))
}

/// A note with a faulty trigger would be refused, and its text lost with it.
fn valid(when: Vec<String>, pattern: Option<String>) -> Translation {
    let spec = RuleSpec { when, pattern, ..RuleSpec::default() };
    Rule::compile(&spec, "").map_err(|_| UNTRANSLATABLE)?;
    Ok(spec)
}

fn known_tools() -> impl Iterator<Item = &'static str> {
    COMMON_TOOLS.iter().map(|(tool, _)| *tool).chain(OTHER_TOOLS)
}

fn compile(source: &str) -> Result<Regex, &'static str> {
    RegexBuilder::new(source).case_insensitive(true).build().map_err(|_| UNTRANSLATABLE)
}

/// Wont's patterns see a command, a path or added text, not the JSON around them.
fn over_input(alternatives: &[&str]) -> Result<String, &'static str> {
    let without_key = |part: &&str| {
        let keys = ["command", "file_path", "content", "new_string"];
        let after_key = keys.iter().find_map(|key| {
            let rest = part.trim_start_matches('"').strip_prefix(key)?;
            ["\":\\s*\"", "\":\"", "\".*", ".*"].iter().find_map(|joint| rest.strip_prefix(joint))
        });
        let part = after_key.unwrap_or(part).trim_start_matches("[^\"]*").trim_start_matches(".*");
        part.strip_suffix('"').map_or(part.to_owned(), |start| format!("{start}$"))
    };
    let pattern = alternatives.iter().map(without_key).collect::<Vec<_>>().join("|");
    match compile(&pattern)? {
        _ if pattern.contains('"') => Err(UNTRANSLATABLE),
        regex if regex.is_match("…") => Err(TOO_BROAD),
        _ => Ok(format!("(?i){pattern}")),
    }
}

/// The tools that one alternative begins with, and what it asks of their input.
fn split_tool(alternative: &str) -> (Vec<&'static str>, &str) {
    let start = alternative.trim_start_matches('^');
    let (names, rest) = match start.strip_prefix('(') {
        Some(group) => group.trim_start_matches("?:").split_once(')').unwrap_or_default(),
        None => {
            start.split_at(start.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(start.len()))
        }
    };
    // In lower case, `grep` and `task` are words of a command.
    let tools: Option<Vec<&str>> =
        names.split('|').map(|name| known_tools().find(|tool| *tool == name)).collect();
    let mut input = rest;
    while let Some(shorter) = [".*", ".+", "\\b", "\\s+", "\\s*", "\\s", " "]
        .iter()
        .find_map(|gap| input.strip_prefix(gap))
    {
        input = shorter.trim_start_matches('?');
    }
    match tools {
        Some(tools) if input.len() < rest.len() || rest.is_empty() => (tools, input),
        _ => (Vec::new(), alternative),
    }
}

/// The parts between the bars that stand outside every group.
fn alternatives(source: &str) -> Vec<&str> {
    let (mut depth, mut escaped, mut in_class) = (0, false, false);
    let is_bar = |c: char| {
        match c {
            _ if std::mem::take(&mut escaped) => {}
            '\\' => escaped = true,
            '[' | ']' => in_class = c == '[',
            '(' if !in_class => depth += 1,
            ')' if !in_class => depth -= 1,
            '|' => return depth == 0 && !in_class,
            _ => {}
        }
        false
    };
    source.split(is_bar).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(translation: Translation) -> String {
        translation.map_or_else(str::to_owned, |it| {
            format!("{} {}", it.when.join(", "), it.pattern.unwrap_or_default()).trim().to_owned()
        })
    }

    #[test]
    fn a_regex_over_a_call_keeps_its_meaning_or_is_given_up() {
        for (source, expected) in [
            ("cabins?|berth", "tool * (?i)cabins?|berth"),
            (r"Bash.*npm (test|run)|^Bash\s+.*yarn", "tool Bash (?i)npm (test|run)|yarn"),
            (r#"(Edit|Write).*"file_path":"[^"]*\.sql""#, r"tool Edit, tool Write (?i)\.sql$"),
            ("grep -r|rg", "tool * (?i)grep -r|rg"),
            ("WebFetch", "tool WebFetch"),
            ("Bash|npm", TOO_BROAD),
            ("command|deploy", TOO_BROAD),
            (".*", TOO_BROAD),
            ("push(?! --dry-run)", UNTRANSLATABLE),
            (r#""timeout":\d+"#, UNTRANSLATABLE),
            ("when running migrations on staging", PROSE),
        ] {
            assert_eq!(shown(of_call(source)), expected, "{source}");
        }
    }

    #[test]
    fn a_reflex_needs_a_condition_on_a_common_tool() {
        assert_eq!(
            shown(of_tool("^Edit$|Write", r"fares\.csv")),
            r"tool Edit, tool Write (?i)fares\.csv"
        );
        assert_eq!(shown(of_tool("mcp__db", "")), "tool *mcp__db*");
        assert_eq!(shown(of_tool("Edit", "")), TOO_BROAD);
    }

    #[test]
    fn a_part_of_a_path_becomes_a_glob() {
        for (part, expected) in [
            ("src/manifest/", "write **/src/manifest/"),
            (r"src\pay", "write **/src/pay*"),
            ("auth", "write *auth*"),
            ("/ferry/db/", "write /db/"),
            ("src/**/*.sql", "write src/**/*.sql"),
            ("my docs/", "write \"**/my docs/\""),
            ("/", TOO_BROAD),
            ("src/{a", UNTRANSLATABLE),
            (r#"src/[^"]*"#, UNTRANSLATABLE),
        ] {
            assert_eq!(shown(of_path(part, "/ferry")), expected);
        }
    }
}
