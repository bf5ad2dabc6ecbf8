"""Puts the frozen app in a drag-to-Applications disk image.

LARIAT_SIGN_IDENTITY names a Developer ID certificate in the keychain, with which the spec signs the app and
this the image. LARIAT_NOTARY_KEYCHAIN is a keychain in which notarytool has stored the profile `lariat`.
"""

import os
import platform
from pathlib import Path

from workshop import announce, emptied, run, version_of


def wheel_platform() -> str:
    return "aarch64-apple-darwin" if platform.machine() == "arm64" else "x86_64-apple-darwin"


def package(source: Path, out: Path, quick: bool) -> Path:
    announce("Packing the disk image")
    processor = "apple-silicon" if platform.machine() == "arm64" else "intel"
    image = out / f"Lariat-{version_of(source)}-macos-{processor}.dmg"
    volume = emptied(source / "build/volume")
    app = volume / "Lariat.app"
    run("ditto", source / "dist/Lariat.app", app)
    # PyInstaller only warns when signing fails, and Apple silicon runs nothing unsigned.
    run("codesign", "--verify", "--deep", "--strict", app)
    (volume / "Applications").symlink_to("/Applications")
    identity, keychain = os.environ.get("LARIAT_SIGN_IDENTITY"), os.environ.get("LARIAT_NOTARY_KEYCHAIN")
    if identity and keychain:
        # The app gets a ticket of its own, because an offline Mac cannot ask Apple for one.
        zipped = source / "build/Lariat.zip"
        run("ditto", "-c", "-k", "--keepParent", app, zipped)
        _notarise(zipped, app, keychain)
    format = ["-fs", "HFS+", "-format", "UDZO" if quick else "ULMO"]
    run("hdiutil", "create", "-ov", "-volname", "Lariat", "-srcfolder", volume, *format, image)
    if identity:
        run("codesign", "--sign", identity, "--timestamp", image)
    if identity and keychain:
        _notarise(image, image, keychain)
    return image


def _notarise(upload: Path, stapled: Path, keychain: str) -> None:
    run(
        "xcrun",
        "notarytool",
        "submit",
        upload,
        "--keychain-profile",
        "lariat",
        "--keychain",
        keychain,
        "--wait",
    )
    # Fails unless Apple accepted it.
    run("xcrun", "stapler", "staple", stapled)
