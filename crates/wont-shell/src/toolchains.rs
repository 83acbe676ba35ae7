//! What Wont knows of each language's tools by name. How a program reads its arguments is in `options` and `wrappers`.
//!
//! Each field is a list of names, separated by spaces.

use crate::listed;

struct Toolchain {
    /// The programs that install a project's packages.
    installers: &'static str,
    lock_files: &'static str,
    /// Folders and files in a project that only its tools write.
    caches: &'static str,
    /// The same, from the home folder.
    home_caches: &'static str,
}

/// The programs that run the scripts of a `package.json`, each with the files that show a project to use it.
/// Where a project has the files of several, the first counts.
pub const NODE_PACKAGE_MANAGERS: [(&str, &str); 4] = [
    ("pnpm", "pnpm-lock.yaml pnpm-workspace.yaml"),
    ("bun", "bun.lock bun.lockb"),
    ("yarn", "yarn.lock .yarnrc.yml"),
    ("npm", "package-lock.json"),
];

const NONE: Toolchain = Toolchain { installers: "", lock_files: "", caches: "", home_caches: "" };

const TOOLCHAINS: &[Toolchain] = &[
    // JavaScript
    Toolchain {
        installers: "npm pnpm yarn bun deno",
        lock_files: "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb",
        caches: "node_modules bower_components .next .nuxt .svelte-kit .astro .angular .docusaurus .turbo .vite \
            .parcel-cache .sass-cache .nyc_output .eslintcache .pnpm-store .serverless .expo .output \
            playwright-report storybook-static",
        home_caches: ".npm .yarn/cache .yarn/berry/cache .bun/install/cache .node-gyp .local/share/pnpm/store \
            Library/pnpm/store",
    },
    // Python
    Toolchain {
        installers: "pip pip3 uv poetry pdm pipenv",
        lock_files: "poetry.lock uv.lock Pipfile.lock",
        caches: "__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .venv .eggs \
            .ipynb_checkpoints htmlcov",
        ..NONE
    },
    // Rust
    Toolchain {
        installers: "cargo",
        lock_files: "Cargo.lock",
        home_caches: ".cargo/registry .cargo/git",
        ..NONE
    },
    // Go
    Toolchain { installers: "go", lock_files: "go.sum", home_caches: "go/pkg", ..NONE },
    // Ruby
    Toolchain { installers: "gem bundle", lock_files: "Gemfile.lock", ..NONE },
    // PHP
    Toolchain {
        installers: "composer",
        lock_files: "composer.lock",
        home_caches: ".composer/cache",
        ..NONE
    },
    // .NET
    Toolchain { installers: "dotnet", home_caches: ".nuget/packages", ..NONE },
    // The JVM
    Toolchain { caches: ".gradle", home_caches: ".m2/repository .ivy2/cache", ..NONE },
    // Dart
    Toolchain {
        lock_files: "pubspec.lock",
        caches: ".dart_tool",
        home_caches: ".pub-cache",
        ..NONE
    },
    // Swift
    Toolchain { lock_files: "Podfile.lock", caches: "DerivedData", ..NONE },
    // Elixir
    Toolchain { lock_files: "mix.lock", ..NONE },
    // Haskell
    Toolchain { caches: ".stack-work", ..NONE },
    // C, C++ and Zig
    Toolchain { caches: "CMakeFiles .zig-cache", home_caches: ".ccache", ..NONE },
    // Terraform
    Toolchain { caches: ".terraform .terragrunt-cache", ..NONE },
];

pub fn is_node_package_manager(program: &str) -> bool {
    NODE_PACKAGE_MANAGERS.iter().any(|(name, _)| *name == program)
}

pub fn is_installer(program: &str) -> bool {
    TOOLCHAINS.iter().any(|toolchain| listed(toolchain.installers, program))
}

pub fn is_lock_file(name: &str) -> bool {
    TOOLCHAINS.iter().any(|toolchain| listed(toolchain.lock_files, name))
}

pub fn is_cache(name: &str) -> bool {
    TOOLCHAINS.iter().any(|toolchain| listed(toolchain.caches, name))
}

/// Each from the home folder.
pub fn home_caches() -> impl Iterator<Item = &'static str> {
    TOOLCHAINS.iter().flat_map(|toolchain| toolchain.home_caches.split_whitespace())
}
