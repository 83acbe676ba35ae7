//! One layer of a BERT encoder. `states` is always a matrix with a row for each token.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};

use super::Config;
use crate::embed::Result;
use crate::embed::linear::{Linear, Quantised};
use crate::embed::weights::Weights;

pub struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    merge: Linear,
    attention_norm: Norm,
    widen: Linear,
    narrow: Linear,
    output_norm: Norm,
}

impl Layer {
    pub fn load(weights: &Weights, number: u8, config: &Config) -> Result<Self> {
        let (width, wide) = (config.hidden_size.get(), config.intermediate_size.get());
        let name = |part| format!("encoder.layer.{number}.{part}");
        let linear = |part, inputs, outputs| Linear::load(weights, &name(part), inputs, outputs);
        Ok(Self {
            query: linear("attention.self.query", width, width)?,
            key: linear("attention.self.key", width, width)?,
            value: linear("attention.self.value", width, width)?,
            merge: linear("attention.output.dense", width, width)?,
            attention_norm: Norm::load(weights, &name("attention.output.LayerNorm"), config)?,
            widen: linear("intermediate.dense", width, wide)?,
            narrow: linear("output.dense", wide, width)?,
            output_norm: Norm::load(weights, &name("output.LayerNorm"), config)?,
        })
    }

    pub fn apply(&self, states: &mut [f32], config: &Config) {
        let width = config.hidden_size.get();
        let attended = self.attend(states, width, width / config.num_attention_heads);
        add(states, &self.merge.apply(&Quantised::new(&attended, width)));
        self.attention_norm.apply(states);

        let mut wide = self.widen.apply(&Quantised::new(states, width));
        Gelu {}.map_mut(&mut wide);
        add(states, &self.narrow.apply(&Quantised::new(&wide, config.intermediate_size.get())));
        self.output_norm.apply(states);
    }

    fn attend(&self, states: &[f32], width: usize, head_width: usize) -> Vec<f32> {
        let tokens = states.len() / width;
        let input = Quantised::new(states, width);
        let projected = [&self.query, &self.key, &self.value].map(|linear| linear.apply(&input));
        let mut attended = vec![0.0; states.len()];
        let (mut shares, mut mixed) = (vec![0.0; tokens * tokens], vec![0.0; tokens * head_width]);
        for start in (0..width).step_by(head_width) {
            let [queries, keys, values] = projected.each_ref().map(|all| {
                Matrix::from_slice_with_strides([tokens, head_width], &all[start..], [width, 1])
                    .expect("the heads divide the width")
            });
            multiply(&mut shares, queries, keys.transposed(), (head_width as f32).sqrt().recip());
            for row in shares.chunks_exact_mut(tokens) {
                Softmax::new_mut(row).dispatch();
            }
            multiply(
                &mut mixed,
                Matrix::from_data([tokens, tokens], shares.as_slice()),
                values,
                1.0,
            );
            for (row, head) in attended.chunks_exact_mut(width).zip(mixed.chunks_exact(head_width))
            {
                row[start..start + head_width].copy_from_slice(head);
            }
        }
        attended
    }
}

pub struct Norm {
    scale: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl Norm {
    pub fn load(weights: &Weights, name: &str, config: &Config) -> Result<Self> {
        let read = |part| weights.read(&format!("{name}.{part}"), &[config.hidden_size.get()]);
        Ok(Self { scale: read("weight")?, bias: read("bias")?, epsilon: config.layer_norm_eps })
    }

    pub fn apply(&self, states: &mut [f32]) {
        let width = self.scale.len();
        for state in states.chunks_exact_mut(width) {
            let mean = Sum::new(state).dispatch() / width as f32;
            let variance = SumSquareSub::new(state, mean).dispatch() / width as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                element_bias: Some(&self.bias),
                bias: 0.0,
            };
            Normalize::new_mut(state, options).dispatch();
        }
    }
}

pub fn add(sums: &mut [f32], terms: &[f32]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}

fn multiply(product: &mut [f32], left: Matrix<f32>, right: Matrix<f32>, factor: f32) {
    let options = GemmOptions { alpha: factor, ..Default::default() };
    GemmExecutor::<f32>::new()
        .gemm(product, GemmInputA::Unpacked(left), GemmInputB::Unpacked(right), options)
        .expect("shapes were checked on loading");
}
