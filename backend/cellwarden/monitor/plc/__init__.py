"""The signals that a monitor and a PLC exchange, and the protocols that carry them."""
