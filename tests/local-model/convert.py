"""Downloads SmolLM2-135M-Instruct and writes it as the GGUF file named by the one argument. Needs gguf and numpy."""

import json
import os
import sys
from pathlib import Path
from urllib.request import urlopen

import gguf
import numpy

HUB = os.environ.get("HF_ENDPOINT", "https://huggingface.co")


def download(name: str) -> bytes:
    with urlopen(f"{HUB}/HuggingFaceTB/SmolLM2-135M-Instruct/resolve/main/{name}", timeout=300) as response:
        return response.read()


config, tokenizer, chat = (json.loads(download(f"{name}.json")) for name in ["config", "tokenizer", "tokenizer_config"])
target = Path(sys.argv[1])
writer = gguf.GGUFWriter(target.with_suffix(".part"), "llama")
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_block_count(config["num_hidden_layers"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(config["num_attention_heads"])
writer.add_head_count_kv(config["num_key_value_heads"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
writer.add_rope_freq_base(config["rope_theta"])

tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
special = {token["content"] for token in tokenizer["added_tokens"]}
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("smollm")
writer.add_token_list(tokens)
writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]])
writer.add_bos_token_id(config["bos_token_id"])
writer.add_eos_token_id(config["eos_token_id"])
writer.add_add_bos_token(False)
writer.add_chat_template(chat["chat_template"])

weights = download("model.safetensors")
start = 8 + int.from_bytes(weights[:8], "little")
listing = json.loads(weights[8:start])
listing.pop("__metadata__", None)
names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
for name, place in listing.items():
    first, last = place["data_offsets"]
    # A bfloat16 is the upper half of a float32.
    halves = numpy.frombuffer(weights[start + first : start + last], "<u2")
    tensor = (halves.astype(numpy.uint32) << 16).view(numpy.float32).reshape(place["shape"])
    if count := heads.get(name.split(".")[-2]):
        # llama.cpp rotates neighbouring values, where the original rotates the two halves of a head.
        tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
    kind = gguf.GGMLQuantizationType.Q8_0 if tensor.ndim == 2 else gguf.GGMLQuantizationType.F32
    writer.add_tensor(names.get_name(name, [".weight"]), gguf.quantize(tensor, kind), raw_dtype=kind)

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
target.with_suffix(".part").replace(target)
