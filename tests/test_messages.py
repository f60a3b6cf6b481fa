"""Messages, errors and escaped HTML."""

import ast
import pickle
from collections import defaultdict
from pathlib import Path
from string import Formatter

import pytest

from knnviz.errors import InputError, report_error
from knnviz.markup import SafeHtml, render_html
from knnviz.messages import Message

PACKAGE_DIRECTORY = Path(__file__).parents[1] / "knnviz"


def iter_message_calls():
    for path in PACKAGE_DIRECTORY.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            name = getattr(getattr(node, "func", None), "id", "")
            is_message = name in ("Message", "InputError", "LimitExceededError")
            if is_message and path.name != "errors.py":
                yield f"{path.name}:{node.lineno}", node


@pytest.mark.parametrize(
    ("template", "value", "expected"),
    [
        ("{value:quoted}", "{x}", "“{x}”"),
        ("{value:quoted 3}", "abcd", "“ab…”"),
        ("{value:list}", ["a", "b", "c"], "a, b and c"),
        ("{value:list 1}", ["a", "b", "c"], "a and 2 more"),
        ("{value:quoted_list}", ["a", "b"], "“a” and “b”"),
        ("{value:count hidden sheet}", 1200, "1,200 hidden sheets"),
        ("{value:number}", -19.23538, "−19.235"),
        ("{value:,}", 1200, "1,200"),
    ],
)
def test_format_specifications(template, value, expected):
    assert str(Message("example", template, value=value)) == expected


def test_every_template_is_a_literal_with_matching_parameters():
    for location, call in iter_message_calls():
        assert [type(argument) for argument in call.args] == [ast.Constant] * 2, location
        placeholders = {name for _, name, _, _ in Formatter().parse(call.args[1].value) if name}
        keywords = {keyword.arg for keyword in call.keywords}
        assert None in keywords or placeholders <= keywords, location


def test_each_code_has_one_template():
    templates = defaultdict(set)
    for _, call in iter_message_calls():
        templates[call.args[0].value].add(call.args[1].value)
    assert [code for code in templates if len(templates[code]) > 1] == []


def test_input_error_survives_pickling():
    error = pickle.loads(pickle.dumps(InputError("k_invalid", "k is {k}.", k=0)))
    assert (error.code, error.message.params, str(error)) == ("k_invalid", {"k": 0}, "k is 0.")


def test_internal_error_is_logged_and_not_shown(caplog):
    assert "secret" not in str(report_error(KeyError("secret")))
    assert "secret" in caplog.text


def test_render_html_escapes_all_but_safe_html():
    text, cells = '<b a="1">', [t"<td>{'<'}</td>", SafeHtml("<br>"), "&"]
    assert render_html(t"{text}{cells}{0.5:.0%}") == (
        "&lt;b a=&quot;1&quot;&gt;<td>&lt;</td><br>&amp;50%"
    )
