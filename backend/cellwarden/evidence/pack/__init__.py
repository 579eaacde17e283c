"""One zip that carries the evidence away, and the check that needs nothing else."""
