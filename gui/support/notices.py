"""Whose work Lariat carries, in which version and under which licence. The installers use it too."""

import platform
import re
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import engine
import resources

RESOURCES = Path(resources.__file__).parent
NOTICES = RESOURCES / "notices"
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
# Their wheels offer a choice of licences, and carry the text of none.
_QT_FOR_PYTHON = ("pyside6-essentials", "shiboken6")


@dataclass(frozen=True)
class Component:
    name: str
    version: str
    files: tuple[Path, ...]

    @property
    def licence(self) -> str:
        return "\n\n".join(path.read_text("utf-8", "replace").strip() for path in self.files)


def libraries() -> list[metadata.Distribution]:
    """Those of the list that are installed: some are needed on one system only."""
    names = (NOTICES / "libraries.txt").read_text("utf-8").split()
    return [found for name in names if (found := next(iter(metadata.distributions(name=name)), None))]


def licence_files(library: metadata.Distribution) -> list[metadata.PackagePath]:
    return [
        file
        for file in library.files or ()
        if _LICENCE_FILE.search(str(file)) and file.suffix not in (".py", ".pyc", ".pyi")
        if Path(str(file.locate())).is_file()
    ]


def components() -> list[Component]:
    found = [Component("Python", platform.python_version(), _texts("Python", "Python-libraries"))]
    for library in libraries():
        files = tuple(Path(str(file.locate())) for file in licence_files(library))
        if library.name.lower().replace("_", "-") in _QT_FOR_PYTHON:
            files = _texts("Qt", "LGPL-3.0", "GPL-3.0")
        found.append(Component(library.name, library.version, files))
    return [
        *found,
        Component("Libraries within Qt", "", _texts("Qt-libraries")),
        Component("ICU (with Qt on Linux)", "", _texts("ICU")),
        Component("libiconv and libquadmath", "", _texts("LGPL-libraries", "LGPL-2.1")),
        Component("Example data", "", tuple(sorted(RESOURCES.glob("examples/LICENSE*")))),
    ]


def _texts(*names: str) -> tuple[Path, ...]:
    return tuple(NOTICES / f"{name}.txt" for name in names)


def all_notices() -> str:
    rule = "=" * 78
    return "\n\n".join(
        f"{rule}\n{each.name} {each.version}\n{rule}\n\n{each.licence}" for each in components()
    )


def system_description() -> str:
    """Enough to repeat a fault, and nothing that tells whose computer it is."""
    system = f"{platform.system()} {platform.release()}, {platform.machine()}"
    versions = ", ".join(f"{library.name} {library.version}" for library in libraries())
    return f"Lariat {engine.__version__}\n{system}\nPython {platform.python_version()}\n{versions}"
