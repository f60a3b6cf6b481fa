"""The initial state of the static site: its first scene, its menus and its limits."""

from knnviz.scene.samples import open_localized_sample
from knnviz.session.encoding import encode_json
from knnviz.session.protocol import Welcome
from knnviz.session.session import Session
from knnviz.session.welcome import build_welcome
from knnviz.tables.limits import SITE_LIMITS


def create_session() -> Session:
    return Session(open_localized_sample("movies"))


def build_site_welcome() -> Welcome:
    return build_welcome(SITE_LIMITS.max_bytes)


def encode_site_welcome() -> str:
    return encode_json(build_site_welcome()).decode()
