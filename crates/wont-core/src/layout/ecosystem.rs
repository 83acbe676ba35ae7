//! Languages, grouped by the tools that build and test them.

use wont_shell::listed;

use super::paths;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Ecosystem {
    Rust,
    Go,
    Python,
    Ruby,
    Php,
    Jvm,
    DotNet,
    Elixir,
    Swift,
    Dart,
    Zig,
    Haskell,
    JavaScript,
    C,
}

impl Ecosystem {
    /// JavaScript and C come last: their manifests often stand beside another language's.
    pub(super) const ALL: [Self; 14] = [
        Self::Rust,
        Self::Go,
        Self::Python,
        Self::Ruby,
        Self::Php,
        Self::Jvm,
        Self::DotNet,
        Self::Elixir,
        Self::Swift,
        Self::Dart,
        Self::Zig,
        Self::Haskell,
        Self::JavaScript,
        Self::C,
    ];

    pub(super) fn of_file(path: &str) -> Option<Self> {
        let extension = paths::stem_and_extension(path).1.to_ascii_lowercase();
        Self::ALL.into_iter().find(|ecosystem| listed(ecosystem.extensions(), &extension))
    }

    pub(super) fn is_manifest(self, name: &str) -> bool {
        let names = match self {
            Self::Rust => "Cargo.toml",
            Self::Go => "go.mod",
            Self::Python => {
                "pyproject.toml setup.py setup.cfg Pipfile requirements.txt manage.py tox.ini pytest.ini"
            }
            Self::Ruby => "Gemfile .gemspec",
            Self::Php => "composer.json",
            Self::Jvm => {
                "pom.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts build.sbt project.clj"
            }
            Self::DotNet => ".csproj .fsproj .vbproj .sln .slnx",
            Self::Elixir => "mix.exs",
            Self::Swift => "Package.swift",
            Self::Dart => "pubspec.yaml",
            Self::Zig => "build.zig",
            Self::Haskell => "stack.yaml .cabal",
            Self::JavaScript => "package.json deno.json deno.jsonc",
            Self::C => "CMakeLists.txt meson.build",
        };
        names.split(' ').any(|manifest| {
            if manifest.starts_with('.') { name.ends_with(manifest) } else { name == manifest }
        })
    }

    fn extensions(self) -> &'static str {
        match self {
            Self::Rust => "rs",
            Self::Go => "go",
            Self::Python => "py pyi pyx",
            Self::Ruby => "rb rake erb",
            Self::Php => "php",
            Self::Jvm => "java kt scala groovy clj cljc cljs",
            Self::DotNet => "cs fs vb razor cshtml",
            Self::Elixir => "ex exs heex",
            Self::Swift => "swift",
            Self::Dart => "dart",
            Self::Zig => "zig",
            Self::Haskell => "hs",
            Self::JavaScript => "js jsx mjs cjs ts tsx mts cts vue svelte astro",
            Self::C => "c h cc cpp cxx hh hpp hxx m mm cu",
        }
    }
}
