"""The one path solver: outcome families, penalties and their compiled kernels."""
