"""What a report's page fetches once it is open: the original behind a citation, and the picture of a chart."""

import re
from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Response

from copydesk.render.originals import mark_of
from copydesk.render.pictures import draw_picture
from copydesk.report.content import CitedLine
from copydesk.server.app.assets import FOR_GOOD
from copydesk.server.app.passages import lay_out_passages
from copydesk.server.app.turns import name_chart
from copydesk.server.app.view import TheView, View
from copydesk.server.core.desk import Desk
from copydesk.server.core.errors import Refused
from copydesk.server.routing import TheDesk

_ONLY_A_PICTURE = {"Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'"}
_EVIDENCE = re.compile(r"(?P<place>.*?)(?: \((?P<context>.*)\))?: (?P<text>.*)")

Index = Annotated[int, Path(ge=0)]

router = APIRouter(prefix="/runs/{id}")


@router.get("/sources/{number}")
def show_source(desk: TheDesk, view: TheView, id: str, number: int) -> Response:
    citation = desk.files.citation(id, number)
    try:
        return _show_original(desk, view, desk.files.source(id, citation.file), citation.lines)
    except Refused:
        return view.show("source.html", excerpt=None)


@router.get("/verdicts/{verdict}")
def list_evidence(desk: TheDesk, view: TheView, id: str, verdict: Index) -> Response:
    evidence = [line for each in desk.runs.get(id).verdicts[verdict : verdict + 1] for line in each.evidence]
    return view.show("evidence.html", lines=[found.groupdict("") for found in map(_EVIDENCE.match, evidence) if found])


@router.get("/verdicts/{verdict}/{line}")
def show_evidence(desk: TheDesk, view: TheView, id: str, verdict: Index, line: Index) -> Response:
    try:
        name, found = desk.excerpts.find_evidence(desk.runs.get(id).verdicts[verdict].evidence[line])
    except (Refused, IndexError):
        return view.show("source.html", excerpt=None)
    return _show_original(desk, view, name, [found])


@router.get("/charts/{name}.svg")
def send_chart(desk: TheDesk, id: str, name: str, narrow: bool = False) -> Response:
    if report := desk.runs.get(id).report:
        for table in (table for section in report.sections for table in section.tables):
            if table.chart and name_chart(table) == name:
                svg = draw_picture(table, report.language, "narrow svg" if narrow else "svg")
                return Response(svg, media_type="image/svg+xml", headers=FOR_GOOD | _ONLY_A_PICTURE)
    raise HTTPException(404)


def _show_original(desk: Desk, view: View, name: str, lines: list[CitedLine]) -> Response:
    excerpt = desk.excerpts.around(name, lines)
    return view.show(
        "source.html",
        excerpt=excerpt,
        laid_out=lay_out_passages(excerpt, view.say.language),
        marks={line.id: mark_of(line) for line in lines},
        place=lines[0].place,
    )
