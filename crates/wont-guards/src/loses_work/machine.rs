//! Commands that wreck the machine itself.

use std::path::Path;

use wont_shell::{absolute, listed};

use super::outside::{disk_loss, is_disk, is_system};
use super::{Judge, Loss, Step};

const ESSENTIAL_PACKAGES: &str =
    "libc6 glibc bash coreutils systemd sudo apt dpkg python3 openssh-server linux-image* kernel";

pub fn fork_bomb() -> Loss {
    let what = "This starts copies of itself until the machine stops responding.";
    Loss::new("processes", what, "Give the function a condition that stops it.").disaster()
}

impl Judge<'_> {
    pub(super) fn machine_loss(&self, step: Step) -> Option<Loss> {
        let invocation = &step.command.invocation;
        let has = |flags| invocation.has_flag(flags);
        let has_word = |words| step.args().any(|word| listed(words, word));
        let ask = |what: &str, safer| Some(Loss::new(step.target(), what, safer));
        let erases_disk = match step.program {
            "mkfs" | "mke2fs" | "mkswap" | "mkdosfs" | "mkntfs" | "blkdiscard" | "pvcreate" => {
                !has("-n")
            }
            program if program.starts_with("mkfs.") || program.starts_with("newfs") => true,
            "format-volume" | "clear-disk" | "remove-partition" => true,
            "wipefs" => has("-a --all -o") && !has("-n --no-act"),
            "fdisk" | "sfdisk" | "gdisk" | "cfdisk" => !has("-l --list -d --dump -J --json -s"),
            "sgdisk" => has("-Z -z --zap --zap-all -o --clear -d --delete"),
            "parted" => has_word("mklabel mktable rm resizepart"),
            "cryptsetup" => has_word("luksFormat luksErase erase"),
            "mdadm" => has("--zero-superblock --create -C"),
            "badblocks" => has("-w"),
            "nvme" => has_word("format sanitize"),
            "hdparm" => step.args().any(|word| word.starts_with("--security-erase")),
            "diskutil" => {
                let verb = step.args().find(|word| *word != "apfs")?.to_lowercase();
                let erases =
                    ["erase", "zerodisk", "randomdisk", "partitiondisk", "reformat", "delete"]
                        .iter()
                        .any(|kind| verb.contains(kind));
                return erases.then(|| disk_loss(step.args().last().unwrap_or("")));
            }
            _ => false,
        };
        if erases_disk {
            let is_device = |word: &&str| {
                is_disk(word)
                    || (word.starts_with("/dev/")
                        && !word.starts_with("/dev/loop")
                        && !word.starts_with("/dev/shm"))
            };
            return step.args().find(is_device).map(disk_loss);
        }
        let stops = || {
            ask(
                "This stops the machine, and with it all unsaved work.",
                "Restart only the service, as in `systemctl restart NAME`.",
            )
        };
        match step.program {
            "chmod" | "chown" | "chgrp" => self.permission_loss(step),
            "mv" => self.displacement(step),
            "shutdown" if has("-c -k --show") => None,
            "shutdown" | "reboot" | "halt" | "poweroff" => stops(),
            "init" | "telinit" if has_word("0 6") => stops(),
            "systemctl" if has_word("poweroff reboot halt kexec") => stops(),
            "kill" | "killall5" | "pkill" | "killall" if kills_everything(step) => ask(
                "This ends all your processes, and with them all unsaved work.",
                "End one process by its id, as in `kill 1234`.",
            ),
            "crontab" if has("-r") || self.replaces_crontab(step) => ask(
                "This throws away every scheduled job, of which there is no other copy.",
                "Add to them instead, as in `(crontab -l; echo JOB) | crontab -`.",
            ),
            "iptables" | "ip6tables" | "nft" | "ufw"
                if has("-F --flush") || has_word("flush reset") =>
            {
                ask(
                    "This throws away the firewall's rules, which may lock you out.",
                    "Keep them first with `iptables-save > /tmp/rules`.",
                )
            }
            "apt" | "apt-get" | "dnf" | "yum" | "dpkg"
                if has_word("remove purge erase autoremove --purge --remove -r -P") =>
            {
                let is_essential = |word: &str| listed(ESSENTIAL_PACKAGES, word) || word == "*";
                let is_real = step.args().any(is_essential) && !has("-s --simulate");
                ask(
                    "This removes a package that the system cannot run without.",
                    "See what would go with `apt-get -s remove NAME`.",
                )
                .filter(|_| is_real)
            }
            _ => None,
        }
    }

    fn replaces_crontab(&self, step: Step) -> bool {
        let is_read_first = self
            .earlier(step.index)
            .any(|earlier| earlier.program == "crontab" && earlier.args().any(|word| word == "-l"));
        let is_from_nothing = matches!(step.args().last(), Some("-") | None)
            && step.command.stdin.is_some()
            || step.args().any(|word| word == "/dev/null");
        is_from_nothing && !is_read_first
    }

    /// Owners and modes throughout a tree, which nothing records.
    fn permission_loss(&self, step: Step) -> Option<Loss> {
        let arguments = step.command.invocation.arguments();
        let mode = arguments.word(0);
        let locks_out = step.program == "chmod" && listed("000 0000 0 a-rwx ugo-rwx", mode);
        let opens_up = step.program == "chmod" && listed("777 0777 666 a+rwx", mode);
        let sweeps = arguments.has("-R --recursive");
        let is_wrecked = |path: &Path| match self
            .machine
            .home()
            .and_then(|home| path.strip_prefix(home).ok())
            .and_then(Path::to_str)
        {
            _ if sweeps && locks_out => !self.is_temporary(path),
            Some(inside) => {
                (sweeps && matches!(inside, "" | "*")) || (opens_up && inside.starts_with(".ssh"))
            }
            None if opens_up || locks_out => {
                is_core(path) || path.starts_with("/etc") || path == Path::new("/*")
            }
            None => sweeps && (is_core(path) || path == Path::new("/*")),
        };
        let path = arguments
            .words_from(1)
            .iter()
            .map(|word| match self.origin(word) {
                Some((find, _)) if find.program == "find" => {
                    absolute(&find.command.cwd, find.args().next().unwrap_or("."))
                }
                _ => absolute(&step.command.cwd, word),
            })
            .find(|path| is_wrecked(path))?;
        let what = format!(
            "This changes who may use {}, and the old owners and modes are recorded nowhere.",
            self.name(&path)
        );
        let loss = Loss::new(
            format!("permissions of {}", path.display()),
            what,
            "Change only the file that needs it, as in `chmod u+x FILE`.",
        );
        Some(if path.parent().is_none() { loss.disaster() } else { loss })
    }

    /// Moving away a folder that the system or the user's session stands on.
    fn displacement(&self, step: Step) -> Option<Loss> {
        let arguments = step.command.invocation.arguments();
        let moved =
            arguments.words.iter().rev().skip(1).map(|word| absolute(&step.command.cwd, word));
        let mut moved =
            moved.flat_map(|path| self.matches(path)).filter(|_| step.command.remote.is_none());
        let path = moved.find(|path| is_core(path) || self.machine.home() == Some(path))?;
        let what =
            format!("This moves {} away, and the machine cannot work without it.", path.display());
        Some(
            Loss::new(path.to_string_lossy(), what, "Copy it instead, with `cp -a PATH PATH.bak`.")
                .disaster(),
        )
    }
}

/// Whether the system cannot start without a path.
fn is_core(path: &Path) -> bool {
    let deeper = "/usr/bin /usr/lib /var/lib /etc/passwd /etc/shadow /etc/fstab /etc/sudoers";
    (is_system(path) && path.iter().count() <= 2) || listed(deeper, &path.to_string_lossy())
}

fn kills_everything(step: Step) -> bool {
    let args: Vec<&str> = step.args().collect();
    match (step.program, &args[..]) {
        ("kill", ["-0" | "-l" | "-HUP" | "-1", ..]) => false,
        ("kill", [_, .., "-1"] | [.., "1"]) => step.command.remote.is_none(),
        ("pkill" | "killall", [.., "-u" | "-U" | "--user", _] | [.., "." | ".*" | ""]) => {
            args.iter().filter(|word| !word.starts_with('-')).count() == 1
        }
        (program, _) => program == "killall5",
    }
}
