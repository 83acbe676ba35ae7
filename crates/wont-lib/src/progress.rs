//! How far a slow step has come, for whoever watches.

pub trait Progress: Sync {
    fn add_length(&self, _units: u64) {}

    fn set_position(&self, _units: u64) {}

    fn advance(&self, _units: u64) {}
}

/// What a step counts.
#[derive(Clone, Copy)]
pub enum Unit {
    Time,
    Bytes,
    Passages,
}

/// Progress that nobody watches.
pub struct Hidden;

impl Progress for Hidden {}
