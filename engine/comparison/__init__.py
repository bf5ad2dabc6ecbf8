"""Each marker on its own: univariable regressions and Table 1."""
