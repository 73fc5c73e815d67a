"""`for_each` over documents, in a crew of the user's own."""

import pytest
from support.crew_builder import problems, tasks
from support.fake_roles import cast
from support.office_folder import by_role, pick, save, save_contracts, save_long_reports

import copydesk
from copydesk.crew import CopydeskCrew


def test_each_task_is_handed_its_own_document_and_the_cost_is_said_first(provider, crew):
    save_contracts(3)
    provider.respond = lambda received: (
        "Summed up." if "summary[1]" in received.text else received.text.split("\n> ")[1]
    )
    result = copydesk.run(config=crew(tasks(summary={"for_each": "documents"}, memo={"context": ["summary"]})))
    assert [result.outputs[f"summary[{n}]"].strip() for n in (1, 2, 3)] == [
        f"Contract with firm0{n}." for n in range(3)
    ]
    assert all(request.text.count("The fee is") == 1 for request in provider.requests[:3])
    assert "'summary', one by one: 3. Its drafts will take about" in result.summary["notes"][0]


def test_files_chooses_the_documents_and_a_long_one_is_searched(provider, crew):
    save_long_reports()
    provider.respond = lambda received: "Done."
    listing = {"output": "documents", "files": ["south*"], "agent": None}
    copydesk.run("storm damage", config=crew(tasks(yards=listing, summary={"for_each": "yards"})))
    (request,) = provider.requests
    assert "south yard lost its roof" in request.text and "north" not in request.text and request.prompt_tokens < 4000

    with pytest.raises(copydesk.ConfigError, match="No document matches the `files` of 'yards'"):
        copydesk.run(config=crew(tasks(yards=listing | {"files": ["east*"]}, summary={"for_each": "yards"})))


def test_a_cited_report_has_a_section_for_each_document(provider, crew):
    save("a.txt", "The fee of the first is 12.")
    save("b.txt", "The fee of the second is 15.")
    provider.respond = cast(researcher=pick("fee"))
    config = crew(
        tasks(
            research={"for_each": "documents", "output": "evidence", "context": []},
            write={"for_each": "documents", "output": "sentences", "context": ["research"]},
            report={"output": "report", "context": ["write"], "agent": None},
        )
    )
    report = copydesk.run("Fees?", config=config).report
    assert [(each.heading, each.sentences[0].text[-3:]) for each in report.sections] == [
        ("a.txt", "12."),
        ("b.txt", "15."),
    ]
    assert all(request.text.count("The fee of") == 1 for request in by_role(provider, "researcher"))


def test_it_works_from_crewai_and_is_drawn_by_check(provider, crew, cli):
    save_contracts(2)
    provider.respond = lambda received: "Done."
    config = crew(tasks(summary={"for_each": "documents"}))
    assert CopydeskCrew(config).crew().kickoff().raw == "Done.\n\nDone."
    assert "each item of documents" in cli("check").out


def test_files_belongs_to_the_listing(crew):
    assert "`output: documents`" in problems(config=crew(tasks(memo={"files": ["a"]})))[0]
