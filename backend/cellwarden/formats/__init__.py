"""Label files, one module a format. Coordinates are converted here and nowhere else."""
