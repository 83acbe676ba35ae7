//! Which database a project uses, from its dependencies and settings.

use wont_shell::listed;

use super::{Layout, paths};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Database {
    /// PostgreSQL, alone or beside another.
    Postgres,
    Other,
    Unknown,
}

/// Files that name drivers, images or connection strings. Lock files list drivers that go unused.
const WITNESSES: &str = "package.json Cargo.toml go.mod pyproject.toml requirements.txt Pipfile Gemfile composer.json \
    pom.xml build.gradle build.gradle.kts mix.exs docker-compose.yml docker-compose.yaml compose.yml compose.yaml \
    .env .env.example schema.prisma migration_lock.toml database.yml drizzle.config.ts drizzle.config.js knexfile.js \
    knexfile.ts alembic.ini settings.py sqlc.yaml sqlc.yml flyway.conf wrangler.toml wrangler.jsonc appsettings.json";
/// Settings in which a migration tool names its one database, whatever drivers are installed.
const DIALECT_SETTINGS: &str =
    "drizzle.config.ts drizzle.config.js schema.prisma migration_lock.toml sqlc.yaml sqlc.yml";
const POSTGRES: &str = "postgres postgresql postgis pgsql pg pgx pq psycopg psycopg2 asyncpg npgsql postgrex \
    supabase neondatabase pglite pgvector timescaledb";
const OTHERS: &str = "mysql mysql2 mysqlclient pymysql aiomysql myxql trilogy mariadb planetscale sqlite sqlite3 aiosqlite \
    rusqlite libsql turso d1 mssql sqlserver tedious oracledb ojdbc8 ojdbc11 clickhouse duckdb snowflake bigquery";

impl Layout<'_> {
    /// The database that a file is for: the one that its path names, or else the nearest folder's
    /// drivers and settings, or else the project's.
    pub fn database_of(&self, path: &str) -> Database {
        for part in path.rsplit('/').skip(1).chain([paths::name(path)]) {
            let named = named_in(part);
            // A migration may be named after what it moves away from: `003_import_from_mysql.sql`.
            if named != Database::Unknown && !part.starts_with(|it: char| it.is_ascii_digit()) {
                return named;
            }
        }
        let mut nearest = paths::upward(paths::parent(path))
            .filter(|folder| !folder.is_empty())
            .map(|folder| self.database_in(folder));
        nearest.find(|found| *found != Database::Unknown).unwrap_or_else(|| self.database())
    }

    /// Looks at the root and two levels beneath it, which takes in `apps/api` and `prisma`.
    pub(super) fn find_database(&self) -> Database {
        if self.has_any("", "supabase") {
            return Database::Postgres;
        }
        let mut folders = vec![String::new()];
        for inner in self.subfolders("") {
            if listed("apps packages services crates src backend server api", &inner) {
                folders.extend(self.subfolders(&inner));
            }
            folders.push(inner);
        }
        let mut found = Database::Unknown;
        for folder in &folders {
            match self.database_in(folder) {
                Database::Postgres => return Database::Postgres,
                Database::Other => found = Database::Other,
                Database::Unknown => {}
            }
        }
        found
    }

    fn database_in(&self, folder: &str) -> Database {
        let mut found = Database::Unknown;
        let names = self.names(folder);
        for name in names.iter().filter(|name| listed(DIALECT_SETTINGS, name)) {
            let named = named_in(&self.text(folder, name));
            if named != Database::Unknown {
                return named;
            }
        }
        for name in names.iter().filter(|name| listed(WITNESSES, name) || name.ends_with(".csproj"))
        {
            match named_in(&self.text(folder, name)) {
                Database::Postgres => return Database::Postgres,
                Database::Other => found = Database::Other,
                Database::Unknown => {}
            }
        }
        found
    }
}

fn named_in(text: &str) -> Database {
    let text = text.to_ascii_lowercase();
    let lines = text
        .lines()
        .map(str::trim_start)
        .filter(|line| !line.starts_with('#') && !line.starts_with("//"));
    let words = || {
        lines
            .clone()
            .flat_map(|line| line.split(|letter: char| !letter.is_ascii_alphanumeric()))
            .filter(|word| word.len() > 1)
    };
    if words().any(|word| listed(POSTGRES, word)) {
        Database::Postgres
    } else if words().any(|word| listed(OTHERS, word)) {
        Database::Other
    } else {
        Database::Unknown
    }
}
