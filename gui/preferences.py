"""What the window remembers between launches. Never any data."""

from pathlib import Path
from typing import cast

import platformdirs
from PySide6.QtCore import QByteArray, QSettings, QStandardPaths

from gui.look.theme import ThemeChoice

RECENT_FILES = 6


class Preferences:
    def __init__(self, file: Path | None = None) -> None:
        """Kept in `file`, or else where the system keeps the user's settings."""
        ini = QSettings.Format.IniFormat
        self._settings = QSettings(str(file), ini) if file else QSettings("Lariat", "Lariat")
        # Not the cache, which the system and the uninstaller may empty, and never a folder that roams.
        home = file.parent if file else platformdirs.user_data_path("Lariat", appauthor=False)
        self.recovery_folder = home / "Recovery"

    def recent_files(self) -> list[Path]:
        return [Path(name) for name in cast(list[str], self._settings.value("recent", [], list))]

    def remember_file(self, path: Path) -> None:
        files = dict.fromkeys([path.absolute(), *self.recent_files()])
        self._settings.setValue("recent", [str(file) for file in files][:RECENT_FILES])
        self.folder = path.absolute().parent

    def forget_files(self) -> None:
        self._settings.remove("recent")

    @property
    def folder(self) -> Path:
        """Where a file dialog starts."""
        documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        return Path(str(self._settings.value("folder", documents)))

    @folder.setter
    def folder(self, folder: Path) -> None:
        self._settings.setValue("folder", str(folder))

    @property
    def appearance(self) -> ThemeChoice:
        return cast(ThemeChoice, self._settings.value("appearance", "system"))

    @appearance.setter
    def appearance(self, appearance: ThemeChoice) -> None:
        self._settings.setValue("appearance", appearance)

    @property
    def geometry(self) -> QByteArray:
        return cast(QByteArray, self._settings.value("geometry", QByteArray()))

    @geometry.setter
    def geometry(self, geometry: QByteArray) -> None:
        self._settings.setValue("geometry", geometry)

    def save(self) -> None:
        self._settings.sync()
