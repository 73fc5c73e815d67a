"""A faulted table goes back to its writer whole, and only the rows that change are reviewed again."""

from dataclasses import replace

from copydesk.factcheck.claims import Claim
from copydesk.report.writing.prompts import PROMPTS


def describe_faults(rows: list[Claim]) -> str:
    """One finding for all that a writer could mend in the table, or ""."""
    if not (head := rows[0].table) or head.is_listed:
        return ""
    failed = [each for row in rows for each in ([row] if row.fault else row.failed_cells) if not each.is_reviewed]
    by_fault = {each.fault: each for each in reversed(failed)}  # a caption's fault is every row's
    faults = [
        f"“{each.text}” {each.fault}" for each in failed if by_fault[each.fault] is each or each.cause == "reviewer"
    ]
    return " ".join([*faults, PROMPTS["correct_table"]]) if faults else ""


def mend_table(old: list[Claim], reply: list[Claim]) -> tuple[list[Claim], list[Claim]]:
    """What takes the table's place, and its faulted rows that the writer gave up."""
    head = old[0].table
    given = [row for row in reply if row.table]
    new = {row.label: row for row in given}
    is_same_table = all(head and row.table and row.table.headers == head.headers for row in given)
    is_same_table &= all(head and row.table and row.table.caption == head.caption for row in given)
    if is_same_table and any(not row.fault and row.label not in new for row in old):
        # It gave only the rows that change, or none.
        kept = [new.pop(row.label, _give_up_cells(row)) for row in old if row.label in new or not row.fault]
        given = [replace(row, table=head) for row in (*kept, *new.values())]
    rows = [_carry_over(row, old) for row in given]
    labels = {row.label for row in rows}
    dropped = [row for row in old if row.fault and row.label not in labels and len(rows) < len(old)]
    return [*(claim for claim in reply if not claim.table), *rows], dropped


def _give_up_cells(row: Claim) -> Claim:
    return replace(row, cells=tuple(replace(c, is_reviewed=True) if c and c.fault else c for c in row.cells))


def _carry_over(row: Claim, old: list[Claim]) -> Claim:
    """The row with its verdict, if it says what it did. A failed cell that was emptied still counts as failed."""
    for before in (each for each in old if each.label == row.label):
        if before.table and row.table and before.table.headers == row.table.headers and before.cells and row.cells:
            pairs = zip(row.cells, _give_up_cells(before).cells, strict=True)
            row = replace(row, cells=tuple(cell or (was if was and was.fault else None) for cell, was in pairs))
        if before.is_reviewed and before.says_the_same(row) and not row.fault:
            return replace(row, state=before.state, is_reviewed=True)
    return row
