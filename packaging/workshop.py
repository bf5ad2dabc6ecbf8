"""What every build starts from: a clean export of HEAD, and the pinned packages in a folder that is kept."""

import io
import os
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CACHE = Path(os.environ.get("LARIAT_BUILD_CACHE") or Path.home() / ".cache" / "lariat-build").resolve()
# The one that the test suite runs on, so that the installers get the same pins.
PYTHON_VERSION = "3.11"
# SciPy's libraries for Apple silicon need this, though their wheel is tagged 12.0.
OLDEST_MACOS = "12.3"


def run(*command: str | Path, cwd: Path | None = None, env: dict[str, str] | None = None) -> None:
    if status := subprocess.call(command, cwd=cwd, env={**os.environ, **(env or {})}):
        sys.exit(f"{command[0]} failed with status {status}; see above.")


def announce(step: str) -> None:
    print(f"\n== {step}", flush=True)


def emptied(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    return folder


def export_head(name: str) -> Path:
    """Uncommitted changes are left out, so an installer always matches a commit."""
    announce(f"Exporting {_git('log', '-1', '--format=%h %s').decode().strip()}")
    source = emptied(CACHE / name)
    with tarfile.open(fileobj=io.BytesIO(_git("archive", "HEAD"))) as archive:
        archive.extractall(source, filter="data")
    return source


def version_of(source: Path) -> str:
    return re.findall(r'__version__ = "(.+)"', (source / "engine/__init__.py").read_text("utf-8"))[0]


def host_python(source: Path, platform: str | None = None) -> Path:
    """An environment for this system that holds the pinned packages and no others."""
    if not sys.version.startswith(f"{PYTHON_VERSION}."):
        sys.exit(f"The installers are built with Python {PYTHON_VERSION}; run this again with it.")
    announce("Installing the pinned packages")
    folder = CACHE / "environment"
    python = program(folder, "python")
    if not python.exists():
        run(sys.executable, "-m", "venv", "--clear", "--without-pip", folder)
    install_requirements(uv(source), source, python, platform)
    return python


def uv(source: Path) -> Path:
    folder = CACHE / "uv"
    if not program(folder, "uv").exists():
        run(sys.executable, "-m", "venv", "--clear", folder)
        pins = source / "packaging/requirements-build.txt"
        run(program(folder, "python"), "-m", "pip", "install", "--quiet", "-c", pins, "uv")
    return program(folder, "uv")


def install_requirements(uv: Path, source: Path, into: Path, platform: str | None, *options: str) -> None:
    """`into` is an environment's Python, or else a folder of packages for another system."""
    where: list[str | Path] = ["--python", into]
    if into.is_dir():
        where = ["--python", sys.executable, "--python-version", PYTHON_VERSION, "--target", into]
    if platform:
        where += ["--python-platform", platform]
    pins = source / "packaging/requirements-build.txt"
    # Left to itself, a new Mac takes wheels that older ones cannot load.
    oldest = {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    run(uv, "pip", "sync", "--quiet", "--only-binary", ":all:", *where, *options, pins, env=oldest)


def program(environment: Path, name: str) -> Path:
    return environment / (f"Scripts/{name}.exe" if os.name == "nt" else f"bin/{name}")


def _git(*arguments: str) -> bytes:
    return subprocess.check_output(["git", "-C", ROOT, *arguments])
