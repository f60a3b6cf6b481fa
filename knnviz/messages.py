"""Notes and error messages as values. Code branches on `Message.code`, never on the text."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from string import Formatter
from typing import Any

from knnviz.formatting import format_count, format_list, format_number, isolate_text, quote_text
from knnviz.i18n import SOURCE_LANGUAGE, translate_template, use_language

_FORMATTER = Formatter()
_isolates_values = ContextVar("isolates_values", default=False)


class Message:
    """A snake_case `code`, a whole-sentence `template` with named placeholders, and their values.

    The template is translated when the message is rendered.

    Besides the standard format specifications, a placeholder accepts these:

        {name:quoted}  {path:quoted 200}          “kicks”, truncated to 60 or 200 characters
        {names:list}  {names:list 12}             a, b and c, truncated to 6 or 12 items
        {names:quoted_list}  {names:quoted_list 12}
        {row_count:count row}                     1 row, or 1,200 rows
        {row_count:count Zeile|Zeilen}            the same, with a given plural
        {radius:number}                           19.235
    """

    __slots__ = ("code", "params", "template")

    def __init__(self, code: str, template: str, /, **params: Any) -> None:
        self.code, self.template, self.params = code, template, params

    @classmethod
    def from_constant(cls, code: str, template: str, /, **params: Any) -> Message:
        """`template` is a `mark_translatable` constant. The constructor takes only a literal."""
        return cls(code, template, **params)

    def __str__(self) -> str:
        return _render_template(self.template, self.params)

    def __repr__(self) -> str:
        return f"Message({self.code!r}, {str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and (self.code, str(self)) == (other.code, str(other))

    def __hash__(self) -> int:
        return hash(self.code)


def translate(template: str, /, **params: Any) -> str:
    """Render `template` now, in the current language. The placeholders are those of `Message`."""
    return _render_template(template, params)


def render_messages(messages: Iterable[Message]) -> list[str]:
    return [str(message) for message in messages]


@contextmanager
def use_page_text(language: str) -> Iterator[None]:
    """Render for a browser: in `language`, with each right-to-left value as a bidi isolate."""
    with use_language(language), _isolates_values.set(True):
        yield


@contextmanager
def use_plain_text() -> Iterator[None]:
    """Render for a data file or a digest: untranslated, and without bidi isolates. The default."""
    with use_language(SOURCE_LANGUAGE), _isolates_values.set(False):
        yield


@lru_cache(maxsize=2048)
def _parse_template(template: str) -> list[tuple[str, str | None, str | None, str | None]]:
    return list(_FORMATTER.parse(template))


def _render_template(template: str, params: dict[str, Any]) -> str:
    """Translate and fill `template`. Its parse is cached: a drag renders a verdict for every k."""
    parts = []
    for literal, name, format_spec, conversion in _parse_template(translate_template(template)):
        parts.append(literal)
        if name is not None:
            value = (
                _FORMATTER.convert_field(params[name], conversion) if conversion else params[name]
            )
            parts.append(
                _format_field(value, format_spec) if format_spec else _isolate_value(format(value))
            )
    return "".join(parts)


def _format_field(value: Any, format_spec: str) -> str:
    match format_spec.split(" ", 1):
        case ["quoted", *max_length]:
            return _isolate_value(quote_text(value, *map(int, max_length)))
        case ["list", *max_count]:
            return format_list([_isolate_value(str(item)) for item in value], *map(int, max_count))
        case ["quoted_list", *max_count]:
            items = [_isolate_value(quote_text(item)) for item in value]
            return format_list(items, *map(int, max_count))
        case ["count", noun]:
            return format_count(value, noun)
        case ["number"]:
            return format_number(value)
    return _isolate_value(format(value, format_spec))


def _isolate_value(text: str) -> str:
    return isolate_text(text) if _isolates_values.get() else text
