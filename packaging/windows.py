"""Turns the frozen app into a setup program and a portable zip.

A public certificate's key cannot leave its hardware, so signtool reaches it in one of two ways.
LARIAT_SIGN_THUMBPRINT names a certificate in the user's store, such as a token's. LARIAT_SIGN_LIBRARY and
LARIAT_SIGN_METADATA are the paths of Azure Artifact Signing's client library and of the account's JSON file.
"""

import os
import re
import shutil
import subprocess
import zipfile
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath

from workshop import announce, run, version_of

PROGRAMS = ("Lariat.exe", "lariat-cli.exe")
TIME_SERVER = "http://timestamp.digicert.com"
AZURE_TIME_SERVER = "http://timestamp.acs.microsoft.com"
# Windows limits the length of a command.
_FILES_AT_A_TIME = 50


def package(source: Path, out: Path, quick: bool) -> tuple[Path, Path]:
    announce("Packing the setup program and the portable zip")
    app, version = source / "dist/Lariat", version_of(source)
    installer = out / f"Lariat-{version}-windows-setup.exe"
    portable = out / f"Lariat-{version}-windows-portable.zip"
    makensis: str | Path = "makensis"
    if signer := _signer():
        # Setup unpacks and loads NSIS's plug-ins, so a copy of NSIS gets signed ones.
        nsis = shutil.copytree(Path(str(shutil.which(makensis))).parent, source / "build/nsis")
        makensis = nsis / "makensis.exe"
        _sign(signer, [*app.rglob("*"), *(nsis / "Plugins/x86-unicode").iterdir()])
    removals = source / "build/removals.nsh"
    removals.write_text(removal_script(app), "utf-8-sig")
    files = sorted(path for path in app.rglob("*") if path.is_file())
    defines = {
        "VERSION": version,
        "VERSION_NUMBERS": ".".join(map(str, version_numbers(version))),
        "APP": f"{app}{os.sep}*",
        "ICON": source / "build/lariat.ico",
        "SIDE_PICTURE": source / "build/side.bmp",
        "REMOVALS": removals,
        "KILOBYTES": sum(file.stat().st_size for file in files) // 1024,
        "OUT": installer,
        # Debian's Wine runs only 64-bit programs, and NSIS for Windows makes only 32-bit ones.
        "TARGET": "x86-unicode" if os.name == "nt" else "amd64-unicode",
        **({"QUICK": 1} if quick else {}),
        **({"SIGN": subprocess.list2cmdline(signer)} if signer else {}),
    }
    options = (f"-D{name}={value}" for name, value in defines.items())
    run(makensis, "-V2", "-WX", *options, source / "packaging/installer.nsi")
    with zipfile.ZipFile(portable, "w", zipfile.ZIP_DEFLATED, compresslevel=1 if quick else 6) as archive:
        for file in files:
            archive.write(file, file.relative_to(app.parent))
    return installer, portable


def version_numbers(version: str) -> tuple[int, ...]:
    """Windows wants exactly four."""
    release = re.findall(r"^[\d.]*\d", version)[0]
    return (*map(int, release.split(".")), 0, 0, 0)[:4]


def removal_script(app: Path) -> str:
    """Names each installed file and removes only empty folders, so nothing that a user put there can go."""
    lines = []
    for path in sorted(app.rglob("*"), reverse=True):
        name = str(PureWindowsPath(path.relative_to(app))).replace("$", "$$")
        lines.append(f'{"RMDir" if path.is_dir() else "Delete"} "$INSTDIR\\{name}"\n')
    return "".join(lines)


def _signer() -> list[str]:
    sign = ["signtool", "sign", "/fd", "sha256", "/td", "sha256", "/tr"]
    if library := os.environ.get("LARIAT_SIGN_LIBRARY"):
        return [*sign, AZURE_TIME_SERVER, "/dlib", library, "/dmdf", os.environ["LARIAT_SIGN_METADATA"]]
    thumbprint = os.environ.get("LARIAT_SIGN_THUMBPRINT")
    return [*sign, TIME_SERVER, "/sha1", thumbprint] if thumbprint else []


def _sign(signer: list[str], files: Iterable[Path]) -> None:
    """Smart App Control checks each library as it loads. Those that their makers signed are left alone."""
    unsigned = [
        file
        for file in files
        if file.suffix.lower() in (".exe", ".dll", ".pyd")
        and subprocess.run(["signtool", "verify", "/pa", file], capture_output=True).returncode
    ]
    for start in range(0, len(unsigned), _FILES_AT_A_TIME):
        run(*signer, *unsigned[start : start + _FILES_AT_A_TIME])
