"""Equations as one line of plain text, from Office's markup or from MathML: "x = (a+b)/2", "10⁶", "√(n+1)".

anydoc gives LaTeX, which is not what the page shows.
"""

import re
from collections.abc import Iterable

from copydesk.documents.readers.characters import lower_text, raise_text
from copydesk.documents.readers.flow.markup import Node, local_name

UNREAD_EQUATION = "[equation]"  # keeps its sentence from reading as whole
_SIMPLE = re.compile(r"[\d.,]+|[^\W\d_]+|.|\([^()]*\)")
_INVISIBLE_OPERATORS = dict.fromkeys(range(0x2061, 0x2065), " ")


def read_omml(node: Node) -> str:
    """Word's and PowerPoint's equations. Text that is struck out or deleted must be taken out first."""

    def part(name: str) -> str:
        return "".join(read_omml(child) for child in node if local_name(child) == name).strip()

    def parts(name: str) -> list[str]:
        return [read_omml(child) for child in node if local_name(child) == name]

    def setting(name: str, default: str) -> str:
        found = node.find(f"{{*}}{local_name(node)}Pr/{{*}}{name}")
        return default if found is None else next(iter(found.attrib.values()), found.text or "")

    match local_name(node):
        case "t":
            return str(node.text or "")
        case "f":
            return f" {_divide(part('num'), part('den'))}"
        case "sSup" | "sSub" | "sSubSup":
            return _add_scripts(part("e"), part("sub"), part("sup"))
        case "sPre":
            return " " + _add_scripts("", part("sub"), part("sup")) + part("e")
        case "limLow" | "limUpp":
            return f"{part('e')}_{_bracket(part('lim'))} "
        case "rad":
            return _root(part("e"), part("deg"))
        case "nary":
            return f"{_add_scripts(setting('chr', '∫'), part('sub'), part('sup'))} {part('e')}"
        case "d":
            return setting("begChr", "(") + setting("sepChr", "|").join(parts("e")) + setting("endChr", ")")
        case "func":
            return f" {part('fName')} {part('e')}"
        case "acc":
            return part("e") + setting("chr", "\u0302")
        case "bar":
            return part("e") + "\u0305"
        case "m":
            return "; ".join(parts("mr"))
        case "mr":
            return ", ".join(parts("e"))
        case "eqArr":
            return "; ".join(parts("e"))
        case "oMathPara":
            return "; ".join(parts("oMath"))
        case name if name.endswith("Pr"):
            return ""
    return _join(map(read_omml, node))


def read_mathml(node: Node) -> str:
    name = local_name(node)
    if name in ("annotation", "annotation-xml", "mphantom"):
        return ""
    parts = [read_mathml(child) for child in node]
    match name, [part.strip() for part in parts]:
        case "mfrac", [above, below]:
            return f" {_divide(above, below)}"
        case "msup" | "mover", [base, upper]:
            return _add_scripts(base, "", upper)
        case "msub" | "munder", [base, lower]:
            return _add_scripts(base, lower, "")
        case "msubsup" | "munderover", [base, lower, upper]:
            return _add_scripts(base, lower, upper)
        case "msqrt", _:
            return _root(_join(parts), "")
        case "mroot", [base, degree]:
            return _root(base, degree)
        case "mfenced", _:
            return f"{node.get('open', '(')}{', '.join(parts)}{node.get('close', ')')}"
        case "mtable", _:
            return "; ".join(parts)
        case "mtr", _:
            return ", ".join(parts)
        case "mspace", _:
            return " "
    return _join(parts) if parts else (node.text or "").strip("\n\t").translate(_INVISIBLE_OPERATORS)


def _join(parts: Iterable[str]) -> str:
    """A part that opens with a space needs it only after a letter or figure, as the half in "2 1/2" does."""
    texts = [""]
    for part in filter(None, parts):
        is_clash = "/" in texts[-1] and texts[-1][-1].isalnum() and part[0].isalnum()
        texts.append(f" {part}" if is_clash else part)
    return re.sub(r"(?<=[(=+×−-]) (?=[^\s/]+/)", "", "".join(texts))


def _bracket(text: str) -> str:
    return text if _SIMPLE.fullmatch(text := text.strip()) else f"({text})"


def _divide(above: str, below: str) -> str:
    return f"{_bracket(above)}/{_bracket(below)}"


def _root(base: str, degree: str) -> str:
    return f"{raise_text(degree)}√{_bracket(base)}"


def _add_scripts(base: str, lower: str, upper: str) -> str:
    text = _bracket(base) if "/" in base else base
    if lower:
        text += lower_text(lower) if lower.isdecimal() else f"_{_bracket(lower)}"
    if upper:
        raised = raise_text(upper)
        text += f"^{_bracket(upper)}" if raised.isascii() or raised.strip() == upper or "^" in raised else raised
    return text
