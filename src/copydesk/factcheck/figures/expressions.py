"""A writer's working as plain expressions: split into steps, with names filled in and labels left out."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from copydesk.factcheck.figures.amounts import amounts_in
from copydesk.factcheck.figures.numerals import normalise
from copydesk.factcheck.figures.readings import Figure

MAX_STEPS = 16
MAX_LENGTH = 600  # of one step
MAX_OPERANDS = 60

_SIGNS = str.maketrans("×·÷−–[]{}", "**/--()()")
_STEP_END = re.compile(r"[;\n]|\.\s+(?=[^\W\d])|,?\s+(?:and )?(?:then|so)\b|,\s+(?=[^,=()]{1,80}=)")
_EQUALS = re.compile(r"=>|->|[=≈→]|(?<=[^\W\d]):|(?<=\b(?:19|20)\d\d):")
_OPERATOR_WORDS = {
    r"\*\*": "^",
    r"\|([^|]+)\|": r"abs(\1)",
    r"(?<=[\d\s)%])[xX](?= ?[\w($])(?![^\W\d])|\btimes\b(?= ?[\d($])|\bmultiplied by\b|(?<=%) of\b": "*",
    r"\bdivided by\b|(?<=[\d)]) ?: ?(?=[\d(])": "/",
    r"\bplus\b": "+",
    r"\bminus\b|\bless\b(?! than)": "-",
}
_MEAN = re.compile(r"(?i)\b(?:average|avg|mean)(?: ?\(((?:[^()]|\([^()]*\))+)\)| of ([^()]+)$)")
_ASIDE = re.compile(r"(?<=[\w%)]) ?\((?:[^()+*/]*[^\W\d_]{2}[^()+*/]*|(?:19|20)\d\d)\)")
_FUNCTION = r"(?:abs|min|max|sum|sqrt|round)(?=\()"
_LABEL = re.compile(rf"(?<![\w\0])(?!{_FUNCTION})[^\W\d][\w&'’]*(?:[-/.][^\W\d]+)*\.?|[$€£¥₫₹₩~]|(?<=\0)[^\W\d]+")


@dataclass(frozen=True)
class Expression:
    template: str  # with {0}, {1} ... in place of its operands
    operands: list[Figure]
    tree: ast.expr  # in which they are named n0, n1 ...

    def __str__(self) -> str:
        return self.template.format(*(operand.text for operand in self.operands))


def read_working(working: str) -> Iterator[tuple[Expression, Figure | None]]:
    """Each expression that can be read, and the result that the writer gives it."""
    names: dict[str, str] = {}
    for step in _STEP_END.split(normalise(working[: MAX_STEPS * MAX_LENGTH]).translate(_SIGNS))[:MAX_STEPS]:
        first, *rest = sides = [_write_operators(side.strip()) for side in _EQUALS.split(step)[:6]]
        is_named = bool(rest) and not re.search(r"[+*/^]|[\d)%] ?-|\s-", first)
        parsed = [_parse(_fill_in(side, names)) for side in (rest if is_named else sides)]
        if is_named and len(first) < 80 and not re.fullmatch(r"[\d\W]*", first) and any(parsed):
            meaning = next(filter(None, parsed))
            names[first] = str(meaning) if len(meaning.operands) == 1 else f"({meaning})"
        for expression, following in zip(parsed, [*parsed[1:], None], strict=True):
            if expression and (len(expression.operands) > 1 or isinstance(expression.tree, ast.Call)):
                yield expression, following.operands[0] if following and len(following.operands) == 1 else None


def _write_operators(text: str) -> str:
    for words, sign in _OPERATOR_WORDS.items():
        text = re.sub(words, sign, text)
    return text


def _fill_in(text: str, names: dict[str, str]) -> str:
    if not names or len(text) > MAX_LENGTH:
        return text
    known = {name.lower(): meaning for name, meaning in names.items()}
    pattern = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(rf"(?i)(?<!\w)(?<!\d )(?:{pattern})(?![\w(]| \d)", lambda name: known.get(name[0].lower(), ""), text)


def _parse(text: str) -> Expression | None:
    if len(text) > MAX_LENGTH:
        return None
    text = _MEAN.sub(_write_mean, text)
    text = re.sub(rf"(?i)\b{_FUNCTION}", lambda name: name[0].lower(), text.replace("\0", ""))
    text = _ASIDE.sub(lambda aside: aside[0] if re.search(r"\d[,.]\d| - ", aside[0]) else "", text)
    operands = [each for each in amounts_in(text, "other") if each.certain and not _is_label(each, text)]
    for operand in reversed(operands):
        text = f"{text[: operand.start]}\0{text[operand.end :]}"
    text = " ".join(re.sub(r"\d+", "", _LABEL.sub("", text)).split()).strip(" .,")
    if not 0 < len(operands) <= MAX_OPERANDS or not re.fullmatch(rf"(?:[-+*/^(), \0]|{_FUNCTION})+", text):
        return None
    if re.search(r"[\0)] ?\(|\* ?\*|//", text) or not all(operand.readings for operand in operands):
        return None
    places = iter(range(len(operands)))
    template = re.sub("\0", lambda _: f"{{{next(places)}}}", text)
    try:
        source = template.format(*(f"n{n} " for n in range(len(operands)))).replace("^", "**")
        return Expression(template, operands, ast.parse(source, mode="eval").body)
    except (SyntaxError, RecursionError, MemoryError):
        return None


def _is_label(figure: Figure, text: str) -> bool:
    """Whether it is the year in "2024 revenue 1,200" or "1,200 in 2024"."""
    before, after = text[: figure.start], text[figure.end :]
    is_beside_a_number = re.search(r"\d[^-+*/^(,\d]* $", before) or re.match(r" [^-+*/^),\d]*\d", after)
    return figure.is_name or bool(figure.year and is_beside_a_number)


def _write_mean(match: re.Match[str]) -> str:
    terms = re.split(r",? and |, |,(?!\d{3}\b)", match[1] or match[2])
    return f"(({' + '.join(terms)}) / {len(terms)})" if len(terms) > 1 else f"({terms[0]})"
