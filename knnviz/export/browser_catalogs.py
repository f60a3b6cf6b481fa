"""The files under locale/ that web/language.js loads."""

import json
import re
from functools import cache
from pathlib import PurePosixPath

from knnviz.i18n import (
    LOCALE_DIRECTORY,
    SOURCE_LANGUAGE,
    list_languages,
    mark_translatable,
    read_catalog_entries,
)
from knnviz.scene.catalogue import LESSONS
from knnviz.scene.samples import SAMPLE_TITLES

# Each catalog translates this as the name of its own language.
_LANGUAGE_NAME = mark_translatable("English")


def list_catalog_paths() -> list[str]:
    return [f"locale/{name}.json" for name in ("names", *list_languages()[1:])]


def build_catalog_files() -> dict[str, bytes]:
    return {path: build_catalog_file(path) for path in list_catalog_paths()}


@cache
def build_catalog_file(path: str) -> bytes:
    """Return the languages' names, or one language's messages for JavaScript."""
    name = PurePosixPath(path).stem
    content = _read_language_names() if name == "names" else _select_browser_messages(name)
    return json.dumps(content, ensure_ascii=False).encode()


def _read_language_names() -> dict[str, str]:
    """Every page load requests these, so each is found without parsing its whole catalog."""
    names = {SOURCE_LANGUAGE: _LANGUAGE_NAME}
    for language in list_languages()[1:]:
        catalog_text = (LOCALE_DIRECTORY / f"{language}.po").read_text(encoding="utf-8")
        match = re.search(f'^msgid "{_LANGUAGE_NAME}"\nmsgstr "(.+)"$', catalog_text, re.MULTILINE)
        names[language] = match[1] if match else language
    return names


def _select_browser_messages(language: str) -> dict[str, str]:
    titles = {*SAMPLE_TITLES.values(), *(lesson.title for lesson in LESSONS.values())}
    return {
        template: text
        for template, text, paths in read_catalog_entries(language)
        if template in titles or any(path.startswith("web/") for path in paths)
    }
