"""Nested cross-validation, and the measures of how well predictions match outcomes."""
