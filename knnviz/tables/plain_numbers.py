"""A vectorized shortcut for plain decimals, the most common subset of the number grammar."""

from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from knnviz.arrays import FloatArray, IntArray
from knnviz.numeric import MAX_MAGNITUDE

_MAX_PLAIN_LENGTH = 31
_CHUNK_SIZE = 2**15  # cells; small enough for the temporary arrays to stay in the CPU cache
# Each class of bytes is counted in its own 5 bits of one integer.
_DIGITS, _POINTS, _COMMAS, _SIGNS, _EXPONENTS, _OTHERS = range(0, 30, 5)
_BYTE_COUNTERS = np.full(256, 1 << _OTHERS, np.uint32)
for _shift, _class_bytes in enumerate([b"0123456789", b".", b",", b"+-", b"eE"]):
    _BYTE_COUNTERS[list(_class_bytes)] = 1 << 5 * _shift
_BYTE_COUNTERS[0] = 0
_POWERS_OF_TEN = 10.0 ** np.arange(_MAX_PLAIN_LENGTH + 1)


def scan_plain_numbers(
    buffer: NDArray[np.uint8], starts: IntArray, ends: IntArray
) -> tuple[FloatArray, NDArray[np.uint8]]:
    """Return `tokenize_number`'s `value` and `mark` for each span that is a plain decimal number.

    For any other span of `buffer`, the value is NaN.
    """
    values, marks = np.full(len(starts), np.nan), np.zeros(len(starts), np.uint8)
    for offset in range(0, len(starts) if len(buffer) else 0, _CHUNK_SIZE):
        chunk = slice(offset, offset + _CHUNK_SIZE)
        lengths, first_bytes = ends[chunk] - starts[chunk], buffer.take(starts[chunk], mode="clip")
        may_be_number = (first_bytes - np.uint8(ord("+"))) <= ord("9") - ord("+")
        indices = np.flatnonzero(may_be_number & (lengths > 0) & (lengths <= _MAX_PLAIN_LENGTH))
        if len(indices):
            spans = starts[chunk][indices].astype(np.intp), lengths[indices].astype(np.uint8)
            values[chunk][indices], marks[chunk][indices] = _scan_chunk(buffer, *spans)
    return values, marks


def gather_spans(
    buffer: NDArray[np.uint8], starts: IntArray, lengths: IntArray, width: int
) -> NDArray[np.uint8]:
    """Return the bytes of each span, padded with zeros: (spans, width)."""
    padded, starts = np.zeros((len(starts), width), np.uint8), starts.astype(np.intp)
    for index in range(int(lengths.max(initial=0))):
        padded[:, index] = buffer[index:].take(starts, mode="clip") * (index < lengths)
    return padded


def _scan_chunk(
    buffer: NDArray[np.uint8], starts: IntArray, lengths: IntArray
) -> tuple[FloatArray, IntArray]:
    mantissas, counters = np.zeros(len(starts)), np.zeros(len(starts), np.uint32)
    decimal_counts, is_past_mark = np.zeros(len(starts), np.uint8), np.zeros(len(starts), bool)
    max_length = int(lengths.max())
    for index in range(max_length):
        codes = buffer[index:].take(starts, mode="clip") * (index < lengths)
        counters += _BYTE_COUNTERS.take(codes)
        digits = codes - np.uint8(ord("0"))
        is_digit = digits < 10
        mantissas *= is_digit * np.uint8(9) + np.uint8(1)
        mantissas += digits * is_digit
        decimal_counts += is_digit & is_past_mark
        is_past_mark |= (codes | 2) == ord(".")  # a point or a comma
    digit_count, point_count, comma_count, sign_count, exponent_count = (
        (counters >> shift).astype(np.uint8) & 31
        for shift in (_DIGITS, _POINTS, _COMMAS, _SIGNS, _EXPONENTS)
    )
    first_bytes = buffer.take(starts)
    has_sign = (first_bytes == ord("-")) | (first_bytes == ord("+"))
    mark_count = point_count + comma_count
    is_decimal = (digit_count + mark_count + has_sign == lengths) & (mark_count <= 1)
    is_decimal &= digit_count > 0

    # Up to 15 digits, both operands are exact, so the quotient is correctly rounded.
    values = np.where(is_decimal & (digit_count <= 15), mantissas, np.nan)
    values /= _POWERS_OF_TEN.take(decimal_counts)
    np.negative(values, out=values, where=first_bytes == ord("-"))
    is_scientific = (exponent_count == 1) & (digit_count + mark_count + sign_count + 1 == lengths)
    needs_cast = (is_scientific | (is_decimal & (digit_count > 15))) & (comma_count == 0)
    if needs_cast.any():
        texts = gather_spans(buffer, starts[needs_cast], lengths[needs_cast], max_length)
        with suppress(ValueError), np.errstate(over="ignore"):
            exact = texts.view(f"S{max_length}").ravel().astype(float)
            values[needs_cast] = np.where(np.abs(exact) <= MAX_MAGNITUDE, exact, np.nan)

    is_ambiguous = is_decimal & (decimal_counts == 3) & (digit_count > 3) & (digit_count <= 6)
    is_ambiguous &= buffer.take(starts + has_sign, mode="clip") != ord("0")
    # 1 is `POINT` and 2 is `COMMA`; adding 2 gives `AMBIGUOUS_POINT` and `AMBIGUOUS_COMMA`.
    marks = point_count + 2 * comma_count + is_ambiguous * np.uint8(2)
    return values, marks * ~np.isnan(values)
