"""Leaves out the characters that a person would not see on the page, or would see struck out."""

import ctypes
import re
from bisect import bisect_right
from ctypes import c_void_p

import numpy as np
from pypdfium2 import raw

from copydesk.documents.readers.pdf.page import Page, Rule
from copydesk.documents.readers.pdf.text_layer import pdfium
from copydesk.documents.readers.pdf.text_layer.characters import Characters, TextObjects
from copydesk.documents.readers.pdf.text_layer.drawings import Drawings, read_points
from copydesk.documents.readers.pdf.text_layer.glyphs import UNREAD
from copydesk.documents.readers.pdf.text_layer.pdfium import Floats, Mask, View

BLACKED_OUT = "█"  # stands where a black box does, so that the sentence is not taken for whole
_UNPAINTED_MODES = (3, 7)
_SMALLEST_TYPE = 1.5
_PALE = 200  # text whose every channel is above this is hard to see on white
_LEAST_CONTRAST = 24  # of 255
_SMALLEST_SCAN = 300_000  # square points, which is most of a sheet of paper
_IN_FIGURE = re.compile(r"\d[\d.,]|[.,]\d")
_SCALE, _MOST_PIXELS = 2, 8e6


def find_ocr_layer(characters: Characters, objects: TextObjects, drawings: Drawings, scans: Floats) -> Mask:
    """The characters that a scanner laid, unseen, on or under its pictures of the page."""
    is_under = _places(objects, drawings) < drawings.areas[drawings.areas[:, 5] < 0, 4].max()
    area = ((scans[:, 2] - scans[:, 0]) * (scans[:, 3] - scans[:, 1])).sum()
    unseen = _is_unpainted(objects) | (objects.colour[:, 3] == 0) | (is_under & (area > _SMALLEST_SCAN))
    return np.asarray(unseen[characters.owner] & _is_within(characters, scans))


def drop_watermarks(page: Page, characters: Characters, objects: TextObjects) -> Characters:
    """A watermark is slanted and large or faint, or it is very large and faint."""
    slanted = np.abs((objects.angle + 45) % 90 - 45) > 8
    opacity = objects.colour[:, 3] / 255
    lightness = 255 - (255 - objects.colour[:, :3].mean(axis=1)) * opacity
    faint = (lightness > 140) & (opacity > 0)
    if not (slanted | faint).any():
        return characters
    plain = characters.size[~(slanted | faint)[characters.owner]]
    usual = float(np.median(plain)) if len(plain) else 12
    marked = (slanted & faint)[characters.owner] | (slanted[characters.owner] & (characters.size > 1.5 * usual))
    is_grey = faint & (objects.colour[:, :3].min(axis=1) * opacity < 250)  # a title in white is on a dark ground
    if len(plain):
        marked |= is_grey[characters.owner] & (characters.size > max(3.5 * usual, 36)) & (characters.code > ord("9"))
    if marked.any():
        page.omit("watermarks")
    return characters.without(marked)


def drop_unseen(
    page: Page, view: View, text_page: int, characters: Characters, objects: TextObjects, drawings: Drawings
) -> Characters:
    x, y = (characters.left + characters.right) / 2, characters.middle
    outside = (x < 0) | (x > view.width) | (y < 0) | (y > view.height)
    hidden = ~outside & (_is_unpainted(objects)[characters.owner] | (characters.size < _SMALLEST_TYPE))
    doubtful = ~outside & ~hidden & _may_be_unseen(characters, objects, drawings)
    dark = np.zeros(len(characters), bool)
    if doubtful.any():
        handles = set(
            pdfium.by_index("FPDFText_GetTextObject", text_page, characters.index[doubtful].tolist(), c_void_p)
        )
        handles.update(_find_copies(handles, objects, drawings))
        unseen, dark[doubtful] = _compare_renderings(view, text_page, characters.select(doubtful), handles)
        hidden[doubtful] = unseen
        dark &= hidden
    for what, found in [
        ("text outside the page", outside),
        ("blacked-out text", dark),
        ("hidden text", hidden & ~dark),
    ]:
        if found.any() and (dark is found or any(map(str.isalnum, characters.select(found).text))):
            page.omit(what)
    characters.code[dark] = ord(BLACKED_OUT)
    characters.spaced[1:] &= ~(dark[1:] & dark[:-1])
    dropped = outside | (hidden & ~dark)
    if dropped.any():
        _mark_cut_figures(characters, objects, dropped)
    return characters.without(dropped)


def _mark_cut_figures(characters: Characters, objects: TextObjects, dropped: Mask) -> None:
    """Where an edge cuts a figure, what shows is not the figure. One of its dropped digits stays, as unread."""
    looks = np.column_stack([objects.colour, objects.mode])[characters.owner]
    for at in np.flatnonzero((dropped[1:] != dropped[:-1]) & ~characters.spaced[1:]).tolist():
        pair = characters.select(np.array([at, at + 1]))
        is_alike = (looks[at] == looks[at + 1]).all() and pair.size[0] == pair.size[1]
        if is_alike and _IN_FIGURE.fullmatch(pair.text) and abs(pair.left[1] - pair.right[0]) < 1:
            cut = at if dropped[at] else at + 1
            characters.code[cut], dropped[cut] = ord(UNREAD), False


def drop_struck(page: Page, characters: Characters, strikes: list[Rule]) -> Characters:
    """`strikes` are those of annotations. A drawn rule strikes text if it runs through it and ends where it does."""
    struck = np.zeros(len(characters), bool)
    middle, x = characters.middle, (characters.left + characters.right) / 2
    for at, start, end in strikes:
        struck |= (np.abs(middle - at) < 0.45 * characters.size) & (x > start) & (x < end)
    if page.horizontals and len(characters):
        firsts = np.flatnonzero(np.diff(middle, prepend=-1e9))  # the rest of a line is as high as its first character
        heights = np.array([rule.at for rule in page.horizontals[:2000]])[:, None]
        is_near = (np.abs(heights - middle[firsts]) < 0.17 * characters.size[firsts]).any(axis=1)
        for rule in [page.horizontals[each] for each in np.flatnonzero(is_near)]:
            crossed = (np.abs(middle - rule.at) < 0.17 * characters.size) & (x > rule.start) & (x < rule.end)
            if crossed.any() and _is_strike(rule, characters.select(crossed)):
                struck |= crossed
                page.horizontals.remove(rule)
    if struck.any():
        page.omit("struck-out text")
    return characters.without(struck)


def _is_strike(rule: Rule, crossed: Characters) -> bool:
    overhang = max(crossed.left.min() - rule.start, rule.end - crossed.right.max())
    is_mostly_text = (crossed.right - crossed.left).sum() > 0.5 * (rule.end - rule.start)
    return bool(is_mostly_text and overhang < 1.2 * crossed.size.max() and any(map(str.isalnum, crossed.text)))


def _is_unpainted(objects: TextObjects) -> Mask:
    mode = objects.mode
    return np.asarray((mode == _UNPAINTED_MODES[0]) | (mode == _UNPAINTED_MODES[1]))


def _is_within(characters: Characters, boxes: Floats) -> Mask:
    x, y = (characters.left + characters.right) / 2, characters.middle
    within = np.zeros(len(characters), bool)
    for left, top, right, bottom in boxes.tolist():
        within |= (x > left) & (x < right) & (y > top) & (y < bottom)
    return within


def _places(objects: TextObjects, drawings: Drawings) -> pdfium.Integers:
    """Where each text object comes in the order of drawing."""
    handles = np.array(drawings.handles, np.uint64)
    order = handles.argsort()
    return order.take(np.searchsorted(handles, np.array(objects.handles, np.uint64), sorter=order), mode="clip")


def _may_be_unseen(characters: Characters, objects: TextObjects, drawings: Drawings) -> Mask:
    """The characters for which there is a reason to look: under a shape, like their ground, clipped, or in a layer."""
    owner = characters.owner
    starts = np.flatnonzero(np.diff(owner, prepend=-1))
    owners = owner[starts]
    left, right = np.minimum.reduceat(characters.left, starts), np.maximum.reduceat(characters.right, starts)
    middle, colour = characters.middle[starts], objects.colour[owners]
    is_pale = colour[:, :3].min(axis=1) > _PALE
    doubtful = colour[:, 3] < 2 * _LEAST_CONTRAST
    places = _places(objects, drawings)[owners]
    for first in range(0, len(drawings.areas), 256):
        areas = drawings.areas[first : first + 256]
        is_level = (middle[:, None] > areas[:, 1]) & (middle[:, None] < areas[:, 3])
        text, area = np.nonzero(is_level & (left[:, None] < areas[:, 2] - 1) & (right[:, None] > areas[:, 0] + 1))
        areas = areas[area]
        contrast = np.abs(colour[text, :3] - areas[:, 5:]).max(axis=1)
        is_picture = areas[:, 5] < 0
        doubtful[text[(areas[:, 4] > places[text]) | (~is_picture & (contrast < 2 * _LEAST_CONTRAST))]] = True
        is_ground = ~is_picture & (contrast > 100) & (areas[:, 0] < left[text] + 1) & (areas[:, 2] > right[text] - 1)
        is_pale[text[is_ground]] = False
    doubtful |= is_pale

    # Clips and layers are costly to ask for, so a line that is drawn in many pieces is asked at its start alone.
    is_head = np.ones(len(starts), bool)
    is_head[1:] = (
        (middle[1:] != middle[:-1]) | (np.abs(left[1:] - right[:-1]) > 6) | (np.diff(starts, append=len(owner))[1:] > 3)
    )
    heads = np.flatnonzero(is_head)
    handles = [objects.handles[each] for each in owners[heads].tolist()]
    clips = _clip_boxes(handles, places[heads].tolist(), drawings)
    is_cut = (left[heads] < clips[:, 0] - 3) | (np.maximum.reduceat(right, heads) > clips[:, 2] + 3)
    is_cut |= (middle[heads] < clips[:, 1]) | (middle[heads] > clips[:, 3])
    doubtful |= (is_cut | _is_in_layer(handles))[np.cumsum(is_head) - 1]
    return np.repeat(doubtful, np.diff(starts, append=len(owner)))


def _clip_boxes(handles: list[int], places: list[int], drawings: Drawings) -> Floats:
    """The box of each object's innermost clip."""
    boxes = np.tile([-1e9, -1e9, 1e9, 1e9], (len(handles), 1))
    clips = pdfium.by_handle("FPDFPageObj_GetClipPath", handles, c_void_p)
    get_segment = pdfium.bind("FPDFClipPath_GetPathSegment", c_void_p, c_void_p, ctypes.c_int, ctypes.c_int)
    known: dict[int, tuple[float, ...]] = {}  # objects under one clip share its points
    for at, count in enumerate(pdfium.by_handle("FPDFClipPath_CountPaths", clips)):
        if count > 0 and (first := get_segment(clips[at], count - 1, 0)):
            if first not in known:
                length = pdfium.by_index("FPDFClipPath_CountPathSegments", clips[at], [count - 1])[0]
                segments = [get_segment(clips[at], count - 1, each) for each in range(min(length, 64))]
                stretch = bisect_right(drawings.matrices, places[at], key=lambda entry: entry[0]) - 1
                xs, ys = zip(*read_points(segments, drawings.matrices[stretch][1]), strict=True)
                known[first] = min(xs), min(ys), max(xs), max(ys)
            boxes[at] = known[first]
    return boxes


def _is_in_layer(handles: list[int]) -> Mask:
    """Which objects are optional content, which may be switched off."""
    found = np.zeros(len(handles), bool)
    name, length = ctypes.create_string_buffer(8), ctypes.c_ulong()
    get_mark = pdfium.bind("FPDFPageObj_GetMark", c_void_p, c_void_p, ctypes.c_ulong)
    get_name = pdfium.bind("FPDFPageObjMark_GetName", ctypes.c_int, c_void_p, c_void_p, ctypes.c_ulong, c_void_p)
    for at, count in enumerate(pdfium.by_handle("FPDFPageObj_CountMarks", handles)):
        for each in range(count):
            get_name(get_mark(handles[at], each), name, len(name), ctypes.addressof(length))
            found[at] |= length.value == 6 and name.raw.startswith("OC".encode("utf-16-le"))
    return found


def _find_copies(handles: set[int], objects: TextObjects, drawings: Drawings) -> list[int]:
    """What draws the same text in the same place: its outline, or a second copy, which PDFium does not read."""
    known, copies = handles.union(objects.handles), []
    for at, handle in enumerate(drawings.handles):
        if handle not in handles:
            continue
        if near := [each for each in drawings.handles[max(at - 1, 0) : at + 9] if each not in known]:
            own, *boxes = pdfium.object_bounds([handle, *near])
            is_text = np.array(pdfium.by_handle("FPDFPageObj_GetType", near)) == raw.FPDF_PAGEOBJ_TEXT
            is_outline = np.array(pdfium.by_handle("FPDFPath_CountSegments", near)) > 8  # and no mere box
            is_copy = (is_text | is_outline) & (np.abs(boxes - own).max(axis=1) < 0.5)
            copies += [near[each] for each in np.flatnonzero(is_copy)]
    return copies


def _compare_renderings(view: View, text_page: int, doubtful: Characters, handles: set[int]) -> tuple[Mask, Mask]:
    """Which characters make no difference to the page as it is drawn, and which lie where it is black."""
    scale = view.fit_scale(_SCALE, _MOST_PIXELS)
    inks = pdfium.transform([pdfium.tight_box(text_page, each) for each in doubtful.index.tolist()], view.matrix)
    skipped = int(np.clip(inks[:, 1].min() - 4, 0, max(view.height - 8, 0)) * scale)  # rows of pixels above the strip
    strip = max(skipped - 0.5, 0) / scale, max(inks[:, 3].max(), skipped / scale) + 4
    shown = view.render(scale, grey=False, rows=strip)
    set_active = pdfium.bind("FPDFPageObj_SetIsActive", ctypes.c_int, c_void_p, ctypes.c_int)
    for handle in handles:
        set_active(handle, False)
    bare = view.render(scale, grey=False, rows=strip)
    for handle in handles:
        set_active(handle, True)
    unseen, dark = np.zeros((2, len(doubtful)), bool)
    for at, (left, top, right, bottom) in enumerate(
        np.maximum(inks * scale - [0, skipped, 0, skipped], 0).astype(int).tolist()
    ):
        patch = np.s_[top : bottom + 1, left : right + 1, :3]
        if shown[patch].size:
            change = np.abs(shown[patch].astype(np.int16) - bare[patch]).max(axis=2)
            unseen[at] = (change > _LEAST_CONTRAST).mean() < 0.08
            dark[at] = unseen[at] and shown[patch].mean() < 70
    return unseen, dark
