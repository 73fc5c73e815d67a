"""A YAML file as plain data that remembers its lines, and the problems found in it."""

import difflib
import re
import unicodedata
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, cast

import yaml

from copydesk.documents.encoding import read_text
from copydesk.documents.files import Unreadable
from copydesk.errors import ConfigError

Where = tuple[str | int, ...]  # the keys that lead to a value

MAX_BYTES = 5_000_000
MAX_VALUES = 500_000  # aliases can multiply a small file
MAX_DEPTH = 30
MAX_SHOWN = 50
TOO_DEEP = f"This nests more than {MAX_DEPTH} levels deep, or repeats without end. Make it flatter."


class YamlFile:
    """A parsed file.

    Scalars stay text, and the spec's types convert them: YAML alone makes `no` false and `010` eight.
    """

    def __init__(self, path: Path, text: str) -> None:
        self.name = str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
        self.problems: list[tuple[int, str]] = []
        self.data: dict[str, Any] = {}
        self.faulty: set[Where] = set()  # reported and left out, so that later checks say no more about them
        self._source = text.split("\n")
        self._lines: dict[Where, int] = {(): 1}
        try:
            _refuse_deep_nesting(text)
            data = self._plain(yaml.compose(text, yaml.CSafeLoader), ())
        except yaml.YAMLError as error:
            self.problems.append(self._syntax_problem(error, text))
            self.faulty.add(())
            return
        if isinstance(data, dict):
            self.data = data
        elif data is not None:
            self.reject((), "The file must be lines of `name:`, each with its keys indented below it.")

    def report(self, where: Where, message: str, at: str = "") -> None:
        """Notes a problem. `at` is text to point at, within a value of several lines."""
        if any(where[:end] in self.faulty for end in range(len(where) + 1)):
            return
        line = next(self._lines[where[:end]] for end in range(len(where), -1, -1) if where[:end] in self._lines)
        if where and where[:1] not in self._lines:
            line = 0  # the entry is not in the file: a program added it
        below = range(line, len(self._source) + 1) if at and line else ()
        line = next((number for number in below if at in self._source[number - 1]), line)
        subject = ".".join(part for part in where if isinstance(part, str))
        self.problems.append((line, f"{subject}: {message}" if subject else message))

    def reject(self, where: Where, message: str) -> None:
        self.report(where, message)
        self.faulty.add(where)

    def _plain(self, node: yaml.Node | None, where: Where) -> Any:
        if node is None or node.tag.endswith(":null"):
            return None
        if len(self._lines) > MAX_VALUES or len(where) > MAX_DEPTH:
            raise yaml.MarkedYAMLError(problem=TOO_DEEP, problem_mark=node.start_mark)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, where)
        if isinstance(node, yaml.SequenceNode):
            self._lines |= {(*where, number): _line(item) for number, item in enumerate(node.value)}
            return [self._plain(item, (*where, number)) for number, item in enumerate(node.value)]
        if where[:1] + where[2:3] == ("tools", "args") and node.tag.endswith((":int", ":float", ":bool")):
            return yaml.safe_load(node.value)  # a tool's arguments have no types in the spec
        return node.value.strip()

    def _mapping(self, node: yaml.MappingNode, where: Where) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key, value in node.value:
            name = clean_name(key.value) if isinstance(key, yaml.ScalarNode) else "{...}"
            if name in own:
                first = self._lines[*where, name]
                self.problems.append((_line(key), f"`{name}` is already on line {first}. Rename or remove one."))
                continue
            self._lines[*where, name] = _line(key)
            content = self._plain(value, (*where, name))
            parents = content if isinstance(content, list) else [content]
            if name == "<<" and all(isinstance(parent, dict) for parent in parents):
                for parent in parents:
                    merged = parent | merged
            else:
                own[name] = content
        return merged | own

    def _syntax_problem(self, error: yaml.YAMLError, text: str) -> tuple[int, str]:
        if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
            line = text.encode()[: getattr(error, "position", 0)].count(b"\n") + 1
            return line, "This line holds a control character. Type it again."
        line = min(error.problem_mark.line + 1, len(self._source))
        if error.problem == TOO_DEEP or "nesting depth" in str(error.problem):
            return line, TOO_DEEP
        if error.context_mark and re.search("quoted scalar|simple key|flow", error.context or ""):
            line = error.context_mark.line + 1  # where the unfinished thing began
        written = self._source[line - 1]
        if written.startswith("```"):
            return line, "The ``` lines belong to Markdown, not to YAML. Remove them."
        if re.match(r" *[^\S ]", written):
            return line, "This line is indented with a tab or a special space. Indent with plain spaces."
        if re.search(r":\s+([{\[\"'*&@`%]|.*:(\s|$))", written):
            fix = "Close any quote or bracket. Put text that holds `: ` or starts with a symbol below `key: >`."
        else:
            fix = "Check the indentation, and that each key ends in a colon and a space."
        return line, f"This is not valid YAML ({error.problem}). {fix}"


def _refuse_deep_nesting(text: str) -> None:
    """Reads only the events: composing recurses in C, where some builds of libyaml crash the process."""
    depth = 0
    for event in yaml.parse(text, yaml.CSafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH + 1:
            raise yaml.MarkedYAMLError(problem=TOO_DEEP, problem_mark=cast(yaml.Mark, event.start_mark))


def read_yaml(path: Path) -> YamlFile:
    return YamlFile(path, text_of(path).replace("\xa0", " "))  # YAML copied from a web page has no-break spaces


def text_of(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ConfigError(f"{path} is over {MAX_BYTES // 10**6} MB. Put long texts in the knowledge folder.")
        return read_text(path)
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except Unreadable as cause:
        raise ConfigError(f"{path} {cause}.") from None


def raise_problems(files: Iterable[YamlFile], others: Iterable[str] = ()) -> None:
    lines = [
        f"{file.name}:{line}: {text}" if line else text for file in files for line, text in sorted(set(file.problems))
    ]
    lines += others
    if len(lines) > 1:
        more = [f"and {len(lines) - MAX_SHOWN} more."] if len(lines) > MAX_SHOWN else []
        raise ConfigError("\n".join([f"{len(lines)} problems:", *lines[:MAX_SHOWN], *more]))
    if lines:
        raise ConfigError(lines[0])


def clean_name(name: str) -> str:
    """A name in one spelling, since keyboards type a Vietnamese letter in more than one way."""
    return unicodedata.normalize("NFC", name.strip())


def closest(name: str, known: Iterable[str], cutoff: float = 0.7) -> str | None:
    spellings = {option.casefold(): option for option in known}
    match = difflib.get_close_matches(name.casefold(), spellings, 1, cutoff)
    return spellings[match[0]] if match else None


def suggest(name: str, known: Collection[str]) -> str:
    if match := closest(name, known):
        return f"Did you mean `{match}`?"
    return f"Choose from: {', '.join(list(known)[:20])}." if known else ""


def _line(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1
