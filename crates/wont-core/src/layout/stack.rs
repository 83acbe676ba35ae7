//! What a project is written in and built with.

use wont_shell::listed;

use super::ecosystem::Ecosystem;
use super::{Layout, paths};

/// Each name, and the extensions of its files.
const LANGUAGES: [(&str, &str); 21] = [
    ("Rust", "rs"),
    ("Go", "go"),
    ("Python", "py pyi pyx"),
    ("TypeScript", "ts tsx mts cts"),
    ("JavaScript", "js jsx mjs cjs"),
    ("Vue", "vue"),
    ("Svelte", "svelte"),
    ("Ruby", "rb"),
    ("PHP", "php"),
    ("Java", "java"),
    ("Kotlin", "kt"),
    ("Scala", "scala"),
    ("C#", "cs"),
    ("Elixir", "ex exs"),
    ("Swift", "swift"),
    ("Dart", "dart"),
    ("Zig", "zig"),
    ("Haskell", "hs"),
    ("C", "c"),
    ("C++", "cc cpp cxx hpp"),
    ("Shell", "sh bash zsh"),
];
/// Each manifest, and the dependencies in it that shape a project.
const FRAMEWORKS: [(&str, &str); 9] = [
    (
        "package.json",
        "next nuxt astro react react-native vue svelte @angular/core express fastify hono @nestjs/core \
        electron prisma drizzle-orm @supabase/supabase-js tailwindcss vite",
    ),
    ("Cargo.toml", "tokio axum actix-web rocket tauri bevy leptos sqlx diesel clap"),
    ("go.mod", "gin echo fiber chi cobra gorm grpc"),
    ("pyproject.toml", PYTHON_FRAMEWORKS),
    ("requirements.txt", PYTHON_FRAMEWORKS),
    ("Gemfile", "rails sinatra sidekiq"),
    ("composer.json", "laravel symfony"),
    ("pom.xml", "spring-boot-starter-parent quarkus-bom"),
    ("mix.exs", "phoenix ecto"),
];
const PYTHON_FRAMEWORKS: &str =
    "django flask fastapi sqlalchemy pydantic celery pandas torch streamlit";

pub fn language_of(path: &str) -> Option<&'static str> {
    let (_, extension) = paths::stem_and_extension(path);
    LANGUAGES.iter().find(|(_, extensions)| listed(extensions, extension)).map(|(name, _)| *name)
}

impl Layout<'_> {
    /// The well-known frameworks that a folder's manifests depend on.
    pub fn frameworks(&self, folder: &str) -> Vec<&'static str> {
        let mut found = Vec::new();
        for (manifest, names) in
            FRAMEWORKS.iter().filter(|(manifest, _)| self.has_any(folder, manifest))
        {
            let (text, json) =
                (self.text(folder, manifest).to_lowercase(), self.json(folder, manifest));
            let depends_on = |name: &&str| match *manifest {
                "package.json" => {
                    ["dependencies", "devDependencies"].iter().any(|key| !json[key][name].is_null())
                }
                _ => text.lines().any(|line| declares(line, name)),
            };
            found.extend(names.split_whitespace().filter(depends_on));
        }
        found
    }

    /// The command that builds a folder, for a file of this path's language.
    pub fn build_command(&self, folder: &str, like: &str) -> Option<String> {
        let has = |names| self.has_any(folder, names);
        let script = || {
            let has_script = self.json(folder, "package.json")["scripts"]["build"].is_string();
            has_script.then(|| format!("{} run build", self.package_manager(folder)))
        };
        let usual = || {
            let command = match Ecosystem::of_file(like)? {
                Ecosystem::Rust if has("Cargo.toml") => "cargo build",
                Ecosystem::Go if has("go.mod") => "go build ./...",
                Ecosystem::Jvm if has("gradlew") => "./gradlew build",
                Ecosystem::Jvm if has("mvnw") => "./mvnw package",
                Ecosystem::Jvm if has("pom.xml") => "mvn package",
                Ecosystem::DotNet if self.has_manifest(folder, Ecosystem::DotNet) => "dotnet build",
                Ecosystem::Elixir if has("mix.exs") => "mix compile",
                Ecosystem::Swift if has("Package.swift") => "swift build",
                Ecosystem::Zig if has("build.zig") => "zig build",
                Ecosystem::C if has("CMakeLists.txt") => "cmake --build build",
                Ecosystem::C if has("Makefile") => "make",
                _ => return None,
            };
            Some(command.to_owned())
        };
        let is_script = Ecosystem::of_file(like) == Some(Ecosystem::JavaScript);
        is_script
            .then(script)
            .flatten()
            .or_else(|| self.task_command(folder, "build"))
            .or_else(usual)
    }
}

/// Whether a manifest's line names a dependency, and not the project, a comment or a description.
fn declares(line: &str, name: &str) -> bool {
    let line = line.trim_start();
    let is_about_itself = ["#", "//", "name", "description", "keywords", "module", "["]
        .iter()
        .any(|it| line.starts_with(it));
    let first_words =
        line.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)).filter(|it| !it.is_empty());
    let is_dependency = line.starts_with(name) || !line.contains(" = \"");
    !is_about_itself
        && is_dependency
        && !line.ends_with("indirect")
        && first_words.take(8).any(|word| word == name)
}
