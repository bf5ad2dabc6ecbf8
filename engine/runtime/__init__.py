"""What every stage runs on: jobs, files, settings and compiled kernels."""
