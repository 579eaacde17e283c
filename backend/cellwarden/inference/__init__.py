"""Device choice and compiled networks."""
