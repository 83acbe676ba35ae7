//! The kinds of directive that become rules. Each form matches a whole statement.

mod ban;
mod branch;
mod command;
mod content;
mod context;
mod idioms;
mod message;
mod needed_flag;
mod path;
mod patterns;
mod required_content;
mod step;

use self::ban::Ban;
pub(super) use self::context::{Context, Found};
pub(super) use self::step::read_due;

/// `None` where the statement is not of the shape.
type Shape = fn(&str, &Context) -> Option<Found>;
type BanShape = fn(&Ban, &Context) -> Option<Found>;

const SHAPES: [Shape; 7] = [
    step::read,
    step::read_reading,
    step::read_companions,
    needed_flag::read,
    required_content::read,
    branch::read_names,
    message::read,
];
const BAN_SHAPES: [BanShape; 6] = [
    branch::read_ban,
    message::read_ban,
    command::read_acts,
    path::read,
    command::read,
    content::read,
];

pub(super) fn read(text: &str, context: &Context) -> Option<Found> {
    SHAPES.iter().find_map(|shape| shape(text, context)).or_else(|| {
        let ban = Ban::parse(text, context)?;
        BAN_SHAPES.iter().find_map(|shape| shape(&ban, context))
    })
}
