"""Prints golden.jsonl from the reference implementation: golden.py MODELS/minilm-l6-v2-q8 > golden.jsonl.

Needs numpy, tokenizers==0.22.* and onnxruntime==1.24.4.
"""

import json
import sys
from pathlib import Path

import numpy
import onnxruntime
from tokenizers import Tokenizer

WITH_VECTORS = [
    "Amounts are integer cents because floats lost a cent.",
    "fn parse_HTTPHeader(input: &[u8]) -> Result<Header> { todo!() }",
    "金額は整数で保存する。金额以分为单位, 금액은 정수",
    "",
    "Retries back off exponentially, and stop after the fifth. " * 30,
]
IDS_ONLY = [
    "zero\u200bwidth joi\u200dner soft\u00adhyphen \ufeffmark \u202eright",
    "a literal [CLS] and x[SEP]y but not [cls] or [MASK",
    "Café naïve e\u0301 İstanbul Straße ΟΔΟΣ Ångström ǅ ﬁne",
    "tab\there\r\nnul\x00led bell\x07 feed\x0cform \x85next\u00a0no\u2028line\u3000wide \ufffd",
    "“quotes” — dashes… ¿qué? 100€ ±5 ≠ a·b \u037e \u1fef",
    "emoji 🙂 x🙂y \ue000private \U00020000\uf900 ｆｕｌｌ ガギ",
    "हिन्दी ไทย العَرَبِيَّة עִבְרִית русский",
    "x" * 100 + " " + "x" * 101,
    "##ing ## # supercalifragilistic_expialidocious 0x7fA9",
]

folder = Path(sys.argv[1])
tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
tokenizer.no_padding()
tokenizer.enable_truncation(256)
model = onnxruntime.InferenceSession((folder / "model.onnx_data").read_bytes())
for text in WITH_VECTORS + IDS_ONLY:
    case = {"text": text, "ids": tokenizer.encode(text).ids}
    if text in WITH_VECTORS:
        ids = numpy.array([case["ids"]])
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        mean = model.run(None, inputs)[0][0].mean(axis=0)
        case["vector"] = [round(float(value), 4) for value in mean / numpy.linalg.norm(mean)]
    print(json.dumps(case, separators=(",", ":")))
