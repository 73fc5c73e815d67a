"""What a planner's and a researcher's schemas rule out, and what it costs when no reply can be used."""

import re

import pytest
from support.fake_roles import cast, entries, lines, role, sentence
from support.office_folder import by_role, extractor, pick, plan, save, save_contracts, save_long_reports
from support.office_folder import trusting_reviewer as reviewer

import copydesk

ENDS = [{"name": "Ends", "question": "When does it end?", "type": "date"}]


def allowed(received, name):
    """The strings that the request's schema lets a field of this name have."""
    schema = received.schema
    models = (schema, *schema["$defs"].values())
    field = next(model["properties"][name] for model in models if name in model.get("properties", {}))
    while "items" in field:
        field = field["items"]
    if "minimum" in field:
        return [str(number) for number in range(field["minimum"], field["maximum"] + 1)]
    return schema["$defs"][field["$ref"].rpartition("/")[2]]["enum"]


def unbounded(node):
    """The strings and lists of a schema on which a model could run on."""
    if isinstance(node, dict):
        is_open = {"string": {"maxLength", "enum", "pattern"}, "array": {"maxItems"}}.get(str(node.get("type")))
        yield from [node] if is_open and not is_open & node.keys() else []
        for child in node.values():
            yield from unbounded(child)


def ask_each(**roles):
    planner = plan(method="each", files=["contracts/"], columns=ENDS)
    selector = lambda received: {"selections": [{"sort_by": "1", "descending": True}]}  # noqa: E731
    return cast(**{"planner": planner, "extractor": extractor, "selector": selector, "reviewer": reviewer} | roles)


def test_a_schema_offers_only_the_files_lines_and_requests_that_there_are(provider):
    save_long_reports()
    save("mail/a.txt", "Tea is at four.")
    provider.respond = cast(planner=plan(files=["north.md"], queries=["sold"]), researcher=pick("sold"))
    copydesk.run("Boats?")
    planner, researcher = provider.requests[:2]
    assert set(allowed(planner, "files")) == {"north.md", "south.md", "west.md", "mail/a.txt", "mail/", "*.md", "*.txt"}
    shapes = planner.schema["$defs"]
    assert [shapes[name]["properties"]["method"]["enum"] for name in ("Section", "SectionOfEach")] == [
        ["search"],
        ["each"],
    ]
    assert (
        "columns" not in shapes["Section"]["properties"] and shapes["Section"]["properties"]["files"]["maxItems"] == 4
    )
    assert planner.schema["properties"]["sections"]["maxItems"] == 4
    assert allowed(researcher, "picks") == allowed(researcher, "conflicts") == list(lines(researcher))
    assert allowed(researcher, "kind") == ["search", "phrase", "section", "next"]
    assert not [*unbounded(planner.schema), *unbounded(researcher.schema)]


def test_a_researcher_who_saw_every_document_is_offered_no_search(provider):
    save("a.txt", "The yard sold 41 boats.")
    reply = {"picks": ["1"], "requests": [{"kind": "search", "text": "boats"}]}
    provider.respond = cast(planner=plan(), researcher=lambda received: reply)
    copydesk.run("Boats?")
    (researcher,) = by_role(provider, "researcher")
    assert list(researcher.schema["properties"]) == ["picks", "conflicts", "missing"]


def test_the_researchers_of_a_small_folder_are_sent_the_same_until_their_sections(provider):
    provider.respond = cast()
    copydesk.run()
    first, *others = by_role(provider, "researcher")
    shared = first.text.partition("## plan[")[0]
    assert len(shared) > 0.9 * len(first.text)
    assert others and all(each.text.startswith(shared) and each.schema == first.schema for each in others)


def test_a_later_question_about_a_small_folder_starts_as_the_first_did(provider):
    save("yard.md", " ".join(f"In week {week} the yard sold boats to customers." for week in range(500)))
    provider.respond = cast()
    for question in ("How did sales go?", "What do customers want?"):
        copydesk.run(question)
    for name in ("planner", "researcher"):
        first, *_, later = by_role(provider, name)
        shared = first.text.partition("## question")[0]
        assert len(shared) > 0.9 * len(first.text) and later.text.startswith(shared) and later.schema == first.schema
        assert later.text.count("What do customers want?") == 1


def test_a_reviewer_is_sent_no_line_both_under_an_entry_and_in_the_evidence(provider):
    provider.respond = cast()
    copydesk.run()
    writers = {frozenset(lines(each)) for each in by_role(provider, "writer")}
    assert {frozenset(lines(each)) for each in by_role(provider, "reviewer")} == writers
    for review in by_role(provider, "reviewer"):
        evidence, _, listed = review.text.rpartition("\n## ")
        assert not any(f"[{id}]" in evidence and f"[{id}]" in listed for id in lines(review))


def test_a_reviewer_gets_a_passages_titles_once_and_each_entrys_lines_under_it(provider):
    title = "Unaudited results of the northern yard, in thousands"
    save("a.md", f"# {title}\n\nThe yard sold 41 boats. The yard hired 75 painters. The yard built 68 sheds.")
    provider.respond = cast(planner=plan())
    copydesk.run("What of the yard?")
    (review,) = by_role(provider, "reviewer")
    assert review.text.count(title) == 1 and all(cited for _, _, cited in entries(review))
    assert re.search(r"\n2\. .*\n   From the same place as A\d in entry 1:\n   \[A\d\] The yard", review.text)


def test_a_request_with_a_schema_goes_without_crewais_words_about_its_form(provider):
    provider.respond = cast()
    copydesk.run()
    for received in provider.requests:
        assert "\nGive: " in received.text and not re.search("final answer|complete response", received.text)


def test_a_planner_need_not_type_a_narrow_question_again(provider):
    save("a.txt", "The yard sold 41 boats.")
    outline = {"sections": [{"heading": "Sales", "question": "", "queries": []}]}
    provider.respond = cast(planner=lambda received: outline)
    assert "Answers: How did sales go?" in copydesk.run("How did sales go?").outputs["plan"]


def test_every_document_and_column_has_a_required_key_and_a_form(provider):
    save_contracts(3)
    provider.respond = ask_each()
    assert re.findall(r"2028-03-01|2027-03-03", copydesk.run("When do they end?").outputs["research[1]"])
    asked, selector = provider.requests[1:3]
    shapes = asked.schema["$defs"]
    assert asked.schema["properties"]["rows"]["required"] == ["doc1", "doc2", "doc3"]
    assert shapes["Row"]["required"] == ["q1"]
    form = shapes["Row"]["properties"]["q1"]["pattern"]
    assert all(re.search(form, answer) for answer in ("2027-03 [3]", "", "2027-03-01 [2, 3] = 2025-03-01 + 2 years"))
    assert not any(re.search(form, answer) for answer in ("March 2027 [3]", "2027-03"))
    assert allowed(selector, "leave_out") == ["1", "2", "3"] and allowed(selector, "sort_by") == ["0", "1"]
    assert not list(unbounded(asked.schema))


@pytest.mark.parametrize(
    ("failing", "note"),
    [("planner", "one section, on the whole question"), ("researcher", "lines that match its question best")],
)
def test_a_step_with_no_usable_reply_costs_only_itself(provider, failing, note):
    save("a.txt", "The north yard sold 41 boats.\n\nTea comes at four.")
    roles = {"planner": plan(queries=["boats sold"]), "researcher": pick("sold"), failing: lambda received: "Sorry."}
    provider.respond = cast(**roles)
    result = copydesk.run("How many boats were sold?")
    assert "41 boats" in result.text and "Tea" not in result.text
    assert any(note in each for each in result.summary["notes"])
    assert result.report.sections[0].failure == ("research" if failing == "researcher" else None)


def test_a_researcher_who_fails_in_a_later_round_keeps_its_picks(provider):
    save_long_reports()
    replies = [lambda received: pick("painter")(received) | {"requests": [{"kind": "search", "text": "storm"}]}]
    provider.respond = cast(
        planner=plan(files=["north.md"], queries=["painter"]),
        researcher=lambda received: replies.pop()(received) if replies else {"picks": ["none"]},
    )
    assert "north yard hired a painter" in copydesk.run("Who?").outputs["research[1]"]


def test_one_wrong_row_costs_only_its_document(provider):
    save_contracts(3)

    def careless(received):
        reply = extractor(received)
        reply["rows"]["doc2"]["q1"] = "2027-03-02 [1]"
        return reply

    provider.respond = ask_each(extractor=careless)
    result = copydesk.run("When do they end?")
    assert [(each.seen, each.failed) for each in result.report.sections[0].coverage] == [(2, 1)]
    assert any("count as not read: contracts/firm01.txt." in each for each in result.summary["notes"])


def test_with_no_usable_row_nothing_is_counted(provider):
    save_contracts(3)
    provider.respond = ask_each(extractor=lambda received: "Sorry.")
    result = copydesk.run("How many end in 2027?")
    assert "Documents that match" not in result.text and "selector" not in map(role, provider.requests)


def test_a_failed_selection_lists_every_row_and_says_so(provider):
    save_contracts(3)
    provider.respond = ask_each(selector=lambda received: {"selections": [{"sort_by": 9}]})
    result = copydesk.run("When do they end?")
    assert result.outputs["research[1]"].count(" — Ends") == 3 and result.report.sections[0].failure == "research"


def test_a_paragraph_that_a_writer_says_again_in_other_words_is_printed_once(provider):
    save("c.txt", "The harbour shop sold 41 boats in the year.")
    first = (
        "The harbour shop sold 41 boats in the year. That is what its own records give for those months, and "
        "nobody who has looked through them since then found any reason to doubt it, or had another figure at hand, "
        "so we may safely take this as settled until somebody brings better papers."
    )
    texts = [first, first.replace("looked through", "read"), first.replace("nobody who", "Minh, who")]

    def loop(received):
        id = next(id for id, line in lines(received).items() if "41" in line)
        return {"sentences": [sentence(text, id) for text in texts]}

    provider.respond = cast(planner=plan(queries=["boats"]), writer=loop, researcher=pick("41"))
    copydesk.run("How many boats were sold?")
    review = next(each.text for each in provider.requests if role(each) == "reviewer")
    assert "has looked through them" in review and "Minh, who" in review and "has read them" not in review
