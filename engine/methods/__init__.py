"""The selection methods, one to a file."""
