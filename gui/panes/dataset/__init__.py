"""The first step: how the file is read, the outcome, and what each column is for."""
