"""The scene that a question was posed on, and what the question withholds.

The text of a question or a lesson is true only of the scene that it was written for. That scene is
identified by a digest of every input of the prediction, so no action has to report a change.
"""

import hashlib
from copy import replace
from weakref import WeakKeyDictionary

import numpy as np

from knnviz.messages import use_plain_text
from knnviz.scene.holdout import find_query_voter, find_voting_dataset
from knnviz.scene.scene import Scene
from knnviz.scene.settings import Settings
from knnviz.tables.dataset import Dataset

_DIGEST_LENGTH = 12
# A question may mention rows by name. The limit bounds the time that a large table takes.
_MAX_HASHED_NAMES = 1_000
_DATASET_DIGESTS: WeakKeyDictionary[Dataset, str] = WeakKeyDictionary()


def compute_scene_digest(scene: Scene) -> str:
    """Return a digest of all inputs of the prediction except k. Display options do not count."""
    dataset, roles = scene.find_dataset(), scene.roles
    inputs: tuple[object, ...] = (
        dataset and _get_dataset_digest(dataset),
        roles.label,
        sorted((name, scene.query.get(name, "").strip()) for name in roles.features),
        scene.query_row_number,
        replace(scene.hyperparameters, p=float(scene.hyperparameters.p)),
    )
    if scene.shows_split:
        inputs += (scene.split, scene.seed, scene.test_fold)
    return hashlib.sha256(ascii(inputs).encode()).hexdigest()[:_DIGEST_LENGTH]


def compute_scene_signature(scene: Scene) -> tuple[str, int]:
    """Return the digest of `scene`, and its k, capped at the number of rows that can vote."""
    k = scene.k
    if dataset := find_voting_dataset(scene):
        is_excluded = find_query_voter(scene, dataset) is not None
        k = min(k, len(dataset.points) - is_excluded)
    return compute_scene_digest(scene), k


def pose_question(scene: Scene) -> Scene:
    """Record `scene` as the one that its question refers to. A lesson's scene is fixed."""
    is_posed = bool(scene.question) and scene.lesson_key is None
    return replace(scene, posed_scene=compute_scene_signature(scene) if is_posed else None)


def get_withheld_row_number(settings: Settings) -> int | None:
    """Return the row whose label must not be shown, as the student is asked to predict it."""
    return settings.query_row_number if settings.is_answer_hidden else None


def _get_dataset_digest(dataset: Dataset) -> str:
    if dataset not in _DATASET_DIGESTS:
        with use_plain_text():  # a row without a name is "row 3"
            names = dataset.get_row_names(dataset.voter_indices[:_MAX_HASHED_NAMES])
        categories = [feature.levels or feature.categories for feature in dataset.features]
        digest = hashlib.sha256(ascii((names, categories, dataset.classes)).encode())
        for array in (dataset.points, dataset.targets):
            digest.update(np.ascontiguousarray(array, float).data)
        _DATASET_DIGESTS[dataset] = digest.hexdigest()
    return _DATASET_DIGESTS[dataset]
