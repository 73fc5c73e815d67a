"""A file is parsed once, and kept in the cache under its content and its reader's version."""

import ast
import shutil
import sys
from pathlib import Path

import pytest
from support import ROOT
from support.files import folder_of
from support.readings import DAMAGE, damage, parsed

from copydesk.cache import cache_dir
from copydesk.documents.cache import versions
from copydesk.documents.document import load_document
from copydesk.documents.files import Unreadable
from copydesk.documents.locator import Box, Locator
from copydesk.documents.parts import Block, Metadata, Omission, Table, TableRow, UnreadPart

PLACE = Locator(attachment="a.pdf", page=3, page_label="iii", ocr=True, box=Box(1, 2.5, 3, 4))
PARTS = [
    Metadata("Lease", "3 May 2026"),
    Block("Tiền thuê \udcff", PLACE, "item", 2, ("From Lan",)),
    *[Table(["Shop", ""], [TableRow(["Huế", "5"], PLACE, ("North",))] * 300, ("In euros",), "Sales", True)] * 3,
    Omission("hidden rows", PLACE),
    UnreadPart("is a picture", PLACE),
]


def write(name, content):
    return folder_of(Path(), {name: content}) / name


def plain_reader(monkeypatch, read):
    monkeypatch.setattr("copydesk.documents.readers.plain.read", read)


def test_parts_come_back_from_the_cache_as_they_were_read(monkeypatch):
    plain_reader(monkeypatch, lambda path: iter(PARTS))
    read = parsed(monkeypatch)
    assert list(load_document(write("a.txt", "x")).parts()) == PARTS
    assert list(load_document(write("copy.TXT", "x")).tables()) == PARTS[2:5]
    assert read == ["a.txt"]


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_entry_is_made_again_whenever_that_is_found(kind):
    document = load_document(write("a.csv", "Shop,Sales\n" + "".join(f"Shop {n},{n * n}\n" for n in range(99))))
    expected = list(document.tables())
    for load in (lambda: document, lambda: load_document(Path("a.csv"))):
        damage(cache_dir().rglob("*"), kind)
        assert list(load().tables()) == expected != []


def test_a_file_that_is_saved_while_it_is_read_is_not_cached_under_its_old_content(monkeypatch):
    with monkeypatch.context() as patch:
        plain_reader(patch, lambda path: [Block(write("a.txt", "Newer.").read_text(), PLACE)])
        load_document(write("a.txt", "Old."))
    assert [passage.text for passage in load_document(write("b.txt", "Old.")).passages()] == ["Old."]


@pytest.mark.parametrize(
    ("error", "cause", "tries"),
    [
        (MemoryError(), "more memory", 2),
        (RuntimeError("Memory allocation failed"), "more memory", 2),
        (RecursionError(), "nested too deeply", 1),
        (ImportError("no lxml"), "install Copydesk again", 2),
        (PermissionError(13, "Permission denied", "stack overflow.txt"), "Permission denied", 2),
        (type("PanicException", (BaseException,), {})(), "corrupt", 1),
    ],
)
def test_the_true_cause_is_named_and_kept_only_if_it_lies_in_the_file(error, cause, tries, monkeypatch):
    def fail(path):
        try:
            raise error
        except Exception:
            raise ValueError("a library's own error") from None

    plain_reader(monkeypatch, fail)
    read, path = parsed(monkeypatch), write("a.txt", "x")
    for _ in range(2):
        with pytest.raises(Unreadable, match=cause):
            load_document(path)
    assert len(read) == tries


def test_deep_json_is_not_called_corrupt():
    with pytest.raises(Unreadable, match="nested too deeply"):
        load_document(write("a.json", "[" * 200_000 + "]" * 200_000))


def test_a_version_changes_with_the_readers_own_code_libraries_and_settings(monkeypatch):
    def marks():
        for cached in (versions._survey, versions._locate, versions._library_version):
            cached.cache_clear()
        return {suffix: versions.reader_version(suffix) for suffix in (".txt", ".md")}

    def changed_by(file, line="# changed"):
        before = marks()
        with Path("copydesk", file).open("a") as source:
            source.write(f"\n{line}\n")
        return [suffix for suffix, mark in marks().items() if mark != before[suffix]]

    installed = marks()
    with monkeypatch.context() as patch:
        patch.setattr(versions, "_ROOT", Path(shutil.copytree(ROOT / "src/copydesk", "copydesk")).resolve().parent)
        assert marks() == installed
        for elsewhere in ("search/index.py", "documents/passage.py", "documents/readers/__init__.py", "errors.py"):
            assert changed_by(elsewhere) == []
        assert changed_by("documents/readers/markdown.py", "os.environ.get('COPYDESK_FLAVOUR')") == [".md"]
        assert changed_by("documents/parts.py") == [".txt", ".md"]
        before, version = marks(), versions.metadata.version
        patch.setenv("COPYDESK_FLAVOUR", "plain")
        with_setting = marks()
        patch.setattr(versions.metadata, "version", lambda name: "99" if name == "markdown-it-py" else version(name))
        assert len({each[".md"] for each in (before, with_setting, marks())}) == 3
        assert marks()[".txt"] == before[".txt"]
        changed_by("documents/readers/plain.py", "from copydesk.documents.readers import read_parts")  # as a mail does
        assert changed_by("documents/readers/markdown.py") == [".txt", ".md"]
    assert marks() == installed


def test_every_import_of_the_readers_counts_towards_their_versions():
    for path in (ROOT / "src/copydesk/documents").rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        found = list(versions._find_imports(source))
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not getattr(node, "level", 0), f"{path} has a relative import"
                module = getattr(node, "module", None) or node.names[0].name
                assert any(each.startswith(module) for each in found), (path, module)
        for library in {name.partition(".")[0] for name in found} - sys.stdlib_module_names:
            assert versions.metadata.version(versions._PACKAGES.get(library, library))
