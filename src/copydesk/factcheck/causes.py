"""Why a claim failed, as a key that can be said in any language."""

from typing import Literal

Cause = Literal[
    "reviewer",  # who gave a reason, in the report's language
    "unsupported",  # the reviewer gave none
    "untrusted",
    "not_reviewed",
    "conclusion",  # in a heading
    "no_citation",
    "unknown_id",
    "named_id",
    "too_long",
    "misquotation",
    "figure",  # it is neither cited nor worked out
    "column",  # the figure is another column's
    "scale",
    "certainty",  # a small model changed it
    "period",  # or moved it to another figure
    "table",  # a row has too many or too few cells
]

UNCHECKED: dict[Cause, str] = {
    "untrusted": "The reviewer twice passed a planted false sentence, so its approval does not count.",
    "not_reviewed": "The reviewer gave no usable reply, so it was never checked.",
}
