//! A model folder, loaded: text in, a vector of length one out.

mod layer;
#[cfg(test)]
mod tests;

use std::fs;
use std::num::NonZero;
use std::path::Path;

use rayon::prelude::*;
use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

use self::layer::{Layer, Norm, add};
use crate::embed::tokenizer::Tokenizer;
use crate::embed::weights::Weights;
use crate::embed::{Error, Family, Result};

/// The files that a model folder needs.
pub const FILES: [&str; 3] = [CONFIG, VOCABULARY, WEIGHTS];
pub(crate) const CONFIG: &str = "config.json";
pub(crate) const VOCABULARY: &str = "vocab.txt";
pub(crate) const WEIGHTS: &str = "model.safetensors";

pub struct Model {
    config: Config,
    tokenizer: Tokenizer,
    weights: Weights,
    /// What every token starts from, in a text of a single part.
    segment: Vec<f32>,
    norm: Norm,
    layers: Vec<Layer>,
}

#[derive(Deserialize)]
struct Config {
    #[serde(default, rename = "_name_or_path")]
    name: String,
    model_type: String,
    hidden_act: String,
    hidden_size: NonZero<usize>,
    intermediate_size: NonZero<usize>,
    num_attention_heads: NonZero<usize>,
    num_hidden_layers: NonZero<u8>,
    max_position_embeddings: usize,
    type_vocab_size: usize,
    vocab_size: usize,
    layer_norm_eps: f32,
}

impl Model {
    /// Loading and embedding both spread over the current rayon pool.
    pub fn load(folder: &Path) -> Result<Self> {
        let (config, weights) = open(folder)?;
        let path = folder.join(VOCABULARY);
        let vocabulary = fs::read_to_string(&path).map_err(Error::file(&path))?;
        let tokenizer = Tokenizer::new(&vocabulary)
            .filter(|_| vocabulary.lines().count() == config.vocab_size)
            .ok_or_else(|| {
                Error::invalid(&path, "it is not the vocabulary that config.json describes")
            })?;
        let shape = [config.type_vocab_size, config.hidden_size.get()];
        let segment = weights.read_rows("embeddings.token_type_embeddings.weight", &shape, 0..1)?;
        let norm = Norm::load(&weights, "embeddings.LayerNorm", &config)?;
        let layers = (0..config.num_hidden_layers.get())
            .into_par_iter()
            .map(|number| Layer::load(&weights, number, &config))
            .collect::<Result<_>>()?;
        Ok(Self { config, tokenizer, weights, segment, norm, layers })
    }

    /// Tells models apart without loading them, so that their vectors are never compared.
    pub fn fingerprint(folder: &Path) -> Result<u64> {
        let (config, weights) = open(folder)?;
        // Any training moves the last layer's bias.
        let name =
            format!("encoder.layer.{}.output.LayerNorm.bias", config.num_hidden_layers.get() - 1);
        let bias = weights.read(&name, &[config.hidden_size.get()])?;
        Ok(xxh3_64(&bias.into_iter().flat_map(f32::to_le_bytes).collect::<Vec<u8>>()))
    }

    pub fn family(&self) -> &'static Family {
        Family::named(&self.config.name)
    }

    /// The vector of a question. Its dot product with a passage's says how well that answers it.
    pub fn embed_query(&self, text: &str) -> Result<Vec<f32>> {
        self.embed(self.family().query_prefix, text)
    }

    /// The vector of each passage, of which the model reads some 350 words at most.
    pub fn embed_passages(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        texts.par_iter().map(|text| self.embed(self.family().passage_prefix, text)).collect()
    }

    fn embed(&self, prefix: &str, text: &str) -> Result<Vec<f32>> {
        let width = self.config.hidden_size.get();
        let tokens = self
            .tokenizer
            .encode(prefix.chars().chain(text.chars()), self.config.max_position_embeddings);
        let mut states = self.look_up(&tokens)?;
        for layer in &self.layers {
            layer.apply(&mut states, &self.config);
        }
        let mut sum = vec![0.0; width];
        states.chunks_exact(width).for_each(|state| add(&mut sum, state));
        let length =
            sum.iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
        Ok(sum.into_iter().map(|value| value / length).collect())
    }

    fn look_up(&self, tokens: &[u32]) -> Result<Vec<f32>> {
        let width = self.config.hidden_size.get();
        let (positions, words) =
            ([self.config.max_position_embeddings, width], [self.config.vocab_size, width]);
        let mut states = self.weights.read_rows(
            "embeddings.position_embeddings.weight",
            &positions,
            0..tokens.len(),
        )?;
        for (state, &token) in states.chunks_exact_mut(width).zip(tokens) {
            let row = token as usize;
            add(
                state,
                &self.weights.read_rows(
                    "embeddings.word_embeddings.weight",
                    &words,
                    row..row + 1,
                )?,
            );
            add(state, &self.segment);
        }
        self.norm.apply(&mut states);
        Ok(states)
    }
}

fn open(folder: &Path) -> Result<(Config, Weights)> {
    let path = folder.join(CONFIG);
    let text = fs::read(&path).map_err(Error::file(&path))?;
    let config: Config =
        serde_json::from_slice(&text).map_err(|error| Error::invalid(&path, error))?;
    let heads_fit = config.hidden_size.get() % config.num_attention_heads == 0;
    if config.model_type != "bert" || config.hidden_act != "gelu" || !heads_fit {
        return Err(Error::invalid(&path, "it does not describe a BERT encoder"));
    }
    Ok((config, Weights::open(&folder.join(WEIGHTS))?))
}
