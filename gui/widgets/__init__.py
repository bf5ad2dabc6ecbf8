"""Parts that the panes are built from. They know nothing of the study."""
