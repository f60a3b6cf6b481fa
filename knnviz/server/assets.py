"""The scripts and styles under web/, and Plotly, served with immutable cache headers."""

import hashlib
from pathlib import Path, PurePosixPath

import plotly
from plotly.offline import get_plotlyjs
from starlette.requests import Request
from starlette.responses import Response

from knnviz.export.browser_catalogs import build_catalog_file, list_catalog_paths
from knnviz.i18n import LOCALE_DIRECTORY
from knnviz.paths import WEB_DIRECTORY, list_explorer_modules, read_stylesheet

_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".json": "application/json"}
_ASSETS = {path: (WEB_DIRECTORY / path).read_bytes() for path in list_explorer_modules()}
_ASSETS["styles.css"] = read_stylesheet().encode()
_PO_FILES = sorted(LOCALE_DIRECTORY.glob("*.po"))

# Part of every asset's URL, so that a new release never runs a cached script of an old one.
ASSET_VERSION = hashlib.sha256(
    b"".join([*_ASSETS.values(), *map(Path.read_bytes, _PO_FILES), plotly.__version__.encode()])
).hexdigest()[:12]


def serve_asset(request: Request) -> Response:
    """The response is uncompressed; `GzipCacheMiddleware` compresses and caches it."""
    version, path = request.path_params["version"], request.path_params["path"]
    if version != ASSET_VERSION or (content := _load_asset(path)) is None:
        return Response(status_code=404)
    return Response(
        content,
        headers={"Cache-Control": "public, max-age=31536000, immutable"},
        media_type=_MEDIA_TYPES[PurePosixPath(path).suffix],
    )


def _load_asset(path: str) -> bytes | str | None:
    """Plotly and the catalogs are loaded on request, so that they do not delay the start-up."""
    if path == "plotly.js":
        return get_plotlyjs()
    return build_catalog_file(path) if path in list_catalog_paths() else _ASSETS.get(path)
