"""The wire format of actions, their validation, and their traits."""

from copy import replace
from dataclasses import fields
from typing import get_args

import msgspec
import pytest

from knnviz.analysis.splits import SPLIT_METHODS
from knnviz.scene import actions, view_actions
from knnviz.scene.actions import ACTION_CLASSES, Action, list_action_tags
from knnviz.scene.base_actions import BaseAction, Trait
from knnviz.scene.reducers import reduce_scene
from knnviz.scene.samples import open_sample
from knnviz.scene.view_actions import ViewAction
from knnviz.tables.options import DECIMALS, KINDS, DecimalMark, ReadOptions


def test_action_decodes_from_snake_case_tag_and_camel_case_fields():
    message = {"type": "rename_column", "columnId": 1, "name": "x", "tableId": "abc"}
    assert msgspec.convert(message, Action) == actions.RenameColumn(1, "x", table_id="abc")


@pytest.mark.parametrize(
    "message",
    [
        {"type": "unknown_action"},
        {"type": "set_k"},
        {"type": "set_k", "k": None},
        {"type": "set_k", "k": 0},
        {"type": "set_max_k", "maxK": 501},
        {"type": "set_axis", "axis": 2, "name": "x"},
        {"type": "set_hyperparameters", "metric": "taxi"},
        {"type": "set_display_option", "option": "table", "isEnabled": True},
        {"type": "set_cells", "cells": [[0, 0, "x"]]},
        {"type": "set_split", "part": 25},
    ],
    ids=str,
)
def test_invalid_action_is_rejected(message):
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert(message, Action)


def test_union_includes_every_concrete_action():
    values = [*vars(actions).values(), *vars(view_actions).values()]
    classes = [value for value in values if isinstance(value, type)]
    concrete_classes = {
        cls for cls in classes if issubclass(cls, BaseAction) and not cls.__subclasses__()
    }
    assert set(ACTION_CLASSES) == concrete_classes


@pytest.mark.parametrize(
    ("trait", "field"), [(Trait.EDITS_TABLE, "table_id"), (Trait.CARRIES_FILE, "file_key")]
)
def test_trait_matches_its_field(trait, field):
    for cls in ACTION_CLASSES:
        assert (trait in cls.traits) == (field in cls.__struct_fields__), cls


def test_view_only_trait_matches_view_action_union():
    tags = [cls.__struct_config__.tag for cls in get_args(ViewAction.__value__)]
    assert list_action_tags(Trait.VIEW_ONLY) == tags


@pytest.mark.parametrize(
    ("alias", "choices"),
    [
        (actions.ColumnKind, KINDS),
        (DecimalMark, DECIMALS),
        (actions.SplitMethod, SPLIT_METHODS),
    ],
)
def test_literal_alias_matches_runtime_choices(alias, choices):
    assert get_args(alias.__value__) == tuple(choices)


@pytest.mark.parametrize("option", get_args(actions.DisplayOption.__value__))
def test_display_option_sets_scene_field(option):
    scene = replace(open_sample("movies"), **{option: False})
    assert getattr(reduce_scene(scene, actions.SetDisplayOption(option, True)), option)


def test_read_options_action_distinguishes_null_from_absent():
    message = {"type": "set_second_file_read_options", "purpose": "test", "header": None}
    options = msgspec.convert(message, Action).update_options(ReadOptions("utf-8", header=True))
    assert options == ReadOptions("utf-8")
    assert set(actions.SetReadOptions.__struct_fields__) < {f.name for f in fields(ReadOptions)}
