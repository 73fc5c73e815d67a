"""What the YAML may do with each kind of output. output_types/ says how each kind is made."""

from dataclasses import dataclass
from typing import Literal

MAX_SECTIONS = 12
MAX_ITEMS = 200

OutputKind = Literal["text", "list", "documents", "outline", "evidence", "sentences", "report"]


@dataclass(frozen=True)
class OutputRules:
    is_free_text: bool = False  # so a pydantic model may shape it, and a manager judges it
    takes_strategy: bool = False
    max_items: int = 0  # if it has items, a `for_each` can walk them
    needs: tuple[OutputKind, ...] = ()  # one of these must be in the task's `context`
    searches: bool = False  # code searches the documents for it
    is_cited: bool = False  # its sentences are checked against the lines that they cite
    by_code: bool = False  # no agent makes it
    is_result: bool = False  # it is the run's result, wherever it stands


OUTPUT_RULES: dict[OutputKind, OutputRules] = {
    "text": OutputRules(is_free_text=True, takes_strategy=True),
    "list": OutputRules(max_items=MAX_ITEMS),
    "documents": OutputRules(max_items=MAX_ITEMS, by_code=True),
    "outline": OutputRules(max_items=MAX_SECTIONS, searches=True),
    "evidence": OutputRules(searches=True, takes_strategy=True),
    "sentences": OutputRules(needs=("evidence", "sentences"), is_cited=True),
    "report": OutputRules(needs=("sentences",), by_code=True, is_result=True),
}
