"""The GGUF file of a model that runs on this machine, fetched once from the Hugging Face hub."""

import os
import re
from pathlib import Path

import httpx
from filelock import FileLock

from copydesk.cache import cache_dir
from copydesk.errors import ConfigError, ProviderError

SETTING = "COPYDESK_EMBEDDED_MODEL"
SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
MODELS = {"embedded": SMALL, "local": "Qwen/Qwen3-4B-GGUF/Qwen3-4B-Q4_K_M.gguf"}
REVISIONS = {
    SMALL: "12fd25f77366fa6b3b4b768ec3050bf629380bac",
    "Qwen/Qwen3-4B-GGUF": "bc640142c66e1fdd12af0bd68f40445458f3869b",
}
CONVERTIBLE = re.compile(r"HuggingFaceTB/(SmolLM2-(135M|360M|1\.7B)-Instruct|SmolLM3-3B)")
HUB_FILE = re.compile(r"(\w[\w.-]*/\w[\w.-]*)/(.+\.gguf)")
OTHER_WAY = "or name another model with --model or MODEL in .env."


def choose_model(name: str) -> str:
    """The file or repository that "embedded" or "local" stands for."""
    return os.environ.get(SETTING, "").strip() or MODELS[name]


def model_file(source: str) -> Path:
    """The GGUF file for a value of the setting. Once it is on disk, this touches no network."""
    if (path := Path(source).expanduser()).is_file():
        return path
    on_hub = HUB_FILE.fullmatch(source)
    if not on_hub and not CONVERTIBLE.fullmatch(source):
        raise ConfigError(
            f"{SETTING} is {source}, which is no file. Give the path of a GGUF file, "
            "or OWNER/REPOSITORY/FILE.gguf for one on the Hugging Face hub."
        )
    try:
        return _download(on_hub[1], on_hub[2]) if on_hub else _download_and_convert(source)
    except (OSError, ValueError, RuntimeError, httpx.HTTPError) as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")
        instead = " or to HuggingFaceTB/SmolLM3-3B" if source == MODELS["local"] else ""
        raise ProviderError(
            f"The model {source} could not be downloaded and saved ({cause}). Check the network and the free disk "
            f"space and run again. Or set {SETTING} to a GGUF file{instead}, {OTHER_WAY}"
        ) from error


def _download(repository: str, file: str) -> Path:
    from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

    revision = REVISIONS.get(repository)
    if isinstance(cached := try_to_load_from_cache(repository, file, revision=revision), str):
        return Path(cached)
    try:
        return Path(hf_hub_download(repository, file, revision=revision))
    except RuntimeError:  # from the hub's Xet transport, whose hosts many firewalls block
        constants.HF_HUB_DISABLE_XET = True
        return Path(hf_hub_download(repository, file, revision=revision))


def _download_and_convert(repository: str) -> Path:
    target = cache_dir() / "models" / f"{repository.partition('/')[2]}-Q8_0.gguf"
    if target.exists():
        return target
    from copydesk.llm.convert import convert

    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():  # another run may have made it while this one waited
            unfinished = target.with_suffix(".part")
            convert(lambda file: _download(repository, file), unfinished)
            unfinished.replace(target)
    return target
