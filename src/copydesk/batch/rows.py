"""From a spreadsheet to checked rows, each named after everything that its report depends on."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from copydesk.batch.code import digest_code
from copydesk.batch.table import InputTable, read_tables
from copydesk.config import paths
from copydesk.config.inputs import built_in_inputs, fill
from copydesk.config.load import load
from copydesk.config.options import Options
from copydesk.config.spec import Spec
from copydesk.config.yamlfile import closest, raise_problems, text_of
from copydesk.documents.files import Unreadable
from copydesk.errors import ConfigError
from copydesk.language import language_code
from copydesk.llm.catalog import model_info
from copydesk.runs.folder import slug
from copydesk.runs.journal import fingerprint
from copydesk.search.library import Library
from copydesk.search.sources import Sources

MAX_ROWS = 10_000
MAX_CELL = 100_000
FORMULA_ERROR = re.compile(r"#(N/A|(REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!|NAME\?)")
UNSEEN = str.maketrans("\u00a0", " ", "\0")
LIMITS = {"limits", "max_cost", "max_tokens", "timeout", "concurrency"}
# What can change without making a finished report out of date, or is in the spec a second time.
INCIDENTAL = {
    "config": True,
    "knowledge": True,
    "options": LIMITS | {"output", "config", "knowledge", "topic", "inputs", "model", "process"},
    "crew": LIMITS | {"models", "currency"},
    "tasks": {"__all__": LIMITS},
    "agents": {"__all__": {"max_rpm", "max_execution_time", "verbose"}},
}


@dataclass(frozen=True)
class InputRow:
    number: int
    cells: list[str]
    name: str  # of its folder: words, a mark for its inputs, and a mark for the crew and the documents


@dataclass
class Sheet:
    header: list[str]
    rows: list[InputRow] = field(default_factory=list)
    specs: dict[str, str] = field(default_factory=dict)  # by row name, as JSON
    documents: str = ""
    code: str = ""  # a hash of the crew's own Python
    inputs: list[int] = field(default_factory=list)  # the columns that agents see
    topic: str = ""  # --topic, with each column's name in the place of its value
    question: str = ""  # the first row's
    language: str = ""  # if the options name one
    notes: list[str] = field(default_factory=list)


def read_sheet(path: Path, options: Options, first: dict[str, Any], on_reading: Callable[[int, int], None]) -> Sheet:
    """The checked rows. One ConfigError names every bad row. `first` has the batch's first `today` and `code`."""
    wanted = _variables(options)
    table = _table(path, wanted)
    columns = _columns(path, table, wanted, options)
    sheet, problems = Sheet(table.header, inputs=sorted(columns.values())), []
    sheet.topic = fill(options.topic or "", options.inputs | {n: f"[{table.header[at]}]" for n, at in columns.items()})[
        0
    ]
    alike: dict[str, list[int]] = defaultdict(list)
    for number, cells, *_ in table.rows:
        inputs = {name: cells[at] or _default_value(name, options) for name, at in columns.items()}
        if faults := _faults(table, cells, inputs):
            problems += [f"{path.name}, row {number}: {fault}" for fault in faults]
            continue
        values = {name: (value or "").translate(UNSEEN) for name, value in sorted(inputs.items())}
        try:
            spec = _spec(options, values, first["today"])
        except ConfigError as error:
            if not sheet.rows and problems and problems[-1].endswith(f": {error}"):
                raise  # the fault is in the YAML or the options, not in a row
            problems.append(f"{path.name}, row {number}: {error}")
            continue
        if not sheet.rows:
            _describe_crew(sheet, spec, on_reading)
        (same := alike[fingerprint(values)]).append(number)
        words = slug(" ".join(values.values())) or "row"
        inputs_mark = fingerprint([values, len(same)])[:6]
        changed_code = [sheet.code] if sheet.code != first.get("code", sheet.code) else []
        crew_mark = fingerprint([config_fingerprint(spec), sheet.documents, *changed_code])[:6]
        name = f"{words}-{inputs_mark}-{crew_mark}"
        sheet.rows.append(InputRow(number, cells, name))
        sheet.specs[name] = spec.model_dump_json()
    raise_problems([], problems)
    if table.omitted:
        sheet.notes.append(f"Left out of the batch: {', '.join(table.omitted)}.")
    if unused := [f"`{name}`" for at, name in enumerate(table.header) if name and at not in columns.values()]:
        sheet.notes.append(f"No agent sees these columns, which only go into the summary: {', '.join(unused)}.")
    if repeats := [", ".join(map(str, same)) for same in alike.values() if len(same) > 1]:
        sheet.notes.append(f"These rows ask the same, and each is run and paid for: {'; '.join(repeats)[:200]}.")
    return sheet


def _describe_crew(sheet: Sheet, spec: Spec, on_reading: Callable[[int, int], None]) -> None:
    """Fills in what is the same for every row."""
    sheet.code, sheet.question = digest_code(spec), spec.question
    sheet.language = language_code(spec.options.language or "")
    sources = Sources(spec.knowledge, spec.documents_optional, on_reading=on_reading)
    if spec.reads_documents and (library := sources.folder()):
        sheet.documents = digest_of(library)


def config_fingerprint(spec: Spec) -> str:
    settings = spec.model_dump(mode="json", exclude=INCIDENTAL, exclude_none=True)  # type: ignore[arg-type]
    return fingerprint([settings, list(spec.tasks), models_of(spec)])


def models_of(spec: Spec) -> dict[str, str]:
    return {name: model_info(spec, str(agent.llm)).endpoint.model for name, agent in spec.agents.items()}


def digest_of(library: Library) -> str:
    """A hash of the content, so that a copied or touched file is still the same."""
    digests = {}
    for name in library.files:
        with library.path(name).open("rb") as file:
            digests[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return fingerprint(digests)


def _variables(options: Options) -> dict[str, str]:
    """The inputs that a column could give, by their plain spelling."""
    config = paths.find_config(options.config)
    texts = [text_of(file) for name in paths.FILES if (file := paths.yaml_file(config, name)).exists()]
    names = fill("\n".join([*texts, options.topic or ""]), {})[1]
    return {_normalise_name(name): name for name in ["topic", *names]}


def _normalise_name(name: str) -> str:
    """A header as an input's name: "Chi nhánh" gives {chi_nhánh} or {chi_nhanh}."""
    return (slug(name, 200) if all(slug(c) for c in name if c.isalpha()) else "") or name.casefold()


def _table(path: Path, wanted: dict[str, str]) -> InputTable:
    try:
        tables = read_tables(path, lambda name: _normalise_name(name) in wanted)
    except Unreadable as error:
        raise ConfigError(f"{path} {error}.") from None
    fitting = [table for table in tables if any(_normalise_name(name) in wanted for name in table.header)]
    if not fitting:
        found = ", ".join(f"`{name[:40]}`" for table in tables for name in table.header[:12] if name) or "none"
        raise ConfigError(
            f"No column of {path.name} is an input of the crew. Its columns: {found}. Head one with "
            f'{" or ".join(f"`{name}`" for name in wanted.values())}, or use it in --topic "How did {{NAME}} do?".'
        )
    if len(fitting) > 1:
        sheets = ", ".join(f"sheet {table.sheet} from row {table.header_row}" for table in fitting)
        raise ConfigError(f"{path.name} has several tables of inputs ({sheets}). Save the one to run by itself.")
    if not 0 < (count := len(fitting[0].rows)) <= MAX_ROWS:
        raise ConfigError(f"{path.name} has {count:,} rows under its header. A batch takes from 1 to {MAX_ROWS:,}.")
    (chosen,) = fitting
    others = [
        f"the table from row {each.header_row}" for each in tables if each.sheet == chosen.sheet and each != chosen
    ]
    return chosen._replace(omitted=chosen.omitted + others)


def _columns(path: Path, table: InputTable, wanted: dict[str, str], options: Options) -> dict[str, int]:
    columns: dict[str, int] = {}
    for at, heading in enumerate(table.header):
        if (name := wanted.get(_normalise_name(heading))) and columns.setdefault(name, at) != at:
            raise ConfigError(f"{path.name} has two columns for `{name}`. Remove or rename one.")
    missing = [name for name in wanted.values() if name not in columns and _default_value(name, options) is None]
    for heading in table.header:
        if _normalise_name(heading) not in wanted and (match := closest(heading, missing, 0.8)):
            raise ConfigError(f"{path.name}: The crew has no input `{heading}`. Did you mean `{match}`?")
    return columns


def _default_value(name: str, options: Options) -> str | None:
    """What fills an empty cell: only a flag, since crew.yaml's default would give a report on something else."""
    return options.topic if name == "topic" and options.topic else options.inputs.get(name)


def _faults(table: InputTable, cells: list[str], inputs: dict[str, str | None]) -> list[str]:
    named = max(at for at, heading in enumerate(table.header) if heading) + 1
    if extra := next(filter(None, cells[named:]), None):
        return [f"`{extra[:40]}` is in no named column. Name its column, or put quotes around a cell with a comma."]
    if cells == table.header:
        return ["This is the header again. Remove it."]
    faults = []
    for name, value in inputs.items():
        if value is None:
            flag = "--topic TEXT" if name == "topic" else f"--input {name}=VALUE"
            faults.append(f"`{name}` is empty. Fill it in, remove the row, or give empty cells a value with {flag}.")
        elif FORMULA_ERROR.fullmatch(value):
            faults.append(f"`{name}` holds the error {value}. Correct its formula.")
        elif len(value) > MAX_CELL:
            faults.append(f"`{name}` has over {MAX_CELL:,} characters. Put long texts among the documents.")
    return faults


def _spec(options: Options, values: dict[str, str], today: dict[str, str]) -> Spec:
    inputs = options.inputs | values
    topic, names = fill(options.topic or "", today | inputs)
    if missing := next((name for name in names if name not in today | inputs), None):
        raise ConfigError(f"--topic has {{{missing}}}, but no column has that name.")
    own = inputs.pop("topic", None)
    asked = topic if own in (None, options.topic) or "topic" in names else own
    options = options.model_copy(update={"topic": asked or None, "inputs": inputs, "max_cost": None})
    spec = load(options)
    # Tomorrow's {current_date} would make every row a new one.
    now = built_in_inputs()
    dates = {name: value for name, value in today.items() if value != now[name] == spec.crew.inputs.get(name)}
    return load(options.model_copy(update={"inputs": dates | inputs})) if dates else spec
