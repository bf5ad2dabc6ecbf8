"""Windows programs on Linux: a Wine prefix that can run Qt and numpy, and a Windows Python for it."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bootstrap import apt_install
from workshop import CACHE, PYTHON_VERSION, announce, emptied, install_requirements, run, uv

WINE, SERVER = Path("/usr/lib/wine/wine64"), Path("/usr/lib/wine/wineserver")
# No Mono, Gecko or Linux menu entries; Microsoft's C runtime, which has the complex functions that numpy
# calls; and no WMI, which Python asks for the system's version and Wine aborts in.
_OVERRIDES = "mscoree,mshtml=;winemenubuilder.exe=d;ucrtbase=n,b;wbemprox=d"


def install_tools() -> None:
    programs = {"wine": WINE, "wine64": WINE, "nsis": "makensis", "xvfb": "Xvfb", "binutils": "ld"}
    if missing := [package for package, program in programs.items() if not shutil.which(program)]:
        apt_install(missing, ["fonts-liberation"])
    if not shutil.which("micromamba"):
        sys.exit("Install micromamba, which fetches Python for Windows from conda-forge, and run this again.")


def windows_python(source: Path) -> Path:
    announce("Installing Python for Windows and the pinned packages")
    folder = _conda_for_windows(f"python={PYTHON_VERSION}")
    install_requirements(uv(source), source, folder / "Lib/site-packages", "x86_64-pc-windows-msvc")
    return folder / "python.exe"


def _conda_for_windows(package: str) -> Path:
    folder = CACHE / f"windows-{package.replace('=', '-')}"
    if not (folder / "complete").exists():
        shutil.rmtree(folder, ignore_errors=True)
        options = ["--platform", "win-64", "--override-channels", "-c", "conda-forge"]
        run("micromamba", "create", "--yes", "--quiet", "--always-copy", "-p", folder, *options, package)
        # Made in Linux's layout, and to Windows `lib` is the same folder as `Lib`.
        for name in ("lib", "bin"):
            shutil.rmtree(folder / name, ignore_errors=True)
        (folder / "complete").touch()
    return folder


@contextmanager
def virtual_screen() -> Iterator[str]:
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout is not None
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


@dataclass(frozen=True)
class Prefix:
    folder: Path
    user: str
    display: str

    @property
    def home(self) -> Path:
        return self.folder / "drive_c/users" / self.user

    @property
    def environment(self) -> dict[str, str]:
        return {
            "WINEPREFIX": str(self.folder),
            "WINEDLLOVERRIDES": _OVERRIDES,
            "WINEDEBUG": "-all",
            "DISPLAY": self.display,
            "USER": self.user,
            "LC_ALL": "C.UTF-8",
        }

    def call(
        self, *command: str | Path, cwd: Path | None = None, env: dict[str, str] | None = None
    ) -> subprocess.CompletedProcess[str]:
        # Windows programs fail or hang when their output is a file, so it always goes through a pipe.
        return subprocess.run(
            [WINE, *command],
            cwd=cwd,
            env={**os.environ, **self.environment, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )

    def run(self, *command: str | Path, cwd: Path | None = None, env: dict[str, str] | None = None) -> None:
        finished = self.call(*command, cwd=cwd, env=env)
        print(finished.stdout, end="", flush=True)
        if finished.returncode:
            sys.exit(f"{command[0]} failed with status {finished.returncode}; see above.")


def _add_random_source(system: Path) -> None:
    """The reader of workbooks calls ProcessPrng, which Wine 8 has only under its older name."""
    exports = system / "bcryptprimitives.def"
    exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
    run("ld", "-m", "i386pep", "--shared", "--entry", "0", "-o", exports.with_suffix(".dll"), exports)


@contextmanager
def started_prefix(name: str, user: str, display: str, *, fresh: bool) -> Iterator[Prefix]:
    prefix = Prefix(CACHE / name, user, display)

    def quietly(*command: str | Path, check: bool = True) -> None:
        # What these start outlives them, and would hold a pipe open.
        nowhere = subprocess.DEVNULL
        environment = {**os.environ, **prefix.environment}
        subprocess.run(command, env=environment, stdin=nowhere, stdout=nowhere, stderr=nowhere, check=check)

    if fresh or not (prefix.folder / "complete").exists():
        announce(f"Making a Wine prefix for {user}")
        emptied(prefix.folder)
        quietly(WINE, "wineboot", "--init")
        quietly(WINE, "winecfg", "-v", "win10")
        quietly(SERVER, "--wait")
        # Windows 10 has both of these; Wine has no ICU and half a C runtime.
        libraries = _conda_for_windows("icu=78") / "Library/bin"
        system = prefix.folder / "drive_c/windows/system32"
        for library in (libraries / "ucrtbase.dll", *libraries.glob("icu*.dll")):
            shutil.copy(library, system)
        _add_random_source(system)
        (prefix.folder / "complete").touch()
    try:
        quietly(SERVER, "--persistent")
        quietly(WINE, "wineboot")
        yield prefix
    finally:
        quietly(SERVER, "--kill", check=False)
        quietly(SERVER, "--wait")
