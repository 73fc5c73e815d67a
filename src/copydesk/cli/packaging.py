"""The pyproject.toml of a new project, which `crewai run` needs.

Copydesk is not on a package index, where its name could be anybody's. So the project names the very copy that is
running: its git commit, its checkout, or a wheel of it that the project keeps.
"""

import io
import json
import zipfile
from importlib.metadata import Distribution, distribution
from pathlib import Path

from copydesk.cli.crewai_commands import SCRIPTS
from copydesk.config.paths import shipped
from copydesk.runs.folder import slug

PYPROJECT = """\
[project]
name = "{name}"
version = "0.1.0"
requires-python = ">=3.11,<3.14"
dependencies = [{requirement}]

[project.scripts]
{scripts}

[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[tool.hatch]
metadata.allow-direct-references = true
build.targets.wheel.bypass-selection = true

[tool.crewai]
type = "crew"
project_id = "{name}"
{sources}"""
INSTALLERS_FILES = {"RECORD", "INSTALLER", "REQUESTED", "direct_url.json", "uv_cache.json", "uv_build.json"}


def packaging_files(folder: Path) -> dict[str, bytes]:
    """pyproject.toml, and the wheel if it needs one, by their paths in the project."""
    files: dict[str, bytes] = {}
    sources = ""
    if (checkout := shipped("pyproject.toml")).is_file():
        address = checkout.parent.as_uri()
    elif not (address := _git_address(installed := distribution("copydesk"))):
        wheel = f"vendor/copydesk-{installed.version}-py3-none-any.whl"
        files[wheel], address = _repack(installed), (folder.resolve() / wheel).as_uri()
        sources = f'\n[tool.uv.sources]\ncopydesk = {{ path = "{wheel}" }}  # so that the project can be moved\n'
    text = PYPROJECT.format(
        name=f"{slug(folder.resolve().name) or 'my'}-crew",
        requirement=json.dumps(f"copydesk @ {address}"),
        scripts="\n".join(f'{name} = "{target}"' for name, target in SCRIPTS.items()),
        sources=sources,
    )
    return files | {"pyproject.toml": text.encode()}


def _git_address(installed: Distribution) -> str:
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    if not (vcs := origin.get("vcs_info")):
        return ""
    inside = f"#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else ""
    return f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}{inside}"


def _repack(installed: Distribution) -> bytes:
    """A wheel of the installed files, since the one that they came from may be gone."""
    files = [
        file
        for file in installed.files or []
        if file.parts[0] != ".." and file.suffix != ".pyc" and file.name not in INSTALLERS_FILES
    ]
    record = next(file.parent for file in files if file.name == "METADATA") / "RECORD"
    lines = [f"{file},{file.hash.mode}={file.hash.value},{file.size}" for file in files if file.hash]
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as wheel:
        for file in files:
            wheel.writestr(str(file), file.read_binary())
        wheel.writestr(str(record), "\n".join([*lines, f"{record},,", ""]))
    return content.getvalue()
