//! What the agents' tool calls share.

use std::path::Path;

use wont_core::event::{Replacement, ToolAction};

use crate::json::{Json, Object};
use crate::purpose::POWERSHELL;

const OWN_TOOLS: [&str; 4] = ["remember", "recall", "show", "check"];

/// A call of a tool that is not the client's, with its name on Wont's server if it is from there.
pub fn own_or_other(name: Option<&str>, input: Json) -> ToolAction {
    let input = input.source().to_owned();
    match name {
        Some(name) if OWN_TOOLS.contains(&name) => ToolAction::Own { input },
        _ => ToolAction::Other { input },
    }
}

/// The name for a shell tool that runs PowerShell on Windows. It goes by the folder's spelling,
/// since a transcript may have come from another machine.
pub fn shell_name(usual: &str, cwd: &Path) -> String {
    let is_windows =
        matches!(cwd.as_os_str().as_encoded_bytes(), [_, b':', ..] | [b'\\', b'\\', ..]);
    if is_windows { POWERSHELL } else { usual }.to_owned()
}

/// The text of a string, of an array of content blocks, or of an object that holds either.
pub fn content_text(content: Json) -> String {
    let inner = content.object().get("content");
    let content = if inner.is_null() { content } else { inner };
    content.string().unwrap_or_else(|| {
        let texts = content.items().into_iter().filter_map(|it| it.object().get("text").string());
        texts.collect::<Vec<_>>().join("\n")
    })
}

pub fn replacement(edit: &Object) -> Replacement {
    Replacement {
        old: edit.get("old_string").text(),
        new: edit.get("new_string").text(),
        all: edit.get("replace_all").is_true(),
    }
}
