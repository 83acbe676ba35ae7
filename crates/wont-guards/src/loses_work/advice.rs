//! The safer way, in the words of the tool that a command uses.

use wont_shell::listed;

/// Programs, and how to back up the database that they work on.
const BACKUPS: [(&str, &str); 6] = [
    ("psql pgcli dropdb pg_restore pg_dropcluster pg_resetwal", "pg_dump NAME > backup.sql"),
    ("mysql mariadb mycli mysqlsh mysqladmin mariadb-admin", "mysqldump NAME > backup.sql"),
    ("sqlite3 sqlite litecli sqlite-utils", "sqlite3 FILE '.backup backup.db'"),
    ("duckdb", "cp FILE backup.duckdb"),
    ("mongosh mongo mongorestore mongoimport", "mongodump --db NAME"),
    ("redis-cli valkey-cli keydb-cli iredis", "redis-cli --rdb backup.rdb"),
];

pub const MIRROR: &str = "See what would go with `--dry-run`, then leave out `--delete` or protect those files with `--exclude`.";

/// Programs, and a way to look before one of their destructive verbs. The rest get advice that names no tool.
const WAYS: [(&str, &str); 12] = [
    ("rsync", MIRROR),
    ("rclone restic borg s3cmd s5cmd azcopy", "See what would go first, with `--dry-run`."),
    ("gsutil", "See what would go first, as with `gsutil ls -r gs://BUCKET`."),
    (
        "kubectl oc",
        "See what would go with `--dry-run`; to restart, use `kubectl rollout restart deployment/NAME`.",
    ),
    (
        "helm helmfile",
        "See what would go with `helm get manifest NAME`; to go back, use `helm rollback NAME`.",
    ),
    (
        "terraform tofu terragrunt",
        "Show the plan instead, as with `terraform plan -destroy`, and let a person apply it.",
    ),
    (
        "pulumi",
        "Show the plan instead, with `pulumi destroy --preview-only`, and let a person apply it.",
    ),
    ("vagrant", "Stop it with `vagrant halt`, or keep it with `vagrant snapshot save NAME`."),
    ("gh", "Archive it instead, as with `gh repo archive NAME`, or let a person do this."),
    ("supabase", "Back it up first with `supabase db dump`, or migrate forward instead."),
    ("heroku", "Back it up first, as with `heroku pg:backups:capture`, and let a person do this."),
    ("zfs zpool", "See what would go with `-nv`, and take a snapshot first."),
];

/// A sentence that ends in the other choice that there is.
pub fn back_up(program: &str, otherwise: &str) -> String {
    match BACKUPS.iter().find(|(programs, _)| listed(programs, program)) {
        Some((_, command)) => format!("Back it up first, as with `{command}`, or {otherwise}."),
        None => format!("Back it up first, or {otherwise}."),
    }
}

pub fn for_tool(program: &str) -> Option<String> {
    if BACKUPS.iter().any(|(programs, _)| listed(programs, program)) {
        return Some(back_up(program, "work on one that only tests use"));
    }
    WAYS.iter().find(|(programs, _)| listed(programs, program)).map(|(_, way)| (*way).to_owned())
}
