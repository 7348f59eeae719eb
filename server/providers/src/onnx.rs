//! Splits an ONNX file's graph from its weights, so that the weights can be mapped instead of read.

/// Field numbers of onnx.proto.
const MODEL_GRAPH: u64 = 7;
const GRAPH_INITIALIZER: u64 = 5;
const TENSOR_RAW_DATA: u64 = 9;
const TENSOR_EXTERNAL_DATA: u64 = 13;
const TENSOR_DATA_LOCATION: u64 = 14;
const ENTRY_KEY: u64 = 1;
const ENTRY_VALUE: u64 = 2;
const LOCATION_EXTERNAL: u64 = 1;

/// Protocol Buffers wire types.
const VARINT: u64 = 0;
const FIXED_64: u64 = 1;
const DELIMITED: u64 = 2;
const FIXED_32: u64 = 5;

/// In a quantized model every tensor this large holds single bytes, which need no alignment where they lie.
const LARGE_TENSOR: usize = 64 * 1024;

/// `model` with each large tensor replaced by its place in the unchanged file, which is to be named `weights`.
pub(crate) fn graph_only(model: &[u8], weights: &str) -> Option<Vec<u8>> {
    let refer = |data: &[u8], out: &mut Vec<u8>| {
        if data.len() < LARGE_TENSOR {
            put(out, TENSOR_RAW_DATA, data);
            return Some(());
        }
        let offset = data.as_ptr().addr() - model.as_ptr().addr();
        for (key, value) in
            [("location", weights), ("offset", &offset.to_string()), ("length", &data.len().to_string())]
        {
            let mut entry = Vec::new();
            put(&mut entry, ENTRY_KEY, key.as_bytes());
            put(&mut entry, ENTRY_VALUE, value.as_bytes());
            put(out, TENSOR_EXTERNAL_DATA, &entry);
        }
        put_varint(out, TENSOR_DATA_LOCATION << 3 | VARINT);
        put_varint(out, LOCATION_EXTERNAL);
        Some(())
    };
    rewrite(model, &[MODEL_GRAPH, GRAPH_INITIALIZER, TENSOR_RAW_DATA], &refer)
}

type Replace<'a> = dyn Fn(&[u8], &mut Vec<u8>) -> Option<()> + 'a;

/// Copies a message, letting `replace` write whatever stands for the fields that `path` leads to.
fn rewrite(mut message: &[u8], path: &[u64], replace: &Replace) -> Option<Vec<u8>> {
    let mut out = Vec::new();
    while !message.is_empty() {
        let field = message;
        let tag = take_varint(&mut message)?;
        let length = match tag & 7 {
            VARINT => take_varint(&mut message).map(|_| 0)?,
            FIXED_64 => 8,
            DELIMITED => usize::try_from(take_varint(&mut message)?).ok()?,
            FIXED_32 => 4,
            _ => return None,
        };
        let content = message.split_off(..length)?;
        match path {
            [last] if tag == last << 3 | DELIMITED => replace(content, &mut out)?,
            [next, rest @ ..] if tag == next << 3 | DELIMITED => {
                put(&mut out, *next, &rewrite(content, rest, replace)?)
            }
            _ => out.extend_from_slice(&field[..field.len() - message.len()]),
        }
    }
    Some(out)
}

fn take_varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let byte = *bytes.split_off_first()?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}

fn put_varint(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

fn put(out: &mut Vec<u8>, field: u64, content: &[u8]) {
    put_varint(out, field << 3 | DELIMITED);
    put_varint(out, content.len() as u64);
    out.extend_from_slice(content);
}
