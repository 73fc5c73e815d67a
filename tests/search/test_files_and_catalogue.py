import json

import pytest
from support.office_folder import save

import copydesk
from copydesk.search.catalogue import rank_documents, write_catalogue

FILES = ["2025/Hợp đồng [1].txt", "2025/old/lease.txt", "2026/lease.txt", "notes.txt"]


@pytest.fixture
def library():
    for name in FILES:
        save(name, f"The rent is due. {'Rent, rent, rent. ' * 3 if name == 'notes.txt' else ''}")
    return copydesk.Library("knowledge")


@pytest.mark.parametrize(
    ("files", "found"),
    [
        (["2025"], [0, 1]),
        (["2025/"], [0, 1]),
        (["lease.txt"], [1, 2]),
        (["./2026/lease.txt", "NOTES.*"], [2, 3]),
        (["2025\\old\\*"], [1]),
        (["*ho\u031b\u0323p đồng [1]*"], [0]),
        (["2026/lease"], [2]),
    ],
)
def test_a_search_keeps_to_the_files_named(library, files, found):
    assert sorted(each.file for each in library.search("rent", 10, files=files)) == [FILES[at] for at in found]


def test_the_limit_counts_only_the_files_named_and_a_wrong_name_is_refused(library, cli):
    assert [
        each["file"] for each in json.loads(cli("search", "rent", "--file", "2026/*", "--limit", 1, "--json").out)
    ] == [FILES[2]]
    result = cli("search", "rent", "--file", "2027/*")
    assert result.code == 2 and "No document matches 2027/*" in result.err


def test_a_folder_too_large_to_list_is_counted_and_its_likeliest_files_are_shown():
    for number in range(600):
        save(f"{number % 2}/{number}.{'txt' if number % 3 else 'MD'}", f"Rent of shop {number}\n\nThe rent was paid.")
    save("1/zinc-lease.txt", "Terms\n\nNothing is owed.")
    library = copydesk.Library("knowledge")
    ranked = rank_documents(library, "the rent of the zinc lease")
    assert ranked[0] == "1/zinc-lease.txt" and sorted(ranked) == library.files
    catalogue, is_whole = write_catalogue(library, "the rent of the zinc lease", 2000)
    assert not is_whole and "1/: 201 .txt, 100 .md" in catalogue and "1/zinc-lease.txt (" in catalogue


def test_files_whose_names_say_nothing_are_told_apart_by_their_openings():
    form = "\n\n".join(f"Standard clause {word} applies to every form." for word in ("one", "two", "three", "four"))
    for number in range(80):
        save(f"scan{number:04}.txt", f"Official form\n\n{form}\n\nFiled by Firm{number}x Limited.")
    catalogue, is_whole = write_catalogue(copydesk.Library("knowledge"), "What?")
    assert is_whole and "Standard clause" not in catalogue
    assert all(f"Firm{number}x" in line for number, line in enumerate(catalogue.splitlines()[1:]))
