use std::path::PathBuf;

use wont_shell::{FileKind, Invocation};

use super::*;

/// Files by their path from the root, with their text.
struct Tree<'a>(&'a [(&'a str, &'a str)]);

const ROOT: &str = "/shop";

impl Host for Tree<'_> {
    fn list(&self, folder: &Path) -> Option<Vec<String>> {
        let folder = folder.strip_prefix(ROOT).ok()?;
        let first_part = |path: &str| {
            Some(Path::new(path).strip_prefix(folder).ok()?.iter().next()?.to_str()?.to_owned())
        };
        Some(self.0.iter().filter_map(|(path, _)| first_part(path)).collect())
    }
    fn read(&self, file: &Path) -> Option<String> {
        self.0
            .iter()
            .find(|(path, _)| Path::new(ROOT).join(path) == file)
            .map(|(_, text)| (*text).to_owned())
    }
    fn home(&self) -> Option<&Path> {
        None
    }
    fn variable(&self, _: &str) -> Option<String> {
        None
    }
    fn kind(&self, _: &Path) -> Option<FileKind> {
        None
    }
    fn resolve(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }
    fn worktree(&self, _: &Path) -> Option<PathBuf> {
        None
    }
}

fn invocation(line: &str) -> Invocation {
    let words = shlex::split(line).unwrap();
    Invocation::new(&words[0], &words[1..])
}

#[test]
fn paths_fall_into_their_sets() {
    use Set::*;
    let cases: [(&[Set], &str); 6] = [
        (
            &[Source],
            "src/main.rs lib/cart.rb app/Models/User.php src/build/plan.ts src/latest.py src/schema.ts pkg/test_helpers.go \
            src/main/java/com/example/Contest.java Shop/Cart.cs src/migrations/runner.rs web/src/App.vue scripts/deploy.sh src/app/app.config.ts",
        ),
        (
            &[Tests],
            "tests/it/main.rs src/cart/tests.rs cart_test.go src/cart.test.tsx test_cart.py conftest.py spec/cart_spec.rb \
            src/test/java/CartTest.java Shop.Tests/Cart.cs tests/fixtures/schema.prisma src/__tests__/a.js tests/migrations/001.sql",
        ),
        (
            &[Docs],
            "README.md CHANGELOG docs/api.html specs/plan.md db/migrations/README.md CLAUDE.md",
        ),
        (
            &[Migrations, Architecture],
            "supabase/migrations/1_a.sql prisma/migrations/1_a/migration.sql db/migrate/2024_a.rb shop/migrations/0001_initial.py \
            alembic/versions/ab12_a.py src/main/resources/db/migration/V1__a.sql drizzle/0000_a.sql src/migrations/170-a.ts Data/Migrations/2024_A.cs",
        ),
        (
            &[Architecture],
            "prisma/schema.prisma db/schema.rb api/openapi.yaml proto/cart.proto schema.graphql Dockerfile docker-compose.prod.yml \
            infra/main.tf k8s/web.yaml fly.toml .github/workflows/deploy.yml",
        ),
        (
            &[],
            "node_modules/a/index.js node_modules/a/README.md vendor/a/a.go dist/app.js cart.pb.go app.min.js target/debug/build/a.rs \
            Cargo.lock package.json vite.config.ts requirements.txt .github/workflows/ci.yml .claude/commands/go.md src/queries/cart.graphql",
        ),
    ];
    for (expected, paths) in cases {
        for path in paths.split_whitespace() {
            let found: Vec<Set> = [Tests, Source, Docs, Migrations, Architecture]
                .into_iter()
                .filter(|set| set.detects(path))
                .collect();
            assert_eq!(found, expected, "{path}");
        }
    }
    assert_eq!(("Tests".parse(), Source.to_string().as_str()), (Ok(Tests), "source"));
}

#[test]
fn a_test_is_paired_with_its_source() {
    for (test, source) in [
        ("tests/test_cart.py", "shop/cart.py"),
        ("src/Cart/Cart.test.tsx", "src/Cart/index.tsx"),
        ("src/test/java/CartTest.java", "src/main/java/Cart.java"),
        ("spec/line_item_spec.rb", "app/line_item.rb"),
        ("src/cart/tests.rs", "src/cart/total.rs"),
    ] {
        assert!(is_test_of(test, source), "{test}");
    }
    for (test, source) in
        [("test_cart.py", "price.py"), ("cart.test.ts", "cart.py"), ("lib/cart.py", "cart.py")]
    {
        assert!(!is_test_of(test, source), "{test}");
    }
}

#[test]
fn only_commands_that_run_tests_count() {
    let runs = "cargo +nightly test -p a, cargo nextest run, go test ./..., python3 -m pytest, python manage.py test, npm t, \
        npm -w web run test:unit, pnpm --filter web test, yarn workspace web test, bun test, node --test, make -j4 test, \
        ./gradlew :app:testDebugUnitTest, mvn -q verify, php artisan test, mise run test, ./run_tests.sh, nx run web:test";
    let others = "cargo test --no-run, pytest --collect-only, jest --help, cargo build, test -f a, npm install test, \
        npm run test:watch, npm run build, make -n test, mvn package -DskipTests, gradle build -x test, tox -e lint, \
        python -c test, node server.js, git commit -m test, vitest list, go test -c, python -m pip install pytest";
    for (lines, expected) in [(runs, true), (others, false)] {
        for line in lines.split(", ") {
            assert_eq!(runs_tests(&invocation(line)), expected, "{line}");
        }
    }
}

const JEST: &str = r#"{"name": "@shop/web", "scripts": {"test": "jest"}}"#;

/// The folder and the command for a file, as `folder: command`.
#[track_caller]
fn assert_package(files: &[(&str, &str)], path: &str, expected: &str) {
    let Package { folder, test_command } =
        Layout::new(Path::new(ROOT), &Tree(files)).package_of(path);
    assert_eq!(format!("{folder}: {}", test_command.as_deref().unwrap_or("none")), expected);
}

#[test]
fn a_package_has_the_command_that_its_files_call_for() {
    assert_package(
        &[("Cargo.toml", ""), ("cart/Cargo.toml", "")],
        "cart/src/lib.rs",
        "cart: cargo test",
    );
    assert_package(
        &[("pnpm-lock.yaml", ""), ("web/package.json", JEST)],
        "web/a.ts",
        "web: pnpm test",
    );
    assert_package(
        &[("bun.lock", ""), ("package.json", &format!("\u{feff}{JEST}"))],
        "a.ts",
        ": bun run test",
    );
    assert_package(&[("package.json", JEST), ("ui/package.json", "{}")], "ui/a.ts", ": npm test");
    assert_package(
        &[(
            "package.json",
            r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#,
        )],
        "a.js",
        ": none",
    );
    let both =
        [("package.json", JEST), ("pyproject.toml", ""), ("uv.lock", ""), ("tests/test_a.py", "")];
    assert_package(&both, "a.py", ": uv run pytest");
    assert_package(&both, "a.ts", ": npm test");
    assert_package(&[("pyproject.toml", "")], "a.py", ": none");
    assert_package(&[("test_a.py", "")], "shop/a.py", ": pytest");
    assert_package(&[("manage.py", "")], "shop/a.py", ": python manage.py test");
    assert_package(
        &[("go.mod", ""), ("Makefile", "build:\r\ntest: build\r\n\tgo test")],
        "a.go",
        ": make test",
    );
    assert_package(
        &[("go.mod", ""), ("Makefile", "test := 1\ntest-all:")],
        "a.go",
        ": go test ./...",
    );
    assert_package(&[("justfile", "test *args:")], "a.lua", ": just test");
    assert_package(&[("mise.toml", "[tasks.test]")], "a.c", ": mise run test");
    assert_package(&[("Gemfile", ""), ("spec/a_spec.rb", "")], "lib/a.rb", ": bundle exec rspec");
    assert_package(
        &[("gradlew", ""), ("app/build.gradle", ""), ("app/src/test/A.kt", "")],
        "app/src/main/A.kt",
        "app: ../gradlew test",
    );
    assert_package(
        &[("Shop.sln", "Shop.Tests.csproj"), ("Shop/Shop.csproj", "")],
        "Shop/A.cs",
        ": dotnet test",
    );
    assert_package(
        &[("composer.json", "{}"), ("phpunit.xml", "")],
        "src/A.php",
        ": vendor/bin/phpunit",
    );
}

/// Each run is `folder $ command => the folders that it covers`.
#[track_caller]
fn assert_coverage(files: &[(&str, &str)], sources: &str, runs: &[&str]) {
    let tree = Tree(files);
    let layout = Layout::new(Path::new(ROOT), &tree);
    for run in runs {
        let (folder, rest) = run.split_once("$ ").unwrap();
        let (line, expected) = rest.split_once(" =>").unwrap();
        let packages = sources.split(' ').map(|source| layout.package_of(source));
        let covered =
            packages.filter(|package| layout.covers(&invocation(line), folder.trim(), package));
        assert_eq!(
            covered.map(|package| format!(" {}", package.folder)).collect::<String>(),
            expected,
            "{run}"
        );
    }
}

#[test]
fn a_cargo_run_covers_the_crates_that_it_selects() {
    let files = [
        ("Cargo.toml", "[workspace]"),
        ("a/Cargo.toml", "package.name = 'shop-a'"),
        ("b/Cargo.toml", "package.name = 'shop-b'"),
        ("web/package.json", JEST),
    ];
    assert_coverage(
        &files,
        "a/lib.rs b/lib.rs web/a.ts",
        &[
            "$ cargo test => a b",
            "a/src $ cargo test => a",
            "a $ cargo test --workspace => a b",
            "$ cargo test -p shop-b => b",
            "$ cargo test --workspace --exclude shop-a => b",
            "$ cargo test --manifest-path /shop/a/Cargo.toml => a",
            "$ cargo test --no-run =>",
            "$ make test => a b web",
            "$ make -C web test => web",
        ],
    );
}

#[test]
fn a_javascript_run_covers_the_workspaces_that_it_selects() {
    let root = r#"{"workspaces": ["apps/*"], "scripts": {"test": "CI=1 turbo run test", "test:web": "cd apps/web && npm test"}}"#;
    let files = [
        ("package.json", root),
        ("apps/web/package.json", JEST),
        ("apps/api/package.json", r#"{"scripts": {"test": "vitest"}}"#),
        ("ml/pyproject.toml", ""),
        ("ml/tests/a.py", ""),
    ];
    assert_coverage(
        &files,
        "apps/web/a.ts apps/api/a.ts ml/a.py",
        &[
            "$ npm test => apps/web apps/api",
            "$ npm run test:web => apps/web",
            "apps/api $ npm test => apps/api",
            "$ pnpm --filter @shop/web test => apps/web",
            "$ pnpm -r --filter=!@shop/web test => apps/api",
            "$ npm test -w apps/api => apps/api",
            "$ yarn workspace @shop/web test => apps/web",
            "$ vitest run apps/api => apps/api",
            "$ npm --prefix apps/web test => apps/web",
            "$ pytest ml/tests/a.py::test_a => ml",
            "$ pytest => ml",
            "apps/web $ pytest =>",
        ],
    );
}

#[test]
fn go_and_jvm_runs_cover_their_modules() {
    let files = [
        ("a/go.mod", ""),
        ("b/go.mod", ""),
        ("pom.xml", ""),
        ("c/pom.xml", ""),
        ("c/src/test/A", ""),
        ("d/pom.xml", ""),
        ("d/src/test/A", ""),
    ];
    assert_coverage(
        &files,
        "a/a.go b/a.go c/A.java d/A.java",
        &[
            "a $ go test ./... => a",
            "$ go test ./b/... => b",
            "$ mvn test => c d",
            "$ mvn -pl d test => d",
            "$ gradlew :c:test => c",
        ],
    );
}

#[test]
fn the_database_is_read_from_drivers_and_settings() {
    let database = |files| Layout::new(Path::new(ROOT), &Tree(files)).database();
    assert_eq!(database(&[("package.json", "{}")]), Database::Unknown);
    assert_eq!(
        database(&[("prisma/schema.prisma", "// or postgresql\nprovider = \"sqlite\"")]),
        Database::Other
    );
    assert_eq!(database(&[("apps/api/package.json", "\"mysql2\"")]), Database::Other);
    assert_eq!(database(&[("Gemfile", "gem 'sqlite3'\ngem 'pg'")]), Database::Postgres);
}
