"""The first step: the outcome, and what each column is for."""
