"""A paper's results in prose. Every number in a paragraph stands in a table or figure that it points to."""
