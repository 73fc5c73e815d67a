"""Turns a SmolLM2 checkpoint into the GGUF file that llama.cpp loads, without torch."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import gguf
import numpy as np
from numpy.typing import NDArray

FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]


def convert(checkpoint: Path, target: Path) -> None:
    """Write the checkpoint, a plain Llama in bfloat16 with SmolLM's tokenizer, at 8 bits a weight."""
    config, tokenizer, settings = (json.loads((checkpoint / name).read_bytes()) for name in FILES[:3])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(settings["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in _tensors(checkpoint / "model.safetensors"):
        if rotated := re.search("[qk]_proj", name):
            # llama.cpp rotates neighbouring rows of a head; the checkpoint pairs its two halves.
            weights = weights.reshape(heads[rotated[0]], 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names[name.removesuffix(".weight")] + ".weight", gguf.quantize(weights, kind), raw_dtype=kind)
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
    finally:
        writer.close()


def _tensors(path: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    """The checkpoint's tensors, read by hand because the safetensors library cannot hand bfloat16 to numpy."""
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        header.pop("__metadata__", None)
        data = file.tell()
        for name, entry in header.items():
            start, end = entry["data_offsets"]
            file.seek(data + start)
            top_halves = np.frombuffer(file.read(end - start), dtype="<u2")
            yield name, (top_halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])
