//! Desktop notifications, for work that nobody is watching.

use std::process::{Command, Stdio};

use crate::system::System;

/// Longer text is cut by the desktop anyway.
const BODY_LIMIT: usize = 300;

/// Shows a notification where there is a desktop, without waiting for it.
pub fn notify(system: &System, title: &str, body: &str) {
    let body: String = body.chars().filter(|&it| it != '\0').take(BODY_LIMIT).collect();
    if let Some(mut command) = notifier(system, title, &body) {
        // A notification that cannot be shown is no reason to disturb the work.
        let _ = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    }
}

fn notifier(system: &System, title: &str, body: &str) -> Option<Command> {
    if cfg!(target_os = "macos") {
        let script = "on run argv\n\
            display notification (item 2 of argv) with title (item 1 of argv)\n\
            end run";
        let mut command = Command::new("osascript");
        command.args(["-e", script, "--", title, body]);
        return Some(command);
    }
    let has_desktop = ["DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS"]
        .iter()
        .any(|name| system.variable(name).is_some());
    has_desktop.then(|| {
        // The body is read as markup, after notify-send has expanded its backslash escapes.
        let body = body.replace('&', "&amp;").replace('<', "&lt;").replace('\\', "\\\\");
        let mut command = Command::new("notify-send");
        command.args(["--app-name=Wont", "--", title, &body]);
        command
    })
}
