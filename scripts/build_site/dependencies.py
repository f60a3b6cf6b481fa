"""The pinned third-party inputs of the build, and the cache of what is derived from them."""

import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

type Files = dict[str, bytes]  # contents by relative POSIX path

BUILD_SCRIPT_DIRECTORY = Path(__file__).parent
PROJECT_ROOT = BUILD_SCRIPT_DIRECTORY.parents[1]
PLOTLY_PACKAGE = "plotly.js-basic-dist-min"
PYTHON_VERSION = "3.14"

_WHEEL_PLATFORM = "pyemscripten_2026_0_wasm32"
_WHEEL_REQUIREMENTS = BUILD_SCRIPT_DIRECTORY / "wheels.txt"
_CACHE_DIRECTORY = PROJECT_ROOT / "dist" / "cache"


class BuildError(Exception):
    """A failure whose message is sufficient without a traceback."""


def hash_files(files: Files) -> str:
    digest = hashlib.sha256()
    for path, content in sorted(files.items()):
        digest.update(f"{path}\0{len(content)}\0".encode() + content)
    return digest.hexdigest()[:12]


def read_files(directory: Path, pattern: str = "*") -> Files:
    """Return the files at any depth in `directory` whose name matches `pattern`."""
    return {
        path.relative_to(directory).as_posix(): path.read_bytes()
        for path in sorted(directory.rglob(pattern))
        if path.is_file()
    }


def write_files(files: Files, directory: Path) -> None:
    for path, content in files.items():
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        (directory / path).write_bytes(content)


def add_path_prefix(prefix: str, files: Files) -> Files:
    return {f"{prefix}/{path}": content for path, content in files.items()}


def run_command(*command: str | Path) -> None:
    if not shutil.which(command[0]):
        raise BuildError(f"Building the site requires `{command[0]}`, which is not on the PATH.")
    if exit_code := subprocess.run(command, cwd=PROJECT_ROOT).returncode:
        raise BuildError(f"`{' '.join(map(str, command))}` exited with code {exit_code}.")


def get_cached_files(name: str, inputs: Files, build_files: Callable[[], Files]) -> Files:
    """Return the result of `build_files`, which is only called if `inputs` are not cached."""
    entry_directory = _CACHE_DIRECTORY / f"{name}-{hash_files(inputs)}"
    if not entry_directory.is_dir():
        _CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
        # The rename is atomic, so an interrupted or concurrent build leaves no partial entry.
        with tempfile.TemporaryDirectory(dir=_CACHE_DIRECTORY) as temporary_directory:
            new_directory = Path(temporary_directory, name)
            write_files(build_files(), new_directory)
            try:
                new_directory.rename(entry_directory)
            except OSError:
                if not entry_directory.is_dir():
                    raise
    return read_files(entry_directory)


def get_pinned_version(npm_package: str) -> str:
    return json.loads((PROJECT_ROOT / "package.json").read_bytes())["devDependencies"][npm_package]


def read_npm_file(npm_package: str, path: str) -> bytes:
    """`npm ci` has verified the package against its hash in package-lock.json."""
    directory = PROJECT_ROOT / "node_modules" / npm_package
    manifest, version = directory / "package.json", get_pinned_version(npm_package)
    if not manifest.is_file() or json.loads(manifest.read_bytes())["version"] != version:
        raise BuildError(f"{npm_package} {version} is not installed. Run `npm ci`.")
    return (directory / path).read_bytes()


def get_wheels() -> Files:
    """Return the wheels of wheels.txt, by file name. pip verifies their hashes."""
    inputs = {_WHEEL_PLATFORM: _WHEEL_REQUIREMENTS.read_bytes()}
    return get_cached_files("wheels", inputs, _download_wheels)


def _download_wheels() -> Files:
    with tempfile.TemporaryDirectory() as directory:
        run_command(
            *(sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"),
            *("--no-deps", "--require-hashes", "--requirement", _WHEEL_REQUIREMENTS),
            *("--only-binary", ":all:", "--platform", _WHEEL_PLATFORM),
            *("--python-version", PYTHON_VERSION, "--dest", directory),
        )
        return read_files(Path(directory))
