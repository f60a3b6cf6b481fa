"""The controls that correct how a file is read, for the open file and for a rejected one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from knnviz.analysis.defaults import choose_roles
from knnviz.errors import InputError
from knnviz.formatting import truncate_text
from knnviz.i18n import mark_translatable
from knnviz.messages import translate
from knnviz.scene.actions import (
    Action,
    RetryRejectedFile,
    SetColumnKind,
    SetColumnOrder,
    SetReadOptions,
)
from knnviz.scene.scene import Origin, Scene, Source
from knnviz.session.controls import CustomValue, SelectControl, SelectOption
from knnviz.session.view_models import PreviewColumn, ReadDetails, Rejection, get_column_roles
from knnviz.tables.column import Column
from knnviz.tables.io.unsupported_formats import reject_unsupported_binary
from knnviz.tables.io.workbook import list_sheet_names
from knnviz.tables.options import ENCODINGS, SEPARATORS, ColumnKind, ReadOptions, describe_separator
from knnviz.tables.table import Table
from knnviz.tables.units import FRACTION, LARGE_COUNT

_PREVIEW_ROW_COUNT, _PREVIEW_COLUMN_COUNT, _PREVIEW_CELL_LENGTH = 5, 40, 60
# Each label that is offered for a rejected file takes one role inference.
_MAX_LABEL_TRIALS = 20
_KIND_TITLES: dict[ColumnKind, str] = {
    "number": mark_translatable("Numbers"),
    "category": mark_translatable("Categories"),
    "text": mark_translatable("Text"),
}
_BARE_UNIT_TITLES = {
    FRACTION: mark_translatable("fraction"),
    LARGE_COUNT: mark_translatable("large count"),
}
_TEXT_FIELDS = ("encoding", "separator")  # these take any text, and do not apply to a workbook


@dataclass(frozen=True)
class RejectedFile:
    source: Source
    rejection: Rejection


def build_read_selects(
    options: ReadOptions,
    sheets: Sequence[str],
    create_action: Callable[..., Action],
    origin: Origin | None = None,
) -> dict[str, SelectControl]:
    """Return a select by field of `options`. `create_action` takes the field as a keyword.

    If `origin` is given, each select shows the value that was detected in it.
    """
    fields, detected_values = _build_read_fields(), _get_detected_values(origin)
    if sheets:
        fields = {"sheet": (translate("Sheet to read"), {name: name for name in sheets})} | {
            field: spec for field, spec in fields.items() if field not in _TEXT_FIELDS
        }
    selects = {}
    for field, (label, titles) in fields.items():
        value, detected = getattr(options, field), detected_values.get(field)
        is_detected = value is None and detected is not None
        detected_title = translate("Detected: {value}", value=titles.get(detected, detected))
        choices = {None: detected_title if is_detected else translate("Detect")}
        choices |= {**titles, value: titles.get(value, value)} if value is not None else titles
        selects[field] = SelectControl(
            label,
            _encode_value(value),
            [
                SelectOption(_encode_value(choice), title, create_action(**{field: choice}))
                for choice, title in choices.items()
            ],
            custom_value=CustomValue(create_action(), field) if field in _TEXT_FIELDS else None,
        )
    return selects


def build_read_details(scene: Scene) -> ReadDetails:
    """Describe the open file. Its preview has the edits, and each column's kind can be changed."""
    origin, table = scene.origin, scene.table
    details = _build_details(origin.source, origin, table, _get_sheets(origin), SetReadOptions)
    roles = get_column_roles(scene.roles)
    for column_id, column in zip(table.column_ids, details.preview, strict=False):
        column.role = roles.get(column.name, "other")
        options = [
            SelectOption(kind, translate(title), SetColumnKind(column_id, kind))
            for kind, title in _KIND_TITLES.items()
        ]
        if levels := table[column.name].schema.levels:
            action = SetColumnOrder(column_id, levels)
            options.append(SelectOption("ordinal", translate("Ordered levels"), action))
        kind = table[column.name].schema.display_kind
        column.kind_select = SelectControl(
            translate("Kind of {name}", name=column.name), kind, options
        )
    return details


def describe_rejected_file(
    source: Source, data: bytes, origin: Origin | None
) -> RejectedFile | None:
    """Return None if no correction can help. `origin` is given if `data` was read as a table."""
    try:
        reject_unsupported_binary(data)
        sheets = _get_sheets(origin) if origin else list_sheet_names(data)
    except InputError:
        return None
    table = origin.table if origin else None
    options = [
        SelectOption(name, name, RetryRejectedFile(label=name))
        for name in ([] if table is None else _list_usable_labels(table))
    ]
    label_select = SelectControl(
        translate("Open it to predict"), "", options, translate("Choose a column")
    )
    details = _build_details(source, origin, table, sheets, RetryRejectedFile)
    return RejectedFile(source, Rejection(label_select if options else None, details))


def _build_read_fields() -> dict[str, tuple[str, Mapping[Any, str]]]:
    """Return, by field of `ReadOptions`, the label of its select and the title of each value."""
    encodings = {code: f"{translate(name)} ({code})" for code, name in ENCODINGS.items()}
    separators = {name: str(describe_separator(name)) for name in SEPARATORS}
    decimal_marks = {"point": translate("point"), "comma": translate("comma")}
    return {
        "encoding": (translate("Encoding"), encodings),
        "separator": (translate("Separator"), separators),
        "header": (
            translate("First row"),
            {True: translate("column names"), False: translate("data")},
        ),
        "decimal": (translate("Decimal mark"), decimal_marks),
        "turn": (
            translate("Layout"),
            {False: translate("upright"), True: translate("on its side")},
        ),
    }


def _build_details(
    source: Source,
    origin: Origin | None,
    table: Table | None,
    sheets: Sequence[str],
    create_action: Callable[..., Action],
) -> ReadDetails:
    columns = () if table is None else table.columns
    return ReadDetails(
        description=origin.report.summary if origin and origin.report else "",
        controls=list(build_read_selects(source.options, sheets, create_action, origin).values()),
        preview=[_build_preview_column(column) for column in columns[:_PREVIEW_COLUMN_COUNT]],
        omitted_column_count=max(len(columns) - _PREVIEW_COLUMN_COUNT, 0),
    )


def _build_preview_column(column: Column) -> PreviewColumn:
    texts = column.cells[:_PREVIEW_ROW_COUNT].to_list()
    cells = [truncate_text(text, _PREVIEW_CELL_LENGTH) for text in texts]
    unit = column.schema.unit if column.kind == "number" else ""
    unit_title = translate(_BARE_UNIT_TITLES[unit]) if unit in _BARE_UNIT_TITLES else unit
    return PreviewColumn(column.name, "other", None, unit_title, cells)


def _list_usable_labels(table: Table) -> list[str]:
    """Return the columns, among the last ones that are not free text, that can be predicted."""
    columns = (column for column in reversed(table.columns) if column.kind != "text")
    names = [column.name for column in islice(columns, _MAX_LABEL_TRIALS)]
    return [name for name in reversed(names) if _is_usable_label(table, name)]


def _is_usable_label(table: Table, name: str) -> bool:
    try:
        return bool(choose_roles(table, name).features)
    except InputError:
        return False


def _get_detected_values(origin: Origin | None) -> dict[str, object]:
    if origin is None or (report := origin.report) is None:
        return {}
    return {
        "sheet": report.sheet,
        "encoding": report.encoding,
        "separator": report.separator,
        "header": report.has_header,
        "decimal": origin.table.decimal,
        "turn": origin.is_transposed,
    }


def _get_sheets(origin: Origin) -> Sequence[str]:
    return origin.report.sheets if origin.report else ()


def _encode_value(value: object) -> str:
    return "" if value is None else str(value)
