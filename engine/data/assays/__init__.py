"""Each instrument's export to a table of wells."""
