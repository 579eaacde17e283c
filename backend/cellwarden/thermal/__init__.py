"""The thermal channel: where people and robots are, and how close."""
