"""The simulation lab: which method, and how many subjects."""
