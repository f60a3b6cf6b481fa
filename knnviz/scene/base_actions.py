"""The base classes of actions, and the traits that decide how each action is handled.

On the wire, an action is a JSON object with camelCase fields and the tag `type`, which is its class
name in snake_case.
"""

import re
from collections.abc import Hashable
from copy import replace
from enum import Flag, auto
from typing import Any, ClassVar

from msgspec import UNSET, Struct, UnsetType

from knnviz.tables.options import DecimalMark, ReadOptions


class Trait(Flag):
    """How the session, the server and the browser handle an action."""

    COALESCED = auto()  # replaces an unsent action of the same type at the end of the outbox
    VIEW_ONLY = auto()  # changes only what the browser is looking at, never the scene
    QUICK = auto()  # takes a few milliseconds on a small table
    CONTINUOUS = auto()  # sent repeatedly while the user drags, draws or slides
    KEEPS_ERROR = auto()  # does not clear the error of the previous action
    MOVES_QUERY = auto()
    EDITS_TABLE = auto()  # has a `table_id`
    REPLACES_TABLE = auto()  # can therefore be applied while the session waits for a file
    CARRIES_FILE = auto()  # is sent together with a file's bytes


def _to_snake_case(class_name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", class_name).lower()


class BaseAction(Struct, frozen=True, rename="camel", tag_field="type", tag=_to_snake_case):
    traits: ClassVar[Trait] = Trait(0)

    @property
    def gesture_key(self) -> Hashable | None:
        """Consecutive actions with an equal key, other than None, are one undo step.

        An action that has a key may change only the settings.
        """
        return None

    @property
    def is_gesture_end(self) -> bool:
        """Whether the next action starts a new undo step even if its `gesture_key` is equal."""
        return self.gesture_key is None


class EditAction(BaseAction, frozen=True, kw_only=True):
    traits = Trait.EDITS_TABLE
    # If given, the edit is rejected unless this is the `Origin.id` of the open table.
    table_id: str | None = None


class FileAction(BaseAction, frozen=True, kw_only=True):
    traits = Trait.CARRIES_FILE
    file_name: str
    file_key: str = ""  # the SHA-256 of the file, which the server sets on receipt


class PartialUpdateAction(BaseAction, frozen=True):
    """An action whose unset fields leave the current values unchanged."""

    def get_updates(self, *excluded_fields: str) -> dict[str, Any]:
        names = (name for name in self.__struct_fields__ if name not in excluded_fields)
        return {name: value for name in names if (value := getattr(self, name)) is not UNSET}


class ReadOptionsAction(PartialUpdateAction, frozen=True, kw_only=True):
    """The fields are those of `ReadOptions`, where None means automatic detection."""

    encoding: str | UnsetType | None = UNSET
    separator: str | UnsetType | None = UNSET
    header: bool | UnsetType | None = UNSET
    decimal: DecimalMark | UnsetType | None = UNSET
    sheet: str | UnsetType | None = UNSET
    turn: bool | UnsetType | None = UNSET

    def update_options(self, options: ReadOptions) -> ReadOptions:
        return replace(options, **self.get_updates("purpose", "label"))
