"""The view model of a question or a lesson, and the scene that it refers to."""

from copy import replace

from knnviz.errors import InputError
from knnviz.figures.view_models import ViewModel
from knnviz.messages import translate
from knnviz.scene.catalogue import LESSONS
from knnviz.scene.question import compute_scene_digest, compute_scene_signature
from knnviz.scene.sample_names import find_names_language, get_class_names
from knnviz.scene.samples import open_lesson
from knnviz.scene.scene import Scene
from knnviz.session.workspace import Workspace


class Lesson(ViewModel):
    title: str
    answer: str
    exercise: str
    next_key: str | None


class QuestionBasis(ViewModel):
    """The texts are true while the digests are equal and the slider is at `posed_k`.

    The browser makes the comparison, as the session does not know k while the slider moves.
    """

    posed_digest: str
    posed_k: int
    current_digest: str


class Question(ViewModel):
    text: str
    is_hidden: bool  # refers to the answer
    lesson: Lesson | None
    basis: QuestionBasis | None  # null in the plot of a handout, which has no text


def build_question(scene: Scene) -> Question | None:
    if not (scene.question or scene.lesson_key):
        return None
    basis = QuestionBasis(*_get_posed_signature(scene), compute_scene_digest(scene))
    if scene.lesson_key is None:
        return Question(scene.question, scene.is_answer_hidden, None, basis)
    lesson, keys = LESSONS[scene.lesson_key], [*LESSONS, None]
    next_key = keys[keys.index(scene.lesson_key) + 1]
    # The table of a link has its author's names, which may be in another language than the text.
    answer = translate(lesson.answer, **get_class_names(find_names_language(scene.origin.table)))
    lesson_view = Lesson(translate(lesson.title), answer, translate(lesson.exercise), next_key)
    return Question(_render_question(scene), scene.is_answer_hidden, lesson_view, basis)


def get_printable_question(scene: Scene) -> str:
    """Return the question for a handout of `scene`, or "" if it is a lesson's and is outdated."""
    is_outdated = scene.lesson_key and _get_posed_signature(scene) != compute_scene_signature(scene)
    return "" if is_outdated else _render_question(scene)


def load_posed_scene(workspace: Workspace) -> Scene:
    """Return the scene that the open question refers to, with the answer as visible as it is now.

    Raises `InputError` if the undo history no longer has that scene.
    """
    scene, history = workspace.scene, workspace.history
    if not scene.question:
        return scene
    if scene.lesson_key:
        return replace(
            _open_original_lesson(scene, scene.lesson_key), is_answer_hidden=scene.is_answer_hidden
        )
    for snapshot in history.snapshots[: history.index + 1]:
        settings = snapshot.settings
        if (settings.question, settings.posed_scene) == (scene.question, scene.posed_scene):
            posed_scene = snapshot.to_scene(workspace.files, scene)
            if compute_scene_signature(posed_scene) == scene.posed_scene:
                return replace(posed_scene, is_answer_hidden=scene.is_answer_hidden)
            break
    raise InputError(
        "question_scene_unavailable",
        "The scene of this question is no longer in the undo history. Open its link again.",
    )


def _render_question(scene: Scene) -> str:
    """A lesson's question is translated, and a user's never is."""
    if scene.lesson_key and scene.question:
        return translate(LESSONS[scene.lesson_key].question)
    return scene.question


def _open_original_lesson(scene: Scene, lesson_key: str) -> Scene:
    """Open the lesson with the names that `scene` has, whatever the current language."""
    return open_lesson(lesson_key, find_names_language(scene.origin.table))


def _get_posed_signature(scene: Scene) -> tuple[str, int]:
    # A link that was copied during a lesson's exercise has the lesson's key, but another scene.
    if scene.lesson_key:
        return compute_scene_signature(_open_original_lesson(scene, scene.lesson_key))
    return scene.posed_scene or compute_scene_signature(scene)
