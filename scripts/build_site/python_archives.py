"""Pyodide and the Python packages, as the gzip files that site/load_python.js downloads.

They are compressed here because a static host may not compress them. Modules are precompiled,
as Pyodide would otherwise compile each one at every start.
"""

import gzip
import io
import json
import re
import tarfile
import tempfile
import zipfile
from pathlib import Path

from knnviz.i18n import list_languages, load_catalog
from knnviz.paths import DATA_DIRECTORY, WEB_DIRECTORY
from scripts.build_site.dependencies import (
    BUILD_SCRIPT_DIRECTORY,
    PYTHON_VERSION,
    Files,
    add_path_prefix,
    get_cached_files,
    get_wheels,
    read_files,
    read_npm_file,
    run_command,
    write_files,
)

_STANDARD_LIBRARY = f"lib/python{PYTHON_VERSION}"
_SITE_PACKAGES = f"{_STANDARD_LIBRARY}/site-packages"
_COMPILER_SCRIPT = BUILD_SCRIPT_DIRECTORY / "compile_bytecode.js"
# The walk-through displays this module's source.
_DISPLAYED_MODULE = "knn/reference.py"

# Each pattern matches the start of a path. A test imports every shipped module of knnviz.
_UNUSED_STANDARD_LIBRARY = re.compile(
    r"(_pydatetime|_pydecimal|_pyio|_pyrepl|antigravity|argparse|bdb|cProfile|cmd|compileall"
    r"|concurrent/(interpreters|futures/(interpreter|process))|configparser|dbm|doctest|email"
    r"|ftplib|http|imaplib|importlib/metadata|logging/(config|handlers)|mailbox"
    r"|mimetypes|modulefinder|multiprocessing|optparse|pdb|pickletools|plistlib|poplib|profile"
    r"|pstats|pyclbr|pydoc|pydoc_data|smtplib|socketserver|sqlite3|statistics|symtable|tabnanny"
    r"|tarfile|this|trace|unittest|urllib/request|wave|wsgiref|xml|xmlrpc|zipapp)[./]"
)
_UNUSED_WHEEL_FILES = re.compile(
    r".*(\.dist-info/|/tests/|_tests\.|\.(pyi|pxd|pyx|h|c|a|pc|ini|md|build|typed)$)"
    r"|numpy/(_pyinstaller|_core/include|conftest|f2py|fft|polynomial|random/_examples|testing)[./]"
    r"|numpy/linalg/lapack_lite\."
)
_UNUSED_KNNVIZ_FILES = re.compile(
    r"(__main__|api|cli|estimators|notebook|server|ui)[./]|web/(?!styles/)|locale/|.*__pycache__/"
)


def build_python_archives() -> Files:
    runtime = {
        name: read_npm_file("pyodide", name) for name in ("pyodide.asm.mjs", "pyodide.asm.wasm")
    }
    standard_library, wheels = read_npm_file("pyodide", "python_stdlib.zip"), get_wheels()
    inputs = runtime | wheels | {"python_stdlib.zip": standard_library}
    inputs |= {path.name: path.read_bytes() for path in (Path(__file__), _COMPILER_SCRIPT)}

    def build_third_party_archives() -> Files:
        archives = {f"{name}.gzip": _compress_bytes(content) for name, content in runtime.items()}
        return archives | {"libraries.tar.gzip": _build_libraries(standard_library, wheels)}

    archives = get_cached_files("runtime", inputs, build_third_party_archives)
    archives["knnviz.tar.gzip"] = _build_knnviz_archive()
    manifest = {
        "archiveSizes": {name: len(content) for name, content in archives.items()},
        "standardLibraryPath": f"/{_STANDARD_LIBRARY}",
        "runtimeInfo": json.loads(read_npm_file("pyodide", "pyodide-lock.json"))["info"],
    }
    return archives | {
        "manifest.json": json.dumps(manifest).encode(),
        "pyodide.js": read_npm_file("pyodide", "pyodide.mjs"),
    }


def read_zip(content: bytes) -> Files:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def _build_libraries(standard_library: bytes, wheels: Files) -> bytes:
    modules = _exclude_files(read_zip(standard_library), _UNUSED_STANDARD_LIBRARY)
    files = add_path_prefix(_STANDARD_LIBRARY, modules)
    for wheel in wheels.values():
        files |= add_path_prefix(
            _SITE_PACKAGES, _exclude_files(read_zip(wheel), _UNUSED_WHEEL_FILES)
        )
    return _pack_archive(_compile_bytecode(files))


def _build_knnviz_archive() -> bytes:
    package = _exclude_files(read_files(WEB_DIRECTORY.parent), _UNUSED_KNNVIZ_FILES)
    package |= add_path_prefix("bundled/data", read_files(DATA_DIRECTORY))
    for language in list_languages()[1:]:
        catalog_json = json.dumps(load_catalog(language), ensure_ascii=False)
        package[f"locale/{language}.json"] = catalog_json.encode()
    directory = f"{_SITE_PACKAGES}/knnviz"
    files = _compile_bytecode(add_path_prefix(directory, package))
    displayed_source = {_DISPLAYED_MODULE: package[_DISPLAYED_MODULE]}
    return _pack_archive(files | add_path_prefix(directory, displayed_source))


def _exclude_files(files: Files, pattern: re.Pattern[str]) -> Files:
    return {path: content for path, content in files.items() if not pattern.match(path)}


def _compile_bytecode(files: Files) -> Files:
    """Replace each .py file by a .pyc file. That is version-specific, so Pyodide compiles it."""
    with tempfile.TemporaryDirectory() as directory:
        write_files(files, Path(directory))
        run_command("node", _COMPILER_SCRIPT, directory)
        return _exclude_files(read_files(Path(directory)), re.compile(r".*\.py$"))


def _pack_archive(files: Files) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for path, content in sorted(files.items()):
            member = tarfile.TarInfo(path)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return _compress_bytes(buffer.getvalue())


def _compress_bytes(content: bytes) -> bytes:
    return gzip.compress(content, compresslevel=9, mtime=0)
