"""Ordered grades, by proportional odds."""
