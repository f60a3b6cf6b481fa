"""Rejects unsupported binary formats, with an error that names the format."""

import re

from knnviz.errors import InputError

# As in PNG, the first byte is not ASCII, so that programs treat the file as binary.
PROJECT_SIGNATURE = b"\x89knnviz project "

_ARCHIVE_SIGNATURES = {
    "gzip": rb"\x1f\x8b",
    "bz2": rb"BZh\d(1AY&SY|\x17rE8P)",
    "xz": rb"\xfd7zXZ\x00",
    "zstd": rb"\x28\xb5\x2f\xfd",
    "7z": rb"7z\xbc\xaf\x27\x1c",
    "rar": rb"Rar!\x1a\x07",
    "tar": rb"(?s).{257}ustar(\x00|  \x00)",
    "zip": rb"PK(\x03\x04|\x05\x06)",
}
# A zip file lists its members' names in plain text.
_WORKBOOK_MEMBER = re.compile(rb"xl[/\\]|content\.xml|\[Content_Types\]", re.IGNORECASE)


def is_project(data: bytes) -> bool:
    """Whether `data` starts as a project file does, even if it is damaged or truncated."""
    return len(data) > 1 and PROJECT_SIGNATURE.startswith(data[: len(PROJECT_SIGNATURE)])


def reject_unsupported_binary(data: bytes) -> None:
    if is_project(data):
        raise InputError(
            "project_is_not_rows",
            "This is a knnviz project, not a file of rows. Open it in the page, and use Download "
            "to get its table.",
        )
    if data.startswith(b"%PDF-"):
        raise InputError(
            "pdf_unsupported", "This is a PDF, which is not read. Copy its table and paste that."
        )
    signatures = _ARCHIVE_SIGNATURES.items()
    name = next((name for name, signature in signatures if re.match(signature, data)), None)
    if name == "zip" and b"word/document.xml" in data:
        raise InputError(
            "word_unsupported",
            "This is a Word file, which is not read. Copy its table and paste that.",
        )
    if name == "zip" and b"ppt/presentation.xml" in data:
        raise InputError(
            "slides_unsupported",
            "These are slides, which are not read. Copy the table and paste that.",
        )
    if name and not (name == "zip" and _WORKBOOK_MEMBER.search(data)):
        raise InputError(
            "archive_unsupported",
            "This is a {name} archive, not a table or a workbook. Unpack it, and open the"
            " file inside.",
            name=name,
        )
