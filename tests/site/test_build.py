"""The built files' size, licences and Python modules, and the checks on the build's inputs."""

import gzip
import json
import re
import subprocess
import tarfile

import pytest

from scripts.build_site import dependencies
from scripts.build_site.dependencies import BuildError, read_files
from scripts.build_site.release import check_output_directory, write_site
from support.server import PROJECT_ROOT

MAX_SITE_SIZE = 12_000_000

# Each import statement in the bytecode, including those in functions, must name a shipped module.
_LIST_MISSING_MODULES = """
import dis, importlib.util, json, marshal, pathlib, types
import knnviz

def list_imports(code):
    yield from (item.argval for item in dis.get_instructions(code) if item.opname == "IMPORT_NAME")
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from list_imports(constant)

paths = pathlib.Path(knnviz.__file__).parent.rglob("*.pyc")
names = {name for path in paths for name in list_imports(marshal.loads(path.read_bytes()[16:]))}
missing_names = set()
for name in sorted(names):
    try:
        importlib.import_module(name)
    except ModuleNotFoundError as error:
        missing_names.add(error.name)
print(json.dumps(sorted(missing_names)))
"""
_ALLOCATE_OVER_HEAP_LIMIT = """
import numpy
try:
    numpy.empty(2**30, numpy.uint8)
except MemoryError:
    print("MemoryError")
"""


@pytest.fixture
def site_directory(pytestconfig):
    return pytestconfig.option.site_directory.resolve()


@pytest.fixture
def run_python(site_directory, tmp_path):
    def run_source(source):
        (script := tmp_path / "script.py").write_text(source)
        command = ["node", PROJECT_ROOT / "scripts/run_site_python.js", site_directory, script]
        return subprocess.check_output(command, cwd=tmp_path, text=True).strip()

    return run_source


def test_site_fits_the_download_limit_without_compression_by_the_host(site_directory):
    files = read_files(site_directory)
    sizes = {path: len(files[path]) for path in files if not path.endswith("/licences.txt")}
    # A visit downloads the English opening scene, and at most one translated one.
    opening_sizes = sorted(sizes[path] for path in sizes if re.search(r"/opening\.(?!en\.)", path))
    assert sum(sizes.values()) - sum(opening_sizes[:-1]) <= MAX_SITE_SIZE


def test_licences_cover_the_runtime_plotly_and_each_python_package(site_directory):
    [release_directory] = site_directory.glob("*/")
    text = (release_directory / "licences.txt").read_text(encoding="utf-8")
    with (
        gzip.open(release_directory / "python/libraries.tar.gzip") as file,
        tarfile.open(fileobj=file) as archive,
    ):
        paths = [name.partition("site-packages/")[2] for name in archive.getnames()]
    packages = {path.partition("/")[0] for path in paths if "/" in path}
    assert packages == {"chardet", "msgspec", "numpy", "python_calamine"}
    titles = [f"\n{package}-" for package in packages]
    titles += ["\nplotly.js ", "Mozilla Public License", "PYTHON SOFTWARE FOUNDATION LICENSE"]
    assert [title for title in titles if title not in text] == []


def test_no_module_that_the_explorer_imports_is_stripped(run_python):
    native_only_modules = {
        "babel",
        "knnviz.api",
        "pandas",
        "plotly",
        "psutil",
        "scipy",
        "threadpoolctl",
    }
    assert set(json.loads(run_python(_LIST_MISSING_MODULES))) <= native_only_modules


def test_allocation_over_the_heap_limit_raises_memory_error(run_python):
    assert run_python(_ALLOCATE_OVER_HEAP_LIMIT) == "MemoryError"


def test_new_build_replaces_an_earlier_one(tmp_path):
    for version in ("0" * 12, "1" * 12):
        files = {"index.html": b"", "service_worker.js": b"", f"{version}/dom.js": b""}
        check_output_directory(tmp_path)
        write_site(files, tmp_path)
        assert read_files(tmp_path) == files


@pytest.mark.parametrize("name", ["notes.txt", "index.html"])
def test_output_directory_with_other_files_is_rejected(tmp_path, name):
    (tmp_path / name).touch()
    with pytest.raises(BuildError, match="must be empty or hold only an earlier build"):
        check_output_directory(tmp_path)
    with pytest.raises(BuildError, match="must be a directory"):
        check_output_directory(tmp_path / name)


def test_npm_package_of_another_version_is_rejected(monkeypatch):
    monkeypatch.setattr(dependencies, "get_pinned_version", lambda _: "0.0.1")
    with pytest.raises(BuildError, match="npm ci"):
        dependencies.read_npm_file("pyodide", "pyodide.mjs")
