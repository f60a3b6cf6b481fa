"""The language of the current context, and its gettext catalog."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from knnviz.host import IS_PYODIDE

LOCALE_DIRECTORY = Path(__file__).parent / "locale"
SOURCE_LANGUAGE = "en"
# Brackets every message instead of translating it, so that text without a message stands out.
PSEUDO_LANGUAGE = "qps"

_language = ContextVar("language", default=SOURCE_LANGUAGE)


@cache
def list_languages() -> tuple[str, ...]:
    """Return the BCP 47 tag of the source language, and of each catalog."""
    return SOURCE_LANGUAGE, *sorted({path.stem for path in LOCALE_DIRECTORY.glob("*.*")})


def get_language() -> str:
    return _language.get()


@contextmanager
def use_language(language: str) -> Iterator[None]:
    """Render messages in `language` until the block ends. An unknown one gives the source text."""
    is_known = language == PSEUDO_LANGUAGE or language in list_languages()
    token = _language.set(language if is_known else SOURCE_LANGUAGE)
    try:
        yield
    finally:
        _language.reset(token)


def mark_translatable(template: str) -> str:
    """Mark a constant for extraction. It is translated where it is shown."""
    return template


def translate_template(template: str) -> str:
    language = _language.get()
    if language == PSEUDO_LANGUAGE:
        return f"⟦{template}⟧"
    return load_catalog(language).get(template, template)


@cache
def load_catalog(language: str) -> Mapping[str, str]:
    """Return the translations by English template."""
    if language in (SOURCE_LANGUAGE, PSEUDO_LANGUAGE):
        return {}
    if IS_PYODIDE:  # the site's build converts each catalog, so that it need not ship Babel
        return json.loads((LOCALE_DIRECTORY / f"{language}.json").read_bytes())
    return {template: text for template, text, _ in read_catalog_entries(language)}


@cache
def read_catalog_entries(language: str) -> list[tuple[str, str, list[str]]]:
    """Return each translated entry as its template, its translation and its source files."""
    from babel.messages.pofile import read_po

    with (LOCALE_DIRECTORY / f"{language}.po").open("rb") as file:
        return [
            (str(entry.id), str(entry.string), [path for path, _ in entry.locations])
            for entry in read_po(file)
            if entry.id and entry.string and not entry.fuzzy
        ]
