//! Rewrites a line of `cmd.exe` as the PowerShell that does the same to files.

use crate::listed;

pub(super) fn to_powershell(line: &str) -> String {
    let (mut text, mut words) = (String::new(), Vec::new());
    let mut tokens = tokens(line).into_iter();
    let mut redirects = String::new();
    while let Some(token) = tokens.next() {
        match token {
            Token::Word(word) => words.push(word),
            Token::Operator(operator) if operator.contains('>') => {
                if let Some(Token::Word(file)) = tokens.next() {
                    let is_null = file.eq_ignore_ascii_case("nul") || file.starts_with('&');
                    redirects += &if is_null {
                        String::new()
                    } else {
                        format!(" {operator} {}", quoted(&file))
                    };
                }
            }
            Token::Operator(operator) => {
                let joint = if listed("&& || |", &operator) { &operator } else { ";" };
                text += &format!("{}{redirects} {joint} ", command(&words));
                words.clear();
                redirects.clear();
            }
        }
    }
    text + &command(&words) + &redirects
}

enum Token {
    Word(String),
    Operator(String),
}

fn tokens(line: &str) -> Vec<Token> {
    let (mut tokens, mut word, mut is_quoted) = (Vec::new(), String::new(), false);
    let mut characters = line.chars().chain([' ']).peekable();
    while let Some(next) = characters.next() {
        let is_operator = "&|()>\n".contains(next);
        match next {
            '"' => is_quoted = !is_quoted,
            _ if is_quoted && characters.peek().is_some() => word.push(next),
            '^' => word.extend(characters.next()),
            _ if is_operator || next.is_whitespace() => {
                let mut operator = String::new();
                if next == '>' && listed("1 2", &word) {
                    operator = std::mem::take(&mut word);
                }
                tokens.extend((!word.is_empty()).then(|| Token::Word(std::mem::take(&mut word))));
                if is_operator {
                    operator.push(next);
                    operator.extend(characters.next_if_eq(&next));
                    // As in `2>&1`.
                    word.extend(characters.next_if(|it| next == '>' && *it == '&'));
                    tokens.push(Token::Operator(operator));
                }
            }
            _ => word.push(next),
        }
    }
    tokens
}

fn command(mut words: &[String]) -> String {
    let is = |word: &String, names| listed(names, &word.to_lowercase());
    loop {
        words = match words {
            [first, rest @ ..] if is(first, "if not else do call") => rest,
            [test, _, rest @ ..] if is(test, "exist defined errorlevel") => rest,
            _ => break,
        };
    }
    let Some((first, rest)) = words.split_first() else { return String::new() };
    // A switch needs no space before it, as in `rd/s/q`.
    let first = first.trim_start_matches('@');
    let (name, joined) = first.split_at(first.find('/').unwrap_or(first.len()));
    let is_switch = |word: &&str| {
        let is_letter = |part: &str| part.split(':').next().is_some_and(|it| it.len() <= 1);
        word.starts_with('/') && word.split('/').all(is_letter)
    };
    let all = rest.iter().map(String::as_str);
    let switches = all.clone().filter(is_switch).chain([joined]).collect::<String>().to_lowercase();
    let paths: Vec<_> = all.clone().filter(|word| !is_switch(word)).map(quoted).collect();
    let recurse = if switches.contains("/s") { "-Recurse" } else { "" };
    match name.to_lowercase().as_str() {
        // Without `/s`, only an empty folder goes.
        "rd" | "rmdir" if recurse.is_empty() => "Out-Null".into(),
        "rd" | "rmdir" => format!("Remove-Item -Recurse {}", paths.join(",")),
        "del" | "erase" => {
            // It takes a folder for the files in it, and `/s` looks for a pattern in every folder.
            let files = |path| format!("Get-ChildItem {path} -File {recurse} | Remove-Item");
            let each = paths.iter().map(|path| match path.contains('*') || !recurse.is_empty() {
                true => files(path),
                false => format!("Remove-Item {path}; {}", files(path)),
            });
            each.collect::<Vec<_>>().join("; ")
        }
        "move" => format!("Move-Item -Force {}", paths.join(" ")),
        "copy" | "ren" | "cd" | "chdir" | "pushd" | "popd" => format!("{name} {}", paths.join(" ")),
        "echo" => format!("echo {}", all.map(quoted).collect::<Vec<_>>().join(" ")),
        _ => {
            let words = [first].into_iter().chain(all).map(quoted);
            format!("& {}", words.collect::<Vec<_>>().join(" "))
        }
    }
}

/// In double quotes, with `%NAME%` as the variable.
fn quoted(word: &str) -> String {
    let word = word.replace('`', "``").replace('$', "`$");
    let parts: Vec<_> = word.split('%').collect();
    let part = |(index, part): (usize, &&str)| match index % 2 {
        0 => (*part).to_owned(),
        // A loop's variable.
        _ if index + 1 == parts.len() => "${loop}".into(),
        _ if part.eq_ignore_ascii_case("cd") => "${pwd}".into(),
        _ => format!("${{env:{part}}}"),
    };
    format!("\"{}\"", parts.iter().enumerate().map(part).collect::<String>())
}
