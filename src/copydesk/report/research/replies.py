"""The shapes of a researcher's reply. A turn's shape has only what can be asked for in that turn."""

from collections.abc import Collection
from typing import Annotated

from pydantic import BaseModel, Field

from copydesk.engine.reply_schema import at_most
from copydesk.report.research.requests import Request
from copydesk.report.sections import Question

MAX_PICKS = 80
MAX_REQUESTS = 6
MAX_MISSING = 3
MAX_CONFLICTS = 4

Conflict = Annotated[list[str], Field(json_schema_extra=at_most(items=6))]


class Picks(BaseModel):
    picks: list[str] = Field(json_schema_extra=at_most(items=MAX_PICKS))
    conflicts: list[Conflict] = Field([], json_schema_extra=at_most(items=MAX_CONFLICTS))
    missing: list[Question] = Field([], json_schema_extra=at_most(items=MAX_MISSING))

    model_config = {"coerce_numbers_to_str": True}

    @property
    def ids(self) -> list[str]:
        return list(dict.fromkeys([*self.picks, *(id for group in self.conflicts for id in group)]))


class PicksOrRequests(Picks):
    requests: list[Request] = Field([], json_schema_extra=at_most(items=MAX_REQUESTS))


class PicksOrSql(PicksOrRequests):
    see_results: bool = Field(False, description="True only to see what `sql` gives before the writer does.")


def choose_shape(kinds: Collection[str]) -> type[Picks]:
    if "sql" in kinds:
        return PicksOrSql
    return PicksOrRequests if kinds else Picks
