"""Files to a Dataset: readers, assay layouts, cell parsing and joins."""
