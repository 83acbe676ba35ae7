//! Which files a phrase means: "Python files under `src/`, except tests".

use wont_shell::listed;

use super::grammar::phrase;
use super::place::{Place, TESTS, inside, is_kind};
use super::terms::{self, Terms};

/// The words for a kind of file, and its glob.
const KINDS: &[(&str, &str)] = &[
    ("typescript ts", "*.{ts,tsx,mts,cts,vue,svelte}"),
    ("javascript js", "*.{js,jsx,mjs,cjs,ts,tsx,vue,svelte}"),
    ("python", "*.py"),
    ("rust", "*.rs"),
    ("go golang", "*.go"),
    ("ruby", "*.rb"),
    ("java", "*.java"),
    ("kotlin", "*.{kt,kts}"),
    ("swift", "*.swift"),
    ("php", "*.php"),
    ("elixir", "*.{ex,exs}"),
    ("dart", "*.dart"),
    ("sql", "*.sql"),
    ("css scss", "*.{css,scss,sass,less}"),
    ("shell bash", "*.{sh,bash}"),
    ("markdown", "*.{md,mdx}"),
];

/// `None` unless the phrase means whole files and every word of it is understood.
pub(super) fn parse(text: &str, terms: &Terms) -> Option<Place> {
    let exception = phrase!("((?<rest>.+?) )??(, )?(except|outside)( (in|of|under))? (?<but>.+)");
    let Some(parts) = exception.parse(text) else { return globs(text, terms).map(Place::of) };
    let included = match &parts["rest"] {
        "" => Vec::new(),
        rest => globs(rest, terms)?,
    };
    Some(Place { included, excluded: globs(&parts["but"], terms)? })
}

/// The glob for the files of a language.
pub(super) fn kind(word: &str) -> Option<&'static str> {
    KINDS.iter().find(|(words, _)| listed(words, word)).map(|(_, glob)| *glob)
}

fn globs(text: &str, terms: &Terms) -> Option<Vec<String>> {
    if phrase!("tests|test (files?|code)").is(text) {
        return Some(vec![TESTS.to_owned()]);
    }
    let forms = phrase!(
        "(generated )?((files?|anything|code|everything) (in|under|inside) )?(?<paths>{terms})\
         ( (files?|directory|directories|folders?))?",
        "((?<kind>{word})|(?<paths>{terms}))( (files?|scripts?|code))?\
         ( (in|under) (?<folders>{terms}))?",
    );
    let parts =
        forms.parse(text).filter(|_| !text.starts_with("generated ") || is_marked(text, terms))?;
    let named = |part: &str| -> Option<Vec<String>> {
        terms.within(&parts[part]).into_iter().map(glob).collect()
    };
    let names = match &parts["kind"] {
        "" => named("paths")?,
        word => vec![kind(word)?.to_owned()],
    };
    let folders = named("folders")?;
    let nests = names.iter().all(|name| is_kind(name))
        && folders.iter().all(|folder| folder.ends_with('/'));
    (folders.is_empty() || nests).then(|| inside(&folders, &names))
}

/// "Generated files in `src/`" are some of its files, and those in `src/generated/` are all.
fn is_marked(text: &str, terms: &Terms) -> bool {
    let marks = ["gen", "dist", "build", ".pb.", ".g."];
    terms.within(text).iter().all(|path| marks.iter().any(|mark| path.contains(mark)))
}

/// A path as people write it, as a glob: `.rs` is every Rust file.
fn glob(term: &str) -> Option<String> {
    // `origin/main` and `next/image` are spelt like paths.
    let is_sure = term.ends_with(['/', '*']) || term.contains('.') || !term.contains('/');
    if !terms::is_path(term) || !is_sure || term.contains(['<', '[', '{']) || term.starts_with('/')
    {
        return None;
    }
    // `.rs` and `.test.ts` end names, but `.env` and `.eslintrc.json` are whole ones.
    let is_dotted = term.starts_with('.') && !term.contains('/') && !term.starts_with(".env");
    let ends_a_name = is_dotted && terms::extension(term).is_some();
    let stem = term.split('.').nth(1).unwrap_or_default();
    let is_a_setting = stem.ends_with("rc") || term.ends_with(".yml") || term.ends_with(".yaml");
    let is_whole_name =
        term.matches('.').count() > 1 && (is_a_setting || listed("mcp claude", stem));
    Some(if ends_a_name && !is_whole_name {
        format!("*{term}")
    } else {
        term.trim_start_matches("./").to_owned()
    })
}
