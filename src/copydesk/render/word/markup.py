"""Small pieces of WordprocessingML."""

from typing import Any

from docx.oxml.ns import nsdecls, qn
from docx.oxml.parser import OxmlElement, parse_xml


def element(tag: str, **attributes: object) -> Any:
    """`element("jc", val="right")` is `<w:jc w:val="right"/>`."""
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})


def parse(markup: str) -> Any:
    """One element, from markup that holds none of the report's text."""
    return parse_xml(f"<w:root {nsdecls('w')}>{markup}</w:root>")[0]


def remove(nodes: list[Any]) -> None:
    for node in nodes:
        node.getparent().remove(node)


def twips(points: float) -> int:
    return round(points * 20)
