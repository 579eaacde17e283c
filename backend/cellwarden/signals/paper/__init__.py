"""The paper's three detectors, each of which judges a row by itself."""
