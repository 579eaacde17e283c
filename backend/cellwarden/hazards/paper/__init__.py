"""The paper's networks, with its text preparation and its augmentation."""
