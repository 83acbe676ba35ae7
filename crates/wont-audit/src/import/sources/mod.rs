//! One module a tool.

pub mod auto_memory;
mod cognito;
mod fs_cortex;
mod pilot;
mod stoner;
mod undercurrent;

use std::path::PathBuf;

use wont_shell::Host;

use crate::import::collector::Collector;
use crate::import::{Found, Places};

pub(crate) struct Source {
    pub tool: &'static str,
    pub usual_folders: fn(&dyn Host, &Places) -> Vec<PathBuf>,
    /// Tools are told by their contents, since two of them share a name.
    pub is_in: fn(&Collector<'_>) -> bool,
    pub take: fn(&mut Collector<'_>),
}

impl Source {
    /// `None` where the folder is not this tool's.
    pub fn read(&self, mut collector: Collector<'_>) -> Option<Found> {
        (self.is_in)(&collector).then(|| {
            (self.take)(&mut collector);
            Found { tool: self.tool, ..collector.found }
        })
    }
}

pub(crate) const SOURCES: [Source; 7] = [
    undercurrent::PROJECT,
    undercurrent::USER,
    fs_cortex::SOURCE,
    pilot::SOURCE,
    cognito::SOURCE,
    stoner::SOURCE,
    auto_memory::SOURCE,
];

const STATISTICS: &str = "statistics or a log, which Wont computes from transcripts";
const DERIVED: &str = "derived from the other files";
