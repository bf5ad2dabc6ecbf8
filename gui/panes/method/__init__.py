"""The third step: the selection methods and their tuning."""
