"""Message parameters that are translated when their message is rendered."""

from collections.abc import Sequence
from dataclasses import dataclass

from knnviz.formatting import format_list
from knnviz.messages import Message


@dataclass(frozen=True)
class TruncatedList:
    """The first `items` of a list of `total_count`. It renders as `a, b and 7 more`."""

    items: Sequence[object]
    total_count: int

    def __str__(self) -> str:
        return format_list(self.items, total_count=self.total_count)


def describe_cell(text: str, row_number: int) -> Message:
    return Message(
        "cell_in_row", "{text:quoted} in row {row_number}", text=text, row_number=row_number
    )
