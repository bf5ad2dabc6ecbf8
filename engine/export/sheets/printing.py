"""How a sheet falls onto A4 pages. Lengths are in points."""

from typing import Any

from engine.export.sheets.columns import PAGE_WIDTH
from engine.export.typesetting import FONT

_A4 = 9
_LANDSCAPE_WIDTH = 738
# A little under the true heights, so that our breaks come before Excel's own, also on US Letter.
_PORTRAIT_HEIGHT, _LANDSCAPE_HEIGHT = 680, 470
_SMALLEST_PORTRAIT_SCALE, _SMALLEST_SCALE = 0.75, 0.55
_MOST_BREAKS = 1023


class Pages:
    """Follows a sheet from top to bottom, and starts a new page before whatever must not be cut."""

    def __init__(self, worksheet: Any, width: float) -> None:
        self._worksheet = worksheet
        self._breaks: list[int] = []
        self._used = 0.0
        worksheet.set_paper(_A4)
        worksheet.set_margins(left=0.7, right=0.7, top=0.7, bottom=0.75)
        worksheet.set_footer(f'&L&"{FONT}"&8&A&R&"{FONT}"&8Page &P of &N')
        scale, height = PAGE_WIDTH / width, _PORTRAIT_HEIGHT
        if scale < _SMALLEST_PORTRAIT_SCALE:
            worksheet.set_landscape()
            scale, height = _LANDSCAPE_WIDTH / width, _LANDSCAPE_HEIGHT
        if scale < _SMALLEST_SCALE:
            scale = 0.7
            worksheet.set_print_scale(round(100 * scale))
            worksheet.repeat_columns(0)
        else:
            worksheet.fit_to_pages(1, 0)
        self.height = height / min(1, scale)

    def keep_together(self, row: int, height: float) -> None:
        """For a block that starts at `row`. One that is longer than a page starts where it is, if it can."""
        needed = height if height <= self.height - 60 else min(height, self.height / 3)
        if self._used + needed > self.height:
            self.start_page(row)

    def start_page(self, row: int) -> None:
        self._breaks.append(row)
        self._worksheet.set_h_pagebreaks(self._breaks[:_MOST_BREAKS])
        self._used = 0.0

    @property
    def room(self) -> float:
        """Negative once a long table has run over, so the next block starts a page."""
        return self.height - self._used

    def advance(self, height: float) -> None:
        self._used += height
