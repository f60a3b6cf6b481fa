"""The manual's examples run, and its links lead somewhere."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

from knnviz.cli import main

ROOT = Path(__file__).parents[1]
PAGES = {
    page: page.read_text(encoding="utf-8")
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
COMMANDS = re.findall(r"^\$ knnviz (.*)\n((?:(?!\$|```).*\n)*)", "".join(PAGES.values()), re.M)


@pytest.fixture(autouse=True)
def in_the_checkout(monkeypatch):
    monkeypatch.chdir(ROOT)


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if ">>>" in text])
def test_python_examples(page):
    results = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert results.attempted and not results.failed


@pytest.mark.parametrize(("command", "shown"), COMMANDS)
def test_command_examples(command, shown, capsys):
    assert main(shlex.split(command)) == 0
    assert doctest.OutputChecker().check_output(shown, capsys.readouterr().out, doctest.ELLIPSIS)


def test_links():
    targets = [
        page.parent / link
        for page, text in PAGES.items()
        for link in re.findall(r"\]\(([^)#]+)", text)
    ]
    assert [target for target in targets if not target.exists()] == []
