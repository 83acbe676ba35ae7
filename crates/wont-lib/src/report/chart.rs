//! A bar chart, in the units of its SVG: 100 high, and ten for each bar.

use serde::Serialize;

const STEP: usize = 10;
/// A few bars keep their width instead of filling the chart.
const FEWEST_PLACES: usize = 12;

#[derive(Serialize)]
pub struct Chart {
    pub description: String,
    pub width: usize,
    pub bars: Vec<Bar>,
    pub divider: Option<usize>,
}

#[derive(Serialize)]
pub struct Bar {
    pub class: String,
    pub label: String,
    pub x: usize,
    pub height: usize,
}

impl Chart {
    /// Each bar is a value, a class and a label. The scale reaches `top` or the largest value.
    pub fn new(description: String, values: Vec<(usize, String, String)>, top: usize) -> Self {
        let top = values.iter().map(|(value, ..)| *value).fold(top.max(1), usize::max);
        let width = values.len().max(FEWEST_PLACES) * STEP;
        let bar = |(place, (value, class, label)): (usize, (usize, _, _))| Bar {
            class,
            label,
            x: place * STEP + 1,
            height: (value * 100).div_ceil(top),
        };
        Self {
            description,
            width,
            bars: values.into_iter().enumerate().map(bar).filter(|bar| bar.height > 0).collect(),
            divider: None,
        }
    }

    pub fn divided_before(self, place: usize) -> Self {
        Self { divider: Some((place * STEP).min(self.width)), ..self }
    }
}
