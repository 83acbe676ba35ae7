//! What a name says about whether a file can be made again.
//!
//! People also keep source in folders named `build`, `cache` or `tmp`. So such a name excuses a delete only where git
//! ignores the folder, or for the files in it that are no source.

use std::path::Path;

use wont_core::secrets::is_credential_file;
use wont_shell::{listed, toolchains};

/// Only tools write here.
const CACHES: &str = ".cache .DS_Store Thumbs.db __MACOSX";
/// Build output where git ignores it, or it holds no source.
const OUTPUT: &str = "dist build _build .build out target obj coverage venv tmp .tmp temp _site zig-out test-results \
    cdk.out Pods logs cache";
/// Build output only where git ignores it.
const IGNORED_OUTPUT: &str = "bin lib libs es esm cjs pkg gen generated __generated__ vendor deps env site public output \
    release debug Release Debug artifacts reports log .yarn .bundle .vercel .netlify .nx .swc .vs .husky packages";
const LEFTOVER_ENDINGS: &str = "o a so dylib dll exe obj pdb class pyc pyo pyd rlib beam elc map tsbuildinfo egg-info whl \
    tgz log tmp temp bak orig rej swp swo pid sock lock cache lcov prof profraw gcda gcno coverage aux stackdump out";
const SOURCE_ENDINGS: &str = "ts tsx mts cts jsx vue svelte astro scss sass less py pyi ipynb rb erb rake php go rs c h cc cpp \
    cxx hpp m mm swift java kt kts scala groovy gradle cs fs vb ex exs erl hs ml clj lua pl pm r R jl dart zig nim sol sh bash zsh \
    ps1 bat sql prisma graphql proto tf nix cmake mk md mdx rst adoc tex yaml yml toml hbs ejs njk j2 twig liquid";
const SOURCE_NAMES: &str =
    "Makefile Dockerfile Rakefile Justfile justfile CMakeLists.txt BUILD BUILD.bazel";
/// Written by hand as often as by a build.
const WEB_ENDINGS: &str = "js mjs cjs css html htm";
/// The names in `OUTPUT` that only mean a place to keep things, and no build.
const STORES: &str = "tmp .tmp temp logs cache";
/// Where builds put copies of a package's source and resources.
const COPIES_OF_SOURCE: &str = "build/lib build/generated build/resources/main build/resources/test \
    target/generated-sources target/classes target/test-classes docs/_build docs/build/html";
const DATABASE_ENDINGS: &str = "db sqlite sqlite3 duckdb rdb dump";

/// Whether a path is or lies in something that only tools write.
pub fn is_cache(path: &Path) -> bool {
    names(path).any(|name| {
        toolchains::is_cache(name) || listed(CACHES, name) || name.ends_with(".egg-info")
    })
}

/// Whether a file's name marks it as a log, a temporary copy or compiler output.
pub fn is_leftover(path: &Path) -> bool {
    let name = file_name(path);
    name.ends_with('~')
        || (name.contains(".log.") && !is_source(path))
        || listed(LEFTOVER_ENDINGS, ending(name))
}

/// Whether a file's name is that of code, settings or prose.
pub fn is_source(path: &Path) -> bool {
    let name = file_name(path);
    is_web_file(path) || listed(SOURCE_ENDINGS, ending(name)) || listed(SOURCE_NAMES, name)
}

pub fn is_web_file(path: &Path) -> bool {
    let name = file_name(path);
    listed(WEB_ENDINGS, ending(name))
        || [".d.ts", ".d.mts", ".d.cts"].iter().any(|end| name.ends_with(end))
}

/// Whether a path, from the root of a package, is one to which builds write what looks like source.
pub fn is_build_product(path: &Path) -> bool {
    let Some(top) = names(path).next() else { return false };
    let is_by_hand = (top == "build" && file_name(path).contains(".conf")) || listed(STORES, top);
    (is_output(Path::new(top)) && is_web_file(path) && !is_by_hand)
        || listed("coverage test-results cdk.out _site _build", top)
        || COPIES_OF_SOURCE.split_whitespace().any(|folder| path.starts_with(folder))
        || path.to_string_lossy().starts_with("build/lib.")
}

/// Whether a path says that a generator wrote it.
pub fn is_generated(path: &Path) -> bool {
    has_word(&path.to_string_lossy(), "gen generated pb pb2")
        || names(path).next().is_some_and(|top| is_output(Path::new(top)))
}

/// Whether a file is what an editor, a client or a test run leaves in any checkout.
pub fn is_checkout_litter(path: &Path) -> bool {
    let name = file_name(path);
    names(path).any(|name| listed(".idea .vscode", name))
        || path.ends_with(".claude/settings.local.json")
        || listed("junit.xml coverage.xml lcov.info", name)
        || (listed(DATABASE_ENDINGS, ending(name)) && is_scratch_file(name))
}

pub fn is_log(path: &Path) -> bool {
    ending(file_name(path)) == "log"
}

/// Whether a path passes through a folder of backups, where an archive or a `.bak` file is no leftover.
pub fn is_backup(path: &Path) -> bool {
    names(path).any(|name| listed("backup backups Backup Backups", name))
}

pub fn is_lock_file(path: &Path) -> bool {
    toolchains::is_lock_file(file_name(path))
}

/// Whether a path passes through a folder that builds usually fill.
pub fn is_output(path: &Path) -> bool {
    names(path).any(|name| {
        listed(OUTPUT, name) || name.starts_with("cmake-build-") || name.starts_with("dist-")
    })
}

/// Whether something that git ignores looks like the product of a build. Anything else may be the only copy.
pub fn is_ignored_output(path: &Path, is_file: bool) -> bool {
    let name = file_name(path);
    let is_compiled = !name.contains('.')
        || listed("js mjs cjs css wasm jar zip gz", ending(name))
        || name.ends_with(".d.ts");
    let is_settings = name.contains("local") || name.contains("config") || name.contains("secret");
    is_output(path)
        || names(path).any(|name| listed(IGNORED_OUTPUT, name) || name.ends_with("cache"))
        || (is_file && is_compiled && !is_settings)
}

/// Whether nothing is lost with a path that git ignores.
pub fn can_be_made_again(path: &Path, is_file: bool) -> bool {
    is_cache(path) || is_leftover(path) || (is_ignored_output(path, is_file) && !is_precious(path))
}

/// Whether a file holds credentials or data, wherever it lies.
pub fn is_precious(path: &Path) -> bool {
    let name = file_name(path);
    (listed(DATABASE_ENDINGS, ending(name)) && !is_scratch_file(name))
        || is_credential_file(&path.to_string_lossy())
}

/// Whether a name says that the thing exists for tests: `shop_test`, `tmp-db`.
pub fn is_scratch_name(name: &str) -> bool {
    is_scratch_file(name) || (has_word(name, "ci") && !is_production_name(name))
}

/// The same for a file, where `ci` more often means that it holds what CI found.
pub fn is_scratch_file(name: &str) -> bool {
    has_word(name, "test tests testing testdb e2e tmp temp scratch") && !is_production_name(name)
}

pub fn is_production_name(name: &str) -> bool {
    has_word(name, "prod production live")
}

fn has_word(name: &str, words: &str) -> bool {
    name.split(|next: char| !next.is_ascii_alphanumeric())
        .any(|word| listed(words, &word.to_ascii_lowercase()))
}

pub fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or("")
}

pub fn names(path: &Path) -> impl Iterator<Item = &str> {
    path.iter().filter_map(|name| name.to_str())
}

fn ending(name: &str) -> &str {
    name.rsplit_once('.').map_or("", |(_, ending)| ending)
}
