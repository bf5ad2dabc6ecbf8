"""Cases with their own controls, by conditional logistic regression."""
