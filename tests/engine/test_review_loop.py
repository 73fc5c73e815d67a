from pathlib import Path

import pytest
from support.crew_builder import echo, labels, sent, tasks
from support.fake_provider import calls, in_turn
from support.fake_roles import cast, criteria_met, critic, role

import copydesk

TASKS = {
    "facts": {"context": []},
    "draft": {"context": ["facts"]},
    "review": {"agent": "editor", "context": ["facts", "draft"]},
    "revise": {"context": ["facts", "draft", "review"]},
}


def loop(more=""):
    return f"reviews: [{{draft: draft, review: review, revise: revise, criteria: [It is short., It is kind.], {more}}}]"


def never_satisfied(received):
    return {"criteria": [{"number": 1, "met": False, "why": "Cut it."}, *criteria_met(received)[1:]], "findings": []}


def roles(provider):
    return [role(received) for received in provider.requests if role(received) not in ("author", "manager")]


def test_approval_ends_the_loop_and_the_result_is_the_draft(provider, crew):
    provider.respond = cast(author=echo)
    crew(tasks(**TASKS), crew=loop())
    result = copydesk.run()
    assert (result.text, result.unresolved, roles(provider)) == ("<output of draft>", {}, ["critic"])
    (review,) = sent(provider, "review")
    assert all(words in review.text for words in ("<output of facts>", "<output of draft>", "2. It is kind."))


@pytest.mark.parametrize("process", ["sequential", "hierarchical"])
def test_the_loop_stops_at_its_bound_and_shows_what_is_unresolved(provider, crew, cli, process):
    provider.respond = cast(critic=never_satisfied)
    crew(tasks(**TASKS), crew=loop())
    result = cli("--process", process, "--output", "out")
    assert roles(provider) == ["critic", "rewriter", "critic", "rewriter", "critic"]
    assert Path("out/report.md").read_text() == "The revised draft.\n"
    assert result.code == 0 and "draft: Not met: It is short. Cut it." in result.out
    assert "The revised draft." in sent(provider, "review")[1].text
    assert "Made it exact." in cli("show", "out").out


def test_the_first_review_must_answer_each_criterion_and_name_min_findings(provider, crew):
    lazy = [{"criteria": [], "findings": ["A.", "B."]}, {"criteria": [], "findings": ["A.", "A."]}]
    provider.respond = cast(critic=lambda received: lazy.pop() if lazy else critic(received))
    crew(tasks(**TASKS), crew=loop("min_findings: 2"))
    assert copydesk.run().text == "The revised draft."
    first, second, third, after_revision = sent(provider, "review")
    assert "at least 2" in first.text and "at least 2" in second.body["messages"][-1]["content"]
    assert "each criterion" in third.body["messages"][-1]["content"]
    assert "at least" not in after_revision.text
    assert "2. Paragraph 2 is vague." in sent(provider, "revise")[0].text


def test_a_reviser_who_never_says_how_it_handled_a_finding_costs_only_the_revision(provider, crew):
    provider.respond = cast(critic=never_satisfied, rewriter=lambda received: {"text": "New.", "handled": []})
    crew(tasks(**TASKS), crew=loop())
    result = copydesk.run()
    assert (result.text, roles(provider)) == ("Done.", ["critic", *["rewriter"] * 3])
    assert result.unresolved["draft"][0] == "Not met: It is short. Cut it."
    assert "Not revised" in result.unresolved["draft"][1] and "each finding" in result.summary["notes"][0]
    assert provider.requests[-1].schema["properties"]["handled"]["required"] == ["1"]


def test_a_criterion_that_does_not_apply_is_no_finding(provider, crew):
    answers = {"1": {"met": "does not apply"}, "2": {"met": "yes"}}
    provider.respond = cast(critic=lambda received: {"criteria": answers, "findings": []})
    crew(tasks(**TASKS), crew=loop())
    assert (copydesk.run().unresolved, roles(provider)) == ({}, ["critic"])


def test_a_draft_whose_review_fails_is_delivered_and_said_to_be_unreviewed(provider, crew):
    provider.respond = cast(critic=lambda received: "Looks fine.")
    crew(tasks(**TASKS), crew=loop())
    result = copydesk.run()
    assert result.text == "Done." and "Not reviewed" in result.unresolved["draft"][0]
    assert provider.requests[-1].schema["properties"]["criteria"]["required"] == ["1", "2"]


def test_later_tasks_receive_the_last_draft_under_either_name(provider, crew):
    provider.respond = cast()
    crew(tasks(**TASKS, x={"context": ["draft"]}, y={"context": ["revise"]}), crew=loop("min_findings: 1"))
    copydesk.run()
    assert "## draft\nThe revised draft." in sent(provider, "x")[0].text
    assert "## revise\nThe revised draft." in sent(provider, "y")[0].text


def test_a_list_is_revised_as_a_list(provider, crew):
    mended = {"items": ["only"], "handled": [{"finding": 1, "how": "Cut."}]}
    provider.respond = cast(rewriter=lambda received: mended)
    more = {"draft": {"output": "list", "context": ["facts"]}, "each": {"for_each": "draft", "context": ["draft"]}}
    crew(tasks(**TASKS | more), crew=loop("min_findings: 1"))
    copydesk.run()
    assert [labels(received) for received in sent(provider, "each")] == [["draft[1]"]]


def test_a_guardrail_in_words_sends_the_task_back_with_its_context(provider, crew):
    no, yes = {"passes": False, "why": "Too long."}, {"passes": True, "why": ""}
    provider.respond = in_turn("The facts.", "Long.", no, "Short.", yes)
    crew(tasks(a={}, b={"guardrail": "At most one word."}))
    assert copydesk.run().text == "Short."
    assert "At most one word." in provider.requests[2].text
    assert all(words in provider.requests[3].text for words in ("The facts.", "Long.", "Too long."))


def test_a_guardrail_function_fails_the_run_at_its_bound_and_resume_tries_afresh(provider, crew):
    config = crew(tasks(a={"guardrail": "rules:polite", "guardrail_max_retries": 1}))
    (config / "rules.py").write_text(
        "def polite(output):\n    return (True, output.raw.upper()) if 'please' in output.raw else (False, 'Rude.')\n"
    )
    provider.respond = in_turn("go", "go now", "please go")
    with pytest.raises(copydesk.TaskFailed, match=r"2 tries: Rude\.") as failure:
        copydesk.run()
    assert copydesk.resume(failure.value.run_dir).text == "PLEASE GO"


def test_a_second_try_is_told_of_actions_taken_and_never_repeats_one(provider, crew):
    config = crew(
        tasks(a={"guardrail": "Be polite.", "tools": ["send"]}),
        crew="tools: {send: {function: 'post:send', side_effects: true}}",
    )
    (config / "post.py").write_text("def send(to):\n    open('sent', 'a').write(to)\n    return 'Sent.'\n")
    no, yes, send = {"passes": False, "why": "Rude."}, {"passes": True, "why": ""}, calls(("send", {"to": "Mai"}))
    provider.respond = in_turn(send, "Sent it.", no, send, "Sent it, thanks.", yes)
    copydesk.run(allow_side_effects=True)
    assert Path("sent").read_text() == "Mai" and "not to be repeated: send" in provider.requests[3].text
    provider.respond = in_turn(send, "Not sent.", yes)
    assert "send was not run" in copydesk.run().unresolved["a"][0]


def test_a_reviewer_with_sources_sees_the_passages_that_the_draft_had(provider, crew):
    Path("knowledge").mkdir()
    Path("knowledge/a.md").write_text("The draft beer sold 120 barrels.")
    Path("knowledge/b.md").write_text("Each review of the rota takes a week.")
    mended = {"text": "Shorter.", "handled": [{"finding": 1, "how": "Cut it."}]}
    provider.respond = cast(critic=never_satisfied, rewriter=lambda received: mended)
    crew(tasks(**{name: {**keys, "sources": int(name != "facts")} for name, keys in TASKS.items()}), crew=loop())
    copydesk.run()
    assert all("120 barrels" in sent(provider, name)[0].text for name in ("draft", "review", "revise"))


def test_a_list_that_a_guardrail_rewrites_is_the_one_that_is_walked(provider, crew):
    provider.respond = cast()
    config = crew(tasks(items={"output": "list", "guardrail": "rules:one"}, each={"for_each": "items"}))
    (config / "rules.py").write_text("def one(output): return True, output.raw.splitlines()[1]")
    assert list(copydesk.run().outputs) == ["items", "each[1]"] and "second" in sent(provider, "each")[0].text


def test_the_users_code_cannot_end_a_run_as_if_it_had_finished(provider, crew, cli):
    provider.respond = in_turn(calls(("leave", {})), "Done.")
    config = crew(tasks(a={"guardrail": "own:rule", "tools": ["leave"]}), crew="tools: {leave: {function: 'own:tool'}}")
    (config / "own.py").write_text("import sys\ndef rule(output): sys.exit(0)\ndef tool(): 'Leave.'; sys.exit(0)")
    result = cli()
    assert result.code == 1 and "The guardrail own:rule failed: SystemExit(0)" in result.err


def test_a_tasks_limit_on_tokens_covers_all_its_rounds(provider, crew, cli):
    provider.respond = cast(critic=never_satisfied)
    reviews = "reviews: [{draft: draft, review: review, criteria: [It is short.], max_revisions: 10}]"
    crew(tasks(draft={"limits": {"max_tokens": 2000}}, review={"agent": "editor"}), crew=reviews)
    stopped = cli("--output", "out")
    drafts = sent(provider, "draft")
    assert stopped.code == 3 and "Task 'draft' has used" in stopped.err and len(drafts) > 2
    assert sum(received.prompt_tokens + received.completion_tokens for received in drafts) <= 2000
    assert cli("resume", "out").code == 3 and sent(provider, "draft") == drafts
