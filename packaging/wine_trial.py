"""Takes the Windows installer through its life in a fresh Wine prefix."""

import csv
import os
import shutil
import subprocess
import sys
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

from wine import WINE, Prefix, started_prefix
from workshop import announce, run

USER = "Zoë Müller 李"
ENTRY = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\Lariat"
PROJECT = r"HKCU\Software\Classes\Lariat.Project"
EXTENSION = r"HKCU\Software\Classes\.lariat"
PREFERENCES = r"HKCU\Software\Lariat"
APP_IS_OPEN = 3


def try_installer(
    installer: Path,
    portable: Path,
    earlier: Path | None,
    source: Path,
    reference: Path,
    linux_python: Path,
    display: str,
) -> None:
    with started_prefix("trial-prefix", USER, display, fresh=True) as prefix:
        app, work = prefix.home / "AppData/Local/Programs/Lariat", prefix.home / "Étude 年龄"
        announce("Installing")
        prefix.run(installer, "/S")
        _check_installed(prefix, app, source)

        announce("Using the installed app")
        programs = [app / "lariat-cli.exe", "--window", app / "Lariat.exe", "--through", WINE]
        options = ["--folder", work, "--screenshot", installer.with_name("windows-under-wine.png")]
        run(linux_python, reference / "packaging/acceptance.py", *programs, *options, env=prefix.environment)

        announce("Installing again while the app is open")
        _install_while_open(prefix, installer, app, work)

        announce("Uninstalling")
        _expect((prefix.home / "AppData/Local/Lariat/Cache").is_dir(), "there is a cache to remove")
        results = _files(work)
        _uninstall(prefix, app)
        left = [path for path in (prefix.home / "AppData").rglob("*") if "lariat" in path.name.lower()]
        _expect(not left, f"no file or cache is left {left or ''}")
        keys = (ENTRY, PROJECT, EXTENSION, PREFERENCES)
        _expect(not any(_value(prefix, key) for key in keys), "no registry key is left")
        _expect(_files(work) == results, "the user's documents are all there")

        if earlier:
            announce("Upgrading an earlier version")
            _upgrade(prefix, earlier, installer, app, source, work)

        announce("Using the portable zip")
        with zipfile.ZipFile(portable) as archive:
            archive.extractall(work)
        _expect(_files(work / "Lariat") == _files(source / "dist/Lariat"), "it holds the whole app")
        prefix.run(work / "Lariat/lariat-cli.exe", "--version")
    announce("The Windows installer passed under Wine" + ("" if earlier else ", but no upgrade was tried"))


def _check_installed(prefix: Prefix, app: Path, source: Path) -> None:
    _expect(_files(app) >= _files(source / "dist/Lariat"), f"every file is in the folder of {USER}")
    _expect(any(prefix.home.rglob("Start Menu/Programs/Lariat.lnk")), "the Start menu has an entry")
    _expect("Lariat.Project" in _value(prefix, EXTENSION), ".lariat files have a type")
    opener = _value(prefix, rf"{PROJECT}\shell\open\command")
    _expect(r'\Programs\Lariat\Lariat.exe" "%1"' in opener, "that type opens in Lariat")
    _expect("Uninstall.exe" in _value(prefix, ENTRY), "it is among the installed apps")


def _install_while_open(prefix: Prefix, installer: Path, app: Path, work: Path) -> None:
    nowhere, before = subprocess.DEVNULL, _files(app)
    environment = {**os.environ, **prefix.environment}
    command: list[str | Path] = [WINE, app / "Lariat.exe", "binomial.lariat"]
    with subprocess.Popen(
        command, cwd=work / "installed", env=environment, stdin=nowhere, stdout=nowhere, stderr=nowhere
    ) as window:
        try:
            # Wine 8's tasklist lists nothing.
            _wait_until(lambda: b"Qt6Core.dll" in Path(f"/proc/{window.pid}/maps").read_bytes())
            status = prefix.call(installer, "/S").returncode
        finally:
            window.kill()
    _expect(status == APP_IS_OPEN and _files(app) == before, "it declines, and changes nothing")


def _upgrade(prefix: Prefix, earlier: Path, installer: Path, app: Path, source: Path, work: Path) -> None:
    def predictions(name: str) -> list[float]:
        prefix.run(
            app / "lariat-cli.exe", "predict", "earlier.lariat", "efron.csv", f"--out={name}", cwd=work
        )
        with (work / name).open(encoding="utf-8-sig", newline="") as file:
            return [round(float(row["Predicted value"]), 6) for row in csv.DictReader(file)]

    prefix.run(earlier, "/S")
    shutil.copy(source / "resources/examples/efron.csv", work)
    study = "efron.csv", "--outcome=progression", "--out=earlier.lariat"
    prefix.run(app / "lariat-cli.exe", "run", *study, cwd=work)
    before, earlier_files = predictions("before.csv"), _names(app)
    prefix.call("reg", "add", PREFERENCES, "/v", "kept", "/d", "yes", "/f")
    own_files = {Path("my study.lariat"), Path("_internal/my data.csv")}
    for name in own_files:
        (app / name).write_text("the user's")
    prefix.run(installer, "/S")
    _check_installed(prefix, app, source)
    wanted = _names(source / "dist/Lariat") | own_files | {Path("Uninstall.exe")}
    _expect(
        _names(app) == wanted, f"the {len(earlier_files - wanted)} files that it no longer needs are gone"
    )
    _expect("kept" in _value(prefix, PREFERENCES), "preferences are kept")
    _expect(bool(before) and predictions("after.csv") == before, "its project gives the same predictions")
    _uninstall(prefix, app)
    _expect(_names(app) == own_files, "uninstalling leaves the user's files, and only those")


def _uninstall(prefix: Prefix, app: Path) -> None:
    # It returns at once, and a copy of it in the temporary folder does the work.
    prefix.run(app / "Uninstall.exe", "/S")
    _wait_until(lambda: not _value(prefix, ENTRY))


def _value(prefix: Prefix, key: str) -> str:
    """Empty where there is no such key."""
    answer = prefix.call("reg", "query", key, "/s")
    return "" if answer.returncode else answer.stdout or key


def _files(folder: Path) -> set[tuple[Path, int]]:
    return {(path.relative_to(folder), path.stat().st_size) for path in folder.rglob("*") if path.is_file()}


def _names(folder: Path) -> set[Path]:
    return {name for name, _ in _files(folder)}


def _wait_until(is_met: Callable[[], bool], seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while not is_met():
        if time.monotonic() > deadline:
            sys.exit(f"FAILED: nothing happened for {seconds} s.")
        time.sleep(0.5)


def _expect(is_true: bool, claim: str) -> None:
    if not is_true:
        sys.exit(f"FAILED: {claim}")
    print(f"ok: {claim}", flush=True)
