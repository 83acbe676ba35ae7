//! The destructive verbs of common tools.

pub struct Harm {
    /// Follows the command's name in a sentence.
    pub what: &'static str,
    pub safer: &'static str,
    /// Whether a target that is named for tests may be destroyed.
    pub spares_tests: bool,
}

pub struct Rule {
    pub programs: &'static str,
    /// Words that stand in a row. `a|b` is either, and `*` any text.
    pub words: &'static str,
    /// One of these must be given, if any is listed.
    pub flags: &'static str,
    /// Flags, or leading words, that make it harmless.
    pub unless: &'static str,
    pub harm: &'static Harm,
}

const fn harm(what: &'static str, safer: &'static str) -> Harm {
    Harm { what, safer, spares_tests: false }
}

const DATABASE: Harm = Harm {
    what: "wipes a database, with all the data in it.",
    safer: "Back it up first, or migrate forward instead. Wont allows this in a test environment that has its own database.",
    spares_tests: true,
};
const QUEUE: Harm = Harm {
    what: "throws away stored messages or keys.",
    safer: "Export them first, or name one that only tests use.",
    spares_tests: true,
};
const VOLUMES: Harm = harm(
    "would delete volumes here, and the databases and uploads in them.",
    "Leave the volumes: use `docker compose down` without its volume flag, or `docker image prune`.",
);
pub const CONTAINERS: Harm = harm(
    "deletes containers or machines in bulk, with all that was saved inside them.",
    "Name the one that should go, or only stop it.",
);
pub const CLUSTER: Harm = harm(
    "removes running workloads, and may take their data with them.",
    "List what would go first, and let a person remove it.",
);
pub const STACK: Harm = harm(
    "tears down infrastructure or the record of it, databases included.",
    "List what would go first, and let a person remove it.",
);
pub const CLOUD: Harm = harm(
    "deletes a cloud resource, with its data.",
    "Describe it and take a snapshot first, and let a person delete it.",
);
pub const STORAGE: Harm = harm(
    "deletes stored objects, which may have no other copy.",
    "List what would go first, and keep a copy of what has no other.",
);
pub const HOSTED: Harm = harm(
    "deletes something on a server that others rely on.",
    "Archive or deprecate it instead, or take a snapshot first.",
);
const DISK: Harm = harm(
    "destroys a volume, pool or account, with all its files.",
    "Take a snapshot or a backup first.",
);
const WORKTREE: Harm = harm(
    "throws away uncommitted work or rewrites history.",
    "Commit or shelve the changes first.",
);

const fn rule(harm: &'static Harm, programs: &'static str, words: &'static str) -> Rule {
    Rule { programs, words, flags: "", unless: "", harm }
}

impl Rule {
    const fn with(self, flags: &'static str) -> Self {
        Self { flags, ..self }
    }

    const fn unless(self, unless: &'static str) -> Self {
        Self { unless, ..self }
    }
}

pub const TASK_RUNNERS: &str =
    "rails rake make just task npm pnpm yarn bun mix mvn mvnw gradle gradlew";
const DOCKER: &str = "docker podman nerdctl";
const COMPOSE: &str = "docker podman nerdctl docker-compose podman-compose sail";
const TERRAFORM: &str = "terraform tofu terragrunt";
const DJANGO: &str = "python manage.py django-admin django";
const PHP: &str = "php artisan sail console symfony node ace";

pub const RULES: &[Rule] = &[
    rule(&DATABASE, "prisma", "migrate reset"),
    rule(&DATABASE, "prisma", "db push").with("--force-reset --accept-data-loss"),
    rule(
        &DATABASE,
        "rails rake",
        "db:drop*|db:reset*|db:purge*|db:schema:load*|db:structure:load|db:setup|db:truncate_all",
    ),
    rule(&DATABASE, "rails rake", "db:migrate:reset|db:seed:replant|VERSION=0"),
    rule(
        &DATABASE,
        PHP,
        "migrate:fresh|migrate:reset|migrate:refresh|db:wipe|db:truncate|migration:fresh|migration:reset|migration:refresh",
    ),
    rule(&DATABASE, PHP, "doctrine:database:drop|doctrine:schema:drop|d:d:d").unless("--dump-sql"),
    rule(&DATABASE, PHP, "doctrine:fixtures:load").unless("--append"),
    rule(&DATABASE, "python", "*manage.py flush|reset_db|reset_schema"),
    rule(&DATABASE, "manage.py django-admin django", "flush|reset_db|reset_schema"),
    rule(&DATABASE, DJANGO, "migrate * zero").unless("--fake --plan"),
    rule(&DATABASE, "alembic flask", "downgrade base").unless("--sql"),
    rule(&DATABASE, "supabase", "db reset"),
    rule(&DATABASE, "supabase", "stop").with("--no-backup"),
    rule(&DATABASE, "sequelize sequelize-cli", "db:drop|db:migrate:undo:all|db:seed:undo:all"),
    rule(
        &DATABASE,
        "typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm mikro-orm",
        "schema:drop|schema:fresh|migration:fresh",
    )
    .unless("--dump"),
    rule(&DATABASE, "knex", "migrate:rollback").with("--all"),
    rule(&DATABASE, "drizzle-kit", "push*").with("--force"),
    rule(&DATABASE, "mix", "ecto.drop|ecto.reset"),
    rule(&DATABASE, "mix", "ecto.rollback").with("--all"),
    rule(&DATABASE, "diesel sqlx cargo dotnet dotnet-ef hanami wp", "database|db drop|reset|clean"),
    rule(&DATABASE, "dotnet dotnet-ef", "database update 0"),
    rule(&DATABASE, "sea-orm-cli", "fresh|refresh|reset"),
    rule(&DATABASE, "flyway atlas", "clean"),
    rule(
        &DATABASE,
        "liquibase mvn mvnw gradle gradlew",
        "dropAll|drop-all|liquibase:dropAll|flyway:clean|flywayClean",
    ),
    rule(&DATABASE, "dbmate goose migrate soda", "drop|reset"),
    rule(&DATABASE, "migrate", "down").with("-a --all"),
    rule(&DATABASE, "drush", "sql:drop|sql-drop"),
    rule(
        &DATABASE,
        "npm pnpm yarn bun make just task",
        "db:reset|db:drop|db:wipe|db-reset|db-drop|reset-db|drop-db|migrate:reset|migrate:fresh",
    )
    .unless("-n"),
    rule(&DATABASE, "dropdb pg_dropcluster pg_resetwal", "*"),
    rule(&DATABASE, "mysqladmin mariadb-admin", "drop"),
    rule(&DATABASE, "pg_restore", "").with("-c --clean").unless("-l --list -f --file"),
    rule(&DATABASE, "mongorestore mongoimport", "").with("--drop"),
    rule(&DATABASE, "sqlite-utils", "drop-table"),
    rule(&DATABASE, "heroku", "pg:reset|pg:backups:restore|pg:copy|pg:push"),
    rule(&DATABASE, "influx", "delete"),
    rule(&QUEUE, "kafka-topics kafka-topics.sh", "").with("--delete"),
    rule(&QUEUE, "rabbitmqctl rabbitmqadmin", "reset|force_reset|purge*|delete_queue|delete_vhost"),
    rule(&QUEUE, "rpk nats", "topic|stream|kv delete|rm|del|purge"),
    rule(&QUEUE, "celery", "purge"),
    rule(&QUEUE, "etcdctl consul", "del|delete").with("--prefix --from-key -recurse"),
    rule(&VOLUMES, DOCKER, "volume rm|remove|prune"),
    rule(&VOLUMES, DOCKER, "system prune").with("--volumes"),
    rule(&VOLUMES, COMPOSE, "down|rm").with("-v --volumes"),
    rule(&CONTAINERS, DOCKER, "system prune").with("-a --all"),
    rule(&CONTAINERS, DOCKER, "system|machine reset|rm"),
    rule(&CLUSTER, DOCKER, "stack|service|swarm rm|remove|leave"),
    rule(&CONTAINERS, "kind k3d minikube colima limactl multipass lxc incus", "delete"),
    rule(&CONTAINERS, "vagrant virsh lando", "destroy|undefine|vol-delete"),
    rule(&CONTAINERS, "wsl", "").with("--unregister"),
    rule(&CLUSTER, "helm helmfile", "uninstall|delete|del|un|destroy").unless("plugin repo search"),
    rule(&CLUSTER, "argocd flux istioctl skaffold velero", "delete|uninstall"),
    rule(&CLUSTER, "kubeadm talosctl", "reset"),
    rule(&CLUSTER, "nomad", "stop").with("-purge"),
    rule(&STACK, TERRAFORM, "destroy|destroy-all").unless("plan"),
    rule(&STACK, TERRAFORM, "apply").with("-destroy"),
    rule(&STACK, TERRAFORM, "state|workspace rm|delete"),
    rule(&STACK, TERRAFORM, "state push").with("-force"),
    rule(&STACK, "pulumi cdk cdktf azd", "destroy|down"),
    rule(&STACK, "pulumi", "stack|state rm|delete"),
    rule(&STACK, "serverless sls sst", "remove"),
    rule(&STACK, "sam amplify copilot eksctl kops eb", "delete|terminate"),
    rule(&STORAGE, "gsutil s3cmd s5cmd mc azcopy", "rm|rb|del|remove").unless("alias"),
    rule(&STORAGE, "gsutil", "rsync").with("-d").unless("-n"),
    rule(&STORAGE, "gcloud", "storage rm"),
    rule(&STORAGE, "gcloud", "storage rsync").with("--delete-unmatched-destination-objects"),
    rule(&STORAGE, "rsync", "*:/|*:|*:~|*:~/|*:/home/|*:/etc/")
        .with("--delete --delete-before --delete-after")
        .unless("-n"),
    rule(&STORAGE, "rclone", "purge|delete|sync").unless("-n -i config"),
    rule(&STORAGE, "restic borg", "forget|delete|prune").unless("-n"),
    rule(&CLOUD, "bq", "rm"),
    rule(&CLOUD, "gcloud az", "delete|delete-batch|purge|destroy")
        .unless("config configurations alias extension components"),
    rule(
        &CLOUD,
        "doctl hcloud linode-cli vultr-cli scw civo oci ibmcloud openstack",
        "delete|rm|destroy|terminate",
    )
    .unless("auth context"),
    rule(
        &CLOUD,
        "fly flyctl turso pscale neonctl neon railway supabase wrangler databricks",
        "destroy|delete",
    )
    .unless("secret secrets key object"),
    rule(&CLOUD, "heroku dokku", "destroy|*:destroy|apps:delete"),
    rule(&CLOUD, "firebase netlify", "*:delete|database:remove|hosting:disable"),
    rule(&CLOUD, "vercel", "remove|rm").unless("env alias"),
    rule(&CLOUD, "atlas", "clusters|cluster|projects delete"),
    rule(&CLOUD, "vault", "destroy|disable"),
    rule(&CLOUD, "vault", "metadata delete"),
    rule(&HOSTED, "gh glab", "repo|release|issue|project delete"),
    rule(&HOSTED, "gh", "repo sync").with("--force"),
    rule(&HOSTED, "npm pnpm yarn", "unpublish").unless("view info run install add"),
    rule(&DISK, "lvremove vgremove pvremove", "*").unless("-t --test"),
    rule(&DISK, "zfs zpool", "destroy|rollback").unless("-n"),
    rule(&DISK, "btrfs", "subvolume delete"),
    rule(&DISK, "userdel deluser", "*").with("-r --remove --remove-home --remove-all-files"),
    rule(&WORKTREE, "hg sl", "purge|strip").unless("-p --print"),
    rule(&WORKTREE, "hg sl", "update|up|revert").with("-C --clean --no-backup"),
    rule(&WORKTREE, "svn", "revert").with("-R --recursive"),
    rule(&WORKTREE, "bfg git-filter-repo", "").unless("--analyze --version"),
];
