"""The Prediction pane: a finished model applied to a new file."""
