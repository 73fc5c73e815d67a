"""RTF: its text is decoded and put aside, and anydoc reads the control words that remain.

On the file itself, anydoc reads hidden and deleted text, makes 106 of 10⁶, and puts a text box in mid-sentence.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from xml.etree.ElementTree import Element as Node
from xml.etree.ElementTree import SubElement

from copydesk.documents.readers.characters import BLACK, WHITE, Look, show, show_tick
from copydesk.documents.readers.flow.elements import CUT_SHORT, Element, omit
from copydesk.documents.readers.flow.equations import read_omml
from copydesk.documents.readers.flow.numbering import keep_bullet
from copydesk.documents.readers.word.rtf_syntax import Header, RtfToken, read_header, scan, skip_group
from copydesk.documents.readers.word.structure import Anchored, BoxEdge, Form, NextNote, Run, Tokens, read_structure

_SWITCHES = {"b": "bold", "v": "hidden", "strike": "struck", "striked": "struck", "deleted": "deleted"}
_SHIFTS = {"super": 1, "sub": -1, "nosupersub": 0}
_SKIPPED = re.compile(
    r"(?:header|footer)[lrf]?|nonesttables|shprslt|result|mmathPict|objdata|nonshppict|pn|info|themedata|bkmkstart"
)
_KEPT_AS_IT_IS = ("stylesheet", "listtable", "listoverridetable", "pict")
_GATHERED = ("listtext", "pntext", "objclass", "object", "ffl", "fldinst", "annotation")  # their text is no run
_SYMBOL_FIELD = re.compile(r'\s*SYMBOL\s+(\d{1,5})\s.*?\\f\s*"([^"]*)"')
_MATH_FORMAT = ("mscr", "msty", "mnor", "mlit", "maln", "mbrk")  # these name no group
_NO_RESULT = 25


@dataclass
class _Group:
    """What holds until the closing brace."""

    look: Look
    font: int
    start: int = 0  # where its brace is in the output
    skip: int = 1  # how many characters stand in for each Unicode one
    style: int = 0
    depth: int = 0
    indent: int = 0
    is_shaded: bool = False
    in_box: bool = False
    destination: str = ""  # set only on the group that opens it
    gathered: list[str] | None = None
    math: Node | None = None


@dataclass
class _Hollower:
    header: Header
    tokens: Tokens
    paper: str
    output: list[bytes] = field(default_factory=list)
    label: str | None = None  # as the writer drew it, so that it need not be counted again
    form: dict[str, int] = field(default_factory=dict)
    choices: list[str] = field(default_factory=list)
    program: str = ""
    is_cut_short: bool = False
    boxes: list[bytes] = field(default_factory=list)  # held until their paragraph ends, or they would cut a sentence

    def hollow(self, data: bytes) -> bytes:
        stack = [_Group(Look(size=12), self.header.default_font)]
        self._set_font(stack[0], self.header.default_font)
        scanner = scan(data, lambda: (self.header.find_encoding(stack[-1].font), stack[-1].skip))
        for token in scanner:
            group = stack[-1]
            if token.kind == "{":
                stack.append(replace(group, destination="", start=len(self.output)))
                self.output.append(b"{")
            elif token.kind == "text":
                self._add_text(token.text, group)
            elif token.kind == "word" and not (token.text in _KEPT_AS_IT_IS or _SKIPPED.fullmatch(token.text)):
                self._follow_word(token, group)
            elif len(stack) > 1:
                if token.kind == "word":
                    whole = data[token.start : skip_group(scanner, len(data))]
                    is_kept = token.text in _KEPT_AS_IT_IS and not (token.text == "pict" and group.look.omission)
                    self.output.append(whole if is_kept else b"")
                self.output.append(b"}")
                self._close(stack.pop(), stack[-1])
        self.is_cut_short = len(stack) > 1
        return b"".join([*self.output, b"\\par ", *self.boxes])

    def _add_text(self, text: str, group: _Group) -> None:
        if group.gathered is not None:
            group.gathered.append("" if group.look.omission else show(text, group.look._replace(shift=0)))
        elif group.math is not None and not group.look.omission:
            is_setting = group.math.tag.endswith(("Chr", "chr"))
            (group.math if is_setting else SubElement(group.math, "t")).text = text
        else:
            self._write(Run(text, group.look._replace(fill=group.look.fill or ("" if group.is_shaded else self.paper))))

    def _follow_word(self, token: RtfToken, group: _Group) -> None:
        word, number = token.text, 1 if token.number is None else token.number
        if self._change_look(group, word, number):
            return
        if word in _GATHERED or word == "mmath":
            group.destination = word
            group.gathered = None if word == "mmath" else []
            group.math = Node("oMath") if word == "mmath" else None
            return
        if group.math is not None and word.startswith("m"):
            if word not in _MATH_FORMAT:
                group.math = SubElement(group.math, word[1:])
            return
        match word:
            case "uc":
                group.skip = number
            case "pard":
                group.style, group.depth, group.indent, group.is_shaded = 0, 0, 0, False
            case "s":
                group.style = number
            case "ilvl":
                group.depth = number
            case "li":
                group.indent = number
            case "intbl" | "cbpat" | "shading":
                group.is_shaded = True
            case "shptxt" if group.start:
                group.destination, group.in_box = word, True
            case "ffres" | "ffdefres":
                self.form[word] = number
            case "footnote" | "ftnalt" if group.start:  # the token goes before the group, into the text around it
                note = NextNote("endnote" if word == "ftnalt" else "footnote", group.look)
                self.output[group.start] = self.tokens.put_aside(note).encode() + b"{"
            case "par" | "cell" | "nestcell" if group.gathered is None:
                style = self.header.styles.get(group.style, "")
                self._write(Form(style, self.label or "", None if self.label is None else group.depth, group.indent))
                self.label = None
                if word != "par" and not group.in_box:
                    self.output += self.boxes
                    self.boxes = []
        if not (word == "ls" and self.label is not None) and group.gathered is None:
            self.output.append(token.source + b" ")
        if word == "par" and not group.in_box:
            self.output += self.boxes
            self.boxes = []

    def _change_look(self, group: _Group, word: str, number: int) -> bool:
        look = group.look
        if name := _SWITCHES.get(word):
            group.look = look._replace(**{name: bool(number)})  # type: ignore[arg-type]
        elif word in _SHIFTS:
            group.look = look._replace(shift=_SHIFTS[word] if number else 0)
        elif word == "up":
            group.look = look._replace(lifted=number > 0)
        elif word == "f":
            self._set_font(group, number)
        elif word == "fs":
            group.look = look._replace(size=number / 2)
        elif word == "cf":
            group.look = look._replace(color=self.header.colors.get(number, ""))
        elif word == "highlight" and number:
            group.look = look.highlight(self.header.colors.get(number, BLACK))
        elif word in ("cb", "chcbpat"):
            group.look = look._replace(fill=self.header.colors.get(number, ""))
        elif word == "plain":
            group.look = Look(size=12)
            self._set_font(group, self.header.default_font)
        else:
            return False
        return True

    def _set_font(self, group: _Group, number: int) -> None:
        group.font, group.look = number, group.look._replace(font=self.header.fonts.get(number, ""))

    def _close(self, group: _Group, outer: _Group) -> None:
        text, look = "".join(group.gathered or []) if group.destination else "", outer.look._replace(font="")
        match group.destination:
            case "listtext" | "pntext":
                is_number = any(map(str.isalnum, text)) and text.strip() != "o"  # which is Word's hollow bullet
                self.label = text.strip() if is_number else keep_bullet(text)
            case "shptxt":
                first, last = (self.tokens.put_aside(BoxEdge(opens)).encode() + b"\\par " for opens in (True, False))
                self.boxes += [] if look.hidden or look.deleted else [first, *self.output[group.start :], last]
                del self.output[group.start :]
            case "objclass":
                self.program = text
            case "object":
                self.output.append(self.tokens.name_object(self.program, look).encode())
                self.program = ""
            case "annotation":
                self._write(Anchored([omit("comments")], Look()))
            case "mmath" if group.math is not None:
                self._write(Run(read_omml(group.math), look))
            case "ffl":
                self.choices.append(text)
            case "fldinst":
                self._close_instruction(text, group.look if not look.omission else look)

    def _close_instruction(self, instruction: str, look: Look) -> None:
        """These fields have their value in their settings, and no text."""
        result = self.form.get("ffres", _NO_RESULT)
        chosen = self.form.get("ffdefres", 0) if result == _NO_RESULT else result
        if symbol := _SYMBOL_FIELD.match(instruction):
            self._write(Run(chr(int(symbol[1])), look._replace(font=symbol[2])))
        elif "FORMCHECKBOX" in instruction:
            self._write(Run(show_tick(bool(chosen)), look._replace(font="")))
        elif "FORMDROPDOWN" in instruction:
            with suppress(IndexError):
                self._write(Run(self.choices[chosen], look._replace(font="")))
        self.form, self.choices = {}, []

    def _write(self, aside: Run | Form | Anchored | NextNote) -> None:
        self.output.append(self.tokens.put_aside(aside).encode())


def read_rtf(data: bytes) -> list[Element]:
    tokens = Tokens()
    paper = "" if re.search(rb"\\(?:shp|background|do)\b", data) else WHITE
    hollower = _Hollower(read_header(data), tokens, paper)
    elements = read_structure(hollower.hollow(data), "rtf", tokens)
    watermarks = [omit("watermarks")] if re.search(rb"WaterMarkObject|WordPictureWatermark", data) else []
    return [*watermarks, *elements, *([CUT_SHORT] if hollower.is_cut_short else [])]
