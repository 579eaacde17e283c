"""The live monitor: trained runs guard a line, from camera to PLC, and fail safe."""
