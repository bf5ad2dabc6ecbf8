"""A folder for each kind of outcome. The other stages find them by `engine.cohort.target.kinds`, and import none."""
