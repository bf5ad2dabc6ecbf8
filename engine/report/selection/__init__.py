"""How each method chose its markers, and what it chose."""
