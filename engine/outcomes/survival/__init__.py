"""The time to an event. `y` has two columns: the time, and 1 for an event or 0 for a censored row."""
