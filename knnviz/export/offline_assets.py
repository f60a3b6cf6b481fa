"""The scripts, styles and template that the offline page embeds."""

from collections.abc import Mapping

from knnviz.paths import list_explorer_modules, read_stylesheet, read_web_asset

# The text of each asset, by the relative URL that the app and the static site serve it at.
type OfflineAssets = Mapping[str, str]

TEMPLATE_PATH = "app/offline.html"
STYLESHEET_PATH = "styles.css"
PLOTLY_PATH = "plotly.js"


def list_offline_asset_paths() -> list[str]:
    """Return the keys of `OfflineAssets`."""
    return [STYLESHEET_PATH, PLOTLY_PATH, TEMPLATE_PATH, *list_explorer_modules()]


def read_offline_assets() -> OfflineAssets:
    """Read the assets from the installed packages. The static site fetches them instead."""
    # Imported late, because Pyodide has no Plotly package.
    from plotly.offline import get_plotlyjs

    web_assets = {path: read_web_asset(path) for path in (TEMPLATE_PATH, *list_explorer_modules())}
    return {STYLESHEET_PATH: read_stylesheet(), PLOTLY_PATH: get_plotlyjs(), **web_assets}
