"""What people add to a page: the fields of a form, ticks, typed notes, strikes and black marks."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from pypdfium2 import raw

from copydesk.documents.readers.pdf.page import Rule, Run, usual_size
from copydesk.documents.readers.pdf.text_layer import pdfium
from copydesk.documents.readers.pdf.text_layer.drawings import PICTURE, Drawings
from copydesk.documents.readers.pdf.text_layer.pdfium import View

_NOT_SHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD = 1 << 13
_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_COVERING = {
    *(raw.FPDF_ANNOT_SQUARE, raw.FPDF_ANNOT_CIRCLE, raw.FPDF_ANNOT_POLYGON, raw.FPDF_ANNOT_HIGHLIGHT),
    *(raw.FPDF_ANNOT_INK, raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_REDACT, raw.FPDF_ANNOT_FREETEXT),
}
_TICK_MARKS = frozenset("xX✓✗✘×√•●■")


@dataclass(slots=True)
class Annotations:
    entries: list[tuple[str, list[float]]] = field(default_factory=list)  # what was typed or ticked, and its box
    strikes: list[Rule] = field(default_factory=list)
    covers: list[list[float]] = field(default_factory=list)  # in the form of `Drawings.areas`


def read_annotations(view: View) -> Annotations:
    found = Annotations()
    for index in range(raw.FPDFPage_GetAnnotCount(view.page.raw)):
        annotation = raw.FPDFPage_GetAnnot(view.page.raw, index)
        try:
            kind = raw.FPDFAnnot_GetSubtype(annotation)
            if kind != raw.FPDF_ANNOT_LINK and not raw.FPDFAnnot_GetFlags(annotation) & _NOT_SHOWN:
                _add(found, view, annotation, kind)
        finally:
            raw.FPDFPage_CloseAnnot(annotation)
    return found


def place_entries(entries: list[tuple[str, list[float]]], runs: list[Run]) -> list[Run]:
    """Runs for what was typed or ticked, each on the baseline of the label beside it."""
    placed = []
    usual = usual_size(runs)
    for text, (left, top, right, bottom) in entries:
        beside = _find_level(runs, top, bottom)
        label = min(beside, key=lambda run: max(run.left - right, left - run.right), default=None)
        size = label.size if label else min(usual, max(bottom - top, 4))
        baseline = label.baseline if label else min((top + bottom) / 2 + 0.3 * size, top + 1.5 * size)
        if text in "☑☐":
            runs[:] = [run for run in runs if not (run.text in "☐□❑" and left < run.centre < right and run in beside)]
        else:
            left += 2
        end = min(right, left + 0.5 * size * len(text)) if len(text) > 1 else right
        placed.append(Run(text, left, end, baseline, size, order=label.order if label else 0))
    return placed


def _find_level(runs: list[Run], top: float, bottom: float) -> list[Run]:
    return [run for run in runs if top < run.baseline - 0.3 * run.size < bottom]


def read_drawn_ticks(drawings: Drawings, runs: list[Run]) -> list[tuple[str, list[float]]]:
    """Tick boxes that are drawn: small squares just before or after words, empty or with a mark in them."""
    boxes = drawings.strokes
    width, height = boxes[:, 2] - boxes[:, 0], boxes[:, 3] - boxes[:, 1]
    entries: list[tuple[str, list[float]]] = []
    for box in boxes[(width > 6) & (width < 20) & (np.abs(width - height) < 1.5)][:300].tolist():
        left, top, right, bottom = box
        sides = [rule for rule in drawings.verticals if abs(rule.start - top) < 2.5 and abs(rule.end - bottom) < 2.5]
        if not all(any(abs(rule.at - edge) < 2.5 for rule in sides) for edge in (left, right)):
            continue
        level = _find_level(runs, top, bottom)
        inside = [run for run in level if run.left < right - 1 and run.right > left + 1]
        is_labelled = any(0 <= max(run.left - right, left - run.right) < 3 * run.size for run in level)
        shapes = np.concatenate([boxes, drawings.areas[drawings.areas[:, 5:].min(axis=1) < 200, :4]])
        margins = (shapes - box) * [1, 1, -1, -1]
        is_within = (margins > -0.4 * (right - left)).all(axis=1)
        is_swatch = np.count_nonzero((np.abs(margins[len(boxes) :]) < 1.2).all(axis=1)) > 0  # of a chart's legend
        is_marked = (is_within & (np.abs(margins) > 0.1).any(axis=1)).any()
        is_known = any(abs(left - other[0]) < 3 and abs(top - other[1]) < 3 for _, other in entries)
        if is_labelled and not is_swatch and not is_known and all(run.text in _TICK_MARKS for run in inside):
            runs[:] = [run for run in runs if run not in inside]
            entries.append(("☑" if inside or is_marked else "☐", box))
    return entries


def _add(found: Annotations, view: View, annotation: Any, kind: int) -> None:
    rect = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, rect)
    box = pdfium.transform([rect.left, rect.top, rect.right, rect.bottom], view.matrix)[0].tolist()
    text = ""
    if kind == raw.FPDF_ANNOT_WIDGET and (form := view.page.pdf.formenv):
        text = _read_field(form.raw, annotation)
    elif kind == raw.FPDF_ANNOT_FREETEXT:
        text = _read_string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
    elif kind == raw.FPDF_ANNOT_STRIKEOUT:
        boxes, quad = [], raw.FS_QUADPOINTSF()
        for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
            raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
            xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
            boxes += pdfium.transform([min(xs), min(ys), max(xs), max(ys)], view.matrix).tolist()
        found.strikes += [Rule((top + bottom) / 2, left, right) for left, top, right, bottom in boxes or [box]]
    if kind in _COVERING:
        found.covers.append([*box, np.inf, *PICTURE])
    if text and box[2] > max(box[0], 0) and box[3] > max(box[1], 0) and box[0] < view.width and box[1] < view.height:
        found.entries.append((text, box))


def _read_field(form: Any, annotation: Any) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, annotation)
    if kind in _TICKED:
        state = _read_string(raw.FPDFAnnot_GetStringValue, annotation, b"AS")
        state = state or _read_string(raw.FPDFAnnot_GetStringValue, annotation, b"V")
        return "☐" if state in ("", "Off") else "☑"
    if kind not in _TYPED or raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & _PASSWORD:
        return ""
    options = range(raw.FPDFAnnot_GetOptionCount(form, annotation))  # a choice shows its label, and stores a code
    chosen = [index for index in options if raw.FPDFAnnot_IsOptionSelected(form, annotation, index)]
    labels = [_read_string(raw.FPDFAnnot_GetOptionLabel, form, annotation, index) for index in chosen]
    return ", ".join(labels) or _read_string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)


def _read_string(function: Callable[..., int], *arguments: Any) -> str:
    written = ctypes.create_string_buffer(function(*arguments, None, 0) + 2)
    function(*arguments, ctypes.cast(written, ctypes.POINTER(ctypes.c_ushort)), len(written))
    return " ".join(written.raw.decode("utf-16-le", "replace").rstrip("\0").split())
