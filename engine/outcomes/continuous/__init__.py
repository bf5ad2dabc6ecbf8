"""A measured amount."""
