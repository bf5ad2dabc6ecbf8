# PyInstaller's description of the app on all three systems. build.py runs it, after compiling the kernels.
import os
import shutil
import sys
from pathlib import Path

ROOT = Path(SPECPATH).parent
BUILD = ROOT / "build"
sys.path[:0] = [str(ROOT), SPECPATH]

import artwork
import contents
from workshop import OLDEST_MACOS

from engine import __version__
from gui.support import notices

if not any(ROOT.glob("engine/kernels/*/*.nbc")):
    sys.exit("The kernels have not been compiled; run packaging/build.py instead.")

artwork.draw_all(ROOT / "resources/icons/lariat.svg", BUILD)
NOTICES = BUILD / "Third-party notices.txt"
NOTICES.write_text(notices.all_notices(), "utf-8")


def library_records():
    """Versions and licences, for the About dialog and for the reports' table of software."""
    for library in notices.libraries():
        records = [file for file in library.files if file.name in ("METADATA", "RECORD")]
        for file in (*records, *notices.licence_files(library)):
            yield str(file.locate()), str(file.parent)


def own_modules():
    """Some are imported by name."""
    for path in (*ROOT.glob("engine/**/*.py"), *ROOT.glob("gui/**/*.py")):
        yield ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


analysis = Analysis(
    [str(ROOT / "main.py")],
    pathex=[str(ROOT)],
    datas=[
        *((str(ROOT / folder), folder) for folder in ("docs/guide", "docs/reference", "docs/images")),
        (str(ROOT / "engine/kernels"), "engine/kernels"),
        *((str(path), f"resources/{path.name}") for path in ROOT.glob("resources/[!_]*/") if path.is_dir()),
        *library_records(),
    ],
    hiddenimports=list(own_modules()),
    excludes=contents.EXCLUDED_MODULES,
    hooksconfig={"matplotlib": {"backends": ["Agg", "pdf", "svg"]}},
    runtime_hooks=[str(ROOT / "packaging/font_cache_hook.py")],
    # The kernels' cache and the simulations' journal are stamped with the engine's source, and python-docx
    # reaches its templates through docx/parts/.., so that folder must exist.
    module_collection_mode={"engine": "pyz+py", "docx.parts": "pyz+py"},
)
if sys.platform == "linux":
    analysis.exclude_system_libraries(["libpython*"])
scripts = [entry for entry in analysis.scripts if entry[0] != "pyi_rth_mplconfig"]
files = [entry for entry in analysis.binaries + analysis.datas if contents.is_wanted(entry[0])]
if problems := contents.licence_problems(
    [entry[0] for entry in analysis.pure],
    [entry[0] for entry in files],
    [library.name for library in notices.libraries()],
):
    sys.exit("\n".join(problems))
modules = PYZ(analysis.pure)


def program(name, **options):
    return EXE(modules, scripts, exclude_binaries=True, name=name, upx=False, **options)


def windows_program(name, description, console):
    from PyInstaller.utils.win32 import versioninfo as info
    from windows import version_numbers

    numbers = version_numbers(__version__)
    details = {
        "ProductName": "Lariat",
        "ProductVersion": __version__,
        "FileVersion": __version__,
        "FileDescription": description,
        "OriginalFilename": f"{name}.exe",
        "LegalCopyright": "The Lariat authors",
    }
    table = info.StringTable("040904B0", [info.StringStruct(*pair) for pair in details.items()])
    language = info.VarFileInfo([info.VarStruct("Translation", [0x0409, 0x04B0])])
    version = info.VSVersionInfo(info.FixedFileInfo(numbers, numbers), [info.StringFileInfo([table]), language])
    return program(name, console=console, icon=str(BUILD / "lariat.ico"), version=version)


if sys.platform == "win32":
    programs = [
        windows_program("Lariat", "Lariat", console=False),
        windows_program("lariat-cli", "Lariat command line", console=True),
    ]
elif sys.platform == "darwin":
    # The entitlements let a signed app run the kernels, which LLVM loads into memory of its own.
    signing = {
        "codesign_identity": os.environ.get("LARIAT_SIGN_IDENTITY") or None,
        "entitlements_file": str(ROOT / "packaging/entitlements.plist"),
    }
    programs = [program("Lariat", console=False, **signing)]
else:
    programs = [program("lariat")]

folder = COLLECT(*programs, files, name="Lariat", upx=False)
shutil.copy(NOTICES, Path(DISTPATH) / "Lariat")

if sys.platform == "darwin":
    project = "org.lariat.project"
    BUNDLE(
        folder,
        [(NOTICES.name, str(NOTICES), "DATA")],
        name="Lariat.app",
        icon=str(BUILD / "lariat.icns"),
        bundle_identifier="org.lariat.Lariat",
        version=__version__,
        info_plist={
            "CFBundleVersion": __version__,
            "LSMinimumSystemVersion": OLDEST_MACOS,
            "LSApplicationCategoryType": "public.app-category.medical",
            "NSPrincipalClass": "NSApplication",
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "Lariat project",
                    "CFBundleTypeRole": "Editor",
                    "CFBundleTypeIconFile": "lariat.icns",
                    "LSHandlerRank": "Owner",
                    "LSItemContentTypes": [project],
                },
                {
                    "CFBundleTypeName": "Data file",
                    "CFBundleTypeRole": "Viewer",
                    "LSHandlerRank": "Alternate",
                    "CFBundleTypeExtensions": ["csv", "tsv", "xlsx", "xls", "ods", "sav", "dta", "sas7bdat", "xpt"],
                },
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": project,
                    "UTTypeDescription": "Lariat project",
                    "UTTypeConformsTo": ["public.data"],
                    "UTTypeTagSpecification": {"public.filename-extension": ["lariat"]},
                }
            ],
        },
    )
