"""Help, About, and what happens after an unexpected error."""
