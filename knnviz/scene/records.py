"""A scene as a JSON record: the part that links and project files have in common.

The standard `json` module is used because `p` can be infinite, which msgspec writes as null.
"""

import json
from collections.abc import Iterable
from copy import replace
from dataclasses import asdict
from typing import Any

import msgspec
import numpy as np
from msgspec import UNSET, Struct, UnsetType

from knnviz.scene.holdout import format_test_cells
from knnviz.scene.scene import Scene
from knnviz.scene.settings import RowNumber, Settings
from knnviz.tables.cells import Cells
from knnviz.tables.column import Column
from knnviz.tables.dialect import CsvDialect
from knnviz.tables.limits import check_shape
from knnviz.tables.options import ColumnKind, DecimalMark
from knnviz.tables.schema import ColumnSchema, DeclaredRole
from knnviz.tables.table import Table

MAX_RECORD_BYTES = 16_000_000


class ColumnRecord(Struct, frozen=True, array_like=True, forbid_unknown_fields=True):
    name: str
    kind: ColumnKind
    decimal: DecimalMark
    cells: list[str]  # empty in a project file, whose cells follow the record


class SceneRecord(Settings, frozen=True, kw_only=True):
    """The fields from `row_steps` on hold the table. They are unset for an unedited sample."""

    title: str
    sample_key: str | None = msgspec.field(name="sample")
    is_query_generated: bool = msgspec.field(default=False, name="is_example")
    row_steps: list[RowNumber] | UnsetType = UNSET  # differences between successive row numbers
    columns: list[ColumnRecord] | UnsetType = UNSET
    # By column name: the fields of its `ColumnSchema` that `columns` lacks, without defaults.
    schemas: dict[str, dict[str, Any]] | UnsetType = UNSET
    declared_roles: dict[str, DeclaredRole] | UnsetType = UNSET  # by column name
    dialect: CsvDialect | UnsetType = UNSET
    # For each row: its index minus its entry of `Table.original_indices`.
    duplicate_offsets: list[int] | UnsetType = UNSET
    # The rows of a test file, as cell text by column name.
    test_cells: dict[str, list[str]] | UnsetType = UNSET
    # Link format 2 only. By column name: its `missing_tokens` and `literal_tokens`, if it has any.
    words: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] | UnsetType = UNSET


def build_record(scene: Scene, title: str) -> SceneRecord:
    """Return a record of the settings, without the table."""
    roles, classes = scene.roles, set[str]()
    if roles.label and not scene.hyperparameters.is_regression:
        classes = set(scene.table[roles.label].get_categories(True, roles.merge).names)
    # A class that was typed and deleted again keeps its palette index, but not its name.
    palette = tuple(name if name in classes else "" for name in scene.palette)
    # The reader poses the question on the scene of the record.
    settings = replace(scene.to_settings(), palette=palette, posed_scene=None)
    sample_key = scene.origin.sample_key
    test_cells = format_test_cells(scene)
    values = replace(settings, uses_saved_test_rows=bool(test_cells)).get_setting_values()
    return SceneRecord(
        title=title,
        is_query_generated=scene.is_query_generated,
        sample_key=sample_key,
        test_cells=test_cells or UNSET,
        **values,
    )


def with_table(record: SceneRecord, table: Table, include_cells: bool) -> SceneRecord:
    columns, original_indices = table.columns, table.original_indices
    schemas = {column.name: _encode_schema(column.schema) for column in columns}
    if original_indices is not None:
        offsets = np.arange(len(table)) - original_indices
        record = replace(record, duplicate_offsets=offsets.tolist())
    return replace(
        record,
        row_steps=np.diff(table.row_numbers, prepend=0).tolist(),
        columns=[
            ColumnRecord(
                c.name, c.kind, c.schema.decimal, c.cells.to_list() if include_cells else []
            )
            for c in columns
        ],
        schemas={name: fields for name, fields in schemas.items() if fields} or UNSET,
        declared_roles={c.name: c.declared_role for c in columns if c.declared_role} or UNSET,
        dialect=table.dialect or UNSET,
    )


def _encode_schema(schema: ColumnSchema) -> dict[str, Any]:
    defaults = asdict(ColumnSchema(schema.kind, schema.decimal))
    return {name: value for name, value in asdict(schema).items() if value != defaults[name]}


def encode_record(record: SceneRecord) -> bytes:
    text = json.dumps(msgspec.to_builtins(record), ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="replace")  # a file name can contain surrogates


def decode_record(json_bytes: bytes) -> SceneRecord:
    """Raise one of `DECODE_ERRORS` if `json_bytes` is not a valid record."""
    return msgspec.convert(json.loads(json_bytes), SceneRecord)


def decode_table(record: SceneRecord, cells_by_column: Iterable[Cells]) -> Table:
    """`cells_by_column` is consumed only if the table's shape is within the limits."""
    if record.row_steps is UNSET or not record.columns:
        raise ValueError("A record without a sample must have row_steps and columns.")
    row_count, column_count = len(record.row_steps), len(record.columns)
    check_shape(row_count, column_count)
    if len({column.name for column in record.columns}) != column_count:
        raise ValueError("Column names must be unique.")
    columns = []
    for column, cells in zip(record.columns, cells_by_column, strict=True):
        if len(cells) != row_count:
            raise ValueError(f"Each column must have {row_count} cells; got {len(cells)}.")
        fields = (record.schemas or {}).get(column.name, {})
        schema_fields = fields | {"kind": column.kind, "decimal": column.decimal}
        schema = msgspec.convert(schema_fields, ColumnSchema)
        declared_role = (record.declared_roles or {}).get(column.name)
        columns.append(Column(column.name, cells, schema, declared_role))
    original_indices = None
    if record.duplicate_offsets is not UNSET:
        if len(record.duplicate_offsets) != row_count:
            raise ValueError(f"duplicate_offsets must have {row_count} entries.")
        offsets = np.array(record.duplicate_offsets, np.int64)
        original_indices = np.arange(row_count) - offsets
        if ((offsets < 0) | (original_indices < 0)).any():
            raise ValueError("Each of duplicate_offsets must be from 0 to the index of its row.")
    row_numbers = np.array(record.row_steps, np.int64).cumsum()
    column_ids = tuple(range(column_count))
    return Table(tuple(columns), row_numbers, column_ids, record.dialect or None, original_indices)
