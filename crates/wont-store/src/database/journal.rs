//! The journal mode. WAL needs memory that all processes share, so it corrupts a file that two
//! hosts open. On a network drive the database has a rollback journal instead.

use std::path::Path;

use rusqlite::Connection;

use super::{DatabaseError, Result, format_of};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Disk {
    Local,
    Network,
}

impl Disk {
    pub(super) fn of(file: &Path) -> Self {
        if is_on_network(file) { Self::Network } else { Self::Local }
    }
}

pub(super) fn is_unsafe_on(disk: Disk, connection: &Connection) -> Result<bool> {
    Ok(disk == Disk::Network && is_wal(connection)?)
}

/// Only a new file gets WAL: the file server sees as local what others have mounted.
pub(super) fn choose(disk: Disk, connection: &Connection) -> Result<()> {
    match disk {
        Disk::Network => connection.execute_batch("PRAGMA journal_mode = DELETE")?,
        Disk::Local if format_of(connection)? == 0 => {
            connection.execute_batch("PRAGMA journal_mode = WAL")?;
        }
        Disk::Local => {}
    }
    if is_unsafe_on(disk, connection)? { Err(DatabaseError::InUse) } else { Ok(()) }
}

/// Without WAL, only full syncing keeps a power cut from corrupting the file.
pub(super) fn set_syncing(connection: &Connection) -> Result<()> {
    let level = if is_wal(connection)? { "NORMAL" } else { "FULL" };
    Ok(connection.pragma_update(None, "synchronous", level)?)
}

fn is_wal(connection: &Connection) -> Result<bool> {
    let mode: String = connection.pragma_query_value(None, "journal_mode", |row| row.get(0))?;
    Ok(mode == "wal")
}

#[cfg(target_os = "linux")]
fn is_on_network(file: &Path) -> bool {
    const SHARED_FILE_SYSTEMS: [u32; 16] = [
        0x6969,      // NFS
        0x517b,      // SMB
        0xff53_4d42, // CIFS
        0xfe53_4d42, // SMB2
        0x5346_414f, // OpenAFS
        0x6b41_4653, // AFS
        0x00c3_6400, // Ceph
        0x7375_7245, // Coda
        0x7461_636f, // OCFS2
        0x0116_1970, // GFS2
        0x0bd0_0bd0, // Lustre
        0x4750_4653, // GPFS
        0x1983_0326, // BeeGFS
        0x0102_1997, // 9p
        0x786f_4256, // VirtualBox's shared folders
        0x6573_5546, // FUSE, as in sshfs and virtiofs
    ];
    rustix::fs::statfs(file).is_ok_and(|it| SHARED_FILE_SYSTEMS.contains(&(it.f_type as u32)))
}

#[cfg(target_os = "macos")]
fn is_on_network(file: &Path) -> bool {
    const MNT_LOCAL: u32 = 0x1000;
    rustix::fs::statfs(file).is_ok_and(|it| it.f_flags & MNT_LOCAL == 0)
}

/// On Windows a mapped drive resolves to the name of its share.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn is_on_network(file: &Path) -> bool {
    file.canonicalize().is_ok_and(|it| it.to_string_lossy().starts_with(r"\\?\UNC\"))
}

#[cfg(test)]
mod tests {
    use super::super::{Database, with_suffix};
    use super::*;

    #[test]
    fn a_file_that_moves_to_a_network_drive_leaves_wal_for_good_with_all_its_rows() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("state.db");
        let Database { connection, .. } = Database::open(&path).unwrap();
        connection.execute_batch("PRAGMA journal_mode = WAL; CREATE TABLE t AS SELECT 7").unwrap();
        assert!(is_unsafe_on(Disk::Network, &connection).unwrap());
        choose(Disk::Network, &connection).unwrap();
        drop(connection);

        let Database { connection, .. } = Database::open(&path).unwrap();
        choose(Disk::Local, &connection).unwrap();
        let number = |query| connection.query_row(query, [], |row| row.get::<_, i64>(0)).unwrap();
        assert_eq!((number("SELECT * FROM t"), number("PRAGMA synchronous")), (7, 2));
        assert!(!is_wal(&connection).unwrap() && !with_suffix(&path, "-shm").exists());
    }
}
