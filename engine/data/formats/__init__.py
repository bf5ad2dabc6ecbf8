"""Each file format to grids of cells, as they were typed."""
