"""`copydesk init`: a new project."""

import re
from pathlib import Path
from typing import Annotated

import typer

from copydesk.cli.terminal import say
from copydesk.config.paths import FILES, shipped
from copydesk.errors import ConfigError, StorageError
from copydesk.text import shell_word

# A project may have these already, and then keeps its own.
EXTRAS = {
    ".gitignore": b".env\n.venv/\nruns/\n",
    ".env.example": b"# Copy to .env. With no MODEL, an embedded one runs.\nMODEL=openai/gpt-4.1\nOPENAI_API_KEY=\n",
}


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the project goes.")],
    example: Annotated[
        str | None, typer.Option(metavar="NAME", help="An example, instead of the default crew.")
    ] = None,
) -> None:
    """Start a project from the default crew or an example. Nothing is overwritten."""
    from copydesk.cli.packaging import packaging_files

    files = _project(example)
    has_pyproject = (folder / "pyproject.toml").exists()
    if not has_pyproject:
        files |= packaging_files(folder)
    if any((folder / "knowledge").glob("*")):  # fiction must not get among a person's own documents
        files = {name: content for name, content in files.items() if not name.startswith("knowledge/")}
    files |= {name: content for name, content in EXTRAS.items() if not (folder / name).exists()}
    if taken := [name for name in files if (folder / name).exists()]:
        raise ConfigError(f"{folder} already has {', '.join(taken)}. Nothing was written. Choose another folder.")
    try:
        for name in files:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            with (folder / name).open("xb") as file:
                file.write(content)
    except OSError as error:
        raise StorageError(
            f"Cannot write {error.filename or folder}: {error.strerror}. Choose another folder."
        ) from None
    say(f"Started a project in {folder}. The team is in config/.")
    if any(name.startswith("knowledge/") for name in files):
        say("knowledge/ holds a fictional sample: replace it with your own documents.")
    if has_pyproject:
        say("Its own pyproject.toml is unchanged, so start the crew with `copydesk run`, not `crewai run`.")
    say(f"Next: cd {shell_word(str(folder))} && copydesk check && copydesk run")


def _project(example: str | None) -> dict[str, bytes]:
    from copydesk.config.schema import editor_hint, schema_files
    from copydesk.config.yamlfile import suggest

    examples = {config.parent.name: config.parent for config in sorted(shipped("examples").glob("*/config"))}
    if example is None:
        root, tops = shipped("config").parent, [shipped("config"), shipped("knowledge")]
    elif example in examples:
        root, tops = examples[example], [examples[example]]
    else:
        raise ConfigError(f"There is no example `{example}`. {suggest(example, examples)}")
    files = {
        path.relative_to(root).as_posix(): path.read_bytes()
        for top in tops
        for path in sorted(top.rglob("*"))
        if path.is_file() and not {"runs", "outbox", "__pycache__", ".env"} & set(path.relative_to(root).parts)
    }
    for name in FILES:
        if (path := f"config/{name}.yaml") in files:
            files[path] = editor_hint(name).encode() + re.sub(rb"\A# yaml-language-server:.*\n", b"", files[path])
    return files | {path: text.encode() for path, text in schema_files().items()}
