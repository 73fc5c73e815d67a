"""What code can read in a follow-up question by itself."""

import re

from copydesk.language import key_phrases

# The words by which English and Vietnamese ask for what has not been said yet.
_OTHER = re.compile(r"\b(?:others?|another|else|more|further|rest|khác|còn lại|kia|nữa|thêm)\b", re.IGNORECASE)


def asks_for_other(question: str) -> bool:
    return bool(_OTHER.search(question))


def find_keywords(question: str) -> str:
    return " ".join(key_phrases(_OTHER.sub("", question)))
