"""What a tab needs to know before it has a session."""

from knnviz.scene.catalogue import LESSONS
from knnviz.scene.samples import SAMPLE_TITLES
from knnviz.session.protocol import Welcome


def build_welcome(max_file_size: int, ticket: str = "", version: str = "") -> Welcome:
    """The static site has no `ticket` or `version`: its page and worker are from one release."""
    lesson_titles = {key: lesson.title for key, lesson in LESSONS.items()}
    return Welcome(ticket, version, max_file_size, SAMPLE_TITLES, lesson_titles)
