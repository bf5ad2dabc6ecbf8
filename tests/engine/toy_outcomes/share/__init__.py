"""A toy kind of outcome: a share between 0 and 1, by fractional logistic regression."""
