"""Decodes a file's bytes as text."""

import codecs
import io
import re
from contextlib import suppress
from itertools import filterfalse, islice
from typing import NamedTuple

from knnviz.errors import InputError
from knnviz.messages import Message
from knnviz.tables.options import ENCODINGS

_MAX_SAMPLE_LINES = 2_000
_MAX_SAMPLE_LENGTH = 2**20
# Numbers and long ASCII runs. A byte after a non-ASCII byte may be part of the same character.
_ASCII_RUN = re.compile(r"(?<![\x80-\xff])(?:[\d.,;\t]{3,}|[ -~\t]{200,})")


class DecodedText(NamedTuple):
    text: str  # every line ends with a line feed
    encoding: str
    notes: tuple[Message, ...]


def decode_text(data: bytes, encoding: str | None) -> DecodedText:
    """Decode `data` as `encoding`, which is detected if it is None."""
    codec = encoding or _detect_encoding(data)
    try:
        text = data.decode(codec).removeprefix("\ufeff")
    except UnicodeError as error:
        raise InputError(
            "encoding_mismatch",
            "The file is not {encoding} text ({error}). Name its encoding.",
            encoding=codec,
            error=str(error),
        ) from None
    except LookupError, ValueError:
        raise InputError(
            "encoding_unknown",
            "Unknown encoding {encoding!r}. Try {encodings}.",
            encoding=codec,
            encodings=", ".join(ENCODINGS),
        ) from None
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    codec = codecs.lookup(codec).name.removesuffix("-sig")
    # chardet reports Big5 as its superset, big5hkscs.
    script_name = ENCODINGS.get(codec.removesuffix("hkscs"), codec)
    note = Message(
        "encoding_guessed",
        "The encoding is a guess: {encoding} ({script}). If the text looks wrong, name another.",
        encoding=codec,
        script=Message.from_constant("encoding_name", script_name),
    )
    is_guess = not encoding and not codec.startswith(("utf", "ascii"))
    return DecodedText(text if text.endswith("\n") else text + "\n", codec, (note,) * is_guess)


def _detect_encoding(data: bytes) -> str:
    is_utf16_or_binary = data.startswith((b"\xff\xfe", b"\xfe\xff")) or b"\0" in data[:10_000]
    # Valid UTF-8 needs no detection, which saves the time to import chardet.
    if not is_utf16_or_binary:
        with suppress(UnicodeError):
            return "ascii" if data.decode().isascii() else "utf-8"
    import chardet

    encoding = chardet.detect(
        data if is_utf16_or_binary else _select_non_ascii_lines(data),
        include_encodings=[*ENCODINGS, "ascii", "utf-8-sig", "utf-16-le", "utf-16-be"],
        compat_names=False,
        prefer_superset=False,
    )["encoding"]
    if encoding is None:
        raise InputError(
            "not_text", "This is not text or a workbook. It may be a picture, a PDF or an archive."
        )
    return encoding


def _select_non_ascii_lines(data: bytes) -> bytes:
    """Omit ASCII lines, numbers and duplicates, which would dilute the letter statistics."""
    lines = filterfalse(str.isascii, io.TextIOWrapper(io.BytesIO(data), "latin-1"))
    sample = _ASCII_RUN.sub(",", "".join(islice(lines, _MAX_SAMPLE_LINES))[:_MAX_SAMPLE_LENGTH])
    return "\n".join(dict.fromkeys(sample.split("\n"))).encode("latin-1")
