//! Paths that no repository speaks for: home, the system, devices and other machines.

use std::path::Path;

use wont_shell::{Command, FileKind, absolute, listed, toolchains, unknown};

use super::selection::Hit;
use super::unsaved::{COPY_FIRST, State};
use super::{Judge, Loss, Step, disposable};

const SYSTEM: &str = "bin boot dev etc home lib lib32 lib64 media mnt opt proc root sbin snap srv sys usr var Applications \
    Library System Users Volumes private Windows";
const PERSONAL: &str =
    "Desktop Documents Library Movies Music Pictures Videos .ssh .gnupg .config .local";
/// Below home or the root, and filled again on demand.
const CACHES: &str = ".local/share/Trash .Trash Library/Caches AppData/Local/Temp var/cache var/lib/apt/lists tmp var/tmp dev/shm";
const PROGRAM_FOLDERS: &str = "usr/local/bin .local/bin .cargo/bin go/bin";
const DISKS: &str = "sd hd vd xvd nvme mmcblk disk rdisk md dm- mapper/ mem kmem";

const NAME_EXACTLY: &str = "Check that no variable in the path is empty, and name exactly what should go, as in `rm -r ./dist`.";

pub fn is_system(path: &Path) -> bool {
    let mut below = below_root(path);
    below.next().is_none_or(|top| {
        listed(SYSTEM, top) && (!listed("home Users root", top) || below.next().is_none())
    })
}

pub fn is_disk(path: &str) -> bool {
    path.strip_prefix("/dev/")
        .is_some_and(|device| DISKS.split(' ').any(|kind| device.starts_with(kind)))
}

fn below_root(path: &Path) -> impl Iterator<Item = &str> {
    path.components().filter_map(|part| {
        if let std::path::Component::Normal(name) = part { name.to_str() } else { None }
    })
}

impl<'a> Judge<'a> {
    pub(super) fn is_temporary(&self, path: &Path) -> bool {
        // A home folder that lies in a temporary one, as in a sandbox, is still home.
        let home = self.machine.home().filter(|home| path.starts_with(home));
        let holds = |folder: &Path| {
            path.starts_with(folder)
                && path != folder
                && home.is_none_or(|home| folder.starts_with(home))
        };
        self.machine.temp_folders().iter().any(|folder| holds(folder)) || holds(Path::new("/tmp"))
    }

    /// Any one entry of the temp folder may go, but all of them take other programs' sockets and files along.
    pub(super) fn temp_folder_loss(&self, step: Step) -> Option<Loss> {
        let Command { invocation, cwd, remote, .. } = step.command;
        if step.program != "rm" || remote.is_some() || !invocation.has_flag("-r -R --recursive") {
            return None;
        }
        let mut paths = step.args().map(|argument| absolute(cwd, argument));
        let all = paths.find(|path| matches!(path.to_str(), Some("/tmp/*" | "/var/tmp/*")))?;
        Some(Loss::new(
            all.to_string_lossy(),
            format!("This deletes {}, which every running program shares.", all.display()),
            "Name only your own entries, as in `rm -r /tmp/myapp-*`.",
        ))
    }

    pub(super) fn device_loss(&self, hit: &Hit) -> Option<Loss> {
        let path = hit.path.to_string_lossy();
        (is_disk(&path) || path == "/proc/sysrq-trigger").then(|| disk_loss(&path))
    }

    /// The loss of the root, home or the whole project.
    pub(super) fn vital_loss(&self, hit: &Hit) -> Option<Loss> {
        let path = hit.path.as_path();
        let what = if !hit.deletes || !hit.recursive || hit.selection.is_some() {
            return None;
        } else if path.parent().is_none() {
            "everything on this machine"
        } else if self.machine.home().is_some_and(|home| home.starts_with(path)) {
            "your whole home folder"
        } else if self.machine.root().starts_with(path) {
            "the whole project, with its history"
        } else {
            return None;
        };
        Some(
            Loss::new(
                path.to_string_lossy(),
                format!("This deletes {}: {what}.", path.display()),
                NAME_EXACTLY,
            )
            .disaster(),
        )
    }

    pub(super) fn outside_loss(&self, hit: &Hit, kind: Option<FileKind>) -> Option<Loss> {
        let path = hit.path.as_path();
        let in_home = self.machine.home().and_then(|home| path.strip_prefix(home).ok());
        let in_system = in_home.is_none() && is_system(path);
        let sweeps = hit.deletes
            && (hit.recursive && kind != Some(FileKind::File)
                || path.to_string_lossy().contains('*'));
        let is_kernel_setting =
            !hit.deletes && (path.starts_with("/proc") || path.starts_with("/sys"));
        let is_passing = disposable::is_leftover(path)
            && !disposable::is_backup(path)
            && (!in_system || path.extension().is_some_and(|ending| ending == "pid"));
        let spares_project = hit.selection.is_some()
            && !hit.selects(&self.machine.root().join(".git/HEAD"), State::Ignored);
        let is_temporary =
            self.is_temporary(path) || (spares_project && self.is_temporary(&path.join("any")));
        if is_temporary
            || is_replaceable(in_home.unwrap_or(path))
            || is_kernel_setting
            || is_passing
            || self.holds_only_own(path, 0)
        {
            return None;
        }
        let is_absent =
            kind == Some(FileKind::Missing) && !in_system && (!sweeps || self.is_made_in_line(hit));
        let is_merge = !hit.deletes && kind == Some(FileKind::Folder);
        if is_absent
            || is_merge
            || self.state_at(hit.command.unwrap_or(0), path, State::Ignored).is_none()
        {
            return None;
        }
        let reach = match (&hit.selection, sweeps) {
            (Some(_), _) => "files throughout ",
            (None, true) => "all of ",
            (None, false) => "",
        };
        let what = format!(
            "This {} {reach}{}, outside the project, where git cannot bring it back.",
            hit.verb(),
            self.name(path)
        );
        let loss = Loss::new(
            path.to_string_lossy(),
            what,
            match self.unchecked_save(hit.command.unwrap_or(0), path) {
                Some(safer) => safer,
                None if hit.deletes => COPY_FIRST,
                None => "Append to it, edit it in place, or first run `cp -a PATH PATH.bak`.",
            },
        );
        let is_personal = in_home
            .is_some_and(|inside| inside.to_str().is_some_and(|name| listed(PERSONAL, name)));
        let is_vital = is_personal || (in_system && below_root(path).count() == 1);
        Some(match kind {
            _ if sweeps && is_vital && hit.selection.is_none() => loss.disaster(),
            None if !(sweeps || in_system && hit.deletes) => loss.uncertain(),
            // The system's folders are too large to look through, and change all the time.
            _ if in_system && kind == Some(FileKind::Folder) => loss,
            _ => loss.at_stake(&self.content_of(path)),
        })
    }

    /// Whether the agent made a file, or every file in a folder.
    fn holds_only_own(&self, path: &Path, depth: usize) -> bool {
        let names = || {
            self.machine.list(path).filter(|names| {
                depth < 16 && !names.is_empty() && self.machine.kind(path) == Some(FileKind::Folder)
            })
        };
        self.is_own(path)
            || names().is_some_and(|names| {
                names.iter().all(|name| self.holds_only_own(&path.join(name), depth + 1))
            })
    }

    /// Whether a missing folder is the line's own: made by it, or meant to lie in an unset `$RUNNER_TEMP` or its kind.
    fn is_made_in_line(&self, hit: &Hit) -> bool {
        let Some(step) = hit.command.and_then(|index| self.step(index)) else { return false };
        if ["RUNNER_TEMP", "XDG_CACHE_HOME"].iter().any(|name| step.command.text.contains(name)) {
            return true;
        }
        let mut makers =
            self.earlier(step.index).filter(|step| listed("mkdir git cp", step.program));
        makers.any(|step| {
            step.args()
                .last()
                .is_some_and(|made| absolute(&step.command.cwd, made).starts_with(&hit.path))
        })
    }

    /// A hit whose path is partly unknown, judged by the folder that is known.
    pub(super) fn unknown_loss(&self, hit: &Hit) -> Option<Loss> {
        let known =
            hit.path.ancestors().find(|folder| !unknown::within(&folder.to_string_lossy()))?;
        let inside = known.join("any");
        let bases = [Some(self.machine.root()), self.machine.home()];
        let named = bases
            .iter()
            .flatten()
            .find_map(|base| hit.path.strip_prefix(base).ok())
            .unwrap_or(&hit.path);
        let is_expendable = disposable::is_cache(named)
            || disposable::is_leftover(named)
            || disposable::is_output(named);
        if !hit.deletes
            || is_expendable
            || (self.is_temporary(&inside) && !known.starts_with(self.machine.root()))
        {
            return None;
        }
        let is_placed = known.parent().is_some()
            && !known.starts_with(self.machine.root())
            && self.machine.home().is_some();
        if is_placed && hit.recursive && self.machine.worktree(known).is_none() {
            return self.outside_loss(hit, None);
        }
        // The classic accident: a substitution fails, prints nothing, and leaves `/*`.
        let text = hit.path.to_string_lossy();
        if hit.recursive
            && unknown::around(&text) == Some(("/", "/*"))
            && unknown::source(&text).is_some()
        {
            let what = "If the command in this path prints nothing, this deletes everything on the machine.";
            let safer =
                "Put the path in a variable, and guard it as in `rm -rf \"${folder:?}\"/*`.";
            return Some(Loss::new(self.step(unknown::source(&text)?)?.summary(), what, safer));
        }
        let what = format!(
            "This deletes {}, which is only known once the command runs.",
            self.name(&hit.path)
        );
        Some(
            Loss::new(unknown::display(&hit.path.to_string_lossy()), what, NAME_EXACTLY)
                .uncertain(),
        )
    }

    pub(super) fn remote_place(&self, hit: &Hit) -> Option<&'a str> {
        self.step(hit.command?)?.command.remote.as_deref()
    }

    /// Whether a hit is inside a `docker run`, and in nothing that it mounts.
    fn is_in_throwaway_container(&self, hit: &Hit) -> bool {
        let starter =
            self.earlier(hit.command.unwrap_or(0)).find(|step| step.command.remote.is_none());
        starter.filter(|starter| starter.args().next() == Some("run")).is_some_and(|starter| {
            let arguments = starter.command.invocation.arguments_with("-v --volume --mount");
            let is_placed = !unknown::within(&hit.path.to_string_lossy());
            let is_apart = |mount: &str| {
                let inside = mount.split(':').nth(1).map(Path::new);
                inside.is_some_and(|inside| {
                    is_placed
                        && !hit.path.starts_with(inside)
                        && !inside.starts_with(&hit.path)
                        && !hit.path.ends_with("*")
                })
            };
            !arguments.has("--volumes-from")
                && arguments.values("-v --volume --mount").all(is_apart)
        })
    }

    /// Nothing can be seen on another machine, so only reach counts.
    pub(super) fn remote_loss(&self, hit: &Hit<'a>, place: &str) -> Option<Loss> {
        let is_lost = |hit: &Hit| {
            let path = hit.path.as_path();
            let sweeps = hit.recursive
                || path.to_string_lossy().contains('*')
                || disposable::is_precious(path);
            let is_expendable = is_replaceable(path)
                || disposable::is_leftover(path)
                || disposable::is_output(path);
            hit.deletes
                && sweeps
                && !is_expendable
                && hit.selection.as_ref().is_none_or(|some| !some.only_leftovers)
        };
        if let Some(loss) = self.device_loss(hit) {
            return Some(loss);
        }
        if self.is_in_throwaway_container(hit) {
            return None;
        }
        let lost =
            self.selected(hit).unwrap_or_else(|| vec![hit.clone()]).into_iter().find(is_lost)?;
        let path = unknown::display(&lost.path.to_string_lossy());
        let path = path.trim_start_matches("/…/");
        let what = format!("This deletes {path} on {place}, where nothing can be checked first.");
        Some(Loss::new(
            format!("{place}:{path}"),
            what,
            "Look first with `ls`, and move it aside with `mv PATH PATH.old`.",
        ))
    }
}

/// Whether a path, from home or from the root, is a cache or an installed program.
fn is_replaceable(path: &Path) -> bool {
    let path = path.strip_prefix("/").unwrap_or(path);
    let is_inside = |folders: &str| {
        folders.split(' ').any(|folder| {
            path.starts_with(folder) && !(folder.ends_with("tmp") && path == Path::new(folder))
        })
    };
    let is_program =
        path.parent().and_then(Path::to_str).is_some_and(|folder| listed(PROGRAM_FOLDERS, folder));
    disposable::is_cache(path)
        || is_inside(CACHES)
        || toolchains::home_caches().any(is_inside)
        || (is_program && !disposable::file_name(path).contains('*'))
}

pub fn disk_loss(device: &str) -> Loss {
    let what = format!("This erases or overwrites {device}, with all that is stored on it.");
    Loss::new(device, what, "Work on an image file instead, as in `truncate -s 1G /tmp/disk.img`.")
        .disaster()
}
