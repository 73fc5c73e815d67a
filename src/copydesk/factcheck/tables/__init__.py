"""Code's check of a table that a model wrote. Each row becomes a claim, which holds a claim for each cell."""

from collections.abc import Sequence
from dataclasses import replace

from copydesk.factcheck.checks import Checker
from copydesk.factcheck.claims import Claim, TableHead
from copydesk.factcheck.figures.cells import merge_doubts
from copydesk.factcheck.missing_cites import check_with_missing_cites
from copydesk.factcheck.tables.cell_check import check_cell
from copydesk.factcheck.tables.frames import Frame

Cells = Sequence[Claim | None]


def check_table(head: TableHead, rows: Sequence[tuple[str, Cells]], checker: Checker) -> list[Claim]:
    """A claim for each row that has a cell. `rows` are labels with their cells."""
    cites = _known_cites([cell for _, cells in rows for cell in cells], checker)
    caption, *headers = (_check_words(text, cites, head, checker) for text in (head.caption, *head.headers))
    checked = []
    for label, cells in rows:
        if not any(cells):
            continue
        if len(cells) != len(head.headers) - 1:
            fault = f"It has {len(cells)} cells for {len(head.headers) - 1} columns. Give one for each."
            text = f"{label} — {'; '.join(cell.text for cell in cells if cell)}"
            checked.append(Claim(text, [], "row", table=head, label=label).fail("table", fault))
            continue
        around = [caption, headers[0], _check_words(label, _known_cites(cells, checker), head, checker)]
        cells = [
            cell and _inherit(_check_cell(cell, Frame(head, label, at), checker), [headers[at + 1]])
            for at, cell in enumerate(cells)
        ]
        checked.append(_inherit(make_row(head, label, cells), around))
    return checked


def make_row(head: TableHead, label: str, cells: Cells) -> Claim:
    """The row as the reviewer reads it, without the cells that failed. If all did, it fails too."""
    filled = [(header, cell) for header, cell in zip(head.headers[1:], cells, strict=True) if cell]
    shown = [(header, cell) for header, cell in filled if not cell.fault] or filled
    name = f"{head.headers[0]}: {label}" if head.headers[0] and not head.is_listed else label
    values = "; ".join(f"{header}: {cell.text}" for header, cell in shown)
    row = Claim(
        f"{name} — {values}" + (f" ({head.caption})" if head.caption else ""),
        list(dict.fromkeys(id for _, cell in shown for id in cell.cites)),
        "row",
        "; ".join(cell.working for _, cell in shown if cell.working),
        doubts=tuple(merge_doubts(doubt for _, cell in shown for doubt in cell.doubts)),
        table=head,
        label=label,
        cells=tuple(cells),
    )
    first = shown[0][1]
    return row.fail(first.cause, " ".join(cell.fault for _, cell in shown), first.detail) if first.fault else row


def _check_cell(cell: Claim, frame: Frame, checker: Checker) -> Claim:
    def check(claim: Claim) -> Claim:
        return check_cell(claim, frame, checker).claim

    if frame.head.is_listed:  # the other lines are other documents'
        return check(cell)
    return check_with_missing_cites(cell, check, checker.evidence, f"{frame.label} {frame.header}")


def _known_cites(cells: Cells, checker: Checker) -> list[str]:
    return list(dict.fromkeys(id for cell in cells if cell for id in cell.cites if id in checker.evidence))


def _check_words(text: str, cites: list[str], head: TableHead, checker: Checker) -> Claim:
    """A caption, header or label. In code's own list those are files' names and the questions that were put."""
    claim = Claim(text, cites, "heading")
    return claim if head.is_listed or not cites else checker.check(claim)


def _inherit(claim: Claim, around: list[Claim]) -> Claim:
    """The claim, with what is amiss in the words that it stands under."""
    if not claim.fault and (failed := next((each for each in around if each.fault), None)):
        return claim.fail(failed.cause, f"In “{failed.text}”: {failed.fault}", failed.detail)
    return replace(claim, doubts=(*claim.doubts, *(doubt for each in around for doubt in each.doubts)))
