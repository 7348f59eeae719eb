"""Writes a cross-encoder small enough to keep: a passage scores 1 for each "ledger" and -20 for each "rumour".

Needs numpy and onnx.
"""

import json
from pathlib import Path

import numpy
import onnx
from onnx import TensorProto, helper, numpy_helper

HERE = Path(__file__).parent
SCORES = {"[PAD]": 0, "[UNK]": 0, "[CLS]": 0, "[SEP]": 0, "ledger": 1, "rumour": -20}

graph = helper.make_graph(
    [
        helper.make_node("Mul", ["input_ids", "token_type_ids"], ["passage"]),
        helper.make_node("Gather", ["scores", "passage"], ["each"]),
        helper.make_node("ReduceSum", ["each"], ["logits"]),
    ],
    "decider",
    [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]) for name in ["input_ids", "token_type_ids"]],
    [helper.make_tensor_value_info("logits", TensorProto.FLOAT, [1, 1])],
    [numpy_helper.from_array(numpy.array(list(SCORES.values()), numpy.float32), "scores")],
)
onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 14)], ir_version=8), HERE / "model.onnx")
vocabulary = {token: number for number, token in enumerate(SCORES)}
tokenizer = {"normalizer": {"type": "BertNormalizer", "lowercase": True}, "model": {"vocab": vocabulary}}
(HERE / "tokenizer.json").write_text(json.dumps(tokenizer) + "\n")
