"""What a column's name and values show it to be: an id, a date, a measurement or a constant."""

import re
from collections.abc import Callable
from weakref import WeakKeyDictionary

import numpy as np

from knnviz.arrays import FloatArray
from knnviz.messages import Message
from knnviz.numeric import MAX_MAGNITUDE, is_continuous
from knnviz.tables.column import Column
from knnviz.tables.inference import column_names as names
from knnviz.tables.inference.column_types import is_date_column
from knnviz.tables.limits import MAX_CLASSES
from knnviz.tables.numbers import tokenize_number
from knnviz.tables.spellings import DEFAULT_COLUMN_NAME
from knnviz.tables.table import Table

_MIN_DATE_SERIAL = 20_000  # 1954 as a spreadsheet's day number; 20270102 is larger still
_MIN_EPOCH_SECONDS, _MAX_EPOCH_SECONDS = 6e8, 2.1e9  # 1989 to 2036
_EMAIL_ADDRESS = re.compile(r"[^\s@]@[^\s@.]+\.\w")
_TEXT_REASON = Message("excluded_text", "free text")


def cache_weakly[Key, Value](function: Callable[[Key], Value]) -> Callable[[Key], Value]:
    """Cache each result for the lifetime of its argument, to which it must hold no reference."""
    results: WeakKeyDictionary[Key, Value] = WeakKeyDictionary()

    def get_result(key: Key) -> Value:
        if key not in results:
            results[key] = function(key)
        return results[key]

    return get_result


def encode_sample(column: Column) -> FloatArray:
    """Return the sample's numbers, or else codes for its texts; NaN for a missing cell."""
    if column.kind == "number":
        return column.sample.numbers
    return np.where(column.sample.is_missing, np.nan, column.sample.cells.unique.inverse)


@cache_weakly
def get_unique_values(column: Column) -> FloatArray:
    return np.unique(encode_sample(column)[~column.sample.is_missing])


def count_values(column: Column) -> int:
    return len(get_unique_values(column))


def has_classes(column: Column) -> bool:
    if column.schema.levels:
        return True
    if column.kind != "number":
        return column.kind == "category" or names.is_label(column)
    return count_values(column) <= max(2, min(10, len(column.cells) / 2))


@cache_weakly
def is_measurement(column: Column) -> bool:
    """Whether `column` holds quantities, as opposed to class codes."""
    if column.schema.levels:
        return False
    if column.kind != "number" or count_values(column) > MAX_CLASSES:
        return column.kind == "number"
    values, counts = np.unique(column.numbers[~column.is_missing], return_counts=True)
    if is_continuous(values, int(counts.sum())):
        return True
    if len(values) <= 10 or names.is_match(names.CLASS, column):
        return False
    # Over 10 integers are class codes only if they count from 0 or 1, about equally often.
    is_consecutive = values[0] in (0, 1) and values[-1] - values[0] == len(values) - 1
    return not is_consecutive or bool(counts.var() > counts.mean() * (2 + counts.mean() / 8))


def is_id(table: Table, column: Column) -> bool:
    """Whether `column` holds identifiers, row numbers or the rows' names."""
    if column.schema.levels:
        return False
    values, cells = get_unique_values(column), column.sample.cells
    is_named = names.is_match(names.ID, column)
    if column.kind != "number":
        is_varied = len(values) > max(2, len(cells) / 20) or is_unique(column)
        if is_named or (is_varied and names.is_match(names.ROW_NAME, column)):
            return True
        is_text = find_unusable_reason(column) is _TEXT_REASON
        return is_text and is_unique(column) and cells.byte_count < 50 * len(cells)
    if not len(values) or (values % 1).any():
        return False
    is_distinct = len(values) == np.count_nonzero(~column.sample.is_missing)
    is_identifier = is_named or (is_distinct and _is_serial_number(column, values))
    if is_identifier or column is not table.columns[0]:
        return is_identifier
    is_unnamed = bool(DEFAULT_COLUMN_NAME.fullmatch(column.name))
    is_step = np.diff(column.numbers) == 1
    # A column that counts 1, 2, 3 stays a feature if it is needed as an axis of the plot.
    is_spare = sum(other.kind != "text" for other in table.columns[1:-1]) >= 2
    is_counter = column.numbers[0] in (0, 1) and is_step.all()
    if is_counter and is_spare and len(table) >= (5 if is_unnamed else 15):
        return True
    if is_unnamed and not DEFAULT_COLUMN_NAME.fullmatch(table.columns[-1].name):
        # The index that pandas and R write, which may be shuffled, filtered or concatenated.
        return is_distinct or bool(is_step.mean() > 0.8)
    # Serial numbers are long, of equal length, and not round as prices and salaries are.
    lengths = np.log10(np.maximum(values, 1)).astype(int) + 1
    is_serial = np.median(lengths) >= 6 and (lengths == np.median(lengths)).mean() > 0.6
    return bool(is_unnamed and is_serial and is_unique(column) and (values % 10 > 0).mean() > 0.5)


def _is_serial_number(column: Column, values: FloatArray) -> bool:
    is_named = names.is_match(names.SERIAL, column) or re.search(r"\w ?#$|^[nN]°", column.name)
    has_equal_lengths = values[0] >= 100 and values[-1] < 10 * values[0] and (values % 10).any()
    if names.is_match(names.ID_IF_DISTINCT, column) or (is_named and has_equal_lengths):
        return True
    low, high = np.nanmin(column.numbers), np.nanmax(column.numbers)
    is_consecutive = len(values) >= 5 and high - low + 1 == len(column.cells)
    starts_high = (low >= 1000 and not 1800 <= low <= 2100) or (low > 100 and low % 100 == 1)
    return bool(is_consecutive and (is_named or starts_high))


def has_email_addresses(column: Column) -> bool:
    return column.kind != "number" and any(
        "@" in text and _EMAIL_ADDRESS.search(text) for text in column.sample.cells.unique.texts
    )


def is_unique(column: Column) -> bool:
    return count_values(column) > 0.8 * len(column.sample.cells)


def is_timestamp(column: Column) -> bool:
    """Whether `column` holds seconds or milliseconds since 1970. Round numbers are amounts."""
    values = get_unique_values(column)
    if len(values) < 4 or values[0] < _MIN_EPOCH_SECONDS or np.isnan(column.cells.plain_values[0]):
        return False
    seconds = values / 1000 if values[0] >= 1000 * _MIN_EPOCH_SECONDS else values
    return bool(seconds[-1] <= _MAX_EPOCH_SECONDS and (seconds % 1000 > 0).mean() > 0.5)


@cache_weakly
def find_unusable_reason(column: Column) -> Message | None:
    """Return why the values of `column` make no feature, if they do not."""
    sample, values = column.sample, get_unique_values(column)
    is_mostly_missing = 2 * np.count_nonzero(sample.is_missing) > len(sample.cells)
    if is_mostly_missing or column.kind != "number":
        tokens = list(map(tokenize_number, sample.cells[:20].to_list()))
        if sum(abs(token.value) > MAX_MAGNITUDE for token in tokens if token) > len(tokens) / 4:
            return Message("excluded_overflow", "numbers beyond ±{limit:g}", limit=MAX_MAGNITUDE)
    if is_mostly_missing or not len(values):
        return Message("excluded_empty", "mostly empty")
    if is_timestamp(column):
        return Message("excluded_timestamps", "timestamps")
    is_year = names.is_match(names.YEAR, column) and 1800 <= values[0] <= values[-1] <= 2200
    is_serial = column.kind != "number" or values[-1] > _MIN_DATE_SERIAL
    if is_year or (names.is_match(names.DATE, column) and is_serial) or is_date_column(column):
        return Message("excluded_dates", "dates")
    if column.kind == "text":
        return _TEXT_REASON
    is_constant = len(values) < 2 <= len(column.cells)
    if is_constant and sample is not column:  # the sample may have missed a rare value
        codes = column.numbers if column.kind == "number" else column.cells.unique.inverse
        is_constant = np.ptp(codes[~column.is_missing]) == 0
    return Message("excluded_constant", "constant") if is_constant else None


def is_label_copy(column: Column, label: Column) -> bool:
    """Whether the values of `column` match the classes one to one, and not by chance."""
    has_equal_count = count_values(column) == count_values(label) <= MAX_CLASSES
    if not has_equal_count or is_measurement(label) or not has_pure_groups(column, label):
        return False
    words, label_words = (set(names.normalize_name(c.name).split()) for c in (column, label))
    is_named = words & (label_words - {"column"} | {"code"}) or names.is_label(column)
    return bool(is_named) or len(column.cells) >= 20


def has_pure_groups(column: Column, label: Column) -> bool:
    """Whether each value of `column` occurs with only one class."""
    codes, classes = column.sample.get_categories().codes, label.sample.get_categories(True).codes
    is_known = (codes >= 0) & (classes >= 0)
    pairs = codes[is_known] * len(classes) + classes[is_known]
    return 1 < len(np.unique(pairs)) == len(np.unique(codes[is_known]))
