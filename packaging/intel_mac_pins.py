"""Runs the tests on this system with the older packages that an Intel Mac gets. Other arguments go to pytest."""

import argparse
import sys
from pathlib import Path

from workshop import CACHE, PYTHON_VERSION, ROOT, program, run, uv


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--environment", type=Path, default=CACHE / "intel-mac", help="where the packages go")
    arguments, for_pytest = parser.parse_known_args()
    folder, installer = arguments.environment.absolute(), uv(ROOT)
    python, pins = program(folder, "python"), folder / "pins.txt"
    if not python.exists():
        run(sys.executable, "-m", "venv", "--without-pip", folder)
    # Resolving for the Mac drops the pins' conditions, so that this system installs the Mac's versions.
    mac = ["--python-platform", "x86_64-apple-darwin", "--python-version", PYTHON_VERSION]
    run(installer, "pip", "compile", "--quiet", *mac, ROOT / "packaging/requirements-test.txt", "-o", pins)
    run(installer, "pip", "sync", "--quiet", "--only-binary", ":all:", "--python", python, pins)
    # Two versions of numba would keep overwriting each other's kernels.
    run(python, "-m", "pytest", *for_pytest, cwd=ROOT, env={"NUMBA_CACHE_DIR": str(folder / "kernels")})


if __name__ == "__main__":
    main()
