"""The exception for invalid input, and the message that users see for any exception."""

__lazy_modules__ = ["logging"]

import logging
from functools import partial
from typing import Any, Self

from knnviz.messages import Message


class InputError(ValueError):
    """Invalid input. The arguments are those of `Message`, and `str(error)` names the cause."""

    def __init__(self, code: str, template: str, /, **params: Any) -> None:
        self.message = Message(code, template, **params)
        super().__init__(str(self.message))

    @classmethod
    def from_message(cls, message: Message) -> Self:
        return cls(message.code, message.template, **message.params)

    @property
    def code(self) -> str:
        return self.message.code

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self).from_message, self.message), ()


def report_error(error: Exception) -> Message:
    """Return the message to show for `error`, and log it unless it is an `InputError`."""
    if isinstance(error, InputError):
        return error.message
    logging.getLogger("knnviz").error("Internal error", exc_info=error)
    if isinstance(error, MemoryError):
        return Message("out_of_memory", "There was not enough memory for that. Your table is safe.")
    return Message(
        "internal_error", "That failed because of an internal error in knnviz. Your table is safe."
    )
