//! What a shape is given, and what it gives back.

use crate::directives::doubt::Doubt;
use crate::directives::place::Reach;
use crate::directives::proposal::Proposal;
use crate::directives::setting::Setting;
use crate::directives::terms::Terms;

pub(in crate::directives) struct Context<'a> {
    pub terms: &'a Terms,
    pub reach: &'a Reach,
    pub setting: &'a Setting,
    /// The skeleton of the whole passage.
    pub passage: &'a str,
    /// What the next statement says to use instead.
    pub instead: Vec<&'a str>,
    /// The commands that the file tells of without a word against them.
    pub commands: &'a [String],
}

pub(in crate::directives) struct Found {
    pub proposals: Vec<Proposal>,
    /// The most doubt under which they still say what was meant.
    pub bears: Doubt,
}

impl Found {
    pub fn new(proposals: Vec<Proposal>, bears: Doubt) -> Option<Self> {
        (!proposals.is_empty()).then_some(Self { proposals, bears })
    }
}
