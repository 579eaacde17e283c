"""The pages' views of sensor tables."""
