"""A fitted model put to use: its equation, its nomogram, and the scoring of new subjects."""
