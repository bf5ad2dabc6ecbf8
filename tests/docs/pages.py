"""The manual's pages, and what is written in them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = {
    path: path.read_text("utf-8")
    for path in (ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md")))
}
_FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def fenced(language):
    return [
        (path, code)
        for path, text in PAGES.items()
        for kind, code in _FENCE.findall(text)
        if kind == language
    ]


def prose(text):
    return _FENCE.sub("", text)


def anchors(text):
    """As GitHub spells them."""
    headings = re.findall(r"^#+ (.+)", prose(text), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def indented(text):
    return re.findall(r"^    (\S.*)", prose(text).replace("\\\n", ""), re.MULTILINE)


def inline(text):
    return re.findall(r"`([^`]+)`", " ".join(prose(text).split()))
