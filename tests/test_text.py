from types import SimpleNamespace

import pytest

from copydesk import text


@pytest.mark.parametrize(
    ("system", "path", "typed"),
    [("nt", r"runs\a~2", r"runs\a~2"), ("nt", r"C:\My runs\a", r'"C:\My runs\a"'), ("posix", "my run", "'my run'")],
)
def test_a_path_to_be_typed_is_quoted_for_the_systems_shell(monkeypatch, system, path, typed):
    monkeypatch.setattr(text, "os", SimpleNamespace(name=system))
    assert text.shell_word(path) == typed
