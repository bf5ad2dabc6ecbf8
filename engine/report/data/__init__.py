"""The rows and columns analysed, and what was done to them."""
