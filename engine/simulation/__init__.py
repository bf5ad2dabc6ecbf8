"""Simulation studies: which method finds the true markers, and with how many subjects."""
