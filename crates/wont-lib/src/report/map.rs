//! The topics on a ring, by size, joined where their notes link to each other.

use std::collections::{BTreeMap, HashMap};
use std::f64::consts::TAU;

use serde::Serialize;
use wont_core::text::clip;

use super::Entry;

const MOST_TOPICS: usize = 14;
const RING: f64 = 130.0;

#[derive(Serialize)]
pub struct Map {
    pub topics: Vec<Topic>,
    pub links: Vec<Link>,
}

#[derive(Serialize)]
pub struct Topic {
    pub name: String,
    pub notes: usize,
    pub label: String,
    pub x: i32,
    pub y: i32,
    pub radius: i32,
    pub label_x: i32,
    pub label_y: i32,
    pub anchor: &'static str,
}

#[derive(Serialize)]
pub struct Link {
    pub path: String,
    pub width: usize,
}

impl Map {
    pub(super) fn of(notes: &[Entry]) -> Self {
        let mut sizes: BTreeMap<&str, usize> = BTreeMap::new();
        notes.iter().for_each(|note| *sizes.entry(&note.topic).or_default() += 1);
        let mut sizes: Vec<_> = sizes.into_iter().collect();
        sizes.sort_by_key(|(_, size)| std::cmp::Reverse(*size));
        sizes.truncate(MOST_TOPICS);
        let topic = |(place, (name, size)): (usize, &(&str, usize))| {
            let (sine, cosine) = (TAU * place as f64 / sizes.len() as f64).sin_cos();
            let ring = if sizes.len() == 1 { 0.0 } else { RING };
            let radius = 10.0 + 15.0 * (*size as f64 / sizes[0].1 as f64).sqrt();
            let [(x, y), (label_x, label_y)] = [ring, ring + radius + 12.0]
                .map(|far| ((far * sine) as i32, (-far * cosine) as i32));
            let anchor = ["end", "middle", "start"][(x.signum() + 1) as usize];
            Topic {
                name: (*name).to_owned(),
                notes: *size,
                label: clip(name, 14).into_owned(),
                x,
                y,
                radius: radius as i32,
                label_x,
                label_y,
                anchor,
            }
        };
        let topics: Vec<Topic> = sizes.iter().enumerate().map(topic).collect();

        let place_of = |note: &Entry| topics.iter().position(|topic| topic.name == note.topic);
        let places: HashMap<&str, usize> =
            notes.iter().filter_map(|note| Some((note.id.as_str(), place_of(note)?))).collect();
        let mut counts: BTreeMap<(usize, usize), usize> = BTreeMap::new();
        for (note, from) in
            notes.iter().filter_map(|note| Some((note, *places.get(note.id.as_str())?)))
        {
            for &to in
                note.links.iter().filter_map(|id| places.get(id.as_str())).filter(|to| **to != from)
            {
                *counts.entry((from.min(to), from.max(to))).or_default() += 1;
            }
        }
        let link = |((from, to), count): ((usize, usize), usize)| Link {
            path: format!(
                "M{} {}Q0 0 {} {}",
                topics[from].x, topics[from].y, topics[to].x, topics[to].y
            ),
            width: (1 + count).min(8),
        };
        Self { links: counts.into_iter().map(link).collect(), topics }
    }
}
