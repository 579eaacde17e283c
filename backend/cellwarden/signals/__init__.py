"""Is this movement unlike normal work? Sensor tables, row by row."""
