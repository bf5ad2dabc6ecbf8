"""The window. It builds a Recipe, hands it to the engine and draws what comes back."""
