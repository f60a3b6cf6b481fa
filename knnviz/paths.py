"""Locations of the bundled files, and the expansion of paths that a user gives."""

import os
from pathlib import Path

_PACKAGE_DIRECTORY = Path(__file__).parent
_BUNDLED_DIRECTORY = _PACKAGE_DIRECTORY / "bundled"
# A wheel bundles the data and the script inside the package; a checkout has them beside it.
_ROOT_DIRECTORY = _BUNDLED_DIRECTORY if _BUNDLED_DIRECTORY.is_dir() else _PACKAGE_DIRECTORY.parent

DATA_DIRECTORY = _ROOT_DIRECTORY / "data"
WEB_DIRECTORY = _PACKAGE_DIRECTORY / "web"
STREAMLIT_SCRIPT = _ROOT_DIRECTORY / "streamlit_app.py"

# In cascade order.
_STYLESHEETS = (
    "explorer",
    "slider",
    "verdict_panel",
    "editor",
    "messages",
    "question",
    "dialogs",
    "image_data",
    "analysis_panels",
    "page",
    "side_panels",
    "summary",
    "sections",
    "walkthrough",
    "embed",
)


def read_web_asset(relative_path: str) -> str:
    return (WEB_DIRECTORY / relative_path).read_text(encoding="utf-8")


def list_explorer_modules() -> list[str]:
    """Return the path, relative to web/, of each script except those of the static site."""
    paths = (path.relative_to(WEB_DIRECTORY) for path in WEB_DIRECTORY.rglob("*.js"))
    return sorted(path.as_posix() for path in paths if path.parts[0] != "site")


def read_stylesheet() -> str:
    """Return all styles of the explorer."""
    return "".join(read_web_asset(f"styles/{name}.css") for name in _STYLESHEETS)


def expand_path(path: str | os.PathLike[str]) -> Path:
    """Expand `~`, which a shell leaves in `--output=~/a.csv`."""
    # `Path.expanduser` raises for a file name such as `~data.csv`.
    return Path(os.path.expanduser(path))  # noqa: PTH111
