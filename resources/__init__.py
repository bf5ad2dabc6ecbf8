"""Files that ship with the app: icons and example data."""
