"""What a run of formatted text shows: raised and lowered figures, symbol fonts, and text that is not seen at all."""

import re
from typing import NamedTuple

from copydesk.documents.legacy_fonts import convert

TICKED, UNTICKED = "☑", "☐"
WHITE, BLACK = "FFFFFF", "000000"
HIDDEN, STRUCK, DELETED = "hidden text", "struck-out text", "tracked deletions"

_RAISED = str.maketrans("0123456789+-−–=()abcdefghijklmnoprstuvwxyz", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ")
_LOWERED = str.maketrans("0123456789+-−=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")
_CAN_BE_RAISED = re.compile(r"(?:[0-9+\-−–=(),:*†‡\s]|[a-pr-z](?![a-z]))+")
_CAN_BE_LOWERED = re.compile(r"[0-9+\-−=()\s]+")
_BRACKETED = re.compile(r"\s*\[[^\]]*\]\s*")
_SMALLEST_READABLE = 1.5  # points

# These fonts draw signs in the places of letters. Files record the letter, or the same code from U+F000 on.
_SIGNS = {
    "symbol": str.maketrans(
        "abcdefghiklmnpqrstuwxyzDFGLPQSWY-@£¥¬\xad®¯³´·¸¹º»ÒÓÔâãäÖåò",
        "αβχδεφγηικλμνπθρστυωξψζΔΦΓΛΠΘΣΩΨ−≅≤∞←↑→↓≥×•÷≠≡≈®©™®©™√∑∫",
    ),
    "wingdings": str.maketrans("þýxüû¨opqr¡¤lnvu§\x9fØàèßçáéâêJKL(*", "☑☒☒✓✗☐☐☐☐☐○◉●■❖◆▪•➢→→←←↑↑↓↓☺😐☹☎✉"),
    "wingdings 2": str.maketrans("RSTQPO£*\x97\x98\x99", "☑☒☒☒✓✗☐☐•●○"),
    "wingdings 3": str.maketrans('pqrs!"#$', "▲▼△▽←→↑↓"),
    "webdings": str.maketrans("arc56", "✓✗☐▲▼"),
}
_FROM_PRIVATE_USE = {0xF000 + code: code for code in range(0x20, 0x100)}


class Look(NamedTuple):
    """The formatting of a run, as far as it changes what a person reads."""

    font: str = ""
    size: float = 0  # in points; 0 if it is not known
    bold: bool = False
    shift: int = 0  # 1 for a superscript, -1 for a subscript
    hidden: bool = False
    struck: bool = False
    deleted: bool = False
    color: str = ""  # RRGGBB; "" for automatic
    fill: str = ""  # the colour behind the text; "" unless it is certain
    lifted: bool = False  # above the baseline, as a superscript is that was made by hand

    @property
    def omission(self) -> str:
        """What text with this look is called when it is left out, or "" if it is read."""
        if self.deleted:
            return DELETED
        if self.hidden or (self.color and self.color == self.fill) or 0 < self.size < _SMALLEST_READABLE:
            return HIDDEN
        return STRUCK if self.struck else ""

    def highlight(self, color: str) -> "Look":
        """With a marker pen over it. Automatic text turns white on dark shading, but stays black under the pen."""
        return self._replace(color=self.color or BLACK, fill=color)


def show(text: str, look: Look) -> str:
    """The characters that a person sees for this run."""
    if look.font:
        if signs := _SIGNS.get(look.font.lower()):
            text = _show_signs(text, signs, keeps_others=look.font.lower() == "symbol")
        else:
            text = convert(text, look.font)
    if look.shift > 0:
        return raise_text(text)
    return lower_text(text) if look.shift < 0 else text


def raise_text(text: str) -> str:
    """A superscript, written so that it cannot run into a figure. The "st" of "1st" stays as it is."""
    if _CAN_BE_RAISED.fullmatch(text):
        return text.translate(_RAISED)
    is_short = len(text.split()) == 1 and not _BRACKETED.fullmatch(text)
    if is_short and ((len(text.strip()) == 1 and text.strip().isupper()) or any(map(str.isdecimal, text))):
        return text.replace(text.strip(), f"^({text.strip()})")
    return f" {text}" if text[:1].isdecimal() else text


def lower_text(text: str) -> str:
    if _CAN_BE_LOWERED.fullmatch(text):
        return text.translate(_LOWERED)
    return f" {text}" if text[:1].isdecimal() else text


def show_tick(is_ticked: bool) -> str:
    return TICKED if is_ticked else UNTICKED


def _show_signs(text: str, signs: dict[int, int], keeps_others: bool) -> str:
    """A picture that has no character here becomes a bullet, so that it is not read as a letter."""
    text = text.translate(_FROM_PRIVATE_USE)
    if not keeps_others:
        text = "".join(each if ord(each) in signs or each.isspace() or each > "\xff" else "•" for each in text)
    return text.translate(signs)
