"""Builds the Windows installer from the last commit under Wine, then installs, uses and removes it.

It needs Debian or Ubuntu and micromamba, and installs Wine, NSIS and Xvfb if they are missing.
"""

from pathlib import Path

import windows
from build import argument_parser, freeze, report_sizes
from wine import Prefix, install_tools, started_prefix, virtual_screen, windows_python
from wine_trial import try_installer
from workshop import export_head, host_python


def freeze_in(prefix: Prefix, python: Path, source: Path) -> None:
    libraries = {"WINEPATH": f"Z:{python.parent};Z:{python.parent}/Library/bin".replace("/", "\\")}

    def run_python(*arguments: str, env: dict[str, str] | None = None) -> None:
        prefix.run(python, *arguments, cwd=source, env={**libraries, **(env or {})})

    freeze(source, run_python)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument(
        "--earlier", type=Path, help="the last release's setup program, to try an upgrade from"
    )
    arguments = parser.parse_args()
    out, quick = arguments.out.absolute(), arguments.quick
    out.mkdir(parents=True, exist_ok=True)
    install_tools()
    source, reference = export_head("windows"), export_head("reference")
    linux_python, python = host_python(reference), windows_python(source)
    with virtual_screen() as display:
        with started_prefix("build-prefix", "builder", display, fresh=False) as prefix:
            freeze_in(prefix, python, source)
        installer, portable = windows.package(source, out, quick)
        report_sizes([installer, portable], None if quick else installer)
        earlier = arguments.earlier and arguments.earlier.absolute()
        try_installer(installer, portable, earlier, source, reference, linux_python, display)


if __name__ == "__main__":
    main()
