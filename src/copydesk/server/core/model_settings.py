"""The project's model: its name, address and key, which are kept in `.env`."""

import os
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from copydesk.config.addresses import MASK, mask
from copydesk.config.entries import EMBEDDED, AgentSpec, CrewSpec
from copydesk.config.load import read_config
from copydesk.config.options import Options
from copydesk.config.project import Project, open_project
from copydesk.config.spec import Spec
from copydesk.errors import ConfigError
from copydesk.llm.catalog import KEYED_PROVIDERS, OTHER_KEY_NAMES, SELF_HOSTED, ModelInfo, model_info
from copydesk.llm.gateway import ping, preflight
from copydesk.server.core.env_file import update_env_file
from copydesk.server.core.errors import Refused
from copydesk.server.core.shapes import ModelChoice, ModelState, Trial

_MODEL = re.compile(r"[\w.:@+-]+(/[\w.:@+-]+)*", re.ASCII)
_WORD = re.compile(r"""(?!#)[^\x00-\x20\x7f-\U0010ffff"'`\\$]*""")  # what `.env` gives back as it was written
_PROVIDERS = [name for name in (*KEYED_PROVIDERS.split(), *SELF_HOSTED) if name != EMBEDDED]


def _address_names(provider: str) -> list[str]:
    return [f"{provider.removesuffix('_chat').upper()}_{suffix}" for suffix in ("BASE_URL", "API_BASE")]


def export_other_settings(folder: Path) -> None:
    """Puts `.env` into the process's environment, for tools and libraries, but for what `choose` may change.

    Each run reads those from the file, and so keeps a key together with its address.
    """
    project = open_project(folder)
    chosen = {"MODEL", *(name for names in OTHER_KEY_NAMES.values() for name in names)}
    chosen |= {name for each in _PROVIDERS for name in (f"{each.upper()}_API_KEY", *_address_names(each))}
    chosen |= {each.api_key_env or "" for each in read_config(None, project).crew.models.values()}
    os.environ.update({name: value for name, value in project.environment.items() if name not in chosen})


class ModelSettings:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.Lock()

    def get(self) -> ModelState:
        project = open_project(self._folder)
        config, name = read_config(None, project), project.setting("MODEL") or EMBEDDED
        others = {agent: each.llm for agent, each in config.agents.items() if each.llm and each.llm != name}
        state, spec = ModelState(model=name, overridden=others), _spec_for([name], config.crew, project)
        try:
            info = model_info(spec, name)
            state.base_url = mask(_find_address(name, config.crew, project)) or None
            state.key_name = next(iter(info.key_names()), None)
            state.has_key, state.needs_key = bool(info.key), info.needs_key
            preflight(spec)
        except ConfigError as error:
            state.problem = str(error)
        return state

    def choose(self, choice: ModelChoice) -> ModelState:
        """Saves the choice for the runs that start from now on."""
        key, address = (text and text.strip() for text in (choice.key, choice.base_url))
        if address and MASK in address and address == self.get().base_url:
            address = None
        _check_form(name := choice.model.strip(), key, address)
        with self._lock:
            before = open_project(self._folder)
            crew, changes = read_config(None, before).crew, {"MODEL": name}

            look_up = partial(_look_up, crew, before)
            if address is not None:
                changes |= _change_address(name, address, crew, before)
            names = look_up(name, changes).key_names()
            if key and not names:
                fix = "If it needs one, define it under `models` in crew.yaml, with `api_key_env`."
                raise Refused("invalid", f"No key can be saved for '{name}'. {fix}")
            if key is not None and names:
                changes |= {names[0]: key} if key else dict.fromkeys(names, "")
            for model in (*(f"{provider}/any" for provider in _PROVIDERS), *crew.models):
                _refuse_if_key_moves(partial(look_up, model), changes)
            _refuse_if_overridden(changes)
            update_env_file(self._folder / ".env", changes)
        return self.get()

    def try_out(self) -> list[Trial]:
        """Makes one tiny call to the saved model, and to each other that an agent names."""
        project = open_project(self._folder)
        config = read_config(None, project)
        names = [project.setting("MODEL") or EMBEDDED, *(agent.llm for agent in config.agents.values() if agent.llm)]
        problems = ping(_spec_for(names, config.crew, project))
        return [Trial(model=model, problem=problem) for model, problem in problems.items()]


def _spec_for(models: list[str], crew: CrewSpec, project: Project) -> Spec:
    """A Spec that says only which models there are, so that neither documents nor a question are needed."""
    agents = {name: AgentSpec(role=name, goal="", backstory="", llm=name) for name in models}
    crew = CrewSpec(models=crew.models)
    return Spec(agents=agents, tasks={}, crew=crew, options=Options(), config=Path(), knowledge=Path(), project=project)


def _look_up(crew: CrewSpec, project: Project, model: str, changes: dict[str, str]) -> ModelInfo:
    return model_info(_spec_for([], crew, Project(project.folder, {**project.environment, **changes})), model)


def _check_form(model: str, key: str | None, address: str | None) -> None:
    if not _MODEL.fullmatch(model):
        raise Refused("invalid", "That is not a model's name. Write it as PROVIDER/MODEL, such as openai/gpt-4.1.")
    if key and not _WORD.fullmatch(key):
        raise Refused("invalid", "The key has a space, a quote or another character that no key has. Copy it again.")
    if address and not _is_address(address):
        fix = "Give one such as http://localhost:8000/v1, with no password or query in it."
        raise Refused("invalid", f"That is not a server's address. {fix}")


def _is_address(text: str) -> bool:
    with suppress(ValueError):
        parts = urlsplit(text)
        is_plain = _WORD.fullmatch(text) and not re.search("[@?#]", text)
        return bool(is_plain and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0)
    return False


def _address_variables(model: str, crew: CrewSpec, project: Project) -> list[str]:
    """Those that can say where the model is. None can if crew.yaml does."""
    provider = _look_up(crew, project, model, {"OPENAI_BASE_URL": "http://any"}).provider  # a bare name needs one
    is_fixed = model in crew.models and crew.models[model].base_url
    return _address_names(provider) if provider in _PROVIDERS and not is_fixed else []


def _find_address(model: str, crew: CrewSpec, project: Project) -> str:
    if variables := _address_variables(model, crew, project):
        return next(filter(None, map(project.setting, variables)), "")
    return _look_up(crew, project, model, {}).address or ""


def _change_address(model: str, address: str, crew: CrewSpec, project: Project) -> dict[str, str]:
    if address == _find_address(model, crew, project):
        return {}
    if variables := _address_variables(model, crew, project):
        return {variables[0]: address} if address else dict.fromkeys(variables, "")
    if address:
        raise Refused("invalid", f"No address can be saved for '{model}'. Give it under `models` in crew.yaml.")
    return {}


def _refuse_if_key_moves(look_up: Callable[[dict[str, str]], ModelInfo], changes: dict[str, str]) -> None:
    """A key goes only to the address for which it was given, whichever model would take it there."""
    old = new = None
    with suppress(ConfigError):  # a bare name is unknown until there is an address
        new = look_up(changes)
        old = look_up({})
    if new and new.key and new.address != (old and old.address) and (name := new.key_names()[0]) not in changes:
        fix = "Give the key for that address, or remove the key if it needs none."
        raise Refused("key_needed", f"The saved {name} is not sent to a new address. {fix}")


def _refuse_if_overridden(changes: dict[str, str]) -> None:
    for name, value in changes.items():
        if os.environ.get(name, value).strip() != value:
            raise Refused(
                "set_elsewhere",
                f"{name} is set in the environment that started Copydesk, which wins over .env. "
                "Unset it there and start again.",
            )
