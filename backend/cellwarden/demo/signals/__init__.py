"""A simulated force-myography band, worn while guiding a robot."""
