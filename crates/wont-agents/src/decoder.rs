//! What each client's reader of transcripts must do.

use std::collections::VecDeque;

use wont_core::event::Event;

pub const LINE_LIMIT: u64 = 64 << 20;

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Event {
        event: Box<Event>,
        /// Tells the event from all others, and is the same in a fork's copy of it.
        record: String,
    },
    Title {
        session: String,
        title: String,
    },
}

pub struct BadLine;

pub trait Decoder {
    /// Takes the line that begins at byte `offset`.
    fn decode(
        &mut self,
        line: &str,
        offset: u64,
        items: &mut VecDeque<Item>,
    ) -> Result<(), BadLine>;

    /// Gives up what it can at the end of the file, and names the first line that later ones may
    /// yet complete.
    fn finish(&mut self, items: &mut VecDeque<Item>) -> Option<u64>;

    /// Once finished: how many records that were no lines of the file could not be read.
    fn bad_records(&self) -> usize {
        0
    }
}
