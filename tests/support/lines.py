"""What a file reads as. The file is written to the working folder if its content is given."""

from pathlib import Path

from copydesk.documents.parts import Block, Omission, UnreadPart
from copydesk.documents.readers import read_file, read_parts
from support.files import folder_of


def write(name, content=None):
    if content is not None:
        folder_of(Path(), {name: content})
    return Path(name)


def lines(name, content=None):
    return [line for passage in read_file(write(name, content)) for line in passage.lines()]


def texts(name, content=None):
    return [line.text for line in lines(name, content)]


def quotes(name, content=None):
    return [(line.locator, line.text) for line in lines(name, content)]


def contexts(name, content=None):
    return {line.text: line.context for line in lines(name, content)}


def items(name, content=None):
    blocks = (part for part in read_parts(write(name, content)) if isinstance(part, Block))
    return [(block.level, block.text.strip()) for block in blocks if block.kind == "item"]


def left_out(name, content=None):
    return {part.what for part in read_parts(write(name, content)) if isinstance(part, Omission)}


def unread(name, content=None):
    parts = read_parts(write(name, content))
    return [(str(part.locator), part.cause) for part in parts if isinstance(part, UnreadPart)]
