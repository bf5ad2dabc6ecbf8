import math
import re
import shutil
import subprocess
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest
import windows
from acceptance import differences
from contents import is_wanted, licence_problems
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from workshop import ROOT


def pins(name):
    return {line for line in (ROOT / "packaging" / name).read_text().splitlines() if re.match(r"\w", line)}


def test_the_pins_and_the_notices_cover_every_dependency():
    """After a failure here, run packaging/pins.py."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    pinned = {Requirement(line).name for line in pins("requirements.txt")}
    assert {canonicalize_name(Requirement(line).name) for line in project["dependencies"]} <= pinned
    assert set((ROOT / "resources/notices/libraries.txt").read_text().split()) == pinned
    assert pins("requirements.txt") <= pins("requirements-build.txt")


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        (r"PySide6\Qt6Widgets.dll", True),
        (r"PySide6\plugins\platforms\qwindows.dll", True),
        ("PySide6/Qt/plugins/platforms/libqcocoa.dylib", True),
        ("PySide6/Qt/plugins/iconengines/libqsvgicon.dylib", True),
        ("PySide6/Qt/lib/QtDBus.framework/Versions/A/QtDBus", True),
        ("PySide6/Qt/lib/libicuuc.so.73", True),
        ("QtCore", True),
        ("docs/images/results.png", True),
        (r"PySide6\Qt6VirtualKeyboard.dll", False),
        ("PySide6/Qt/plugins/platforminputcontexts/libqtvirtualkeyboardplugin.dylib", False),
        ("PySide6/Qt/lib/QtNetwork.framework/Resources", False),
        ("QtNetwork", False),
        ("icuuc.dll", False),
        ("api-ms-win-crt-math-l1-1-0.dll", False),
    ],
)
def test_only_the_parts_of_qt_in_use_are_bundled(name, wanted):
    assert is_wanted(name) == wanted


def test_the_build_stops_at_uncredited_or_gpl_code():
    assert licence_problems(["numpy.linalg", "json"], ["libffi.so.8"], ["numpy"]) == []
    assert licence_problems(["pandas"], ["libreadline.so.8"], ["numpy"]) == [
        "pandas is not in resources/notices/libraries.txt.",
        "libreadline.so.8 is under the GPL.",
    ]


def test_the_uninstaller_names_each_file_before_its_folder(tmp_path):
    (tmp_path / "_internal").mkdir()
    (tmp_path / "_internal/a$b.dll").touch()
    assert windows.removal_script(tmp_path).splitlines() == [
        r'Delete "$INSTDIR\_internal\a$$b.dll"',
        r'RMDir "$INSTDIR\_internal"',
    ]


@pytest.mark.parametrize(("variable", "option"), [("THUMBPRINT", "/sha1"), ("LIBRARY", "/dlib")])
def test_every_unsigned_program_and_library_is_signed(tmp_path, monkeypatch, variable, option):
    ours = ["Lariat.exe", "_internal/a.DLL", *(f"_internal/{number}.pyd" for number in range(60))]
    app = [f"dist/Lariat/{name}" for name in (*ours, "_internal/signed.dll", "notices.txt")]
    for name in (*app, "NSIS/Plugins/x86-unicode/System.dll", "engine/__init__.py"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text('__version__ = "1.0"')
    commands = []
    monkeypatch.setenv(f"LARIAT_SIGN_{variable}", "the key")
    monkeypatch.setenv("LARIAT_SIGN_METADATA", "account.json")
    monkeypatch.setattr(shutil, "which", lambda name: tmp_path / "NSIS" / name)
    monkeypatch.setattr(windows, "run", lambda *command: commands.append(command))
    monkeypatch.setattr(
        subprocess, "run", lambda command, **_: SimpleNamespace(returncode=command[-1].stem != "signed")
    )
    windows.package(tmp_path, tmp_path, quick=True)
    *signings, packing = commands
    assert {word for command in signings for word in command if isinstance(word, Path)} == {
        *(tmp_path / "dist/Lariat" / name for name in ours),
        tmp_path / "build/nsis/Plugins/x86-unicode/System.dll",
    }
    assert packing[0] == tmp_path / "build/nsis/makensis.exe"
    assert any(f'{option} "the key"' in str(word) for word in packing)


def test_windows_gets_four_version_numbers():
    assert [windows.version_numbers(each) for each in ("0.1.0", "2.10rc1")] == [(0, 1, 0, 0), (2, 10, 0, 0)]


@pytest.mark.parametrize(
    ("found", "size"),
    [
        ({"tau": [200.0, "Made 2031-01-02"]}, 0),
        ({"tau": [201.0, "Made 2030-05-06"]}, 0.005),
        ({"tau": [200.0, "Lost 2030-05-06"]}, math.inf),
        ({"tau": [200.0]}, math.inf),
        ({"p_tau": [200.0, "Made 2030-05-06"]}, math.inf),
    ],
)
def test_an_installed_copys_answers_are_compared_in_full(found, size):
    assert max(differences(found, {"tau": [200.0, "Made 2030-05-06"]}))[0] == size
