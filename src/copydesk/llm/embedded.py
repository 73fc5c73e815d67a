"""The models that need no key: llama.cpp's server inside this process, on loopback and behind a random key."""

import os
import secrets
import threading
from dataclasses import dataclass, field

import httpx

from copydesk.errors import ConfigError
from copydesk.llm.model_files import OTHER_WAY, SETTING, SMALL, choose_model, model_file

MAX_CONTEXT = 16_384
PROMPT_CACHE_MIB = 1024  # tasks take turns in one slot, and each gets its prefix back
TEMPERATURE = 0.2  # unless an agent sets its own. At llama.cpp's 0.8 a small model strays from its evidence


@dataclass(frozen=True)
class EmbeddedEndpoint:
    model: str  # as LiteLLM names it
    base_url: str
    api_key: str = field(repr=False)
    context_window: int


_lock = threading.Lock()
_running: dict[str, tuple[object, EmbeddedEndpoint]] = {}  # a server stops when nothing refers to it


def endpoint(name: str = "embedded") -> EmbeddedEndpoint:
    """Where the model "embedded" or "local" answers. The first call fetches and loads it."""
    source = choose_model(name)
    with _lock:
        if source not in _running:
            _running[source] = _serve(source)
        return _running[source][1]


def _serve(source: str) -> tuple[object, EmbeddedEndpoint]:
    # Threads that spin while they wait slow each other tenfold when other programs want the cores.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    try:
        import xllamacpp
    except ImportError as error:
        raise ConfigError(
            f"The embedded model cannot start ({error}). On Linux it needs libgomp: "
            f"install it (`apt install libgomp1`, `dnf install libgomp`), {OTHER_WAY}"
        ) from error
    path, key = model_file(source), secrets.token_urlsafe(32)
    params = xllamacpp.CommonParams()
    params.model.path = str(path)
    params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [key]
    params.ui = params.endpoint_slots = params.cors_credentials = False
    params.cors_origins, params.offline = "localhost", True
    params.verbosity, params.warmup, params.fit_params = -1, False, False
    params.n_ctx = 8192 if source == SMALL else MAX_CONTEXT
    params.cache_ram_mib = 256 if source == SMALL else PROMPT_CACHE_MIB
    params.sampling.temp = TEMPERATURE
    # On a CPU, thinking would take minutes a call.
    params.enable_reasoning, params.default_template_kwargs = 0, {"enable_thinking": "false"}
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
