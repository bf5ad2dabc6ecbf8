"""The study that is open, and what is worked out from it."""
