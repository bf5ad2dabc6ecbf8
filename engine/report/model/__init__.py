"""A model as it is put to use."""
