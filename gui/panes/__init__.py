"""One pane for each step of an analysis."""
