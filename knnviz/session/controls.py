"""Controls as data. web/controls/renderer.js draws them, and dispatches their actions."""

from collections.abc import Callable, Mapping
from typing import Any

import msgspec
from msgspec.structs import replace

from knnviz.figures.view_models import ViewModel
from knnviz.messages import translate
from knnviz.scene.actions import Action


class SelectOption(ViewModel):
    value: str
    title: str
    action: Action


class CustomValue(ViewModel):
    """Lets the user type a value that a select lacks. The text becomes `field` of `action`."""

    action: Action
    field: str  # must be spelled alike in snake_case and camelCase


class SelectControl(ViewModel, tag="select"):
    label: str
    value: str
    options: list[SelectOption]
    placeholder: str = ""  # shown if no option has `value`
    custom_value: CustomValue | None = None

    def create_action(self, value: str) -> Action:
        actions = {option.value: option.action for option in self.options}
        if value in actions or self.custom_value is None:
            return actions[value]
        return replace(self.custom_value.action, **{self.custom_value.field: value})


class ToggleControl(ViewModel, tag="toggle"):
    label: str
    is_on: bool
    on_action: Action
    off_action: Action


class ButtonControl(ViewModel, tag="button"):
    label: str
    action: Action
    is_current: bool = False  # marks the one of several alternatives that is in effect
    hint: str = ""  # shown after the label


class NumberControl(ViewModel, tag="number"):
    """A typed number becomes `field` of `action`."""

    label: str
    value: float
    action: Action
    field: str  # in camelCase
    minimum: float
    maximum: float | None = None
    is_integer: bool = False


type Control = SelectControl | ToggleControl | ButtonControl | NumberControl


class ControlGroup(ViewModel):
    title: str
    controls: list[Control]
    notes: list[str] = msgspec.field(default_factory=list)


def build_select(
    label: str, value: object, titles: Mapping[Any, str], create_action: Callable[[Any], Action]
) -> SelectControl:
    """The options are the keys of `titles`."""
    options = [SelectOption(str(key), title, create_action(key)) for key, title in titles.items()]
    return SelectControl(label, str(value), options)


def translate_titles[Key](titles: Mapping[Key, str]) -> dict[Key, str]:
    """`titles` are constants that were marked with `mark_translatable`."""
    return {key: translate(title) for key, title in titles.items()}


def build_toggle(label: str, is_on: bool, create_action: Callable[[bool], Action]) -> ToggleControl:
    return ToggleControl(label, is_on, create_action(True), create_action(False))
