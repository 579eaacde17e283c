"""`cycle-alignment`: pretrained frame features, aligned in time with the correct cycles."""
