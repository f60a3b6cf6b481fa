"""The title, description and icon that a browser tab, a bookmark or a link preview shows."""

from urllib.parse import quote

from knnviz.i18n import mark_translatable
from knnviz.paths import read_web_asset

PAGE_TITLE = mark_translatable("knnviz: watch k nearest neighbours vote")
_DESCRIPTION = (
    "Slide k, drag the query and watch its nearest neighbours vote, "
    "on a sample or on your own table."
)


def get_icon_url() -> str:
    return f"data:image/svg+xml,{quote(read_web_asset('icon.svg').strip())}"


def render_metadata() -> str:
    """Return the elements for a document's `head`."""
    return (
        f"<title>{PAGE_TITLE}</title>"
        f'<meta name="description" content="{_DESCRIPTION}">'
        f'<link rel="icon" href="{get_icon_url()}">'
    )
