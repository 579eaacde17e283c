"""The default model: windows of recent rows, held against the postures of normal work."""
