"""Turns a SmolLM2 or SmolLM3 checkpoint into the GGUF file that llama.cpp loads, without torch."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray


def convert(fetch: Callable[[str], Path], target: Path) -> None:
    """Writes the checkpoint, which is in bfloat16, at 8 bits a weight. `fetch` gives each of its files by name."""

    def load(name: str) -> Any:
        return json.loads(fetch(name).read_bytes())

    config, tokenizer = load("config.json"), load("tokenizer.json")
    if config["model_type"] == "smollm3":
        pre_tokenizer, template = "llama-bpe", fetch("chat_template.jinja").read_text(encoding="utf-8")
        weight_files = sorted(set(load("model.safetensors.index.json")["weight_map"].values()))
    else:
        pre_tokenizer, template = "smollm", load("tokenizer_config.json")["chat_template"]
        weight_files = ["model.safetensors"]
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(target, config["model_type"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    added = tokenizer["added_tokens"]
    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in added}
    tokens = sorted(ids, key=ids.get)
    kinds = {t["content"]: gguf.TokenType.CONTROL if t["special"] else gguf.TokenType.USER_DEFINED for t in added}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre_tokenizer)
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.get(token, gguf.TokenType.NORMAL) for token in tokens])
    writer.add_token_merges(
        [pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(template)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in chain.from_iterable(_tensors(fetch(file)) for file in weight_files):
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
