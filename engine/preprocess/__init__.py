"""Steps that are learned on some rows and applied to any rows."""
