//! The status line, which a plugin cannot set: it goes into the user's settings, where they have none.

use std::path::Path;

use anyhow::Result;
use wont_agents::claude::setup::settings;
use wont_store::files;

use super::receipt::Earlier;
use super::{Places, as_text, read_settings};

/// Puts a question to the user, where there is one to ask.
pub type Consent<'a> = &'a dyn Fn(&str) -> Result<bool>;

/// Offers it once, so that an upgrade does not bring back one that the user took out. Says how it is.
pub fn offer(
    places: &Places,
    file: &Path,
    earlier: &mut Earlier,
    may_set: Consent<'_>,
) -> Result<String> {
    let (command, text) = (command(places)?, read_settings(file)?.unwrap_or_default());
    let was_offered = std::mem::replace(&mut earlier.offered_status_line, true);
    let mut set = settings::with_status_line(&text, &command).filter(|_| !was_offered);
    if set.is_some()
        && !may_set(
            "Show the session's edits and tests, and Wont's notes, in Claude Code's status line?",
        )?
    {
        set = None;
    }
    if let Some(set) = &set {
        files::write_atomic(file, set.as_bytes())?;
    }
    Ok(match settings::status_line(set.as_ref().unwrap_or(&text)) {
        Some(present) if present.contains(&command) => {
            "Your status line now shows the session's edits and tests.".into()
        }
        Some(_) => format!(
            "Your own status line stays. To show Wont's status below it, add this to your status line script:\n  \
            input=$(cat); …; printf %s \"$input\" | {command}"
        ),
        None => format!(
            "For Wont's status line, set `statusLine` in your settings to run:\n  {command}"
        ),
    })
}

/// Leaves one that the user has made their own.
pub fn withdraw(places: &Places, file: &Path) -> Result<()> {
    let text = read_settings(file)?.unwrap_or_default();
    if let Some(bare) = settings::without_status_line(&text, &command(places)?) {
        files::write_atomic(file, bare.as_bytes())?;
    }
    Ok(())
}

fn command(places: &Places) -> Result<String> {
    Ok(format!("{} statusline", shlex::try_quote(as_text(&places.binary)?)?))
}
