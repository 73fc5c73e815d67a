"""A draft as other tasks receive it, and the evidence that a writer receives from them."""

from copydesk.agents.turn import Output
from copydesk.factcheck.claims import Claim, Draft, group_tables
from copydesk.factcheck.evidence import Evidence

MARKS = {"prose": "", "bullet": "- ", "numbered": "1. "}


def draft_output(name: str, draft: Draft) -> Output:
    return Output(name, show_draft(draft), draft, draft.unresolved)


def show_draft(draft: Draft) -> str:
    """Its sentences and tables, with their citations."""
    lines = []
    for part in group_tables(claim for claim in draft.claims if claim.is_sentence):
        if head := part[0].table:
            chart = f" (with a {head.chart} chart of {', '.join(head.series) or 'all of it'})" if head.chart else ""
            lines += [f"Table: {head.caption}{chart}", " | ".join(head.headers)]
            lines += [" | ".join([row.label, *map(_show, row.cells)]) if row.cells else row.text for row in part]
        else:
            lines.append(MARKS[part[0].form] + _show(part[0]))
    return "\n".join(lines) or "Nothing was written."


def _show(claim: Claim | None) -> str:
    if not claim or (claim.fault and claim.is_reviewed):
        return ""
    working = f" (working: {claim.working})" if claim.working and claim.role == "cell" else ""
    return f"{claim.text} [{', '.join(claim.cites)}]{working}"


def gather_evidence(context: list[Output]) -> Evidence:
    """All that the context holds. A task that reworks another's sentences, as a translator does, inherits theirs."""
    parts = [output.data for output in context if isinstance(output.data, Evidence)]
    parts = parts or [
        Evidence(
            list(output.data.evidence.values()),
            [claim.cites for claim in output.data.claims if claim.role == "conflict"],
            [claim.text for claim in output.data.claims if claim.role == "gap"],
            coverage=output.data.coverage,
            language=output.data.language,
        )
        for output in context
        if isinstance(output.data, Draft)
    ]
    return Evidence(
        list({line.id: line for part in parts for line in part.lines}.values()),
        [ids for part in parts for ids in part.conflicts],
        list(dict.fromkeys(question for part in parts for question in part.missing)),
        [row for part in parts for row in part.rows],
        list(dict.fromkeys(coverage for part in parts for coverage in part.coverage)),
        frozenset(file for part in parts for file in part.seen),
        selected_rows=sum(part.selected_rows for part in parts),
        title=next((part.title for part in parts if part.title), ""),
        language=next((part.language for part in parts if part.language), ""),
        failure=next((part.failure for part in parts if part.failure), None),
    )
