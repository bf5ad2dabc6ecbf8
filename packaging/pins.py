"""Brings the pinned lists in line with pyproject.toml, and checks that every installer's wheels exist.

python3 packaging/pins.py [--upgrade]     needs uv
"""

import re
import sys
import tempfile
from pathlib import Path

from workshop import PYTHON_VERSION, ROOT, install_requirements, run

PLATFORMS = ("x86_64-pc-windows-msvc", "aarch64-apple-darwin", "x86_64-apple-darwin", "x86_64-manylinux_2_34")


def pin(name: str, *options: str) -> None:
    universal = ["--universal", "--python-version", "3.11", "--no-annotate", "--quiet"]
    header = ["--custom-compile-command", "python3 packaging/pins.py"]
    run(
        "uv",
        "pip",
        "compile",
        "pyproject.toml",
        *options,
        *universal,
        *header,
        "-o",
        f"packaging/{name}",
        cwd=ROOT,
    )


def main(options: list[str]) -> None:
    held = ["-c", "packaging/requirements.txt", *options]
    pin("requirements.txt", "-c", "packaging/requirements-limits.txt", *options)
    pin("requirements-test.txt", "--extra", "test", *held)
    pin("requirements-build.txt", "packaging/requirements-build.in", *held)
    names = re.findall(r"^([\w-]+)==", (ROOT / "packaging/requirements.txt").read_text(), re.MULTILINE)
    (ROOT / "resources/notices/libraries.txt").write_text("\n".join(dict.fromkeys(names)) + "\n")
    for platform in PLATFORMS:
        with tempfile.TemporaryDirectory() as empty:
            install_requirements(Path("uv"), ROOT, Path(empty), platform, "--dry-run")
        print(f"Every pin has a wheel for Python {PYTHON_VERSION} on {platform}.")


if __name__ == "__main__":
    main(sys.argv[1:])
