"""A Dataset and the user's design to a Cohort: roles, the outcome and the rows kept."""
