"""An event that a subject has, or has not."""
