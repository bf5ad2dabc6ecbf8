"""Three or more classes in no order, with one panel for all."""
