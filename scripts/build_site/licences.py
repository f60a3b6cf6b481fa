"""The licences of everything that the site distributes, as one text file."""

import re

from scripts.build_site.dependencies import (
    BUILD_SCRIPT_DIRECTORY,
    PLOTLY_PACKAGE,
    PROJECT_ROOT,
    get_pinned_version,
    get_wheels,
    read_files,
    read_npm_file,
)
from scripts.build_site.python_archives import read_zip

_WHEEL_LICENCE_PATH = re.compile(r"[^/]+\.dist-info/licenses/")
_RULE = "=" * 80


def build_licence_text() -> str:
    # The npm package of Pyodide has no licence files, so runtime_licences/ holds copies.
    runtime_licences = read_files(BUILD_SCRIPT_DIRECTORY / "runtime_licences")
    texts = {
        "knnviz": (PROJECT_ROOT / "LICENSE").read_bytes(),
        "Sample tables": (PROJECT_ROOT / "data" / "README.md").read_bytes(),
        f"plotly.js {get_pinned_version(PLOTLY_PACKAGE)}": read_npm_file(PLOTLY_PACKAGE, "LICENSE"),
    }
    for path, content in runtime_licences.items():
        texts[f"Pyodide {get_pinned_version('pyodide')}: {path}"] = content
    for wheel in get_wheels().values():
        files = read_zip(wheel)
        texts |= {path: files[path] for path in files if _WHEEL_LICENCE_PATH.match(path)}
    return "\n".join(
        f"{_RULE}\n{title}\n{_RULE}\n\n{content.decode(errors='replace')}"
        for title, content in texts.items()
    )
