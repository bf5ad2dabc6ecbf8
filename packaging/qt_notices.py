"""Gathers the notices of others' work within Qt, which its wheels lack, from Qt's own records.

python3 packaging/qt_notices.py FOLDER ...     the unpacked sources of qtbase, qtsvg and pyside-setup, newest first
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from contents import QT_MODULES
from workshop import ROOT

_BUNDLED = {"qtforpython", "qttestlib", *(f"qt{name.lower()}" for name in QT_MODULES)}


def notices(sources: list[Path]) -> str:
    """Each licence once, under all the works that use it."""
    credits: dict[str, list[str]] = {}
    seen = set()
    for source in sources:
        for folder, work in _works(source):
            if work["Name"] not in seen:
                seen.add(work["Name"])
                credits.setdefault(_licence(source, folder, work), []).append(_credit(folder, work))
    rule = "-" * 78
    parts = (f"{rule}\n" + "\n\n".join(works) + f"\n{rule}\n\n{text}" for text, works in credits.items())
    origin = "\n".join(f"  {source.name}" for source in sources)
    return "\n\n".join([f"Others' work within Qt, as recorded in\n{origin}", *parts]) + "\n"


def _works(source: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    for file in sorted(source.rglob("qt_attribution.json")):
        for work in _listed(json.loads(_text(file), strict=False)):
            if work["QDocModule"].lower() in _BUNDLED and "libs" in work.get("QtParts", ["libs"]):
                yield file.parent, work


def _credit(folder: Path, work: dict[str, Any]) -> str:
    owners = [_text(folder / work["CopyrightFile"])] if "CopyrightFile" in work else work["Copyright"]
    return "\n".join([f"{work['Name']}: {work['License']}", *_listed(owners)])


def _licence(source: Path, folder: Path, work: dict[str, Any]) -> str:
    if names := work.get("LicenseFiles") or work.get("LicenseFile"):
        return "\n\n".join(_text(folder / name) for name in _listed(names))
    names = re.split(" (?:AND|OR|WITH) ", work["LicenseId"])
    return "\n\n".join(_text(source / f"LICENSES/{name}.txt") for name in names)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _text(file: Path) -> str:
    return file.read_text("utf-8").strip("\n")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    gathered = notices([Path(name) for name in sys.argv[1:]])
    (ROOT / "resources/notices/Qt-libraries.txt").write_text(gathered, "utf-8")
