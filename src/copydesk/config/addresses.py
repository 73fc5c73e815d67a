"""Addresses that may hold a password or a key. A saved Spec has them masked, and a resume looks them up again."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import PlainSerializer

from copydesk.config.paths import yaml_file
from copydesk.config.project import Project
from copydesk.config.yamlfile import YamlFile, text_of
from copydesk.errors import ConfigError

MASK = "***"
# A password may hold any character unescaped, so all that comes before the last @ is taken for one.
USERINFO = re.compile(r"^(\w+://)?(.+)(?=@)")
QUERY_VALUE = re.compile(r"([?&](?!api-version=)(?:[^=&]*=)?)([^&]+)")


def mask(address: str) -> str:
    return QUERY_VALUE.sub(rf"\1{MASK}", USERINFO.sub(rf"\1{MASK}", address))


Address = Annotated[str, PlainSerializer(mask, when_used="json")]


def secrets_in(address: str) -> list[str]:
    """What `mask` hides, longest first."""
    userinfo = found[2] if (found := USERINFO.match(address)) else ""
    values = (value for _, value in QUERY_VALUE.findall(address))
    return sorted(filter(None, {userinfo, userinfo.partition(":")[2], *values}), key=len, reverse=True)


def unmask(address: str, where: tuple[str, ...], config: Path, project: Project) -> str:
    """The whole address: from its place in crew.yaml, else from any variable that holds it."""
    if MASK not in address:
        return address
    for candidate in (str(read_from_crew(config, where)), *map(project.setting, project.environment)):
        if MASK not in candidate and mask(candidate) == address:
            return candidate
    raise ConfigError(
        f"The password or key in {address} is never saved, and crew.yaml in {config} does not have it as "
        f"`{'.'.join(where)}`. Put the whole address there, or in any variable of the environment or .env."
    )


def read_from_crew(config: Path, where: tuple[str, ...]) -> object:
    path = yaml_file(config, "crew")
    value: object = YamlFile(path, text_of(path)).data if path.is_file() else None
    for key in where:
        value = value.get(key) if isinstance(value, dict) else None
    return value
