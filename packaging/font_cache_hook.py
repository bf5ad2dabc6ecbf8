"""Runs as the frozen app starts. PyInstaller's own hook has matplotlib list the fonts again at each launch."""

import os

import platformdirs

os.environ["MPLCONFIGDIR"] = str(platformdirs.user_cache_path("Lariat", appauthor=False) / "matplotlib")
