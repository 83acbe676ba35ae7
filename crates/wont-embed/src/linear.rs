//! A dense layer in 8-bit integers, which CPUs multiply several times as fast as floats.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_simd::SimdOp;
use rten_tensor::Matrix;
use rten_vecmath::{ExtendInit, MinMax, Quantize};

use crate::Result;
use crate::weights::Weights;

/// Rows of weights read at a time: few enough to stay in the CPU's cache until quantised.
const ROWS_A_READ: usize = 16;

pub struct Linear {
    weights: PackedBMatrix<i8>,
    /// What one step of the integer weights is worth, for each output.
    steps: Vec<f32>,
    bias: Vec<f32>,
}

impl Linear {
    pub fn load(file: &Weights, name: &str, inputs: usize, outputs: usize) -> Result<Self> {
        let bias = file.read(&format!("{name}.bias"), &[outputs])?;
        let gemm = GemmExecutor::<u8, i8, i32>::new();
        // Older x86 CPUs add pairs of products in 16 bits, which 8-bit weights would overflow.
        let largest = if gemm.may_saturate() { 63.0 } else { 127.0 };
        let name = format!("{name}.weight");
        let (mut weights, mut steps, mut levels) = (Vec::new(), Vec::new(), Vec::new());
        for first in (0..outputs).step_by(ROWS_A_READ) {
            let rows =
                file.read_rows(&name, &[outputs, inputs], first..outputs.min(first + ROWS_A_READ))?;
            levels.clear();
            for row in rows.chunks_exact(inputs) {
                let (low, high) = MinMax::new(row).dispatch();
                let step = (high.max(-low) / largest).max(f32::MIN_POSITIVE);
                quantise(row, step, 128, &mut levels);
                steps.push(step);
            }
            weights.extend(levels.iter().map(|level| level.wrapping_sub(128).cast_signed()));
        }
        let weights =
            gemm.prepack_b(Matrix::from_data([outputs, inputs], weights.as_slice()).transposed());
        Ok(Self { weights, steps, bias })
    }

    pub fn apply(&self, input: &Quantised) -> Vec<f32> {
        let (rows, outputs) = (input.steps.len(), self.bias.len());
        let mut sums = vec![0; rows * outputs];
        let levels = Matrix::from_data([rows, self.weights.rows()], input.levels.as_slice());
        let options = GemmOptions {
            a_quant: Some(QuantParams { zero_point: &input.zeros }),
            ..Default::default()
        };
        GemmExecutor::<u8, i8, i32>::new()
            .gemm(
                &mut sums,
                GemmInputA::Unpacked(levels),
                GemmInputB::Packed(&self.weights),
                options,
            )
            .expect("shapes were checked on loading");
        let mut output = Vec::with_capacity(sums.len());
        for (sums, input_step) in sums.chunks_exact(outputs).zip(&input.steps) {
            let terms = sums.iter().zip(&self.steps).zip(&self.bias);
            output.extend(terms.map(|((&sum, step), bias)| sum as f32 * input_step * step + bias));
        }
        output
    }
}

/// A layer's input. Each token has a scale of its own, since a few have far larger values than the rest.
pub struct Quantised {
    levels: Vec<u8>,
    steps: Vec<f32>,
    zeros: Vec<u8>,
}

impl Quantised {
    pub fn new(values: &[f32], width: usize) -> Self {
        let mut input =
            Self { levels: Vec::with_capacity(values.len()), steps: Vec::new(), zeros: Vec::new() };
        for row in values.chunks_exact(width) {
            let (low, high) = MinMax::new(row).dispatch();
            let step = ((high.max(0.0) - low.min(0.0)) / 255.0).max(f32::MIN_POSITIVE);
            let zero = (-low / step).round() as u8;
            quantise(row, step, zero, &mut input.levels);
            input.steps.push(step);
            input.zeros.push(zero);
        }
        input
    }
}

fn quantise(values: &[f32], step: f32, zero: u8, levels: &mut Vec<u8>) {
    levels.reserve(values.len());
    levels.extend_init(|free| {
        Quantize::new(values, &mut free[..values.len()], step.recip(), zero).dispatch()
    });
}
