"""The second step: what is done to each marker, and why."""
