"""Inputs from flags and files, the variables that they fill, and `.env`."""

import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk.config.inputs import fill, parse_inputs
from copydesk.config.project import open_project
from copydesk.errors import ConfigError

NAMES = ["a", "topic", "chủ_đề", "first-name", "_x1"]
PLAIN = ["Đà Nẵng ", "\n", '{"a": 1}', "{}", "{1}", "{a.b}", "{ other }", "\\1", "$a", "%s", "{a b}"]
VALUES = st.lists(st.sampled_from([*PLAIN, *(f"{{{name}}}" for name in NAMES), "{", "}"]), max_size=3).map("".join)


@given(st.lists(st.sampled_from([*PLAIN, *NAMES])), st.fixed_dictionaries(dict.fromkeys(NAMES, VALUES)))
def test_filling_replaces_each_variable_once_and_touches_nothing_else(parts, inputs):
    template = "".join(f"{{{part}}}" if part in NAMES else part for part in parts)
    expected = "".join(inputs.get(part, part) for part in parts)
    assert fill(template, inputs) == (expected, [part for part in parts if part in NAMES])


def test_flags_override_a_file_and_may_name_one():
    Path("in.yaml").write_text("branch: 010\nopen: no\nprice: 1.10\nsizes: [nhỏ, lớn]\ntopic: old\n", "utf-8-sig")
    Path("letter.txt").write_text("Kính gửi quý khách\r\n", "utf-16")
    inputs = parse_inputs(["topic=a=b", "letter=@letter.txt", "handle=@@cafe"], Path("in.yaml"))
    assert inputs == {
        **{"branch": "010", "open": "no", "price": "1.10", "sizes": '["nhỏ", "lớn"]'},
        **{"topic": "a=b", "letter": "Kính gửi quý khách", "handle": "@cafe"},
    }


@pytest.mark.parametrize("text", ["Huế", "é", "Đà Nẵng", "5 €", "cà phê", "“quoted”", "☕", "東京", "naïve – yes"])
def test_a_short_file_in_utf8_is_never_taken_for_another_encoding(text):
    Path("in.yaml").write_text(f"a: {text}", "utf-8")
    assert parse_inputs([], Path("in.yaml")) == {"a": text}


def test_json_inputs():
    Path("in.json").write_text('{\n\t"mood": "\\ud83d\\ude00", "price": 1.10, "days": 3}')
    assert parse_inputs([], Path("in.json")) == {"mood": "😀", "price": "1.10", "days": "3"}


@pytest.mark.parametrize(
    ("pairs", "name", "content", "fix"),
    [
        (["audience"], None, "", "NAME=VALUE"),
        (["handle=@cafe"], None, "", "write @@"),
        ([], "in.yaml", "a: 1\na: 2", "in.yaml:2: `a` is already on line 1"),
        ([], "in.yaml", "topic=coffee", "in.yaml:1: "),
        ([], "in.json", '{"a": 1,\n}', "in.json:"),
        ([], "in.json", '{"a": 1, "a": 2}', "`a`"),
        ([], "in.yaml", "", "no inputs"),
        ([], "in.json", "[1]", "one object"),
        pytest.param([], "in.json", '{"a": ' + "[" * 100_000 + "]" * 100_000 + "}", "nests too deeply", id="json"),
        pytest.param([], "in.yaml", "a: " + "[" * 100_000 + "]" * 100_000, "Make it flatter", id="yaml"),
        pytest.param([], "in.json", '{"a": ' + "9" * 5000 + "}", "Put it in quotes", id="digits"),
        ([], "in.yaml", "\x00\x01\x02\xff" * 50, "in.yaml"),
    ],
)
def test_bad_inputs_name_the_fix(pairs, name, content, fix):
    if name:
        Path(name).write_bytes(content.encode("latin-1"))
    with pytest.raises(ConfigError, match=fix):
        parse_inputs(pairs, name and Path(name))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_env_saved_on_windows_is_read_and_overrides_nothing(monkeypatch, encoding):
    monkeypatch.setenv("OPENAI_API_KEY", "real")
    text = 'MODEL=openai/small\n# Khóa\nOPENAI_API_KEY=file\nexport BRANCH = "Đà Nẵng"\n'
    Path(".env").write_text(text, encoding, newline="\r\n")
    open_project()
    assert [os.environ[name] for name in ("MODEL", "OPENAI_API_KEY", "BRANCH")] == ["openai/small", "real", "Đà Nẵng"]


@pytest.mark.parametrize("line", ["OPENAI_API_KEY: sk-secret", "sk-secret", 'OPENAI_API_KEY="sk-secret'])
def test_a_broken_env_line_is_named_but_not_quoted(line):
    Path(".env").write_text(f"MODEL=a\n\n{line}\n")
    with pytest.raises(ConfigError, match=r"^\.env:3: ") as refusal:
        open_project()
    assert "sk-secret" not in str(refusal.value)
