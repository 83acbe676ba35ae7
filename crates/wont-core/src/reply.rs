//! What a hook answers, in no client's words.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    pub decision: Decision,
    /// Text for the model that stops nothing.
    pub context: Vec<String>,
    /// Lines for the user alone.
    pub notices: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Decision {
    /// No objection: the client's own permissions decide.
    #[default]
    None,
    /// Run without a prompt. Only ever for Wont's own tools.
    Approve,
    Ask(String),
    Deny(String),
    /// Go on with the turn instead of stopping.
    Hold(String),
}
