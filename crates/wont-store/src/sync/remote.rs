//! One branch of the user's remote, read and written through a scratch repository that has no
//! worktree.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use wont_core::note::SIZE_LIMIT;

use crate::log::OrLog;
use crate::notes::exchange::{Location, NoteFiles};
use crate::{Folders, files};

/// A branch of Wont's own, so that nothing else in the repository is ever touched.
const BRANCH: &str = "refs/heads/wont-notes";
const MANIFEST: &str = "wont.json";
const FORMAT: u32 = 1;
const UNATTENDED_PATIENCE: Duration = Duration::from_secs(60);

/// Whether someone is there to give git a password.
#[derive(Clone, Copy, PartialEq)]
pub enum Attendance {
    Attended,
    Unattended,
}

pub(super) struct Remote<'a> {
    pub url: &'a str,
    attendance: Attendance,
    folder: PathBuf,
}

/// By default, that of a remote that has no notes yet.
#[derive(Default)]
pub(super) struct Revision {
    pub commit: Option<String>,
    /// Counts the pushes, also across a history that starts anew.
    pub serial: u64,
    pub files: NoteFiles,
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u32,
    #[serde(default)]
    serial: u64,
}

pub(super) fn workshop(folders: &Folders) -> PathBuf {
    folders.cache.join("sync")
}

impl<'a> Remote<'a> {
    pub fn open(folders: &Folders, url: &'a str, attendance: Attendance) -> io::Result<Self> {
        let folder = workshop(folders);
        fs::create_dir_all(&folder).map_err(files::at("make", &folder))?;
        wont_git::run(wont_git::isolated(&folder).args(["init", "--quiet", "--template="]))?;
        Ok(Self { url, attendance, folder })
    }

    pub fn head(&self) -> io::Result<Option<String>> {
        let listing = self.connect(&["ls-remote"], BRANCH)?;
        let mut refs = listing.lines().filter_map(|line| line.split_once('\t'));
        Ok(refs.find(|(_, name)| *name == BRANCH).map(|(commit, _)| commit.to_owned()))
    }

    pub fn fetch(&self) -> io::Result<Revision> {
        self.connect(&["fetch", "--quiet", "--no-tags", "--depth=1"], BRANCH)?;
        let commit = self.git(&["rev-parse", "FETCH_HEAD"])?.trim().to_owned();
        let mut files = self.read_files(&commit)?;
        let manifest = files.0.remove(MANIFEST).unwrap_or_default();
        match serde_json::from_str(&manifest) {
            Ok(Manifest { format: ..=FORMAT, serial }) => {
                Ok(Revision { commit: Some(commit), serial, files })
            }
            Ok(_) => {
                Err(io::Error::other("a newer Wont has written to the remote; upgrade this one"))
            }
            Err(_) => Err(io::Error::other(format!(
                "the remote's {BRANCH} has no valid {MANIFEST}, so it is not Wont's; name another remote"
            ))),
        }
    }

    /// Makes the commit that follows `parent`. Files that Wont does not know stay as they are.
    pub fn commit(&self, parent: &Revision, files: &NoteFiles) -> io::Result<String> {
        let manifest =
            serde_json::to_string(&Manifest { format: FORMAT, serial: parent.serial + 1 })?;
        let stream = self.scratch_file(|out| {
            let now = jiff::Timestamp::now().as_second();
            writeln!(out, "commit {BRANCH}\ncommitter Wont <wont@localhost> {now} +0000")?;
            writeln!(out, "data <<END\nSync notes\nEND")?;
            parent.commit.iter().try_for_each(|commit| writeln!(out, "from {commit}"))?;
            for (path, text) in
                parent.files.differences(files).chain([(MANIFEST, Some(&*manifest))])
            {
                match text {
                    Some(text) => {
                        writeln!(out, "M 644 inline {path}\ndata {}\n{text}", text.len())?
                    }
                    None => writeln!(out, "D {path}")?,
                }
            }
            Ok(())
        })?;
        let import = ["-c", "core.ignoreCase=false", "fast-import", "--quiet", "--force"];
        wont_git::run(wont_git::isolated(&self.folder).args(import).stdin(stream))?;
        Ok(self.git(&["rev-parse", BRANCH])?.trim().to_owned())
    }

    pub fn push(&self, commit: &str) -> io::Result<()> {
        self.connect(&["push", "--quiet", "--no-verify"], &format!("{commit}:{BRANCH}")).map(drop)
    }

    /// Pushes the files of `commit` as a first commit, which it returns, provided that the remote
    /// is still at `head`.
    pub fn replace_history(&self, head: &str, commit: &str) -> io::Result<String> {
        let root = self.git(&["commit-tree", "-m", "Sync notes", &format!("{commit}^{{tree}}")])?;
        let (root, lease) = (root.trim(), format!("--force-with-lease={BRANCH}:{head}"));
        self.connect(&["push", "--quiet", "--no-verify", &lease], &format!("{root}:{BRANCH}"))?;
        Ok(root.to_owned())
    }

    /// Links, and paths that are no note's, are never read.
    fn read_files(&self, commit: &str) -> io::Result<NoteFiles> {
        let listing = self.git(&["ls-tree", "-r", "-z", "--long", commit])?;
        let mut blobs = Vec::new();
        for (entry, path) in listing.split_terminator('\0').filter_map(|it| it.split_once('\t')) {
            if let ["100644" | "100755", _, blob, size] =
                entry.split_whitespace().collect::<Vec<_>>()[..]
                && (path == MANIFEST || Location::of(path).is_some())
            {
                let size =
                    size.parse().ok().filter(|size| *size <= SIZE_LIMIT).ok_or_else(|| {
                        io::Error::other(format!(
                            "{path} on the remote is larger than 1 MiB; shorten it there"
                        ))
                    })?;
                blobs.push((path, blob, size));
            }
        }
        let names =
            self.scratch_file(|out| blobs.iter().try_for_each(|it| writeln!(out, "{}", it.1)))?;
        let mut contents = files::scratch_in(&self.folder)?;
        let mut cat = wont_git::isolated(&self.folder);
        wont_git::run(
            cat.args(["cat-file", "--batch"]).stdin(names).stdout(contents.try_clone()?),
        )?;
        contents.rewind()?;
        let (mut contents, mut files) = (BufReader::new(contents), NoteFiles::default());
        for (path, _, size) in blobs {
            let mut bytes = vec![0; size];
            contents.skip_until(b'\n')?;
            contents.read_exact(&mut bytes)?;
            contents.skip_until(b'\n')?;
            files.0.insert(path.to_owned(), files::decode(&bytes));
        }
        Ok(files)
    }

    fn git(&self, args: &[&str]) -> io::Result<String> {
        wont_git::run(wont_git::isolated(&self.folder).args(args))
    }

    /// Runs git with the user's own settings, which hold their credentials.
    fn connect(&self, args: &[&str], reference: &str) -> io::Result<String> {
        let mut git = wont_git::command(&self.folder);
        git.args(["-c", "core.hooksPath=/dev/null", "-c", "maintenance.auto=false"]);
        git.args(args).args(["--", self.url, reference]).env("LC_ALL", "C");
        match self.attendance {
            Attendance::Attended => wont_git::run(git.env_remove("GIT_TERMINAL_PROMPT")),
            Attendance::Unattended => self.run_unattended(git),
        }
    }

    /// Whatever would be asked is refused, and a remote that hangs is given up.
    fn run_unattended(&self, mut git: Command) -> io::Result<String> {
        git.envs([
            ("GIT_ASKPASS", ""),
            ("SSH_ASKPASS", "false"),
            ("SSH_ASKPASS_REQUIRE", "force"),
            ("GCM_INTERACTIVE", "never"),
        ]);
        // An ssh that stays behind would hold a pipe open.
        let [output, errors] = ["output", "errors"].map(|name| self.folder.join(name));
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut git, 0);
        git.stdout(File::create(&output)?).stderr(File::create(&errors)?);
        match wont_git::run_within(&mut git, UNATTENDED_PATIENCE) {
            Ok(_) => files::read_text(&output),
            Err(error) if error.kind() == io::ErrorKind::Other => {
                Err(wont_git::failure(&fs::read(&errors)?))
            }
            Err(error) => Err(error),
        }
    }

    fn scratch_file(
        &self,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<File> {
        let mut out = BufWriter::new(files::scratch_in(&self.folder)?);
        fill(&mut out)?;
        let mut file = out.into_inner()?;
        file.rewind()?;
        Ok(file)
    }
}

impl Drop for Remote<'_> {
    fn drop(&mut self) {
        // The next sync or purge tries again.
        files::remove_folder(&self.folder).or_log("remove what a sync fetched");
    }
}
