"""The command line and the API as shells and scripts really call them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT
from support.crew_builder import tasks

import copydesk

MAIN = ROOT / "src/main.py"


def test_output_that_nobody_reads_is_no_failure_and_a_full_disk_is_one_message():
    def check(**streams):
        ended = subprocess.run(
            [sys.executable, MAIN, "check"], stderr=subprocess.PIPE, text=True, check=False, **streams
        )
        return ended.returncode, ended.stderr

    reader, writer = os.pipe()
    os.close(reader)
    assert check(stdout=writer) == check(preexec_fn=lambda: os.close(1)) == (0, "")
    os.close(writer)
    if Path("/dev/full").exists():
        with Path("/dev/full").open("w") as full:
            assert check(stdout=full) == (
                1,
                "Cannot print the result: No space left on device. Send it somewhere else.\n",
            )


def test_a_question_that_the_locale_could_not_decode_arrives_whole_or_is_refused(provider, crew, cli):
    crew(tasks(a={"description": "On {topic}"}))
    assert cli("--topic", "Đà Nẵng".encode().decode("ascii", "surrogateescape")).code == 0
    assert "On Đà Nẵng" in provider.requests[0].text
    refused = cli("--input", "topic=café".encode("latin-1").decode("ascii", "surrogateescape"))
    assert refused.code == 2 and "not UTF-8" in refused.err


def test_json_is_printed_for_a_bad_option_too(cli):
    assert "nowhere.yaml" in json.loads(cli("--inputs", "nowhere.yaml", "--json").out)["error"]


def test_a_first_guess_at_the_command_line_is_answered(cli):
    assert cli("--version").out.startswith("copydesk 0.")
    assert "copydesk --topic 'Why so?'" in cli("Why so?").err


def test_the_api_takes_numbers_as_inputs_and_raises_its_own_errors(provider, crew, cli):
    crew(tasks(a={"description": "In {year}"}))
    result = copydesk.run(inputs={"year": 2027})
    assert "In 2027" in provider.requests[0].text
    with pytest.raises(copydesk.ConfigError, match="keeps its `process`"):
        copydesk.resume(result.run_dir, process="hierarchical")
    with pytest.raises(copydesk.ConfigError, match="not a usable path"):
        copydesk.run(knowledge="~nobody-at-all/documents")
    (result.run_dir / "run.json").write_text("[1]")
    assert cli("show", result.run_dir).code == 0


def test_a_run_in_a_read_only_folder_is_shown_and_refreshed(provider, crew, cli, monkeypatch):
    crew(tasks(a={}))
    cli("--output", "old run?")
    archive, access = Path("old run?").resolve(), os.access
    archive.chmod(0o555)
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK if path == archive else access(path, mode))
    before = archive.stat().st_mtime_ns  # root may write anyway, so see that nothing did
    assert cli("show", archive).code == cli("refresh", archive).code == 0
    assert archive.stat().st_mtime_ns == before and len(provider.requests) == 1
    archive.chmod(0o755)


def test_a_working_folder_that_is_gone_is_one_message(cli, monkeypatch, tmp_path):
    (gone := tmp_path / "gone").mkdir()
    monkeypatch.chdir(gone)
    gone.rmdir()
    assert cli("check").err.startswith("Cannot read the current folder")


def test_a_misspelt_provider_is_explained_in_our_own_words(provider, crew, cli):
    crew(tasks(a={}))
    assert "'antropic/claude' does not start with a provider" in cli("--model", "antropic/claude").err
