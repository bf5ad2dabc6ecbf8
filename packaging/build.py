"""Builds this system's installers from the last commit, into dist/.

Windows gets a setup program and a portable zip (this needs NSIS), macOS a dmg, and Linux a tar.gz.
"""

import argparse
import platform
import shutil
import sys
import tarfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import macos
import windows
from workshop import CACHE, ROOT, announce, export_head, host_python, run, version_of

MOST_MEGABYTES = 130


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="where the installers go")
    parser.add_argument("--quick", action="store_true", help="compress lightly, and set no limit on the size")
    return parser


def freeze(source: Path, python: Callable[..., object]) -> None:
    """Leaves the app under `source`/dist. `python` runs the target system's Python in `source`."""
    announce("Compiling the kernels")
    # The folder's presence makes the engine compile for the common processor rather than for this one.
    (source / "engine/kernels").mkdir()
    python(
        "-c",
        "from engine.runtime.processor import shipped_processor as p; assert p(), 'This processor lacks AVX2.'",
    )
    python("-m", "engine.runtime.warmup", env={"NUMBA_CACHE_DIR": "engine/kernels"})
    announce("Freezing")
    python("-m", "PyInstaller", "--noconfirm", "--log-level", "WARN", "packaging/lariat.spec")


def report_sizes(files: list[Path], installer: Path | None) -> None:
    announce("Built")
    for file in files:
        print(f"{file}  {file.stat().st_size / 1e6:.1f} MB")
    if installer is not None and installer.stat().st_size > MOST_MEGABYTES * 1e6:
        sys.exit(f"{installer.name} is over the limit of {MOST_MEGABYTES} MB.")


def package_linux(source: Path, out: Path, quick: bool) -> Path:
    file = out / f"Lariat-{version_of(source)}-linux-{platform.machine()}.tar.gz"
    with tarfile.open(file, "w:gz", compresslevel=1 if quick else 6) as archive:
        archive.add(source / "dist/Lariat", "Lariat")
    return file


def main() -> None:
    arguments = argument_parser(__doc__).parse_args()
    out, quick = arguments.out.absolute(), arguments.quick
    out.mkdir(parents=True, exist_ok=True)
    if sys.platform == "win32" and not shutil.which("makensis"):
        sys.exit("Install NSIS 3.08 or later, put its folder on PATH, and run this again.")
    source = export_head("native")
    python = host_python(source, macos.wheel_platform() if sys.platform == "darwin" else None)
    freeze(source, partial(run, python, cwd=source))
    if sys.platform == "win32":
        installer, portable = windows.package(source, out, quick)
        report_sizes([installer, portable], None if quick else installer)
    elif sys.platform == "darwin":
        report_sizes([macos.package(source, out, quick)], None)
    else:
        report_sizes([package_linux(source, out, quick)], None)
    print(f"The app, unpacked, is in {CACHE / 'native' / 'dist'}")


if __name__ == "__main__":
    main()
