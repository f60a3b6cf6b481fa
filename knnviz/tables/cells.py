"""A compact, immutable sequence of strings, on NumPy arrays."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knnviz.arrays import BoolArray, FloatArray, IntArray
from knnviz.numeric import find_unique_codes
from knnviz.tables.limits import MAX_CELL_LENGTH, check_cell_length
from knnviz.tables.plain_numbers import gather_spans, scan_plain_numbers

# Stripped from both ends of every cell.
BLANKS = " \t\r\n\0\x1a\xa0\u200b\u202f\u3000\ufeff"
_MAX_HASHED_LENGTH = 32


class UniqueTexts(NamedTuple):
    texts: list[str]  # in order of first occurrence
    inverse: IntArray  # for each cell, the index of its text


@dataclass(frozen=True, eq=False)
class Cells:
    """Each cell is a span of a shared UTF-8 buffer, so selecting cells copies no text.

    NumPy's `StringDType` would be simpler, but reading a CSV file through it is 3 times as slow.
    """

    buffer: bytes
    starts: IntArray
    ends: IntArray
    # The results of `scan_plain_numbers`, which are independent of any schema.
    plain_values: FloatArray
    marks: NDArray[np.uint8]

    @classmethod
    def from_spans(cls, buffer: bytes, starts: IntArray, ends: IntArray) -> Cells:
        """The spans must already exclude any `BLANKS` at their ends."""
        for index in np.flatnonzero(ends - starts > MAX_CELL_LENGTH):
            check_cell_length(buffer[starts[index] : ends[index]].decode())
        scanned = scan_plain_numbers(np.frombuffer(buffer, np.uint8), starts, ends)
        return cls(buffer, starts, ends, *scanned)

    @classmethod
    def from_texts(cls, texts: Iterable[str]) -> Cells:
        encoded = [text.strip(BLANKS).encode(errors="replace") for text in texts]
        lengths = np.fromiter(map(len, encoded), np.int32, len(encoded))
        ends = lengths.cumsum(dtype=np.int32)
        return cls.from_spans(b"".join(encoded), ends - lengths, ends)

    @classmethod
    def concatenate(cls, parts: Sequence[Cells]) -> Cells:
        lengths = np.concatenate([part.ends - part.starts for part in parts])
        ends = lengths.cumsum(dtype=np.int32)
        return cls(
            b"".join(part._join_bytes() for part in parts),
            ends - lengths,
            ends,
            np.concatenate([part.plain_values for part in parts]),
            np.concatenate([part.marks for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, selection: slice | IntArray | BoolArray) -> Cells:
        spans = self.starts[selection], self.ends[selection]
        return Cells(self.buffer, *spans, self.plain_values[selection], self.marks[selection])

    def split_columns(self, width: int) -> list[Cells]:
        """Split rows of `width` cells. Each column is contiguous, which is faster to scan."""
        arrays = self.starts, self.ends, self.plain_values, self.marks
        columns = zip(*(array.reshape(-1, width).T.copy() for array in arrays), strict=True)
        return [Cells(self.buffer, *column) for column in columns]

    def get_text(self, index: int) -> str:
        return self.buffer[self.starts[index] : self.ends[index]].decode()

    def to_list(self) -> list[str]:
        buffer, spans = self.buffer, zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [buffer[start:end].decode() for start, end in spans]

    def iter_terminated_bytes(self, terminator: bytes, block_size: int) -> Iterator[bytes]:
        """Yield each cell followed by the byte `terminator`, in blocks of about `block_size`."""
        lengths = self.ends - self.starts
        block_indices = (lengths + 1).cumsum() // block_size
        starts = np.flatnonzero(np.diff(block_indices, prepend=-1)).tolist()
        for start, stop in pairwise([*starts, len(self)]):
            text_bytes = np.frombuffer(self[start:stop]._join_bytes(), np.uint8)
            yield np.insert(text_bytes, lengths[start:stop].cumsum(), ord(terminator)).tobytes()

    def clear_where(self, mask: BoolArray) -> Cells:
        """Return a copy in which the cells of `mask` are empty."""
        ends = np.where(mask, self.starts, self.ends)
        values = np.where(mask, np.nan, self.plain_values)
        return Cells(self.buffer, self.starts, ends, values, self.marks * ~mask)

    @property
    def is_filled(self) -> BoolArray:
        return self.ends > self.starts

    @property
    def byte_count(self) -> int:
        return int((self.ends - self.starts).sum())

    @cached_property
    def unique(self) -> UniqueTexts:
        lengths = self.ends - self.starts
        max_length = int(lengths.max(initial=0))
        if len(self) > 500 and 0 < max_length <= _MAX_HASHED_LENGTH:
            buffer, width = np.frombuffer(self.buffer, np.uint8), (max_length + 7) // 8 * 8
            words = gather_spans(buffer, self.starts, lengths, width).view(np.int64)
            hashes = words[:, 0]
            for column in words.T[1:]:
                hashes = (hashes ^ (hashes >> 29)) * 0x2545F4914F6CDD1D + column
            first_indices, inverse = find_unique_codes(hashes)
            if width == 8 or (words[first_indices].take(inverse, axis=0) == words).all():
                return UniqueTexts(self[first_indices].to_list(), inverse)
        indices: dict[str, int] = {}
        codes = [indices.setdefault(text, len(indices)) for text in self.to_list()]
        return UniqueTexts(list(indices), np.array(codes, np.intp))

    def _join_bytes(self) -> bytes:
        lengths = self.ends - self.starts
        if (self.starts[1:] == self.ends[:-1]).all():
            return self.buffer[self.starts[0] : self.ends[-1]] if len(self) else b""
        if lengths.max() > _MAX_HASHED_LENGTH:
            return "".join(self.to_list()).encode()
        offsets = np.repeat(self.ends - lengths.cumsum(dtype=np.int32), lengths)
        offsets += np.arange(len(offsets), dtype=np.int32)
        return np.frombuffer(self.buffer, np.uint8).take(offsets).tobytes()
