"""The study check: what the values suggest about a study, put as questions before anything is fitted."""
