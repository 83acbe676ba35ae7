//! What the client sends the command that prints its status line.

use std::path::PathBuf;

use crate::json::{Json, Object};

#[derive(Debug, Default, PartialEq)]
pub struct Request {
    pub session: Option<String>,
    pub cwd: PathBuf,
    /// Where the session began. The command gets no variable that says so.
    pub project_folder: Option<PathBuf>,
}

impl Request {
    /// What is missing or unreadable is left empty.
    pub fn parse(payload: &[u8]) -> Self {
        let text = String::from_utf8_lossy(payload);
        let fields = Object::parse(&text).unwrap_or_default();
        let workspace = fields.get("workspace").object();
        let given = |value: Json| value.string().filter(|text| !text.is_empty());
        let cwd = given(fields.get("cwd")).or_else(|| given(workspace.get("current_dir")));
        Self {
            session: given(fields.get("session_id")),
            cwd: cwd.unwrap_or_default().into(),
            project_folder: given(workspace.get("project_dir")).map(PathBuf::from),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_session_and_its_folders() {
        let payload =
            br#"{"session_id": "s", "workspace": {"current_dir": "/a/b", "project_dir": "/a"}}"#;
        let expected = Request {
            session: Some("s".into()),
            cwd: "/a/b".into(),
            project_folder: Some("/a".into()),
        };
        assert_eq!(Request::parse(payload), expected);
        assert_eq!(Request::parse(b"{\"session_id\": \xff"), Request::default());
    }
}
