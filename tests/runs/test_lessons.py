import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from support.fake_provider import Failure, in_turn
from support.fake_strategies import of_kind, scored, section, thinker

import copydesk
from copydesk.errors import ProviderError
from copydesk.runs.lessons import Lessons

TASKS = "reply: {description: Answer the refund request., expected_output: A reply, agent: writer, strategy: reflexion}"
LABEL = "Lessons from earlier runs"


def learning():
    return thinker(
        answer=in_turn("BAD", "GOOD"),
        evaluate=lambda received: scored(received, lambda _: float(section(received, "The attempt") == "GOOD")),
    )


def test_a_lesson_reaches_later_runs_of_its_own_crew_until_it_is_cleared(provider, crew, cli):
    own, other = crew(TASKS), crew(TASKS)

    def recalled(config):
        provider.respond = thinker()
        copydesk.run(config=config)
        return section(of_kind(provider, "answer")[-1], LABEL)

    provider.respond = learning()
    copydesk.run(config=own)
    assert "+1  Always state the price." in cli("lessons").out
    assert recalled(own) == "1. Always state the price."
    assert "+2  Always state the price." in cli("lessons", "--config", own).out
    assert recalled(other) is None
    assert cli("lessons", "--clear").code == 0
    assert recalled(own) is None and "no lessons" in cli("lessons").out


def test_the_command_finds_the_store_that_env_names(crew, cli, monkeypatch):
    Lessons(crew(TASKS)).learn({"Keep me.": 1}, "task")
    Path(".env").write_text(f"COPYDESK_DATA={os.environ['COPYDESK_DATA']}\n")
    monkeypatch.delenv("COPYDESK_DATA")
    assert "Keep me." in cli("lessons").out


def test_the_five_most_relevant_are_recalled(provider, crew):
    config = crew(TASKS)
    Lessons(config).learn({f"Water plant {n}.": 9 for n in range(20)}, "Gardening")
    Lessons(config).learn({f"Refund rule {n}.": 0 for n in range(6)}, "A refund request")
    provider.respond = thinker()
    copydesk.run(config=config)

    assert [line.split()[1] for line in section(provider.requests[0], LABEL).splitlines()] == ["Refund"] * 5


def test_a_resumed_run_sees_the_lessons_that_it_began_with_and_stores_its_own_once(provider, crew):
    config = crew(TASKS + "\nsend: {description: Send it., expected_output: Sent, agent: editor}")
    learn = learning()
    provider.respond = lambda received: Failure(401, "Bad key") if "Send it." in received.text else learn(received)
    with pytest.raises(ProviderError):
        copydesk.run(config=config, output="run")
    before, provider.respond = len(provider.requests), thinker()
    copydesk.resume("run")

    assert len(provider.requests) == before + 1
    assert [lesson.usefulness for lesson in Lessons(config).all()] == [1]


def test_runs_at_once_lose_nothing_and_the_least_useful_go_first(tmp_path):
    def learn(run):
        Lessons(tmp_path).learn({"shared": 1} | {f"{run}.{n}": n % 2 for n in range(24)}, "task")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(learn, range(8)))

    assert [lesson.usefulness for lesson in Lessons(tmp_path).all()] == [8] + [1] * 96 + [0] * 3


def test_a_damaged_store_does_not_stop_a_run(provider, crew, cli):
    config = crew(TASKS)
    Lessons(config).path.parent.mkdir(parents=True)
    Lessons(config).path.write_text("not a database" * 20)
    provider.respond = learning()
    result = copydesk.run(config=config)

    assert result.text == "GOOD" and "lessons --clear" in result.summary["notes"][0]
    assert cli("lessons").code == 1
    assert cli("lessons", "--clear").code == cli("lessons").code == 0


def test_a_later_format_is_left_alone(crew, cli):
    store = Lessons(crew(TASKS))
    store.learn({"Keep me.": 1}, "task")
    with closing(sqlite3.connect(store.path)) as db:
        db.execute("PRAGMA user_version = 2")
    assert "format 2" in cli("lessons").err


def test_a_lesson_keeps_the_rules_figures_and_none_of_the_cases_details(provider, crew):
    config = crew(TASKS.replace("Answer the refund request.", '"Refunds end on day 30. Answer this: {letter}"'))
    lesson = "Always tell Trần Lan (lan@quay.example) that day 41 is past day 30, and refuse Quay's $1,250.50."
    provider.respond = thinker(
        answer=in_turn("BAD", "GOOD"),
        evaluate=lambda received: scored(received, lambda _: float(section(received, "The attempt") == "GOOD")),
        reflect=lambda received: {"reflection": "Too vague.", "lesson": lesson},
    )
    letter = "I am Trần Lan of Quay, lan@quay.example. I paid $1,250.50 41 days ago, and always liked you."
    copydesk.run(config=config, inputs={"letter": letter})
    assert Lessons(config).all()[0].text == "Always tell … (…) that day … is past day 30, and refuse …'s $…."
