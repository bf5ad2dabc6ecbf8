"""Turns the frozen app into a setup program and a portable zip.

With LARIAT_SIGN_THUMBPRINT set, signtool signs the programs with that certificate from the user's store.
"""

import os
import re
import zipfile
from pathlib import Path, PureWindowsPath

from workshop import announce, run, version_of

PROGRAMS = ("Lariat.exe", "lariat-cli.exe")
TIME_SERVER = "http://timestamp.digicert.com"


def package(source: Path, out: Path, quick: bool) -> tuple[Path, Path]:
    announce("Packing the setup program and the portable zip")
    app, version = source / "dist/Lariat", version_of(source)
    installer = out / f"Lariat-{version}-windows-setup.exe"
    portable = out / f"Lariat-{version}-windows-portable.zip"
    if signer := _signer():
        run(*signer, *(app / name for name in PROGRAMS))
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
        **({"SIGN": " ".join(signer)} if signer else {}),
    }
    options = (f"-D{name}={value}" for name, value in defines.items())
    run("makensis", "-V2", "-WX", *options, source / "packaging/installer.nsi")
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
    thumbprint = os.environ.get("LARIAT_SIGN_THUMBPRINT")
    options = ["/fd", "sha256", "/tr", TIME_SERVER, "/td", "sha256"]
    return ["signtool", "sign", "/sha1", thumbprint, *options] if thumbprint else []
