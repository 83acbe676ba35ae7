//! Clauses that parse, but in another language's syntax, so that they would never fire or would
//! fire on too much. Each message gives the likely fix.

use wont_shell::listed;

/// Words of a sentence, which in a clause would each be taken for a file or a branch.
const NEGATIONS: &str = "not except excluding but without unless is = == != any";
/// These are also names of folders, so they count only after another word.
const CONNECTIVES: &str = "if in inside under outside";

pub(super) fn in_command(line: &str) -> Result<(), String> {
    let words: Vec<&str> =
        line.split(['"', '\'']).step_by(2).flat_map(str::split_whitespace).collect();
    let program = words.iter().find(|word| !word.contains('=')).copied().unwrap_or_default();
    let is_a_choice = |(place, word): (usize, &&str)| {
        (word.len() > 1 && word.contains('|') && *word != "||")
            || (word.ends_with([',', ';']) && word.len() > 1 && !word.ends_with(r"\;"))
            || (word.contains('{') && word.contains(','))
            || (listed("or and", word) && place > 0 && place + 1 < words.len())
    };
    if words.iter().enumerate().any(is_a_choice) || program.contains(',') {
        return Err(format!(
            "`{line}` reads as one command; write several as a list in [brackets], each with its own `run`"
        ));
    }
    let is_a_blank = |word: &&&str| {
        (listed("... …", word) && !listed("bazel bazelisk buck buck2", program))
            || (word.len() > 2 && word.starts_with('<') && word.ends_with('>'))
    };
    if let Some(blank) = words.iter().find(is_a_blank) {
        return Err(format!(
            "`{blank}` would match only that literal text; leave it out, or write `*`"
        ));
    }
    let name = program.rsplit(['/', '\\']).next().unwrap_or_default();
    let is_regex =
        name.contains(['^', '$', '(', ')']) || name.contains(".*") || program.starts_with(r"\b");
    if is_regex || name.contains(":*") || (program.len() > 1 && name.is_empty()) {
        return Err(format!(
            "`{program}` is not a program name; write the command as it is typed, as in `git push`, and any regex in `match`"
        ));
    }
    Ok(())
}

pub(super) fn in_tool(name: &str) -> Result<(), String> {
    if let Some((tool, argument)) = name.split_once('(').filter(|(tool, _)| !tool.is_empty()) {
        let argument = argument.trim_end_matches(')').trim_end_matches(":*");
        let fix = match tool.to_lowercase().as_str() {
            "bash" | "powershell" => format!("`run {}`", argument.trim_end_matches(" *")),
            "read" => format!("`read {argument}`"),
            "edit" | "write" => format!("`write {argument}`"),
            _ => format!("`tool {tool}`, and the rest in `match`"),
        };
        return Err(format!("`{name}` is not a tool name; write {fix}"));
    }
    if name.contains(".*") || name.contains(['^', '$']) {
        return Err(format!("`{name}` is a regex; a tool's name takes only `*`"));
    }
    if name.contains([' ', '|', '(']) || (name.contains(',') && !name.contains('{')) {
        return Err(format!(
            "`{name}` reads as one tool; write several as a list in [brackets], each with its own `tool`"
        ));
    }
    Ok(())
}

pub(super) fn in_globs(terms: &[String]) -> Result<(), String> {
    for (place, term) in terms.iter().enumerate() {
        let word = term.to_lowercase();
        let is_prose = listed(NEGATIONS, &word) || (place > 0 && listed(CONNECTIVES, &word));
        in_glob(term, is_prose && place + 1 < terms.len())?;
    }
    Ok(())
}

fn in_glob(term: &str, is_prose: bool) -> Result<(), String> {
    let glob = term.trim_start_matches('!');
    let variable = glob.strip_prefix(['$', '%']).map(|rest| rest.trim_start_matches('{'));
    let name = variable.and_then(|rest| rest.split(['/', '\\', '}', '%']).next());
    let fix = if is_prose {
        "list only globs, with `!` before those to leave out"
    } else if glob.starts_with('^')
        || glob.ends_with('$')
        || glob.contains(r".*\.")
        || glob.contains('|')
    {
        "write a glob, as in `src/**/*.{ts,tsx}`, and separate several with spaces"
    } else if name.is_some_and(|name| name.len() > 1 && !name.contains(char::is_lowercase)) {
        "variables are not filled in, so begin it with `~/` or `/`"
    } else if glob.starts_with("../") {
        "for a file outside the project, begin it with `~/` or `/`"
    } else {
        return Ok(());
    };
    Err(format!("`{term}` would be read as a literal file name; {fix}"))
}

/// These could be meant as they stand, so a rule whose examples prove it is spared them.
pub(super) fn in_regex(source: &str) -> Result<(), String> {
    if source.contains('\n') && !source.contains("(?x") {
        return Err(
            "its lines must all match, one after another; separate alternatives with `|`".into()
        );
    }
    let Some((inner, flags)) = source.strip_prefix('/').and_then(|rest| rest.rsplit_once('/'))
    else {
        return Ok(());
    };
    // Without flags it may be a folder's name between slashes, unless it holds what no name would.
    let signs = ["^", "$", " ", r"\b", r"\s", r"\(", r"\."];
    let is_path_or_comment = inner.starts_with(r"\.") || inner.starts_with(r"\*");
    let has_syntax =
        signs.iter().any(|sign| inner.replace("[^", "").contains(sign)) && !is_path_or_comment;
    let is_one_part = !inner.replace(r"\/", "").contains('/');
    let are_flags = flags.chars().all(|flag| "gimsu".contains(flag));
    if is_one_part
        && (listed("i g gi ig m gm", flags) && !flags.is_empty() || (has_syntax && are_flags))
    {
        let case = if flags.contains('i') { "(?i)" } else { "" };
        return Err(format!(
            "a regex takes no slashes around it; write '{case}{inner}', or `[/]` for a slash"
        ));
    }
    Ok(())
}
