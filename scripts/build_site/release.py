"""The files of one release: index.html, the service worker and a directory named by version."""

import json
import re
import shutil
import tomllib
from pathlib import Path

from knnviz.export.browser_catalogs import build_catalog_files
from knnviz.export.offline_assets import list_offline_asset_paths
from knnviz.i18n import list_languages, use_language
from knnviz.page_metadata import render_metadata
from knnviz.paths import WEB_DIRECTORY, read_stylesheet, read_web_asset
from knnviz.tables.limits import SITE_LIMITS
from knnviz.worker.opening import build_opening_json
from scripts.build_site.dependencies import (
    PLOTLY_PACKAGE,
    PROJECT_ROOT,
    BuildError,
    Files,
    add_path_prefix,
    hash_files,
    read_files,
    read_npm_file,
    write_files,
)
from scripts.build_site.licences import build_licence_text
from scripts.build_site.python_archives import build_python_archives

_PLACEHOLDER = re.compile(r"\{\{(\w+)\}\}")
_OUTPUT_ENTRY_NAME = re.compile(r"index\.html|service_worker\.js|[0-9a-f]{12}")
# Scripts in web/ that the page does not load from the version's directory.
_UNSERVED_SCRIPTS = ("site/service_worker.js",)
_LICENCES_PATH = "licences.txt"
# The site works offline without these, so a first visit does not download them all.
_UNCACHED_PATH = re.compile(r"licences\.txt|opening\.(?!en\.).+")
_THEME_VARIABLES = {
    "backgroundColor": "--st-background-color",
    "secondaryBackgroundColor": "--st-secondary-background-color",
    "textColor": "--st-text-color",
}


def build_site_files() -> Files:
    assets = _build_assets()
    templates = {
        name: read_web_asset(f"site/{name}") for name in ("index.html", "service_worker.js")
    }
    values = {
        "metadata": render_metadata(),
        "styles": _build_inline_styles(),
        "max_megabytes": str(SITE_LIMITS.max_bytes // 2**20),
        "max_rows": f"{SITE_LIMITS.max_rows:,}",
        "max_columns": f"{SITE_LIMITS.max_columns:,}",
    }
    version = hash_files(
        assets | {name: text.encode() for name, text in (templates | values).items()}
    )
    values |= {
        "version": version,
        "preloads": _render_preloads(version, assets),
        "asset_paths": " ".join(path for path in assets if not _UNCACHED_PATH.fullmatch(path)),
    }
    documents = {
        name: _PLACEHOLDER.sub(lambda match: values[match[1]], template).encode()
        for name, template in templates.items()
    }
    return documents | add_path_prefix(version, assets)


def check_output_directory(directory: Path) -> None:
    """Raise `BuildError` if `write_site` would delete anything but an earlier build."""
    if not directory.exists():
        return
    if not directory.is_dir():
        raise BuildError(f"--output must be a directory; got the file {directory}.")
    names = sorted(path.name for path in directory.iterdir())
    is_build = "service_worker.js" in names and all(map(_OUTPUT_ENTRY_NAME.fullmatch, names))
    if names and not is_build:
        raise BuildError(f"--output must be empty or hold only an earlier build; got {directory}.")


def write_site(files: Files, directory: Path) -> None:
    for path in list(directory.glob("*/")):
        shutil.rmtree(path)
    write_files(files, directory)


def _build_assets() -> Files:
    scripts = read_files(WEB_DIRECTORY, "*.js")
    return {
        **{path: content for path, content in scripts.items() if path not in _UNSERVED_SCRIPTS},
        **add_path_prefix("python", build_python_archives()),
        "styles.css": read_stylesheet().encode(),
        "plotly.js": read_npm_file(PLOTLY_PACKAGE, "plotly-basic.min.js"),
        "app/offline.html": read_web_asset("app/offline.html").encode(),
        "offline_assets.json": json.dumps(list_offline_asset_paths()).encode(),
        **{f"opening.{language}.json": _build_opening(language) for language in list_languages()},
        **build_catalog_files(),
        _LICENCES_PATH: build_licence_text().encode(),
    }


def _build_opening(language: str) -> bytes:
    with use_language(language):
        return build_opening_json()


def _build_inline_styles() -> str:
    """Return site.css, preceded by the app's colours for each theme."""
    themes = tomllib.loads((PROJECT_ROOT / ".streamlit" / "config.toml").read_text("utf-8"))[
        "theme"
    ]
    light, dark = (
        f"color-scheme: {name};"
        + "".join(f"{variable}: {themes[name][key]};" for key, variable in _THEME_VARIABLES.items())
        for name in ("light", "dark")
    )
    return (
        f":root {{{light}}}\n"
        f':root[data-kv-theme="dark"] {{{dark}}}\n'
        f'@media (prefers-color-scheme: dark) {{:root:not([data-kv-theme="light"]) {{{dark}}}}}\n'
        + read_web_asset("site/site.css")
    )


def _render_preloads(version: str, assets: Files) -> str:
    """Without these, each level of the import graph would cost one round trip."""
    return "\n".join(
        f'<link rel="modulepreload" href="{version}/{path}">'
        for path in assets
        if re.fullmatch(
            r"(?!python/|site/|app/(mount|offline)).+/.+\.js|(dom|i18n|language)\.js", path
        )
    )
