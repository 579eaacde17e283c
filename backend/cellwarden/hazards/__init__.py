"""The hazards channel: a risk register, and the risk index that like hazards were given."""
