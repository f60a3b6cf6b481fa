"""Rejects unsupported text formats, with an error that names the format."""

import re

from knnviz.errors import InputError

_HTML = re.compile(r"(?is)(?=<).*?<(!doctype html|html|table|thead|tbody|tr|body|div|meta)[\s>]")
_LIBSVM_ROW = re.compile(r"[-+\d.,]+( qid:\d+)?( [1-9]?\d+:[-+\d.eE]+)+ ?(#.*)?")
_TIMES_ROW = re.compile(r"\S+( \d\d?:[0-5]\d)+")


def reject_unsupported_text(lines: list[str]) -> None:
    """Raise an `InputError` if `lines` are the start of HTML, XML, JSON or LibSVM."""
    text = "\n".join(lines).lstrip()
    if _HTML.match(text):
        raise InputError(
            "html_unsupported",
            "This is HTML, which is not read. Open it in a browser, copy the table and paste that.",
        )
    if text.startswith("<?xml") or re.match(r'(\[\s*)?\{\s*["}]', text):
        raise InputError(
            "text_format_unsupported",
            "This is {format_name}, which is not read. Save it as CSV or .xlsx.",
            format_name="XML" if text[0] == "<" else "JSON",
        )
    rows = [" ".join(line.split(None, 20)[:20]) for line in lines if line.strip()[:1] not in "#"]
    sparse_rows = list(filter(_LIBSVM_ROW.fullmatch, rows))
    # Times of day look the same, but do not start with feature 1 in every row.
    are_times = all(map(_TIMES_ROW.fullmatch, sparse_rows)) and not all(" 1:" in x for x in rows)
    if len(sparse_rows) > 0.8 * len(rows) and not are_times:
        raise InputError(
            "libsvm_unsupported",
            "This is LibSVM (SVMlight) format, which is not read. Save it as CSV, with a column "
            "for each feature.",
        )
