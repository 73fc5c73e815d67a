"""What the YAML may do with each kind of output. output_types/ says how each kind is made."""

from dataclasses import dataclass
from typing import Literal

MAX_SECTIONS = 12
MAX_ITEMS = 200

OutputKind = Literal["text", "list", "outline", "evidence", "sentences", "report"]


@dataclass(frozen=True)
class OutputRules:
    is_free_text: bool = False  # so a strategy or a pydantic model may shape it, and a manager judges it
    max_items: int = 0  # if it has items, a `for_each` can walk them
    needs: tuple[OutputKind, ...] = ()  # one of these must be in the task's `context`
    searches: bool = False  # code searches the documents for it
    is_cited: bool = False  # its sentences are checked against the lines that they cite
    by_code: bool = False  # no agent makes it, and it is the run's result


OUTPUT_RULES: dict[OutputKind, OutputRules] = {
    "text": OutputRules(is_free_text=True),
    "list": OutputRules(max_items=MAX_ITEMS),
    "outline": OutputRules(max_items=MAX_SECTIONS, searches=True),
    "evidence": OutputRules(searches=True),
    "sentences": OutputRules(needs=("evidence", "sentences"), is_cited=True),
    "report": OutputRules(needs=("sentences",), by_code=True),
}
