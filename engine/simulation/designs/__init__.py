"""The ways in which a study draws its data sets."""
