//! The file that the encoder maps: the model's tensors one after the other, in the order of `Weights::read`.

use std::collections::HashMap;

use rten_onnx::onnx::{ModelProto, TensorProto};

use crate::{DIMENSIONS, INNER_DIMENSIONS, LAYERS, POSITIONS, VOCABULARY};

/// The model's weights lie from -64 to 64. Shifted by this they are unsigned, and two products still fit in 16 bits.
pub(crate) const WEIGHT_ZERO: u8 = 64;
const TABLE_ZERO: f32 = 128.0;

pub(crate) struct Weights<'a> {
    pub words: Table<'a>,
    pub segments: Table<'a>,
    pub positions: Table<'a>,
    pub norm: Norm,
    pub layers: Vec<Layer<'a>>,
}

pub(crate) struct Layer<'a> {
    pub query_key_value: Linear<'a>,
    pub attended: Linear<'a>,
    pub attended_norm: Norm,
    pub inner: Linear<'a>,
    pub outer: Linear<'a>,
    pub outer_norm: Norm,
}

pub(crate) struct Table<'a> {
    scale: f32,
    rows: &'a [u8],
}

/// Each has a row or a value for each output.
pub(crate) struct Linear<'a> {
    pub weights: &'a [u8],
    pub scales: Vec<f32>,
    pub biases: Vec<f32>,
}

pub(crate) struct Norm {
    pub scales: Vec<f32>,
    pub biases: Vec<f32>,
}

impl Table<'_> {
    pub fn row(&self, number: usize) -> Option<impl Iterator<Item = f32>> {
        Some(
            self.rows.chunks_exact(DIMENSIONS).nth(number)?.iter().map(|it| (f32::from(*it) - TABLE_ZERO) * self.scale),
        )
    }
}

impl<'a> Weights<'a> {
    pub fn read(bytes: &'a [u8]) -> Option<Self> {
        let mut rest = Rest(bytes);
        let (words, segments, positions) = (rest.table(VOCABULARY)?, rest.table(2)?, rest.table(POSITIONS)?);
        let norm = rest.norm()?;
        let layer = |_| {
            Some(Layer {
                query_key_value: rest.linear(DIMENSIONS, 3 * DIMENSIONS)?,
                attended: rest.linear(DIMENSIONS, DIMENSIONS)?,
                attended_norm: rest.norm()?,
                inner: rest.linear(DIMENSIONS, INNER_DIMENSIONS)?,
                outer: rest.linear(INNER_DIMENSIONS, DIMENSIONS)?,
                outer_norm: rest.norm()?,
            })
        };
        Some(Self { words, segments, positions, norm, layers: (0..LAYERS).map(layer).collect::<Option<_>>()? })
    }
}

struct Rest<'a>(&'a [u8]);

impl<'a> Rest<'a> {
    fn floats(&mut self, count: usize) -> Option<Vec<f32>> {
        Some(self.0.split_off(..4 * count)?.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
    }

    fn table(&mut self, rows: usize) -> Option<Table<'a>> {
        Some(Table { scale: self.floats(1)?[0], rows: self.0.split_off(..rows * DIMENSIONS)? })
    }

    fn linear(&mut self, inputs: usize, outputs: usize) -> Option<Linear<'a>> {
        let weights = self.0.split_off(..inputs * outputs)?;
        Some(Linear { weights, scales: self.floats(outputs)?, biases: self.floats(outputs)? })
    }

    fn norm(&mut self) -> Option<Norm> {
        Some(Norm { scales: self.floats(DIMENSIONS)?, biases: self.floats(DIMENSIONS)? })
    }
}

/// The weights of the hub's `model_quantized.onnx`, as `encode` takes them.
pub fn prepare(onnx: &[u8]) -> Option<Vec<u8>> {
    let graph = ModelProto::parse_buf(onnx).ok()?.graph?;
    let tensors: HashMap<&str, &TensorProto> =
        graph.initializer.iter().filter_map(|tensor| Some((tensor.name.as_deref()?, tensor))).collect();
    let data = |name: String| {
        let tensor = tensors.get(name.as_str())?;
        let floats = || tensor.float_data.iter().flat_map(|value| value.to_le_bytes()).collect();
        Some(tensor.raw_data.as_ref().map_or_else(floats, |raw| raw.take()))
    };
    let norm = |name: &str| Some([data(format!("{name}.LayerNorm.weight"))?, data(format!("{name}.LayerNorm.bias"))?]);
    let mut parts: Vec<Vec<u8>> = Vec::new();
    for table in ["word", "token_type", "position"] {
        for part in ["scale", "quantized"] {
            parts.push(data(format!("embeddings.{table}_embeddings.weight_{part}"))?);
        }
    }
    parts.extend(norm("embeddings")?);

    // The exporter numbered the matrices, so only the order of their products says which is which.
    let products = graph.node.iter().filter(|node| node.op_type.as_deref() == Some("MatMulInteger"));
    let mut matrices = products.filter_map(|node| node.input.get(1)?.strip_suffix("_quantized"));
    let groups: [&[&str]; 4] = [
        &["attention.self.query", "attention.self.key", "attention.self.value"],
        &["attention.output.dense"],
        &["intermediate.dense"],
        &["output.dense"],
    ];
    for (layer, group) in (0..LAYERS).flat_map(|layer| groups.map(|group| (format!("encoder.layer.{layer}"), group))) {
        let [mut weights, mut scales, mut biases]: [Vec<u8>; 3] = Default::default();
        for (name, matrix) in group.iter().zip(&mut matrices) {
            let (bytes, bias) = (data(format!("{matrix}_quantized"))?, data(format!("{layer}.{name}.bias"))?);
            let outputs = bias.len() / 4;
            let columns = (0..outputs).flat_map(|output| bytes.iter().skip(output).step_by(outputs));
            weights.extend(columns.map(|weight| weight.wrapping_add(WEIGHT_ZERO)));
            scales.extend(data(format!("{matrix}_scale"))?);
            biases.extend(bias);
        }
        parts.extend([weights, scales, biases]);
        if let Some(block) = group[0].strip_suffix(".dense").filter(|block| block.ends_with("output")) {
            parts.extend(norm(&format!("{layer}.{block}"))?);
        }
    }
    Some(parts.concat())
}
