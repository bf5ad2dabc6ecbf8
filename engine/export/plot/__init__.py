"""The drawing of a figure on a matplotlib page."""
