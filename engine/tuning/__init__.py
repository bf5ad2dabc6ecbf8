"""Folds, cross-validation and resampling."""
