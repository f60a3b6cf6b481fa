"""Project files: a scene with its whole table.

A file is `PROJECT_SIGNATURE`, the format version in decimal, a line feed, and one zlib stream.
The stream holds a `SceneRecord` as JSON, and then the cells in UTF-8, column by column. The record
and each cell end with `_TERMINATOR`.

The stream uses Huffman coding only, which takes at least one bit for each byte. A file that
expands to more than 8 times its size is therefore invalid, which excludes decompression bombs.
"""

import re
import zlib
from collections.abc import Iterator
from copy import replace

import numpy as np

from knnviz.errors import InputError
from knnviz.scene.records import (
    MAX_RECORD_BYTES,
    SceneRecord,
    build_record,
    decode_record,
    decode_table,
    encode_record,
    with_table,
)
from knnviz.scene.scene import SavedSettings, Scene
from knnviz.scene.settings import DECODE_ERRORS, validate_settings
from knnviz.tables.cells import Cells
from knnviz.tables.edits import Edit, apply_edits
from knnviz.tables.io.unsupported_formats import PROJECT_SIGNATURE
from knnviz.tables.limits import MAX_BYTES, LimitExceededError, check_byte_count
from knnviz.tables.options import KINDS, ReadOptions
from knnviz.tables.ordinal import with_orders
from knnviz.tables.table import Table

PROJECT_SUFFIX = ".knnviz"
FORMAT_VERSION = 1
_FIRST_LINE = re.compile(re.escape(PROJECT_SIGNATURE) + rb"([1-9]\d{0,5})\n")
_TERMINATOR = b"\xff"  # never occurs in UTF-8
_MAX_COMPRESSION_RATIO = 8
# Text in a legacy encoding grows when it is converted to UTF-8.
_MAX_STREAM_BYTES = 2 * MAX_BYTES
_BLOCK_BYTES = 2**20


def encode_project(scene: Scene) -> bytes:
    return b"".join(iter_project(scene))


def iter_project(scene: Scene) -> Iterator[bytes]:
    """Yield the file in chunks. Raise `InputError` if it would be too large to open."""
    file_size = 0
    for chunk in filter(None, _iter_compressed_chunks(scene)):
        file_size += len(chunk)
        if file_size > MAX_BYTES:
            raise _create_save_error()
        yield chunk


def _iter_compressed_chunks(scene: Scene) -> Iterator[bytes]:
    table, record = scene.table, build_record(scene, scene.origin.source.title)
    json_bytes = encode_record(with_table(record, table, include_cells=False))
    cell_bytes = sum(column.cells.byte_count + len(table) for column in table.columns)
    if len(json_bytes) > MAX_RECORD_BYTES and record.test_cells:
        raise LimitExceededError(
            "project_test_file_too_large",
            "The test file is too large for a project. Hide the test rows to save without it.",
        )
    if len(json_bytes) > MAX_RECORD_BYTES or len(json_bytes) + cell_bytes >= _MAX_STREAM_BYTES:
        raise _create_save_error()
    compressor = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
    yield b"%b%d\n" % (PROJECT_SIGNATURE, FORMAT_VERSION)
    yield compressor.compress(json_bytes + _TERMINATOR)
    for column in table.columns:
        for block in column.cells.iter_terminated_bytes(_TERMINATOR, _BLOCK_BYTES):
            yield compressor.compress(block)
    yield compressor.flush()


def _create_save_error() -> InputError:
    return LimitExceededError(
        "project_too_large_to_save",
        "This table is too large for a project of {limit} MB. Delete unused columns or rows.",
        limit=MAX_BYTES // 2**20,
    )


def decode_project(data: bytes) -> tuple[Table, SavedSettings, str]:
    """Return the table, the settings, which are valid for it, and the title."""
    check_byte_count(len(data))
    first_line = _FIRST_LINE.match(data)
    if first_line and int(first_line[1]) > FORMAT_VERSION:
        raise InputError(
            "project_format_too_new",
            "This project was saved by a newer knnviz, in format {version}. Upgrade to open it.",
            version=int(first_line[1]),
        )
    try:
        if not first_line:
            raise ValueError("A project must start with the signature and the format version.")
        stream = _decompress_stream(memoryview(data)[first_line.end() :])
        record_end = stream.index(_TERMINATOR, 0, MAX_RECORD_BYTES + 1)
        record = decode_record(stream[:record_end])
        table = decode_table(record, _iter_cells(stream, record_end + 1, record))
        settings = SavedSettings(
            test_cells=record.test_cells or {},
            is_query_generated=record.is_query_generated,
            **record.get_setting_values(),
        )
        validate_settings(settings, table)
    except LimitExceededError:
        raise
    except (*DECODE_ERRORS, zlib.error) as error:
        raise InputError(
            "project_damaged",
            "This project is damaged, perhaps cut short when it was copied. Ask for it again.",
        ) from error
    return table, settings, record.title


def _decompress_stream(compressed: memoryview) -> bytes:
    max_size = min(_MAX_COMPRESSION_RATIO * len(compressed), _MAX_STREAM_BYTES)
    decompressor = zlib.decompressobj()
    stream = decompressor.decompress(compressed, max_size + 1)
    if len(stream) > _MAX_STREAM_BYTES:
        raise LimitExceededError(
            "project_stream_too_large",
            "This project is too large to open: it unpacks to over {limit:,} MB.",
            limit=_MAX_STREAM_BYTES // 2**20,
        ).with_app_advice()
    if len(stream) > max_size:
        raise LimitExceededError(
            "project_too_large",
            "This project is too large to open: it unpacks to over {limit:,} bytes, the limit "
            "for a file of its size.",
            limit=max_size,
        )
    if not decompressor.eof or decompressor.unused_data:
        raise ValueError("A project must end with the end of its zlib stream.")
    return stream


def _iter_cells(stream: bytes, offset: int, record: SceneRecord) -> Iterator[Cells]:
    """Yield each column's cells, as spans of `stream` from `offset` on."""
    row_count, column_count = len(record.row_steps or ()), len(record.columns or ())
    if stream.count(_TERMINATOR, offset) != row_count * column_count:
        raise ValueError(f"A project must have {column_count} columns of {row_count} cells.")
    # `bounds[i]` is the position of the terminator before cell i.
    bounds = np.empty(row_count * column_count + 1, np.int32)
    bounds[0], cell_count = offset - 1, 0
    while offset < len(stream):
        block_end = stream.index(_TERMINATOR, min(offset + _BLOCK_BYTES, len(stream) - 1)) + 1
        block = stream[offset:block_end]
        block.replace(_TERMINATOR, b" ").decode()  # raises unless each cell is valid UTF-8
        ends = offset + np.flatnonzero(np.frombuffer(block, np.uint8) == ord(_TERMINATOR))
        bounds[cell_count + 1 : cell_count + 1 + len(ends)] = ends
        offset, cell_count = block_end, cell_count + len(ends)
    for index in range(column_count):
        column_bounds = bounds[index * row_count : (index + 1) * row_count + 1]
        yield Cells.from_spans(stream, column_bounds[:-1] + 1, column_bounds[1:])


def read_project(data: bytes, options: ReadOptions) -> tuple[Table, SavedSettings]:
    """Like `decode_project`, with the options `kinds` and `orders` applied. Others are errors."""
    given_names = [name for name, value in vars(options).items() if value is not None]
    if names := [name for name in given_names if name not in ("kinds", "orders")]:
        raise InputError(
            "project_read_option",
            "A project holds a table that is already read, so {names:list} cannot be set for it.",
            names=names,
        )
    table, settings, _ = decode_project(data)
    if not (options.kinds or options.orders):
        return table, settings
    kinds = [
        (table.get_column_id(table.resolve_name(name)), KINDS[KINDS.index(kind)])
        for name, kind in options.kinds.items()
    ]
    table = with_orders(apply_edits(table, [Edit(kinds=kinds)]), options.orders)
    has_numeric_axes = all(table[name].kind == "number" for name in settings.axes or ())
    return table, settings if has_numeric_axes else replace(settings, axes=None)
