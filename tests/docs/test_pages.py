"""Whatever a page points to exists."""

import re
from importlib import import_module

import pytest

from engine.commands.parser import COMMANDS, command_parser, window_parser
from engine.methods.catalogue import AIMS, METHODS
from tests.docs.pages import PAGES, ROOT, anchors, inline, prose

SHOWN = [path for path in PAGES if path.parent.name in ("guide", "reference")]


def links(path):
    found = (each.partition("#") for each in re.findall(r"\]\(([^)\s]+)\)", prose(PAGES[path])))
    return [((path.parent / (name or path.name)).resolve(), anchor) for name, _, anchor in found]


def flags_of(parser):
    return set(re.findall(r"^  (--[a-z-]+)", parser.format_help(), re.MULTILINE))


def test_every_link_leads_to_a_file_and_to_one_heading():
    broken = [
        (path.name, target.name, anchor)
        for path in PAGES
        for target, anchor in links(path)
        if not target.is_file() or (anchor and anchors(PAGES[target]).count(anchor) != 1)
    ]
    assert not broken


def test_the_readme_lists_every_page_and_every_picture_is_shown():
    assert set(PAGES) - {target for target, _ in links(ROOT / "README.md")} <= set(ROOT.glob("*.md"))
    assert set((ROOT / "docs/images").iterdir()) <= {target for path in SHOWN for target, _ in links(path)}


def test_the_source_files_that_a_page_names_exist():
    named = {word for text in PAGES.values() for word in inline(text)}
    paths = [each for each in named if re.fullmatch(r"(engine|gui|tests|packaging|docs|\.ci)/[\w./-]+", each)]
    assert len(paths) > 20 and [each for each in paths if not (ROOT / each).exists()] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_of_a_command_is_described(command):
    import_module(f"engine.commands.{command}").add_arguments(parser := command_parser(command))
    described = re.findall(r"--[a-z-]+", PAGES[ROOT / "docs/reference/command-line.md"])
    assert flags_of(parser) <= set(described)


def test_every_option_that_help_names_exists():
    known = {"--help", *flags_of(window_parser())}
    for command in COMMANDS:
        import_module(f"engine.commands.{command}").add_arguments(parser := command_parser(command))
        known |= flags_of(parser)
    assert {flag for path in SHOWN for flag in re.findall(r"--[a-z][a-z-]+", PAGES[path])} <= known


def test_every_aim_and_method_is_described_under_its_own_name():
    aims, methods = (PAGES[ROOT / "docs" / name] for name in ("guide/aims.md", "reference/methods.md"))
    assert all(re.search(rf"\*\*{aim.name}\*\* \| \[", aims) for aim in AIMS)
    for method in METHODS.values():
        assert method.name in methods and f"`{method.id}`" in methods
        assert [option.name for option in method.options if f"`{option.name}`" not in methods] == []


def test_the_controls_that_the_guide_names_are_in_the_window():
    """Bold type in the guide is for what the window says, but for questions and the terms defined on the spot."""
    source = " ".join(
        path.read_text("utf-8") for top in ("engine", "gui") for path in (ROOT / top).rglob("*.py")
    )
    guide = " ".join(" ".join(PAGES[path].split()) for path in SHOWN if path.parent.name == "guide")
    names = {each for each in re.findall(r"\*\*(.+?)\*\*", guide) if each[0].isupper() and "?" not in each}
    assert (
        len(names) > 80
        and [each for each in sorted(names) if f'"{each}' not in source.replace("&", "")] == []
    )
