"""`fast-detector`: one small network, run on each level of a picture pyramid."""
