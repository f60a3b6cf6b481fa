"""Encoding a scene as text that fits in a URL fragment, and decoding it.

The text is `v3.` followed by a `SceneRecord` as JSON, compressed with zlib, in URL-safe Base64.
Format 2 has `words` in place of `schemas`, and its cells follow an older number grammar.
Format 1 also has fewer fields in `rule`, whose defaults give the same answers.
"""

import base64
import re
import zlib
from copy import replace

from msgspec import UNSET

from knnviz.errors import InputError
from knnviz.scene.holdout import find_shared_test_rows
from knnviz.scene.link_contents import select_link_contents
from knnviz.scene.loading import restore_scene
from knnviz.scene.records import (
    MAX_RECORD_BYTES,
    SceneRecord,
    build_record,
    decode_record,
    decode_table,
    encode_record,
    with_table,
)
from knnviz.scene.samples import open_sample
from knnviz.scene.scene import Origin, Scene, Source
from knnviz.scene.settings import DECODE_ERRORS
from knnviz.tables.cells import Cells
from knnviz.tables.column import Column
from knnviz.tables.inference.column_types import migrate_legacy_schema
from knnviz.tables.limits import LimitExceededError
from knnviz.tables.table import Table

FORMAT_VERSION = 3
_FIRST_VERSION_WITH_SCHEMAS = 3
# Mail and chat programs truncate longer links.
MAX_LINK_LENGTH = 16_000
_MAX_ACCEPTED_LINK_LENGTH = 2_000_000
_MAX_CELL_COUNT = 120_000
# A file's name is not shown in the plot, and may identify a person.
_SHARED_TITLE = "Shared table"


def encode_link(scene: Scene, include_names: bool | None = None) -> str | None:
    """Return None if the scene does not fit. A question always opens with its answer hidden.

    `include_names` is as in `select_link_contents`.
    """
    if scene.is_unedited_sample:
        record = build_record(scene, scene.origin.source.title)
    else:
        if has_too_many_cells(scene):
            return None
        scene = select_link_contents(scene, include_names).scene
        if _has_too_much_text(scene.table):
            return None
        title = scene.origin.source.title if scene.origin.sample_key else _SHARED_TITLE
        record = with_table(build_record(scene, title), scene.table, include_cells=True)
    json_bytes = encode_record(replace(record, is_answer_hidden=bool(scene.question)))
    compression_level = 9 if len(json_bytes) < 10 * MAX_LINK_LENGTH else 1
    payload = base64.urlsafe_b64encode(zlib.compress(json_bytes, compression_level))
    link = f"v{FORMAT_VERSION}.{payload.decode().rstrip('=')}"
    return link if len(link) <= MAX_LINK_LENGTH else None


def has_too_many_cells(scene: Scene) -> bool:
    """Whether the label and the features of the voting rows and any test file cannot fit."""
    dataset = scene.find_dataset()
    row_count = len(scene.table if dataset is None else dataset.points)
    if test_rows := find_shared_test_rows(scene):
        row_count += len(test_rows.table)
    return row_count * (len(scene.roles.features) + 1) > _MAX_CELL_COUNT


def _has_too_much_text(table: Table) -> bool:
    # A JSON escape takes up to 6 bytes for one.
    return sum(column.cells.byte_count for column in table.columns) > MAX_RECORD_BYTES / 6


def decode_link(link: str) -> Scene:
    if len(link) > _MAX_ACCEPTED_LINK_LENGTH:
        raise _create_size_error()
    version_match = re.match(r"v(\d{1,6})\.", link)
    if version_match and int(version_match[1]) > FORMAT_VERSION:
        raise InputError(
            "link_format_too_new", "This link was made by a newer knnviz. Upgrade to open it."
        )
    try:
        decompressor = zlib.decompressobj()
        payload = base64.urlsafe_b64decode(link.partition(".")[2] + "==")
        json_bytes = decompressor.decompress(payload, MAX_RECORD_BYTES)
        if not decompressor.unconsumed_tail:
            if not (version_match and decompressor.eof):
                raise ValueError("A link must have a version prefix and a complete zlib stream.")
            record = decode_record(json_bytes)
            scene = restore_scene(_decode_origin(record, link, int(version_match[1])), (), record)
            return replace(scene, is_query_generated=record.is_query_generated)
    except LimitExceededError:
        raise
    except (*DECODE_ERRORS, zlib.error) as error:
        raise InputError(
            "link_damaged",
            "This link is damaged, perhaps cut short when it was copied. Ask for it again.",
        ) from error
    raise _create_size_error()


def _create_size_error() -> InputError:
    return InputError(
        "link_too_large", "This link is too large to open. Ask for the table as a file instead."
    )


def _decode_origin(record: SceneRecord, link: str, version: int) -> Origin:
    sample_origin = open_sample(record.sample_key).origin if record.sample_key else None
    if sample_origin and record.columns is UNSET:
        return sample_origin
    table = decode_table(record, (Cells.from_texts(c.cells) for c in record.columns or ()))
    if version < _FIRST_VERSION_WITH_SCHEMAS:
        table = replace(table, columns=tuple(_migrate_column(c, record) for c in table.columns))
    test_cells = record.test_cells or {}
    return Origin(Source("link", link, record.title), table, saved_test_cells=test_cells)


def _migrate_column(column: Column, record: SceneRecord) -> Column:
    missing_tokens, literal_tokens = (record.words or {}).get(column.name, ((), ()))
    column = column.with_schema(missing_tokens=missing_tokens, literal_tokens=literal_tokens)
    return migrate_legacy_schema(column)
