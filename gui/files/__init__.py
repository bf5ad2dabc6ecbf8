"""Opening, saving, exporting and recovering the user's files."""
