"""A simulated thermal camera over two cobots, in the paper's four scenarios."""
