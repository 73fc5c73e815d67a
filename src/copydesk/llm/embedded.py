"""The model that needs no key: llama.cpp's server inside this process, on loopback and behind a random key."""

import os
import re
import secrets
import threading
from dataclasses import dataclass, field
from pathlib import Path

import httpx
from filelock import FileLock

from copydesk.cache import cache_dir
from copydesk.errors import ConfigError, ProviderError

SETTING = "COPYDESK_EMBEDDED_MODEL"
DEFAULT = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONVERTIBLE = re.compile(r"HuggingFaceTB/SmolLM2-(135M|360M|1\.7B)-Instruct")
HUB_FILE = re.compile(r"(\w[\w.-]*/\w[\w.-]*)/(.+\.gguf)")
MAX_CONTEXT = 16_384
PROMPT_CACHE_MIB = 256  # tasks take turns in one slot, and each gets its prefix back
OTHER_WAY = "or name another model with --model or MODEL in .env."


@dataclass(frozen=True)
class EmbeddedEndpoint:
    model: str  # as LiteLLM names it
    base_url: str
    api_key: str = field(repr=False)
    context_window: int


_lock = threading.Lock()
_running: dict[str, tuple[object, EmbeddedEndpoint]] = {}  # a server stops when nothing refers to it


def endpoint() -> EmbeddedEndpoint:
    """Where the embedded model answers. The first call fetches and loads it."""
    name = os.environ.get(SETTING, "").strip() or DEFAULT
    with _lock:
        if name not in _running:
            _running[name] = _serve(name)
        return _running[name][1]


def model_file(name: str) -> Path:
    """The GGUF file for a value of the setting. Once it is on disk, this touches no network."""
    if (path := Path(name).expanduser()).is_file():
        return path
    if not CONVERTIBLE.fullmatch(name) and not HUB_FILE.fullmatch(name):
        raise ConfigError(
            f"{SETTING} is {name}, which is no file. Give the path of a GGUF file, "
            "or OWNER/REPOSITORY/FILE.gguf for one on the Hugging Face hub."
        )
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        if not (on_hub := HUB_FILE.fullmatch(name)):
            return _download_and_convert(name)
        cached = try_to_load_from_cache(on_hub[1], on_hub[2])
        return Path(cached if isinstance(cached, str) else hf_hub_download(on_hub[1], on_hub[2]))
    except (OSError, ValueError, httpx.HTTPError) as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")
        raise ProviderError(
            f"The embedded model {name} could not be downloaded and saved ({cause}). "
            f"Check the name, the network and the free disk space and run again, {OTHER_WAY}"
        ) from error


def _download_and_convert(repository: str) -> Path:
    target = cache_dir() / "models" / f"{repository.partition('/')[2]}-Q8_0.gguf"
    if target.exists():
        return target
    from huggingface_hub import hf_hub_download

    from copydesk.llm.convert import FILES, convert

    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():  # another run may have made it while this one waited
            downloaded = [Path(hf_hub_download(repository, file)) for file in FILES]
            unfinished = target.with_suffix(".part")
            convert(downloaded[-1].parent, unfinished)
            unfinished.replace(target)
    return target


def _serve(name: str) -> tuple[object, EmbeddedEndpoint]:
    # Threads that spin while they wait slow each other tenfold when other programs want the cores.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    try:
        import xllamacpp
    except ImportError as error:
        raise ConfigError(
            f"The embedded model cannot start ({error}). On Linux it needs libgomp: "
            f"install it (`apt install libgomp1`, `dnf install libgomp`), {OTHER_WAY}"
        ) from error
    path, key = model_file(name), secrets.token_urlsafe(32)
    params = xllamacpp.CommonParams()
    params.model.path = str(path)
    params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [key]
    params.ui = params.endpoint_slots = params.cors_credentials = False
    params.cors_origins, params.offline = "localhost", True
    params.verbosity, params.warmup, params.fit_params = -1, False, False
    params.n_ctx, params.cache_ram_mib = (8192 if name == DEFAULT else MAX_CONTEXT), PROMPT_CACHE_MIB
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _threads()
    try:
        server = xllamacpp.Server(params)
    except RuntimeError as error:
        raise ConfigError(
            f"{path} cannot be loaded: it is cut short, no GGUF model, or too large for this machine's memory. "
            f"Delete it and fetch it again, or change {SETTING}."
        ) from error
    address = server.listening_address
    # llama.cpp shortens the context to what the model was trained on.
    props = httpx.get(f"{address}/props", headers={"Authorization": f"Bearer {key}"}, trust_env=False).json()
    window = props["default_generation_settings"]["n_ctx"]
    return server, EmbeddedEndpoint("openai/embedded", f"{address}/v1", key, window)


def _threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, max(2, cores // 2), 8)  # past the physical cores, more threads are slower
