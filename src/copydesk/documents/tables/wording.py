"""Whether the first row of a table of words is a header, when only its words can tell."""

import re
from collections.abc import Sequence
from statistics import median

from copydesk.documents.tables.cells import has_digit

# Nouns that name a kind of value, and are hardly ever a value themselves.
_KINDS = re.compile(
    r"(?i)\b(?:name|title|role|position|job|owner|author|contact|person|employee|customer|client|supplier|vendor"
    r"|company|department|team|unit|branch|shop|store|site|location|place|address|city|country|region|area|item"
    r"|product|service|project|task|action|activity|step|stage|phase|topic|subject|issue|risk|problem|cause|reason"
    r"|effect|impact|result|outcome|status|state|priority|level|type|kind|category|class|group|term|definition"
    r"|meaning|description|detail|note|comment|remark|example|question|answer|field|column|key|value|option|feature"
    r"|parameter|method|source|purpose|requirement|condition|date|day|month|year|time|deadline|code|id|no|language"
    r"|colou?r|size|before|after|from|to|stt|tên|chức (?:vụ|danh)|vai trò|phụ trách|người \w+ \w+|khách hàng"
    r"|nhà cung cấp|bộ phận|phòng ban|đơn vị|chi nhánh|địa (?:chỉ|điểm)|khu vực|hạng mục|sản phẩm|dự án|công việc"
    r"|nhiệm vụ|vấn đề|rủi ro|nguyên nhân|biện pháp|kết quả|trạng thái|tình trạng|mức độ|loại|nội dung|mô tả|ghi chú"
    r"|yêu cầu|mục đích|ngày|thời (?:gian|hạn)|mã)s?(?: ?\(.*\))?:?$"
)


def reads_as_names(first: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
    """Whether anything sets the first row apart from the rest. Without that, it may as well be one of them."""
    columns = [[row[at] for row in rows if at < len(row) and row[at]] for at in range(len(first))]
    return any(_differs(name, cells) for name, cells in zip(first, columns, strict=True) if name and cells)


def _differs(name: str, cells: list[str]) -> bool:
    if name in cells:
        return False
    if _KINDS.search(name) and 2 * sum(bool(_KINDS.search(cell)) for cell in cells) < len(cells):
        return True
    if has_digit(name) != (2 * sum(map(has_digit, cells)) > len(cells)):
        return True
    is_category = len(cells) > 3 and 2 * len(set(cells)) <= len(cells)
    is_in_capitals = name.isupper() and not any(map(str.isupper, cells))
    return is_category or is_in_capitals or median(map(len, cells)) > max(2.5 * len(name), 20)
