"""HTML from template strings, with every interpolated value escaped."""

import html
from string.templatelib import Template, convert


class SafeHtml(str):
    """Markup that `render_html` interpolates without escaping."""

    __slots__ = ()


def render_html(template: Template) -> SafeHtml:
    """Escape each interpolation, except a `SafeHtml`. Templates, lists and tuples nest."""
    parts = []
    for part in template:
        if isinstance(part, str):
            parts.append(part)
        elif part.conversion or part.format_spec:
            text = format(convert(part.value, part.conversion), part.format_spec)
            parts.append(html.escape(text))
        else:
            parts.append(_render_value(part.value))
    return SafeHtml("".join(parts))


def _render_value(value: object) -> str:
    match value:
        case SafeHtml():
            return value
        case Template():
            return render_html(value)
        case list() | tuple():
            return "".join(map(_render_value, value))
    return html.escape(str(value))
