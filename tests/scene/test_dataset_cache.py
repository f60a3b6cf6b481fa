"""A scene's dataset is built once, and freed with the last scene that uses it."""

import gc
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from copy import replace

import pytest

from knnviz import InputError
from knnviz.scene import dataset_cache
from knnviz.scene.actions import MoveQuery, SetCells, SetK
from knnviz.scene.reducers import reduce_scene
from knnviz.scene.samples import open_sample
from knnviz.tables.dataset_builder import build_dataset
from knnviz.tables.roles import Roles


@pytest.fixture
def scene():
    """A scene with a table of its own, whose dataset has not been built."""
    sample = open_sample("movies")
    return replace(sample, table=replace(sample.table))


@pytest.fixture
def builds(scene, monkeypatch):
    tasks = []

    def record_build(table, roles, task, allows_missing):
        tasks.append(task)
        time.sleep(0.01)  # lets other threads run
        return build_dataset(table, roles, task, allows_missing)

    monkeypatch.setattr(dataset_cache, "build_dataset", record_build)
    return tasks


def test_edit_builds_one_dataset_and_k_and_query_build_none(scene, builds):
    for action in (SetCells([(1, 1, "7")]), SetK(9), MoveQuery((1, 2))):
        scene = reduce_scene(scene, action)
        scene.get_dataset()
    assert len(builds) == 1


def test_concurrent_callers_share_one_build(scene, builds):
    with ThreadPoolExecutor(4) as executor:
        datasets = set(executor.map(lambda k: replace(scene, k=k).get_dataset(), range(1, 5)))
    assert (len(datasets), len(builds)) == (1, 1)


def test_input_error_is_cached(scene, builds):
    scene = replace(scene, roles=Roles("", ()))
    assert scene.find_dataset() is None
    with pytest.raises(InputError, match="Which column"):
        scene.get_dataset()
    assert len(builds) == 1


def test_supplied_dataset_is_used_by_derived_scenes(scene, builds):
    dataset = build_dataset(scene.table, scene.roles)
    scene.set_cached_dataset(dataset)
    assert (replace(scene, k=5).get_dataset(), builds) == (dataset, [])


def test_dataset_and_table_are_freed_without_garbage_collector(scene):
    gc.disable()
    try:
        scene = reduce_scene(scene, SetCells([(1, 1, "7")]))
        references = weakref.ref(scene.get_dataset()), weakref.ref(scene.table)
        scene = reduce_scene(scene, SetCells([(1, 1, "8")]))
        assert [reference() for reference in references] == [None, None]
    finally:
        gc.enable()
