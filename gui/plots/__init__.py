"""Draws the engine's figures on screen. Importing pyqtgraph is slow, so this loads after the window shows."""
