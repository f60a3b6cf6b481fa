"""Every catalog is current and complete, and keeps its messages' placeholders."""

import re
from string import Formatter

import pytest

from knnviz.formatting import format_list
from knnviz.i18n import list_languages, load_catalog, use_language
from knnviz.messages import Message
from scripts.update_catalogs import iter_messages

LANGUAGES = list_languages()[1:]
_COUNT_SPEC = re.compile(r"count .+")


@pytest.fixture(scope="module")
def templates():
    return {template for template, _ in iter_messages()}


def get_placeholders(template):
    """A count may be translated as a grouped number, or with another noun."""
    fields = Formatter().parse(template)
    return {
        (name, _COUNT_SPEC.sub(",", spec), conversion)
        for _, name, spec, conversion in fields
        if name is not None
    }


@pytest.mark.parametrize("language", LANGUAGES)
def test_catalog_translates_exactly_the_messages_of_the_source(templates, language):
    advice = "Run `python -m scripts.update_catalogs`, and translate the new messages."
    assert load_catalog(language).keys() == templates, advice


@pytest.mark.parametrize("language", LANGUAGES)
def test_translation_has_the_placeholders_of_its_template(language):
    mismatches = {
        template: text
        for template, text in load_catalog(language).items()
        if get_placeholders(text) != get_placeholders(template)
    }
    assert mismatches == {}


def test_message_is_rendered_in_the_language_of_the_context():
    message = Message("theme", "Theme")
    with use_language("ko"):
        assert str(message) == "테마"
        with use_language("../unknown"):
            assert str(message) == "Theme"
    with use_language("zh-CN"):
        assert format_list(["a", "b", "c"]) == "a、b、c"
    assert str(message) == "Theme"
