//! A dense layer in 8-bit integers, which CPUs multiply several times as fast as floats.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_simd::SimdOp;
use rten_tensor::Matrix;
use rten_vecmath::MinMax;

use crate::embed::Result;
use crate::embed::weights::Weights;

/// Rows of weights read at a time: few enough to stay in the CPU's cache until quantised.
const ROWS_A_READ: usize = 16;

thread_local! {
    /// Making one asks the CPU for its features, which is slow in a virtual machine.
    static GEMM: GemmExecutor<u8, i8, i32> = GemmExecutor::new();
}

pub struct Linear {
    weights: PackedBMatrix<i8>,
    /// What one step of the integer weights is worth, for each output.
    steps: Vec<f32>,
    bias: Vec<f32>,
}

impl Linear {
    pub fn load(file: &Weights, name: &str, inputs: usize, outputs: usize) -> Result<Self> {
        let bias = file.read(&format!("{name}.bias"), &[outputs])?;
        // Older x86 CPUs add pairs of products in 16 bits, which 8-bit weights would overflow.
        let largest = if GEMM.with(GemmExecutor::may_saturate) { 63.0 } else { 127.0 };
        let name = format!("{name}.weight");
        let (mut levels, mut steps) = (Vec::with_capacity(inputs * outputs), Vec::new());
        for first in (0..outputs).step_by(ROWS_A_READ) {
            let rows =
                file.read_rows(&name, &[outputs, inputs], first..outputs.min(first + ROWS_A_READ))?;
            for row in rows.chunks_exact(inputs) {
                let (low, high) = MinMax::new(row).dispatch();
                let step = (high.max(-low) / largest).max(f32::MIN_POSITIVE);
                levels.extend(quantise(row, step, 0).map(u8::cast_signed));
                steps.push(step);
            }
        }
        let levels = Matrix::from_data([outputs, inputs], levels.as_slice()).transposed();
        let weights = GEMM.with(|gemm| gemm.prepack_b(levels));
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
        let (left, right) = (GemmInputA::Unpacked(levels), GemmInputB::Packed(&self.weights));
        GEMM.with(|gemm| gemm.gemm(&mut sums, left, right, options))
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
            // One step is left over, for rounding the zero up.
            let step = ((high.max(0.0) - low.min(0.0)) / 254.0).max(f32::MIN_POSITIVE);
            let zero = (-low / step).ceil() as u8;
            input.levels.extend(quantise(row, step, zero));
            input.steps.push(step);
            input.zeros.push(zero);
        }
        input
    }
}

/// The low byte of each value, counted in steps from `zero` and rounded.
fn quantise(values: &[f32], step: f32, zero: u8) -> impl Iterator<Item = u8> {
    // Floats of this size are whole numbers, so adding it rounds. Unlike `round` and `as`, that is vectorised.
    const WHOLE: f32 = (3 << 22) as f32;
    let (scale, offset) = (step.recip(), WHOLE + f32::from(zero));
    values.iter().map(move |value| (value * scale + offset).to_bits() as u8)
}
