//! How each kind of model is asked, and how its dot products are read.

#[derive(Debug, PartialEq)]
pub struct Family {
    /// What the model was trained to find before a query, and before a passage.
    pub query_prefix: &'static str,
    pub passage_prefix: &'static str,
    /// How much of an empty query's vector is taken from a query's. Some passages lie near every query, and so near
    /// that one too.
    pub blank_share: f32,
    /// The mean and the standard deviation of a question's nearness to the passages of its project.
    pub usual: f32,
    pub spread: f32,
    /// The nearness that one passage reaches by chance, and how much more for each e-fold of passages.
    pub chance: f32,
    pub chance_growth: f32,
    /// How far it speaks against a match that nothing in it is near, up to 1.
    pub doubt: f32,
}

pub const MINI_LM: Family = Family {
    query_prefix: "",
    passage_prefix: "",
    blank_share: 0.0,
    usual: 0.14,
    spread: 0.088,
    chance: 0.27,
    chance_growth: 0.015,
    doubt: 0.75,
};

/// It ranks nearly as well, but puts the best passage for an unrelated question almost as near as a right answer.
pub const E5: Family = Family {
    query_prefix: "query: ",
    passage_prefix: "passage: ",
    blank_share: 0.6,
    usual: 0.315,
    spread: 0.018,
    chance: 0.31,
    chance_growth: 0.009,
    doubt: 0.0,
};

impl Family {
    /// By the name in `config.json`, where E5 has none of its own.
    pub(super) fn named(name: &str) -> &'static Self {
        if name.contains("MiniLM") { &MINI_LM } else { &E5 }
    }

    /// In standard deviations above the usual.
    pub(crate) fn standing(&self, nearness: f32) -> f32 {
        (nearness - self.usual) / self.spread
    }

    /// In standard deviations above what one of so many passages reaches by chance.
    pub(crate) fn lead(&self, nearness: f32, passages: usize) -> f32 {
        let chance = self.chance + self.chance_growth * (passages.max(1) as f32).ln();
        (nearness - chance) / self.spread
    }
}
