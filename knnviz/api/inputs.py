"""Conversion of points and queries from lists, arrays and DataFrames to validated arrays."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knnviz.arrays import FloatArray
from knnviz.errors import InputError
from knnviz.features import Feature, add_boolean_complement
from knnviz.numeric import MAX_MAGNITUDE


def convert_points(
    points: Any, allows_missing: bool = False
) -> tuple[FloatArray, tuple[Feature, ...]]:
    """Return the encoded `points`, (rows, features), and the features inferred from them.

    Here and below, a missing value becomes NaN if `allows_missing`, and is otherwise an error.
    """
    if isinstance(getattr(points, "dtype", None), pd.CategoricalDtype):
        points = pd.DataFrame(points)  # an array would lose the categories and their order
    table: Any = points if isinstance(points, pd.DataFrame) else _to_array(points, "points")
    if table.ndim == 1:
        table = table.reshape(-1, 1)
    _check_two_dimensional(table, "points")
    if 0 in table.shape:
        raise InputError(
            "points_empty",
            "points is empty: it needs at least one row and one feature; got shape {shape}.",
            shape=table.shape,
        )
    if isinstance(table, np.ndarray) and table.dtype != object:
        features = tuple(Feature("") for _ in range(table.shape[1]))
        values = _encode_table(table, features, "points", allows_missing)
        # The model must not change when the caller modifies the array.
        return values.copy() if np.may_share_memory(values, table) else values, features
    frame = _to_frame(table)
    features = tuple(
        _infer_feature(str(name) if _has_column_names(frame) else "", column)
        for name, column in frame.items()
    )
    return _encode_table(frame, features, "points", allows_missing), features


def convert_query(
    query: Any, features: Sequence[Feature], allows_missing: bool = False
) -> FloatArray:
    """Return one encoded query, (features,)."""
    if isinstance(query, pd.Series | Mapping):
        query = pd.DataFrame([dict(query)])
    elif not isinstance(query, pd.DataFrame):
        query = np.atleast_2d(_to_array(query, "query"))
    queries = convert_queries(query, features, "query", allows_missing)
    if len(queries) != 1:
        raise InputError(
            "query_not_single", "query must be one row; got {row_count}.", row_count=len(queries)
        )
    return queries[0]


def convert_queries(
    queries: Any,
    features: Sequence[Feature],
    parameter: str = "queries",
    allows_missing: bool = False,
) -> FloatArray:
    """Return the encoded `queries`, (queries, features). Errors refer to them as `parameter`."""
    feature_count = len(features)
    if isinstance(queries, pd.DataFrame):
        table = _select_columns(queries, [feature.name for feature in features])
    else:
        table = _to_array(queries, parameter)
        if table.ndim == 1:
            is_single_query = len(table) > 0 and feature_count > 1
            table = table.reshape(-1, len(table) if is_single_query else feature_count)
    _check_two_dimensional(table, parameter)
    if table.shape[1] != feature_count:
        raise InputError(
            "query_feature_count_mismatch",
            "A query needs {feature_count:count value}, one for each feature; got {value_count}.",
            feature_count=feature_count,
            value_count=table.shape[1],
        )
    return _encode_table(table, features, parameter, allows_missing)


def convert_column(column: Any) -> FloatArray:
    """Return `column` as floats, with NaN for each cell that is not a number."""
    if column.dtype.kind in "cmM":
        raise InputError(
            "column_dtype_unsupported",
            "Column {column!r} must hold real numbers or categories; got dtype {dtype}.",
            column=column.name,
            dtype=str(column.dtype),
        )
    try:
        return pd.to_numeric(column, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    except OverflowError:
        raise InputError(
            "column_value_overflow",
            "Every value of column {column!r} must be within ±{limit:g}.",
            column=column.name,
            limit=MAX_MAGNITUDE,
        ) from None


def _encode_table(
    table: Any, features: Sequence[Feature], parameter: str, allows_missing: bool
) -> FloatArray:
    """Return `table` as floats. A category becomes its code, or -1 if no training row has it."""
    has_categories = any(feature.is_categorical or feature.levels for feature in features)
    if isinstance(table, np.ndarray) and table.dtype != object and not has_categories:
        values = np.asarray(table, dtype=float, order="C")
    else:
        frame = _to_frame(table)
        values = np.empty(frame.shape)
        for index, (_, column) in enumerate(frame.items()):
            values[:, index] = _encode_column(column, features[index], parameter)
    if values.size and not (values.min() >= -MAX_MAGNITUDE and values.max() <= MAX_MAGNITUDE):
        is_invalid = ~(np.abs(values) <= MAX_MAGNITUDE)
        if allows_missing:
            is_invalid &= ~np.asarray(pd.isna(table))
        if not is_invalid.any():
            return values
        row, index = np.argwhere(is_invalid)[0].tolist()
        raise _build_cell_error(
            _to_frame(table).iat[row, index],
            values[row, index],
            parameter=parameter,
            row=row,
            column=features[index].name or index,
        )
    return values


def _encode_column(column: Any, feature: Feature, parameter: str) -> FloatArray:
    if feature.categories is not None:
        return _encode_categories(column, feature.categories)
    if not feature.levels:
        return convert_column(column)
    codes = _encode_categories(column, feature.levels)
    if (codes < 0).any():
        row = int((codes < 0).argmax())
        raise InputError(
            "array_cell_outside_levels",
            "In {parameter}, row {row}, column {column!r} is {cell!r}, which is not one of the "
            "levels {levels:list 12}.",
            parameter=parameter,
            row=row,
            column=feature.name or column.name,
            cell=column.tolist()[row],
            levels=list(map(str, feature.levels)),
        )
    return codes


def _select_columns(frame: Any, names: list[str]) -> Any:
    """Match columns by name if both `frame` and the features have names, or else by position."""
    if not any(names) or not _has_column_names(frame):
        return frame
    frame = frame.rename(columns=str)
    if missing_names := [name for name in names if name not in frame.columns]:
        raise InputError(
            "query_frame_columns_missing",
            "The query lacks the columns {missing_names}; it has {names}.",
            missing_names=missing_names,
            names=list(frame.columns),
        )
    return frame if list(frame.columns) == names else frame[names]


def _has_column_names(frame: Any) -> bool:
    return any(isinstance(name, str) for name in frame.columns)


def _infer_feature(name: str, column: Any) -> Feature:
    if isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered:
        return Feature(name, levels=tuple(column.dtype.categories))
    return Feature(name, _infer_categories(column))


def _infer_categories(column: Any) -> tuple[Any, ...] | None:
    """Return the distinct values of a categorical or text `column`, or None if it is numeric."""
    if column.dtype.kind in "biuf":
        return None
    has_categorical_dtype = isinstance(column.dtype, pd.CategoricalDtype)
    if not has_categorical_dtype and pd.api.types.infer_dtype(column) != "string":
        return None
    values = pd.Series(column.unique()).dropna()
    if has_categorical_dtype or np.isnan(convert_column(values)).all():
        return add_boolean_complement(tuple(values))
    return None


def _encode_categories(column: Any, categories: tuple[Any, ...]) -> FloatArray:
    try:
        codes, unique_values = pd.factorize(column)
    except TypeError as error:
        raise InputError(
            "categories_not_hashable",
            "Categories must be hashable values such as text: {detail}.",
            detail=str(error),
        ) from None
    category_codes = pd.Index(list(categories), dtype=object).get_indexer(unique_values)
    return np.append(category_codes, np.nan)[codes]


def _check_two_dimensional(table: Any, parameter: str) -> None:
    if table.ndim != 2:
        raise InputError(
            "array_not_two_dimensional",
            "{parameter} must be a table of rows, (rows, features); got shape {shape}.",
            parameter=parameter,
            shape=table.shape,
        )


def _to_array(values: Any, parameter: str) -> NDArray[Any]:
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(
            "array_ragged",
            "Every row of {parameter} must have the same length.",
            parameter=parameter,
        ) from None
    if array.dtype.kind in "cmM":
        raise InputError(
            "array_dtype_unsupported",
            "{parameter} must hold real numbers or categories; got dtype {dtype}.",
            parameter=parameter,
            dtype=str(array.dtype),
        )
    return array if array.dtype.kind in "biuf" else np.asarray(values, dtype=object)


def _to_frame(table: Any) -> Any:
    return table if isinstance(table, pd.DataFrame) else pd.DataFrame(table, dtype=table.dtype)


def _build_cell_error(cell: Any, value: float, **location: str | int) -> InputError:
    """`value` is `cell` as a float. `location` holds the `parameter`, `row` and `column`."""
    if np.isinf(value):
        return InputError(
            "array_cell_infinite",
            "In {parameter}, row {row}, column {column!r} is infinite; every value must be finite.",
            **location,
        )
    if not np.isnan(value):
        return InputError(
            "array_cell_too_large",
            "In {parameter}, row {row}, column {column!r} is {value:g}; every value must be "
            "within ±{limit:g}.",
            value=value,
            limit=MAX_MAGNITUDE,
            **location,
        )
    if pd.isna(cell) is True:
        return InputError(
            "array_cell_missing",
            "In {parameter}, row {row}, column {column!r} is missing (NaN); drop or fill it first, "
            "or use metric='gower'.",
            **location,
        )
    return InputError(
        "array_cell_not_numeric",
        "In {parameter}, row {row}, column {column!r} is {cell!r}, which is not a number.",
        cell=cell,
        **location,
    )
