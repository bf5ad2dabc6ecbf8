"""Saved projects: data, recipe and results in one file."""
