//! The programs that talk to a database.

use wont_shell::listed;

pub(super) const MYSQL: &str = "mysql mariadb mycli mysqlsh bq clickhouse clickhouse-client";

pub const EMBEDDED: &str = "sqlite3 sqlite litecli duckdb sqlite-utils";

pub(super) const OTHERS: &str = "psql pgcli usql sqlcmd mssql-cli sqlplus sqlcl cqlsh ysqlsh snowsql trino presto beeline hive spark-sql \
    vsql isql db2 influx cypher-shell";

pub(super) const REDIS: &str = "redis-cli valkey-cli keydb-cli iredis";

pub(super) const UTILITIES: &str =
    "mongosh mongo mongorestore mongoimport dropdb pg_restore mysqladmin mariadb-admin";

/// Whether a program talks to a database itself, and knows nothing of an application's settings.
pub fn is_client(program: &str) -> bool {
    [MYSQL, EMBEDDED, OTHERS, REDIS, UTILITIES].iter().any(|clients| listed(clients, program))
}
