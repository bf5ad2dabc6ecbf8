"""What is left out of the frozen app, and the check that what is left in may be passed on."""

import re
from collections.abc import Iterable
from importlib import metadata

EXCLUDED_MODULES = [
    # Under the GPL, or linked to a library that is.
    *("readline", "_gdbm", "_dbm"),
    # The app uses no network.
    *("ssl", "_ssl", "PySide6.QtNetwork"),
    # Only libraries' optional features import these.
    *("tkinter", "_tkinter", "curses", "_curses", "sqlite3", "_sqlite3", "setuptools", "pkg_resources"),
    *(
        "_distutils_hack",
        "distutils",
        "pydoc_data",
        "PyInstaller",
        "PIL._avif",
        "PIL._webp",
        "PIL._imagingft",
    ),
    *("numba.np.ufunc.tbbpool", "numba.np.ufunc.omppool", "pyqtgraph.examples", "pyqtgraph.opengl"),
]

# All under the LGPL. Some of Qt's other modules are offered only under the GPL.
QT_MODULES = {"Core", "Gui", "Widgets", "Svg", "OpenGL", "OpenGLWidgets", "Test", "DBus", "XcbQpa"}
_QT_PLUGINS = re.compile(r"q(windows|cocoa|xcb|offscreen|svg|svgicon)\.|(compose|ibus)platforminputcontext")
_UNWANTED = re.compile(
    # Windows 10 has its own, and the build's copies are only there for Wine.
    r"^(icu\w*|ucrtbase|bcryptprimitives|api-ms-win[\w-]*)\.dll$"
    r"|opengl32sw|/translations/|/sample_data/|^sklearn/datasets/|\.(pyi|pyx|pxd|tp|lib|a)$"
)
_GPL_LIBRARY = re.compile(r"(^|/)(lib)?(readline|gdbm|history)[\w.-]*\.(so|dll|dylib|pyd)")


def is_wanted(name: str) -> bool:
    """`name` is a file's place in the bundle."""
    name = name.replace("\\", "/")
    if _UNWANTED.search(name.lower()):
        return False
    if name.startswith("PySide6/") and "/plugins/" in name:
        return bool(_QT_PLUGINS.search(name))
    module = re.match(r"(?:PySide6/(?:Qt/lib/)?)?(?:lib)?Qt6?([A-Z0-9]\w+)", name)
    return module is None or module[1] in QT_MODULES


def licence_problems(modules: Iterable[str], files: Iterable[str], credited: Iterable[str]) -> list[str]:
    owners = metadata.packages_distributions()
    bundled = {owner for module in modules for owner in owners.get(module.partition(".")[0], ())}
    return [
        *(f"{name} is not in resources/notices/libraries.txt." for name in sorted(bundled - set(credited))),
        *(f"{name} is under the GPL." for name in files if _GPL_LIBRARY.search(name.replace("\\", "/"))),
    ]
