"""The prose: the summary, the methods and the report."""
