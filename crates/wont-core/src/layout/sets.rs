//! The named sets of files, told from a path alone.

use serde::{Deserialize, Serialize};

use wont_shell::listed;

use super::ecosystem::Ecosystem;
use super::paths;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Set {
    Tests,
    /// Code that people write and tests cover: no tests, migrations, settings or generated files.
    Source,
    Docs,
    Migrations,
    /// Schemas, migrations, public interfaces and deployment.
    Architecture,
}

impl Set {
    pub fn detects(self, path: &str) -> bool {
        let lowercase = path.to_ascii_lowercase();
        let file = File::new(path, &lowercase);
        !file.is_foreign()
            && match self {
                Self::Tests => file.is_test(),
                Self::Source => file.is_source(),
                Self::Docs => file.is_doc(),
                Self::Migrations => file.is_migration(),
                Self::Architecture => file.is_migration() || file.is_architecture(),
            }
    }
}

/// Whether the test is named after the source file, or after its folder where the file's own name
/// says nothing, as with `index.ts` and `mod.rs`.
pub fn is_test_of(test_path: &str, source_path: &str) -> bool {
    let languages = (Ecosystem::of_file(test_path), Ecosystem::of_file(source_path));
    if !Set::Tests.detects(test_path)
        || matches!(languages, (Some(test), Some(source)) if test != source)
    {
        return false;
    }
    let is_beside = paths::parent(test_path) == paths::parent(source_path);
    let names_nothing = listed("test tests", paths::stem_and_extension(test_path).0);
    (is_beside && names_nothing) || subject(test_path) == subject(source_path)
}

/// What a file is about: its name without marks of a test, case or separators.
fn subject(path: &str) -> String {
    let mut upward = path.rsplit('/').map(|part| part.split('.').next().unwrap_or(part));
    let is_telling =
        |part: &&str| !listed("index mod __init__ main lib src test tests __tests__ spec", part);
    let stem = upward.find(is_telling).unwrap_or_default();
    let stem = TEST_PREFIXES.iter().find_map(|prefix| stem.strip_prefix(prefix)).unwrap_or(stem);
    let stem = TEST_SUFFIXES
        .iter()
        .chain(CLASS_SUFFIXES)
        .find_map(|suffix| stem.strip_suffix(suffix))
        .unwrap_or(stem);
    stem.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

const TEST_PREFIXES: &[&str] = &["test_", "test-"];
const TEST_SUFFIXES: &[&str] = &["_test", "_tests", "-test", "_spec", "-spec", "_unittest"];
const CLASS_SUFFIXES: &[&str] = &["Test", "Tests", "TestCase", "IT", "Spec"];

/// A path in its parts, all in lower case but `spelt_stem`.
struct File<'a> {
    folders: Vec<&'a str>,
    name: &'a str,
    stem: &'a str,
    spelt_stem: &'a str,
    extension: &'a str,
    language: Option<Ecosystem>,
}

impl<'a> File<'a> {
    fn new(path: &'a str, lowercase: &'a str) -> Self {
        let (stem, extension) = paths::stem_and_extension(lowercase);
        Self {
            folders: paths::parent(lowercase)
                .split('/')
                .filter(|part| !matches!(*part, "" | "."))
                .collect(),
            name: paths::name(lowercase),
            stem,
            spelt_stem: paths::stem_and_extension(path).0,
            extension,
            language: Ecosystem::of_file(lowercase),
        }
    }

    fn is_under(&self, names: &str) -> bool {
        self.folders.iter().any(|folder| listed(names, folder))
    }

    /// Under one of these folders, and not because a module of the code happens to have that name.
    fn is_under_outside_code(&self, names: &str) -> bool {
        let is_code_root = |folder: &str| listed("src lib app internal pkg cmd sources", folder);
        self.folders
            .iter()
            .take_while(|folder| !is_code_root(folder))
            .any(|folder| listed(names, folder))
    }

    fn is_code(&self) -> bool {
        let others =
            "sh bash zsh ps1 lua pl pm r jl ml mli erl elm nim cr sol gd gleam v sv sql bats";
        self.language.is_some() || listed(others, self.extension)
    }

    fn is_prose(&self) -> bool {
        listed("md mdx markdown rst adoc asciidoc org", self.extension)
    }

    /// Vendored, installed, built or generated.
    fn is_foreign(&self) -> bool {
        let generated = [
            ".min",
            ".pb",
            ".pb.gw",
            "_pb",
            "_pb2",
            "_pb2_grpc",
            ".g",
            ".gen",
            "_gen",
            ".generated",
            "_generated",
            ".freezed",
            ".designer",
        ];
        self.is_under(
            "node_modules bower_components third_party third-party .venv venv site-packages __pycache__ .git .tox \
             .next .nuxt .svelte-kit .turbo .gradle .terraform .yarn generated __generated__",
        ) || self.is_under_outside_code("vendor target dist build _build out obj coverage deps pods gen")
            || (self.is_code() && generated.iter().any(|suffix| self.stem.ends_with(suffix)))
            || self.name.starts_with("zz_generated")
    }

    fn is_test(&self) -> bool {
        let is_test_folder = |folder: &&str| {
            listed(
                "test tests __tests__ __test__ __mocks__ __snapshots__ __fixtures__ testdata e2e cypress \
                 androidtest commontest jvmtest integrationtest testfixtures uitests unittests",
                folder,
            ) || [".tests", ".test", ".unittests", ".integrationtests", "_tests", "-tests", "_test"]
                .iter()
                .any(|suffix| folder.ends_with(suffix))
        };
        let is_named_as_class = matches!(
            self.language,
            Some(Ecosystem::Jvm | Ecosystem::DotNet | Ecosystem::Php | Ecosystem::Swift)
        ) && !self.is_under("main")
            && CLASS_SUFFIXES[..3].iter().any(|suffix| self.spelt_stem.ends_with(suffix));
        let is_named = match self.language {
            Some(Ecosystem::Go) => self.stem.ends_with("_test"),
            Some(Ecosystem::Rust) => {
                self.stem.ends_with("_test")
                    || self.stem.ends_with("_tests")
                    || listed("test tests", self.stem)
            }
            _ => {
                listed("test tests conftest", self.stem)
                    || (self.language != Some(Ecosystem::JavaScript)
                        && self.stem.starts_with("test_"))
                    || self.stem.ends_with("_test")
                    || self.stem.ends_with("_unittest")
                    || self.name.ends_with("_spec.rb")
                    || self
                        .stem
                        .split('.')
                        .skip(1)
                        .any(|part| listed("test spec cy e2e e2e-spec test-d", part))
            }
        };
        self.folders.iter().any(is_test_folder) && self.stem != "readme"
            || (self.is_code()
                && (is_named || is_named_as_class || self.is_under_outside_code("spec specs")))
            || listed("feature bats snap", self.extension)
    }

    fn is_source(&self) -> bool {
        let is_setting = self.name.starts_with('.')
            || (self.language == Some(Ecosystem::JavaScript)
                && self.stem.ends_with(".config")
                && !self.is_under("src"))
            || listed("setup.py noxfile.py", self.name);
        self.is_code()
            && !is_setting
            && !self.folders.iter().any(|folder| folder.starts_with('.'))
            && !self.folders.first().is_some_and(|folder| listed("docs doc", folder))
            && !self.is_test()
            && !self.is_migration()
            && !listed("schema.rb structure.sql", self.name)
    }

    fn is_doc(&self) -> bool {
        let is_classic =
            listed("readme changelog changes contributing architecture news history", self.stem)
                && matches!(self.extension, "" | "txt");
        // Prompts for agents and templates for forms tell a reader nothing about the project.
        let is_tooling = self.is_under(".claude .cursor .codex .gemini .wont issue_template")
            || self.stem == "pull_request_template";
        let is_in_manual =
            self.is_under_outside_code("docs doc documentation adr man") && !self.is_code();
        (self.is_prose() || is_classic || is_in_manual) && !is_tooling && !self.is_test()
    }

    fn is_migration(&self) -> bool {
        let is_sql = listed("sql pgsql psql", self.extension);
        let has_pair = |pair: [&str; 2]| self.folders.array_windows().any(|found| *found == pair);
        let is_numbered = |name: &str| {
            name.trim_start_matches(['v', 'm']).starts_with(|first: char| first.is_ascii_digit())
        };
        let is_step = is_sql
            || is_numbered(self.name)
            || self.name.starts_with("version")
            || self.name.starts_with("migration2");
        // Code in a folder named `migrations` may as well be the tool that runs them.
        let is_in_place = (self.is_under("migrations migration migrate")
            && is_step
            && (self.is_code() || is_sql))
            || (self.folders.last() == Some(&"migrations")
                && self.is_code()
                && !self.is_under("src lib internal pkg")
                && !listed("__init__ index env mod", self.stem))
            || ((has_pair(["alembic", "versions"]) || has_pair(["migrations", "versions"]))
                && self.extension == "py")
            || (has_pair(["db", "changelog"]) && !self.is_prose())
            || (is_sql && self.is_under("drizzle evolutions"));
        let is_named = is_sql
            && (self.stem.ends_with(".up")
                || self.stem.ends_with(".down")
                || (is_numbered(self.stem)
                    && self.stem.starts_with('v')
                    && self.stem.contains("__")));
        (is_in_place || is_named) && !self.is_test()
    }

    fn is_architecture(&self) -> bool {
        (self.is_schema() || self.is_interface() || self.is_deployment())
            && !self.is_test()
            && !self.is_prose()
            && !self.is_under(".devcontainer")
    }

    fn is_schema(&self) -> bool {
        let is_named = listed("schema structure", self.stem) || self.is_under("schema schemas");
        listed("prisma dbml", self.extension)
            || (is_named && self.extension == "sql")
            || (is_named
                && self.is_code()
                && self.is_under("db database drizzle convex")
                && self.stem != "index")
    }

    fn is_interface(&self) -> bool {
        let names_a_contract = |word| listed("openapi swagger asyncapi", word);
        let is_contract = self.stem.split(['.', '-', '_']).any(names_a_contract)
            || self.is_under("openapi asyncapi");
        listed(
            "proto thrift avsc avdl capnp fbs smithy wsdl xsd wit tsp raml graphqls",
            self.extension,
        ) || (listed("graphql gql", self.extension)
            && (self.stem.contains("schema") || self.is_under("schema schemas typedefs")))
            || (listed("yaml yml json", self.extension)
                && !self.name.starts_with('.')
                && (is_contract || self.stem.ends_with(".schema")))
    }

    fn is_deployment(&self) -> bool {
        let is_yaml = listed("yaml yml", self.extension);
        let first_word = self.name.split('.').next().unwrap_or_default();
        (!self.is_code() && listed("dockerfile containerfile procfile caddyfile", first_word))
            || listed("dockerfile tf bicep nomad", self.extension)
            || (is_yaml && (first_word.starts_with("docker-compose") || listed("compose serverless render skaffold kustomization chart helmfile pulumi cloudbuild", first_word)))
            || listed("fly.toml vercel.json netlify.toml wrangler.toml wrangler.json wrangler.jsonc railway.json railway.toml cdk.json nginx.conf terragrunt.hcl deploy.yml", self.name)
            || (is_yaml && self.is_under("k8s kubernetes helm charts kustomize deploy deployment deployments infra infrastructure ansible cloudformation"))
            || (is_yaml && self.is_under("workflows") && self.stem.contains("deploy"))
    }
}
