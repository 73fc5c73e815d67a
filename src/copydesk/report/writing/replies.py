"""The shapes in which a writer replies. Their fields are in the order in which a small model does best."""

from functools import cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, create_model
from pydantic.json_schema import SkipJsonSchema

from copydesk.engine.reply_schema import Numbered, at_most
from copydesk.factcheck.falsify import replace_words

LONGEST_SENTENCE, LONGEST_CELL, LONGEST_NAME = 800, 400, 200  # characters
MOST_CITES, MOST_TABLES, MOST_ROWS, MOST_COLUMNS = 24, 3, 40, 14

Cites = Annotated[list[str], Field(json_schema_extra=at_most(items=MOST_CITES) | {"minItems": 1})]
Name = Annotated[str, Field(json_schema_extra=at_most(characters=LONGEST_NAME))]
Text = Annotated[str, Field(json_schema_extra=at_most(characters=LONGEST_SENTENCE))]


class Written(BaseModel):
    cites: Cites
    text: Text
    kind: Literal["fact", "inference"] = "fact"
    working: Text = ""


class WrittenCell(BaseModel, coerce_numbers_to_str=True):
    cites: list[str] = Field([], json_schema_extra=at_most(items=MOST_CITES))  # an empty cell has none
    text: str = Field(json_schema_extra=at_most(characters=LONGEST_CELL))
    working: Text = ""


class WrittenRow(BaseModel, coerce_numbers_to_str=True):
    label: Name
    cells: list[WrittenCell | None] = Field(json_schema_extra=at_most(items=MOST_COLUMNS))


class WrittenChart(BaseModel, coerce_numbers_to_str=True):
    kind: Literal["bar", "line"]
    series: list[Name] = Field(
        [], description="The headers, or the labels, to draw.", json_schema_extra=at_most(items=MOST_COLUMNS)
    )


class WrittenTable(BaseModel, coerce_numbers_to_str=True):
    caption: Name = ""
    headers: list[Name] = Field(
        description="One over the labels, then one for each cell.", json_schema_extra=at_most(items=MOST_COLUMNS + 1)
    )
    rows: list[WrittenRow] = Field(json_schema_extra=at_most(items=MOST_ROWS))
    chart: WrittenChart | None = None


Tables = Annotated[list[WrittenTable], Field(json_schema_extra=at_most(items=MOST_TABLES))]


class Spare(BaseModel):
    cites: Cites
    text: Text
    right: Name = ""
    wrong: Name = ""

    @property
    def twin(self) -> str:
        """The false version, or "" if the text lacks the words that were to be replaced."""
        return replace_words(self.text, self.right.strip(), self.wrong.strip())


class Sentences(BaseModel):
    sentences: list[Written]
    tables: Tables = []
    spare: Spare | None = Field(
        None,
        description="Never printed; it tests the reviewer. A short fact that you left out, close to its lines' words. "
        "With `wrong` in place of its words `right` it reads as naturally, but the lines contradict it. "
        "Take `wrong` from the lines: another name, cause, direction or figure.",
    )


@cache
def shape_sentences(
    most: int, *, sees_all: bool, has_tables: bool, has_listed_rows: bool, is_reviewed: bool
) -> type[Sentences]:
    """The reply's shape, with at most so many sentences and only the fields that this writer has a use for."""
    fields: dict[str, Any] = {"sentences": (list[Written], Field(json_schema_extra=at_most(items=most)))}
    if not is_reviewed:
        fields["spare"] = (SkipJsonSchema[Spare | None], None)  # type: ignore[misc]
    if not has_tables:
        fields["tables"] = (SkipJsonSchema[list[WrittenTable]], [])
    if sees_all:  # two sections may each hold one side of a disagreement
        told = "Groups of ids, not marked already, that differ about the very same thing."
        group = Annotated[list[str], Field(json_schema_extra=at_most(items=6))]
        fields["conflicts"] = (list[group], Field([], description=told, json_schema_extra=at_most(items=4)))
    if has_listed_rows:
        fields["chart_of_printed_rows"] = (WrittenChart | None, None)
    return create_model("Sentences", __base__=Sentences, **fields)


How = Annotated[str, Field(description="In a few words.", json_schema_extra=at_most(characters=LONGEST_NAME))]
Replacements = Annotated[list[Written], Field(json_schema_extra=at_most(items=8))]


class Fix(BaseModel):
    sentences: Replacements = []
    how: How


class FixWithTables(Fix):
    tables: Tables = []


class Fixes(BaseModel):
    fixes: Numbered[Fix]


class FixesWithTables(BaseModel):
    fixes: Numbered[FixWithTables]
