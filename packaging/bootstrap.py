"""Sets up a checkout on a machine that has only Python, then opens the app or runs the tests.

python3 packaging/bootstrap.py app [ARGS]     ARGS go to main.py
python3 packaging/bootstrap.py test [ARGS]    ARGS go to pytest; without any, all tests run in two processes
python3 packaging/bootstrap.py tools          only installs what the tests, the linters and Xvfb need
"""

import ctypes
import importlib.util
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)

# What Qt's wheels link to and do not carry, as ldd lists it, and the Debian package of each.
QT_LIBRARIES = {
    "libbrotlidec.so.1": "libbrotli1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libEGL.so.1": "libegl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libfreetype.so.6": "libfreetype6",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgssapi_krb5.so.2": "libgssapi-krb5-2",
    "libX11.so.6": "libx11-6",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libzstd.so.1": "libzstd1",
}
# The same for its xcb plugin, which only a real window loads.
WINDOW_LIBRARIES = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def main(arguments: list[str]) -> int:
    command, *rest = arguments or [""]
    if command not in ("app", "test", "tools"):
        print(__doc__, file=sys.stderr)
        return 2
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("Lariat needs Python 3.11 or later; install one and run this again with it.")
    if sys.platform == "darwin" and platform.machine() == "x86_64" and sys.version_info >= (3, 14):
        sys.exit("On an Intel Mac, numba stops at Python 3.13; run this again with Python 3.11 to 3.13.")
    if sys.platform == "linux":
        install_system_packages(command)
    install_requirements("requirements.txt" if command == "app" else "requirements-test.txt")
    if command == "app":
        return subprocess.call([PYTHON, ROOT / "main.py", *rest])
    if command == "test":
        # A file's tests share their runs, so they stay in one process.
        return subprocess.call(
            [PYTHON, "-m", "pytest", *(rest or ("-n", "2", "--dist", "loadfile"))], cwd=ROOT
        )
    return 0


def install_requirements(name: str) -> None:
    requirements = ROOT / "packaging" / name
    # A copy of the list, made once pip has succeeded. Packages belong to one version of Python.
    receipts = VENV / f"installed-for-{sys.version_info.major}.{sys.version_info.minor}"
    receipt = receipts / name
    if not (receipts.is_dir() and PYTHON.exists()):
        print(f"Making a Python environment in {VENV}", file=sys.stderr)
        run([sys.executable, "-m", "venv", "--clear", VENV], f"{VENV} could not be made; see above.")
        receipts.mkdir()
    if receipt.exists() and receipt.read_bytes() == requirements.read_bytes():
        return
    print(f"Installing the packages of packaging/{name}", file=sys.stderr)
    pip = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check", "--only-binary", ":all:"]
    failure = "The packages could not be installed; see above. This needs the internet and 64-bit Python."
    run([*pip, "-r", requirements], failure)
    shutil.copyfile(requirements, receipt)


def install_system_packages(command: str) -> None:
    """Only what the command cannot do without is worth asking for a password."""
    needed = missing_libraries(QT_LIBRARIES)
    welcome: list[str] = []
    (welcome if command == "test" else needed).extend(missing_libraries(WINDOW_LIBRARIES))
    if importlib.util.find_spec("ensurepip") is None:
        needed.append(f"python{sys.version_info.major}.{sys.version_info.minor}-venv")
    if not has_font("en"):
        needed += ["fontconfig", "fonts-dejavu-core", "fonts-liberation"]
    if not has_font("zh-cn"):
        welcome.append("fonts-droid-fallback")
    if command == "tools":
        needed += [
            package for package, tool in (("xvfb", "xvfb-run"), ("xauth", "xauth")) if not shutil.which(tool)
        ]
    if needed:
        apt_install(needed, welcome)


def apt_install(needed: list[str], welcome: list[str]) -> None:
    packages = needed + welcome
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    if not shutil.which("apt-get"):
        sys.exit(
            f"Install your system's equivalents of these Debian packages, then retry: {' '.join(needed)}"
        )
    by_hand = f"Ask an administrator to run this, then retry: apt-get install {' '.join(packages)}"
    if sudo and not shutil.which("sudo"):
        sys.exit(by_hand)
    print(f"Installing system packages: {' '.join(packages)}", file=sys.stderr)
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-q", "-o", "DPkg::Lock::Timeout=120"]
    # One unreachable source fails the update, though the others may hold all that is needed.
    subprocess.call([*apt, "update"], stdout=sys.stderr)
    run([*apt, "install", "-y", "--no-install-recommends", *packages], by_hand)


def missing_libraries(packages: dict[str, str]) -> list[str]:
    missing = []
    for library, package in packages.items():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(package)
    return missing


def has_font(language: str) -> bool:
    return bool(
        shutil.which("fc-list") and subprocess.check_output(["fc-list", f":lang={language}", "family"])
    )


def run(command: list, failure: str) -> None:
    # Standard output is left to the app, whose JSON a caller may be reading.
    if subprocess.call(command, stdout=sys.stderr):
        sys.exit(failure)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
