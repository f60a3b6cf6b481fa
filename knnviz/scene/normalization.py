"""Restoring the invariants between a scene's settings and its dataset."""

from copy import replace

from knnviz.errors import InputError
from knnviz.knn.model import resolve_scaling
from knnviz.scene.query_imputation import impute_query, read_row_query
from knnviz.scene.scene import Scene
from knnviz.tables.dataset import Dataset


def normalize_scene(scene: Scene, rescale: bool = False) -> Scene:
    """Make the scaling, the query and the palette consistent with the dataset.

    Call this after every change to the table, the roles or the hyperparameters. If `rescale` is
    true and the scaling is automatic, it is chosen again.
    """
    if scene.hyperparameters.is_regression and scene.hyperparameters.class_weight:
        scene = replace(scene, hyperparameters=replace(scene.hyperparameters, class_weight=None))
    try:
        return _align_with_dataset(scene, scene.get_dataset(), rescale)
    except InputError:
        # A scene without a dataset is valid: emptying a table is a step towards typing a new one.
        if scene.hyperparameters.scaling != "auto":
            return scene
        return replace(scene, hyperparameters=replace(scene.hyperparameters, scaling="none"))


def _align_with_dataset(scene: Scene, dataset: Dataset, rescale: bool) -> Scene:
    hyperparameters = scene.hyperparameters
    if rescale and scene.auto_scaling:
        hyperparameters = resolve_scaling(
            replace(hyperparameters, scaling="auto"), dataset.points, dataset.features
        )
    row_query = read_row_query(dataset, scene.query_row_index)
    scene = replace(scene, hyperparameters=hyperparameters, query={**scene.query, **row_query})
    new_classes = [name for name in dataset.classes if name not in scene.palette]
    return replace(
        scene,
        query=impute_query(dataset, scene),
        query_row_number=scene.query_row_number if row_query else None,
        palette=(*scene.palette, *new_classes),
    )
