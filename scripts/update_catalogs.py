"""Extract the messages of the Python and JavaScript sources, and update each gettext catalog.

With a language tag as the argument, also create that catalog.
"""

import io
import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

from knnviz.i18n import LOCALE_DIRECTORY, SOURCE_LANGUAGE, list_languages
from knnviz.paths import DATA_DIRECTORY

_PACKAGE_DIRECTORY = LOCALE_DIRECTORY.parent
# By function, the position of its template among the arguments.
_KEYWORDS = {
    **dict.fromkeys(("translate", "mark_translatable"), (1,)),
    **dict.fromkeys(("Message", "InputError", "LimitExceededError", "FileRejectedError"), (2,)),
}
_EXTRACTORS = {".py": "python", ".js": "javascript"}
# Only the command line and the Python API show these messages, and both stay in English.
_ENGLISH_PATHS = ("cli/", "api/", "estimators.py", "site_url.py")
_SCENE_FIELDS = ("title", "question", "answer", "try")
_UNUSED_HEADER_FIELD = re.compile(
    rb'^"(Project-Id|Report-Msgid|POT?-|Last-Translator|Language-Team|Generated-By).*\n', re.M
)
_HEADER_COMMENT = "# The messages of knnviz. The translations are model-translated."


def iter_messages() -> Iterator[tuple[str, str]]:
    """Yield each template, with the path of its source file."""
    for path in sorted(_PACKAGE_DIRECTORY.rglob("*")):
        name = path.relative_to(_PACKAGE_DIRECTORY).as_posix()
        if path.suffix in _EXTRACTORS and not name.startswith(_ENGLISH_PATHS):
            for _, template, *_ in extract_from_file(_EXTRACTORS[path.suffix], path, _KEYWORDS):
                yield str(template), name
    scenes = tomllib.loads((DATA_DIRECTORY / "scenes.toml").read_text(encoding="utf-8"))
    for group in scenes.values():
        for scene in group.values():
            yield from ((scene[f], "data/scenes.toml") for f in _SCENE_FIELDS if f in scene)


def build_template_catalog() -> Catalog:
    catalog = Catalog()
    for template, path in iter_messages():
        # Babel's own format checks do not know the format specifications of `Message`.
        catalog.add(template, locations=[(path, 0)]).flags.clear()
    return catalog


def update_catalog(language: str, template: Catalog) -> None:
    path = LOCALE_DIRECTORY / f"{language}.po"
    if path.exists():
        with path.open("rb") as file:
            catalog = read_po(file)
    else:
        locale = language.replace("-", "_")
        catalog = Catalog(locale, header_comment=_HEADER_COMMENT, fuzzy=False)
    catalog.update(template, no_fuzzy_matching=True, update_creation_date=False)
    for entry in catalog:
        entry.flags &= {"fuzzy"}
    save_catalog(catalog, path)


def save_catalog(catalog: Catalog, path: Path) -> None:
    """Omit the header fields that Babel fills with placeholders or timestamps."""
    buffer = io.BytesIO()
    write_po(buffer, catalog, width=0, ignore_obsolete=True, include_lineno=False)
    path.write_bytes(_UNUSED_HEADER_FIELD.sub(b"", buffer.getvalue()))


def main() -> None:
    template = build_template_catalog()
    for language in {*list_languages(), *sys.argv[1:]} - {SOURCE_LANGUAGE}:
        update_catalog(language, template)


if __name__ == "__main__":
    main()
