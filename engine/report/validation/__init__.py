"""How well a model predicts, in held-out rows or a new cohort."""
