"""The real converter and the real llama.cpp server, on a tiny model with random weights."""

import json
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gguf
import httpx
import huggingface_hub.constants
import jsonschema
import numpy as np
import pytest
from gguf.vocab import bytes_to_unicode
from support.fake_provider import FakeProvider

import copydesk
from copydesk.errors import ConfigError, ProviderError
from copydesk.llm import embedded, model_files
from copydesk.llm.convert import convert

WIDTH, WINDOW = 64, 16_000
SPECIAL = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
TOKENS = [*SPECIAL, *bytes_to_unicode().values(), "th"]
ADDED = [{"id": n, "content": token, "special": True} for n, token in enumerate(SPECIAL)]
TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m['role'] }}\n{{ m['content'] }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkpoint")
    config = {"hidden_size": WIDTH, "intermediate_size": WIDTH, "num_hidden_layers": 1, "num_attention_heads": 2}
    config |= {"num_key_value_heads": 2, "max_position_embeddings": WINDOW, "rope_theta": 1e4, "rms_norm_eps": 1e-5}
    vocabulary = {"vocab": {token: n for n, token in enumerate(TOKENS)}, "merges": ["t h"]}
    for name, content in {
        "config": config | {"model_type": "llama", "bos_token_id": 1, "eos_token_id": 2},
        "tokenizer": {"model": vocabulary, "added_tokens": ADDED},
        "tokenizer_config": {"chat_template": TEMPLATE},
    }.items():
        (folder / f"{name}.json").write_text(json.dumps(content))
    shapes = {"embed_tokens": [len(TOKENS), WIDTH], "norm": [WIDTH]}
    shapes |= {f"layers.0.{name}_layernorm": [WIDTH] for name in ("input", "post_attention")}
    shapes |= {f"layers.0.self_attn.{name}_proj": [WIDTH, WIDTH] for name in "qkvo"}
    shapes |= {f"layers.0.mlp.{name}_proj": [WIDTH, WIDTH] for name in ("gate", "up", "down")}
    header, data, rng = {}, b"", np.random.default_rng(0)
    for name, shape in shapes.items():
        weights = np.indices(shape)[0] if "q_proj" in name else rng.normal(0, 0.1, shape)
        raw = (weights.astype(np.float32).view(np.uint32) >> 16).astype("<u2").tobytes()
        header[f"model.{name}.weight"] = {"shape": shape, "data_offsets": [len(data), len(data) + len(raw)]}
        data += raw
    index = json.dumps(header).encode()
    (folder / "model.safetensors").write_bytes(len(index).to_bytes(8, "little") + index + data)
    convert(folder.joinpath, folder / "tiny.gguf")
    return folder


@pytest.fixture(autouse=True)
def empty_hub_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))


@pytest.fixture
def tiny(checkpoint, monkeypatch):
    monkeypatch.setenv(model_files.SETTING, str(checkpoint / "tiny.gguf"))


def test_the_halves_of_each_head_are_interleaved(checkpoint):
    tensor = next(t for t in gguf.GGUFReader(checkpoint / "tiny.gguf").tensors if t.name == "blk.0.attn_q.weight")
    rows = gguf.dequantize(tensor.data, tensor.tensor_type)[:, 0].round().tolist()
    assert rows[:4] == [0, 16, 1, 17] and rows[32:36] == [32, 48, 33, 49]


def test_one_server_on_loopback_that_wants_its_key(tiny):
    with ThreadPoolExecutor(4) as pool:
        (local,) = set(pool.map(lambda _: embedded.endpoint(), range(4)))
    assert local.base_url.startswith("http://127.0.0.1:") and local.context_window == WINDOW
    assert local.api_key not in repr(local)
    request = {"messages": [{"role": "user", "content": "Hi"}], "max_tokens": 5, "grammar": 'root ::= "yes" | "no"'}
    url = f"{local.base_url}/chat/completions"
    assert httpx.post(url, json=request).status_code == 401
    reply = httpx.post(url, json=request, headers={"Authorization": f"Bearer {local.api_key}"})
    assert reply.json()["choices"][0]["message"]["content"] in ("yes", "no")


def test_a_run_needs_no_key_and_sends_nothing_to_a_proxy(tiny, monkeypatch):
    with FakeProvider(lambda received: {"lines": []}) as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url.removesuffix("/v1"))
        report = copydesk.run(quotes_only=True, words=150).report
    assert proxy.requests == []
    assert "48.6 billion" in report.sections[0].sentences[0].text
    assert json.loads(next(Path("runs").glob("*/run.json")).read_bytes())["usage"]["calls"] > 0


def test_the_default_is_downloaded_and_converted_once(checkpoint, monkeypatch):
    asked = []
    monkeypatch.setattr(
        huggingface_hub, "hf_hub_download", lambda _, file, revision: asked.append(file) or checkpoint / file
    )
    with ThreadPoolExecutor(3) as pool:
        (path,) = set(pool.map(model_files.model_file, [model_files.SMALL] * 3))
    assert model_files.model_file(model_files.SMALL) == path and path.is_relative_to(os.environ["COPYDESK_CACHE"])
    assert path.read_bytes() == (checkpoint / "tiny.gguf").read_bytes()
    assert asked.count("model.safetensors") == 1


@pytest.mark.parametrize("name", [model_files.SMALL, "owner/repository/model.gguf"])
def test_a_failed_download_says_what_to_do(monkeypatch, name):
    def offline(*_, revision):
        raise httpx.ConnectError("No route")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    with pytest.raises(ProviderError, match=r"could not be downloaded.*No route.*--model"):
        model_files.model_file(name)


def test_local_fetches_one_pinned_file_and_does_without_xet_if_that_fails(checkpoint, monkeypatch):
    asked = []

    def download(repository, file, revision):
        asked.append((repository, file, len(revision), huggingface_hub.constants.HF_HUB_DISABLE_XET))
        if len(asked) == 1:
            raise RuntimeError("Data processing error: CAS service error")
        return checkpoint / "tiny.gguf"

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_XET", False)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(embedded, "_running", {})
    assert embedded.endpoint("local").context_window == WINDOW
    assert asked == [("Qwen/Qwen3-4B-GGUF", "Qwen3-4B-Q4_K_M.gguf", 40, without) for without in (False, True)]


def test_a_checkpoint_of_smollm3_is_converted_and_served(checkpoint, tmp_path, monkeypatch):
    folder = shutil.copytree(checkpoint, tmp_path / "three")
    config = json.loads((folder / "config.json").read_text()) | {"model_type": "smollm3"}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "model.safetensors").rename(folder / "part-1.safetensors")
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": {"all": "part-1.safetensors"}}))
    (folder / "chat_template.jinja").write_text(TEMPLATE + "{% if not enable_thinking %}at once{% endif %}")
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda _, file, revision: folder / file)
    monkeypatch.setenv(model_files.SETTING, "HuggingFaceTB/SmolLM3-3B")
    local = embedded.endpoint("local")
    reply = httpx.post(
        local.base_url.replace("/v1", "/apply-template"),
        json={"messages": [{"role": "user", "content": "Hi"}]},
        headers={"Authorization": f"Bearer {local.api_key}"},
    )
    assert reply.json()["prompt"].endswith("assistant\nat once")


def test_a_missing_or_cut_file_is_named(checkpoint, tmp_path, monkeypatch):
    monkeypatch.setenv(model_files.SETTING, str(tmp_path / "cut.gguf"))
    with pytest.raises(ConfigError, match=r"cut\.gguf, which is no file"):
        embedded.endpoint()
    (tmp_path / "cut.gguf").write_bytes((checkpoint / "tiny.gguf").read_bytes()[:20_000])
    with pytest.raises(ConfigError, match=r"cut\.gguf cannot be loaded"):
        embedded.endpoint()


def test_a_missing_system_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    with pytest.raises(ConfigError, match="apt install libgomp1"):
        embedded.endpoint()


def test_a_model_of_random_weights_keeps_to_each_schema_and_does_not_fail_the_run(tiny):
    Path("notes").mkdir()
    Path("notes/profit.md").write_text("Profit fell by 12% in March. Rent rose sharply in the same month.")
    replies = []
    hooks = copydesk.Hooks(on_event=lambda event: event.kind == "call" and replies.append(event))
    result = copydesk.run("Why did profit fall?", model="local", knowledge="notes", words=50, hooks=hooks)
    assert result.summary["status"] == "done"
    whole = [call for call in replies if call.schema and not call.cut]
    assert whole and all("\n" not in call.reply for call in whole)
    for call in whole:
        jsonschema.validate(json.loads(call.reply), call.schema)
