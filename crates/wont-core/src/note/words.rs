//! Whether two texts have the same words. Only such notes are ever merged, since any word, even
//! "by" or "all", can change what a note claims.

/// A text without its letter case, spacing and punctuation. Code keeps all three but its quotes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Words(Vec<String>);

impl Words {
    pub fn of(text: &str) -> Self {
        let (mut words, mut is_code) = (Vec::new(), false);
        for line in text.lines() {
            is_code ^= line.trim_start().starts_with("```");
            if is_code {
                words.push(line.to_owned());
            } else {
                words.extend(line.split_whitespace().map(word).filter(|word| !word.is_empty()));
            }
        }
        Self(words)
    }
}

fn word(token: &str) -> String {
    let bare = token.trim_start_matches(['`', '"', '\'', '(', '“', '‘']);
    let bare =
        bare.trim_end_matches(['`', '"', '\'', ')', '”', '’', '.', ',', ';', ':', '!', '。']);
    let is_prose =
        !token.contains('`') && bare.chars().all(|c| c.is_alphabetic() || matches!(c, '\'' | '’'));
    match bare {
        _ if is_prose && !bare.is_empty() => bare.to_lowercase().replace('’', "'"),
        // As in `git add .` and `cd ..`.
        "" => token.trim_matches('`').to_owned(),
        code => code.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::Words;

    #[test]
    fn only_case_spacing_and_punctuation_may_differ() {
        for (a, b, is_same) in [
            ("Use pnpm, not npm.", "use  `pnpm` not npm", true),
            ("Don’t push to main!", "don't push to main", true),
            ("Redis replaces Memcached", "Redis is replaced by Memcached", false),
            ("The seed must be run", "The seed has been run", false),
            ("No endpoints need a token", "Not all endpoints need a token", false),
            ("Delete it with -d", "Delete it with -D", false),
            ("Call `Save`", "Call `save`", false),
            ("Start with cd .", "Start with cd ..", false),
            ("It is deployed.", "It is deployed?", false),
        ] {
            assert_eq!(Words::of(a) == Words::of(b), is_same, "{a} / {b}");
        }
    }
}
